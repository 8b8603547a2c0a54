// The SVD of a square matrix: a reduction to a bidiagonal, in one stage or through a band; the SVD
// of that; and a back transformation for each side.
#pragma once

#include <optional>

#include "algorithms/eigen/back_transformation.hpp"
#include "algorithms/svd/upper_band.hpp"
#include "kernels/bidiagonal_svd.hpp"
#include "kernels/bidiagonalization.hpp"

namespace tephra {

// The group has one device. Work starts after that of its panel queue, and precedes its later work.
template <Scalar T>
class SquareSvd {
 public:
  // Takes the memory of the results. The rest follows in lay_out_work, and is free after `run`.
  SquareSvd(Context& context, Arena& arena, const Overrides& overrides, Index order,
            BothSides<bool> vectors);
  void lay_out_work(DeviceGroup& group, Arenas& arenas, const Overrides& overrides);

  // A is destroyed. Its entries must be in the range that range_factor gives. Waits for the values,
  // and returns a positive info if an iteration did not converge.
  Index run(DeviceView<T> a);

  // A = U diag(values) V'. A side that is not wanted has no columns.
  DeviceView<const T> u() const { return sides_.q.z.top(order_); }
  DeviceView<const T> v() const { return sides_.p.z.top(order_); }
  DeviceView<const Real<T>> values() const { return values_; }
  HostView<const Real<T>> host_values() const { return host_values_; }

 private:
  using R = Real<T>;

  struct Vectors {
    DeviceView<T> tau;
    DeviceView<T> tiles;
    DeviceView<T> z;
    std::optional<BackTransformation<T>> back;
  };

  void reduce(DeviceView<T> a);
  void transform_back(Vectors& side, DeviceView<T> a, Index reflectors);
  Index reflectors_of_p() const { return order_ - (is_banded_ ? width_ : 1); }

  Queue& queue_;
  BidiagonalizationKernels<T>& kernels_;
  BidiagonalSvdKernels<T>& solver_;
  Index order_;
  Index width_;  // of the band, or of the panels of one stage
  Index leaf_;
  bool is_banded_;
  Bidiagonal<R> bidiagonal_;
  DeviceView<R> values_;
  DeviceView<int> info_;
  HostView<R> host_values_;
  HostView<int> host_info_;
  BothSides<Vectors> sides_;

  // These and the back transformations take turns in the same memory.
  UpperBandReduction<T> band_;
  Bytes reduction_work_;
  Bytes solve_work_;
};

}  // namespace tephra
