// Sends products and triangular solves to our own kernels or to cuBLAS. Ours keep state for each
// stream, which neither threads nor CUDA graphs can share, so only an exclusive queue uses them.
#pragma once

#include "backend/cuda/cuda_queue.hpp"
#include "magmablas/blas/blas.hpp"

namespace tephra::cuda {

template <Scalar T>
struct Level3 {
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) const;
  void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) const;
  void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) const;

  // Whether our own kernel took it.
  bool try_multiply(const magmablas::Product<T>& product) const;

  // The queue must be exclusive.
  void substitute(const magmablas::Substitution<T>& problem) const;

  CudaQueue& queue;
};

}  // namespace tephra::cuda
