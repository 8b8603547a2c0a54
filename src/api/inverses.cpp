// Entry points that invert a matrix or a triangle.
#include "api/precisions.hpp"
#include "api/solver_arguments.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

template <Scalar T>
magma_int_t getri(const char* routine, Index n, Array a, const magma_int_t* ipiv, void* dwork,
                  Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    require_sizes({{1, "n", n}});
    require_stride(3, "ldda", a, n);
    if (lwork != -1) require_length({6, "lwork", lwork}, n);
    const DeviceCall<T> call;
    const Index nb = triangle_block_size(n, call.overrides());
    if (lwork == -1) {
      require_not_null("dwork", dwork);
      const T size = workspace_answer<T>(std::max<Index>(n * nb, 1));
      Queue& queue = call.device().default_queue();
      queue.copy(HostView<const T>(&size, 1), DeviceView<T>(static_cast<T*>(dwork), 1));
      queue.sync();
      return 0;
    }
    if (n == 0) return 0;
    const auto lu = call.matrix("dA", a, n, n);
    const std::vector<int> pivots = call.pivots(4, ipiv, n);
    const auto work = call.matrix("dwork", {dwork, n}, n, std::min({lwork / n, nb, n}));
    return call.run([&](Team& team) {
      return Inverse<T>::getri(team, nb, lu, {pivots.data(), n}, work);
    });
  });
}

// Calls work(team, nb, uplo, a).
template <Scalar T, class Work>
Index on_triangle(Uplo uplo, int n_position, Index n, Array a, Work&& work) {
  require_sizes({{n_position, "n", n}});
  require_stride(n_position + 2, "ldda", a, n);
  const DeviceCall<T> call;
  if (n == 0) return 0;
  const auto triangle = call.matrix("dA", a, n, n);
  return call.run([&](Team& team) {
    return work(team, triangle_block_size(n, call.overrides()), uplo, triangle);
  });
}

template <Scalar T>
magma_int_t trtri(const char* routine, Index uplo, Index diag, Index n, Array a,
                  magma_int_t* info) {
  return with_info(routine, info, [&] {
    const Uplo triangle = require_triangle({1, "uplo", uplo});
    const Diag unit = require_diag({2, "diag", diag});
    return on_triangle<T>(triangle, 3, n, a, [&](Team& team, Index nb, Uplo, DeviceView<T> matrix) {
      return Inverse<T>::trtri(team, nb, triangle, unit, matrix);
    });
  });
}

template <Scalar T, class Work>
magma_int_t potri_or_lauum(const char* routine, Work work, Index uplo, Index n, Array a,
                           magma_int_t* info) {
  return with_info(routine, info, [&] {
    return on_triangle<T>(require_triangle({1, "uplo", uplo}), 2, n, a, work);
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_INVERSES(x, C, T)                                                                  \
  magma_int_t magma_get_##x##getri_nb(magma_int_t n) {                                            \
    return guarded(__func__, [&] { return triangle_block_size(n, read_overrides()); });           \
  }                                                                                               \
  magma_int_t magma_##x##getri_gpu(magma_int_t n, C* a, magma_int_t lda, const magma_int_t* ipiv, \
                                   C* dwork, magma_int_t lwork, magma_int_t* info) {              \
    return getri<T>(__func__, n, {a, lda}, ipiv, dwork, lwork, info);                             \
  }                                                                                               \
  magma_int_t magma_##x##trtri_gpu(magma_uplo_t uplo, magma_diag_t diag, magma_int_t n, C* a,     \
                                   magma_int_t lda, magma_int_t* info) {                          \
    return trtri<T>(__func__, uplo, diag, n, {a, lda}, info);                                     \
  }                                                                                               \
  magma_int_t magma_##x##potri_gpu(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,       \
                                   magma_int_t* info) {                                           \
    return potri_or_lauum<T>(__func__, Inverse<T>::potri, uplo, n, {a, lda}, info);               \
  }                                                                                               \
  magma_int_t magma_##x##lauum_gpu(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,       \
                                   magma_int_t* info) {                                           \
    return potri_or_lauum<T>(__func__, Inverse<T>::lauum, uplo, n, {a, lda}, info);               \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_INVERSES)
}
