! oxmpi: MPI for Fortran, in fixed or free form.
! Generated from the API table.
@CONSTANTS@
@INTEGER_HANDLES@
@SENTINELS@
@EXTERNALS@
@FUNCTIONS@
