// Entry points of LU, Cholesky and QR, for a matrix on one device, on several or on the host.
#include <algorithm>
#include <vector>

#include "api/job.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "factor/factor.hpp"
#include "lapack/lapack.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

// Without `ipiv` no rows are swapped.
template <Scalar T>
magma_int_t getrf(const char* routine, Index m, Index n, const Matrix& a,
                  std::optional<magma_int_t*> ipiv, magma_int_t* info,
                  Panels panels = Panels::as_set) {
  return with_info(routine, info, [&]() -> Index {
    Job<T> job(routine, Routine::lu, m, n, a, panels);
    if (job.empty()) return 0;
    job.bind();
    if (ipiv) require_on_host(job.device(), "ipiv", *ipiv);
    if (ipiv && job.stays_on_cpu()) {
      std::vector<int> pivots(std::min(m, n));
      const Index zero_pivot = Lapack<T>::guarded_quick_getrf(
          job.operand().host, {pivots.data(), std::ssize(pivots)}, 1);
      std::ranges::copy(pivots, *ipiv);
      return zero_pivot;
    }
    Index first_zero_pivot = 0;
    job.run([&](Team& team, const Blocking& blocking) {
      const Factored<T> result =
          factor_lu(team, blocking, ipiv ? Pivoting::partial : Pivoting::none, job.operand());
      if (ipiv) std::copy_n(result.pivots.data(), std::min(m, n), *ipiv);
      first_zero_pivot = result.info;
    });
    return first_zero_pivot;
  });
}

template <Scalar T>
magma_int_t potrf(const char* routine, Index uplo, Index n, const Matrix& a, magma_int_t* info,
                  Panels panels = Panels::as_set) {
  return with_info(routine, info, [&]() -> Index {
    Job<T> job(routine, Routine::cholesky, uplo, n, a, panels);
    if (job.empty()) return 0;
    job.bind();
    if (job.stays_on_cpu()) {
      return Lapack<T>::potrf(uplo == MagmaLower ? Uplo::lower : Uplo::upper, job.operand().host);
    }
    Index first_bad_minor = 0;
    job.run([&](Team& team, const Blocking& blocking) {
      first_bad_minor = factor_cholesky(team, blocking, job.operand()).info;
    });
    return first_bad_minor;
  });
}

struct Blocks {
  void* dt;
  bool invert_r;
};

template <Scalar T>
HostView<T> checked_tau(const Job<T>& job, void* tau) {
  require_on_host(job.device(), "tau", tau);
  return {static_cast<T*>(tau), job.operand().layout.diagonal()};
}

template <Scalar T>
void run_qr(const Job<T>& job, HostView<T> tau, std::optional<QrBlocks<T>> blocks = {}) {
  job.run([&](Team& team, const Blocking& blocking) {
    factor_qr(team, blocking, job.operand(), tau, blocks);
  });
}

template <Scalar T>
magma_int_t geqrf(const char* routine, Index m, Index n, const Matrix& a, void* tau,
                  magma_int_t* info, std::optional<Blocks> blocks = {}) {
  return with_info(routine, info, [&] {
    Job<T> job(routine, Routine::qr, m, n, a);
    if (job.empty()) return;
    job.bind();
    const HostView<T> scales = checked_tau(job, tau);
    if (!blocks) return run_qr(job, scales);
    require_on_device(job.device(), "dT", blocks->dt, sizeof(T));
    run_qr<T>(job, scales,
              QrBlocks<T>{static_cast<T*>(blocks->dt), job.block_size(), blocks->invert_r});
  });
}

// Only LAPACK uses `work`, on the problems that stay on the CPU.
template <Scalar T>
magma_int_t geqrf_on_host(const char* routine, Index m, Index n, const Matrix& a, void* tau,
                          void* work, Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Job<T> job(routine, Routine::qr, m, n, a);
    const bool query = lwork == -1;
    if (!query) require_length({a.position(7), "lwork", lwork}, std::max<Index>(n, 1));
    require_on_host(job.device(), "work", work);
    const HostView<T> space(static_cast<T*>(work), query ? 1 : std::min(lwork, kMaxDimension));
    if (!query && !job.empty()) {
      job.bind();
      const HostView<T> scales = checked_tau(job, tau);
      job.stays_on_cpu() ? Lapack<T>::geqrf(job.operand().host, scales, space)
                         : run_qr(job, scales);
    }
    space(0) = workspace_answer<T>(std::max<Index>(n * job.block_size(), 1));
  });
}

