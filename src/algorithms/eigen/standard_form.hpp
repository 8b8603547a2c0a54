// Turns a generalized Hermitian eigenproblem into a standard one, given B = L L'. If the upper
// triangles are stored, L is U'. L is never inverted.
#pragma once

#include "kernels/band.hpp"
#include "kernels/blas.hpp"
#include "runtime/arena.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// A x = lambda B x, A B x = lambda x, or B A x = lambda x. The values are LAPACK's itype.
enum class Pencil { ax_bx = 1, abx = 2, bax = 3 };

// Takes eigenvectors of the standard problem to those of the pencil. `ops` is a Blas or a Lapack.
template <Scalar T, Space S, class Operations>
void to_pencil_vectors(Operations&& ops, Pencil pencil, Uplo uplo, View<const T, S> factor,
                       View<T, S> z) {
  const Op op = (pencil == Pencil::bax) == (uplo == Uplo::lower) ? Op::none : Op::adjoint;
  if (pencil == Pencil::bax) return ops.trmm(Side::left, uplo, op, Diag::non_unit, T{1}, factor, z);
  ops.trsm(Side::left, uplo, op, Diag::non_unit, factor, z);
}

template <Scalar T>
class StandardForm {
 public:
  StandardForm(Queue& queue, Arena& arena, const Overrides& overrides, Pencil pencil, Uplo uplo,
               Index order);

  // A <- inv(L) A inv(L)' for ax_bx, and otherwise L' A L. Only the triangles are touched.
  void run(DeviceView<T> a, DeviceView<const T> factor);

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  bool lower() const { return uplo_ == Uplo::lower; }
  Op of_l(Op op) const { return lower() == (op == Op::none) ? Op::none : Op::adjoint; }

  void divide(Out a, In l, Range cols);
  void multiply(Out a, In l, Range cols);
  void solve_rows(Out a, In l, Range rows);

  Out load_diagonal(In stored);
  Out store_diagonal(Out whole, Out stored);
  Out load_panel(In a, In l, Range rows, Range cols);
  void update(In diagonal, Out rest);
  void store_panel(In panel, Out a, Range rows, Range cols);
  Out panel(int place, Index rows, Index cols) const {
    return panels_.block(0, place * cols, rows, cols);
  }

  Blas<T>& ops_;
  BandKernels<T>& products_;
  Pencil pencil_;
  Uplo uplo_;
  Index width_;
  Out diagonal_;
  Out mean_;
  Out panels_;  // (X W X H), as `update` names them
};

}  // namespace tephra
