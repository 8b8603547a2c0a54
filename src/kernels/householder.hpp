// The kernels that make and apply Householder reflectors.
#pragma once

#include "kernels/blas.hpp"

namespace tephra {

template <Scalar T>
class HouseholderKernels : public KernelFamily<HouseholderKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  static constexpr const char* kName = "Householder";

  using KernelFamily<HouseholderKernels>::KernelFamily;

  // V <- the Householder vectors below A's diagonal, with their ones and zeros written out.
  void extract_reflectors(In a, Out v) {
    this->run(v, {"extract_reflectors", {a, v}}, [&] { do_extract_reflectors(a, v); });
  }

  // Scales each column by a power of two, which `factors` takes, so that reflectors can be applied
  // to it without overflow. The factor is 1 unless an entry exceeds reflection_limit.
  void shrink_columns(Out a, Out factors) {
    this->run(a, {"shrink_columns", {a, factors}}, [&] { do_shrink_columns(a, factors); });
  }

  // W <- op(T) W or W op(T), for the T of the block reflector I - V T V'; `op` is none or adjoint.
  // T is never formed: its inverse follows from tau and from the strictly lower triangle of
  // `gram`, which is V' V.
  void apply_t(Side side, Op op, In gram, In tau, Out w) {
    this->run(w, {"apply_t", {gram, tau, w}, flops<T>(entries(w) / 2, gram.rows())},
              [&] { do_apply_t(side, op, gram, tau, w); });
  }

  // C <- op(Q) C or C op(Q), for Q = I - V T V'. `w` is scratch, the shape of V' C or C V.
  void reflect(Side side, Op op, In v, In gram, In tau, Out c, Out w) {
    Blas<T>& blas = Blas<T>::on(this->queue());
    const bool left = side == Side::left;
    left ? blas.gemm(Op::adjoint, Op::none, T{1}, v, c, T{0}, w)
         : blas.gemm(Op::none, Op::none, T{1}, c, v, T{0}, w);
    apply_t(side, op, gram, tau, w);
    left ? blas.gemm(Op::none, Op::none, T{-1}, v, w, T{1}, c)
         : blas.gemm(Op::none, Op::adjoint, T{-1}, w, v, T{1}, c);
  }

  // A has a shape that an LU leaf could have.
  // Leaves LAPACK's form. Unless they are empty, `v` takes the extracted reflectors and `gram` the
  // strictly lower triangle of V' V, at least.
  void qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) {
    this->run(a, {"qr_leaf", {a, tau, v, gram, scratch}, 2 * elimination_flops(a)},
              [&] { do_qr_leaf(a, tau, v, gram, scratch); });
  }

 private:
  virtual void do_extract_reflectors(In a, Out v) = 0;
  virtual void do_shrink_columns(Out a, Out factors) = 0;
  virtual void do_apply_t(Side side, Op op, In gram, In tau, Out w) = 0;
  virtual void do_qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) = 0;
};

}  // namespace tephra
