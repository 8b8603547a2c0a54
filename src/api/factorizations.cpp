// Entry points of LU, Cholesky and QR on a matrix in device memory.
#include <algorithm>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "api/library.hpp"
#include "api/precisions.hpp"
#include "factor/factor.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

// The _native routines keep their panels on the device whatever MAGMA_PANEL says.
enum class Panels { as_set, native };

enum class QrForm { lapack, r_blocks, inverted_r_blocks };

// Stores the result of `body` in `info`, unless that pointer itself is what is wrong.
template <class Body>
magma_int_t with_info(const char* routine, magma_int_t* info, Body&& body) {
  const magma_int_t unusable = guarded(routine, [&] {
    require_not_null("info", info);
    if (const Library* library = Library::find()) require_on_host(library->current(), "info", info);
  });
  if (unusable != MAGMA_SUCCESS) return unusable;
  return *info = guarded(routine, body);
}

// In all three families the columns are argument 2 and the leading dimension is argument 4.
template <Scalar T>
DeviceView<T> checked_matrix(const Argument& rows, Index cols, void* da, Index ldda) {
  require_at_least(rows, 0);
  require_at_least({2, "n", cols}, 0);
  require_at_least({4, "ldda", ldda}, std::max<Index>(rows.value, 1));
  return {static_cast<T*>(da), rows.value, cols, ldda};
}

// One call's problem, on the calling thread's device.
template <Scalar T>
struct Job {
  Job(Routine routine, DeviceView<T> a, Panels panels)
      : problem{routine, precision_letter<T>, a.rows(), a.cols()} {
    if (!a.empty()) require_on_device(device, "dA", a.data(), sizeof(T));
    if (panels == Panels::native) overrides.panel = PanelKind::gpu;
  }

  // Calls `work(context, blocking)`.
  template <class Work>
  void run(Work&& work) const {
    const Blocking blocking = choose_blocking(problem, device.properties(), overrides);
    library.pool(device).run([&](Context& context) { work(context, blocking); });
  }

  Problem problem;
  Library& library = Library::get();
  Device& device = library.current();
  Overrides overrides = read_overrides();
};

template <Scalar T>
magma_int_t getrf(const char* routine, Panels panels, Pivoting pivoting, Index m, Index n, void* da,
                  Index ldda, magma_int_t* ipiv, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    const DeviceView<T> a = checked_matrix<T>({1, "m", m}, n, da, ldda);
    const Job<T> job(Routine::lu, a, panels);
    if (a.empty()) return 0;
    if (pivoting == Pivoting::partial) require_on_host(job.device, "ipiv", ipiv);

    Index first_zero_pivot = 0;
    job.run([&](Context& context, const Blocking& blocking) {
      const LuResult result = factor_lu(context, blocking, pivoting, a);
      if (pivoting == Pivoting::partial) std::copy_n(result.pivots.data(), std::min(m, n), ipiv);
      first_zero_pivot = result.info;
    });
    return first_zero_pivot;
  });
}

template <Scalar T>
magma_int_t potrf(const char* routine, Panels panels, Index uplo, Index n, void* da, Index ldda,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    const Uplo triangle = require_triangle({1, "uplo", uplo});
    const DeviceView<T> a = checked_matrix<T>({2, "n", n}, n, da, ldda);
    const Job<T> job(Routine::cholesky, a, panels);
    if (a.empty()) return 0;

    Index first_bad_minor = 0;
    job.run([&](Context& context, const Blocking& blocking) {
      first_bad_minor = factor_cholesky(context, blocking, triangle, a);
    });
    return first_bad_minor;
  });
}

template <Scalar T>
magma_int_t geqrf(const char* routine, QrForm form, Index m, Index n, void* da, Index ldda,
                  void* tau, void* dt, magma_int_t* info) {
  return with_info(routine, info, [&] {
    const DeviceView<T> a = checked_matrix<T>({1, "m", m}, n, da, ldda);
    const Job<T> job(Routine::qr, a, Panels::as_set);
    if (a.empty()) return;
    require_on_host(job.device, "tau", tau);

    std::optional<QrBlocks<T>> blocks;
    if (form != QrForm::lapack) {
      require_on_device(job.device, "dT", dt, sizeof(T));
      blocks = {.data = static_cast<T*>(dt),
                .nb = layout_block_size(job.problem, job.overrides),
                .invert_r = form == QrForm::inverted_r_blocks};
    }
    job.run([&](Context& context, const Blocking& blocking) {
      factor_qr(context, blocking, a, HostView<T>(static_cast<T*>(tau), std::min(m, n)), blocks);
    });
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

#define TEPHRA_FACTORIZATIONS(x, C, T)                                                             \
  magma_int_t magma_get_##x##getrf_nb(magma_int_t m, magma_int_t n) {                              \
    return get_nb<T>(__func__, Routine::lu, m, n);                                                 \
  }                                                                                                \
  magma_int_t magma_get_##x##geqrf_nb(magma_int_t m, magma_int_t n) {                              \
    return get_nb<T>(__func__, Routine::qr, m, n);                                                 \
  }                                                                                                \
  magma_int_t magma_get_##x##potrf_nb(magma_int_t n) {                                             \
    return get_nb<T>(__func__, Routine::cholesky, n, n);                                           \
  }                                                                                                \
  magma_int_t magma_##x##getrf_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda,          \
                                   magma_int_t* ipiv, magma_int_t* info) {                         \
    return getrf<T>(__func__, Panels::as_set, Pivoting::partial, m, n, da, ldda, ipiv, info);      \
  }                                                                                                \
  magma_int_t magma_##x##getrf_native(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda,       \
                                      magma_int_t* ipiv, magma_int_t* info) {                      \
    return getrf<T>(__func__, Panels::native, Pivoting::partial, m, n, da, ldda, ipiv, info);      \
  }                                                                                                \
  magma_int_t magma_##x##getrf_nopiv_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda,    \
                                         magma_int_t* info) {                                      \
    return getrf<T>(__func__, Panels::as_set, Pivoting::none, m, n, da, ldda, nullptr, info);      \
  }                                                                                                \
  magma_int_t magma_##x##potrf_gpu(magma_uplo_t uplo, magma_int_t n, C* da, magma_int_t ldda,      \
                                   magma_int_t* info) {                                            \
    return potrf<T>(__func__, Panels::as_set, uplo, n, da, ldda, info);                            \
  }                                                                                                \
  magma_int_t magma_##x##potrf_native(magma_uplo_t uplo, magma_int_t n, C* da, magma_int_t ldda,   \
                                      magma_int_t* info) {                                         \
    return potrf<T>(__func__, Panels::native, uplo, n, da, ldda, info);                            \
  }                                                                                                \
  magma_int_t magma_##x##geqrf2_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau, \
                                    magma_int_t* info) {                                           \
    return geqrf<T>(__func__, QrForm::lapack, m, n, da, ldda, tau, nullptr, info);                 \
  }                                                                                                \
  magma_int_t magma_##x##geqrf_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau,  \
                                   C* dt, magma_int_t* info) {                                     \
    return geqrf<T>(__func__, QrForm::inverted_r_blocks, m, n, da, ldda, tau, dt, info);           \
  }                                                                                                \
  magma_int_t magma_##x##geqrf3_gpu(magma_int_t m, magma_int_t n, C* da, magma_int_t ldda, C* tau, \
                                    C* dt, magma_int_t* info) {                                    \
    return geqrf<T>(__func__, QrForm::r_blocks, m, n, da, ldda, tau, dt, info);                    \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_FACTORIZATIONS)
}
