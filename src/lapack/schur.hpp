// Typed calls of LAPACK for the windows of the QR iteration. No matrix is empty.
#pragma once

#include "core/view.hpp"

namespace tephra {

template <Scalar T>
struct SchurLapack {
  using Out = HostView<T>;

  // Turns a Hessenberg matrix into Z' H Z, in Schur form, and stores Z. Returns the number of
  // leading rows that did not converge.
  static Index hseqr(Out h, Out z);

  // Moves the diagonal block at row `from` up to row `to`, and updates Z. Returns false if it
  // stopped on the way, at a swap that would have been inaccurate.
  static bool trexc(Out t, Out z, Index from, Index to);

  // Reduces the leading `order` rows and columns of A to Hessenberg form, with zeros below. The
  // transformation leaves the first row and column out; C takes it in its first order - 1 columns.
  static void restore_hessenberg(Out a, Index order, Out c);
};

}  // namespace tephra
