// Products, solves and utilities on every member of a batch. No batched kernel waits, allocates or
// keeps scratch memory, so threads and CUDA graphs may share a queue. Only the device knows where
// the members are, so observers learn of no operands.
#pragma once

#include <cstdlib>

#include "core/batch.hpp"
#include "core/vector_view.hpp"
#include "kernels/family.hpp"

namespace tephra {

// Listed vectors, each of which is laid out as a VectorView is.
template <class T>
struct VectorBatch {
  T* const* list;
  Index count;
  Index size;
  Index stride;

  // The memory that they occupy, as rows.
  Batch<T> footprint() const { return Batch<T>::listed(list, 1, size, std::abs(stride), count); }

  // This reads device memory.
  VectorView<T> operator[](Index member) const { return {list[member], size, stride}; }
};

template <Scalar T>
class BatchedBlas : public KernelFamily<BatchedBlas<T>> {
 public:
  using In = Batch<const T>;
  using Out = Batch<T>;

  static constexpr const char* kName = "batched BLAS";

  using KernelFamily<BatchedBlas>::KernelFamily;

  // These two take whole members. Those of a gemv are listed, and those of a gemm are all listed or
  // all strided.
  void gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta, VectorBatch<T> y) {
    if (x.size == 0) return;
    if (alpha == T{0}) return scale(beta, y.footprint());
    this->run(y.footprint(), {"batched gemv", {}, a.count() * flops<T>(a.rows(), a.cols())},
              [&] { do_gemv(op, alpha, a, x, beta, y); });
  }

  void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
    if (alpha == T{0} || a.empty()) return scale(beta, c);
    const Index depth = op_a == Op::none ? a.cols() : a.rows();
    this->run(c, {"batched gemm", {}, c.count() * flops<T>(c.rows(), depth * c.cols())},
              [&] { do_gemm(op_a, op_b, alpha, a, b, beta, c); });
  }

  // C <- C - op(A) op(B) on a part of C. At most one operand is transposed.
  void subtract_product(Part part, Op op_a, Op op_b, In a, In b, Out c) {
    this->run(a.empty() ? a : In(c), {"batched product", {}},
              [&] { do_subtract_product(part, op_a, op_b, a, b, c); });
  }

  // B <- inv(op(A)) B or B inv(op(A)).
  void trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
    this->run(b, {"batched trsm", {}}, [&] { do_trsm(side, uplo, op, diag, a, b); });
  }

  void swap_lines(const Swaps& swaps, Out a) {
    if (!swaps.pivots.empty())
      this->run(a, {"batched swaps", {}}, [&] { do_swap_lines(swaps, a); });
  }

  // A <- alpha A + shift I. If alpha is 0, A is not read.
  void scale_and_shift(T alpha, T shift, Out a) {
    this->run(a, {"batched scaling", {}}, [&] { do_scale_and_shift(alpha, shift, a); });
  }

  // Each info takes the 1-based column of its member's first zero or NaN on the diagonal, or 0.
  void check_diagonals(In a, BatchInt* info) {
    if (a.count() == 0) return;
    observed(&this->queue(), {"batched info", {}}, [&] { do_check_diagonals(a, info); });
  }

  // list[i] <- first + i stride_bytes.
  void list_pointers(void** list, void* first, Index stride_bytes, Index count) {
    if (count == 0) return;
    observed(&this->queue(), {"set_pointer", {}},
             [&] { do_list_pointers(list, first, stride_bytes, count); });
  }

  // to[i] <- from[i] + bytes.
  void displace_pointers(void* const* from, Index bytes, void** to, Index count) {
    if (count == 0) return;
    observed(&this->queue(), {"displace_pointers", {}},
             [&] { do_displace_pointers(from, bytes, to, count); });
  }

 private:
  void scale(T beta, Out c) {
    if (beta != T{1}) scale_and_shift(beta, T{0}, c);
  }

  virtual void do_gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta, VectorBatch<T> y) = 0;
  virtual void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) = 0;
  virtual void do_subtract_product(Part part, Op op_a, Op op_b, In a, In b, Out c) = 0;
  virtual void do_trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) = 0;
  virtual void do_swap_lines(const Swaps& swaps, Out a) = 0;
  virtual void do_scale_and_shift(T alpha, T shift, Out a) = 0;
  virtual void do_check_diagonals(In a, BatchInt* info) = 0;
  virtual void do_list_pointers(void** list, void* first, Index stride_bytes, Index count) = 0;
  virtual void do_displace_pointers(void* const* from, Index bytes, void** to, Index count) = 0;
};

}  // namespace tephra
