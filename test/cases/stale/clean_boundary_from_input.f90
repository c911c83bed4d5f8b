! expect: clean
! why: the host resets a boundary at each step from values that the loop leaves alone
program clean_boundary_from_input
  implicit none
  type settings
    real :: edge, time
  end type
  type(settings) :: run
  character(4) :: option
  real :: a(4), b(4), edge, time, total
  common /state/ edge, time
  integer :: step, trial

  option = '-2'
  read (option, *) edge
  run%edge = edge
  run%time = 0
  time = 0
  total = 0
  a = 0
  b = 0
  a(1) = abs(edge)
  b(1) = run%edge
  !$omp target data map(to: a, b)
  do step = 1, 3
    a(1) = abs(edge)
    b(1) = run%edge
    !$omp target map(tofrom: total)
    total = total + a(1) * b(1)
    !$omp end target
    run%time = run%time + 1
    call tick()
  end do
  !$omp end target data
  do trial = 1, 2
    edge = trial
    a(1) = twice(edge)
    !$omp target data map(to: a)
    do step = 1, 3
      a(1) = twice(edge)
      !$omp target map(tofrom: total)
      total = total + a(1)
      !$omp end target
    end do
    !$omp end target data
  end do
  if (total /= 6) stop 1
contains
  pure real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end function
end program

subroutine tick()
  implicit none
  real :: edge, time
  common /state/ edge, time
  time = time + 1
end subroutine
