C     mpif.h in fixed form, with the calls of MPI-1.
      program fixed
      implicit none
      include 'mpif.h'
      external twice, add
      integer e, me, np, key, copy, value, op, pair, at, sum
      integer requests(2), status(MPI_STATUS_SIZE)
      integer cells(4), got(2), first, third, extent
      logical found
      double precision before, x
      character*40 name

      call MPI_INIT(e)
      before = MPI_WTIME()
      call MPI_COMM_RANK(MPI_COMM_WORLD, me, e)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, np, e)

      x = me + 1
      call MPI_ALLREDUCE(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION,
     &     MPI_SUM, MPI_COMM_WORLD, e)
      if (nint(x) .ne. np * (np + 1) / 2) stop 1
      call MPI_OP_CREATE(add, .true., op, e)
      call MPI_ALLREDUCE(3, sum, 1, MPI_INTEGER, op, MPI_COMM_WORLD, e)
      if (sum .ne. 3 * np) stop 2
      call MPI_OP_FREE(op, e)
      if (op .ne. MPI_OP_NULL) stop 3

      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, value, found, e)
      if (.not. found .or. value .lt. 32767) stop 4
      call MPI_KEYVAL_CREATE(twice, MPI_NULL_DELETE_FN, key, 5, e)
      call MPI_ATTR_PUT(MPI_COMM_WORLD, key, -21, e)
      call MPI_COMM_DUP(MPI_COMM_WORLD, copy, e)
      call MPI_ATTR_GET(copy, key, value, found, e)
      if (.not. found .or. value .ne. -37) stop 5

      cells = (/ 1, 2, 3, 4 /)
      call MPI_ADDRESS(cells(1), first, e)
      call MPI_ADDRESS(cells(3), third, e)
      call MPI_TYPE_HINDEXED(2, (/ 1, 1 /), (/ 0, third - first /),
     &     MPI_INTEGER, pair, e)
      call MPI_TYPE_COMMIT(pair, e)
      call MPI_TYPE_EXTENT(pair, extent, e)
      if (extent .ne. 12) stop 6
      requests(1) = MPI_REQUEST_NULL
      call MPI_IRECV(got, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG,
     &     copy, requests(2), e)
      call MPI_SEND(cells, 1, pair, mod(me + 1, np), 9, copy, e)
      call MPI_WAITANY(2, requests, at, status, e)
      if (at .ne. 2 .or. any(got .ne. (/ 1, 3 /))) stop 7
      if (status(MPI_SOURCE) .ne. mod(me + np - 1, np)) stop 8
      if (status(MPI_TAG) .ne. 9) stop 9
      call MPI_WAITANY(2, requests, at, MPI_STATUS_IGNORE, e)
      if (at .ne. MPI_UNDEFINED) stop 10
      if (any(MPI_STATUS_IGNORE .ne. 0)) stop 11

      call MPI_COMM_SET_NAME(copy, ' a copy   ', e)
      name = repeat('x', len(name))
      call MPI_COMM_GET_NAME(copy, name, at, e)
      if (name .ne. ' a copy' .or. at .ne. 7) stop 12
      call MPI_COMM_SET_NAME(copy, char(255) // 'z', e)
      call MPI_COMM_GET_NAME(copy, name, at, e)
      if (name .ne. char(255) // 'z') stop 99
      if (MPI_WTIME() .lt. before) stop 13
      call MPI_FINALIZE(e)
      print '(a)', 'passed'
      end

      subroutine twice(comm, key, extra, old, new, keep, e)
      integer comm, key, extra, old, new, e
      logical keep
      new = 2 * old + extra
      keep = .true.
      e = 0
      end

      subroutine add(in, inout, n, type)
      include 'mpif.h'
      integer n, type, in(n), inout(n)
      if (type .ne. MPI_INTEGER) stop 14
      inout = inout + in
      end
