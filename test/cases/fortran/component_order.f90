! expect: fix rowmap-shallow-map
! flags: -fopenacc
! why: components that come before their parent, without it, or that an update detaches
program component_order
  implicit none
  type :: bag
    integer :: n = 4
    integer, allocatable :: v(:), w(:)
  end type
  type(bag) :: early, alone, stale, many(3)
  integer :: i, j

  allocate (early%v(4), source=1)
  !$acc enter data copyin(early%v)
  allocate (early%w(4), source=2)
  !$acc enter data copyin(early%w)
  !$acc enter data copyin(early)
  !$acc parallel loop present(early)
  do i = 1, early%n
    early%v(i) = early%v(i) + early%w(i)
  end do
  !$acc exit data delete(early)
  !$acc exit data copyout(early%v) &
  !$acc&          delete(early%w)
  if (any(early%v /= 3)) stop 1

  allocate (alone%v(4), source=1)
  !$acc enter data copyin(alone%v)
  !$acc parallel loop
  do i = 1, 4
    alone%v(i) = 5
  end do
  !$acc exit data copyout(alone%v)
  if (any(alone%v /= 5)) stop 2

  allocate (stale%v(4), source=1)
  !$acc enter data copyin(stale)
  !$acc enter data copyin(stale%v)
  stale%n = 2
  !$acc update device(stale)
  !$acc parallel loop present(stale)
  do i = 1, stale%n
    stale%v(i) = 5
  end do
  !$acc exit data copyout(stale%v)
  !$acc exit data delete(stale)
  if (sum(stale%v) /= 12) stop 3

  do j = 1, 3
    allocate (many(j)%v(4), source=j)
  end do
  do j = 1, 3
    !$acc enter data copyin(many(j)%v)
  end do
  !$acc enter data copyin(many)
  !$acc parallel loop present(many)
  do j = 1, 3
    many(j)%v(1) = 0
  end do
  do j = 1, 3
    !$acc exit data copyout(many(j)%v)
  end do
  !$acc exit data delete(many)
  if (sum(many(3)%v) /= 9) stop 4
end program
