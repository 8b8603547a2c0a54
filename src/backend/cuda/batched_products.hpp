// cuBLAS's products of whole members.
#pragma once

#include "backend/cuda/cuda_queue.hpp"
#include "kernels/batched_blas.hpp"

namespace tephra::cuda {

template <Scalar T>
struct BatchedProducts {
  using In = Batch<const T>;

  void gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta, VectorBatch<T> y) const;

  // Strided members may also be blocks of whole ones.
  void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Batch<T> c) const;

  CudaQueue& queue;
  bool needs_full_precision = false;  // whatever math mode a borrowed handle is in
};

}  // namespace tephra::cuda
