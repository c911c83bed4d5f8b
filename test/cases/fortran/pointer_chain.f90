! expect: fix rowmap-shallow-map
! why: gfortran 16 drops a pointer component from a directive that also names a component of its target
program pointer_chain
  implicit none
  type :: vector
    integer :: n = 6
    real, pointer :: v(:) => null()
  end type
  type :: handle
    type(vector), pointer :: it => null()
  end type
  type(handle) :: h
  real :: copy(6)
  integer :: i

  allocate (h%it)
  allocate (h%it%v(6))
  h%it%v = 4
  !$omp target teams distribute parallel do if(h%it%n > 0)
  do i = 1, 6
    h%it%v(i) = h%it%v(i) + h%it%n
  end do
  if (any(h%it%v /= 10)) stop 1

  !$omp target map(to: h, h%it) map(from: copy)
  copy(:) = h%it%v(:)
  !$omp end target
  if (any(copy /= 10)) stop 2
  deallocate (h%it%v)
  deallocate (h%it)
end program
