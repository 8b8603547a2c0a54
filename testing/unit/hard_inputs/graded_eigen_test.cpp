// Graded matrices whose small eigenvalues LAPACK finds to their own accuracy.
#include "unit/hard_inputs/eigen_cases.hpp"

namespace tephra::suites {
namespace {

// A = G (I + ones / n) G for a diagonal G, so its determinant is twice that of G^2. A small
// eigenvalue that has only the accuracy of the largest would spoil their product.
void expect_determinant(const Case& c, Index n, double first, double last) {
  const auto grade = [=](Index i) {
    return first * std::pow(last / first, static_cast<double>(i) / static_cast<double>(n - 1));
  };
  const Problem problem = run(c.edited([=](Numbers a) {
    set_hermitian(a, [=](Index i, Index j) {
      return grade(i) * grade(j) * ((i == j ? 1 : 0) + 1 / static_cast<double>(n));
    });
  }));
  const catalogue::Array values = problem.result().arrays.at("w");
  double error = -std::log(2.0);
  for (Index i = 0; i < n; ++i) error += std::log(values.at(i).real() / grade(i) / grade(i));
  EXPECT_NEAR(error, 0, is_single(c.call.precision) ? 1e-2 : 1e-9) << c;
}

TEST(GradedEigen, KeepsSmallValuesIfTheTriangleStartsAtTheLargeEnd) {
  for (const char precision : kPrecisions) {
    const double least = is_single(precision) ? 1e-7 : 1e-30;
    for (const char* entry : {"syevd_gpu", "syevd_batched"}) {
      expect_determinant(eigen_case(entry, precision, 20, "VL"), 20, 1, least);
      for (const Index n : {20, 70, 200}) {
        expect_determinant(eigen_case(entry, precision, n, "NL"), n, 1, least);
        expect_determinant(eigen_case(entry, precision, n, "NU"), n, least, 1);
      }
    }
    expect_determinant(eigen_case("syevd_gpu", precision, 200, "NL", 32), 200, 1, least);
    expect_determinant(eigen_case("syevd_gpu", precision, 200, "NU", 32), 200, least, 1);
  }
}

TEST(GradedEigen, SolvesABlockNearUnderflowByItself) {
  for (const char precision : kPrecisions) {
    const double tiny = is_single(precision) ? 1e-33 : 1e-300;
    for (const Index nb : {0, 2}) {
      const Problem problem =
          run(eigen_case("syevd_gpu", precision, 3, "VL", nb).edited([=](Numbers a) {
            set_hermitian(a, [=](Index i, Index j) {
              return j == 0 ? (i == 0 ? 1 : 0) : (i == j ? 2 : 1) * tiny;
            });
          }));
      EXPECT_NEAR(problem.result().arrays.at("w").at(0).real() / tiny, 1, 1e-5);
    }
  }
}

// The shift is lost on its way through the tiny entries, so QL must not insist.
TEST(GradedEigen, StaysAccurateWhereQlStalls) {
  for (const auto& [precision, beside] :
       {std::pair('s', std::vector{6e-20, 0.9, 5e-7, 4e-28}),
        std::pair('d', std::vector{-1.46e48, -8.27e-176, -4.75e-175})}) {
    run(eigen_case("syevd_batched", precision, std::ssize(beside) + 1, "VL")
            .edited([entries = beside](Numbers a) {
              set_hermitian(a, [&](Index i, Index j) { return i == j + 1 ? entries.at(j) : 0; });
            }));
  }
}

}  // namespace
}  // namespace tephra::suites
