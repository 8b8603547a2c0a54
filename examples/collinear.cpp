// A regression whose third column is the sum of the other two, so that many coefficients fit alike.
#include <cstdio>
#include <magma/magma.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  // Hours of lectures, hours of practice, and their total.
  const magma::HostMatrix<double> hours{{1, 2, 3}, {2, 1, 3}, {3, 4, 7}, {4, 2, 6}, {5, 5, 10}};
  const magma::HostVector<double> scores{21, 15, 45, 30, 60};

  // The rank reveals the redundant column, and the coefficients are the smallest that fit.
  const auto fit = magma::least_squares(hours, scores);
  std::printf("rank %d of 3\n", static_cast<int>(fit.rank));
  std::printf("coefficients %.2f %.2f %.2f\n", fit.x[0], fit.x[1], fit.x[2]);
}
