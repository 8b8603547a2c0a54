// Entry points that copy, set, add, scale, permute, transpose, symmetrize and measure matrices.
#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "api/results.hpp"
#include "kernels/extra_blas.hpp"
#include "magmablas.h"

namespace tephra::api::blas {
namespace {

template <Scalar T>
void lacpy(Index uplo, Index m, Index n, const T* da, Index ldda, T* db, Index lddb,
           magma_queue_t queue) {
  Arguments in;
  const Part part = in.trapezoid(uplo);
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n);
  const auto b = in.matrix<T>(kDeviceB, {db, lddb}, m, n);
  Blas<T>::on(in.queue(queue)).copy(part, a, b);
}

template <Scalar T>
void laset(Index uplo, Index m, Index n, T off_diagonal, T diagonal, T* da, Index ldda,
           magma_queue_t queue) {
  Arguments in;
  const Part part = in.trapezoid(uplo);
  in.size("m", m);
  in.size("n", n);
  in.skip(2);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, m, n);
  Blas<T>::on(in.queue(queue)).fill(part, off_diagonal, diagonal, a);
}

template <Scalar T>
void geadd(Index m, Index n, T alpha, const T* da, Index ldda, T* db, Index lddb,
           magma_queue_t queue) {
  Arguments in;
  in.size("m", m);
  in.size("n", n);
  in.skip();
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n, alpha != T{0});
  const auto b = in.matrix<T>(kDeviceB, {db, lddb}, m, n);
  Blas<T>::on(in.queue(queue)).geadd(alpha, a, b);
}

template <Scalar T>
void transpose(Op op, Index m, Index n, const T* da, Index ldda, T* dat, Index lddat,
               magma_queue_t queue) {
  Arguments in;
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n);
  const auto at = in.matrix<T>({"dAT", "lddat"}, {dat, lddat}, n, m);
  Blas<T>::on(in.queue(queue)).transpose(op, a, at);
}

template <Scalar T>
void transpose_in_place(Op op, Index n, T* da, Index ldda, magma_queue_t queue) {
  Arguments in;
  in.size("n", n);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, n, n);
  Blas<T>::on(in.queue(queue)).transpose_in_place(op, a);
}

template <Scalar T>
void symmetrize(Index uplo, Index m, T* da, Index ldda, magma_queue_t queue) {
  Arguments in;
  const Uplo given = in.triangle(uplo);
  in.size("m", m);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, m, m);
  Blas<T>::on(in.queue(queue)).symmetrize(given, a);
}

// A quotient that is out of range is applied in steps. The powers of two go first, so an entry
// leaves the range only if its result does.
template <Scalar T>
void lascl(Index uplo, Real<T> from, Real<T> to, Index m, Index n, T* da, Index ldda,
           magma_queue_t queue) {
  using R = Real<T>;
  Arguments in;
  const Part part = in.trapezoid(uplo);
  in.skip(2);
  in.real("cfrom", from, from != 0 && !std::isnan(from), "neither 0 nor NaN");
  in.real("cto", to, !std::isnan(to), "a number");
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<T>(kDeviceA, {da, ldda}, m, n);
  ExtraBlas<T>& blas = ExtraBlas<T>::on(in.queue(queue));
  if (std::isnormal(to / from) || to == 0 || std::isinf(to) || std::isinf(from)) {
    return blas.scale(part, to / from, a);
  }
  constexpr int kReach = std::numeric_limits<R>::max_exponent - 3;
  int exponent = std::ilogb(to) - std::ilogb(from);
  while (std::abs(exponent) > kReach) {
    const int step = std::clamp(exponent, -kReach, kReach);
    blas.scale(part, std::ldexp(R{1}, step), a);
    exponent -= step;
  }
  const auto mantissa = [](R x) { return std::scalbn(x, -std::ilogb(x)); };
  blas.scale(part, std::ldexp(mantissa(to) / mantissa(from), exponent), a);
}

