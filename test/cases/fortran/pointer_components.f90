! expect: fix rowmap-shallow-map
! why: OpenMP maps no pointer's target by itself, and a parent must not come back with a device address
program pointer_components
  implicit none
  type :: vector
    integer :: n = 6
    real, pointer :: v(:) => null()
  end type
  type :: pair
    type(vector) :: left
    type(vector), pointer :: right => null()
  end type
  type(vector) :: x, y, view
  type(pair) :: both
  real, target :: plain(6)
  integer :: i

  allocate (x%v(6), y%v(6), both%left%v(6), both%right)
  allocate (both%right%v(6))
  x%v = 1
  both%right%v = 4
  !$omp target teams distribute parallel do map(from: y) ! the results
  do i = 1, x%n
    y%v(i) = 2 * x%v(i)
  end do
  if (any(y%v /= 2)) stop 1

  !$omp target data map(both, &
  !$omp&                x)
  !$omp target
  both%left%v(:) = both%right%v(:) + x%v(:)
  !$omp end target
  !$omp target update from(both)
  if (any(both%left%v /= 5)) stop 2
  !$omp end target data

  plain = 1
  view%v => plain
  !$omp target data map(tofrom: plain)
  !$omp target map(to: view)
  view%v(3) = 7
  !$omp end target
  !$omp end target data
  if (sum(plain) /= 12) stop 3

  !$omp target data map(tofrom: x%v)
  !$omp target map(to: x)
  x%v(x%n) = 3
  !$omp end target
  !$omp end target data
  if (sum(x%v) /= 8) stop 4
  deallocate (x%v, y%v, both%left%v, both%right%v)
  deallocate (both%right)
end program
