! expect: warn rowmap-section-bounds
! why: a section misses the last column, and another runs past its allocation
program bounds
  implicit none
  real, allocatable :: a(:, :), b(:)
  integer :: n, i, j

  n = 6
  allocate (a(n, 0:n), b(n))
  a = 1
  b = 2
  !$omp target teams distribute map(tofrom: a(:, 0:n - 1)) map(to: b(1:n + 1))
  do j = 0, n
    do i = 1, n
      a(i, j) = a(i, j) * b(i)
    end do
  end do
  if (any(a /= 2)) stop 1
end program
