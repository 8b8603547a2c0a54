// The LDL factorization of a Hermitian matrix that need not be definite, as an object like those of
// factorizations.hpp.
#pragma once

#include <cmath>
#include <complex>
#include <utility>
#include <vector>

#include "magma/factorizations.hpp"

namespace magma {
namespace detail {

template <class T>
struct LdlRoutines;

#define MAGMA_LDL_ROUTINES(T, xsy)                      \
  template <>                                           \
  struct LdlRoutines<T> {                               \
    static constexpr auto sytrf = magma_##xsy##trf_gpu; \
    static constexpr auto sytrs = magma_##xsy##trs_gpu; \
    static constexpr auto sycon = magma_##xsy##con_gpu; \
  };
MAGMA_LDL_ROUTINES(float, ssy)
MAGMA_LDL_ROUTINES(double, dsy)
MAGMA_LDL_ROUTINES(std::complex<float>, che)
MAGMA_LDL_ROUTINES(std::complex<double>, zhe)
#undef MAGMA_LDL_ROUTINES

}  // namespace detail

// How many eigenvalues have each sign.
struct Inertia {
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;
};

// A = L D L' or U D U' with Bunch-Kaufman pivoting, from that triangle of A. A singular A has an
// inertia, a determinant and an rcond of 0, but solving with it throws FactorizationError.
template <class T>
class Ldl : public detail::Factorization<Ldl<T>, T> {
  using Base = detail::Factorization<Ldl, T>;
  using Routines = detail::LdlRoutines<T>;
  using Determinant = detail::SignedLogarithm<T>;
  friend Base;

 public:
  Ldl(DeviceMatrix<T> matrix, magma_uplo_t uplo, const Queue& queue = {})
      : Base(std::move(matrix), queue), uplo_(uplo) {
    this->require_square("ldl");
    const detail::OnDevice scope(this->device_);
    auto& a = this->factors_;
    magma::symmetrize(a, uplo);
    norm_ = magma::norm(a, MagmaOneNorm);
    if (std::isnan(norm_)) throw Error(MAGMA_ERR_NAN, "ldl: the matrix holds a NaN");
    pivots_.resize(a.rows());
    info_ =
        detail::call_with_info(Routines::sytrf, uplo, a.rows(), a.data(), a.ld(), pivots_.data());
  }

  // LAPACK's ipiv, which counts from 1 and is negative in the blocks of order 2.
  const std::vector<magma_int_t>& pivots() const noexcept { return pivots_; }

  // An eigenvalue counts as zero only if a pivot is exactly zero.
  Inertia inertia() const {
    this->require_factors("inertia");
    const detail::OnDevice scope(this->device_);
    const HostVector<T> diagonal = to_host(this->factors_.diagonal());
    Inertia counts;
    for (Index k = 0; k < this->rows_; ++k) {
      if (pivots_[k] < 0) {  // such a block has one of each sign
        ++counts.positive;
        ++counts.negative;
        ++k;
      } else {
        const auto pivot = std::real(diagonal[k]);
        ++(pivot > 0 ? counts.positive : (pivot < 0 ? counts.negative : counts.zero));
      }
    }
    return counts;
  }

 private:
  DeviceMatrix<T> solve_on_device(DeviceMatrix<T> b) const {
    if (info_ != 0) {
      throw FactorizationError(info_, detail::concat("ldl: the matrix is singular; column ",
                                                     info_ - 1, " has no pivot"));
    }
    const auto a = this->factors();
    magma_int_t info = 0;
    detail::call(Routines::sytrs, uplo_, a.rows(), b.cols(), a.data(), a.ld(), pivots_.data(),
                 b.data(), b.ld(), &info, nullptr);
    return b;
  }

  DeviceMatrix<T> invert() const {
    DeviceMatrix<T> identity(this->rows_, this->rows_);
    magma::fill(identity.diagonal(), 1);
    return solve_on_device(std::move(identity));
  }

  void estimate_condition(detail::RealOf<T>* rcond) const {
    const auto a = this->factors();
    detail::call_with_info(Routines::sycon, uplo_, a.rows(), a.data(), a.ld(), pivots_.data(),
                           norm_, rcond);
  }

  // The diagonal alone does not tell that of a block of order 2.
  Determinant determinant_from(const Determinant& /*of_diagonal*/) const {
    const auto a = this->factors();
    const Index n = a.rows();
    const HostVector<T> diagonal = to_host(a.diagonal());
    const bool lower = uplo_ == MagmaLower;
    const HostVector<T> beside =
        n < 2 ? HostVector<T>()
              : to_host(a.block(lower ? 1 : 0, lower ? 0 : 1, n - 1, n - 1).diagonal());
    Determinant product;
    for (Index k = 0; k < n; ++k) {
      const double pivot = std::real(diagonal[k]);
      if (pivots_[k] > 0) {
        product.multiply_by(pivot);
        continue;
      }
      // The pivoting keeps the smaller diagonal entry below the coupling, so nothing overflows.
      const double coupling = std::abs(beside[k]);
      const double next = std::real(diagonal[++k]);
      const auto [small, large] = lower ? std::pair(pivot, next) : std::pair(next, pivot);
      product.multiply_by(small / coupling * large / coupling - 1);
      product.logarithm += 2 * std::log(coupling);
    }
    if (info_ != 0) product.sign = 0;
    return product;
  }

  magma_uplo_t uplo_;
  detail::RealOf<T> norm_ = 0;
  magma_int_t info_ = 0;
  std::vector<magma_int_t> pivots_;
};

// The LDL factorization of a square matrix, of which only the triangle `uplo`, MagmaLower or
// MagmaUpper, matters. It factors a copy on the queue's device, or a DeviceMatrix that is moved in.
template <class Array>
Ldl<detail::ScalarOf<Array>> ldl(Array&& a, magma_uplo_t uplo, const Queue& queue = {}) {
  return Ldl(detail::take<Space::device>(std::forward<Array>(a), queue), uplo, queue);
}

// The LDL factorization of a square matrix, from its lower triangle.
template <class Array>
Ldl<detail::ScalarOf<Array>> ldl(Array&& a, const Queue& queue = {}) {
  return magma::ldl(std::forward<Array>(a), MagmaLower, queue);
}

}  // namespace magma
