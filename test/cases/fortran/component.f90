! expect: fix rowmap-lost-copy-back
! why: the data is a component of a derived type
! skip: gpu-gcc-12 -- gfortran 12's runtime can't enter or exit a component
program component
  implicit none
  type mesh
    integer, pointer :: density(:)
  end type
  type(mesh) :: m
  integer, pointer :: p(:)
  integer :: i

  allocate (m%density(20))
  m%density = 1
  p => m%density
  !$omp target enter data map(to: m%density)
  !$omp target teams distribute parallel do
  do i = 1, 20
    p(i) = 7
  end do
  !$omp target exit data map(delete: m%density)
  !$omp target exit data map(from: m%density)
  if (any(m%density /= 7)) stop 1
  deallocate (m%density)
end program
