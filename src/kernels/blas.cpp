#include "kernels/blas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tephra {
namespace {

template <class T>
Access access(VectorView<T> x) {
  return x.footprint();
}

template <class Result, class Work>
Result awaited(Queue& queue, const Operation& operation, Work&& work) {
  Result result{};
  observed(&queue, operation, [&] { work(result); });
  queue.sync();
  return result;
}

template <class T, class Search>
Index position_in(VectorView<T> x, Queue& queue, const char* name, Search&& search) {
  if (x.size == 0) return 0;
  // BLAS does not define the position of an extreme among NaNs.
  return std::clamp<Index>(awaited<Index>(queue, {name, {access(x)}}, search), 1, x.size);
}

template <class T>
Index depth_of(Op op, DeviceView<T> a) {
  return op == Op::none ? a.cols() : a.rows();
}

// A product with no terms only scales C. Its factors may be null, which vendors need not accept, so
// empty slices of C stand in for them.
template <class T>
DeviceView<const T> no_columns(DeviceView<T> c) {
  return c.cols({});
}

}  // namespace

template <Scalar T>
void Blas<T>::axpy(T alpha, VectorIn x, VectorOut y) {
  if (alpha == T{0}) return;
  this->run(y.footprint(), {"axpy", {access(x), access(y)}, flops<T>(1, y.size)},
            [&] { do_axpy(alpha, x, y); });
}

template <Scalar T>
void Blas<T>::scal(T alpha, VectorOut x) {
  if (alpha == T{1}) return;
  this->run(x.footprint(), {"scal", {access(x)}}, [&] { do_scal(alpha, x.ascending()); });
}

template <Scalar T>
void Blas<T>::scal_by_real(Real<T> alpha, VectorOut x) {
  if (alpha == 1) return;
  this->run(x.footprint(), {"scal", {access(x)}}, [&] { do_scal_by_real(alpha, x.ascending()); });
}

template <Scalar T>
void Blas<T>::copy(VectorIn x, VectorOut y) {
  this->run(y.footprint(), {"copy", {access(x), access(y)}}, [&] { do_copy_vector(x, y); });
}

template <Scalar T>
void Blas<T>::swap(VectorOut x, VectorOut y) {
  this->run(y.footprint(), {"swap", {access(x), access(y)}}, [&] { do_swap(x, y); });
}

template <Scalar T>
T Blas<T>::dot(Op op, VectorIn x, VectorIn y) {
  if (x.size == 0) return T{0};
  return awaited<T>(this->queue(), {"dot", {access(x), access(y)}, flops<T>(1, x.size)},
                    [&](T& result) { do_dot(op, x, y, result); });
}

template <Scalar T>
Real<T> Blas<T>::nrm2(VectorIn x) {
  if (x.size == 0) return 0;
  if (x.stride == 0) return std::sqrt(static_cast<Real<T>>(x.size)) * nrm2({x.data, 1, 1});
  return awaited<Real<T>>(this->queue(), {"nrm2", {access(x)}},
                          [&](Real<T>& result) { do_nrm2(x.ascending(), result); });
}

template <Scalar T>
Real<T> Blas<T>::asum(VectorIn x) {
  if (x.size == 0) return 0;
  return awaited<Real<T>>(this->queue(), {"asum", {access(x)}},
                          [&](Real<T>& result) { do_asum(x, result); });
}

template <Scalar T>
Index Blas<T>::iamax(VectorIn x) {
  return position_in(x, this->queue(), "iamax", [&](Index& result) { do_iamax(x, result); });
}

template <Scalar T>
Index Blas<T>::iamin(VectorIn x) {
  return position_in(x, this->queue(), "iamin", [&](Index& result) { do_iamin(x, result); });
}

template <Scalar T>
void Blas<T>::gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) {
  if (a.empty()) return;
  if (alpha == T{0})
    return beta == T{0} ? fill(Part::all, T{0}, T{0}, y.footprint()) : scal(beta, y);
  this->run(a, {"gemv", {a, access(x), access(y)}, flops<T>(entries(a))},
            [&] { do_gemv(op, alpha, a, x, beta, y); });
}

template <Scalar T>
void Blas<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  if (alpha == T{0} || a.empty()) {
    if (beta == T{1}) return;
    op_a = op_b = Op::none;
    alpha = T{0};
    a = no_columns(c);
    b = c.top(0);
  }
  this->run(c, {"gemm", {a, b, c}, flops<T>(entries(c), depth_of(op_a, a))},
            [&] { do_gemm(op_a, op_b, alpha, a, b, beta, c); });
}

template <Scalar T>
void Blas<T>::syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) {
  if (alpha == T{0} || a.empty()) {
    if (beta == T{1}) return;
    op = Op::none;
    alpha = T{0};
    a = no_columns(c);
  }
  this->run(c, {"syrk", {a, c}, flops<T>(entries(c) / 2, depth_of(op, a))},
            [&] { do_syrk(uplo, op, alpha, a, beta, c); });
}

template <Scalar T>
void Blas<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  if (alpha == 0 || a.empty()) {
    if (beta == 1) return;
    op = Op::none;
    alpha = 0;
    a = no_columns(c);
  }
  const Index order = std::min(c.rows(), c.cols());
  const double written = entries(c) - entries(c.block(0, 0, order, order)) / 2;
  this->run(c, {"herk", {a, c}, flops<T>(written, depth_of(op, a))},
            [&] { do_herk(uplo, op, alpha, a, beta, c); });
}

