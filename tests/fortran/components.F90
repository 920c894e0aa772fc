! Sections that are a part of each element, which the compiler must not pass as a copy.
#include "check.h"

program components
  use checks
  use mpi_f08
  implicit none
  type cell
    double precision :: mass
    integer :: id
    character(len=3) :: tag
  end type
  type(cell), target, asynchronous :: from(5), to(5)
  integer, pointer, asynchronous :: ids(:)
  character(len=6), asynchronous :: words(3)
  integer(kind=MPI_ADDRESS_KIND) :: first, every
  type(MPI_Request) :: request
  integer :: i

  call MPI_Init()
  from = [(cell(i, 10 * i, 'abc'), i = 1, 5)]
  to = cell(-1, -1, 'xxx')
  call MPI_Irecv(to%id, 5, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request)
  call MPI_Send(from(5:1:-1)%id, 5, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  CHECK(all(to%id == [50, 40, 30, 20, 10]) .and. all(to%mass < 0) .and. all(to%tag == 'xxx'))

  ids => to%id
  call MPI_Recv_init(ids(::2), 3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request)
  call MPI_Start(request)
  call MPI_Send([1, 2, 3], 3, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Request_free(request)
  CHECK(all(to%id == [1, 40, 2, 20, 3]))

  call MPI_Iallreduce(from%mass, to%mass, 5, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_F_sync_reg(to%mass)
  CHECK(all(nint(to%mass) == [1, 2, 3, 4, 5]) .and. all(to%id == [1, 40, 2, 20, 3]))

  words = '------'
  call MPI_Irecv(words(:)(4:5), 6, MPI_CHARACTER, 0, 0, MPI_COMM_SELF, request)
  call MPI_Send('aabbcc', 6, MPI_CHARACTER, 0, 0, MPI_COMM_SELF)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  CHECK(all(words == ['---aa-', '---bb-', '---cc-']))

  call MPI_Get_address(to(1)%id, first)
  call MPI_Get_address(to%id, every)
  CHECK(first == every)
  call MPI_Finalize()
  call passed()
end program
