// Lays out the levels of divide and conquer, and launches their kernels and products.
#pragma once

#include <array>
#include <functional>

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

  // For the SVD, which has its own leaves and merges. `form` fills a matrix with the columns from
  // `first` on of the merges at a depth, as form_merge_vectors does.
  using Form = std::function<void(int depth, Index first, DeviceView<R> m)>;
  void multiply_merges(CudaQueue& queue, const Form& form, Index first, Batch<T> z) const;

  const magmablas::MergeTree<R>& tree() const { return tree_; }
  const magmablas::MergeLevel<R>& level(int depth) const { return levels_.at(depth); }
  int leaf_depth() const { return depth_; }

  // The vectors of all blocks at a depth under the root, as squares one below the other.
  DeviceView<Real<T>> blocks(int depth) const;

 private:
  void merge_root(CudaQueue& queue, const Form& form, Range cols, Batch<R> z) const;

  magmablas::MergeTree<R> tree_{};
  int depth_ = 1;
  std::array<magmablas::MergeLevel<R>, 31> levels_{};  // by depth
  std::array<DeviceView<R>, 2> vectors_;
  DeviceView<R> factors_;  // some columns of what a level multiplies by
};

}  // namespace tephra::cuda
