// Rounding can turn the zero pivot of a singular matrix into a small one, and refinement then still
// converges if B is consistent. A random right-hand side is not, so its residual stays large.
#pragma once

#include <random>

#include "algorithms/refinement/scaled_matrix.hpp"

namespace tephra {

// Some right-hand sides with their solutions, and workspace of the same size in both precisions.
template <Scalar T>
struct Systems {
  DeviceView<const T> b;
  DeviceView<T> x;
  DeviceView<T> residual;
  DeviceView<Single<T>> correction;
  double enough = 0;  // the scaled residual to reach, or 0 for that of double precision
};

template <Scalar T>
class Probe {
 public:
  Probe(Queue& queue, Arena& arena, Index order)
      : singles_(Blas<Single<T>>::on(queue)),
        vectors_(arena.device<T>(order, 3)),
        single_(arena.device<Single<T>>(order)),
        host_vector_(arena.pinned<T>(order)),
        host_single_(arena.pinned<Single<T>>(order)) {}

  // For the factors of an equilibrated matrix. It waits for them.
  bool finds_small_pivot(Part form, DeviceView<const Single<T>> factors) const {
    const Index n = factors.rows();
    singles_.copy(Part::all, {factors.data(), 1, n, factors.ld() + 1}, {single_.data(), 1, n, 1});
    singles_.queue().copy(single_, host_single_);
    singles_.queue().sync();
    const float least = form == Part::all ? kSmallPivot * kSmallPivot : kSmallPivot;
    return std::any_of(host_single_.data(), host_single_.data() + n,
                       [&](Single<T> entry) { return std::norm(entry) < least; });
  }

  // A singular matrix leaves about 1 / sqrt(n) of the residual, and seldom a thousandth of that.
  Systems<T> system(const ScaledMatrix<T>& matrix) const {
    const Index n = vectors_.rows();
    on_host({"probe", {host_vector_}}, [&] {
      std::mt19937 random;  // NOLINT(cert-msc32-c, cert-msc51-cpp): results must repeat
      for (Index i = 0; i < n; ++i) {
        host_vector_(i) = (static_cast<double>(random()) * 0x1p-31 - 1) / matrix.row_scale(i);
      }
    });
    singles_.queue().copy(host_vector_, vectors_.cols({0, 1}));
    return {vectors_.cols({0, 1}), vectors_.cols({1, 2}), vectors_.cols({2, 3}), single_,
            0x1p-10 / std::sqrt(static_cast<double>(n))};
  }

 private:
  static constexpr float kSmallPivot = 0x1p-5F;

  Blas<Single<T>>& singles_;
  DeviceView<T> vectors_;
  DeviceView<Single<T>> single_;
  HostView<T> host_vector_;
  HostView<Single<T>> host_single_;
};

}  // namespace tephra
