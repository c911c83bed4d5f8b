! expect: clean
! why: the host resets a boundary at each step from values that the loop leaves alone
program clean_boundary_from_input
  implicit none
  type settings
    real :: edge, time
  end type
  type(settings) :: run
  character(4) :: option
  real :: a(4), b(4), edge, total
  integer :: step

  option = '-2'
  read (option, *) edge
  run%edge = edge
  run%time = 0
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
  end do
  !$omp end target data
  if (total /= -12) stop 1
end program
