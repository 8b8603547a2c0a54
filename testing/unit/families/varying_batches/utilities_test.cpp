// Rotations and matrix utilities at the ends of the range, and displace_pointers.
#include <numeric>

#include "lapack/bindings.hpp"
#include "members.hpp"

namespace tephra::test {
namespace {

using BlasUtilities = WithLibrary;
using Doubles = std::vector<double>;

TEST_F(BlasUtilities, RotgFollowsBlasAndNeverOverflows) {
  struct Example {
    double a, b, r, z, c, s;
  };
  for (const Example& e : {Example{3, -4, -5, -1 / 0.6, -0.6, 0.8},
                           {-4, 3, -5, -0.6, 0.8, -0.6},
                           {0, 2, 2, 1, 0, 1},
                           {-2, 0, -2, 0, 1, 0},
                           {0, 0, 0, 0, 1, 0},
                           {12e307, 9e307, 15e307, 0.6, 0.8, 0.6},
                           {4e-300, 3e-300, 5e-300, 0.6, 0.8, 0.6}}) {
    Example found = e;
    EXPECT_ACCEPTED(magma_drotg(&found.a, &found.b, &found.c, &found.s, nullptr));
    EXPECT_DOUBLE_EQ(found.a, e.r);
    EXPECT_TRUE(near({found.b, found.c, found.s}, {e.z, e.c, e.s})) << e.a << ", " << e.b;
  }
}

TEST_F(BlasUtilities, ComplexRotgClearsTheSecondEntry) {
  using Z = std::complex<double>;
  for (const auto& [a, b] : {std::pair{Z{1, 2}, Z{-3, 1}}, {Z{}, Z{0, 2}}, {Z{0, -1}, Z{}}}) {
    Z r = a;
    Z second = b;
    Z s;
    double c = -1;
    EXPECT_ACCEPTED(
        magma_zrotg(support::to_c(&r), support::to_c(&second), &c, support::to_c(&s), nullptr));
    EXPECT_GE(c, 0);
    EXPECT_TRUE(near(
        {std::abs(c * a + s * b - r), std::abs(c * b - std::conj(s) * a), c * c + std::norm(s)},
        {0, 0, 1}));
  }
}

TEST_F(BlasUtilities, RotmgAgreesWithTheHostsAndRotmAppliesIt) {
  for (const auto& given : {std::array{2.0, 3.0, 5.0, 1.0},
                            {2.0, 3.0, 1.0, -5.0},
                            {2.0, 3.0, 1.0, 0.0},
                            {-1.0, 3.0, 1.0, 1.0},
                            {4.0, -1.0, 3.0, 1.0},
                            {1.0, -4.0, 1.0, 3.0},
                            {1e-20, 3e9, 1e20, 2.0},
                            {1e18, 1e-9, 1e-20, 2.0}}) {
    auto ours = given;
    auto theirs = given;
    std::array<double, 5> h{};
    std::array<double, 5> expected{};
    EXPECT_ACCEPTED(magma_drotmg(ours.data(), &ours[1], &ours[2], &ours[3], h.data(), nullptr));
    cblas_drotmg(theirs.data(), &theirs[1], &theirs[2], theirs[3], expected.data());
    EXPECT_EQ(h[0], expected[0]);
    for (const int i : {0, 1, 2})
      EXPECT_NEAR(ours.at(i), theirs.at(i), 1e-14 * std::abs(theirs.at(i)));
    const DeviceArray pair({given[2], given[3]});
    EXPECT_ACCEPTED(magma_drotm(1, pair.data(), 1, pair.data() + 1, 1, h.data(), nullptr));
    EXPECT_NEAR(pair.entries()[0], ours[2], 1e-14 * std::abs(ours[2]));
    EXPECT_LE(std::abs(pair.entries()[1]), 1e-14 * std::abs(h[2] * given[2]));
  }
}

TEST_F(BlasUtilities, LasclTakesAQuotientThatIsOutOfRange) {
  for (const auto& [from, to] :
       {std::pair{1e-300, 1e300}, {-1e300, 1e-300}, {5e-324, 4e307}, {3.0, 6.0}}) {
    const DeviceArray a({from, 7, 2 * from, -from});
    magma_int_t info = -1;
    magmablas_dlascl(MagmaUpper, 0, 0, from, to, 2, 2, a.data(), 2, nullptr, &info);
    EXPECT_EQ(info, 0);
    const Doubles found = a.entries();
    EXPECT_TRUE(near({found[0] / to, found[1], found[2] / to, found[3] / to}, {1, 7, 2, -1}))
        << from;
  }
}

TEST_F(BlasUtilities, LansyNeitherOverflowsNorReadsTheOtherTriangle) {
  const DeviceArray work({0});
  for (const double unit : {1e300, 1e-300}) {
    const DeviceArray a({unit, -4 * unit, std::nan(""), 4 * unit});
    const auto norm = [&](magma_norm_t kind, magma_uplo_t uplo) {
      return magmablas_dlansy(kind, uplo, 2, a.data(), 2, work.data(), 1, nullptr) / unit;
    };
    EXPECT_DOUBLE_EQ(norm(MagmaFrobeniusNorm, MagmaLower), 7);
    EXPECT_DOUBLE_EQ(norm(MagmaInfNorm, MagmaLower), 8);
    for (const auto kind : {MagmaOneNorm, MagmaMaxNorm, MagmaFrobeniusNorm}) {
      EXPECT_TRUE(std::isnan(norm(kind, MagmaUpper)));
    }
  }
}

TEST_F(BlasUtilities, LaswpMakesManySwapsInTurnAndRefusesABadPivot) {
  constexpr magma_int_t kRows = 600;
  Doubles expected(kRows);
  std::iota(expected.begin(), expected.end(), 0);
  const DeviceArray a(expected);
  Ints pivots = draw_sizes({}, std::size_t{2} * kRows, kRows - 1, 1);
  for (magma_int_t& pivot : pivots) ++pivot;
  for (Index k = 2; k < 590; ++k) std::swap(expected[k], expected[pivots[2 * k] - 1]);
  EXPECT_ACCEPTED(magmablas_dlaswp(1, a.data(), 1, 3, 590, pivots.data(), 2, nullptr));
  pivots[1000] = 0;
  EXPECT_REFUSED(magmablas_dlaswp(1, a.data(), 1, 3, 590, pivots.data(), 2, nullptr), -6,
                 "ipiv[1000]");
  EXPECT_EQ(a.entries(), expected);
}

TEST_F(BlasUtilities, DisplacePointersWorksInPlace) {
  const DeviceArray a(Doubles(300));
  std::vector<double*> list(200);
  std::iota(list.begin(), list.end(), a.data() + 2);
  const OnDevice on_device(list);
  EXPECT_ACCEPTED(magma_ddisplace_pointers(on_device, on_device, 10, -2, 3, 199, nullptr));
  std::iota(list.begin(), list.end() - 1, a.data() + 30);
  EXPECT_EQ(on_device.entries(), list);
  EXPECT_REFUSED(magma_ddisplace_pointers(on_device, nullptr, 1, 0, 0, 1, nullptr),
                 MAGMA_ERR_INVALID_PTR, "input_array");
}

}  // namespace
}  // namespace tephra::test
