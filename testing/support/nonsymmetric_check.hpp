// Test ratios for the eigenproblems of square matrices that are not empty. They are formed in
// complex double precision, and `epsilon` is that of the results. Norms are 1-norms.
#pragma once

#include "support/matrix.hpp"

namespace tephra::support {

class NonsymmetricCheck {
 public:
  using Number = std::complex<double>;
  using View = HostView<const Number>;

  NonsymmetricCheck(View a, double epsilon);

  // Eigenvalues may be ill conditioned, so this is a backward error over n |A| eps. It compares the
  // sums of the values and of their squares with the traces of A and A A. If no vectors vouch for
  // them, up to full_check_limit it also finds how far A is from a matrix that has each value.
  double values(View w, bool are_alone) const;

  // |A V - V W| / (n |A| |V| eps), or for left vectors the same with the adjoints of A and W.
  double vectors(View w, View v, bool are_left) const;

  // How far any vector is from norm 1 and a real largest entry, over n eps.
  double normalization(View v) const;

  // |A Q - Q B| / (n |A| eps). Without a Q, the difference of the Frobenius norms of A and B.
  double similarity(View b, View q) const;

  // |I - Q'Q| / (n eps).
  double orthogonality(View q) const;

 private:
  Matrix<Number> scaled(View x) const;
  double ratio(double residual, double norm) const;
  double distance_to_singular(View w) const;

  Index n_;
  double epsilon_;
  double factor_;  // a power of two that takes A's largest entry near 1
  Matrix<Number> a_;
  double norm_;
};

}  // namespace tephra::support
