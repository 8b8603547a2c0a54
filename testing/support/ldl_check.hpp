// LDL factors in LAPACK's format, held on the host, whoever computed them. Empty `pivots` mean
// L D L' or U' D U with a diagonal D.
#pragma once

#include <array>
#include <vector>

#include "support/check.hpp"
#include "support/matrix.hpp"

namespace tephra::support {

// The same factors as P A P' = L D L'.
template <Scalar T>
class UnpackedLdl {
 public:
  UnpackedLdl(Uplo uplo, HostView<const T> factors, std::span<const int> pivots);

  // Whether the pivots are possible. Nothing else means anything if they are not.
  bool is_valid() const { return is_valid_; }

  // What LAPACK's info would be.
  Index info() const { return info_; }

  // |A - P' L D L' P| / (n |A| eps), where `a` has both triangles.
  double ratio(HostView<const T> a, Method method = Method::automatic) const;

  // The eigenvalues of D, which have the signs of A's and the same product.
  std::vector<long double> eigenvalues() const;

  // The numbers of positive, negative and zero ones.
  std::array<Index, 3> inertia() const;

 private:
  void subtract_product(HostView<const T> x, HostView<T> from) const;

  Matrix<T> l_;
  std::vector<T> diagonal_;
  std::vector<T> subdiagonal_;
  std::vector<Index> rows_;  // of A, for each row of L
  bool is_valid_ = true;
  Index info_ = 0;
};

}  // namespace tephra::support
