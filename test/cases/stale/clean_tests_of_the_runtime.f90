! expect: clean
! flags: -fopenacc
! why: procedures that expect the old value, or look only if there is a device; results of an atomic capture
module probes
  use openacc
  implicit none
contains
  logical function has_device()
    has_device = acc_get_device_type() /= acc_device_host
  end function

  subroutine expects_the_old_value()
    integer :: probe(1)
    probe(1) = 1
    !$acc serial copyin(probe)
    probe(1) = 0
    !$acc end serial
    if (probe(1) == 1) print *, 'the device has its own memory'
  end subroutine

  subroutine looks_only_on_a_device()
    real :: a(4)
    logical :: offloads
    offloads = has_device()
    call random_number(a)
    !$acc kernels copyin(a)
    a(:) = 2
    !$acc end kernels
    if (offloads) then
      if (maxval(a) > 1) stop 1
    end if
  end subroutine

  subroutine turns_an_update_off()
    real :: a(4)
    a = 1
    !$acc data copyin(a)
    !$acc kernels
    a(:) = 2
    !$acc end kernels
    !$acc update host(a) if(.false.)
    !$acc end data
    if (maxval(a) > 2) stop 3
  end subroutine

  subroutine captures()
    integer :: tickets(8), next(1), i
    tickets = -1
    next = 0
    !$acc serial loop copy(next) copyout(tickets)
    do i = 1, 8
      !$acc atomic capture
      next(1) = next(1) + 1
      tickets(i) = next(1)
      !$acc end atomic
    end do
    if (sum(tickets) /= 36) stop 2
  end subroutine
end module

program clean_tests_of_the_runtime
  use probes
  call expects_the_old_value()
  call looks_only_on_a_device()
  call turns_an_update_off()
  call captures()
end program