template <Scalar T>
void laswp(Index n, T* dat, Index ldda, Index k1, Index k2, const magma_int_t* ipiv, Index inci,
           magma_queue_t queue) {
  Arguments in;
  in.size("n", n);
  const bool has_swaps = n > 0 && k1 <= k2;
  in.matrix<T>({"dAT", "ldda"}, {dat, ldda}, n, 1, has_swaps);
  in.size("k1", k1, 1);
  in.size("k2", k2);
  in.array<magma_int_t>({"ipiv", "", Space::host}, ipiv, has_swaps);
  in.size("inci", inci, 1);
  ExtraBlas<T>& blas = ExtraBlas<T>::on(in.queue(queue));
  if (!has_swaps) return;
  std::vector<int> others;
  for (Index k = k1; k <= k2; ++k) {
    const Index pivot = ipiv[(k - 1) * inci];
    if (pivot < 1 || pivot > kMaxDimension) {
      reject({6, concat("ipiv[", (k - 1) * inci, "]").c_str(), pivot}, "a row, counted from 1");
    }
    others.push_back(narrow(pivot - 1));
  }
  const Index cols = std::max<Index>(k2, std::ranges::max(others) + 1);
  blas.swap_columns(k1 - 1, others, {dat, n, cols, ldda});
}

template <Scalar T>
DeviceView<Real<T>> norm_work(Arguments& in, Real<T>* dwork, Index lwork, bool is_used) {
  in.array<Real<T>>({"dwork"}, dwork, is_used);
  return {dwork, std::min(in.length("lwork", lwork, is_used ? 1 : 0), kNormWork)};
}

template <Scalar T>
Real<T> lanhe(Index norm, Index uplo, Index n, const T* da, Index ldda, Real<T>* dwork, Index lwork,
              magma_queue_t queue) {
  Arguments in;
  const Norm kind = in.norm(norm);
  const Uplo triangle = in.triangle(uplo);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, n, n);
  const auto work = norm_work<T>(in, dwork, lwork, !a.empty());
  return ExtraBlas<T>::on(in.queue(queue)).hermitian_norm(kind, triangle, a, work);
}

template <Scalar T>
Real<T> lange(Index norm, Index m, Index n, const T* da, Index ldda, Real<T>* dwork, Index lwork,
              magma_queue_t queue) {
  Arguments in;
  const Norm kind = in.norm(norm);
  in.size("m", m);
  in.size("n", n);
  const auto a = in.matrix<const T>(kDeviceA, {da, ldda}, m, n);
  const auto work = norm_work<T>(in, dwork, lwork, !a.empty());
  return Blas<T>::on(in.queue(queue)).norm(kind, a, work);
}

}  // namespace
}  // namespace tephra::api::blas

using namespace tephra;
using namespace tephra::api;
using namespace tephra::api::blas;

#define TEPHRA_TRANSPOSES(name, C, T, op)                                                     \
  void name(magma_int_t m, magma_int_t n, const C* dA, magma_int_t ldda, C* dAT,              \
            magma_int_t lddat, magma_queue_t queue) {                                         \
    guarded(__func__,                                                                         \
            [&] { transpose(op, m, n, inside<T>(dA), ldda, inside<T>(dAT), lddat, queue); }); \
  }                                                                                           \
  void name##_inplace(magma_int_t n, C* dA, magma_int_t ldda, magma_queue_t queue) {          \
    guarded(__func__, [&] { transpose_in_place(op, n, inside<T>(dA), ldda, queue); });        \
  }

