// Entry points of Cholesky, and of the solves and the inverse from it.
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/orthogonal/orthogonal.hpp"
#include "api/matrix_argument.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

template <Scalar T>
magma_int_t potrf(const char* routine, Index uplo, Index n, const Matrix& given, magma_int_t* info,
                  Panels panels = Panels::as_set) {
  return with_info(routine, info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, given);
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    a.take(part_of(triangle), n, n);
    const Job<T> job = a.job(routine, kCholeskyTuning, panels);
    return job.empty() ? 0 : tephra::posv<T>(job, {});
  });
}

template <Scalar T>
magma_int_t posv(const char* routine, Space space, Index uplo, Index n, Index nrhs, Array given,
                 Array rhs, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, Matrix::in(space, given));
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    in.size("nrhs", nrhs);
    a.take(part_of(triangle), n, n);
    const Rhs<T> b = take_rhs<T>(in, space, rhs, n, nrhs);
    const Job<T> job = a.job(routine, kCholeskyTuning, b);
    return job.empty() ? 0 : tephra::posv(job, b);
  });
}

template <Scalar T>
magma_int_t potrs(const char* routine, Space space, Index uplo, Index n, Index nrhs, Array given,
                  Array rhs, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    in.size("nrhs", nrhs);
    const Factors<T> factor(in, space, given, part_of(triangle), n);
    const Rhs<T> b = take_rhs<T>(in, space, rhs, n, nrhs);
    const Resources resources = current_resources();
    if (n == 0 || nrhs == 0) return;
    in.check_arrays(resources.device());
    space == Space::host ? tephra::potrs(factor.job(kCholeskyTuning, resources, b.host), b.host)
                         : tephra::potrs<T>(resources, triangle, factor.on_device(), b.device);
  });
}

template <Scalar T>
magma_int_t potri(const char* routine, Space space, Index uplo, Index n, Array given,
                  magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    const auto a =
        in.matrix<T>(space == Space::host ? Names{"A", "lda", space} : kDeviceA, given, n, n);
    const Resources resources = in.resources();
    if (n == 0) return 0;
    if (space == Space::device) return tephra::potri(resources, triangle, a);
    if (!inverse_stays_on_cpu(n, resources.overrides))
      require_on_host_throughout(resources.device(), "A", a.data());
    return tephra::potri(resources, triangle, in_host(a));
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_CHOLESKY(x, C, T)                                                                 \
  magma_int_t magma_get_##x##potrf_nb(magma_int_t n) {                                           \
    return block_size_of<T>(__func__, kCholeskyTuning, n, n);                                    \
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

#define TEPHRA_CHOLESKY_SOLVERS(x, C, T)                                                           \
  magma_int_t magma_##x##potrs_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const C* a, \
                                   magma_int_t lda, C* b, magma_int_t ldb, magma_int_t* info) {    \
    return potrs<T>(__func__, Space::device, uplo, n, nrhs, {a, lda}, {b, ldb}, info);             \
  }                                                                                                \
  magma_int_t magma_##x##potrs(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const C* a,     \
                               magma_int_t lda, C* b, magma_int_t ldb, magma_int_t* info) {        \
    return potrs<T>(__func__, Space::host, uplo, n, nrhs, {a, lda}, {b, ldb}, info);               \
  }                                                                                                \
  magma_int_t magma_##x##posv_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, C* a,        \
                                  magma_int_t lda, C* b, magma_int_t ldb, magma_int_t* info) {     \
    return posv<T>(__func__, Space::device, uplo, n, nrhs, {a, lda}, {b, ldb}, info);              \
  }                                                                                                \
  magma_int_t magma_##x##posv(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, C* a,            \
                              magma_int_t lda, C* b, magma_int_t ldb, magma_int_t* info) {         \
    return posv<T>(__func__, Space::host, uplo, n, nrhs, {a, lda}, {b, ldb}, info);                \
  }                                                                                                \
  magma_int_t magma_##x##potri_gpu(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,        \
                                   magma_int_t* info) {                                            \
    return potri<T>(__func__, Space::device, uplo, n, {a, lda}, info);                             \
  }                                                                                                \
  magma_int_t magma_##x##potri(magma_uplo_t uplo, magma_int_t n, C* a, magma_int_t lda,            \
                               magma_int_t* info) {                                                \
    return potri<T>(__func__, Space::host, uplo, n, {a, lda}, info);                               \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_CHOLESKY)
TEPHRA_FOR_EACH_PRECISION(TEPHRA_CHOLESKY_SOLVERS)
}
