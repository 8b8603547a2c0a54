// The eigenvalues and eigenvectors of a Hermitian matrix: a reduction to tridiagonal form, in one
// stage or through a band; divide and conquer; and the back transformation.
#pragma once

#include <optional>
#include <variant>

#include "algorithms/eigen/back_transformation.hpp"
#include "algorithms/eigen/band_reduction.hpp"

namespace tephra {

// The eigenvalues above `low`, up to and including `high`.
struct Interval {
  double low;
  double high;
};

struct EigenJob {
  Index order;  // at least 1
  bool vectors;
  std::variant<Range, Interval> wanted;  // a range counts from 0, in ascending order

  Index most_found() const {
    const Range* const range = std::get_if<Range>(&wanted);
    return range != nullptr ? range->size() : order;
  }

  // The wanted ones among all eigenvalues. Only an interval reads them.
  template <class R>
  Range found_among(HostView<const R> values) const {
    if (const Range* const range = std::get_if<Range>(&wanted)) return *range;
    const auto count_up_to = [&](double bound) {
      return std::count_if(values.data(), values.data() + order,
                           [&](R value) { return value <= bound; });
    };
    const auto [low, high] = std::get<Interval>(wanted);
    return {count_up_to(low), count_up_to(high)};
  }
};

struct EigenResult {
  Index info;  // from 1 to the order if an iteration did not converge
  Index count;
};

// The matrix is on the first device of the group. Work starts after that of its panel queue, and
// precedes its later work.
template <Scalar T>
class HermitianEigen {
 public:
  HermitianEigen(DeviceGroup& group, Arenas& arenas, const Overrides& overrides,
                 const EigenJob& job);

  // The wanted values take the front of `values`, and their vectors the front of A. Without
  // vectors, only the triangle is touched. Throws not_finite, with nothing written, if that has a
  // NaN or an infinity.
  EigenResult run(Uplo uplo, DeviceView<T> a, HostView<Real<T>> values);

 private:
  using R = Real<T>;

  void require_finite(Uplo uplo, DeviceView<T> a);
  void find_values(Uplo uplo, DeviceView<T> a);
  void find_vectors(DeviceView<T> a, Range found, DeviceView<T> z);
  void reduce(Uplo uplo, DeviceView<T> a);
  Index await_info();
  Range wanted();

  Queue& queue_;
  EigenKernels<T>& kernels_;
  EigenJob job_;
  TridiagonalShape shape_;
  bool is_small_;
  Index width_;  // of the band, or 0 for one stage
  Tridiagonals<R> tridiagonal_;
  DeviceView<R> factor_;
  DeviceView<R> values_;
  DeviceView<BatchInt> info_;
  HostView<R> host_values_;
  HostView<BatchInt> host_info_;
  DeviceView<T> tau_;
  DeviceView<T> tiles_;
  DeviceView<T> z_;

  // These take turns in the same memory.
  BandReduction<T> band_;
  Bytes reduction_work_;
  Bytes solve_work_;
  std::optional<BackTransformation<T>> back_;
};

}  // namespace tephra
