// Launches the kernels of LU.
#include "kernels/lu.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/level3.hpp"
#include "magmablas/lu/infinities.hpp"
#include "magmablas/lu/lu.hpp"
#include "magmablas/movement/movement.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaLu final : public LuKernels<T> {
 public:
  explicit CudaLu(CudaQueue& queue) : LuKernels<T>(queue), queue_(queue) {}

 private:
  using Out = DeviceView<T>;

  void do_plan_swaps(IntsIn pivots, Index origin, IntsOut moves) override {
    queue_.launch(magmablas::plan_swaps, pivots, origin, moves);
  }

  void do_permute_rows(IntsIn moves, Out a) override {
    queue_.launch(magmablas::permute_rows<T>, moves, a);
  }

  void do_swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf, Index solve_end) override {
    constexpr Index width = leaf_width(precision_letter<T>);
    if (leaf.size() <= width) {
      return queue_.launch(magmablas::swap_and_solve<T>, pivots, origin, a, leaf, solve_end);
    }
    const Range swaps{0, pivots.rows()};
    for (Index j = 0; j < swaps.end; j += width) {
      queue_.launch(magmablas::swap_and_solve<T>, pivots.rows(swaps.piece(j, width)), origin + j,
                    a.rows_from(j), leaf, leaf.end);
    }
    if (solve_end == leaf.end) return;
    const Out top = a.top(leaf.size());
    Level3<T>{queue_}.substitute({Side::left,
                                  Uplo::lower,
                                  Op::none,
                                  Diag::unit,
                                  top.cols(leaf),
                                  top.cols({leaf.end, solve_end}),
                                  {}});
  }

  void do_apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources,
                            Out scratch) override {
    queue_.launch(magmablas::apply_later_swaps<T>, pivots, ends, a, sources, scratch);
  }

  void do_lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) override {
    queue_.launch(magmablas::lu_leaf<T>, a, pivots, origin, info);
  }

  void do_record_infinities(DeviceView<const T> a, Out records) override {
    if constexpr (ComplexScalar<T>) queue_.launch(magmablas::record_infinities<T>, a, records);
  }

  void do_restore_infinities(DeviceView<const T> records, Out a) override {
    if constexpr (ComplexScalar<T>) queue_.launch(magmablas::restore_infinities<T>, records, a);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_lu(CudaQueue& queue) { provide<CudaLu>(queue); }

}  // namespace tephra::cuda
