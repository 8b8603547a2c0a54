// The steps of the nonsymmetric eigenproblem before and after the QR iteration. Entries must be
// finite, and in the range that range_factor gives. Only the library's own queues run them.
#pragma once

#include "core/balancing.hpp"
#include "kernels/eigen.hpp"

namespace tephra {

template <Scalar T>
class NonsymmetricKernels : public KernelFamily<NonsymmetricKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Values = HostView<const std::complex<Real<T>>>;

  static constexpr const char* kName = "nonsymmetric eigenproblems";

  using KernelFamily<NonsymmetricKernels>::KernelFamily;

  virtual Index balance_bytes(Index order) const = 0;
  virtual Index hessenberg_bytes(Index order, Index width) const = 0;

  // B <- A, permuted to isolate eigenvalues. With `scales`, the norm of each other row also comes
  // near that of its column.
  void balance(bool scales, In a, Out b, Balancing how, Bytes work) {
    this->run(a, {"balance", {a, b, how.order, how.exponents, how.active, work}},
              [&] { do_balance(scales, a, b, how, work); });
  }

  // Leaves the form of LAPACK's gehrd, and writes only the tau of the active columns but the last.
  // A panel has `width` columns, at most kBand.
  void to_hessenberg(Out a, Range active, Index width, Out tau, Bytes work) {
    if (active.size() < 2) return;
    const double count = flops<T>(5 * entries(a.block(active, active)) / 3, active.size());
    this->run(a, {"to_hessenberg", {a, tau, work}, count},
              [&] { do_to_hessenberg(a, active, width, tau, work); });
  }

  // X <- the eigenvectors of a Schur form, which is left as it was. They have moderate sizes, and
  // make an upper triangle on the right and a lower one on the left. A conjugate pair takes two
  // columns, as in geev. The eigenvalues are read before the call returns.
  void triangular_vectors(Side side, Out t, Values values, Out x) {
    this->run(t, {"triangular_vectors", {t, x}, flops<T>(entries(t) / 6, t.rows())},
              [&] { do_triangular_vectors(side, t, values, x); });
  }

  // Takes vectors of B to those of A. Unless T is empty, they are eigenvectors, and get norm 1 and
  // a real largest entry. T is the Schur form, which shows the pairs.
  void unbalance(Side side, Balancing how, In t, In from, Out to) {
    this->run(to, {"unbalance", {IntsIn(how.order), IntsIn(how.exponents), t, from, to}},
              [&] { do_unbalance(side, how, t, from, to); });
  }

 private:
  virtual void do_balance(bool scales, In a, Out b, Balancing how, Bytes work) = 0;
  virtual void do_to_hessenberg(Out a, Range active, Index width, Out tau, Bytes work) = 0;
  virtual void do_triangular_vectors(Side side, Out t, Values values, Out x) = 0;
  virtual void do_unbalance(Side side, Balancing how, In t, In from, Out to) = 0;
};

}  // namespace tephra
