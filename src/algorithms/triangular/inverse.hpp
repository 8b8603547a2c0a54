// Inverses of triangles, by LAPACK's methods in recursive form, so that |I - inv(A) A| is as small
// as LAPACK's. No matrix is empty.
#pragma once

#include <array>

#include "algorithms/triangular/diagonal.hpp"
#include "runtime/resources.hpp"

namespace tephra {

// The order below which a triangle is inverted or squared in one piece.
inline Index triangle_block_size(Index order, const Overrides& overrides) {
  return overrides.block_size.value_or(std::clamp<Index>(round_up(order, 32), 32, 512));
}

// The strict part of a triangle is the whole triangle of a smaller block.
template <class T>
DeviceView<T> off_diagonal(Uplo uplo, DeviceView<T> a) {
  return uplo == Uplo::lower ? a.rows_from(1) : a.cols_from(1);
}

template <Scalar T>
class TriangularInverse {
 public:
  TriangularInverse() = default;
  TriangularInverse(Arena& arena, const Overrides& overrides, Uplo uplo, Index order);

  // Returns the 1-based column of the first zero on the diagonal, and then leaves A as it was.
  Index invert(Blas<T>& ops, Diag diag, DeviceView<T> a);

  // A <- U U' or L' L.
  void square(Blas<T>& ops, DeviceView<T> a) const;

 private:
  bool lower() const { return uplo_ == Uplo::lower; }
  std::array<DeviceView<T>, 3> split(DeviceView<T> a) const;
  void invert_by_halves(Blas<T>& ops, Diag diag, DeviceView<T> a) const;
  void invert_leaf(Blas<T>& ops, Diag diag, DeviceView<T> a) const;

  Uplo uplo_ = Uplo::lower;
  Index nb_ = 1;
  DeviceView<T> leaf_;
  DiagonalCheck<T> check_;
};

// Calls work(inverse, ops) with workspace for A, and returns its info.
template <Scalar T, class Work>
Index with_triangular_inverse(const Resources& resources, Uplo uplo, DeviceView<T> a, Work&& work) {
  return resources.run([&](DeviceGroup& group) {
    TriangularInverse<T> inverse;
    group.claim_workspace([&](Arenas& arenas) {
      inverse = {arenas[0], resources.overrides, uplo, a.rows()};
    });
    return info_from(work, inverse, Blas<T>::on(group[0].panel_queue()));
  });
}

template <Scalar T>
Index trtri(const Resources& resources, Uplo uplo, Diag diag, DeviceView<T> a) {
  return with_triangular_inverse(resources, uplo, a, [&](auto& inverse, Blas<T>& ops) {
    return inverse.invert(ops, diag, a);
  });
}

template <Scalar T>
void lauum(const Resources& resources, Uplo uplo, DeviceView<T> a) {
  with_triangular_inverse(resources, uplo, a,
                          [&](auto& inverse, Blas<T>& ops) { inverse.square(ops, a); });
}

}  // namespace tephra
