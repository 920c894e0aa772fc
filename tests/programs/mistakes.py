"""Mistakes in Python. The argument names the scene."""

import sys
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
match sys.argv[1]:
    case "deadlock":
        world.recv(source=peer, tag=7)
    case "message_type" if world.rank == 0:
        world.Send(array("i", [1, 2]), dest=1, tag=7)
    case "message_type":
        world.Recv(array("f", [0, 0]), source=0, tag=7)
    case "root":
        world.bcast("text", root=world.rank)
    case "head_to_head":
        world.send("text", dest=peer, tag=7)
        world.recv(source=peer, tag=7)
