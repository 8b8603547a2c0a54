// Entry points that estimate condition numbers.
#include "algorithms/condition/condition.hpp"

#include "api/precisions.hpp"
#include "api/results.hpp"
#include "magma_v2.h"

namespace tephra::api {
namespace {

Norm take_one_or_infinity(Arguments& in, Index norm) {
  const Argument given = in.next("norm", norm);
  if (norm != MagmaOneNorm && norm != MagmaInfNorm) reject(given, "MagmaOneNorm or MagmaInfNorm");
  return norm == MagmaOneNorm ? Norm::one : Norm::infinity;
}

template <class R>
std::optional<R> take_anorm(Arguments& in, R anorm) {
  const int position = in.next("anorm", 0).position;
  if (anorm == -1) return std::nullopt;
  if (anorm >= 0) return anorm;
  throw Error(static_cast<Status>(-position), "argument ", position, " (anorm) is ", anorm,
              ", but must be at least 0, or -1");
}

// Takes rcond, which is the last argument, and stores estimate(resources) in it.
template <class R, class Estimate>
void store_estimate(Arguments& in, Index n, R* rcond, Estimate&& estimate) {
  in.array<R>({"rcond", "", Space::host}, rcond, n > 0 || rcond != nullptr);
  const Resources resources = in.resources();
  if (rcond != nullptr) *rcond = n > 0 ? estimate(resources) : R{1};
}

template <Scalar T>
magma_int_t gecon(const char* routine, Index norm, Index n, Array given, Real<T> anorm,
                  Real<T>* rcond, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    const Norm kind = take_one_or_infinity(in, norm);
    in.size("n", n);
    const auto lu = in.matrix<const T>(kDeviceA, given, n, n);
    const auto a_norm = take_anorm(in, anorm);
    store_estimate(in, n, rcond, [&](const Resources& resources) {
      return tephra::gecon<T>(resources, kind, lu, a_norm);
    });
  });
}

template <Scalar T>
magma_int_t pocon(const char* routine, Index uplo, Index n, Array given, Real<T> anorm,
                  Real<T>* rcond, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    const Uplo triangle = in.triangle(uplo);
    in.size("n", n);
    const auto factor = in.matrix<const T>(kDeviceA, given, n, n);
    const auto a_norm = take_anorm(in, anorm);
    store_estimate(in, n, rcond, [&](const Resources& resources) {
      return tephra::pocon<T>(resources, triangle, factor, a_norm);
    });
  });
}

template <Scalar T>
magma_int_t trcon(const char* routine, Index norm, Index uplo, Index diag, Index n, Array given,
                  Real<T>* rcond, magma_int_t* info) {
  return with_info(routine, info, [&] {
    Arguments in;
    const Norm kind = take_one_or_infinity(in, norm);
    const Uplo triangle = in.triangle(uplo);
    const Diag diagonal = in.diag(diag);
    in.size("n", n);
    const auto a = in.matrix<const T>(kDeviceA, given, n, n);
    store_estimate(in, n, rcond, [&](const Resources& resources) {
      return tephra::trcon<T>(resources, kind, triangle, diagonal, a);
    });
  });
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_CONDITION(x, C, T)                                                                 \
  magma_int_t magma_##x##gecon_gpu(magma_norm_t norm, magma_int_t n, const C* a, magma_int_t lda, \
                                   Real<T> anorm, Real<T>* rcond, magma_int_t* info) {            \
    return gecon<T>(__func__, norm, n, {a, lda}, anorm, rcond, info);                             \
  }                                                                                               \
  magma_int_t magma_##x##pocon_gpu(magma_uplo_t uplo, magma_int_t n, const C* a, magma_int_t lda, \
                                   Real<T> anorm, Real<T>* rcond, magma_int_t* info) {            \
    return pocon<T>(__func__, uplo, n, {a, lda}, anorm, rcond, info);                             \
  }                                                                                               \
  magma_int_t magma_##x##trcon_gpu(magma_norm_t norm, magma_uplo_t uplo, magma_diag_t diag,       \
                                   magma_int_t n, const C* a, magma_int_t lda, Real<T>* rcond,    \
                                   magma_int_t* info) {                                           \
    return trcon<T>(__func__, norm, uplo, diag, n, {a, lda}, rcond, info);                        \
  }

extern "C" {
TEPHRA_FOR_EACH_PRECISION(TEPHRA_CONDITION)
}
