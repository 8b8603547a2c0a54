// QR, and least squares by it. No matrix is empty. An Index result is LAPACK's info.
#pragma once

#include <optional>

#include "schedule/factorization.hpp"
#include "schedule/job.hpp"

namespace tephra {

extern const Tuning kQrTuning;

// For routines that follow QR's choice for a host matrix of this shape, in any precision.
inline bool qr_stays_on_cpu(Index rows, Index cols, const Overrides& overrides) {
  return kQrTuning.stays_on_cpu({'d', rows, cols}, overrides);
}

// The dT array of geqrf_gpu and geqrf3_gpu: three runs of square blocks, each `diagonal` columns
// long. They are T, then R's diagonal blocks or their inverses, and after inverses the blocks
// themselves, with which a solve can substitute.
template <Scalar T>
struct QrBlocks {
  T* data = nullptr;
  Index nb = 0;
  bool invert_r = false;

  // Of the block that starts at column i. The last one of the diagonal has none.
  DeviceView<T> t(Index i) const { return at(i); }
  DeviceView<T> inverse(Index diagonal, Index i) const { return at(diagonal + i); }
  DeviceView<T> r(Index diagonal, Index i) const { return at((invert_r ? 2 : 1) * diagonal + i); }

  // As if dT were a matrix of nb rows.
  DeviceView<T> at(Index column) const { return {data + column * nb, nb, nb, nb}; }
};

// Without `blocks` the result is in LAPACK's form. With them the matrix is on one device.
template <Scalar T>
std::unique_ptr<Factorization<T>> make_qr(DeviceGroup& group, const Plan& plan, HostView<T> tau,
                                          std::optional<QrBlocks<T>> blocks = {});

// Only LAPACK uses `work`, on a host matrix that stays on the CPU.
template <Scalar T>
void geqrf(const Job<T>& a, HostView<T> tau, std::optional<QrBlocks<T>> blocks, HostView<T> work);

template <Scalar T>
void geqrs(const Resources& resources, DeviceView<const T> a, HostView<const T> tau,
           QrBlocks<T> blocks, DeviceView<T> b);

// `op` is none or adjoint. B has as many rows as A has rows or columns, whichever is more. A may be
// empty, and X is then zero.
template <Scalar T>
Index gels(const Job<T>& a, Op op, Rhs<T> b);

}  // namespace tephra
