! oxmpi: the module mpi. Generated from the API table.

module mpi
use, intrinsic :: iso_c_binding, only: c_ptr
use mpi_f08_types
implicit none
private :: c_ptr

@INTEGER_HANDLES@
@SENTINELS@
@EXTERNALS@

interface
  subroutine MPI_F_sync_reg(buf)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
    !DEC$ ATTRIBUTES NO_ARG_CHECK :: buf
    !DIR$ IGNORE_TKR buf
    type(*) :: buf(*)
  end subroutine
end interface
@INTERFACES@
end module
