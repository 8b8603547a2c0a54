// The aggressive early deflation of Braman, Byers and Mathias, on the CPU.
#pragma once

#include "algorithms/schur/window_qr.hpp"

namespace tephra {

template <Scalar T>
class EarlyDeflation {
 public:
  using R = Real<T>;
  using Values = WindowQr<T>::Values;

  // H is a trailing window of a Hessenberg matrix, and `link` the entry left of its first row.
  // `values` takes the eigenvalues of the rows that deflate, and rubbish in the others.
  EarlyDeflation(HostView<const T> h, T link, R tiny, Values values);

  // The number of rows at the bottom that have deflated.
  Index deflated() const { return qr_.t().rows() - end_; }

  // The window's other eigenvalues, those nearest to deflating first.
  Shifts<R> shifts() const;

  // Comes last. H becomes V' H V, again of Hessenberg form, with the deflated rows in Schur form
  // and split off. If `h` has one more column, that is the link's.
  void store(HostView<T> h, HostView<T> v);

 private:
  WindowQr<T> qr_;
  T link_;
  R tiny_;
  Values values_;
  Index end_;  // of the rows that stay
};

}  // namespace tephra
