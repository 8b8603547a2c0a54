// What Cholesky leaves of a matrix that is not positive definite. Trust-region methods read the
// leading factor, the failing row and its pivot to find a direction of negative curvature.
#include "unit/hard_inputs/measures.hpp"

namespace tephra::hard_inputs {
namespace {

TEPHRA_HARD_INPUTS_SUITE(FailedCholesky);

template <Scalar T>
Matrix<T> positive_definite(Index n) {
  return support::generate<T>({.kind = support::Kind::dominant,
                               .seed = static_cast<std::uint64_t>(n),
                               .positive_definite = true},
                              n, n);
}

// Row j of L, or column j of U, without the diagonal.
template <Scalar T>
HostView<const T> line_of(Uplo uplo, HostView<const T> a, Index j) {
  return uplo == Uplo::lower ? a.block(j, 0, 1, j) : a.block(0, j, j, 1);
}

template <Scalar T>
bool other_triangle_is_kept(Uplo uplo, HostView<const T> before, HostView<const T> after) {
  for (Index j = 0; j < before.cols(); ++j) {
    const Range rows = uplo == Uplo::lower ? Range{0, j} : Range{j + 1, before.rows()};
    if (!std::equal(&before(0, j) + rows.begin, &before(0, j) + rows.end,
                    &after(0, j) + rows.begin)) {
      return false;
    }
  }
  return true;
}

template <Scalar T>
void expect_left_as_by_lapack(HostView<const T> a, Index minor) {
  const Index j = minor - 1;
  const double limit = ratio_limit * static_cast<double>(minor);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const Result<T> expected = Reference<T>::potrf(uplo, a);
    ASSERT_EQ(expected.info, minor);
    const auto expected_row = line_of<T>(uplo, expected.a, j);
    const double pivot_scale = magnitude(a(j, j)) + magnitude(expected.a(j, j));
    for (const Route& route : routes(
             {Form::host, Form::host_on_two_devices, Form::device, Form::dealt, Form::batched})) {
      const Result<T> found = Calls<T>::potrf(route, uplo, a);
      const Index non_finite = count_non_finite<T>(found.a);
      const double leading =
          support::cholesky_ratio<T>(uplo, a.block(0, 0, j, j), found.a.block(0, 0, j, j));
      const auto row = line_of<T>(uplo, found.a, j);
      const double row_error =
          largest(expected_row) == 0 ? largest(row) / epsilon<T> : error_in_eps(row, expected_row);
      const bool pivot_agrees =
          magnitude(found.a(j, j) - expected.a(j, j)) <= limit * epsilon<T> * pivot_scale;
      const bool kept = other_triangle_is_kept<T>(uplo, a, found.a);
      EXPECT_TRUE(found.info == minor && non_finite == 0 && support::passes(leading) &&
                  row_error <= limit && pivot_agrees && kept)
          << "info " << found.info << " for " << minor << ", " << non_finite
          << " entries not finite, leading ratio " << leading << ", error of the row " << row_error
          << " eps, pivot " << found.a(j, j) << " for " << expected.a(j, j) << ", other triangle "
          << (kept ? "kept" : "written") << ": n = " << a.rows() << ", " << static_cast<char>(uplo)
          << ", " << route;
    }
  }
}

struct Failures {
  Index n;
  std::vector<Index> minors;
};

// The minors stand first, last and within the tiles and panels, whose widths are multiples of 8.
std::vector<Failures> failures() {
  return cases<Failures>({{2, {1, 2}}, {20, {1, 8, 9, 20}}, {140, {32, 128, 129}}},
                         {{7, {1, 4, 7}},
                          {13, {2, 12}},
                          {32, {16, 17, 31, 32}},
                          {70, {1, 8, 9, 24, 25, 32, 33, 64, 65, 70}},
                          {140, {1, 33, 140}},
                          {300, {2, 48, 49, 64, 65, 96, 97, 255, 256, 257, 299}},
                          {700, {100, 513}}});
}

TYPED_TEST(FailedCholesky, Minor67Of100) {
  using T = TypeParam;
  const Matrix<T> a = positive_definite<T>(100);
  a(66, 66) = T{-1};
  expect_left_as_by_lapack<T>(a, 67);
}

TYPED_TEST(FailedCholesky, NegativePivot) {
  using T = TypeParam;
  for (const auto& [n, minors] : failures()) {
    for (const Index minor : minors) {
      const Matrix<T> a = positive_definite<T>(n);
      a(minor - 1, minor - 1) = T{-0.5};
      expect_left_as_by_lapack<T>(a, minor);
    }
  }
}

// An update that went on would divide by the pivot, or square the large entries until they
// overflow.
TYPED_TEST(FailedCholesky, ZeroPivotAmongLargeEntries) {
  using T = TypeParam;
  for (const auto& [n, minors] : failures()) {
    const Index j = minors[minors.size() / 3] - 1;
    const Matrix<T> a = positive_definite<T>(n);
    scale<T>(by_range<T>(1e25, 1e200), a);
    scale<T>(0, a.block(j, 0, 1, j + 1));
    scale<T>(0, a.block(0, j, j, 1));
    expect_left_as_by_lapack<T>(a, j + 1);
  }
}

// With the tuned widths, a GPU takes several panels only at such an order.
TYPED_TEST(FailedCholesky, AtTheEdgeOfAWidePanel) {
  using T = TypeParam;
  const Index n = on_gpu() ? 4200 : 260;
  const Matrix<T> a = positive_definite<T>(n);
  for (const Index minor : on_gpu() ? std::vector<Index>{1025, 512} : std::vector<Index>{257}) {
    a(minor - 1, minor - 1) = T{0};
    const Result<T> expected = Reference<T>::potrf(Uplo::lower, a.block(0, 0, minor, minor));
    const Result<T> found = Calls<T>::potrf({Form::device, "gpu", "auto"}, Uplo::lower, a);
    EXPECT_EQ(found.info, minor);
    EXPECT_EQ(count_non_finite<T>(found.a), 0) << "minor " << minor;
    EXPECT_LE(error_in_eps<T>(found.a.rows_from(minor - 1), expected.a.rows_from(minor - 1)),
              ratio_limit * static_cast<double>(minor))
        << "error of the failing row in eps, minor " << minor;
  }
}

}  // namespace
}  // namespace tephra::hard_inputs
