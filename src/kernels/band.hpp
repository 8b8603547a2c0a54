// The kernels that take a Hermitian matrix to a band and on to a tridiagonal, and its eigenvectors
// back. `tiles` has a column for each of the ChaseTiles. Only the library's own queues run them.
#pragma once

#include "kernels/eigen.hpp"

namespace tephra {

template <Scalar T>
class BandKernels : public KernelFamily<BandKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  static constexpr const char* kName = "band";

  using KernelFamily<BandKernels>::KernelFamily;

  virtual Index chase_bytes(Index order) const = 0;
  virtual Index apply_chase_bytes(Index order, Index cols) const = 0;

  // Reverses the order of the rows and columns of an upper triangle, which keeps its eigenvalues.
  void reverse_upper(Out a) {
    this->run(a, {"reverse", {a}}, [&] { do_reverse_upper(a); });
  }

  // Y <- A V + X C, where A is Hermitian and V has at most kBand columns.
  void hermitian_product(Uplo uplo, In a, In v, In x, In c, Out y) {
    this->run(y, {"hemm", {a, v, x, c, y}, flops<T>(entries(y), a.cols() + x.cols())},
              [&] { do_hermitian_product(uplo, a, v, x, c, y); });
  }

  // C <- C - X Y', a Hermitian product, on the leading columns (lower) or rows (upper) of a
  // triangle.
  void hermitian_update(Uplo uplo, In x, In y, Out c) {
    const Index order = std::min(c.rows(), c.cols());
    const double written = entries(c) - entries(c.block(0, 0, order, order)) / 2;
    if (x.empty()) return;
    this->run(c, {"her2k", {x, y, c}, flops<T>(written, x.cols())},
              [&] { do_hermitian_update(uplo, x, y, c); });
  }

  // T <- Q' B Q, where B is the band of A with `width` diagonals on each side. Unless `tiles` is
  // empty, it takes the vectors and the tau of Q. It must start as zeros.
  void chase(Uplo uplo, Index width, In a, Tridiagonals<Real<T>> t, Out tiles, Bytes work) {
    this->run(a, {"chase", {a, t.d, t.e, tiles, work}, flops<T>(3 * entries(a), kBand)},
              [&] { do_chase(uplo, width, a, t, tiles, work); });
  }

  // Z <- Q Z. Z is an arena's matrix, with zeros below the last row up to a multiple of kBand.
  void apply_chase(Out tiles, Out z, Bytes work) {
    this->run(z, {"apply_chase", {tiles, z, work}, flops<T>(entries(z), z.rows())},
              [&] { do_apply_chase(tiles, z, work); });
  }

 private:
  virtual void do_reverse_upper(Out a) = 0;
  virtual void do_hermitian_product(Uplo uplo, In a, In v, In x, In c, Out y) = 0;
  virtual void do_hermitian_update(Uplo uplo, In x, In y, Out c) = 0;
  virtual void do_chase(Uplo uplo, Index width, In a, Tridiagonals<Real<T>> t, Out tiles,
                        Bytes work) = 0;
  virtual void do_apply_chase(Out tiles, Out z, Bytes work) = 0;
};

}  // namespace tephra
