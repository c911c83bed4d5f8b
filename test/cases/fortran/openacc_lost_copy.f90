! expect: fix rowmap-lost-copy-back
! flags: -fopenacc
! why: 'finalize' drops all references, and a 'copyout' under a second one copies nothing
program openacc_lost_copy
  use openacc
  implicit none
  integer, target :: t(8), u(8), w(8)
  integer, pointer :: p(:)
  integer :: i

  t = 0
  u = 0
  w = 0
  p => t
  !$acc enter data copyin(t, u, w)
  !$acc enter data copyin(p, u)
  !$acc parallel loop present(p, u, w) async(1)
  do i = 1, 8
    p(i) = i
    u(i) = 2
    w(i) = 3
  end do
  !$acc exit data delete(p) finalize async(1)
  !$acc wait
  !$acc exit data copyout(t)
  !$acc exit data copyout(u)
  !$acc exit data delete(u)
  call acc_delete(w)
  call acc_copyout(w)
  if (sum(t) /= 36 .or. sum(u) /= 16 .or. sum(w) /= 24) stop 1
end program
