! expect: warn
! why: the boundary is set as it was at the start, but from a time that the loop advances
program moving_boundary
  implicit none
  real :: a(4), time, total
  integer :: step

  a = 0
  time = 0
  total = 0
  a(1) = time
  !$omp target data map(to: a)
  do step = 1, 3
    time = time + 1
    a(1) = time
    !$omp target map(tofrom: total)
    total = total + a(1)
    !$omp end target
  end do
  !$omp end target data
  if (total /= 6) stop 1
end program
