! expect: clean
! why: a namelist, a common block and an equivalence each replace a length that would have been too large
program clean_defaults_replaced
  implicit none
  real :: a(8), b(8), c(8)
  integer :: listed, shared, overlaid, twin
  character(20) :: line
  namelist /settings/ listed
  common /sizes/ shared
  equivalence (overlaid, twin)

  listed = 100
  shared = 100
  overlaid = 100
  line = '&settings listed=2 /'
  read (line, nml=settings)
  call choose_size()
  twin = 6
  a = 0
  b = 0
  c = 0
  !$omp target map(tofrom: a(1:listed))
  a(2) = 1
  !$omp end target
  !$omp target map(tofrom: b(1:shared))
  b(4) = 1
  !$omp end target
  !$omp target map(tofrom: c(1:overlaid))
  c(6) = 1
  !$omp end target
  if (sum(a + b + c) /= 3) stop 1
end program

subroutine choose_size()
  implicit none
  integer :: length
  common /sizes/ length
  length = 4
end subroutine
