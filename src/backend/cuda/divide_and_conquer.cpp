#include "backend/cuda/divide_and_conquer.hpp"

#include "backend/cuda/batched_products.hpp"

namespace tephra::cuda {
namespace {

// Small leaves are quicker, and large ones need less padding.
Index largest_leaf(const TridiagonalShape& shape) {
  if (shape.leaf > 0) return std::min<Index>(shape.leaf, magmablas::kMaxLeaf);
  return shape.order <= 2048 ? magmablas::kMaxLeaf / 2 : magmablas::kMaxLeaf;
}

// The largest merges go in parts, to save memory.
Index columns_at_once(Index padded) { return ceil_div(padded, padded <= 1024 ? 2 : 4); }

// Blocks that start every `stride` rows.
template <class R>
Batch<R> every(Index stride, DeviceView<R> first, Index count) {
  return Batch<R>::strided(first.data(), stride, first.rows(), first.cols(), first.ld(), count);
}

template <class R>
void multiply(CudaQueue& queue, Batch<const R> a, Batch<const R> b, Batch<R> c) {
  BatchedProducts<R>{queue, true}.gemm(Op::none, Op::none, 1, a, b, 0, c);
}

}  // namespace

template <Scalar T>
DivideAndConquer<T>::DivideAndConquer(Arena& arena, const TridiagonalShape& shape) {
  while (largest_leaf(shape) << depth_ < shape.order) ++depth_;
  const Index leaf = ceil_div(shape.order, Index{1} << depth_);
  const Index padded = leaf << depth_;
  const Index rows = padded * shape.count;
  const auto reals = [&] { return arena.device<R>(rows).data(); };
  const auto integers = [&] { return arena.device<int>(rows).data(); };
  const auto records = [&]<class Record>(Record*& target, Index count) {
    target = reinterpret_cast<Record*>(arena.device<std::byte>(count * sizeof(Record)).data());
  };
  tree_ = {narrow(shape.order),
           narrow(padded),
           narrow(shape.count),
           narrow(leaf),
           {reals(), reals(), reals()},
           {reals(), reals(), reals()},
           reals(),
           integers()};
  for (int depth = 0; depth < depth_; ++depth) {
    auto& level = levels_.at(depth);
    level = {narrow(padded >> depth),
             nullptr,
             nullptr,
             integers(),
             integers(),
             reals(),
             reals(),
             reals(),
             reals(),
             reals()};
    records(level.merges, shape.count << depth);
    records(level.rotations, rows);
  }
  if (!shape.vectors) return;
  factors_ = arena.device<R>(rows, columns_at_once(padded));
  // The root's real result passes through the first of these on its way to a complex Z.
  vectors_ = {arena.device<R>(rows, ComplexScalar<T> ? factors_.cols() : padded / 4),
              arena.device<R>(rows, padded / 2)};
}

template <Scalar T>
DeviceView<Real<T>> DivideAndConquer<T>::blocks(int depth) const {
  if (factors_.empty()) return {};
  return vectors_.at(depth % 2).cols({0, tree_.padded >> depth});
}

template <Scalar T>
void DivideAndConquer<T>::find_values(CudaQueue& queue, Tridiagonals<R> t,
                                      DeviceView<const R> factors, Batch<R> values,
                                      BatchInt* info) const {
  const CurrentCard card = queue.select();
  magmablas::solve_leaves(queue.stream(), tree_, t, blocks(depth_), info);
  for (int depth = depth_ - 1; depth >= 0; --depth) {
    magmablas::deflate(queue.stream(), tree_, levels_.at(depth), t);
    magmablas::find_roots(queue.stream(), tree_, levels_.at(depth));
  }
  magmablas::MergeTree<R> done = tree_;
  if (factors_.empty()) {
    magmablas::refine_small_values(queue.stream(), tree_, t);
    done.sorted = tree_.slotted;
  }
  magmablas::export_values(queue.stream(), done, factors, info, values);
}

template <Scalar T>
void DivideAndConquer<T>::find_vectors(CudaQueue& queue, Index first, Batch<T> z) const {
  const auto form = [&](int depth, Index col, DeviceView<R> m) {
    queue.launch(magmablas::form_merge_vectors<R>, tree_, levels_.at(depth), col, m);
  };
  multiply_merges(queue, form, first, z);
}

template <Scalar T>
void DivideAndConquer<T>::multiply_merges(CudaQueue& queue, const Form& form, Index first,
                                          Batch<T> z) const {
  const Index width = factors_.cols();
  for (int depth = depth_ - 1; depth > 0; --depth) {
    const Range all{0, tree_.padded >> depth};
    const Index half = all.end / 2;
    const auto halves = [&](DeviceView<R> stack) {
      return every(half, stack.top(half), Index{tree_.count} << (depth + 1));
    };
    for (Index col = 0; col < all.end; col += width) {
      const Range cols = all.piece(col, width);
      const auto m = factors_.cols({0, cols.size()});
      form(depth, col, m);
      multiply<R>(queue, halves(blocks(depth + 1)), halves(m), halves(blocks(depth).cols(cols)));
    }
  }
  for (Index col = 0; col < z.cols(); col += width) {
    const Range cols = Range{0, z.cols()}.piece(col, width);
    if constexpr (ComplexScalar<T>) {
      const auto real =
          every(tree_.padded, vectors_[0].block(0, 0, z.rows(), cols.size()), z.count());
      merge_root(queue, form, cols.relative_to(-first), real);
      queue.launch(magmablas::to_complex<R>, real, z.cols(cols));
    } else {
      merge_root(queue, form, cols.relative_to(-first), z.cols(cols));
    }
  }
}

// Unlike the other levels, it leaves out the padding.
template <Scalar T>
void DivideAndConquer<T>::merge_root(CudaQueue& queue, const Form& form, Range cols,
                                     Batch<R> z) const {
  const auto m = factors_.cols({0, cols.size()});
  form(0, cols.begin, m);
  const Index half = tree_.padded / 2;
  for (Index top = 0; top < tree_.order; top += half) {
    const Range rows = Range{0, tree_.order}.piece(top, half);
    multiply<R>(queue, every(tree_.padded, blocks(1).block(rows, {0, rows.size()}), z.count()),
                every(tree_.padded, m.rows(rows), z.count()), z.rows(rows));
  }
}

#define TEPHRA_INSTANTIATE(T) template class DivideAndConquer<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::cuda
