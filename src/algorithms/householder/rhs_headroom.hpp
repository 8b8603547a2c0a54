// Keeps a matrix away from overflow while reflectors are applied to it.
#pragma once

#include "core/headroom.hpp"
#include "kernels/blas.hpp"
#include "runtime/arena.hpp"

namespace tephra {

template <Scalar T>
void scale_matrix(Blas<T>& ops, Real<T> factor, DeviceView<T> a) {
  if (factor == 1) return;
  for (Index j = 0; j < a.cols(); ++j) {
    ops.scal_by_real(factor, {a.cols_from(j).data(), a.rows(), 1});
  }
}

template <Scalar T>
class Headroom {
 public:
  Headroom() = default;
  Headroom(Arena& arena, DeviceView<T> c)
      : c_(c), work_(arena.device<Real<T>>(std::min(c.rows() * c.cols(), kNormWork))) {}

  // Calls work(), which is linear in C. Reflectors of this length need the room.
  template <class Work>
  void around(Blas<T>& ops, Index length, Work&& work) const {
    const Real<T> factor =
        shrink_factor(ops.norm(Norm::max, c_, work_), reflection_limit<Real<T>>(length));
    scale_matrix(ops, factor, c_);
    work();
    scale_matrix(ops, 1 / factor, c_);
  }

 private:
  DeviceView<T> c_;
  DeviceView<Real<T>> work_;
};

}  // namespace tephra
