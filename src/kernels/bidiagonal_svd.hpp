// The singular value decomposition B = U S V' of a real upper bidiagonal matrix. B is its diagonal
// d, and e as tall as d, whose last entry is not used. Both stay as they are, and may have any
// scale. The values come in descending order. `info` takes 0, a positive number if an iteration did
// not converge, or kNotFinite, with which the results mean nothing.
#pragma once

#include "kernels/eigen.hpp"

namespace tephra {

template <Scalar T>
class BidiagonalSvdKernels : public KernelFamily<BidiagonalSvdKernels<T>> {
 public:
  using R = Real<T>;
  using In = DeviceView<const R>;

  static constexpr const char* kName = "bidiagonal SVD";

  using KernelFamily<BidiagonalSvdKernels>::KernelFamily;

  // `leaf` is the largest order that is not divided, or 0 to let the back end choose.
  virtual Index work_bytes(Index order, bool vectors, Index leaf) const = 0;

  // U and V are square, or empty if they are not wanted; `vectors` above is whether either is.
  // Without them each value is accurate beside itself, and with them beside the largest.
  void decompose(In d, In e, DeviceView<R> values, DeviceView<T> u, DeviceView<T> v, Index leaf,
                 IntsOut info, Bytes work) {
    const double cost = flops<R>(2.0 / 3 * d.rows() * (u.cols() + v.cols()), d.rows());
    this->run(d, {"bidiagonal_svd", {d, e, values, u, v, info, work}, cost},
              [&] { do_decompose(d, e, values, u, v, leaf, info, work); });
  }

 private:
  virtual void do_decompose(In d, In e, DeviceView<R> values, DeviceView<T> u, DeviceView<T> v,
                            Index leaf, IntsOut info, Bytes work) = 0;
};

}  // namespace tephra
