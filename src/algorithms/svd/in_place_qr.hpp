// The QR of a tall matrix, or of the adjoint of a wide one, that leaves R elsewhere. The reflectors
// are then written out in the place of the matrix, so unlike in geqrf and ormqr no product needs a
// copy of them. That lets the SVD do with one copy of the matrix as its workspace.
#pragma once

#include "kernels/householder.hpp"
#include "runtime/arena.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// A matrix, which may be stored as its adjoint.
template <Scalar T>
struct Oriented {
  DeviceView<T> stored;
  bool is_adjoint = false;

  Index rows() const { return is_adjoint ? stored.cols() : stored.rows(); }
  Index cols() const { return is_adjoint ? stored.rows() : stored.cols(); }

  Oriented block(Range down, Range across) const {
    return {is_adjoint ? stored.block(across, down) : stored.block(down, across), is_adjoint};
  }
  Oriented rows(Range down) const { return block(down, {0, cols()}); }
};

// Without the padding of an arena's columns, which may be most of a short one.
template <Scalar T>
DeviceView<T> packed_matrix(Arena& arena, Index rows, Index cols) {
  return {arena.device<T>(rows * cols).data(), rows, cols, std::max<Index>(rows, 1)};
}

template <Scalar T>
class InPlaceQr {
 public:
  // Takes the memory of the results. The two steps take theirs apart, to use it in turn.
  InPlaceQr(Queue& queue, Arena& arena, const Overrides& overrides, Index rows, Index cols);
  void lay_out_factor(Arena& arena);
  void lay_out_apply(Arena& arena, Index cols);

  // The entries of A must be in the range that range_factor gives.
  void factor(DeviceView<T> a, DeviceView<T> r);

  // C <- Q' C.
  void apply_adjoint(Oriented<T> c) const;

  // C <- Q C, where C has only zeros from row `filled` on.
  void apply(Oriented<T> c, Index filled) const;

 private:
  void factor_panel(Range cols, DeviceView<T> r) const;
  void factor_leaf(Range cols, DeviceView<T> r) const;
  void update(Range reflectors, Range cols) const;
  void reflect(Op op, Range reflectors, Oriented<T> c, Index filled, DeviceView<T> products) const;
  void multiply(Oriented<T> v, Oriented<T> c, DeviceView<T> product) const;

  // These are for reflectors of one panel.
  Oriented<T> vectors(Range reflectors) const {
    return a_.block({reflectors.begin, a_.rows()}, reflectors);
  }
  DeviceView<T> gram(Range rows, Range cols) const {
    return gram_.block(rows.relative_to(rows.begin - rows.begin % width_), cols);
  }

  Blas<T>& ops_;
  HouseholderKernels<T>& kernels_;
  Oriented<T> a_;
  Index width_;  // of a panel
  Index leaf_;
  DeviceView<T> tau_;
  DeviceView<T> gram_;  // V' V of each panel, side by side
  DeviceView<T> factor_products_;
  DeviceView<T> leaf_copy_;  // of an adjoint
  DeviceView<T> leaf_scratch_;
  DeviceView<T> apply_products_;
};

}  // namespace tephra
