! expect: clean
! why: both sides compute the same grid, a boundary keeps its value, and a trial is taken back
program clean_unchanging_stores
  implicit none
  integer, parameter :: n = 8
  real :: x(n), a(n), h, edge, old, total
  integer :: i, k, step

  h = 0.5
  edge = 3
  total = 0
  a = 0
  call set_edge(a, edge)
  !$omp target data map(alloc: x) map(tofrom: a)
  do i = 1, n
    x(i) = i * h
  end do
  !$omp target
  do k = 1, n
    x(k) = k * h
  end do
  !$omp end target
  do step = 1, 3
    do i = 1, n
      old = x(i)
      x(i) = old + h
      total = total + sum(x)
      x(i) = old
    end do
    !$omp target
    do i = 2, n
      a(i) = a(i - 1) + x(i)
    end do
    !$omp end target
    call set_edge(a, edge)
  end do
  !$omp end target data
  if (a(n) /= 20.5 .or. total /= 444) stop 1
contains
  subroutine set_edge(v, given)
    real :: v(n), given
    v(1) = given
  end subroutine
end program
