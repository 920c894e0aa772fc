! oxmpi: the module mpi_f08. Generated from the API table.

module mpi_f08
use, intrinsic :: iso_c_binding, only: c_ptr
use mpi_f08_types
implicit none
private :: c_ptr

@TYPED_HANDLES@

! The library knows these by their addresses. They are in common blocks, which need no object file.
integer :: MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC
integer :: MPI_ERRCODES_IGNORE(1), MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
character(len=1) :: MPI_ARGVS_NULL(1, 1), MPI_ARGV_NULL(1)
type(MPI_Status) :: MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE(1)
integer, private :: unused_status(MPI_STATUS_SIZE), unused_statuses(MPI_STATUS_SIZE)
common /mpipriv1/ MPI_BOTTOM, MPI_IN_PLACE, unused_status
common /mpipriv2/ unused_statuses, MPI_ERRCODES_IGNORE
common /mpiprivc/ MPI_ARGVS_NULL, MPI_ARGV_NULL
common /mpifcmb5/ MPI_UNWEIGHTED
common /mpifcmb9/ MPI_WEIGHTS_EMPTY
common /mpifcmba/ MPI_BUFFER_AUTOMATIC
common /mpif08_status/ MPI_STATUS_IGNORE
common /mpif08_statuses/ MPI_STATUSES_IGNORE
bind(C, name="MPIR_F08_MPI_STATUS_IGNORE_OBJ") :: /mpif08_status/
bind(C, name="MPIR_F08_MPI_STATUSES_IGNORE_OBJ") :: /mpif08_statuses/

abstract interface
  subroutine MPI_User_function(invec, inoutvec, len, datatype)
    import
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
  end subroutine
  subroutine MPI_User_function_c(invec, inoutvec, len, datatype)
    import
    type(c_ptr), value :: invec, inoutvec
    integer(kind=MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
  end subroutine
  subroutine MPI_Comm_copy_attr_function(oldcomm, comm_keyval, extra_state, &
      attribute_val_in, attribute_val_out, flag, ierror)
    import
    type(MPI_Comm) :: oldcomm
    integer :: comm_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: extra_state, attribute_val_in, attribute_val_out
    logical :: flag
  end subroutine
  subroutine MPI_Comm_delete_attr_function(comm, comm_keyval, attribute_val, &
      extra_state, ierror)
    import
    type(MPI_Comm) :: comm
    integer :: comm_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: attribute_val, extra_state
  end subroutine
  subroutine MPI_Type_copy_attr_function(oldtype, type_keyval, extra_state, &
      attribute_val_in, attribute_val_out, flag, ierror)
    import
    type(MPI_Datatype) :: oldtype
    integer :: type_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: extra_state, attribute_val_in, attribute_val_out
    logical :: flag
  end subroutine
  subroutine MPI_Type_delete_attr_function(datatype, type_keyval, attribute_val, &
      extra_state, ierror)
    import
    type(MPI_Datatype) :: datatype
    integer :: type_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: attribute_val, extra_state
  end subroutine
  subroutine MPI_Win_copy_attr_function(oldwin, win_keyval, extra_state, &
      attribute_val_in, attribute_val_out, flag, ierror)
    import
    type(MPI_Win) :: oldwin
    integer :: win_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: extra_state, attribute_val_in, attribute_val_out
    logical :: flag
  end subroutine
  subroutine MPI_Win_delete_attr_function(win, win_keyval, attribute_val, &
      extra_state, ierror)
    import
    type(MPI_Win) :: win
    integer :: win_keyval, ierror
    integer(kind=MPI_ADDRESS_KIND) :: attribute_val, extra_state
  end subroutine
  subroutine MPI_Comm_errhandler_function(comm, error_code)
    import
    type(MPI_Comm) :: comm
    integer :: error_code
  end subroutine
  subroutine MPI_File_errhandler_function(file, error_code)
    import
    type(MPI_File) :: file
    integer :: error_code
  end subroutine
  subroutine MPI_Session_errhandler_function(session, error_code)
    import
    type(MPI_Session) :: session
    integer :: error_code
  end subroutine
  subroutine MPI_Win_errhandler_function(win, error_code)
    import
    type(MPI_Win) :: win
    integer :: error_code
  end subroutine
  subroutine MPI_Grequest_query_function(extra_state, status, ierror)
    import
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    type(MPI_Status) :: status
    integer :: ierror
  end subroutine
  subroutine MPI_Grequest_free_function(extra_state, ierror)
    import
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
  end subroutine
  subroutine MPI_Grequest_cancel_function(extra_state, complete, ierror)
    import
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror
  end subroutine
  subroutine MPI_Datarep_extent_function(datatype, extent, extra_state, ierror)
    import
    type(MPI_Datatype) :: datatype
    integer(kind=MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror
  end subroutine
  subroutine MPI_Datarep_conversion_function(userbuf, datatype, count, filebuf, &
      position, extra_state, ierror)
    import
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count
    integer(kind=MPI_OFFSET_KIND) :: position
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
  end subroutine
  subroutine MPI_Datarep_conversion_function_c(userbuf, datatype, count, filebuf, &
      position, extra_state, ierror)
    import
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer(kind=MPI_COUNT_KIND) :: count
    integer(kind=MPI_OFFSET_KIND) :: position
    integer(kind=MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
  end subroutine
end interface

@CALLBACKS@

@WITHOUT_BUFFERS@

! The library reads the array descriptors of gfortran and LLVM Flang. Other compilers pass addresses.
#if defined(__GFORTRAN__) || __flang_major__ >= 19
! gfortran passes a copy of a section like cells%mass, except to a procedure that is bind(C). Before
! version 12 it has no native support for the descriptors of such a procedure.
#if __GNUC__ >= 12
#define NO_COPY bind(C)
#else
#define NO_COPY
#endif
logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .true., MPI_ASYNC_PROTECTS_NONBLOCKING = .true.

interface MPI_F_sync_reg
  subroutine MPI_F_sync_reg_f08ts(buf) NO_COPY
    type(*), asynchronous :: buf(..)
  end subroutine
end interface
@WITH_DESCRIPTORS@
#else
logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false., MPI_ASYNC_PROTECTS_NONBLOCKING = .false.

interface MPI_F_sync_reg
  subroutine MPI_F_sync_reg_f08(buf)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
    !DEC$ ATTRIBUTES NO_ARG_CHECK :: buf
    !DIR$ IGNORE_TKR buf
    type(*) :: buf(*)
  end subroutine
end interface
@WITH_ADDRESSES@
#endif
end module
