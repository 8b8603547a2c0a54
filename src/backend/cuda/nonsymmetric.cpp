// Launches the kernels of the nonsymmetric eigenproblem, and the products between them.
#include "kernels/nonsymmetric.hpp"

#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/level3.hpp"
#include "kernels/blas.hpp"
#include "magmablas/nonsymmetric/nonsymmetric.hpp"
#include "runtime/arena.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaNonsymmetric final : public NonsymmetricKernels<T> {
 public:
  explicit CudaNonsymmetric(CudaQueue& queue) : NonsymmetricKernels<T>(queue), queue_(queue) {}

  Index balance_bytes(Index order) const override {
    return magmablas::balance_work(order) * Index{sizeof(int)};
  }

  Index hessenberg_bytes(Index order, Index width) const override {
    Arena arena;
    lay_out(arena, order, width);
    return static_cast<Index>(arena.device_bytes());
  }

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Values = NonsymmetricKernels<T>::Values;

  // V, U and Y of a panel, its product from the left, and its kernel's workspace.
  static std::array<Out, 5> lay_out(Arena& arena, Index n, Index width) {
    return {arena.device<T>(n, width), arena.device<T>(n, width), arena.device<T>(n, width),
            arena.device<T>(width, n), arena.device<T>(magmablas::hessenberg_panel_work(n))};
  }

  void do_balance(bool scales, In a, Out b, Balancing how, Bytes work) override {
    queue_.launch(magmablas::balance<T>, scales, a, b, how,
                  IntsOut(reinterpret_cast<int*>(work.data()), magmablas::balance_work(a.rows())));
  }

  void do_to_hessenberg(Out a, Range active, Index width, Out tau, Bytes work) override {
    Arena arena(work.data());
    const auto [all_v, all_u, all_y, all_w, panel_work] = lay_out(arena, a.rows(), width);
    const Level3<T> level3{queue_};
    const Range reflectors{active.begin, active.end - 1};
    for (Index first = reflectors.begin; first < reflectors.end; first += width) {
      const Range panel = reflectors.piece(first, width);
      const Range below{first + 1, active.end};
      const Range depth{0, panel.size()};
      const Out v = all_v.block(below, depth);
      const Out u = all_u.block(below, depth);
      const Out y = all_y.block({0, active.end}, depth);
      queue_.launch(magmablas::hessenberg_panel<T>, a.block(below, {first, active.end}),
                    magmablas::HessenbergFactors<T>{v, u, y.rows(below)}, tau.rows(panel),
                    panel_work);

      const Out above = a.block({0, below.begin}, below);
      level3.gemm(Op::none, Op::none, T{1}, above, u, T{0}, y.top(below.begin));
      level3.gemm(Op::none, Op::adjoint, T{-1}, y.top(below.begin), v, T{1}, above);
      level3.gemm(Op::none, Op::adjoint, T{-1}, y.rows(below), v.rows_from(panel.size() - 1), T{1},
                  a.block(below, {panel.end, active.end}));

      const Out rest = a.rows(below).cols_from(panel.end);
      const Out w = all_w.block(depth, {0, rest.cols()});
      level3.gemm(Op::adjoint, Op::none, T{1}, u, rest, T{0}, w);
      level3.gemm(Op::none, Op::none, T{-1}, v, w, T{1}, rest);
    }
  }

  void do_triangular_vectors(Side side, Out t, Values values, Out x) override {
    Blas<T>::on(queue_).fill(Part::all, T{0}, T{0}, x);
    substitute(side, t, values, {0, t.rows()}, x);
  }

  // By halves, so that most of the work is in large products. `rows` is as for solve_shifted.
  void substitute(Side side, In t, Values values, Range rows, Out x) {
    if (rows.size() <= magmablas::kMostShiftedRows)
      return queue_.launch(magmablas::solve_shifted<T>, side, t, rows, x);
    const Index n = t.rows();
    const bool left = side == Side::left;
    const auto stored = [&](Range r) { return left ? Range{n - r.end, n - r.begin} : r; };
    Index middle = rows.begin + rows.size() / 2;
    if (!ComplexScalar<T> && values(left ? n - middle : middle).imag() < 0) ++middle;
    const Range pending = stored({rows.begin, middle});
    const Range solved = stored({middle, rows.end});
    const Range vectors = stored({middle, n});
    substitute(side, t, values, {middle, rows.end}, x);
    Level3<T>{queue_}.gemm(left ? Op::adjoint : Op::none, Op::none, T{-1},
                           left ? t.block(solved, pending) : t.block(pending, solved),
                           x.block(solved, vectors), T{1}, x.block(pending, vectors));
    substitute(side, t, values, {rows.begin, middle}, x);
  }

  void do_unbalance(Side side, Balancing how, In t, In from, Out to) override {
    queue_.launch(magmablas::unbalance<T>, side, how, t, from, to);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_nonsymmetric(CudaQueue& queue) { provide<CudaNonsymmetric>(queue); }

}  // namespace tephra::cuda