#define TEPHRA_AUXILIARY(x, C, T)                                                                  \
  void magmablas_##x##lacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n, const C* dA,          \
                            magma_int_t ldda, C* dB, magma_int_t lddb, magma_queue_t queue) {      \
    guarded(__func__,                                                                              \
            [&] { lacpy(uplo, m, n, inside<T>(dA), ldda, inside<T>(dB), lddb, queue); });          \
  }                                                                                                \
  void magmablas_##x##laset(magma_uplo_t uplo, magma_int_t m, magma_int_t n, C offdiag, C diag,    \
                            C* dA, magma_int_t ldda, magma_queue_t queue) {                        \
    guarded(__func__, [&] {                                                                        \
      laset(uplo, m, n, inside<T>(offdiag), inside<T>(diag), inside<T>(dA), ldda, queue);          \
    });                                                                                            \
  }                                                                                                \
  void magmablas_##x##geadd(magma_int_t m, magma_int_t n, C alpha, const C* dA, magma_int_t ldda,  \
                            C* dB, magma_int_t lddb, magma_queue_t queue) {                        \
    guarded(__func__, [&] {                                                                        \
      geadd(m, n, inside<T>(alpha), inside<T>(dA), ldda, inside<T>(dB), lddb, queue);              \
    });                                                                                            \
  }                                                                                                \
  void magmablas_##x##symmetrize(magma_uplo_t uplo, magma_int_t m, C* dA, magma_int_t ldda,        \
                                 magma_queue_t queue) {                                            \
    guarded(__func__, [&] { symmetrize(uplo, m, inside<T>(dA), ldda, queue); });                   \
  }                                                                                                \
  Real<T> magmablas_##x##lange(magma_norm_t norm, magma_int_t m, magma_int_t n, const C* dA,       \
                               magma_int_t ldda, Real<T>* dwork, magma_int_t lwork,                \
                               magma_queue_t queue) {                                              \
    return guarded_or(not_a_number<Real<T>>(), __func__, [&] {                                     \
      return lange(norm, m, n, inside<T>(dA), ldda, dwork, lwork, queue);                          \
    });                                                                                            \
  }                                                                                                \
  void magmablas_##x##lascl(magma_uplo_t uplo, magma_int_t /*kl*/, magma_int_t /*ku*/,             \
                            Real<T> cfrom, Real<T> cto, magma_int_t m, magma_int_t n, C* dA,       \
                            magma_int_t ldda, magma_queue_t queue, magma_int_t* info) {            \
    with_info(__func__, info, [&] { lascl(uplo, cfrom, cto, m, n, inside<T>(dA), ldda, queue); }); \
  }                                                                                                \
  void magmablas_##x##laswp(magma_int_t n, C* dAT, magma_int_t ldda, magma_int_t k1,               \
                            magma_int_t k2, const magma_int_t* ipiv, magma_int_t inci,             \
                            magma_queue_t queue) {                                                 \
    guarded(__func__, [&] { laswp(n, inside<T>(dAT), ldda, k1, k2, ipiv, inci, queue); });         \
  }                                                                                                \
  TEPHRA_TRANSPOSES(magmablas_##x##transpose, C, T, Op::transpose)

#define TEPHRA_HERMITIAN_NORM(name, C, T)                                                          \
  Real<T> name(magma_norm_t norm, magma_uplo_t uplo, magma_int_t n, const C* dA, magma_int_t ldda, \
               Real<T>* dwork, magma_int_t lwork, magma_queue_t queue) {                           \
    return guarded_or(not_a_number<Real<T>>(), __func__, [&] {                                     \
      return lanhe(norm, uplo, n, inside<T>(dA), ldda, dwork, lwork, queue);                       \
    });                                                                                            \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_AUXILIARY)
TEPHRA_HERMITIAN_NORM(magmablas_slansy, float, float)
TEPHRA_HERMITIAN_NORM(magmablas_dlansy, double, double)
TEPHRA_HERMITIAN_NORM(magmablas_clanhe, magmaFloatComplex, std::complex<float>)
TEPHRA_HERMITIAN_NORM(magmablas_zlanhe, magmaDoubleComplex, std::complex<double>)
TEPHRA_TRANSPOSES(magmablas_ctranspose_conj, magmaFloatComplex, std::complex<float>, Op::adjoint)
TEPHRA_TRANSPOSES(magmablas_ztranspose_conj, magmaDoubleComplex, std::complex<double>, Op::adjoint)
}
