! expect: fix rowmap-shallow-map
! flags: -fopenacc
! why: each element's component needs an entry of its own; some have no data, or no elements
program arrays_of_types
  implicit none
  type :: column
    integer :: n = 0
    real, allocatable :: v(:)
  end type
  type :: ocean
    real :: scale = 2
    type(column), allocatable :: columns(:, :)
  end type
  type(column), allocatable :: rows(:)
  type(ocean) :: sea
  integer :: i, j, k

  allocate (rows(0:4), sea%columns(2, 2))
  do i = 0, 3
    rows(i)%n = i
    allocate (rows(i)%v(i), source=1.0)
  end do
  do j = 1, 2
    do i = 1, 2
      allocate (sea%columns(i, j)%v(3), source=1.0)
    end do
  end do

  !$acc data copy(rows)
  !$acc parallel loop
  do i = 0, 4
    do k = 1, rows(i)%n
      rows(i)%v(k) = rows(i)%v(k) + i
    end do
  end do
  !$acc end data
  if (sum(rows(3)%v) /= 12) stop 1

  !$acc enter data copyin(sea)
  !$acc kernels present(sea)
  do j = 1, 2
    do i = 1, 2
      associate (v => sea%columns(i, j)%v)
        v(2) = sea%scale * (i + j)
      end associate
    end do
  end do
  !$acc end kernels
  !$acc update host(sea)
  if (sum(sea%columns(2, 2)%v) /= 10) stop 2
  !$acc exit data delete(sea)
  deallocate (rows, sea%columns)
end program
