! expect: warn
! why: the boundary is set as it was at the start, but from a time that the loop advances
program moving_boundary
  implicit none
  type clock
    real :: time
  end type
  type(clock) :: now
  real :: a(4), b(4), time, total
  integer :: step

  a = 0
  time = 0
  total = 0
  a(1) = time
  b = 0
  now%time = 0
  b(1) = now%time
  !$omp target data map(to: a, b)
  do step = 1, 3
    time = time + 1
    a(1) = time
    b(1) = now%time
    !$omp target map(tofrom: total)
    total = total + a(1) + b(1)
    !$omp end target
    now%time = now%time + 1
  end do
  !$omp end target data
  if (total /= 9) stop 1
end program
