// The matrix M = op(A) of a system, with the powers of two that equilibrate it: the largest entry
// in every row and column of diag(rows) M diag(cols) is near 1.
#pragma once

#include <limits>

#include "algorithms/refinement/refinement.hpp"
#include "kernels/blas.hpp"
#include "kernels/extra_blas.hpp"
#include "kernels/refinement.hpp"

namespace tephra {

// Sums of larger numbers may overflow.
inline constexpr double kNearOverflow = 0x1p990;

template <Scalar T>
class ScaledMatrix {
 public:
  ScaledMatrix(Queue& queue, Arena& arena, const MixedJob<T>& job)
      : ops_(Blas<T>::on(queue)),
        hermitian_(ExtraBlas<T>::on(queue)),
        kernels_(RefinementKernels<T>::on(queue)),
        form_(job.form),
        op_(job.op),
        vectors_(arena.device<double>(job.order(), kVectors)),
        host_vectors_(arena.pinned<double>(job.order(), kRows + 1)) {}

  // Finds the scales and the norms, and waits for them. False if an entry is not finite.
  bool equilibrate(DeviceView<const T> a) {
    a_ = a;
    if (measure() && norm_ < kNearOverflow) return true;
    shrink_ = 0x1p-40;
    return measure();
  }

  // A power of two that keeps the sums finite, in the norm and in products with moderate vectors.
  double shrink() const { return shrink_; }

  Scales rows() const { return vector(kRows); }
  double row_scale(Index i) const { return host_vectors_(i, kRows); }
  Scales cols() const { return vector(form_ == Part::all ? kCols : kRows); }

  // The scaled A, whose op is the scaled M.
  void demote(DeviceView<Single<T>> copy) const {
    const bool plain = op_ == Op::none;
    kernels_.demote(form_, plain ? rows() : cols(), a_, plain ? cols() : rows(), copy);
  }

  // Y <- alpha M X + beta Y.
  void multiply(T alpha, DeviceView<const T> x, T beta, DeviceView<T> y) const {
    const VectorView<const T> x0{x.data(), x.rows()};
    const VectorView<T> y0{y.data(), y.rows()};
    if (form_ == Part::all) {
      x.cols() == 1 ? ops_.gemv(op_, alpha, a_, x0, beta, y0)
                    : ops_.gemm(op_, Op::none, alpha, a_, x, beta, y);
    } else {
      x.cols() == 1 ? hermitian_.hemv(uplo_of(form_), alpha, a_, x0, beta, y0)
                    : hermitian_.hemm(Side::left, uplo_of(form_), alpha, a_, x, beta, y);
    }
  }

  // The residual, in units of the largest that counts as converged. LAPACK's test alone would pass
  // a solution of single precision if the columns differ much in size, so the scaled system has to
  // pass it too.
  double excess(const ColumnSizes& sizes) const {
    const double tolerance =
        std::sqrt(static_cast<double>(a_.rows())) * std::numeric_limits<double>::epsilon() / 2;
    const auto ratio = [&](double residual, double norm, double solution) {
      return residual == 0 ? 0 : residual / (tolerance * norm * solution);
    };
    return std::max(ratio(sizes.residual * shrink_, norm_, sizes.solution),
                    ratio(sizes.scaled_residual, scaled_norm_, sizes.scaled_solution));
  }

 private:
  // The host needs the first three.
  static constexpr Index kSums = 0;
  static constexpr Index kWeightedSums = 1;
  static constexpr Index kRows = 2;
  static constexpr Index kCols = 3;
  static constexpr Index kUnused = 4;
  static constexpr Index kVectors = 5;

  bool measure() {
    kernels_.measure_rows(form_, op_, a_, shrink_, {}, vector(kSums), vector(kRows));
    if (form_ == Part::all) {
      kernels_.measure_rows(form_, op_ == Op::none ? Op::transpose : Op::none, a_, 1, rows(),
                            vector(kUnused), vector(kCols));
    }
    kernels_.measure_rows(form_, op_, a_, shrink_, cols(), vector(kWeightedSums), vector(kUnused));
    ops_.queue().copy(vectors_.cols({0, host_vectors_.cols()}), host_vectors_);
    ops_.queue().sync();
    norm_ = scaled_norm_ = 0;
    for (Index i = 0; i < a_.rows(); ++i) {
      const double sum = host_vectors_(i, kSums);
      const double scaled_sum = host_vectors_(i, kWeightedSums) * host_vectors_(i, kRows) / shrink_;
      if (!std::isfinite(sum) || !std::isfinite(scaled_sum)) return false;
      norm_ = std::max(norm_, sum);
      scaled_norm_ = std::max(scaled_norm_, scaled_sum);
    }
    return true;
  }

  DeviceView<double> vector(Index which) const { return vectors_.cols({which, which + 1}); }

  Blas<T>& ops_;
  ExtraBlas<T>& hermitian_;
  RefinementKernels<T>& kernels_;
  Part form_;
  Op op_;
  DeviceView<const T> a_;
  DeviceView<double> vectors_;
  HostView<double> host_vectors_;
  double shrink_ = 1;
  double norm_ = 0;  // times shrink_
  double scaled_norm_ = 0;
};

}  // namespace tephra
