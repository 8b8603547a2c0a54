// The first of the two stages: B <- Q' A Q, a band, by the QR of each panel below it.
#pragma once

#include "kernels/band.hpp"
#include "kernels/householder.hpp"
#include "runtime/arena.hpp"
#include "runtime/settings.hpp"

namespace tephra {

inline Index band_width(const Overrides& overrides) {
  return std::min<Index>(overrides.block_size.value_or(kBand), kBand);
}

// A forced block size also forces the band, down to a few times its width.
template <class Kernels>
bool takes_one_stage(const Kernels& kernels, const Overrides& overrides, Index order) {
  if (overrides.block_size) return order <= 3 * band_width(overrides);
  return kernels.prefers_one_stage(order);
}

// How many panels update the rest together. More make that product faster, and each panel slower.
inline Index panels_per_update(Index order, const Overrides& overrides) {
  if (overrides.block_size) return 3;
  return order <= 6000 ? 4 : 8;
}

// The QR of a panel that is no wider than a band.
template <Scalar T>
class PanelQr {
 public:
  PanelQr() = default;
  PanelQr(Arena& arena, Index rows, Index width);

  // Leaves LAPACK's form, and the reflectors written out in V.
  void run(Queue& queue, DeviceView<T> panel, DeviceView<T> tau, DeviceView<T> v) const;

  // V' V of the latest panel.
  DeviceView<T> gram(Range cols) const { return gram_.block(cols, cols); }

 private:
  DeviceView<T> gram_;
  DeviceView<T> products_;
  DeviceView<T> leaf_scratch_;
};

template <Scalar T>
class BandReduction {
 public:
  BandReduction() = default;
  BandReduction(Arena& arena, const Overrides& overrides, Index order);

  // Touches only one triangle. If that is the lower, Q is left below the band as QR leaves it.
  void run(Queue& queue, Uplo uplo, DeviceView<T> a, DeviceView<T> tau) const;

 private:
  void form_update(Queue& queue, Uplo uplo, DeviceView<const T> rest, DeviceView<const T> tau,
                   Index pending) const;

  Index width_ = 1;
  // The updates that are still due make up X Y', with X = (V W V W ...) and Y = (W V W V ...).
  DeviceView<T> x_;
  DeviceView<T> y_;
  DeviceView<T> panel_;  // of an upper triangle
  DeviceView<T> products_;
  PanelQr<T> qr_;
};

}  // namespace tephra
