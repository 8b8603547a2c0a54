// Lays out the bidiagonal divide and conquer, and launches its kernels. The values come first, and
// then V and U pass through the same workspace in turn.
#include "kernels/bidiagonal_svd.hpp"

#include "backend/cuda/divide_and_conquer.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/bidiagonal/bidiagonal.hpp"
#include "magmablas/movement/movement.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaBidiagonalSvd final : public BidiagonalSvdKernels<T> {
 public:
  using R = Real<T>;
  using In = DeviceView<const R>;

  explicit CudaBidiagonalSvd(CudaQueue& queue) : BidiagonalSvdKernels<T>(queue), queue_(queue) {}

  Index work_bytes(Index order, bool vectors, Index leaf) const override {
    if (order == 0) return 0;
    Arena arena;
    const Workspace measured(arena, order, vectors, leaf);
    return static_cast<Index>(arena.device_bytes());
  }

 private:
  struct Workspace {
    Workspace(Arena& arena, Index order, bool vectors, Index leaf)
        : merges(arena, {order, 1, vectors, leaf}),
          b{arena.device<R>(2 * order).data(), arena.device<R>(2 * order).data(),
            arena.device<R>(1).data()},
          left_leaves(arena.device<R>(merges.tree().padded, vectors ? merges.tree().leaf : 0)) {}

    DivideAndConquer<T> merges;
    magmablas::ScaledBidiagonal<R> b;
    DeviceView<R> left_leaves;  // until V is done
  };

  void do_decompose(In d, In e, DeviceView<R> values, DeviceView<T> u, DeviceView<T> v, Index leaf,
                    IntsOut info, Bytes work) override {
    const bool vectors = !u.empty() || !v.empty();
    Arena arena(work.data());
    const auto [merges, b, left_leaves] = Workspace(arena, d.rows(), vectors, leaf);
    const auto& tree = merges.tree();
    const DeviceView<R> leaves = merges.blocks(merges.leaf_depth());
    queue_.launch(magmablas::scale_bidiagonal<R>, d, e, b, info);
    queue_.launch(magmablas::solve_bidiagonal_leaves<R>, tree, b, left_leaves, leaves, info);
    for (int depth = merges.leaf_depth() - 1; depth >= 0; --depth) {
      queue_.launch(magmablas::deflate_bidiagonal<R>, tree, merges.level(depth), b);
      queue_.launch(magmablas::find_roots<R, true>, tree, merges.level(depth));
    }
    if (!vectors) queue_.launch(magmablas::refine_singular_values<R>, tree, b);
    queue_.launch(magmablas::export_singular_values<R>,
                  vectors ? tree.sorted.values : tree.slotted.values, b, merges.level(0), values);
    if (!v.empty()) find_vectors<false>(merges, v);
    if (u.empty()) return;
    for (int depth = 0; depth < merges.leaf_depth(); ++depth) {
      queue_.launch(magmablas::turn_to_left_vectors<R>, tree, merges.level(depth));
    }
    queue_.launch(magmablas::copy<R>, Part::all, In(left_leaves), leaves);
    find_vectors<true>(merges, u);
  }

  template <bool Left>
  void find_vectors(const DivideAndConquer<T>& merges, DeviceView<T> vectors) {
    const auto form = [&](int depth, Index first, DeviceView<R> m) {
      queue_.launch(magmablas::form_merge_vectors<R, Left>, merges.tree(), merges.level(depth),
                    first, m);
    };
    merges.multiply_merges(queue_, form, 0, Batch<T>::of(vectors));
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_bidiagonal_svd(CudaQueue& queue) { provide<CudaBidiagonalSvd>(queue); }

}  // namespace tephra::cuda
