! oxmpi: what the modules mpi and mpi_f08 share. Generated from the API table.
!
! No module has code or data of its own, so the library serves whichever compiler builds them.

module mpi_f08_types
use, intrinsic :: iso_c_binding, only: c_int
implicit none
private :: c_int

@CONSTANTS@

type, bind(C) :: MPI_Status
  integer(kind=c_int), private :: count_low, count_high_and_cancelled
  integer(kind=c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR
end type

@HANDLE_TYPES@

interface MPI_Sizeof
@SIZEOF@
end interface
end module
