! Transposes a matrix whose columns are spread over the ranks.
!
! Each block is an array section with gaps. It goes straight to a nonblocking call, with no packing
! and no derived datatype.
program transposition
  use mpi_f08
  implicit none
  integer, parameter :: width = 64
  double precision, allocatable, asynchronous :: matrix(:, :), transposed(:, :)
  type(MPI_Request), allocatable :: requests(:)
  integer :: rank, ranks, peer, first, last, row, column, wrong

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (.not. MPI_SUBARRAYS_SUPPORTED) error stop 'this compiler cannot pass array sections to MPI'

  allocate (matrix(width * ranks, width), transposed(width * ranks, width), requests(2 * ranks))
  do concurrent (row = 1:width * ranks, column = 1:width)
    matrix(row, column) = element(row, width * rank + column)
  end do

  do peer = 0, ranks - 1
    first = width * peer + 1
    last = width * (peer + 1)
    call MPI_Irecv(transposed(first:last, :), width**2, MPI_DOUBLE_PRECISION, peer, 0, &
      MPI_COMM_WORLD, requests(2 * peer + 1))
    call MPI_Isend(matrix(first:last, :), width**2, MPI_DOUBLE_PRECISION, peer, 0, &
      MPI_COMM_WORLD, requests(2 * peer + 2))
  end do
  call MPI_Waitall(size(requests), requests, MPI_STATUSES_IGNORE)
  do first = 1, width * ranks, width
    last = first + width - 1
    transposed(first:last, :) = transpose(transposed(first:last, :))
  end do

  wrong = 0
  do column = 1, width
    do row = 1, width * ranks
      if (abs(transposed(row, column) - element(width * rank + column, row)) > 0) wrong = wrong + 1
    end do
  end do
  call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(i0, a, i0, a)', wrong, ' of ', (width * ranks)**2, ' elements are wrong'
  call MPI_Finalize()
  if (wrong > 0) error stop

contains

  pure double precision function element(i, j)
    integer, intent(in) :: i, j
    element = 1d6 * i + j
  end function
end program
