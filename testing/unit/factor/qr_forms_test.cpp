// QR's results entry by entry: V and tau, the layout of dT, and singular or extreme columns.
#include <cmath>
#include <limits>

#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/trapezoid.hpp"
#include "unit/factor/harness.hpp"

namespace tephra::factor_test {
namespace {

using support::generate;

// On well-conditioned matrices, stable methods agree to far more than half of the digits.
template <Scalar T>
bool close(HostView<const T> actual, HostView<const T> expected) {
  const auto difference = Matrix<T>::copy_of(actual);
  for (Index j = 0; j < expected.cols(); ++j) {
    for (Index i = 0; i < expected.rows(); ++i) difference(i, j) -= expected(i, j);
  }
  return support::one_norm<T>(difference) <=
         std::sqrt(support::epsilon<T>) * support::one_norm<T>(expected);
}

template <Scalar T>
Matrix<T> upper(HostView<const T> a) {
  return support::Trapezoid<T>{a, Uplo::upper}.dense();
}

template <Scalar T>
Matrix<T> reflectors(HostView<const T> a) {
  return support::Trapezoid<T>{a, Uplo::lower, support::Diagonal::zeros}.dense();
}

template <Scalar T>
Result<T> lapacks_qr(HostView<const T> a) {
  Result<T> result;
  result.factors = Matrix<T>::copy_of(a);
  result.tau.resize(std::min(a.rows(), a.cols()));
  Lapack<T>::geqrf(result.factors, {result.tau.data(), std::ssize(result.tau)},
                   Matrix<T>(Lapack<T>::geqrf_work(a.cols()), 1));
  return result;
}

template <Scalar T>
void expect_lapacks_form(const Variant& variant, HostView<const T> a, Index nb) {
  const auto result = factor_and_check<T>(variant, a, {nb});
  const auto expected = lapacks_qr(a);
  const Index k = std::ssize(expected.tau);
  SCOPED_TRACE(::testing::Message() << a.rows() << " x " << a.cols() << ", MAGMA_NB " << nb);
  EXPECT_TRUE(close<T>(reflectors<T>(result.factors), reflectors<T>(expected.factors)));
  EXPECT_TRUE(close<T>(upper<T>(result.factors.top(k)), upper<T>(expected.factors.top(k))));
  EXPECT_TRUE(close<T>({result.tau.data(), k}, {expected.tau.data(), k}));
}

TEPHRA_FACTOR_SUITE(Qr, geqrf_gpu, geqrf2_gpu, geqrf3_gpu);
TEPHRA_MGPU_VARIANTS(Distributed, Qr, {geqrf2_mgpu}, shared_placements);
TEPHRA_MGPU_VARIANTS(Host, Qr, {geqrf_host}, streamed_placements);

TEST_P(Qr, GivesLapacksReflectors) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 8}) {
      expect_lapacks_form<T>(GetParam(), generate<T>({}, 120, 70), nb);
      expect_lapacks_form<T>(GetParam(), generate<T>({Kind::conditioned, 1, 10}, 50, 50), nb);
      expect_lapacks_form<T>(GetParam(), generate<T>({Kind::dominant}, 37, 70), nb);
    }
  });
}

TEST_P(Qr, LeavesAReducedColumnAloneAsLapackDoes) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 8}) {
      expect_lapacks_form<T>(GetParam(), generate<T>({Kind::triangular}, 50, 40), nb);
      expect_lapacks_form<T>(GetParam(), Matrix<T>::identity(40), nb);
      expect_lapacks_form<T>(GetParam(), Matrix<T>(50, 40), nb);
    }
  });
}

TEST_P(Qr, KeepsVTauAndTWhenRIsSingular) {
  with_scalar(GetParam(), [&]<class T>(T) {
    const auto a = generate<T>({}, 100, 70);
    for (Index i = 0; i < a.rows(); ++i) a(i, 0) = a(i, 11) = a(i, 31) = a(i, 40) = T{};
    for (const Index nb : {0, 8}) expect_lapacks_form<T>(GetParam(), a, nb);
  });
}

