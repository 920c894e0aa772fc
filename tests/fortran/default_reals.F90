! The datatypes of the default reals follow the compiler's flags, in each style.
#include "check.h"

#define SUM_EACH_TYPE \
  real :: r(2) = 1.5; double precision :: d(2) = 1.5; complex :: c(2) = (1, 2); integer :: e, np; \
  call MPI_Comm_size(MPI_COMM_WORLD, np, e); \
  call MPI_Allreduce(MPI_IN_PLACE, r, 2, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, e); \
  call MPI_Allreduce(MPI_IN_PLACE, d, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, e); \
  call MPI_Allreduce(MPI_IN_PLACE, c, 2, MPI_COMPLEX, MPI_SUM, MPI_COMM_WORLD, e); \
  CHECK(all(nint(2 * [r, real(d), aimag(c)]) == np * [3, 3, 3, 3, 4, 4])); \
  CHECK(MPI_Wtick() > 0 .and. MPI_Wtick() < 0.01)

subroutine with_header()
  use checks
  include 'mpif.h'
  SUM_EACH_TYPE
end subroutine

subroutine with_mpi()
  use checks
  use mpi
  SUM_EACH_TYPE
end subroutine

program default_reals
  use checks
  use mpi_f08
  call MPI_Init()
  call with_header()
  call with_mpi()
  block
    SUM_EACH_TYPE
  end block
  call MPI_Finalize()
  call passed()
end program
