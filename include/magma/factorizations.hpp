// LU, Cholesky and QR, as objects that keep their factors on a device and solve with them.
// Factoring and solving follow the queue's earlier work, and have finished when they return.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <type_traits>
#include <utility>
#include <vector>

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"

namespace magma {
namespace detail {

// A product that cannot overflow or underflow: sign * exp(logarithm), where |sign| is 1.
template <class T>
struct SignedLogarithm {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;

  void multiply_by(Wide factor) {
    const double size = std::abs(factor);
    logarithm += std::log(size);
    if constexpr (std::is_floating_point_v<T>) {
      sign *= std::copysign(1.0, factor);
    } else {
      sign *= factor / size;
    }
  }

  Wide sign = 1;
  double logarithm = 0;
};

// What the three share. `Method` supplies these, which run with the factors' device current:
//   solve_on_device(b)    the solution; b is a device matrix that it may overwrite
//   invert()              the inverse
//   estimate_condition(r) stores the reciprocal condition number in *r
//   determinant_from(d)   the determinant, given d, the product of the diagonal of factors()
template <class Method, class T>
class Factorization {
 public:
  // The factors on the device, packed as LAPACK's getrf, potrf or geqrf leaves them. For the QR of
  // a wide A they are those of its transpose. The view is valid as long as this object is.
  DeviceMatrixView<const T> factors() const { return factors_; }

  // The x of A x = b. It is a vector or a matrix, and on the host or the device, as b is.
  template <class Array>
  auto solve(const Array& b, const Queue& queue = {}) const {
    using View = ViewOf<const Array>;
    static_assert(std::is_same_v<typename View::Scalar, T>, "b has other elements than A");
    require_factors("solve");
    const View given = b.view();
    require(given.rows() == rows_, "solve: the matrix has ", rows_, " rows, but b has ",
            given.rows());
    const OnDevice scope(device_);
    require(queue.device() == device_, "solve: the factors are on device ", device_,
            ", but the queue is on device ", queue.device());

    DeviceMatrix<T> x(rows_, given.cols(), uninitialized);
    if constexpr (View::is_vector) {
      magma::copy(given, x.column(0), queue);
    } else {
      magma::copy(given, x, queue);
    }
    queue.sync();  // the C solvers wait only for the default stream
    x = method().solve_on_device(std::move(x));
    if constexpr (View::is_vector) {
      return clone<View::space>(x.column(0), {});
    } else {
      return take<View::space>(std::move(x), {});
    }
  }

  // The inverse of a square A, as a new matrix on the factors' device. To apply it, `solve` is
  // faster and more accurate.
  DeviceMatrix<T> inverse() const {
    require_square("inverse");
    const OnDevice scope(device_);
    return method().invert();
  }

  // log |det(A)| for a square A. It stays in range where the determinant itself would not.
  RealOf<T> log_determinant() const {
    return static_cast<RealOf<T>>(determinant("log_determinant").logarithm);
  }

  // det(A) / |det(A)| for a square A: 1 or -1, or if A is complex, a number of modulus 1.
  T determinant_sign() const { return static_cast<T>(determinant("determinant_sign").sign); }

  // An estimate of 1 / (|A| |inv(A)|) in the 1-norm, which is near 1 for a well-conditioned A and
  // near the precision's epsilon for one that is almost singular. For a QR it is that of R.
  RealOf<T> rcond() const {
    require_factors("rcond");
    const OnDevice scope(device_);
    RealOf<T> estimate = 0;
    method().estimate_condition(&estimate);
    return estimate;
  }

 private:
  friend Method;
  using Determinant = SignedLogarithm<T>;

  Factorization(DeviceMatrix<T> a, const Queue& queue)
      : factors_(std::move(a)),
        rows_(factors_.rows()),
        cols_(factors_.cols()),
        device_(queue.device()) {
    queue.sync();  // the C factorizations wait only for the default stream
  }

  const Method& method() const { return static_cast<const Method&>(*this); }

  // A move takes the factors and leaves the sizes.
  void require_factors(const char* name) const {
    require(factors_.rows() >= rows_, name, ": the factorization has been moved from");
  }

  void require_square(const char* name) const {
    require_factors(name);
    detail::require_square(name, rows_, cols_);
  }

  Determinant determinant(const char* name) const {
    require_square(name);
    const OnDevice scope(device_);
    const HostVector<T> diagonal = to_host(factors_.diagonal());
    Determinant product;
    for (Index i = 0; i < rows_; ++i) product.multiply_by(diagonal[i]);
    return method().determinant_from(product);
  }

  DeviceMatrix<T> factors_;
  Index rows_;
  Index cols_;
  magma_device_t device_;
};

}  // namespace detail

// P A = L U.
template <class T>
class Lu : public detail::Factorization<Lu<T>, T> {
  using Base = detail::Factorization<Lu, T>;
  using Routines = detail::Routines<T>;
  using Determinant = detail::SignedLogarithm<T>;
  friend Base;

