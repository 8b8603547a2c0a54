// Lays out the levels of divide and conquer, and launches their kernels and products.
#pragma once

#include <array>

#include "backend/cuda/cuda_queue.hpp"
#include "magmablas/eigen/merge_tree.hpp"
#include "runtime/arena.hpp"

namespace tephra::cuda {

// The same shape always gives the same layout, so one object can go on from another's results.
template <Scalar T>
class DivideAndConquer {
 public:
  using R = Real<T>;

  DivideAndConquer(Arena& arena, const TridiagonalShape& shape);

  void find_values(CudaQueue& queue, Tridiagonals<R> t, DeviceView<const R> factors,
                   Batch<R> values, BatchInt* info) const;
  void find_vectors(CudaQueue& queue, Index first, Batch<T> z) const;

 private:
  // The vectors of all blocks at a depth under the root, as squares one below the other.
  DeviceView<Real<T>> blocks(int depth) const;
  void merge_root(CudaQueue& queue, Range cols, Batch<R> z) const;

  magmablas::MergeTree<R> tree_{};
  int depth_ = 1;
  std::array<magmablas::MergeLevel<R>, 31> levels_{};  // by depth
  std::array<DeviceView<R>, 2> vectors_;
  DeviceView<R> factors_;  // some columns of what a level multiplies by
};

}  // namespace tephra::cuda
