// The kernels that take a matrix to a real upper bidiagonal B = Q' A P, in one stage or from a
// band. Their entries must be in the range that range_factor gives. Only the library's own queues
// run them.
#pragma once

#include "core/bidiagonal.hpp"
#include "kernels/eigen.hpp"

namespace tephra {

template <Scalar T>
class BidiagonalizationKernels : public KernelFamily<BidiagonalizationKernels<T>> {
 public:
  using R = Real<T>;
  using Out = DeviceView<T>;

  static constexpr const char* kName = "bidiagonalization";

  using KernelFamily<BidiagonalizationKernels>::KernelFamily;

  // Whether `bidiagonalize` is quicker than the way through a band. It takes any order.
  virtual bool prefers_one_stage(Index order) const = 0;

  virtual Index bidiagonalize_bytes(Index rows, Index cols, Index width) const = 0;
  virtual Index chase_bytes(Index order) const = 0;

  // Leaves the form of LAPACK's gebrd. A is not wide, and a panel has `width` columns, at most
  // kBand.
  void bidiagonalize(Out a, Index width, Bidiagonal<R> b, BothSides<Out> tau, Bytes work) {
    this->run(a, {"bidiagonalize", {a, b.d, b.e, tau.q, tau.p, work}, 4 * elimination_flops(a)},
              [&] { do_bidiagonalize(a, width, b, tau, work); });
  }

  // The same for the band of a square A that has `width` diagonals above a real one. Each of
  // `tiles` is empty, or is as for BandKernels::chase.
  void chase(Index width, DeviceView<const T> a, Bidiagonal<R> b, BothSides<Out> tiles,
             Bytes work) {
    this->run(a, {"chase", {a, b.d, b.e, tiles.q, tiles.p, work}, flops<T>(4 * entries(a), kBand)},
              [&] { do_chase(width, a, b, tiles, work); });
  }

  // A <- inv(diag(divisors)) A.
  void divide_rows(DeviceView<const R> divisors, Out a) {
    this->run(a, {"divide_rows", {divisors, a}}, [&] { do_divide_rows(divisors, a); });
  }

 private:
  virtual void do_bidiagonalize(Out a, Index width, Bidiagonal<R> b, BothSides<Out> tau,
                                Bytes work) = 0;
  virtual void do_chase(Index width, DeviceView<const T> a, Bidiagonal<R> b, BothSides<Out> tiles,
                        Bytes work) = 0;
  virtual void do_divide_rows(DeviceView<const R> divisors, Out a) = 0;
};

}  // namespace tephra
