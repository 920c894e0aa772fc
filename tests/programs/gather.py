"""Gathers objects and reduces a buffer through mpi4py, and names the library that did it."""

import importlib
from array import array

MPI = importlib.import_module("mpi4py.MPI")
world = MPI.COMM_WORLD
squares = world.gather(world.rank**2)
total = array("d", [world.rank])
world.Allreduce(MPI.IN_PLACE, total)
if world.rank == 0:
    print(MPI.Get_library_version().split()[0], squares, int(total[0]))