// The squares of these columns underflow or overflow, and one column is subnormal itself.
template <Scalar T>
void expect_extreme_columns(const Variant& variant, Index rows, Index cols, Index nb) {
  using Limits = std::numeric_limits<Real<T>>;
  for (const Real<T> scale : {Limits::min() / 64, Limits::min() * 1024, Limits::max() / 1024}) {
    const auto a = generate<T>({}, rows, cols);
    for (Index i = 0; i < rows; ++i) a(i, 1) *= scale;
    factor_and_check<T>(variant, a, {nb});
  }
}

TEST_P(Qr, StaysOrthogonalWithAColumnOfExtremeSize) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index nb : {0, 8}) expect_extreme_columns<T>(GetParam(), 60, 40, nb);
  });
}

TEST_P(Qr, PassesANanOnToR) {
  with_scalar(GetParam(), [&]<class T>(T) {
    const auto a = generate<T>({}, 60, 40);
    a(50, 3) = std::numeric_limits<Real<T>>::quiet_NaN();
    for (const Index nb : {0, 8}) {
      const auto result = factor<T>(GetParam(), a, {nb});
      EXPECT_EQ(result.info, 0);
      // A small host matrix goes to LAPACK whole, and OpenBLAS's sgeqrf stops at the NaN's column.
      const Index last = GetParam().routine.home == Home::host && nb == 0 ? 3 : 39;
      EXPECT_TRUE(std::isnan(std::real(result.factors(last, last))));
    }
  });
}

TEPHRA_FACTOR_SUITE(TallQr, geqrf2_gpu);

TEST_P(TallQr, GivesLapacksReflectorsDespiteZeroAndExtremeColumns) {
  with_scalar(GetParam(), [&]<class T>(T) {
    for (const Index rows : {257, 513, 1025, 4097, 8193, 16385, 67601, 135201}) {
      if (rows > 1025 && std::string_view(GetParam().panel) == "cpu") break;
      const auto a = generate<T>({}, rows, 4);
      for (Index i = 0; i < rows; ++i) a(i, 2) = T{};
      expect_lapacks_form<T>(GetParam(), a, 0);
      if (rows < 67601) expect_extreme_columns<T>(GetParam(), rows, 3, 0);
    }
  });
}

TEPHRA_FACTOR_SUITE(QrBlocks, geqrf_gpu, geqrf3_gpu);

// The offsets are spelled out as a user would, and the values come from LAPACK.
template <Scalar T>
void expect_layout(const Variant& variant, int m, int n, Index forced_nb) {
  const auto a = generate<T>({Kind::dominant}, m, n);
  const auto result = factor<T>(variant, a, {forced_nb});
  const auto expected = lapacks_qr<T>(a);
  const auto nb = static_cast<int>(result.dt.rows());
  const Index k = std::min(m, n);
  ASSERT_LT(nb, k);
  for (Index i = 0; i + nb < k; i += nb) {
    SCOPED_TRACE(::testing::Message() << m << " x " << n << ", nb " << nb << ", panel at " << i);
    const Matrix<T> t(nb, nb);
    const auto larft = TEPHRA_LAPACKE(T, larft);
    larft(LAPACK_COL_MAJOR, 'F', 'C', m - i, nb, &expected.factors(i, i), m, &expected.tau[i],
          t.data(), nb);
    EXPECT_TRUE(close<T>(upper<T>({result.dt.data() + i * nb, nb, nb, nb}), t));

    const auto r = expected.factors.block(i, i, nb, nb);
    const auto inverse = Matrix<T>::identity(nb);
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, r, inverse);
    EXPECT_TRUE(close<T>(upper<T>({result.dt.data() + (k + i) * nb, nb, nb, nb}),
                         upper<T>(variant.routine == geqrf_gpu ? inverse : r)));
    Lapack<T>::fill(Part::upper, T{}, T{1}, r);
    EXPECT_TRUE(close<T>(upper<T>(result.factors.block(i, i, nb, nb)), upper<T>(r)));
  }
  EXPECT_TRUE(close<T>(result.factors, expected.factors));
}

TEST_P(QrBlocks, StandWhereTheLayoutSays) {
  with_scalar(GetParam(), [&]<class T>(T) {
    expect_layout<T>(GetParam(), 40, 27, 8);
    expect_layout<T>(GetParam(), 32, 32, 8);
    expect_layout<T>(GetParam(), 20, 50, 8);
    expect_layout<T>(GetParam(), 110, 100, 0);
  });
}

}  // namespace
}  // namespace tephra::factor_test
