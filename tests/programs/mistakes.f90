! Mistakes in Fortran. The argument names the scene; `@name` marks a line for a test.
program mistakes
  use mpi_f08
  implicit none
  character(20) :: scene
  integer :: rank, whole(4) = 0
  real :: broken(4) = 0

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call get_command_argument(1, scene)
  select case (scene)
  case ('deadlock')
    call MPI_Recv(whole, 4, MPI_INTEGER, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! @deadlock
  case ('message_type')
    if (rank == 0) call MPI_Send(whole, 4, MPI_INTEGER, 1, 7, MPI_COMM_WORLD)
    if (rank == 1) call MPI_Recv(broken, 4, MPI_REAL, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! @message_type
  case ('operation')
    call MPI_Allreduce(MPI_IN_PLACE, broken, 4, MPI_REAL, merge(MPI_SUM, MPI_PROD, rank == 0), MPI_COMM_WORLD)
  end select
  call MPI_Finalize()
end program
