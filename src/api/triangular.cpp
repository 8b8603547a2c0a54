// Entry points that invert a triangle, or multiply it by its adjoint.
#include "algorithms/orthogonal/orthogonal.hpp"
#include "algorithms/triangular/inverse.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

template <Scalar T>
magma_int_t trtri(const char* routine, Space space, Index uplo, Index diag, Index n, Array given,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const Uplo triangle = in.triangle(uplo);
    const Diag diagonal = in.diag(diag);
    in.size("n", n);
    const auto a =
        in.matrix<T>(space == Space::host ? Names{"A", "lda", space} : kDeviceA, given, n, n);
    const Resources resources = in.resources();
    if (n == 0) return 0;
    if (space == Space::device) return tephra::trtri(resources, triangle, diagonal, a);
    if (!inverse_stays_on_cpu(n, resources.overrides))
      require_on_host_throughout(resources.device(), "A", a.data());
    return tephra::trtri(resources, triangle, diagonal, in_host(a));
  });
}

template <Scalar T>
magma_int_t lauum(const char* routine, Index uplo, Index n, Array given, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    const auto a = in.matrix<T>(kDeviceA, given, n, n);
    const Resources resources = in.resources();
    if (n > 0) tephra::lauum(resources, triangle, a);
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_TRIANGLES(x, C, T)                                                             \
  magma_int_t magma_##x##trtri_gpu(magma_uplo_t uplo, magma_diag_t diag, magma_int_t n, C* a, \
                                   magma_int_t lda, magma_int_t* info) {                      \
    return trtri<T>(__func__, Space::device, uplo, diag, n, {a, lda}, info);                  \
  }                                                                                           \
  magma_int_t magma_##x##trtri(magma_uplo_t uplo, magma_diag_t diag, magma_int_t n, C* a,     \
                               magma_int_t lda, magma_int_t* info) {                          \
    return trtri<T>(__func__, Space::host, uplo, diag, n, {a, lda}, info);                    \
  }                                                                                           \
  magma_int_t magma_##x##lauum_gpu(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,   \
                                   magma_int_t* info) {                                       \
    return lauum<T>(__func__, uplo, n, {a, lda}, info);                                       \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_TRIANGLES)
}
