// QR of matrices with entries near overflow, whose R is finite.
#include <limits>

#include "lapack/lapack.hpp"
#include "unit/hard_inputs/measures.hpp"

namespace tephra::hard_inputs {
namespace {

TEPHRA_HARD_INPUTS_SUITE(QrNearOverflow);

template <Scalar T>
constexpr double kLargest = std::numeric_limits<Real<T>>::max();

std::vector<Size> sizes_with_wide_ones() {
  std::vector<Size> sizes = qr_sizes();
  sizes.insert(sizes.end(), {{1, 1}, {2, 2}, {3, 5}, {40, 75}});
  return sizes;
}

std::vector<Route> single_matrix_routes() {
  return routes(
      {Form::host, Form::host_on_two_devices, Form::device, Form::dealt, Form::device_with_r});
}

std::vector<Route> all_routes() {
  std::vector<Route> list = single_matrix_routes();
  for (const Route& route : routes({Form::batched})) list.push_back(route);
  return list;
}

// QR commutes with a scaling of the columns, so each is brought near 1 before it is judged.
template <Scalar T>
void expect_finite_factors(HostView<const T> a, const std::vector<Route>& ways = all_routes()) {
  const Size size{a.rows(), a.cols()};
  std::vector<double> factors(size.n);
  const auto moderate = Matrix<T>::copy_of(a);
  for (Index j = 0; j < size.n; ++j) {
    factors[j] = std::ldexp(1.0, -std::ilogb(largest(a.cols({j, j + 1}))));
    scale<T>(factors[j], moderate.cols({j, j + 1}));
  }
  for (const Route& route : ways) {
    const Result<T> qr = Calls<T>::geqrf(route, a);
    const Index non_finite = count_non_finite<T>(qr.a) + count_non_finite<T>(qr.tau);
    for (Index j = 0; j < size.n; ++j) {
      scale<T>(factors[j], qr.a.block(0, j, std::min(j + 1, size.m), 1));
    }
    const std::span<const T> tau(qr.tau.data(), qr.tau.rows());
    const double ratio = support::qr_ratios<T>(moderate, qr.a, tau).worst();
    EXPECT_TRUE(qr.info == 0 && non_finite == 0 && support::passes(ratio))
        << "info " << qr.info << ", " << non_finite << " entries not finite, ratio " << ratio
        << ": " << size << ", " << route;
  }
}

// Scales a column so that `size`, a measure of it, becomes 0.9 times the largest number.
template <Scalar T>
void raise(HostView<T> column, double size) {
  scale(0.9 / size, column);
  scale(kLargest<T>, column);
}

template <Scalar T>
void raise_norm(HostView<T> column) {
  double squares = 0;
  for (Index i = 0; i < column.rows(); ++i) squares += std::norm(column(i));
  raise(column, std::sqrt(squares));
}

TYPED_TEST(QrNearOverflow, HugeDiagonal) {
  using T = TypeParam;
  for (const Size size : sizes_with_wide_ones()) {
    const auto a = support::generate<T>({.seed = 1}, size.m, size.n);
    for (Index j = 0; j < std::min(size.m, size.n); ++j) {
      a(j, j) = static_cast<Real<T>>(0.6 * kLargest<T>);
    }
    expect_finite_factors<T>(a);
  }
}

// Each reflector doubles a row on its way to negating it.
TYPED_TEST(QrNearOverflow, HugeRowsAboveTheDiagonal) {
  using T = TypeParam;
  for (const Size size : sizes_with_wide_ones()) {
    const auto a = support::generate<T>({.seed = 2}, size.m, size.n);
    for (Index j = 0; j < size.n; ++j) {
      for (const Index i : {Index{0}, j / 2, j}) {
        a(std::min(i, size.m - 1), j) = static_cast<Real<T>>(0.55 * kLargest<T>);
      }
    }
    expect_finite_factors<T>(a);
  }
}

TYPED_TEST(QrNearOverflow, EveryColumnHuge) {
  using T = TypeParam;
  std::vector<Size> sizes = sizes_with_wide_ones();
  if (on_gpu()) sizes.push_back({1700, 1600});  // more than one panel
  for (const Size size : sizes) {
    const auto a = support::generate<T>({.seed = 3}, size.m, size.n);
    for (Index j = 0; j < size.n; ++j) raise_norm<T>(a.cols({j, j + 1}));
    expect_finite_factors<T>(a);
  }
}

// The entries of A and of R are finite, but not those of every matrix between them. A batch has
// nowhere to keep a column's scale from one panel to the next, and does not promise this.
TYPED_TEST(QrNearOverflow, ColumnNormsOverflow) {
  using T = TypeParam;
  for (const Size size : sizes_with_wide_ones()) {
    const auto a = support::generate<T>({.seed = 3}, size.m, size.n);
    const Matrix<T> r = Reference<T>::r_of(Reference<T>::geqrf(a));
    for (Index j = 0; j < size.n; ++j) {
      const Range column{j, j + 1};
      raise<T>(a.cols(column), std::max(largest<T>(a.cols(column)), largest<T>(r.cols(column))));
    }
    expect_finite_factors<T>(a, single_matrix_routes());
  }
}

TYPED_TEST(QrNearOverflow, HugeColumnsBesideTinyOnes) {
  using T = TypeParam;
  for (const Size size : sizes_with_wide_ones()) {
    const auto a = support::generate<T>({.seed = 4}, size.m, size.n);
    for (Index j = 1; j < size.n; j += 3) raise_norm<T>(a.cols({j, j + 1}));
    for (Index j = 2; j < size.n; j += 3) {
      scale<T>(by_range<T>(1e-35, 1e-305), a.cols({j, j + 1}));
    }
    expect_finite_factors<T>(a);
  }
}

TYPED_TEST(QrNearOverflow, OutOfCore) {
  using T = TypeParam;
  const auto a = support::generate<T>({.seed = 6}, 200, 260);
  for (Index j = 1; j < a.cols(); j += 3) raise_norm<T>(a.cols({j, j + 1}));
  const RestartWith cap("MAGMA_DEVICE_MEMORY",
                        std::to_string(a.rows() * a.cols() * Index{sizeof(T)} / 2));
  expect_finite_factors<T>(a, routes({Form::host, Form::host_on_two_devices}));
}

// So tall that the columns of the first panel are scaled on a second queue.
TYPED_TEST(QrNearOverflow, Tall) {
  using T = TypeParam;
  const auto a = support::generate<T>({.seed = 7}, 2100, 35);
  for (Index j = 0; j < a.cols(); ++j) a(j, j) = a(0, j) = static_cast<Real<T>>(0.6 * kLargest<T>);
  expect_finite_factors<T>(a, {{Form::device, "gpu", "auto"}, {Form::host, "cpu", "auto"}});
}

TYPED_TEST(QrNearOverflow, InvertedBlocksAreThoseOfR) {
  using T = TypeParam;
  const auto a = support::generate<T>({.kind = support::Kind::dominant}, 70, 70);
  scale<T>(std::ldexp(kLargest<T>, -16), a);  // the inverses are still normal numbers
  for (const Route& route : routes({Form::device_with_inv_r})) {
    const Result<T> with_inverses = Calls<T>::geqrf(route, a);
    const Result<T> with_r = Calls<T>::geqrf({Form::device_with_r, route.panel, route.nb}, a);
    const Index nb = with_r.b.rows();
    for (Index i = 0; i + nb < 70; i += nb) {
      const Matrix<T> product(nb, nb);
      Lapack<T>::gemm(Op::none, Op::none, T{1}, with_r.b.cols({70 + i, 70 + i + nb}),
                      with_inverses.b.cols({70 + i, 70 + i + nb}), T{0}, product);
      EXPECT_LE(error_in_eps<T>(product, Matrix<T>::identity(nb)), ratio_limit)
          << "block at " << i << ", " << route;
    }
  }
}

TYPED_TEST(QrNearOverflow, FactorsSolveASystem) {
  using T = TypeParam;
  for (const Size size : qr_sizes()) {
    const auto a = support::generate<T>({.kind = support::Kind::dominant}, size.m, size.n);
    const auto b = support::generate<T>({.seed = 5}, size.m, 1);
    const Matrix<T> expected = Reference<T>::least_squares(a, b);
    const double shrink = std::ldexp(1.0, -std::ilogb(largest<T>(a)) - 1);
    const double huge = std::ldexp(1.0, std::ilogb(kLargest<T>));
    const double large = std::ldexp(huge, -24);
    scale<T>(shrink * huge, a);
    scale<T>(shrink * large, b);
    scale<T>(large / huge, expected);
    for (const Route& route : routes({Form::host, Form::device, Form::batched, Form::device_with_r,
                                      Form::device_with_inv_r})) {
      EXPECT_LE(error_in_eps<T>(Calls<T>::least_squares(route, a, b).b, expected),
                ratio_limit * std::sqrt(static_cast<double>(size.m * size.n)))
          << "error of the solution in eps: " << size << ", " << route;
    }
  }
}

TYPED_TEST(QrNearOverflow, TheRightHandSideMayBeAsLarge) {
  using T = TypeParam;
  const double h = 0.6 * kLargest<T>;
  const auto a = from_rows<T>({{h, 0}, {1, h}, {0, 1}});
  const auto b = from_rows<T>({{h}, {h}, {0}});
  for (const Route& route : routes({Form::host, Form::device, Form::batched, Form::device_with_r,
                                    Form::device_with_inv_r})) {
    EXPECT_LE(error_in_eps<T>(Calls<T>::least_squares(route, a, b).b, from_rows<T>({{1}, {1}})),
              ratio_limit)
        << route;
  }
}

}  // namespace
}  // namespace tephra::hard_inputs
