! What Fortran shares with C: attributes, statuses and profiling tools. See with_c.c.
#include "check.h"

program with_c
  use checks
  use mpi
  implicit none
  integer(kind=MPI_ADDRESS_KIND) :: wide, address
  integer :: e, keys(3), narrow, i, copy, status(MPI_STATUS_SIZE)
  logical :: found
  integer, external :: calls_seen
  external :: check_in_c, set_in_c, use_f08

  call MPI_Init(e)
  do i = 1, 3
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keys(i), 0_8, e)
  end do
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keys(1), -2_8**40 - 1, e)
  call MPI_Attr_put(MPI_COMM_WORLD, keys(2), -5, e)
  call set_in_c(keys(3), address)
  CHECK(calls_seen() == 2)

  call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
  call MPI_Attr_get(copy, keys(1), narrow, found, e)
  CHECK(found .and. narrow == -1)
  call MPI_Comm_get_attr(copy, keys(2), wide, found, e)
  CHECK(found .and. wide == -5)
  call MPI_Comm_get_attr(copy, keys(3), wide, found, e)
  CHECK(found .and. wide == address)
  call MPI_Sendrecv(i, 1, MPI_INTEGER, 0, 6, narrow, 1, MPI_INTEGER, 0, 6, MPI_COMM_SELF, status, e)
  call check_in_c(copy, keys, status, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)

  call MPI_Barrier(copy, e)
  call PMPI_Barrier(copy, e)
  CHECK(calls_seen() == 3)
  call use_f08()
  CHECK(calls_seen() == 4)
  call MPI_Finalize(e)
  call passed()
end program

subroutine use_f08()
  use mpi_f08
  external :: check_f08_in_c
  call MPI_Barrier(MPI_COMM_WORLD)
  call PMPI_Barrier(MPI_COMM_WORLD)
  call check_f08_in_c(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)
end subroutine
