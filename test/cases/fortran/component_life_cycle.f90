! expect: fix rowmap-shallow-map
! flags: -fopenacc
! why: set-up, updates and tear-down name whole objects, in procedures that serve several
module grids
  implicit none
  type :: halo
    integer :: width = 0
    real, allocatable :: cells(:)
  end type
  type :: grid
    integer :: steps = 0
    type(halo) :: edge
    real, allocatable :: heat(:), source(:), spare(:)
  end type
  type(grid) :: fine, coarse
contains
  subroutine set_up(g, n, width)
    type(grid), intent(inout) :: g
    integer, intent(in) :: n, width
    allocate (g%heat(n), g%source(n), g%edge%cells(width))
    g%heat = 1
    g%source = 2
    g%edge%width = width
    g%edge%cells = 3
  end subroutine

  subroutine to_device()
    !$acc enter data copyin(fine, coarse)
  end subroutine

  subroutine fetch(g)
    type(grid), intent(inout) :: g
    !$acc update self(g)
  end subroutine

  subroutine warm(g, i)
    !$acc routine seq
    type(grid), intent(inout) :: g
    integer, intent(in) :: i
    g%heat(i) = g%heat(i) + g%source(i)
    if (i <= g%edge%width) g%heat(i) = g%heat(i) + g%edge%cells(i)
  end subroutine

  subroutine step(g)
    type(grid), intent(inout) :: g
    integer :: i
    !$acc parallel loop default(present)
    do i = 1, size(g%heat)
      call warm(g, i)
    end do
    !$acc serial present(g)
    if (.not. allocated(g%spare)) g%steps = g%steps + 1
    !$acc end serial
  end subroutine

  subroutine tear_down()
    deallocate (fine%source)
    !$acc exit data copyout(fine) delete(coarse)
  end subroutine
end module

program component_life_cycle
  use grids
  implicit none
  call set_up(fine, 8, 2)
  call set_up(coarse, 4, 0)
  call to_device()
  call step(fine)
  call fetch(fine)
  if (sum(fine%heat) /= 30 .or. fine%steps /= 1) stop 1
  fine%source = 1
  !$acc update device(fine)
  call step(fine)
  call step(coarse)
  call fetch(coarse)
  call tear_down()
  if (sum(fine%heat) /= 44 .or. fine%steps /= 2) stop 2
  if (sum(coarse%heat) /= 12) stop 3
end program
