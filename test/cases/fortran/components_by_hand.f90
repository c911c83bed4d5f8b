! expect: clean
! flags: -fopenacc
! why: components that are mapped, attached, only asked about, or reached under a name of their own
module fields
  use openacc
  implicit none
  type :: field
    integer :: n = 4
    real, allocatable :: v(:), unused(:)
    real, pointer :: p(:) => null()
  end type
contains
  subroutine to_device(f)
    type(field) :: f
    !$acc enter data copyin(f%v) if(allocated(f%v))
  end subroutine

  subroutine double(v)
    real :: v(4)
    !$acc kernels
    v = 2 * v
    !$acc end kernels
  end subroutine
end module

program components_by_hand
  use fields
  implicit none
  type(field) :: f, g(2)
  real, target :: t(4)
  integer :: i, total

  allocate (f%v(4), f%unused(3), g(1)%v(4), g(2)%v(4), source=1.0)
  t = 1
  f%p => t
  call double(f%v)
  !$acc serial copyin(f) copyout(total)
  total = f%n + size(f%unused) + lbound(f%v, 1)
  if (associated(f%p)) total = total + 1
  !$acc end serial
  if (total /= 9) stop 1

  call acc_copyin(f)
  call acc_copyin(t)
  !$acc enter data attach(f%p)
  !$acc parallel loop copy(f%v)
  do i = 1, 4
    f%v(i) = f%v(i) + f%p(i)
  end do
  !$acc exit data detach(f%p)
  call acc_delete(t)
  call acc_delete(f)
  if (any(f%v /= 3)) stop 2

  !$acc enter data copyin(g)
  do i = 1, 2
    call to_device(g(i))
  end do
  !$acc parallel loop default(present)
  do i = 1, 2
    g(i)%v(1) = 5
  end do
  do i = 1, 2
    !$acc exit data copyout(g(i)%v)
  end do
  !$acc exit data delete(g)
  if (sum(g(2)%v) /= 8) stop 3
end program
