// What several families of the host back end share.
#pragma once

#include <vector>

#include "backend/host/host_queue.hpp"
#include "core/vector_view.hpp"
#include "lapack/calling.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {

// For a task that calls CBLAS itself.
template <class Task>
void submit_in_turn(HostQueue& queue, Task task) {
  queue.submit([task] {
    const auto turn = take_turn();
    task();
  });
}

template <Scalar T>
void multiply_vector(Op op, T alpha, DeviceView<const T> a, VectorView<const T> x, T beta,
                     VectorView<T> y) {
  // OpenBLAS 0.3.21's cgemv reads one entry past x, so it gets a copy with one to spare.
  std::vector<T> padded(x.size + 1);
  const T* const first = x.stride < 0 ? x.data - (x.size - 1) * x.stride : x.data;
  for (Index i = 0; alpha != T{0} && i < x.size; ++i) padded[i] = first[i * x.stride];
  const auto routine = TEPHRA_CBLAS(T, gemv);
  routine(CblasColMajor, to_cblas(op), narrow(a.rows()), narrow(a.cols()), coefficient(alpha),
          a.data(), narrow(a.ld()), padded.data(), 1, coefficient(beta), y.data, narrow(y.stride));
}

inline void note_failure(Index column, Index origin, HostView<int> info) {
  if (origin == 0) info(0) = 0;
  if (column != 0 && info(0) == 0) info(0) = static_cast<int>(origin + column);
}

}  // namespace tephra::host
