! Makes two calls in each style for tool.c to count, and one that it must not see.
subroutine with_header()
  implicit none
  include 'mpif.h'
  integer :: e, half, cell(1)
  cell = 1
  call MPI_Comm_split(MPI_COMM_WORLD, 0, 0, half, e)
  call MPI_Allreduce(MPI_IN_PLACE, cell, 1, MPI_INTEGER, MPI_SUM, half, e)
  call PMPI_Allreduce(MPI_IN_PLACE, cell, 1, MPI_INTEGER, MPI_SUM, half, e)
end subroutine

subroutine with_mpi()
  use mpi
  implicit none
  integer :: e, half, cell(1)
  cell = 1
  call MPI_Comm_split(MPI_COMM_WORLD, 0, 0, half, e)
  call MPI_Allreduce(MPI_IN_PLACE, cell, 1, MPI_INTEGER, MPI_SUM, half, e)
  call PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, half, e)
end subroutine

program three_styles
  use mpi_f08
  implicit none
  type(MPI_Comm) :: half
  integer :: cells(4) = 1
  call MPI_Init()
  call with_header()
  call with_mpi()
  call MPI_Comm_split(MPI_COMM_WORLD, 0, 0, half)
  call MPI_Allreduce(MPI_IN_PLACE, cells(::2), 2, MPI_INTEGER, MPI_SUM, half)
  call PMPI_Allreduce(MPI_IN_PLACE, cells(::2), 2, MPI_INTEGER, MPI_SUM, half)
  call MPI_Finalize()
end program
