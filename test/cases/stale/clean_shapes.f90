! expect: clean
! flags: -fopenacc
! why: an assignment reshapes, an inquiry reads no value, a halo is fetched through a dummy, and swaps end well
program clean_shapes
  implicit none
  integer, parameter :: n = 8
  real, allocatable :: a(:), b(:)
  real, target :: first(n), second(n)
  real, pointer :: old(:), new(:), spare(:)
  real :: edge
  integer :: i, step

  allocate (a(n), b(2 * n))
  b = 1
  a = b
  !$acc data copy(a)
  !$acc parallel loop
  do i = 1, 2 * n
    a(i) = a(i) + i
  end do
  if (epsilon(a) <= 0) stop 1
  call fetch_first(a, edge)
  !$acc end data
  if (edge /= 2 .or. a(2 * n) /= 17) stop 2

  first = 0
  old => first
  new => second
  !$acc data copy(first) create(second)
  do step = 1, 10
    !$acc parallel loop present(old, new)
    do i = 1, n
      new(i) = old(i) + 1
    end do
    spare => old
    old => new
    new => spare
  end do
  !$acc end data
  if (any(old /= 10)) stop 3
contains
  subroutine fetch_first(x, got)
    real :: x(0:), got
    !$acc update self(x(0:0))
    got = x(0)
  end subroutine
end program
