// Entry points of the mixed-precision solvers. Those with pivots are for a general matrix.
#include "algorithms/refinement/refinement.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "api/matrix_argument.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

struct MixedArguments {
  Index n;
  Index nrhs;
  Array a;
  Array b;
  Array x;
  magma_int_t* iter;
  magma_int_t* info;
};

struct MixedWorkspace {
  void* doubles;
  void* singles;
};

struct MixedPivots {
  magma_int_t* ipiv;
  magma_int_t* dipiv;
};

std::span<magma_int_t> take_host_pivots(Arguments& in, magma_int_t* ipiv, Index n) {
  return {in.array<magma_int_t>({"ipiv", "", Space::host}, ipiv), static_cast<std::size_t>(n)};
}

// Even an empty problem writes it.
Index report_steps(const Device& device, magma_int_t* iter, auto&& solve) {
  require_on_host(device, "iter", iter);
  const Refined result = solve();
  *iter = static_cast<magma_int_t>(result.iter);
  return result.info;
}

// `option` is trans or uplo.
template <Scalar T>
magma_int_t refine_on_device(const char* routine, Refinement method, Index option,
                             const MixedArguments& given, std::optional<MixedPivots> given_pivots,
                             MixedWorkspace work) {
  return with_info(routine, given.info, [&] {
    Arguments in;
    const Op op = given_pivots ? in.op(option) : Op::none;
    const Part form = given_pivots ? Part::all : part_of(in.triangle(option));
    const Index n = in.size("n", given.n);
    const Index nrhs = in.size("nrhs", given.nrhs);
    const auto a = in.matrix<T>(kDeviceA, given.a, n, n);
    std::span<magma_int_t> pivots;
    DeviceView<magma_int_t> permutation;
    if (given_pivots) {
      pivots = take_host_pivots(in, given_pivots->ipiv, n);
      permutation = {in.array<magma_int_t>({"dipiv"}, given_pivots->dipiv), n};
    }
    const auto b = in.matrix<const T>(kDeviceB, given.b, n, nrhs);
    const auto x = in.matrix<T>({"dX", "lddx"}, given.x, n, nrhs);
    const MixedJob<T> job{method,
                          form,
                          op,
                          {in.array<T>({"dworkd"}, work.doubles, n > 0 && nrhs > 0), n, nrhs, n},
                          {in.array<Single<T>>({"dworks"}, work.singles, n > 0), n, n + nrhs, n}};
    const Resources resources = current_resources();
    if (n > 0) in.check_arrays(resources.device());
    return report_steps(resources.device(), given.iter, [&] {
      return n == 0 ? Refined{} : solve_and_refine(resources, job, a, pivots, permutation, b, x);
    });
  });
}

template <Scalar T>
magma_int_t refine_from_host(const char* routine, std::optional<Index> uplo,
                             const MixedArguments& given, magma_int_t* ipiv) {
  return with_info(routine, given.info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, Matrix::in(Space::host, given.a));
    const Part form = uplo ? part_of(in.triangle(*uplo)) : Part::all;
    const Index n = in.size("n", given.n);
    const Index nrhs = in.size("nrhs", given.nrhs);
    a.take(form, n, n);
    const auto pivots = uplo ? std::span<magma_int_t>() : take_host_pivots(in, ipiv, n);
    const Rhs<T> b = take_rhs<T>(in, Space::host, given.b, n, nrhs);
    const auto x = in_host(in.matrix<T>({"X", "ldx", Space::host}, given.x, n, nrhs));
    const Job<T> job = a.job(routine, uplo ? kCholeskyTuning : kLuTuning, b);
    const Device& device = job.resources().device();
    if (!x.empty() && !job.stays_on_cpu()) require_on_host_throughout(device, "X", x.data());
    return report_steps(device, given.iter, [&] {
      return job.empty() ? Refined{} : solve_and_refine<T>(job, pivots, b.host, x);
    });
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_MIXED_LU(name, method, C, S, T)                                                    \
  magma_int_t name(magma_trans_t trans, magma_int_t n, magma_int_t nrhs, C* a, magma_int_t lda,   \
                   magma_int_t* ipiv, magma_int_t* dipiv, const C* b, magma_int_t ldb, C* x,      \
                   magma_int_t ldx, C* dworkd, S* dworks, magma_int_t* iter, magma_int_t* info) { \
    return refine_on_device<T>(__func__, Refinement::method, trans,                               \
                               {n, nrhs, {a, lda}, {b, ldb}, {x, ldx}, iter, info},               \
                               MixedPivots{ipiv, dipiv}, {dworkd, dworks});                       \
  }

#define TEPHRA_MIXED(xy, C, S, T)                                                                 \
  TEPHRA_MIXED_LU(magma_##xy##gesv_gpu, plain, C, S, T)                                           \
  TEPHRA_MIXED_LU(magma_##xy##gesv_iteref_gpu, gmres, C, S, T)                                    \
  magma_int_t magma_##xy##posv_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, C* a,      \
                                   magma_int_t lda, const C* b, magma_int_t ldb, C* x,            \
                                   magma_int_t ldx, C* dworkd, S* dworks, magma_int_t* iter,      \
                                   magma_int_t* info) {                                           \
    return refine_on_device<T>(__func__, Refinement::plain, uplo,                                 \
                               {n, nrhs, {a, lda}, {b, ldb}, {x, ldx}, iter, info}, std::nullopt, \
                               {dworkd, dworks});                                                 \
  }                                                                                               \
  magma_int_t magma_##xy##gesv(magma_int_t n, magma_int_t nrhs, C* a, magma_int_t lda,            \
                               magma_int_t* ipiv, const C* b, magma_int_t ldb, C* x,              \
                               magma_int_t ldx, magma_int_t* iter, magma_int_t* info) {           \
    return refine_from_host<T>(__func__, std::nullopt,                                            \
                               {n, nrhs, {a, lda}, {b, ldb}, {x, ldx}, iter, info}, ipiv);        \
  }                                                                                               \
  magma_int_t magma_##xy##posv(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, C* a,          \
                               magma_int_t lda, const C* b, magma_int_t ldb, C* x,                \
                               magma_int_t ldx, magma_int_t* iter, magma_int_t* info) {           \
    return refine_from_host<T>(__func__, uplo,                                                    \
                               {n, nrhs, {a, lda}, {b, ldb}, {x, ldx}, iter, info}, nullptr);     \
  }

extern "C" {
TEPHRA_MIXED(ds, double, float, double)
TEPHRA_MIXED(zc, magmaDoubleComplex, magmaFloatComplex, std::complex<double>)
TEPHRA_MIXED_LU(magma_dhgesv_iteref_gpu, gmres_from_half, double, float, double)
}
