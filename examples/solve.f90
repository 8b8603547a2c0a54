! Solves A x = b on the device, and checks x.
!   gfortran solve.f90 $(pkg-config --cflags --libs magma)
program solve
  use magma
  implicit none

  integer(magma_int_kind), parameter :: n = 3, nrhs = 1
  double precision, parameter :: A(n, n) = reshape([2, 4, -2, 1, -6, 7, 1, 0, 2], [n, n])
  double precision, parameter :: expected(n) = [1, 2, 3]
  double precision :: x(n)
  integer(magma_int_kind) :: device, ipiv(n), info
  integer(magma_devptr_kind) :: dA, dx, queue

  call magmaf_init()
  call check(magmaf_dmalloc(dA, n*n))
  call check(magmaf_dmalloc(dx, n))
  call magmaf_getdevice(device)
  call magmaf_queue_create(device, queue)

  x = matmul(A, expected)
  call magmaf_dsetmatrix(n, n, A, n, dA, n, queue)
  call magmaf_dsetmatrix(n, nrhs, x, n, dx, n, queue)
  call magmaf_dgesv_gpu(n, nrhs, dA, n, ipiv, dx, n, info)
  call check(info)
  call magmaf_dgetmatrix(n, nrhs, dx, n, x, n, queue)

  print '(a, 3f7.3)', 'x =', x
  if (.not. all(abs(x - expected) < 1d-12)) error stop 'x is wrong'

  call magmaf_queue_destroy(queue)
  call check(magmaf_free(dA))
  call check(magmaf_free(dx))
  call magmaf_finalize()

contains

  subroutine check(code)
    integer(magma_int_kind), intent(in) :: code
    if (code == 0) return
    print '(2a)', 'failed: ', magmaf_strerror(code)
    error stop
  end subroutine

end program
