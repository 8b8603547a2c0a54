// The Schur form of a Hessenberg matrix, by the small-bulge multishift QR iteration.
#pragma once

#include "algorithms/schur/sweeps.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// Work starts after that of the context's panel queue, and precedes its later work.
template <Scalar T>
class HessenbergQr {
 public:
  using Values = HostView<std::complex<Real<T>>>;

  HessenbergQr() = default;
  HessenbergQr(Context& context, Arena& arena, const Overrides& overrides, Index order);

  // H has zeros below its subdiagonal, and is triangular outside the `active` rows. With `whole_t`
  // it becomes T = Q' H Q, whose blocks of order 2 are standardized; otherwise it is spoiled. Z,
  // which may be empty, becomes Z Q. `values` takes T's eigenvalues, with the same bits for any
  // job; the first of a pair has the positive imaginary part. Returns 0, or else the row, counted
  // from 1, down to which the active rows have not converged.
  Index run(DeviceView<T> h, Range active, bool whole_t, DeviceView<T> z, Values values);

 private:
  class Iteration;

  Queue* queue_ = nullptr;
  std::optional<Index> forced_bulges_;
  Sweeps<T> sweeps_;
  DeviceView<T> band_;  // the diagonal, and the entries below and beside it
  HostView<T> host_band_;
  HostView<T> window_;
  HostView<T> window_vectors_;
};

}  // namespace tephra
