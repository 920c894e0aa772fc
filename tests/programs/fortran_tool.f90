! A profiling tool in Fortran, which replaces MPI_Comm_split in every style.
subroutine MPI_Comm_split(comm, color, key, newcomm, ierror)
  use mpi, only: PMPI_Comm_split
  implicit none
  integer :: comm, color, key, newcomm, ierror
  print '(a)', 'split with integers'
  call PMPI_Comm_split(comm, color, key, newcomm, ierror)
end subroutine

subroutine MPI_Comm_split_f08(comm, color, key, newcomm, ierror)
  use mpi_f08, only: MPI_Comm, PMPI_Comm_split
  implicit none
  type(MPI_Comm), intent(in) :: comm
  integer, intent(in) :: color, key
  type(MPI_Comm), intent(out) :: newcomm
  integer, optional, intent(out) :: ierror
  print '(a)', 'split with types'
  call PMPI_Comm_split(comm, color, key, newcomm, ierror)
end subroutine
