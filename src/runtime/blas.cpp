#include "runtime/blas.hpp"

#include <cmath>

#include "runtime/batch_ops.hpp"
#include "runtime/ops.hpp"

namespace tephra {
namespace {

template <class T>
Access access(VectorView<T> x) {
  return x.footprint();
}

template <Scalar T>
double flops(double results, Index depth = 1) {
  return multiply_adds<T>(results * static_cast<double>(depth));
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
void Blas<T>::clear(Out a) {
  Ops<T>(queue_).fill(Part::all, T{0}, T{0}, a);
}

template <Scalar T>
void Blas<T>::scale(T beta, Batch<T> c) {
  if (beta != T{1}) BatchOps<T>(queue_).scale_and_shift(beta, T{0}, c);
}

template <Scalar T>
void Blas<T>::axpy(T alpha, VectorIn x, VectorOut y) {
  if (y.size == 0 || alpha == T{0}) return;
  observed(&queue_, {"axpy", {access(x), access(y)}, flops<T>(1, y.size)},
           [&] { kernels_.axpy(alpha, x, y); });
}

template <Scalar T>
void Blas<T>::scal(T alpha, VectorOut x) {
  if (x.size == 0 || alpha == T{1}) return;
  observed(&queue_, {"scal", {access(x)}}, [&] { kernels_.scal(alpha, x.ascending()); });
}

template <Scalar T>
void Blas<T>::scal_by_real(Real<T> alpha, VectorOut x) {
  if (x.size == 0 || alpha == 1) return;
  observed(&queue_, {"scal", {access(x)}}, [&] { kernels_.scal_by_real(alpha, x.ascending()); });
}

template <Scalar T>
void Blas<T>::copy(VectorIn x, VectorOut y) {
  if (y.size == 0) return;
  observed(&queue_, {"copy", {access(x), access(y)}}, [&] { kernels_.copy(x, y); });
}

template <Scalar T>
void Blas<T>::swap(VectorOut x, VectorOut y) {
  if (y.size == 0) return;
  observed(&queue_, {"swap", {access(x), access(y)}}, [&] { kernels_.swap(x, y); });
}

template <Scalar T>
T Blas<T>::dot(Op op, VectorIn x, VectorIn y) {
  if (x.size == 0) return T{0};
  return awaited<T>(queue_, {"dot", {access(x), access(y)}, flops<T>(1, x.size)},
                    [&](T& result) { kernels_.dot(op, x, y, result); });
}

template <Scalar T>
Real<T> Blas<T>::nrm2(VectorIn x) {
  if (x.size == 0) return 0;
  if (x.stride == 0) return std::sqrt(static_cast<Real<T>>(x.size)) * nrm2({x.data, 1, 1});
  return awaited<Real<T>>(queue_, {"nrm2", {access(x)}},
                          [&](Real<T>& result) { kernels_.nrm2(x.ascending(), result); });
}

template <Scalar T>
Real<T> Blas<T>::asum(VectorIn x) {
  if (x.size == 0) return 0;
  return awaited<Real<T>>(queue_, {"asum", {access(x)}},
                          [&](Real<T>& result) { kernels_.asum(x, result); });
}

template <Scalar T>
Index Blas<T>::iamax(VectorIn x) {
  return position_in(x, queue_, "iamax", [&](Index& result) { kernels_.iamax(x, result); });
}

template <Scalar T>
Index Blas<T>::iamin(VectorIn x) {
  return position_in(x, queue_, "iamin", [&](Index& result) { kernels_.iamin(x, result); });
}

template <Scalar T>
void Blas<T>::gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) {
  if (a.empty()) return;
  if (alpha == T{0}) return beta == T{0} ? clear(y.footprint()) : scal(beta, y);
  observed(&queue_, {"gemv", {a, access(x), access(y)}, flops<T>(entries(a))},
           [&] { kernels_.gemv(op, alpha, a, x, beta, y); });
}

template <Scalar T>
void Blas<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  if (c.empty()) return;
  if (alpha == T{0} || a.empty()) {
    if (beta == T{1}) return;
    op_a = op_b = Op::none;
    alpha = T{0};
    a = no_columns(c);
    b = c.top(0);
  }
  observed(&queue_, {"gemm", {a, b, c}, flops<T>(entries(c), depth_of(op_a, a))},
           [&] { kernels_.gemm(op_a, op_b, alpha, a, b, beta, c); });
}

// Only the device knows where the members are, so observers learn of no operands.
template <Scalar T>
void Blas<T>::gemv_batched(Op op, T alpha, Batch<const T> a, VectorBatch<const T> x, T beta,
                           VectorBatch<T> y) {
  if (x.size == 0 || y.footprint().empty()) return;
  if (alpha == T{0}) return scale(beta, y.footprint());
  observed(&queue_, {"batched gemv", {}, a.count() * flops<T>(a.rows(), a.cols())},
           [&] { kernels_.gemv_batched(op, alpha, a, x, beta, y); });
}

template <Scalar T>
void Blas<T>::gemm_batched(Op op_a, Op op_b, T alpha, Batch<const T> a, Batch<const T> b, T beta,
                           Batch<T> c) {
  if (c.empty()) return;
  if (alpha == T{0} || a.empty()) return scale(beta, c);
  const Index depth = op_a == Op::none ? a.cols() : a.rows();
  observed(&queue_, {"batched gemm", {}, c.count() * flops<T>(c.rows(), depth * c.cols())},
           [&] { kernels_.gemm_batched(op_a, op_b, alpha, a, b, beta, c); });
}

template <Scalar T>
void Blas<T>::syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) {
  if (c.empty()) return;
  if (alpha == T{0} || a.empty()) {
    if (beta == T{1}) return;
    op = Op::none;
    alpha = T{0};
    a = no_columns(c);
  }
  observed(&queue_, {"syrk", {a, c}, flops<T>(entries(c) / 2, depth_of(op, a))},
           [&] { kernels_.syrk(uplo, op, alpha, a, beta, c); });
}

