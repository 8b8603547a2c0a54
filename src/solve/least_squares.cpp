// Products with Q, and least-squares and least-norm solutions by QR.
#include <vector>

#include "lapack/lapack.hpp"
#include "solve/diagonal.hpp"
#include "solve/pending_sides.hpp"
#include "solve/reflectors.hpp"

namespace tephra {
namespace {

template <Scalar T>
Reflectors<T> loaded_reflectors(Team& team, const Overrides& overrides, Side side, Index length,
                                HostView<const T> tau, Index sides) {
  Reflectors<T> q;
  team[0].workspace([&](Arena& arena) { q = {arena, overrides, side, length, tau.rows(), sides}; },
                    Purpose::solve);
  q.load(team[0].panel_queue(), tau);
  return q;
}

// B <- inv(R) B, where all of R's diagonal blocks but the last are in dT.
template <Scalar T>
void substitute_blocks(Ops<T>& ops, DeviceView<const T> r, QrBlocks<T> blocks, Range range,
                       DeviceView<T> b) {
  if (range.size() > blocks.nb) {
    const auto [first, second] = range.halves(blocks.nb);
    substitute_blocks(ops, r, blocks, second, b);
    ops.gemm(Op::none, Op::none, T{-1}, r.block(first, second), b.rows(second), T{1},
             b.rows(first));
    return substitute_blocks(ops, r, blocks, first, b);
  }
  const DeviceView<const T> triangle =
      range.end == r.cols() ? r.block(range, range) : blocks.r(r.cols(), range.begin);
  ops.trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, triangle, b.rows(range));
}

// Least squares for none and least norm for adjoint, from the QR of a matrix that is not wide.
// `ops` is an Ops or a Lapack, and reflect(op) is B <- op(Q) B.
template <Scalar T, class Operations, class In, class Out, class Reflect>
void solve_by_qr(Operations&& ops, Op op, In qr, Out b, Reflect&& reflect) {
  const auto [top, rest] = b.split_rows(qr.cols());
  if (op == Op::none) reflect(Op::adjoint);
  ops.trsm(Side::left, Uplo::upper, op, Diag::non_unit, qr.top(qr.cols()), top);
  if (op == Op::none) return;
  ops.fill(Part::all, T{0}, T{0}, rest);
  reflect(Op::none);
}

template <Scalar T>
Index solve_on_cpu(Op op, HostView<T> qr, HostView<const T> tau, HostView<T> b,
                   std::vector<T>& work) {
  if (const Index info = first_zero<T>(diagonal_as_row(qr))) return info;
  solve_by_qr<T>(Lapack<T>(), op, qr, b, [&](Op with) {
    Lapack<T>::ormqr(with, qr, tau, b, {work.data(), std::ssize(work)});
  });
  return 0;
}

// For geqrf or ormqr on this many columns. Past a point, LAPACK gets narrower blocks.
template <Scalar T>
std::vector<T> lapack_work(Index cols) {
  constexpr Index kMost = Index{1} << 22;
  return std::vector<T>(std::max(cols, std::min(Lapack<T>::geqrf_work(cols + 65), kMost)));
}

template <Scalar T>
class DeviceSolver {
 public:
  DeviceSolver() = default;
  DeviceSolver(Arena& arena, const Overrides& overrides, const Layout& tall, Index sides)
      : q_(arena, overrides, Side::left, tall.rows, tall.cols, sides), check_(arena, tall.cols) {}

  Index solve(Context& context, Op op, DeviceView<const T> qr, HostView<const T> tau,
              DeviceView<T> b) {
    Ops<T> ops(context.panel_queue());
    if (const Index info = check_.first_zero_in(ops, qr)) return info;
    q_.load(ops.queue(), tau);
    solve_by_qr<T>(ops, op, qr, b, [&](Op with) { q_.apply(context, with, qr, b); });
    return 0;
  }

 private:
  Reflectors<T> q_;
  DiagonalCheck<T> check_;
};

}  // namespace

template <Scalar T>
void Orthogonal<T>::orgqr(Team& team, const Overrides& overrides, DeviceView<T> a, Tau tau) {
  loaded_reflectors(team, overrides, Side::left, a.rows(), tau, a.cols()).generate(team[0], a);
}

template <Scalar T>
void Orthogonal<T>::ormqr(Team& team, const Overrides& overrides, Side side, Op op, In a, Tau tau,
                          DeviceView<T> c) {
  loaded_reflectors(team, overrides, side, a.rows(), tau, side == Side::left ? c.cols() : c.rows())
      .apply(team[0], op, a, c);
}

template <Scalar T>
void Orthogonal<T>::geqrs(Team& team, const Overrides& overrides, In a, Tau tau, QrBlocks<T> blocks,
                          DeviceView<T> b) {
  ormqr(team, overrides, Side::left, Op::adjoint, a, tau, b);
  Ops<T> ops(team[0].panel_queue());
  substitute_blocks(ops, a, blocks, {0, a.cols()}, b);
}

// The LQ of a wide matrix is the adjoint of the QR of its adjoint, in LAPACK's storage too.
template <Scalar T>
Index Orthogonal<T>::gels(Team& team, const Overrides& overrides, const Blocking& blocking, Op op,
                          const Operand<T>& a, Sides<T> b) {
  const bool wide = a.layout.rows < a.layout.cols;
  Operand<T> tall = a;
  if (wide) std::swap(tall.layout.rows, tall.layout.cols);
  const Layout& shape = tall.layout;
  std::vector<T> scales(shape.cols);
  const HostView<T> tau(scales.data(), shape.cols);
  std::vector<T> work = a.on_host() ? lapack_work<T>(b.cols()) : std::vector<T>();

  DeviceSolver<T> solver;
  PendingSides<T> sides(team, shape, b, [&](Arena& arena, Index columns) {
    solver = {arena, overrides, shape, columns};
    if (wide) tall.parts[0] = arena.device<T>(shape.rows, shape.cols);
  });
  Ops<T> ops(team[0].panel_queue());
  if (wide) ops.transpose(Op::adjoint, a.parts[0], tall.parts[0]);
  const In qr = factor_qr<T>(team, blocking, tall, tau, {}).factors;
  if (wide) ops.transpose(Op::adjoint, qr, a.parts[0]);

  const Op on_tall = wide == (op == Op::none) ? Op::adjoint : Op::none;
  return sides.solve(
      qr, [&](DeviceView<T> x) { return solver.solve(team[0], on_tall, qr, tau, x); },
      [&](HostView<T> x) { return solve_on_cpu<T>(on_tall, a.host, tau, x, work); });
}

template <Scalar T>
Index Orthogonal<T>::gels_on_cpu(Op op, HostView<T> a, HostView<T> b) {
  std::vector<T> scales(a.cols());
  const HostView<T> tau(scales.data(), a.cols());
  std::vector<T> work = lapack_work<T>(std::max(a.cols(), b.cols()));
  Lapack<T>::geqrf(a, tau, {work.data(), std::ssize(work)});
  return solve_on_cpu<T>(op, a, tau, b, work);
}

#define TEPHRA_INSTANTIATE(T) template struct Orthogonal<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
