#include "algorithms/triangular/inverse.hpp"

namespace tephra {

template <Scalar T>
TriangularInverse<T>::TriangularInverse(Arena& arena, const Overrides& overrides, Uplo uplo,
                                        Index order)
    : uplo_(uplo),
      nb_(triangle_block_size(order, overrides)),
      leaf_(arena.device<T>(std::min(nb_, order), std::min(nb_, order))),
      check_(arena, order) {}

template <Scalar T>
Index TriangularInverse<T>::invert(Blas<T>& ops, Diag diag, DeviceView<T> a) {
  const Index info = diag == Diag::unit ? 0 : check_.first_zero_in(ops, a);
  if (info == 0) invert_by_halves(ops, diag, a);
  return info;
}

template <Scalar T>
void TriangularInverse<T>::square(Blas<T>& ops, DeviceView<T> a) const {
  const Op inner = lower() ? Op::adjoint : Op::none;
  if (a.rows() <= nb_) {
    const auto full = leaf_.block(0, 0, a.rows(), a.cols());
    ops.fill(Part::all, T{0}, T{0}, full);
    ops.copy(part_of(uplo_), a, full);
    return ops.herk(uplo_, inner, 1, full, 0, a);
  }
  const auto [a11, coupling, a22] = split(a);
  square(ops, a11);
  ops.herk(uplo_, inner, 1, coupling, 1, a11);
  ops.trmm(lower() ? Side::left : Side::right, uplo_, Op::adjoint, Diag::non_unit, T{1}, a22,
           coupling);
  square(ops, a22);
}

template <Scalar T>
std::array<DeviceView<T>, 3> TriangularInverse<T>::split(DeviceView<T> a) const {
  const auto [first, second] = Range{0, a.rows()}.halves(nb_);
  return {a.block(first, first), lower() ? a.block(second, first) : a.block(first, second),
          a.block(second, second)};
}

// X12 = -X11 U12 inv(U22), or X21 = -X22 L21 inv(L11): a product with the inverse on the left,
// and a solve with the original on the right.
template <Scalar T>
void TriangularInverse<T>::invert_by_halves(Blas<T>& ops, Diag diag, DeviceView<T> a) const {
  if (a.rows() <= nb_) return invert_leaf(ops, diag, a);
  const auto [a11, coupling, a22] = split(a);
  const auto [left, right] = lower() ? std::pair(a22, a11) : std::pair(a11, a22);
  invert_by_halves(ops, diag, left);
  ops.trmm(Side::left, uplo_, Op::none, diag, T{-1}, left, coupling);
  ops.trsm(Side::right, uplo_, Op::none, diag, right, coupling);
  invert_by_halves(ops, diag, right);
}

template <Scalar T>
void TriangularInverse<T>::invert_leaf(Blas<T>& ops, Diag diag, DeviceView<T> a) const {
  const auto x = leaf_.block(0, 0, a.rows(), a.cols());
  ops.fill(Part::all, T{0}, T{1}, x);
  ops.trsm(Side::right, uplo_, Op::none, diag, a, x);
  if (diag == Diag::non_unit) return ops.copy(part_of(uplo_), x, a);
  ops.copy(part_of(uplo_), off_diagonal(uplo_, x), off_diagonal(uplo_, a));
}

#define TEPHRA_INSTANTIATE(T) template class TriangularInverse<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
