// Entry points of LU, and of the solves and the inverse from it. Without `ipiv` no rows are
// swapped.
#include <vector>

#include "algorithms/lu/lu.hpp"
#include "algorithms/triangular/inverse.hpp"
#include "api/matrix_argument.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

constexpr Names kIpiv{"ipiv", "", Space::host};

std::span<magma_int_t> take_pivots(Arguments& in, std::optional<magma_int_t*> ipiv, Index count) {
  if (!ipiv) return {};
  return {in.array<magma_int_t>(kIpiv, *ipiv), static_cast<std::size_t>(count)};
}

// Pivots that a routine reads. One that is out of range would lead a kernel out of the matrix.
class GivenPivots {
 public:
  GivenPivots(Arguments& in, std::optional<const magma_int_t*> ipiv, Index n)
      : position_(Arguments(in).next("", 0).position) {
    if (ipiv) given_ = {in.array<const magma_int_t>(kIpiv, *ipiv), static_cast<std::size_t>(n)};
  }

  // Once the arrays are checked. The caller's earlier work may still be copying the pivots.
  HostView<const int> checked(const Resources& resources) {
    if (!given_.empty()) resources.await_callers_work();
    const Index n = std::ssize(given_);
    const auto bad = std::ranges::find_if(given_, [&](Index row) { return row < 1 || row > n; });
    if (bad != given_.end()) {
      reject({position_, concat("ipiv[", bad - given_.begin(), "]").c_str(), *bad},
             concat("from 1 to ", n));
    }
    narrowed_.assign(given_.begin(), given_.end());
    return {narrowed_.data(), n};
  }

 private:
  int position_;
  std::span<const magma_int_t> given_;
  std::vector<int> narrowed_;
};

template <Scalar T>
magma_int_t getrf(const char* routine, Index m, Index n, const Matrix& given,
                  std::optional<magma_int_t*> ipiv, magma_int_t* info,
                  Panels panels = Panels::as_set) {
  return with_info(routine, info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, given);
    in.size("m", m);
    a.take(Part::all, m, in.size("n", n));
    const auto pivots = take_pivots(in, ipiv, std::min(m, n));
    const Job<T> job = a.job(routine, kLuTuning, panels);
    return job.empty() ? 0 : tephra::gesv<T>(job, pivots, {});
  });
}

template <Scalar T>
magma_int_t gesv(const char* routine, Space space, Index n, Index nrhs, Array given,
                 std::optional<magma_int_t*> ipiv, Array rhs, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    MatrixArgument<T> a(in, Matrix::in(space, given));
    in.size("n", n);
    in.size("nrhs", nrhs);
    a.take(Part::all, n, n);
    const auto pivots = take_pivots(in, ipiv, n);
    const Rhs<T> b = take_rhs<T>(in, space, rhs, n, nrhs);
    const Job<T> job = a.job(routine, kLuTuning, b);
    return job.empty() ? 0 : tephra::gesv(job, pivots, b);
  });
}

template <Scalar T>
magma_int_t getrs(const char* routine, Space space, Index trans, Index n, Index nrhs, Array given,
                  std::optional<const magma_int_t*> ipiv, Array rhs, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    const Op op = in.op(trans);
    in.size("n", n);
    in.size("nrhs", nrhs);
    const Factors<T> lu(in, space, given, Part::all, n);
    GivenPivots pivots(in, ipiv, n);
    const Rhs<T> b = take_rhs<T>(in, space, rhs, n, nrhs);
    const Resources resources = current_resources();
    if (n == 0 || nrhs == 0) return;
    in.check_arrays(resources.device());
    const HostView<const int> swaps = pivots.checked(resources);
    space == Space::host ? tephra::getrs(lu.job(kLuTuning, resources, b.host), op, swaps, b.host)
                         : tephra::getrs<T>(resources, op, lu.on_device(), swaps, b.device);
  });
}

