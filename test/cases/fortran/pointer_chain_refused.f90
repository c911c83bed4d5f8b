! expect: warn rowmap-shallow-map
! why: the parent would come back with a device address, and a deferred kernel would outlive a region
program pointer_chain_refused
  implicit none
  type :: vector
    real, pointer :: v(:) => null()
  end type
  type :: handle
    type(vector), pointer :: it => null()
  end type
  type(handle) :: h, g

  allocate (h%it, g%it)
  allocate (h%it%v(6), g%it%v(6))
  !$omp target map(h, h%it)
  h%it%v(1) = 1
  !$omp end target

  !$omp target
  g%it%v(1) = 2
  !$omp end target nowait
  !$omp taskwait
  if (h%it%v(1) + g%it%v(1) /= 3) stop 1
end program
