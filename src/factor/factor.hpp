// The three factorizations of a matrix on one device. Each takes a non-empty matrix, runs inside
// ContextPool::run, and has its host results written when it returns.
#pragma once

#include "runtime/context.hpp"
#include "runtime/tuning.hpp"

namespace tephra {

// `pivots` is 1-based, valid until the context is used again, and empty without pivoting.
struct LuResult {
  HostView<const int> pivots;
  Index info = 0;
};

template <Scalar T>
LuResult factor_lu(Context& context, const Blocking& blocking, Pivoting pivoting, DeviceView<T> a);

// Returns LAPACK's info.
template <Scalar T>
Index factor_cholesky(Context& context, const Blocking& blocking, Uplo uplo, DeviceView<T> a);

// The dT array of geqrf_gpu, which holds R's diagonal blocks inverted, and of geqrf3_gpu.
template <Scalar T>
struct QrBlocks {
  T* data = nullptr;
  Index nb = 0;
  bool invert_r = false;
};

// Without `blocks` the result is in LAPACK's form.
template <Scalar T>
void factor_qr(Context& context, const Blocking& blocking, DeviceView<T> a, HostView<T> tau,
               std::optional<QrBlocks<T>> blocks);

}  // namespace tephra
