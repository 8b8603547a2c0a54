// An infinite diagonal entry pins its unknown to zero, and leaves the other equations to be solved.
#include <limits>

#include "unit/hard_inputs/measures.hpp"

namespace tephra::hard_inputs {
namespace {

TEPHRA_HARD_INPUTS_SUITE(InfinitePivots);

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<Index> pinned_orders() {
  return cases<Index>({3, 20, 70, 140}, {7, 13, 32, 64, 100, 300, 700, 1700});
}

template <Scalar T>
struct PinnedSystem {
  // Pins the first and last unknowns, two neighbours, and some on each side of a tile's edge.
  PinnedSystem(Index n, bool hermitian)
      : a(support::generate<T>({.kind = support::Kind::dominant,
                                .seed = static_cast<std::uint64_t>(n),
                                .positive_definite = hermitian},
                               n, n)),
        b(support::generate<T>({.seed = 3}, n, 5)),
        reduced_a(Matrix<T>::copy_of(a)),
        reduced_b(Matrix<T>::copy_of(b)) {
    for (const Index j : std::vector<Index>{0, 5, 6, 31, 64, 127, 256, 600, n - 1}) {
      if (j >= n) continue;
      a(j, j) = static_cast<Real<T>>(hermitian || j % 2 == 0 ? kInfinity : -kInfinity);
      if constexpr (ComplexScalar<T>) {
        if (!hermitian && j % 3 == 2) a(j, j) = {1, std::real(a(j, j))};
      }
      scale<T>(0, reduced_a.rows({j, j + 1}));
      scale<T>(0, reduced_a.cols({j, j + 1}));
      scale<T>(0, reduced_b.rows({j, j + 1}));
      reduced_a(j, j) = T{1};
    }
  }

  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> reduced_a;  // a finite system with the same solution
  Matrix<T> reduced_b;
};

template <Scalar T>
testing::AssertionResult solves(const Result<T>& solved, HostView<const T> expected) {
  const double error = error_in_eps<T>(solved.b, expected.cols({0, solved.b.cols()}));
  if (solved.info == 0 && error <= ratio_limit * static_cast<double>(expected.rows())) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "info " << solved.info << ", error " << error << " eps, not finite are "
         << count_non_finite<T>(solved.a) << " entries of the factors and "
         << count_non_finite<T>(solved.b) << " of X; n = " << expected.rows()
         << ", nrhs = " << solved.b.cols();
}

template <Scalar T>
Matrix<T> upside_down(HostView<const T> a) {
  Matrix<T> result(a.rows(), a.cols());
  for (Index j = 0; j < a.cols(); ++j) {
    std::reverse_copy(&a(0, j), &a(0, j) + a.rows(), &result(0, j));
  }
  return result;
}

TYPED_TEST(InfinitePivots, OrderTwo) {
  using T = TypeParam;
  const auto a = from_rows<T>({{kInfinity, 1}, {1, 2}});
  const auto b = from_rows<T>({{1}, {4}});
  const auto x = from_rows<T>({{0}, {2}});
  for (const Route& route : routes()) {
    EXPECT_TRUE(solves<T>(Calls<T>::gesv(route, a, b), x)) << "gesv, " << route;
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      EXPECT_TRUE(solves<T>(Calls<T>::posv(route, uplo, a, b), x))
          << "posv " << static_cast<char>(uplo) << ", " << route;
    }
  }
}

// With the rows in reverse order, every pivot takes a swap.
TYPED_TEST(InfinitePivots, Lu) {
  using T = TypeParam;
  for (const Index n : pinned_orders()) {
    const PinnedSystem<T> system(n, false);
    const Matrix<T> a = upside_down<T>(system.a);
    const Matrix<T> b = upside_down<T>(system.b);
    const Matrix<T> x = Reference<T>::solve(system.reduced_a, system.reduced_b);
    const Matrix<T> adjoint_x = upside_down<T>(
        Reference<T>::solve(support::adjoint_of<T>(system.reduced_a), system.reduced_b));
    for (const Route& route : routes()) {
      const Result<T> lu = Calls<T>::gesv(route, a, b);
      EXPECT_TRUE(solves<T>(lu, x)) << "gesv, " << route;
      EXPECT_TRUE(solves<T>(Calls<T>::getrs(route, Op::none, lu, b.cols({0, 1})), x))
          << "getrs, " << route;
      for (const Index nrhs : {1, 5}) {
        EXPECT_TRUE(
            solves<T>(Calls<T>::getrs(route, Op::adjoint, lu, system.b.cols({0, nrhs})), adjoint_x))
            << "getrs with the adjoint, " << route;
      }
    }
  }
}

// The updates of the infinite entries exceed a rounding error of the largest finite number.
TYPED_TEST(InfinitePivots, LuNearOverflow) {
  using T = TypeParam;
  for (const Index n : cases<Index>({140}, {700, 1700})) {
    PinnedSystem<T> system(n, false);
    const Matrix<T> x = Reference<T>::solve(system.reduced_a, system.reduced_b);
    scale<T>(by_range<T>(1e35, 5e304), system.a);
    scale<T>(by_range<T>(1e35, 5e304), system.b);
    for (const Route& route : routes()) {
      const Result<T> lu = Calls<T>::gesv(route, system.a, system.b);
      EXPECT_TRUE(solves<T>(lu, x)) << route;
      EXPECT_EQ(count_non_finite<T>(lu.a), count_non_finite<T>(system.a)) << route;
    }
  }
}

TYPED_TEST(InfinitePivots, ANanInTheSameRowOrColumnIsNotHidden) {
  using T = TypeParam;
  for (const Index n : cases<Index>({140}, {1700})) {
    for (const auto& [row, col] : {std::pair<Index, Index>(n - 1, 1), {1, n - 1}, {n - 2, n - 1}}) {
      PinnedSystem<T> system(n, false);
      system.a(row, col) = std::numeric_limits<Real<T>>::quiet_NaN();
      for (const Route& route : routes()) {
        const Result<T> lu = Calls<T>::gesv(route, system.a, system.b);  // a batch reports a NaN
        EXPECT_TRUE(lu.info > 0 || count_non_finite<T>(lu.b) > 0)
            << route << ", NaN at " << row << ", " << col;
      }
    }
  }
}

TYPED_TEST(InfinitePivots, LuWithoutPivoting) {
  using T = TypeParam;
  for (const Index n : pinned_orders()) {
    const PinnedSystem<T> system(n, false);
    const Matrix<T> x = Reference<T>::solve(system.reduced_a, system.reduced_b);
    for (const Route& route : routes({Form::device})) {
      EXPECT_TRUE(solves<T>(Calls<T>::gesv_nopiv_gpu(route, system.a, system.b), x)) << route;
    }
  }
}

// It becomes a multiplier, so a finite solution would mean that it was lost.
TYPED_TEST(InfinitePivots, OneThatIsNoPivotStaysInTheFactors) {
  using T = TypeParam;
  for (const Index n : cases<Index>({64}, {700})) {
    const auto b = support::generate<T>({.seed = 3}, n, 1);
    for (const Index col : {Index{0}, n / 2 + 3}) {
      const Matrix<T> a = Matrix<T>::identity(n);
      a(col, col) = T{1e10};
      a(n - 2, col) = static_cast<Real<T>>(kInfinity);
      for (const Route& route : routes({Form::device})) {
        EXPECT_GT(count_non_finite<T>(Calls<T>::gesv_nopiv_gpu(route, a, b).b), 0) << route;
      }
    }
  }
}

TYPED_TEST(InfinitePivots, Cholesky) {
  using T = TypeParam;
  for (const Index n : pinned_orders()) {
    const PinnedSystem<T> system(n, true);
    const Matrix<T> x = Reference<T>::solve(system.reduced_a, system.reduced_b);
    for (const Route& route : routes()) {
      for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
        for (const Index nrhs : {1, 5}) {
          EXPECT_TRUE(solves<T>(Calls<T>::posv(route, uplo, system.a, system.b.cols({0, nrhs})), x))
              << "posv " << static_cast<char>(uplo) << ", " << route;
        }
      }
    }
  }
}

}  // namespace
}  // namespace tephra::hard_inputs
