// Launches the kernels that reduce a matrix to a bidiagonal.
#include "kernels/bidiagonalization.hpp"

#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/level3.hpp"
#include "magmablas/svd/bidiagonalization.hpp"
#include "runtime/arena.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaBidiagonalization final : public BidiagonalizationKernels<T> {
 public:
  explicit CudaBidiagonalization(CudaQueue& queue)
      : BidiagonalizationKernels<T>(queue), queue_(queue) {}

  bool prefers_one_stage(Index order) const override {
    return magmablas::bidiagonalizes_on_chip<T>(queue_.stream().card(), order, order);
  }

  Index bidiagonalize_bytes(Index rows, Index cols, Index width) const override {
    Arena arena;
    lay_out(arena, rows, cols, width);
    return static_cast<Index>(arena.device_bytes());
  }

  Index chase_bytes(Index order) const override {
    return magmablas::bidiagonal_chase_bytes<T>(order);
  }

 private:
  using R = Real<T>;
  using Out = DeviceView<T>;

  // The panel's two factors, and its kernel's workspace.
  static std::array<Out, 3> lay_out(Arena& arena, Index rows, Index cols, Index width) {
    const Index depth = 2 * std::min(width, cols);
    return {arena.device<T>(rows, depth), arena.device<T>(cols, depth),
            arena.device<T>(magmablas::bidiagonal_panel_work(rows, cols))};
  }

  void do_bidiagonalize(Out a, Index width, Bidiagonal<R> b, BothSides<Out> tau,
                        Bytes work) override {
    // A forced width also forces the panels.
    if (width == kBand && queue_.launch(magmablas::try_bidiagonalize_on_chip<T>, a, b, tau)) return;
    Arena arena(work.data());
    const auto [left, right, panel_work] = lay_out(arena, a.rows(), a.cols(), width);
    for (Index first = 0; first < a.cols(); first += width) {
      const Range panel = Range{0, a.cols()}.piece(first, width);
      const Out l = left.cols({0, 2 * panel.size()});
      const Out r = right.cols({0, 2 * panel.size()});
      queue_.launch(magmablas::bidiagonal_panel<T>, a.rows_from(first).cols_from(first),
                    l.rows_from(first), r.rows_from(first),
                    Bidiagonal<R>{b.d.rows(panel), b.e.rows(panel)},
                    BothSides<Out>{tau.q.rows(panel), tau.p.rows(panel)}, panel_work);
      if (panel.end == a.cols()) return;
      Level3<T>{queue_}.gemm(Op::none, Op::adjoint, T{-1}, l.rows_from(panel.end),
                             r.rows_from(panel.end), T{1},
                             a.rows_from(panel.end).cols_from(panel.end));
    }
  }

  void do_chase(Index width, DeviceView<const T> a, Bidiagonal<R> b, BothSides<Out> tiles,
                Bytes work) override {
    queue_.launch(magmablas::bidiagonal_chase<T>, width, a, b, tiles, work);
  }

  void do_divide_rows(DeviceView<const R> divisors, Out a) override {
    queue_.launch(magmablas::divide_rows<T>, divisors, a);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_bidiagonalization(CudaQueue& queue) { provide<CudaBidiagonalization>(queue); }

}  // namespace tephra::cuda