template <Scalar T>
void Blas<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  if (c.empty()) return;
  if (alpha == 0 || a.empty()) {
    if (beta == 1) return;
    op = Op::none;
    alpha = 0;
    a = no_columns(c);
  }
  observed(&queue_, {"herk", {a, c}, flops<T>(entries(c) / 2, depth_of(op, a))},
           [&] { kernels_.herk(uplo, op, alpha, a, beta, c); });
}

template <Scalar T>
void Blas<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  if (b.empty() || alpha == T{0}) return clear(b);
  observed(&queue_, {"trmm", {a, b}, flops<T>(entries(b) / 2, a.rows())},
           [&] { kernels_.trmm(side, uplo, op, diag, alpha, a, b); });
}

template <Scalar T>
void Blas<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  if (b.empty() || alpha == T{0}) return clear(b);
  observed(&queue_, {"trsm", {a, b}, flops<T>(entries(b) / 2, a.rows())},
           [&] { kernels_.trsm(side, uplo, op, diag, alpha, a, b); });
}

template <Scalar T>
void Blas<T>::geadd(T alpha, In a, Out b) {
  if (b.empty() || alpha == T{0}) return;
  observed(&queue_, {"geadd", {a, b}, flops<T>(entries(b))}, [&] { kernels_.geadd(alpha, a, b); });
}

template <Scalar T>
void Blas<T>::transpose_in_place(Op op, Out a) {
  if (a.empty()) return;
  observed(&queue_, {"transpose", {a}}, [&] { kernels_.transpose_in_place(op, a); });
}

template <Scalar T>
void Blas<T>::symmetrize(Uplo given, Out a) {
  if (a.empty()) return;
  observed(&queue_, {"symmetrize", {a}}, [&] { kernels_.symmetrize(given, a); });
}

template <Scalar T>
void Blas<T>::set_bytes(std::byte value, DeviceView<std::byte> bytes) {
  if (bytes.empty()) return;
  observed(&queue_, {"memset", {bytes}}, [&] { kernels_.set_bytes(value, bytes); });
}

template <Scalar T>
Real<T> Blas<T>::norm(Norm kind, In a, DeviceView<Real<T>> work) {
  if (a.empty()) return 0;
  work = work.top(std::min(work.rows(), kNormWork));
  return awaited<Real<T>>(queue_, {"norm", {a, work}},
                          [&](Real<T>& result) { kernels_.norm(kind, a, work, result); });
}

#define TEPHRA_INSTANTIATE(T) template class Blas<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