 public:
  explicit Lu(DeviceMatrix<T> matrix, const Queue& queue = {}) : Base(std::move(matrix), queue) {
    this->require_square("lu");
    const detail::OnDevice scope(this->device_);
    auto& a = this->factors_;
    pivots_.resize(a.rows());
    const magma_int_t info = detail::call_with_info(Routines::getrf, a.rows(), a.cols(), a.data(),
                                                    a.ld(), pivots_.data());
    if (info == 0) return;
    throw FactorizationError(
        info, detail::concat("lu: the matrix is singular; column ", info - 1, " has no pivot"));
  }

  // LAPACK's ipiv, which counts from 1.
  const std::vector<magma_int_t>& pivots() const noexcept { return pivots_; }

 private:
  DeviceMatrix<T> solve_on_device(DeviceMatrix<T> b) const {
    const auto a = this->factors();
    detail::call_with_info(Routines::getrs, MagmaNoTrans, a.rows(), b.cols(), a.data(), a.ld(),
                           pivots_.data(), b.data(), b.ld());
    return b;
  }

  DeviceMatrix<T> invert() const {
    DeviceMatrix<T> a = to_device(this->factors());
    const Index n = a.rows();
    DeviceMatrix<T> work(n, detail::call(Routines::getri_nb, n), uninitialized);
    detail::call_with_info(Routines::getri, n, a.data(), a.ld(), pivots_.data(), work.data(),
                           n * work.cols());
    return a;
  }

  void estimate_condition(detail::RealOf<T>* rcond) const {
    const auto a = this->factors();
    detail::call_with_info(Routines::gecon, MagmaOneNorm, a.rows(), a.data(), a.ld(),
                           detail::RealOf<T>{-1}, rcond);
  }

  Determinant determinant_from(Determinant of_u) const {
    magma_int_t row = 0;
    for (const magma_int_t pivot : pivots_) {
      if (pivot != ++row) of_u.sign = -of_u.sign;
    }
    return of_u;
  }

  std::vector<magma_int_t> pivots_;
};

// A = L L' or U' U, from that triangle of A.
template <class T>
class Cholesky : public detail::Factorization<Cholesky<T>, T> {
  using Base = detail::Factorization<Cholesky, T>;
  using Routines = detail::Routines<T>;
  using Determinant = detail::SignedLogarithm<T>;
  friend Base;

 public:
  Cholesky(DeviceMatrix<T> matrix, magma_uplo_t uplo, const Queue& queue = {})
      : Base(std::move(matrix), queue), uplo_(uplo) {
    this->require_square("cholesky");
    const detail::OnDevice scope(this->device_);
    auto& a = this->factors_;
    const magma_int_t info =
        detail::call_with_info(Routines::potrf, uplo, a.rows(), a.data(), a.ld());
    if (info == 0) return;
    throw FactorizationError(
        info, detail::concat("cholesky: the matrix is not positive definite at column ", info - 1));
  }

 private:
  DeviceMatrix<T> solve_on_device(DeviceMatrix<T> b) const {
    const auto a = this->factors();
    detail::call_with_info(Routines::potrs, uplo_, a.rows(), b.cols(), a.data(), a.ld(), b.data(),
                           b.ld());
    return b;
  }

  DeviceMatrix<T> invert() const {
    DeviceMatrix<T> a = to_device(this->factors());
    detail::call_with_info(Routines::potri, uplo_, a.rows(), a.data(), a.ld());
    magma::symmetrize(a, uplo_);
    return a;
  }

  void estimate_condition(detail::RealOf<T>* rcond) const {
    const auto a = this->factors();
    detail::call_with_info(Routines::pocon, uplo_, a.rows(), a.data(), a.ld(),
                           detail::RealOf<T>{-1}, rcond);
  }

  static Determinant determinant_from(Determinant of_factor) {
    return {1, 2 * of_factor.logarithm};
  }

  magma_uplo_t uplo_;
};

// A = Q R, which solves in the least-squares sense. Where A is wide it is A's transpose that is
// factored, and the solution is the one of least norm.
template <class T>
class Qr : public detail::Factorization<Qr<T>, T> {
  using Base = detail::Factorization<Qr, T>;
  using Routines = detail::Routines<T>;
  using Determinant = detail::SignedLogarithm<T>;
  friend Base;

 public:
  explicit Qr(DeviceMatrix<T> matrix, const Queue& queue = {}) : Base(std::move(matrix), queue) {
    const detail::OnDevice scope(this->device_);
    auto& a = this->factors_;
    if (a.rows() < a.cols()) a = transpose(a, a.cols(), a.rows());
    tau_.resize(a.cols());
    detail::call_with_info(Routines::geqrf, a.rows(), a.cols(), a.data(), a.ld(), tau_.data());

    const HostVector<T> diagonal = to_host(a.diagonal());
    const Index zero =
        std::find(diagonal.data(), diagonal.data() + a.cols(), T{}) - diagonal.data();
    if (zero == a.cols()) return;
    throw FactorizationError(
        static_cast<magma_int_t>(zero + 1),
        detail::concat("qr: the matrix is rank deficient; ", wide() ? "row " : "column ", zero,
                       " adds nothing to those before it"));
  }

