// Least squares in which light rows, or the small remainder of a column, decide the answer.
#include <functional>

#include "unit/hard_inputs/measures.hpp"

namespace tephra::hard_inputs {
namespace {

TEPHRA_HARD_INPUTS_SUITE(LeastSquares);

std::vector<Route> least_squares_routes() {
  return routes({Form::host, Form::host_on_two_devices, Form::device, Form::batched,
                 Form::device_with_r, Form::device_with_inv_r});
}

// The largest entry of A - Q R, in units of eps times the largest entry in that row of A.
template <Scalar T>
double row_wise_error(HostView<const T> a, const Result<T>& qr) {
  const Matrix<T> product = Reference<T>::r_of(qr);
  Reference<T>::apply_q(qr, product);
  double error = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    error = worst(error, error_in_eps<T>(product.rows({i, i + 1}), a.rows({i, i + 1})));
  }
  return error;
}

// Its leading minors are well conditioned, so Householder QR is stable row by row without pivoting.
template <Scalar T>
Matrix<T> unweighted(Size size, std::uint64_t seed) {
  auto a = support::generate<T>({.seed = seed}, size.m, size.n);
  for (Index j = 0; j < size.n; ++j) a(j, j) += 2 * std::sqrt(static_cast<Real<T>>(size.n));
  return a;
}

template <Scalar T>
void expect_as_good_as_lapack(HostView<const T> a, HostView<const T> b, const std::string& input) {
  const Size size{a.rows(), a.cols()};
  const double lapacks = row_wise_error<T>(a, Reference<T>::geqrf(a));
  for (const Route& route : routes()) {
    const Result<T> qr = Calls<T>::geqrf(route, a);
    EXPECT_LE(row_wise_error<T>(a, qr), ratio_limit * std::max(lapacks, 1.0))
        << "row-wise error of geqrf in eps, where LAPACK's is " << lapacks << ": " << input << ", "
        << size << ", " << route;
  }
  const Matrix<T> expected = Reference<T>::least_squares(a, b);
  for (const Route& route : least_squares_routes()) {
    const Result<T> solved = Calls<T>::least_squares(route, a, b);
    EXPECT_LE(solved.info == 0 ? error_in_eps<T>(solved.b, expected) : INFINITY,
              ratio_limit * std::sqrt(static_cast<double>(size.m * size.n)))
        << "distance from LAPACK's solution in eps, with info " << solved.info << ": " << input
        << ", " << size << ", " << route;
  }
}

// decade(i, size) is the logarithm of the weight of row i, as a fraction of the precision's range.
template <Scalar T>
void expect_weights_respected(const std::function<double(Index, Size)>& decade) {
  for (const Size size : qr_sizes()) {
    const Matrix<T> a = unweighted<T>(size, size.m);
    const Matrix<T> b = support::generate<T>({.seed = 7}, size.m, 2);
    for (Index i = 0; i < size.m; ++i) {
      const double weight = std::pow(10.0, by_range<T>(30, 300) * decade(i, size));
      scale<T>(weight, a.rows({i, i + 1}));
      scale<T>(weight, b.rows({i, i + 1}));
    }
    expect_as_good_as_lapack<T>(a, b, "weighted rows");
  }
}

TYPED_TEST(LeastSquares, OneHeavyRowOfThree) {
  using T = TypeParam;
  for (const double w : {1e17, by_range<T>(1e30, 1e160), by_range<T>(1e37, 1e300)}) {
    const auto a = from_rows<T>({{w, w}, {1, 2}, {1, 3}});
    const auto b = from_rows<T>({{3 * w}, {4}, {8}});
    for (const Route& route : least_squares_routes()) {
      const Result<T> solved = Calls<T>::least_squares(route, a, b);
      EXPECT_EQ(solved.info, 0) << "weight " << w << ", " << route;
      EXPECT_LE(error_in_eps<T>(solved.b, from_rows<T>({{0.8}, {2.2}})), ratio_limit)
          << "x = " << solved.b(0) << ", " << solved.b(1) << ": weight " << w << ", " << route;
    }
  }
}

TYPED_TEST(LeastSquares, FewerHeavyRowsThanColumns) {
  expect_weights_respected<TypeParam>([](Index i, Size) { return i < 2 ? 1 : 0; });
}

TYPED_TEST(LeastSquares, LightRowsDecideTheLastColumns) {
  expect_weights_respected<TypeParam>([](Index i, Size s) { return i < s.n * 5 / 6 ? 0 : -1; });
}

TYPED_TEST(LeastSquares, MoreHeavyRowsThanColumns) {
  expect_weights_respected<TypeParam>([](Index i, Size s) { return i <= s.n ? 0.5 : -0.5; });
}

TYPED_TEST(LeastSquares, SeveralLevelsOfWeight) {
  expect_weights_respected<TypeParam>([](Index i, Size s) {
    const Index level = std::min<Index>(4 * i / s.n, 3);
    return 0.5 - static_cast<double>(level) / 3;
  });
}

TYPED_TEST(LeastSquares, EveryRowLighterThanTheLast) {
  expect_weights_respected<TypeParam>([](Index i, Size s) {
    return 0.5 - static_cast<double>(std::min(i, s.n)) / static_cast<double>(s.n);
  });
}

// Householder vectors cannot hold the ratio of the extremes, so the lightest rows are lost, in
// LAPACK too. The others determine the solution.
TYPED_TEST(LeastSquares, WeightsSpanTheWholeRange) {
  expect_weights_respected<TypeParam>(
      [](Index i, Size s) { return i < s.n / 2 ? 1 : (i < (s.m + s.n + 1) / 2 ? 0 : -1); });
}

TYPED_TEST(LeastSquares, TinyRemainderOfThreeRows) {
  using T = TypeParam;
  for (const double tiny : {1e-16, by_range<T>(1e-25, 1e-170), by_range<T>(1e-37, 1e-307)}) {
    const auto a = from_rows<T>({{1, 1}, {0, 0}, {0, tiny}});
    const auto b = from_rows<T>({{3}, {0}, {2 * tiny}});
    for (const Route& route : least_squares_routes()) {
      const Result<T> solved = Calls<T>::least_squares(route, a, b);
      EXPECT_EQ(solved.info, 0) << "remainder " << tiny << ", " << route;
      EXPECT_LE(error_in_eps<T>(solved.b, from_rows<T>({{1}, {2}})), ratio_limit)
          << "x = " << solved.b(0) << ", " << solved.b(1) << ": " << tiny << ", " << route;
    }
  }
}

// A = [A11 A12; 0 A22]. No reflector mixes the two scales, so LAPACK is accurate at any ratio.
TYPED_TEST(LeastSquares, TinyTrailingBlock) {
  using T = TypeParam;
  const double extreme = by_range<T>(1e30, 1e300);
  for (const Size size : qr_sizes()) {
    for (const double heavy : {1.0, extreme}) {
      const Index split = (size.n + 1) / 3;
      const Matrix<T> a = unweighted<T>(size, size.n);
      const Matrix<T> b = support::generate<T>({.seed = 9}, size.m, 1);
      scale<T>(0, a.block({split, size.m}, {0, split}));
      for (const HostView<T> both : {HostView<T>(a), HostView<T>(b)}) {
        scale(heavy, both.top(split));
        scale(1 / extreme, both.rows_from(split));
      }
      expect_as_good_as_lapack<T>(a, b, heavy == 1 ? "tiny block" : "tiny block below huge rows");
    }
  }
}

// The diagonal blocks of R are so ill-conditioned that a product with their inverses is unstable.
TYPED_TEST(LeastSquares, PolynomialFitHasASmallResidual) {
  using T = TypeParam;
  for (const Size size : cases<Size>({{100, 33}, {120, 70}}, {{1000, 300}})) {
    const Matrix<T> a(size.m, size.n);
    const Matrix<T> b(size.m, 1);
    for (Index j = 0; j < size.n; ++j) {
      for (Index i = 0; i < size.m; ++i) {
        const double point = static_cast<double>(i + 1) / static_cast<double>(size.m);
        a(i, j) = static_cast<Real<T>>(std::pow(point, j));
        b(i) += a(i, j);
      }
    }
    const auto residual_in_eps = [&](HostView<const T> x) {
      const auto r = Matrix<T>::copy_of(b);
      for (Index j = 0; j < size.n; ++j) {
        for (Index i = 0; i < size.m; ++i) r(i) -= a(i, j) * x(j);
      }
      return support::one_norm<T>(r) / support::one_norm<T>(a) /
             support::one_norm<T>(x.top(size.n)) / epsilon<T>;
    };
    const double lapacks = residual_in_eps(Reference<T>::least_squares(a, b));
    for (const Route& route : least_squares_routes()) {
      EXPECT_LE(residual_in_eps(Calls<T>::least_squares(route, a, b).b),
                ratio_limit * std::max(lapacks, 1.0))
          << "residual in eps, where LAPACK's is " << lapacks << ": " << size << ", " << route;
    }
  }
}

}  // namespace
}  // namespace tephra::hard_inputs
