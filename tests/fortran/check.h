! What every Fortran test shares. Include it first, and `use checks`.
#define CHECK(condition) call check(condition, __LINE__)

module checks
  implicit none
contains
  ! Ends the job at the first failure.
  subroutine check(holds, line)
    logical, intent(in) :: holds
    integer, intent(in) :: line
    if (holds) return
    print '(a, i0)', 'failed at line ', line
    error stop 1
  end subroutine

  ! The harness wants this line from every rank, and no other output.
  subroutine passed()
    print '(a)', 'passed'
  end subroutine
end module