template <Scalar T>
magma_int_t getri(const char* routine, Index n, Array given, const magma_int_t* ipiv, void* dwork,
                  Index lwork, magma_int_t* info) {
  return with_info(routine, info, [&]() -> Index {
    Arguments in;
    in.size("n", n);
    const auto a = in.matrix<T>(kDeviceA, given, n, n);
    GivenPivots pivots(in, ipiv, n);
    T* const work = in.array<T>({"dwork"}, dwork);
    if (lwork != -1) in.length("lwork", lwork, n);
    const Resources resources = current_resources();
    const Index nb = triangle_block_size(n, resources.overrides);
    if (lwork == -1) {
      require_not_null("dwork", dwork);
      const T size = workspace_answer<T>(std::max<Index>(n * nb, 1));
      Queue& queue = resources.device().default_queue();
      queue.copy(HostView<const T>(&size, 1), DeviceView<T>(work, 1));
      queue.sync();
    }
    if (lwork == -1 || n == 0) return 0;
    in.check_arrays(resources.device());
    return tephra::getri<T>(resources, a, pivots.checked(resources),
                            {work, n, std::min({lwork / n, nb, n}), n});
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_LU(x, C, T)                                                                      \
  magma_int_t magma_get_##x##getrf_nb(magma_int_t m, magma_int_t n) {                           \
    return block_size_of<T>(__func__, kLuTuning, m, n);                                         \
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

#define TEPHRA_LU_SOLVERS(x, C, T)                                                                \
  magma_int_t magma_##x##getrs_gpu(magma_trans_t trans, magma_int_t n, magma_int_t nrhs,          \
                                   const C* a, magma_int_t lda, const magma_int_t* ipiv, C* b,    \
                                   magma_int_t ldb, magma_int_t* info) {                          \
    return getrs<T>(__func__, Space::device, trans, n, nrhs, {a, lda}, ipiv, {b, ldb}, info);     \
  }                                                                                               \
  magma_int_t magma_##x##getrs_nopiv_gpu(magma_trans_t trans, magma_int_t n, magma_int_t nrhs,    \
                                         const C* a, magma_int_t lda, C* b, magma_int_t ldb,      \
                                         magma_int_t* info) {                                     \
    return getrs<T>(__func__, Space::device, trans, n, nrhs, {a, lda}, std::nullopt, {b, ldb},    \
                    info);                                                                        \
  }                                                                                               \
  magma_int_t magma_##x##getrs(magma_trans_t trans, magma_int_t n, magma_int_t nrhs, const C* a,  \
                               magma_int_t lda, const magma_int_t* ipiv, C* b, magma_int_t ldb,   \
                               magma_int_t* info) {                                               \
    return getrs<T>(__func__, Space::host, trans, n, nrhs, {a, lda}, ipiv, {b, ldb}, info);       \
  }                                                                                               \
  magma_int_t magma_##x##gesv_gpu(magma_int_t n, magma_int_t nrhs, C* a, magma_int_t lda,         \
                                  magma_int_t* ipiv, C* b, magma_int_t ldb, magma_int_t* info) {  \
    return gesv<T>(__func__, Space::device, n, nrhs, {a, lda}, ipiv, {b, ldb}, info);             \
  }                                                                                               \
  magma_int_t magma_##x##gesv_nopiv_gpu(magma_int_t n, magma_int_t nrhs, C* a, magma_int_t lda,   \
                                        C* b, magma_int_t ldb, magma_int_t* info) {               \
    return gesv<T>(__func__, Space::device, n, nrhs, {a, lda}, std::nullopt, {b, ldb}, info);     \
  }                                                                                               \
  magma_int_t magma_##x##gesv(magma_int_t n, magma_int_t nrhs, C* a, magma_int_t lda,             \
                              magma_int_t* ipiv, C* b, magma_int_t ldb, magma_int_t* info) {      \
    return gesv<T>(__func__, Space::host, n, nrhs, {a, lda}, ipiv, {b, ldb}, info);               \
  }                                                                                               \
  magma_int_t magma_get_##x##getri_nb(magma_int_t n) {                                            \
    return guarded(__func__, [&] { return triangle_block_size(n, read_overrides()); });           \
  }                                                                                               \
  magma_int_t magma_##x##getri_gpu(magma_int_t n, C* a, magma_int_t lda, const magma_int_t* ipiv, \
                                   C* dwork, magma_int_t lwork, magma_int_t* info) {              \
    return getri<T>(__func__, n, {a, lda}, ipiv, dwork, lwork, info);                             \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_LU)
TEPHRA_FOR_EACH_PRECISION(TEPHRA_LU_SOLVERS)
}
