! What MPI 4 and 5 added, and the standard's keywords.
#include "check.h"

program recent
  use checks
  use mpi_f08
  implicit none
  type(MPI_Session) :: session
  type(MPI_Info) :: info
  type(MPI_Status) :: status
  type(MPI_Datatype) :: vast
  integer(kind=MPI_COUNT_KIND) :: bytes
  integer :: length, integers(MPI_STATUS_SIZE), size
  character(len=20) :: text
  logical :: found, yes, no

  call MPI_Init()
  call MPI_Type_contiguous(count=2_8**33, oldtype=MPI_REAL, newtype=vast)
  call MPI_Type_size(vast, bytes)
  call MPI_Type_size(vast, size)
  CHECK(bytes == 2_8**35 .and. size == MPI_UNDEFINED)

  call MPI_Sendrecv_replace(buf=size, count=1, datatype=MPI_INTEGER, dest=0, sendtag=8, source=0, &
    recvtag=MPI_ANY_TAG, comm=MPI_COMM_SELF, status=status)
  call MPI_Status_f082f(status, integers)
  CHECK(integers(MPI_TAG) == 8)
  integers(MPI_SOURCE) = 3
  call MPI_Status_f2f08(integers, status)
  CHECK(status%MPI_SOURCE == 3 .and. status%MPI_TAG == 8)

  ! Fortran's lengths leave out C's terminator.
  call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session)
  length = 0
  text = 'untouched'
  call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text)
  CHECK(length == len('mpi://WORLD') .and. text == 'untouched')
  length = 7
  call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text)
  CHECK(length == len('mpi://WORLD') .and. text == 'mpi://W')
  call MPI_Session_finalize(session)
  CHECK(all([session, session] == MPI_SESSION_NULL))

  call MPI_Abi_get_fortran_info(info)
  length = len(text)
  call MPI_Info_get_string(info, 'no such key', length, text, found)
  CHECK(.not. found .and. length == len(text))
  call MPI_Info_get_string(info, 'mpi_logical_size', length, text, found)
  read (text, *) size
  CHECK(found .and. length == 1 .and. 8 * size == storage_size(found))
  call MPI_Abi_get_fortran_booleans(size, yes, no, found)
  CHECK(found .and. transfer(yes, 0) == transfer(.true., 0) .and. transfer(no, 0) == 0)
  call MPI_Finalize()
  call passed()
end program
