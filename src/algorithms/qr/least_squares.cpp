// Least-squares and least-norm solutions by QR.
#include <vector>

#include "algorithms/householder/reflectors.hpp"
#include "algorithms/householder/rhs_headroom.hpp"
#include "algorithms/qr/qr.hpp"
#include "algorithms/qr/rescaling.hpp"
#include "algorithms/triangular/diagonal.hpp"
#include "core/qr_limits.hpp"
#include "lapack/lapack.hpp"
#include "schedule/staged_rhs.hpp"

namespace tephra {
namespace {

// B <- inv(R) B, where all of R's diagonal blocks but the last are in dT.
template <Scalar T>
void substitute_blocks(Blas<T>& ops, DeviceView<const T> r, QrBlocks<T> blocks, Range range,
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
// `ops` is a Blas or a Lapack, and reflect(op) is B <- op(Q) B.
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
std::size_t leaf_scratch_bytes(Index rows) {
  Arena measure;
  measure.device<T>(qr_scratch_rows(rows), qr_scratch_cols(precision_letter<T>));
  return measure.device_bytes();
}

template <Scalar T>
class DeviceSolver {
 public:
  DeviceSolver() = default;
  DeviceSolver(Arena& arena, const Overrides& overrides, const Layout& tall, Index columns)
      : q_(arena, overrides, Side::left, tall.rows, tall.cols, columns), check_(arena, tall.cols) {}

  Index solve(Context& context, Op op, DeviceView<const T> qr, HostView<const T> tau,
              DeviceView<T> b) {
    Blas<T>& ops = Blas<T>::on(context.panel_queue());
    if (const Index info = check_.first_zero_in(ops, qr)) return info;
    q_.load(ops.queue(), tau);
    solve_by_qr<T>(ops, op, qr, b, [&](Op with) { q_.apply(context, with, qr, b); });
    return 0;
  }

 private:
  Reflectors<T> q_;
  DiagonalCheck<T> check_;
};

// The LQ of a wide matrix is the adjoint of the QR of its adjoint, in LAPACK's storage too. Only a
// device matrix is wide here.
template <Scalar T>
Index factor_and_solve(const Job<T>& job, Op op, const Rhs<T>& b) {
  const Operand<T>& a = job.operand();
  const Resources& resources = job.resources();
  const bool wide = a.layout.rows < a.layout.cols;
  const Plan plan =
      wide ? Job<T>(kQrTuning, resources, {Part::all, a.layout.cols, a.layout.rows}, Space::device)
                 .plan()
           : job.plan();
  const Layout& shape = plan.layout;
  const Op on_tall = wide == (op == Op::none) ? Op::adjoint : Op::none;
  std::vector<T> scales(shape.cols);
  const HostView<T> tau(scales.data(), shape.cols);
  Rescaling<T> rescaling(resources.pool(), op, {a.parts[0], a.host}, b);
  if (a.on_host()) resources.await_callers_work();
  if (job.stays_on_cpu()) {
    std::vector<T> work = lapack_work<T>(std::max(shape.cols, b.cols()));
    return rescaling.around([&] {
      Lapack<T>::geqrf(a.host, tau, {work.data(), std::ssize(work)});
      return solve_on_cpu<T>(op, a.host, tau, b.host, work);
    });
  }

  std::vector<T> work = a.on_host() ? lapack_work<T>(b.cols()) : std::vector<T>();
  return job.run([&](DeviceGroup& group) {
    const auto factorization = make_qr(group, plan, tau);
    Operand<T> tall{shape, a.parts, a.host};
    StagedRhs<T> rhs(group, shape, b, leaf_scratch_bytes<T>(shape.rows));
    DeviceSolver<T> solver;
    group.trim_at_end();
    group.claim_workspace([&](Arenas& arenas) {
      rescaling.lay_out(group[0], arenas[0]);
      rhs.lay_out(arenas[0], [&](Arena& arena, Index columns) {
        solver = {arena, resources.overrides, shape, columns};
      });
      if (wide) tall.parts[0] = arenas[0].device<T>(shape.rows, shape.cols);
      factorization->lay_out(arenas);
    });
    Blas<T>& ops = Blas<T>::on(group[0].panel_queue());
    return rescaling.around([&] {
      if (wide) ops.transpose(Op::adjoint, a.parts[0], tall.parts[0]);
      const DeviceView<const T> qr = factorization->run(tall).factors;
      if (wide) ops.transpose(Op::adjoint, qr, a.parts[0]);
      return rhs.solve(
          qr, [&](DeviceView<T> x) { return solver.solve(group[0], on_tall, qr, tau, x); },
          [&](HostView<T> x) { return solve_on_cpu<T>(on_tall, a.host, tau, x, work); });
    });
  });
}

template <Scalar T>
void set_to_zero(const Resources& resources, const Rhs<T>& b) {
  resources.run([&](DeviceGroup& group) {
    Blas<T>::on(group[0].panel_queue()).fill(Part::all, T{0}, T{0}, b.device);
  });
  Lapack<T>::fill(Part::all, T{0}, T{0}, b.host);
}

}  // namespace

template <Scalar T>
void geqrs(const Resources& resources, DeviceView<const T> a, HostView<const T> tau,
           QrBlocks<T> blocks, DeviceView<T> b) {
  resources.run([&](DeviceGroup& group) {
    Reflectors<T> q;
    Headroom<T> headroom;
    group.claim_workspace([&](Arenas& arenas) {
      q = {arenas[0], resources.overrides, Side::left, a.rows(), tau.rows(), b.cols()};
      headroom = {arenas[0], b};
    });
    Blas<T>& ops = Blas<T>::on(group[0].panel_queue());
    q.load(ops.queue(), tau);
    headroom.around(ops, a.rows(), [&] {
      q.apply(group[0], Op::adjoint, a, b);
      substitute_blocks(ops, a, blocks, {0, a.cols()}, b);
    });
  });
}

template <Scalar T>
Index gels(const Job<T>& a, Op op, Rhs<T> b) {
  if (a.empty()) {
    set_to_zero(a.resources(), b);
    return 0;
  }
  const HostView<T> wide = a.operand().host;
  if (wide.rows() >= wide.cols()) return factor_and_solve(a, op, b);

  // A wide host matrix goes through a copy of its adjoint, which can be streamed by columns.
  std::vector<T> storage(wide.rows() * wide.cols());
  const HostView<T> tall(storage.data(), wide.cols(), wide.rows(), wide.cols());
  Job<T> adjoint(kQrTuning, a.resources(), {Part::all, tall.rows(), tall.cols()}, Space::host);
  adjoint.bind(tall);
  a.resources().await_callers_work();
  Lapack<T>::transpose(Op::adjoint, wide, tall);
  const Index info = factor_and_solve(adjoint, op == Op::none ? Op::adjoint : Op::none, b);
  Lapack<T>::transpose(Op::adjoint, tall, wide);
  return info;
}

#define TEPHRA_INSTANTIATE(T)                                                                \
  template void geqrs(const Resources&, DeviceView<const T>, HostView<const T>, QrBlocks<T>, \
                      DeviceView<T>);                                                        \
  template Index gels(const Job<T>&, Op, Rhs<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
