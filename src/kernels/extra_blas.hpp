// The rest of the reference BLAS, and some utilities, which few algorithms need. The rules of
// Blas apply. For a real T, Hermitian means symmetric.
#pragma once

#include <array>
#include <vector>

#include "kernels/blas.hpp"

namespace tephra {

template <Scalar T>
class ExtraBlas : public KernelFamily<ExtraBlas<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;
  using ModifiedRotation = std::array<Real<T>, 5>;

  static constexpr const char* kName = "remaining BLAS";

  using KernelFamily<ExtraBlas>::KernelFamily;

  void rot(VectorOut x, VectorOut y, Real<T> c, T s) {
    this->run(x.footprint(), {"rot", {x.footprint(), y.footprint()}}, [&] { do_rot(x, y, c, s); });
  }

  // Only for a real T.
  void rotm(VectorOut x, VectorOut y, const ModifiedRotation& h) {
    this->run(x.footprint(), {"rotm", {x.footprint(), y.footprint()}}, [&] { do_rotm(x, y, h); });
  }

  // A <- alpha x op(y) + A, where `op` is transpose or adjoint.
  void ger(Op op, T alpha, VectorIn x, VectorIn y, Out a) {
    if (alpha == T{0}) return;
    this->run(a, {"ger", {x.footprint(), y.footprint(), a}, flops<T>(entries(a))},
              [&] { do_ger(op, alpha, x, y, a); });
  }

  void hemv(Uplo uplo, T alpha, In a, VectorIn x, T beta, VectorOut y) {
    if (alpha == T{0}) return blas().gemv(Op::none, alpha, a, x, beta, y);
    this->run(a, {"hemv", {a, x.footprint(), y.footprint()}, flops<T>(entries(a))},
              [&] { do_hemv(uplo, alpha, a, x, beta, y); });
  }

  void her(Uplo uplo, Real<T> alpha, VectorIn x, Out a) {
    if (alpha == 0) return;
    this->run(a, {"her", {x.footprint(), a}, flops<T>(entries(a) / 2)},
              [&] { do_her(uplo, alpha, x, a); });
  }

  void her2(Uplo uplo, T alpha, VectorIn x, VectorIn y, Out a) {
    if (alpha == T{0}) return;
    this->run(a, {"her2", {x.footprint(), y.footprint(), a}, flops<T>(entries(a))},
              [&] { do_her2(uplo, alpha, x, y, a); });
  }

  void trmv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) {
    this->run(a, {"trmv", {a, x.footprint()}, flops<T>(entries(a) / 2)},
              [&] { do_trmv(uplo, op, diag, a, x); });
  }

  void trsv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) {
    this->run(a, {"trsv", {a, x.footprint()}, flops<T>(entries(a) / 2)},
              [&] { do_trsv(uplo, op, diag, a, x); });
  }

  // A equals mirror(A), where `mirror` is transpose for symm and adjoint for hemm.
  void symm(Op mirror, Side side, Uplo uplo, T alpha, In a, In b, T beta, Out c) {
    if (alpha == T{0}) return blas().gemm(Op::none, Op::none, alpha, a, b, beta, c);
    this->run(c, {"symm", {a, b, c}, flops<T>(entries(c), a.rows())},
              [&] { do_symm(mirror, side, uplo, alpha, a, b, beta, c); });
  }
  void hemm(Side side, Uplo uplo, T alpha, In a, In b, T beta, Out c) {
    symm(Op::adjoint, side, uplo, alpha, a, b, beta, c);
  }

  // With an adjoint `mirror` this is her2k, whose beta is real.
  void syr2k(Op mirror, Uplo uplo, Op op, T alpha, In a, In b, T beta, Out c) {
    if (alpha == T{0} || a.empty()) {
      return mirror == Op::adjoint ? blas().herk(uplo, op, 0, a, std::real(beta), c)
                                   : blas().syrk(uplo, op, T{0}, a, beta, c);
    }
    this->run(c, {"syr2k", {a, b, c}, flops<T>(entries(a), c.rows())},
              [&] { do_syr2k(mirror, uplo, op, alpha, a, b, beta, c); });
  }

  void scale(Part part, Real<T> factor, Out a) {
    if (factor != 1) this->run(a, {"scale", {a}}, [&] { do_scale(part, factor, a); });
  }

  // For each j in turn, swaps column first + j with column others[j].
  void swap_columns(Index first, const std::vector<int>& others, Out a) {
    this->run(a, {"swap columns", {a}}, [&] { do_swap_columns(first, others, a); });
  }

  // As Blas::norm, of the Hermitian matrix that has this triangle.
  Real<T> hermitian_norm(Norm kind, Uplo uplo, In a, DeviceView<Real<T>> work) {
    if (a.empty()) return 0;
    Real<T> result = 0;
    observed(&this->queue(), {"norm", {a, work}},
             [&] { do_hermitian_norm(kind, uplo, a, work, result); });
    this->queue().sync();
    return result;
  }

 private:
  Blas<T>& blas() const { return Blas<T>::on(this->queue()); }

  virtual void do_rot(VectorOut x, VectorOut y, Real<T> c, T s) = 0;
  virtual void do_rotm(VectorOut x, VectorOut y, const ModifiedRotation& h) = 0;
  virtual void do_ger(Op op, T alpha, VectorIn x, VectorIn y, Out a) = 0;
  virtual void do_hemv(Uplo uplo, T alpha, In a, VectorIn x, T beta, VectorOut y) = 0;
  virtual void do_her(Uplo uplo, Real<T> alpha, VectorIn x, Out a) = 0;
  virtual void do_her2(Uplo uplo, T alpha, VectorIn x, VectorIn y, Out a) = 0;
  virtual void do_trmv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) = 0;
  virtual void do_trsv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) = 0;
  virtual void do_symm(Op mirror, Side side, Uplo uplo, T alpha, In a, In b, T beta, Out c) = 0;
  virtual void do_syr2k(Op mirror, Uplo uplo, Op op, T alpha, In a, In b, T beta, Out c) = 0;
  virtual void do_scale(Part part, Real<T> factor, Out a) = 0;
  virtual void do_swap_columns(Index first, const std::vector<int>& others, Out a) = 0;
  virtual void do_hermitian_norm(Norm kind, Uplo uplo, In a, DeviceView<Real<T>> work,
                                 Real<T>& result) = 0;
};

}  // namespace tephra
