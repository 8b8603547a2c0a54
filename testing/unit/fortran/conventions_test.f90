! Calls at least one routine for each way in which the generator passes an argument or a result.
program conventions_test
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_null_ptr
  use magma
  implicit none

  integer, parameter :: ik = magma_int_kind, dp = kind(1d0)
  integer(ik), parameter :: one = 1, two = 2, three = 3, four = 4, query = -1
  integer(magma_devptr_kind) :: queue
  integer(ik) :: device, info

  call magmaf_init()
  call magmaf_getdevice(device)
  call magmaf_queue_create(device, queue)

  call runtime()
  call offsets()
  call single_precision()
  call complex_scalars()
  call utilities()
  call host_matrices()
  call arrays_of_pointers()
  call batches()
  call eigenvalues()
  call singular_values()
  call nonsymmetric_eigenvalues()
  call updated_scalars()
  call varying_sizes()
  call errors()

  call magmaf_queue_destroy(queue)
  call magmaf_finalize()
  print '(a)', 'passed'

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'failed: '//what
  end subroutine

  subroutine runtime()
    integer(ik) :: major, minor, micro, devices(8), count
    real(dp) :: earlier, later

    call magmaf_wtime(earlier)
    call magmaf_version(major, minor, micro)
    call expect(all([major, minor, micro] == [2, 9, 0]), 'version')
    devices = -1
    call magmaf_getdevices(devices, 8_ik, count)
    call expect(count >= 1 .and. devices(1) == 0, 'getdevices')
    call expect(magmaf_queue_get_device(queue) == device, 'queue_get_device')
    call expect(magmaf_get_dgetrf_nb(1000_ik, 1000_ik) > 1, 'get_dgetrf_nb')
    call magmaf_sync_wtime(queue, later)
    call expect(earlier > 0 .and. later >= earlier, 'wtime')
  end subroutine

  subroutine offsets()
    integer(magma_devptr_kind) :: dA, moved, pinned
    integer(ik) :: A(3, 2), picked(1)
    integer(ik), pointer :: row(:)

    A = reshape([11, 21, 31, 12, 22, 32], [3, 2])
    call expect(magmaf_imalloc(dA, 6_ik) == 0, 'imalloc')
    call expect(magmaf_is_devptr(dA) == 1, 'is_devptr')
    call magmaf_setmatrix(three, two, sizeof_integer, A, three, dA, three, queue)
    call magmaf_ioff2d(moved, dA, three, two, two)
    call magmaf_igetvector(one, moved, one, picked, one, queue)
    call expect(picked(1) == 22, 'ioff2d')

    call expect(magmaf_imalloc_pinned(pinned, two) == 0, 'imalloc_pinned')
    call c_f_pointer(transfer(pinned, c_null_ptr), row, [2])
    call magmaf_ioff1d(moved, dA, two, two)
    call magmaf_igetvector_async(two, moved, three, row, one, queue)
    call magmaf_queue_sync(queue)
    call expect(all(row == [31, 32]), 'ioff1d')

    call magmaf_zoff2d(moved, dA, 100000_ik, two, 100001_ik)
    call expect(moved - dA == 160000000016_magma_devptr_kind, 'an offset beyond 32 bits')
    call expect(magmaf_free_pinned(pinned) == 0, 'free_pinned')
    call expect(magmaf_free(dA) == 0, 'free')
  end subroutine

  subroutine single_precision()
    integer(magma_devptr_kind) :: dx, dwork

    call expect(magmaf_smalloc(dx, two) == 0, 'smalloc')
    call expect(magmaf_smalloc(dwork, two) == 0, 'smalloc')
    call magmaf_ssetvector(two, [1.5, -2.0], one, dx, one, queue)
    call magmaf_sscal(two, 2.0, dx, one, queue)
    call expect(abs(magmaf_snrm2(two, dx, one, queue) - 5) < 1e-5, 'snrm2')
    call expect(magmaf_isamax(two, dx, one, queue) == 2, 'isamax')
    call expect(abs(magmablasf_slange(MagmaOneNorm, two, one, dx, two, dwork, two, queue) - 7) &
                < 1e-5, 'slange')
    call expect(magmaf_free(dx) == 0, 'free')
    call expect(magmaf_free(dwork) == 0, 'free')
  end subroutine

  subroutine complex_scalars()
    complex(dp), parameter :: alpha = (1, 2), beta = (0, -1)
    complex(dp), parameter :: A(2, 2) = reshape([(1, 1), (2, 0), (0, 3), (4, -1)], [2, 2])
    complex(dp) :: C(2, 2)
    integer(magma_devptr_kind) :: dA, dC

    call expect(magmaf_zmalloc(dA, four) == 0, 'zmalloc')
    call expect(magmaf_zmalloc(dC, four) == 0, 'zmalloc')
    call magmaf_zsetmatrix(two, two, A, two, dA, two, queue)
    call magmablasf_zlacpy(MagmaFull, two, two, dA, two, dC, two, queue)
    call magmaf_zgemm('Conjugate', MagmaNoTrans, two, two, two, alpha, dA, two, dA, two, beta, &
                      dC, two, queue)
    call magmaf_zgetmatrix(two, two, dC, two, C, two, queue)
    call expect(all(abs(C - alpha*matmul(conjg(transpose(A)), A) - beta*A) < 1d-12), 'zgemm')
    call expect(abs(magmaf_zdotu(four, dA, one, dA, one, queue) - sum(A*A)) < 1d-12, 'zdotu')

    call magmablasf_zlacpy(MagmaFull, two, two, dA, two, dC, two, queue)
    call magmaf_ztrmm(MagmaRight, MagmaLower, MagmaTrans, MagmaUnit, two, two, alpha, dA, two, &
                      dC, two, queue)
    call magmaf_zgetmatrix(two, two, dC, two, C, two, queue)
    call expect(all(abs(C - alpha*matmul(A, reshape([1, 0, 2, 1], [2, 2]))) < 1d-12), 'ztrmm')

    call magmablasf_claset('F', one, one, (0.0, 0.0), (1.0, 2.0), dC, one, queue)
    call expect(abs(magmaf_cdotu(one, dC, one, dC, one, queue) - (-3, 4)) < 1e-5, 'cdotu')
    call expect(magmaf_free(dA) == 0, 'free')
    call expect(magmaf_free(dC) == 0, 'free')
  end subroutine

  subroutine utilities()
    complex(dp) :: A(2, 2)
    integer(magma_devptr_kind) :: dA

    A = reshape([(5, 1), (1, -2), (9, 9), (7, 0)], [2, 2])
    call expect(magmaf_zmalloc(dA, four) == 0, 'zmalloc')
    call magmaf_zsetmatrix(two, two, A, two, dA, two, queue)
    call magmablasf_zsymmetrize(MagmaLower, two, dA, two, queue)
    call expect(abs(magmaf_dzasum(four, dA, one, queue) - 18) < 1d-12, 'zsymmetrize and dzasum')
    call expect(magmaf_izamin(four, dA, one, queue) == 2, 'izamin')
    call magmaf_memset_async(dA, 0, sizeof_complex_16, queue)
    call expect(magmaf_izamin(four, dA, one, queue) == 1, 'memset_async')
    call expect(magmaf_mem_size(queue) > 1000000, 'mem_size')
    call expect(magmaf_free(dA) == 0, 'free')
  end subroutine

  subroutine host_matrices()
    real(dp) :: A(2, 2), b(2), tau(2), work(1)
    integer(ik) :: ipiv(2)

    A = reshape([1, 3, 2, 4], [2, 2])
    b = [5, 11]
    call magmaf_dgesv(two, one, A, two, ipiv, b, two, info)
    call expect(info == 0 .and. all(ipiv == 2) .and. all(abs(b - [1, 2]) < 1d-12), 'dgesv')
    work = 0
    call magmaf_dgeqrf(two, two, A, two, tau, work, query, info)
    call expect(info == 0 .and. work(1) >= 2, 'a workspace query')
    A = 1
    call magmaf_dpotrf(MagmaUpper, two, A, two, info)
    call expect(info == 2, 'a positive info')
  end subroutine

  subroutine arrays_of_pointers()
    real(dp) :: A(2, 2)
    integer(magma_devptr_kind) :: dA(1), queues(1)
    integer(ik) :: nb

    A = reshape([4, 2, -7, 10], [2, 2])
    nb = magmaf_get_dpotrf_nb(two)
    queues = queue
    call expect(magmaf_dmalloc(dA(1), four) == 0, 'dmalloc')
    call magmaf_dsetmatrix_1D_row_bcyclic(one, two, two, nb, A, two, dA, two, queues)
    call magmaf_dpotrf_mgpu(one, MagmaLower, two, dA, two, info)
    call magmaf_dgetmatrix_1D_row_bcyclic(one, two, two, nb, dA, two, A, two, queues)
    call expect(info == 0 .and. all(abs(A - reshape([2, 1, -7, 3], [2, 2])) < 1d-12), 'potrf_mgpu')
    call expect(magmaf_free(dA(1)) == 0, 'free')
  end subroutine

  ! Lists, pivots and info are device addresses. The second member is singular.
  subroutine batches()
    real(dp) :: A(2, 2, 2), C(2, 2, 2)
    integer(ik) :: ipiv(2, 2), infos(2)
    integer(magma_devptr_kind) :: dA, dC, dipiv, dinfo, dA_array, dC_array

    A = reshape([1, 3, 2, 4, 1, 1, 1, 1], [2, 2, 2])
    call expect(magmaf_dmalloc(dA, 8_ik) == 0, 'dmalloc')
    call expect(magmaf_dmalloc(dC, 8_ik) == 0, 'dmalloc')
    call expect(magmaf_imalloc(dipiv, four) == 0, 'imalloc')
    call expect(magmaf_imalloc(dinfo, two) == 0, 'imalloc')
    call expect(magmaf_malloc(dA_array, two*storage_size(dA)/8) == 0, 'malloc')
    call expect(magmaf_malloc(dC_array, two*storage_size(dC)/8) == 0, 'malloc')
    call magmaf_dsetvector(8_ik, A, one, dA, one, queue)
    call magmaf_dset_pointer(dA_array, dA, two, 0_ik, 0_ik, four, two, queue)
    call magmaf_dset_pointer(dC_array, dC, two, 0_ik, 0_ik, four, two, queue)

    call magmaf_dgemm_batched('N', 'T', two, two, two, 1d0, dA_array, two, dA_array, two, 0d0, &
                              dC_array, two, two, queue)
    call magmaf_dgetvector(8_ik, dC, one, C, one, queue)
    call expect(all(abs(C - reshape([5, 11, 11, 25, 2, 2, 2, 2], shape(C))) < 1d-12), 'gemm_batched')

    call magmaf_dgetrf_batched_strided(two, two, dA, two, four, dipiv, two, dinfo, two, queue)
    call magmaf_igetvector(four, dipiv, one, ipiv, one, queue)
    call magmaf_igetvector(two, dinfo, one, infos, one, queue)
    call expect(all(ipiv == reshape([2, 2, 1, 2], [2, 2])) .and. all(infos == [0, 2]), &
                'getrf_batched_strided')
    call expect(all([magmaf_free(dA), magmaf_free(dC), magmaf_free(dipiv), magmaf_free(dinfo), &
                     magmaf_free(dA_array), magmaf_free(dC_array)] == 0), 'free')
  end subroutine

  subroutine eigenvalues()
    real(dp) :: A(2, 2), B(2, 2), w(2), work(1), rwork(1)
    complex(dp) :: Z(2, 2), zwork(1)
    integer(ik) :: iwork(1), found, lwork, liwork

    call magmaf_dsygvd_m(one, one, 'V', 'L', two, A, two, B, two, w, work, query, iwork, query, info)
    call expect(info == 0 .and. nint(work(1)) == 1 .and. iwork(1) == 1, 'a query of sygvd_m')
    A = reshape([6, -2, -2, 4], [2, 2])
    B = reshape([2, 0, 0, 1], [2, 2])
    call magmaf_dsygvd_m(one, one, 'V', 'L', two, A, two, B, two, w, work, one, iwork, one, info)
    call expect(info == 0 .and. all(abs(w - [2, 5]) < 1d-12), 'sygvd_m')

    Z = reshape([(2, 0), (0, 1), (0, -1), (2, 0)], [2, 2])
    call magmaf_zheevd_m(one, 'n', 'u', two, Z, two, w, zwork, one, rwork, one, iwork, one, info)
    call expect(info == 0 .and. all(abs(w - [1, 3]) < 1d-12), 'heevd_m')

    A = reshape([2, 1, 1, 2], [2, 2])
    call magmaf_dsyevdx_getworksize(two, magmaf_get_parallel_numthreads(), one, lwork, liwork)
    call magmaf_dsyevdx(MagmaVec, MagmaRangeI, 'L', two, A, two, 0d0, 0d0, two, two, found, w, work, &
                        lwork, iwork, liwork, info)
    call expect(found == 1 .and. abs(w(1) - 3) < 1d-12 .and. abs(A(1, 1) - A(2, 1)) < 1d-12, 'syevdx')
  end subroutine

  subroutine singular_values()
    real(dp) :: A(2, 2), b(2), s(2), U(2, 2), VT(2, 2), d(2), e(1), tauq(2), taup(2), work(1)
    integer(ik) :: iwork(1), rank

    A = reshape([0, 3, 4, 0], [2, 2])
    call magmaf_dgesvd('A', 'S', two, two, A, two, s, U, two, VT, two, work, one, info)
    call expect(info == 0 .and. all(abs(s - [4, 3]) < 1d-12), 'gesvd')
    call expect(abs(U(1, 1)*VT(1, 2) - 1) < 1d-12, 'the vectors of gesvd')

    A = 1
    b = 2
    call magmaf_dgelsd(two, two, one, A, two, b, two, s, 1d-10, rank, work, one, iwork, info)
    call expect(rank == 1 .and. all(abs(b - 1) < 1d-12), 'gelsd')

    A = reshape([3, 4, 0, 0], [2, 2])
    call magmaf_dgebrd(two, two, A, two, d, e, tauq, taup, work, one, info)
    call expect(all(abs(abs(d) - [5, 0]) < 1d-12), 'gebrd, whose d is on the host')
  end subroutine

  subroutine nonsymmetric_eigenvalues()
    real(dp) :: A(2, 2), wr(2), wi(2), V(2, 2), unused(1), work(1), rwork(1)
    complex(dp) :: Z(2, 2), w(2), left(1), right(1), zwork(1)

    A = reshape([1, 2, -2, 1], [2, 2])
    Z = A
    call magmaf_dgeev('N', 'V', two, A, two, wr, wi, unused, one, V, two, work, one, info)
    call expect(info == 0 .and. all(abs([wr - 1, wi - [2, -2]]) < 1d-12), 'dgeev')
    call expect(abs(V(1, 1) + V(2, 2)) + abs(V(1, 2) - V(2, 1)) < 1d-12 .and. &
                abs(sum(V**2) - 1) < 1d-12, 'the vectors of dgeev')
    call magmaf_zgeev('N', 'N', two, Z, two, w, left, one, right, one, zwork, one, rwork, info)
    call expect(info == 0 .and. abs(sum(w) - 2) + abs(product(w) - 5) < 1d-12, 'zgeev')
  end subroutine

  subroutine updated_scalars()
    real(dp) :: A(2, 2), b(2), x(2), first, second, c, s
    integer(ik) :: pivots(2), iter

    first = 3
    second = 4
    call magmaf_drotg(first, second, c, s, queue)
    call expect(all(abs([first, c, s] - [5d0, 0.6d0, 0.8d0]) < 1d-12), 'rotg')

    A = reshape([1, 3, 2, 4], [2, 2])
    b = [3, 7]
    iter = 99
    call magmaf_dsgesv(two, one, A, two, pivots, b, two, x, two, iter, info)
    call expect(iter /= 99 .and. all(abs(x - 1) < 1d-12), 'dsgesv')
  end subroutine

  subroutine varying_sizes()
    integer(magma_devptr_kind) :: dA, dA_array, dn, dinfo
    real(dp) :: A(2)

    call expect(all([magmaf_dmalloc(dA, two), magmaf_malloc(dA_array, 16_ik), &
                     magmaf_imalloc(dn, two), magmaf_imalloc(dinfo, two)] == 0), 'malloc')
    call magmaf_dsetvector(two, [4d0, 9d0], one, dA, one, queue)
    call magmaf_isetvector(two, [one, one], one, dn, one, queue)
    call magmaf_dset_pointer(dA_array, dA, one, 0_ik, 0_ik, one, two, queue)
    call magmaf_dpotrf_vbatched('L', dn, dA_array, dn, dinfo, two, queue)
    call magmaf_dgetvector(two, dA, one, A, one, queue)
    call expect(all(abs(A - [2, 3]) < 1d-12), 'potrf_vbatched, whose sizes are on the device')
    call expect(all([magmaf_free(dA), magmaf_free(dA_array), magmaf_free(dn), &
                     magmaf_free(dinfo)] == 0), 'free')
  end subroutine

  subroutine errors()
    real(dp) :: A(1, 1)
    integer(magma_devptr_kind) :: dA

    A = 1
    call magmaf_hold_errors()
    call magmaf_dpotrf('?', one, A, one, info)
    call expect(magmaf_release_errors() == -1, 'release_errors')
    call expect(info == -1, 'an unknown letter')
    call expect(index(magmaf_last_error(), 'argument 1 (uplo)') > 0, 'last_error')
    call expect(magmaf_strerror(info) == 'invalid argument', 'strerror')

    call magmaf_hold_errors()
    info = magmaf_dmalloc(dA, -one)
    call expect(magmaf_release_errors() == -113, 'release_errors')
    call expect(info == -113 .and. dA == 0, 'a negative count')

    call magmaf_hold_errors()
    call magmaf_xerbla('my_solver  ', two)
    call expect(magmaf_release_errors() == -2, 'xerbla')
    call expect(index(magmaf_last_error(), 'my_solver: argument 2') == 1, 'a string argument')
  end subroutine

end program
