// The aggressive early deflation of Braman, Byers and Mathias, on the CPU.
#pragma once

#include "core/view.hpp"

namespace tephra {

// |re| + |im|.
template <Scalar T>
Real<T> entry_size(T x) {
  return std::abs(std::real(x)) + std::abs(std::imag(x));
}

// Rows of a window, from the top: those that LAPACK could not solve, those whose eigenvalues can
// serve as shifts, and those that have deflated.
struct WindowRows {
  Range unsolved;
  Range shifts;
  Range deflated;
};

// `bordered` is a trailing window of a Hessenberg matrix, with the column on its left and a spare
// row above. It becomes V' H V, again of Hessenberg form, with the deflated rows in Schur form and
// split off; if there are none, it is spoiled. `values` takes the eigenvalue of each solved row. An
// entry up to `tiny` counts as zero.
template <Scalar T>
WindowRows deflate_early(HostView<T> bordered, HostView<T> v, Real<T> tiny,
                         HostView<std::complex<Real<T>>> values);

}  // namespace tephra
