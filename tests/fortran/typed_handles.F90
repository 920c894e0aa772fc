! What every vendor's mpi_f08 has: derived types, optional ierror and callbacks.
#include "check.h"

module callbacks
  use, intrinsic :: iso_c_binding
  use checks
  use mpi_f08
  implicit none
  integer :: calls = 0
contains
  subroutine largest(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:), inout(:)
    CHECK(datatype == MPI_INTEGER)
    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    inout = max(in, inout)
  end subroutine

  subroutine forget(comm, comm_keyval, attribute_val, extra_state, ierror)
    type(MPI_Comm) :: comm
    integer :: comm_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: attribute_val, extra_state
    CHECK(comm /= MPI_COMM_NULL .and. attribute_val == 2_8**40 .and. extra_state == -3)
    calls = calls + 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine on_comm_error(comm, error_code)
    type(MPI_Comm) :: comm
    integer :: error_code, class
    call MPI_Error_class(error_code, class)
    CHECK(comm == MPI_COMM_WORLD .and. class == MPI_ERR_RANK)
    calls = calls + 1
  end subroutine

  subroutine query(extra_state, status, ierror)
    type(MPI_Status) :: status
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
    call MPI_Status_set_elements(status, MPI_INTEGER, int(extra_state), ierror)
  end subroutine

  subroutine release(extra_state, ierror)
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
    calls = calls + int(extra_state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine count_down(extra_state, ierror)
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
    extra_state = extra_state - 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(extra_state, complete, ierror)
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror
    CHECK(extra_state == 6 .and. .not. complete)
    calls = calls + 100
    ierror = MPI_SUCCESS
  end subroutine

  subroutine extent_in_file(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(kind=MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror
    extent = merge(4_8, extra_state, datatype == MPI_INTEGER)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine write_negated(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(kind=MPI_OFFSET_KIND) :: position
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer, pointer :: user(:), file(:)
    CHECK(datatype == MPI_INTEGER .and. position == 0 .and. extra_state == 1)
    call c_f_pointer(userbuf, user, [count])
    call c_f_pointer(filebuf, file, [count])
    file = -user
    ierror = MPI_SUCCESS
  end subroutine
end module

program typed_handles
  use callbacks
  implicit none
  integer :: me, np

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, np)
  call messages()
  call attributes()
  call errors()
  call generalised_request()
  call window()
  call files()
  CHECK(is_comm(MPI_COMM_WORLD) .and. .not. is_comm(MPI_SUM))
  call MPI_Finalize()
  call passed()

contains

  logical function is_comm(anything)
    class(*), intent(in) :: anything
    class(*), allocatable :: copy, world
    allocate (copy, source=anything)
    allocate (world, source=MPI_COMM_WORLD)
    is_comm = same_type_as(copy, world) .and. storage_size(copy) == 32
  end function

  subroutine messages()
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    type(MPI_Op) :: op
    integer, asynchronous :: got
    integer :: count
    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(me, 1, MPI_INTEGER, modulo(me + 1, np), 4, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, statuses)
    call MPI_Get_count(statuses(1), MPI_INTEGER, count)
    CHECK(got == modulo(me - 1, np) .and. statuses(1)%MPI_SOURCE == got .and. count == 1)
    CHECK(requests(1) == MPI_REQUEST_NULL)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call MPI_Op_create(largest, .true., op)
    call MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INTEGER, op, MPI_COMM_WORLD)
    CHECK(got == np - 1)
    call MPI_Op_free(op)
    call MPI_Sizeof((1d0, 0d0), count, got)
    CHECK(count == 16)
  end subroutine

  subroutine attributes()
    type(MPI_Comm) :: copy
    integer(kind=MPI_ADDRESS_KIND) :: value
    integer :: key
    logical :: found
    calls = 0
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, forget, key, -3_8)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 2_8**40)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy)
    call MPI_Comm_get_attr(copy, key, value, found)
    CHECK(found .and. value == 2_8**40)
    call MPI_Comm_free(copy)
    call MPI_Comm_delete_attr(MPI_COMM_WORLD, key)
    call MPI_Comm_free_keyval(key)
    CHECK(calls == 2 .and. copy == MPI_COMM_NULL .and. key == MPI_KEYVAL_INVALID)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, value, found)
    CHECK(found .and. value == MPI_ANY_SOURCE)
  end subroutine

  subroutine errors()
    type(MPI_Errhandler) :: handler
    character(len=MPI_MAX_ERROR_STRING) :: text
    integer :: code, length
    calls = 0
    call MPI_Comm_create_errhandler(on_comm_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)
    call MPI_Send(me, 1, MPI_INTEGER, np, 0, MPI_COMM_WORLD, code)
    call MPI_Error_string(code, text, length)
    CHECK(calls == 1 .and. index(text, 'MPI_Send') > 0 .and. length == len_trim(text))
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL)
    call MPI_Errhandler_free(handler)
  end subroutine

  subroutine generalised_request()
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer :: count
    integer(kind=MPI_ADDRESS_KIND), volatile :: state
    calls = 0
    call MPI_Grequest_start(query, release, cancel, 6_8, request)
    call MPI_Cancel(request)
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, status)
    call MPI_Get_count(status, MPI_INTEGER, count)
    CHECK(count == 6 .and. calls == 106)

    ! The state is that of the start, and what a callback assigns to it reaches the variable.
    state = 3
    call MPI_Grequest_start(query, count_down, cancel, state, request)
    state = 50
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, status)
    call MPI_Get_count(status, MPI_INTEGER, count)
    CHECK(count == 3 .and. state == 2)
  end subroutine

  subroutine window()
    type(MPI_Win) :: win
    type(c_ptr) :: base
    integer, pointer, volatile :: cell
    integer(kind=MPI_ADDRESS_KIND) :: value
    logical :: found
    call MPI_Win_allocate(4_8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    call c_f_pointer(base, cell)
    call MPI_Win_fence(0, win)
    call MPI_Put(me, 1, MPI_INTEGER, modulo(me + 1, np), 0_8, 1, MPI_INTEGER, win)
    call MPI_Win_fence(0, win)
    CHECK(cell == modulo(me - 1, np))
    call MPI_Win_get_attr(win, MPI_WIN_BASE, value, found)
    CHECK(found .and. value == transfer(base, value))
    call MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, value, found)
    CHECK(found .and. value == MPI_WIN_FLAVOR_ALLOCATE)
    call MPI_Win_free(win)
  end subroutine

  subroutine files()
    type(MPI_File) :: file
    integer :: got
    call MPI_Register_datarep('negated', MPI_CONVERSION_FN_NULL, write_negated, extent_in_file, 1_8)
    call MPI_File_open(MPI_COMM_WORLD, 'data  ', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 4_8 * me, MPI_INTEGER, MPI_INTEGER, 'negated', MPI_INFO_NULL)
    call MPI_File_write_at(file, 0_8, me + 1, 1, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_read_at(file, 0_8, got, 1, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_close(file)
    CHECK(got == -me - 1 .and. file == MPI_FILE_NULL)
  end subroutine
end program