  // The scalars of the reflectors.
  const std::vector<T>& tau() const noexcept { return tau_; }

 private:
  bool wide() const { return this->rows_ < this->cols_; }

  // The transpose of a, followed by zeros to make up the shape.
  static DeviceMatrix<T> transpose(DeviceMatrixView<const T> a, Index rows, Index cols) {
    DeviceMatrix<T> result(rows, cols, uninitialized);
    detail::call(Routines::transpose, a.rows(), a.cols(), a.data(), a.ld(), result.data(),
                 result.ld(), nullptr);
    fill(result.block(0, a.rows(), rows, cols - a.rows()), T{});
    return result;
  }

  void apply_q_adjoint(magma_side_t side, DeviceMatrixView<T> c) const {
    const auto a = this->factors();
    T unused_work{};
    detail::call_with_info(Routines::ormqr, side, MagmaConjTrans, c.rows(), c.cols(), a.cols(),
                           a.data(), a.ld(), tau_.data(), c.data(), c.ld(), &unused_work, 1,
                           nullptr, 1);
  }

  void divide_by_r(magma_side_t side, DeviceMatrixView<T> c) const {
    const auto a = this->factors();
    detail::call(Routines::trsm, side, MagmaUpper, MagmaNoTrans, MagmaNonUnit, c.rows(), c.cols(),
                 T{1}, a.data(), a.ld(), c.data(), c.ld(), nullptr);
  }

  DeviceMatrix<T> solve_on_device(DeviceMatrix<T> b) const {
    const Index longer = this->factors_.rows();
    const Index shorter = this->factors_.cols();
    if (!wide()) {
      apply_q_adjoint(MagmaLeft, b);
      const auto x = b.block(0, 0, shorter, b.cols());
      divide_by_r(MagmaLeft, x);
      return to_device(x);
    }
    // With ^T for the plain transpose, x^T = [b^T inv(R), 0] Q', which needs no conjugated copy.
    DeviceMatrix<T> xt = transpose(b, b.cols(), longer);
    divide_by_r(MagmaRight, xt.block(0, 0, b.cols(), shorter));
    apply_q_adjoint(MagmaRight, xt);
    return transpose(xt, longer, b.cols());
  }

  DeviceMatrix<T> invert() const {
    DeviceMatrix<T> identity(this->rows_, this->rows_);
    magma::fill(identity.diagonal(), 1);
    return solve_on_device(std::move(identity));
  }

  void estimate_condition(detail::RealOf<T>* rcond) const {
    const auto a = this->factors();
    detail::call_with_info(Routines::trcon, MagmaOneNorm, MagmaUpper, MagmaNonUnit, a.cols(),
                           a.data(), a.ld(), rcond);
  }

  // A reflector is the identity if its tau is 0, and otherwise has the determinant -tau /
  // conj(tau).
  Determinant determinant_from(Determinant of_r) const {
    for (const typename Determinant::Wide tau : tau_) {
      if (tau == 0.0) continue;
      const auto direction = tau / std::abs(tau);
      of_r.sign *= -direction * direction;
    }
    return of_r;
  }

  std::vector<T> tau_;
};

// These factor a copy of `a` on the queue's device, or a DeviceMatrix itself if it is moved in.

// The LU factorization of a square matrix. A zero pivot throws FactorizationError.
template <class Array>
Lu<detail::ScalarOf<Array>> lu(Array&& a, const Queue& queue = {}) {
  return Lu(detail::take<Space::device>(std::forward<Array>(a), queue), queue);
}

// The Cholesky factorization of a square matrix, of which only the triangle `uplo`, MagmaLower or
// MagmaUpper, matters. One that is not positive definite throws FactorizationError.
template <class Array>
Cholesky<detail::ScalarOf<Array>> cholesky(Array&& a, magma_uplo_t uplo, const Queue& queue = {}) {
  return Cholesky(detail::take<Space::device>(std::forward<Array>(a), queue), uplo, queue);
}

// The Cholesky factorization of a square matrix, from its lower triangle.
template <class Array>
Cholesky<detail::ScalarOf<Array>> cholesky(Array&& a, const Queue& queue = {}) {
  return magma::cholesky(std::forward<Array>(a), MagmaLower, queue);
}

// The QR factorization of a matrix of any shape. A zero on R's diagonal throws FactorizationError.
template <class Array>
Qr<detail::ScalarOf<Array>> qr(Array&& a, const Queue& queue = {}) {
  return Qr(detail::take<Space::device>(std::forward<Array>(a), queue), queue);
}

}  // namespace magma