template <Scalar T>
void Blas<T>::herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) {
  const bool lower = uplo == Uplo::lower;
  const double written =
      entries_under(stairs, lower ? c.rows() : c.cols(), lower ? c.cols() : c.rows());
  this->run(c, {"herk", {a, b, c}, flops<T>(written, lower ? a.cols() : a.rows())},
            [&] { split_stairs(uplo, stairs, a, b, c); });
}

// By rectangles, the largest first, and a trapezoid for each step.
template <Scalar T>
void Blas<T>::split_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) {
  const bool lower = uplo == Uplo::lower;
  const auto rows_of = [&](auto x, Range range) { return lower ? x.rows(range) : x.cols(range); };
  const auto cols_of = [&](auto x, Range range) { return lower ? x.cols(range) : x.rows(range); };
  const Index rows = lower ? c.rows() : c.cols();
  const Index cols = std::min(lower ? c.cols() : c.rows(), stairs.diagonal(rows - 1) + 1);

  const Range left{0, std::min(std::exchange(stairs.first, 0), cols)};
  if (!left.empty() && lower) {
    do_gemm(Op::none, Op::adjoint, T{-1}, a, b.rows(left), T{1}, c.cols(left));
  } else if (!left.empty()) {
    do_gemm(Op::adjoint, Op::none, T{-1}, b.cols(left), a, T{1}, c.rows(left));
  }
  const Range right{left.end, cols};
  if (right.empty()) return;
  b = rows_of(b, right);
  c = cols_of(c, right);
  if (stairs.skipped(rows - 1) == 0) {
    return do_herk(uplo, lower ? Op::none : Op::adjoint, -1, a, 1, c);
  }

  // The steps that lie wholly below the columns make one rectangle. If there are none, halve.
  const Index steps = ceil_div(rows + stairs.phase, stairs.block);
  const Index beside = ceil_div(right.size() + stairs.phase, stairs.block + stairs.gap);
  if (beside >= steps && try_herk_stairs(uplo, stairs, a, b, c)) return;
  const Index cut = (beside < steps ? beside : steps / 2) * stairs.block - stairs.phase;
  for (const Range part : {Range{0, cut}, Range{cut, rows}}) {
    split_stairs(uplo, stairs.from_row(part.begin), rows_of(a, part), b, rows_of(c, part));
  }
}

template <Scalar T>
void Blas<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  if (alpha == T{0}) return fill(Part::all, T{0}, T{0}, b);
  this->run(b, {"trmm", {a, b}, flops<T>(entries(b) / 2, a.rows())},
            [&] { do_trmm(side, uplo, op, diag, alpha, a, b); });
}

template <Scalar T>
void Blas<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  if (alpha == T{0}) return fill(Part::all, T{0}, T{0}, b);
  this->run(b, {"trsm", {a, b}, flops<T>(entries(b) / 2, a.rows())},
            [&] { do_trsm(side, uplo, op, diag, alpha, a, b); });
}

template <Scalar T>
void Blas<T>::copy(Part part, In from, Out to) {
  this->run(to, {"copy", {from, to}}, [&] { do_copy(part, from, to); });
}

template <Scalar T>
void Blas<T>::fill(Part part, T off_diagonal, T diagonal, Out a) {
  this->run(a, {"fill", {a}}, [&] { do_fill(part, off_diagonal, diagonal, a); });
}

template <Scalar T>
void Blas<T>::transpose(Op op, In from, Out to) {
  this->run(to, {"transpose", {from, to}}, [&] { do_transpose(op, from, to); });
}

template <Scalar T>
void Blas<T>::gather(Side side, IntsIn sources, In from, Out to) {
  this->run(to, {"gather", {sources, from, to}}, [&] { do_gather(side, sources, from, to); });
}

template <Scalar T>
void Blas<T>::geadd(T alpha, In a, Out b) {
  if (alpha == T{0}) return;
  this->run(b, {"geadd", {a, b}, flops<T>(entries(b))}, [&] { do_geadd(alpha, a, b); });
}

template <Scalar T>
void Blas<T>::transpose_in_place(Op op, Out a) {
  this->run(a, {"transpose", {a}}, [&] { do_transpose_in_place(op, a); });
}

template <Scalar T>
void Blas<T>::symmetrize(Uplo given, Out a) {
  this->run(a, {"symmetrize", {a}}, [&] { do_symmetrize(given, a); });
}

template <Scalar T>
void Blas<T>::set_bytes(std::byte value, DeviceView<std::byte> bytes) {
  this->run(bytes, {"memset", {bytes}}, [&] { do_set_bytes(value, bytes); });
}

template <Scalar T>
Real<T> Blas<T>::norm(Norm kind, In a, DeviceView<Real<T>> work) {
  if (a.empty()) return 0;
  work = work.top(std::min(work.rows(), kNormWork));
  return awaited<Real<T>>(this->queue(), {"norm", {a, work}},
                          [&](Real<T>& result) { do_norm(kind, a, work, result); });
}

#define TEPHRA_INSTANTIATE(T) template class Blas<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
