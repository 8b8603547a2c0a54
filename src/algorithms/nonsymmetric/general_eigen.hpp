// The nonsymmetric eigenproblem on one device. A is scaled into range and balanced, reduced to a
// Hessenberg matrix, and taken to its Schur form Z T Z'. The eigenvectors are Z times those of T.
#pragma once

#include "algorithms/householder/reflectors.hpp"
#include "algorithms/nonsymmetric/nonsymmetric.hpp"
#include "algorithms/schur/schur.hpp"
#include "kernels/blas.hpp"
#include "kernels/nonsymmetric.hpp"

namespace tephra {

template <Scalar T>
class GeneralEigen {
 public:
  GeneralEigen(Context& context, Arena& arena, const Overrides& overrides, Index order,
               bool has_vectors);

  // Returns LAPACK's info. The eigenvalues are then there, and the rest is on the panel queue.
  Index run(const GeneralEigenProblem<T, Space::device>& problem);

 private:
  using R = Real<T>;

  Range balance(bool scales, DeviceView<const T> a);
  void reduce(Range active);
  void find_vectors(Side side, DeviceView<T> spare, DeviceView<T> vectors);

  Context& context_;
  Blas<T>& ops_;
  NonsymmetricKernels<T>& kernels_;
  Index width_;
  DeviceView<T> h_;  // the balanced matrix, which becomes T
  DeviceView<T> z_;
  DeviceView<T> tau_;
  DeviceView<R> norm_work_;
  Balancing balancing_;
  HostView<int> host_active_;
  HostView<std::complex<R>> values_;  // of the scaled matrix
  Bytes work_;
  Reflectors<T> q_;
  HessenbergQr<T> iteration_;
};

// Takes eigenvalues back from a matrix that was scaled by `factor`.
template <class R>
void unscale_eigenvalues(R factor, HostView<std::complex<R>> scaled,
                         HostView<std::complex<R>> values, bool keeps_pairs) {
  for (Index i = 0; i < values.rows(); ++i) {
    const std::complex<R> value = scaled(i);
    values(i) = value / factor;
    // The layout of the vectors depends on which values are pairs.
    if (keeps_pairs && value.imag() != 0 && values(i).imag() == 0)
      values(i).imag(std::copysign(std::numeric_limits<R>::denorm_min(), value.imag()));
  }
}

}  // namespace tephra
