      INTEGER MPI_INTEGER_KIND, MPI_ADDRESS_KIND
      INTEGER MPI_OFFSET_KIND, MPI_COUNT_KIND
!     A division by zero here means that default integers have 8 bytes,
!     which oxmpi does not support: drop -fdefault-integer-8.
      PARAMETER (MPI_INTEGER_KIND=4/(4/KIND(0))) ! no 8-byte INTEGER
      PARAMETER (MPI_ADDRESS_KIND=8, MPI_OFFSET_KIND=8)
      PARAMETER (MPI_COUNT_KIND=8)
!     1 if a flag has doubled REAL or DOUBLE PRECISION, and else 0.
      INTEGER MPIX_R8, MPIX_D16
      PARAMETER (MPIX_R8=(KIND(0.0)-4)/4)
      PARAMETER (MPIX_D16=(KIND(0D0)-8)/8)
