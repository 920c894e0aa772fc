! Array sections with gaps, and large counts. Each check covers the gaps too.
#include "check.h"

program sections
  use checks
  use mpi_f08
  implicit none
  integer :: me, np, left, right, i
  integer, asynchronous :: from(6, 5, 4), to(6, 5, 4)
  integer :: wanted(6, 5, 4), theirs(6, 5, 4)

  call MPI_Init()
  CHECK(MPI_SUBARRAYS_SUPPORTED)
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, np)
  left = modulo(me - 1, np)
  right = modulo(me + 1, np)
  from = reshape([(1000 * me + i, i = 1, size(from))], shape(from))
  theirs = from + 1000 * (left - me)
  call every_count()
  call items_across_gaps()
  call collectives()
  call persistent()
  call one_sided()
  call MPI_Finalize()
  call passed()

contains

  subroutine clear()
    to = -1
    wanted = -1
  end subroutine

  ! The count may end anywhere in a section, which may run backwards.
  subroutine every_count()
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    integer(kind=MPI_COUNT_KIND) :: count, received
    integer :: flat(24)
    do count = 0, 24
      call clear()
      call MPI_Irecv(to(2:5, 5:1:-2, ::3), count, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Isend(from(::2, 2:5, 3:4), int(count), MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(2))
      call MPI_Waitall(2, requests, statuses)
      call MPI_Get_count(statuses(1), MPI_INTEGER, received)
      flat = reshape(theirs(::2, 2:5, 3:4), [24])
      flat(count + 1:) = -1
      wanted(2:5, 5:1:-2, ::3) = reshape(flat, [4, 3, 2])
      CHECK(received == count .and. all(to == wanted))
    end do
  end subroutine

  ! A derived datatype applies to the section's elements as if they had no gaps.
  subroutine items_across_gaps()
    type(MPI_Datatype) :: alternate
    type(MPI_Request) :: request
    call clear()
    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, alternate)
    call MPI_Type_commit(alternate)
    call MPI_Irecv(to(3, :, 2), 1, alternate, left, 0, MPI_COMM_WORLD, request)
    to(3, 2, 2) = 7
    call MPI_Send(from(1, :, 1), 1, alternate, right, 0, MPI_COMM_WORLD)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    wanted(3, ::2, 2) = theirs(1, ::2, 1)
    wanted(3, 2, 2) = 7
    CHECK(all(to == wanted))
    call MPI_Type_free(alternate)
  end subroutine

  subroutine collectives()
    type(MPI_Request) :: request
    logical :: done
    call clear()
    call MPI_Allgather(from(2, 1, 1), 1, MPI_INTEGER, to(4, :, 1), 1, MPI_INTEGER, MPI_COMM_WORLD)
    wanted(4, :np, 1) = [(1000 * i + 2, i = 0, np - 1)]
    call MPI_Iallreduce(from(1, 1, :), to(::2, 1:2, 4), 4, MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD, request)
    done = .false.
    do while (.not. done)
      call MPI_Test(request, done, MPI_STATUS_IGNORE)
    end do
    wanted(::2, 1:2, 4) = reshape([1, 31, 61, 91, -1, -1], [3, 2])
    CHECK(all(to == wanted))
  end subroutine

  subroutine persistent()
    type(MPI_Request) :: request
    integer :: round
    call clear()
    call MPI_Allreduce_init(MPI_IN_PLACE, to(1, :, 1), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, &
      MPI_INFO_NULL, request)
    do round = 1, 3
      to(1, :, 1) = round
      wanted(1, :, 1) = round * np
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      CHECK(all(to == wanted))
    end do
    to = 0
    call MPI_Request_free(request)
    CHECK(all(to == 0))
  end subroutine

  subroutine one_sided()
    type(MPI_Win) :: win
    integer :: code, class
    call clear()
    call MPI_Win_create(from, 4_8 * size(from), 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN)
    call MPI_Win_fence(0, win)
    call MPI_Get(to(2, 3, :), 4, MPI_INTEGER, left, 0_8, 4, MPI_INTEGER, win)
    ! This would need a copy, and nothing says when to store it.
    call MPI_Get(to(1, 1, :), 2, MPI_2INTEGER, left, 0_8, 2, MPI_2INTEGER, win, code)
    call MPI_Error_class(code, class)
    call MPI_Win_fence(0, win)
    wanted(2, 3, :) = theirs(1:4, 1, 1)
    CHECK(class == MPI_ERR_BUFFER .and. all(to == wanted))
    call MPI_Win_free(win)
  end subroutine
end program
