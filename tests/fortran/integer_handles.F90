! The module mpi: strings, arrays of handles, sentinels and pointers.
#include "check.h"

program integer_handles
  use checks
  use mpi
  implicit none
  integer :: e, me, np, parent

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, e)
  call MPI_Comm_size(MPI_COMM_WORLD, np, e)
  call MPI_Comm_get_parent(parent, e)
  if (parent /= MPI_COMM_NULL) then
    call report_arguments()
  else
    call strings()
    call many_requests()
    call arrays_of_datatypes()
    call absolute_addresses()
    call memory()
    call spawning()
    call passed()
  end if
  call MPI_Finalize(e)

contains

  subroutine strings()
    integer :: info, length
    character(len=8) :: value
    logical :: found
    call MPI_Info_create(info, e)
    call MPI_Info_set(info, '  key ', ' a value  ', e)
    call MPI_Info_get_valuelen(info, 'key', length, found, e)
    CHECK(found .and. length == 7)
    value = 'xxxxxxxx'
    call MPI_Info_get(info, 'other', 8, value, found, e)
    CHECK(.not. found .and. value == 'xxxxxxxx')
    call MPI_Info_get(info, 'key', 3, value, found, e)
    CHECK(found .and. value == 'a v')
    call MPI_Info_get_nthkey(info, 0, value, e)
    CHECK(value == 'key')
    call MPI_Info_free(info, e)
    CHECK(info == MPI_INFO_NULL)
  end subroutine

  subroutine many_requests()
    integer, parameter :: n = 20
    integer :: requests(n), got(n), done(n), statuses(MPI_STATUS_SIZE, n), count, i
    do i = 1, n
      call MPI_Irecv(got(i), 1, MPI_INTEGER, 0, i, MPI_COMM_SELF, requests(i), e)
    end do
    call MPI_Ssend(70, 1, MPI_INTEGER, 0, 17, MPI_COMM_SELF, e)
    call MPI_Waitsome(n, requests, count, done, statuses, e)
    CHECK(count == 1 .and. done(1) == 17 .and. statuses(MPI_TAG, 1) == 17)
    CHECK(requests(17) == MPI_REQUEST_NULL .and. requests(18) /= MPI_REQUEST_NULL)
    do i = 1, n
      if (i /= 17) call MPI_Send(i, 1, MPI_INTEGER, 0, i, MPI_COMM_SELF, e)
    end do
    call MPI_Waitall(n, requests, MPI_STATUSES_IGNORE, e)
    call MPI_F_sync_reg(got)
    CHECK(all(requests == MPI_REQUEST_NULL) .and. got(17) == 70 .and. got(n) == n)
    CHECK(all(MPI_STATUSES_IGNORE == 0))
  end subroutine

  subroutine arrays_of_datatypes()
    integer :: ones(np), types(np), places(np), cells(np), ring, i, sources, targets
    integer(kind=MPI_ADDRESS_KIND), parameter :: start(1) = 0
    logical :: weighted
    ones = 1
    types = MPI_INTEGER
    places = [(4 * i, i = 0, np - 1)]
    cells = [(100 * me + i, i = 0, np - 1)]
    call MPI_Alltoallw(MPI_IN_PLACE, [0], [0], [0], cells, ones, places, types, MPI_COMM_WORLD, e)
    CHECK(all(cells == [(100 * i + me, i = 0, np - 1)]))

    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [modulo(me - 1, np)], MPI_UNWEIGHTED, &
      1, [modulo(me + 1, np)], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., ring, e)
    call MPI_Dist_graph_neighbors_count(ring, sources, targets, weighted, e)
    CHECK(sources == 1 .and. targets == 1 .and. .not. weighted)
    call MPI_Neighbor_alltoallw(me, ones, start, types, cells, ones, start, types, ring, e)
    CHECK(cells(1) == modulo(me - 1, np))
    call MPI_Comm_free(ring, e)
  end subroutine

  subroutine absolute_addresses()
    integer, volatile :: cell
    integer :: located
    integer(kind=MPI_ADDRESS_KIND) :: address(1)
    cell = me + 5
    call MPI_Get_address(cell, address(1), e)
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], located, e)
    call MPI_Type_commit(located, e)
    call MPI_Bcast(MPI_BOTTOM, 1, located, 0, MPI_COMM_WORLD, e)
    CHECK(cell == 5)
    call MPI_Type_free(located, e)
  end subroutine

  subroutine memory()
    integer :: space(200), size
    space = 7
    call MPI_Buffer_attach(space, 800, e)
    call MPI_Buffer_detach(space, size, e)
    CHECK(size == 800 .and. all(space(1:2) == 7))
    call MPI_Sizeof(1d0, size, e)
    CHECK(size == 8)
    call MPI_Sizeof(space, size, e)
    CHECK(size == 4)
  end subroutine

  subroutine spawning()
    character(len=1000) :: programs(2)
    character(len=6) :: arguments(2, 3), got(2)
    integer :: children
    call get_command_argument(0, programs(1))
    programs(2) = programs(1)
    arguments(1, :) = ['a b   ', '  c   ', '      ']
    arguments(2, :) = ['second', '      ', 'unread']
    call MPI_Comm_spawn_multiple(2, programs, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], &
      0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, e)
    if (me == 0) then
      call MPI_Recv(got, 12, MPI_CHARACTER, 0, 0, children, MPI_STATUS_IGNORE, e)
      CHECK(got(1) == 'a b' .and. got(2) == 'c')
      call MPI_Recv(got, 12, MPI_CHARACTER, 1, 0, children, MPI_STATUS_IGNORE, e)
      CHECK(got(1) == 'second' .and. got(2) == '')
    end if
    call MPI_Comm_disconnect(children, e)
  end subroutine

  subroutine report_arguments()
    character(len=6) :: arguments(2)
    call get_command_argument(1, arguments(1))
    call get_command_argument(2, arguments(2))
    call MPI_Send(arguments, 12, MPI_CHARACTER, 0, 0, parent, e)
    call MPI_Comm_disconnect(parent, e)
  end subroutine
end program
