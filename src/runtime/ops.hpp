// The operations that algorithms are written in: Kernels<T>, with each operand declared.
#pragma once

#include "core/flops.hpp"
#include "runtime/queue.hpp"
#include "runtime/write_record.hpp"

namespace tephra {

template <Scalar T>
class Ops {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using IntsIn = DeviceView<const int>;
  using IntsOut = DeviceView<int>;

  explicit Ops(Queue& queue) : queue_(queue), kernels_(queue.kernels<T>()) {}

  Queue& queue() const { return queue_; }

  void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
    run(c, {"gemm", {a, b, c}, flops(entries(c), op_a == Op::none ? a.cols() : a.rows())},
        [&] { kernels_.gemm(op_a, op_b, alpha, a, b, beta, c); });
  }

  void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
    const Index order = std::min(c.rows(), c.cols());
    const double written = entries(c) - entries(c.block(0, 0, order, order)) / 2;
    run(c, {"herk", {a, c}, flops(written, op == Op::none ? a.cols() : a.rows())},
        [&] { kernels_.herk(uplo, op, alpha, a, beta, c); });
  }

  void herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) {
    const bool lower = uplo == Uplo::lower;
    const double written =
        entries_under(stairs, lower ? c.rows() : c.cols(), lower ? c.cols() : c.rows());
    run(c, {"herk", {a, b, c}, flops(written, lower ? a.cols() : a.rows())},
        [&] { kernels_.herk_stairs(uplo, stairs, a, b, c); });
  }

  void trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
    run(b, {"trsm", {a, b}, flops(entries(b) / 2, a.rows())},
        [&] { kernels_.trsm(side, uplo, op, diag, a, b); });
  }

  void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
    run(b, {"trmm", {a, b}, flops(entries(b) / 2, a.rows())},
        [&] { kernels_.trmm(side, uplo, op, diag, alpha, a, b); });
  }

  void gather(Side side, IntsIn sources, In from, Out to) {
    run(to, {"gather", {sources, from, to}}, [&] { kernels_.gather(side, sources, from, to); });
  }

  void copy(Part part, In from, Out to) {
    run(to, {"copy", {from, to}}, [&] { kernels_.copy(part, from, to); });
  }

  void fill(Part part, T off_diagonal, T diagonal, Out a) {
    run(a, {"fill", {a}}, [&] { kernels_.fill(part, off_diagonal, diagonal, a); });
  }

  void transpose(Op op, In from, Out to) {
    run(to, {"transpose", {from, to}}, [&] { kernels_.transpose(op, from, to); });
  }

  void plan_swaps(IntsIn pivots, Index origin, IntsOut moves) {
    run(pivots, {"plan_swaps", {pivots, moves}},
        [&] { kernels_.plan_swaps(pivots, origin, moves); });
  }

  void permute_rows(IntsIn moves, Out a) {
    if (moves.empty()) return;
    run(a, {"permute_rows", {moves, a}}, [&] { kernels_.permute_rows(moves, a); });
  }

  void swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf, Index solve_end) {
    if (a.cols() == leaf.size()) return;
    const double solved = entries(a.block(0, leaf.end, leaf.size(), solve_end - leaf.end));
    run(a, {"swap_and_solve", {pivots, a}, flops(solved / 2, leaf.size())},
        [&] { kernels_.swap_and_solve(pivots, origin, a, leaf, solve_end); });
  }

  void apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources, Out scratch) {
    run(a, {"apply_later_swaps", {pivots, ends, a, sources, scratch}},
        [&] { kernels_.apply_later_swaps(pivots, ends, a, sources, scratch); });
  }

  void extract_reflectors(In a, Out v) {
    run(v, {"extract_reflectors", {a, v}}, [&] { kernels_.extract_reflectors(a, v); });
  }

  void shrink_columns(Out a, Out factors) {
    run(a, {"shrink_columns", {a, factors}}, [&] { kernels_.shrink_columns(a, factors); });
  }

  void apply_t(Side side, Op op, In gram, In tau, Out w) {
    run(w, {"apply_t", {gram, tau, w}, flops(entries(w) / 2, gram.rows())},
        [&] { kernels_.apply_t(side, op, gram, tau, w); });
  }

  // C <- op(Q) C or C op(Q), for Q = I - V T V'. `w` is scratch, the shape of V' C or C V.
  void reflect(Side side, Op op, In v, In gram, In tau, Out c, Out w) {
    const bool left = side == Side::left;
    left ? gemm(Op::adjoint, Op::none, T{1}, v, c, T{0}, w)
         : gemm(Op::none, Op::none, T{1}, c, v, T{0}, w);
    apply_t(side, op, gram, tau, w);
    left ? gemm(Op::none, Op::none, T{-1}, v, w, T{1}, c)
         : gemm(Op::none, Op::adjoint, T{-1}, w, v, T{1}, c);
  }

  void lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) {
    run(a, {"lu_leaf", {a, pivots, info}, lu_flops(a)},
        [&] { kernels_.lu_leaf(a, pivots, origin, info); });
  }

  void qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) {
    run(a, {"qr_leaf", {a, tau, v, gram, scratch}, 2 * lu_flops(a)},
        [&] { kernels_.qr_leaf(a, tau, v, gram, scratch); });
  }

  void cholesky_leaf(Uplo uplo, Out a, Index origin, IntsOut info) {
    run(a, {"cholesky_leaf", {a, info}, lu_flops(a) / 2},
        [&] { kernels_.cholesky_leaf(uplo, a, origin, info); });
  }

 private:
  static double flops(double results, Index depth) {
    return multiply_adds<T>(results * static_cast<double>(depth));
  }

  template <class Subject, class Work>
  void run(Subject subject, const Operation& operation, Work&& work) {
    if (subject.empty()) return;
    observed(&queue_, operation, [&] {
      WriteRecord::note_writes(operation);  // beforehand, since `work` may fail between launches
      work();
    });
  }

  Queue& queue_;
  Kernels<T>& kernels_;
};

}  // namespace tephra