template <Scalar T>
magma_int_t get_nb(const char* name, Routine routine, Index m, Index n) {
  return guarded(name, [&] {
    // The factorization that follows is the one to refuse a negative size.
    const Problem problem{routine, precision_letter<T>, std::max<Index>(m, 1),
                          std::max<Index>(n, 1)};
    return layout_block_size(problem, read_overrides());
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_LU(x, C, T)                                                                      \
  magma_int_t magma_get_##x##getrf_nb(magma_int_t m, magma_int_t n) {                           \
    return get_nb<T>(__func__, Routine::lu, m, n);                                              \
  }                                                                                             \
  magma_int_t magma_##x##getrf_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda,       \
                                   magma_int_t* ipiv, magma_int_t* info) {                      \
    return getrf<T>(__func__, m, n, Matrix::on_device(da, ldda), ipiv, info);                   \
  }                                                                                             \
  magma_int_t magma_##x##getrf_native(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda,    \
                                      magma_int_t* ipiv, magma_int_t* info) {                   \
    return getrf<T>(__func__, m, n, Matrix::on_device(da, ldda), ipiv, info, Panels::native);   \
  }                                                                                             \
  magma_int_t magma_##x##getrf_nopiv_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, \
                                         magma_int_t* info) {                                   \
    return getrf<T>(__func__, m, n, Matrix::on_device(da, ldda), std::nullopt, info);           \
  }                                                                                             \
  magma_int_t magma_##x##getrf_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n, C* da[],    \
                                    magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info) {   \
    return getrf<T>(__func__, m, n, Matrix::dealt(ngpu, static_cast<void*>(da), ldda), ipiv,    \
                    info);                                                                      \
  }                                                                                             \
  magma_int_t magma_##x##getrf(magma_int_t m, magma_int_t n, C* a, magma_int_t lda,             \
                               magma_int_t* ipiv, magma_int_t* info) {                          \
    return getrf<T>(__func__, m, n, Matrix::on_host(a, lda), ipiv, info);                       \
  }                                                                                             \
  magma_int_t magma_##x##getrf_m(magma_int_t ngpu, magma_int_t m, magma_int_t n, C* a,          \
                                 magma_int_t lda, magma_int_t* ipiv, magma_int_t* info) {       \
    return getrf<T>(__func__, m, n, Matrix::on_host(a, lda, ngpu), ipiv, info);                 \
  }

#define TEPHRA_CHOLESKY(x, C, T)                                                                 \
  magma_int_t magma_get_##x##potrf_nb(magma_int_t n) {                                           \
    return get_nb<T>(__func__, Routine::cholesky, n, n);                                         \
  }                                                                                              \
  magma_int_t magma_##x##potrf_gpu(magma_uplo_t uplo, magma_int_t n, C* da, magma_int_t ldda,    \
                                   magma_int_t* info) {                                          \
    return potrf<T>(__func__, uplo, n, Matrix::on_device(da, ldda), info);                       \
  }                                                                                              \
  magma_int_t magma_##x##potrf_native(magma_uplo_t uplo, magma_int_t n, C* da, magma_int_t ldda, \
                                      magma_int_t* info) {                                       \
    return potrf<T>(__func__, uplo, n, Matrix::on_device(da, ldda), info, Panels::native);       \
  }                                                                                              \
  magma_int_t magma_##x##potrf_mgpu(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n, C* da[], \
                                    magma_int_t ldda, magma_int_t* info) {                       \
    return potrf<T>(__func__, uplo, n, Matrix::dealt(ngpu, static_cast<void*>(da), ldda), info); \
  }                                                                                              \
  magma_int_t magma_##x##potrf(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,          \
                               magma_int_t* info) {                                              \
    return potrf<T>(__func__, uplo, n, Matrix::on_host(a, lda), info);                           \
  }                                                                                              \
  magma_int_t magma_##x##potrf_m(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n, C* a,       \
                                 magma_int_t lda, magma_int_t* info) {                           \
    return potrf<T>(__func__, uplo, n, Matrix::on_host(a, lda, ngpu), info);                     \
  }

#define TEPHRA_QR(x, C, T)                                                                         \
  magma_int_t magma_get_##x##geqrf_nb(magma_int_t m, magma_int_t n) {                              \
    return get_nb<T>(__func__, Routine::qr, m, n);                                                 \
  }                                                                                                \
  magma_int_t magma_##x##geqrf2_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau, \
                                    magma_int_t* info) {                                           \
    return geqrf<T>(__func__, m, n, Matrix::on_device(da, ldda), tau, info);                       \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau,  \
                                   C* dt, magma_int_t* info) {                                     \
    return geqrf<T>(__func__, m, n, Matrix::on_device(da, ldda), tau, info, Blocks{dt, true});     \
  }                                                                                                \
  magma_int_t magma_##x##geqrf3_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau, \
                                    C* dt, magma_int_t* info) {                                    \
    return geqrf<T>(__func__, m, n, Matrix::on_device(da, ldda), tau, info, Blocks{dt, false});    \
  }                                                                                                \
  magma_int_t magma_##x##geqrf2_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n, C* da[],      \
                                     magma_int_t ldda, C* tau, magma_int_t* info) {                \
    return geqrf<T>(__func__, m, n, Matrix::dealt(ngpu, static_cast<void*>(da), ldda), tau, info); \
  }                                                                                                \
  magma_int_t magma_##x##geqrf(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, C* tau,        \
                               C* work, magma_int_t lwork, magma_int_t* info) {                    \
    return geqrf_on_host<T>(__func__, m, n, Matrix::on_host(a, lda), tau, work, lwork, info);      \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_ooc(magma_int_t m, magma_int_t n, C* a, magma_int_t lda, C* tau,    \
                                   C* work, magma_int_t lwork, magma_int_t* info) {                \
    return geqrf_on_host<T>(__func__, m, n, Matrix::on_host(a, lda), tau, work, lwork, info);      \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_m(magma_int_t ngpu, magma_int_t m, magma_int_t n, C* a,             \
                                 magma_int_t lda, C* tau, C* work, magma_int_t lwork,              \
                                 magma_int_t* info) {                                              \
    return geqrf_on_host<T>(__func__, m, n, Matrix::on_host(a, lda, ngpu), tau, work, lwork,       \
                            info);                                                                 \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_LU)
TEPHRA_FOR_EACH_PRECISION(TEPHRA_CHOLESKY)
TEPHRA_FOR_EACH_PRECISION(TEPHRA_QR)
}
