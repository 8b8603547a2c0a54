// LU and Cholesky of members that are empty, rectangular, singular or far larger than the rest.
#include "members.hpp"
#include "support/check.hpp"
#include "support/setting.hpp"
#include "unit/support/tier.hpp"

namespace tephra::test {
namespace {

using support::Kind;

template <Scalar T>
class VaryingFactors : public WithLibrary {};
TYPED_TEST_SUITE(VaryingFactors, BatchScalars, ScalarLetters);

// Without a width, the host back end takes every member as one leaf.
constexpr std::array<const char*, 2> kWidths{nullptr, "8"};

struct Shapes {
  Ints m = draw_sizes({0, 5, 0, 1, 1, 33, 32, 70, 9, 100}, 36, 24, 1);
  Ints n = draw_sizes({0, 0, 7, 1, 40, 33, 64, 3, 110, 97}, 36, 24, 2);
};

// Returns the infos. Each member's factors must be right, whatever those say.
template <Scalar T>
Ints check_lu(const Ints& m, const Ints& n, const Matrices<T>& a, bool gives_maxima) {
  const Members<T> members(a);
  std::vector<DeviceInts> pivots;
  std::vector<magma_int_t*> addresses(m.size());
  for (std::size_t i = 0; i < m.size(); ++i) {
    addresses[i] = pivots.emplace_back(Ints(std::min(m[i], n[i]), -1));
  }
  const DeviceInts dm(m);
  const DeviceInts dn(n);
  const DeviceInts info(Ints(m.size(), -1));
  const OnDevice list(addresses);
  magma_int_t bytes = 0;
  EXPECT_EQ(gives_maxima ? TEPHRA_MAGMA(magma_, getrf_vbatched_max_nocheck_work)(
                               dm, dn, largest(m) + 3, largest(n), 0, -1, members.list, members.ld,
                               list, info, nullptr, &bytes, count_of(m), nullptr)
                         : TEPHRA_MAGMA(magma_, getrf_vbatched)(dm, dn, members.list, members.ld,
                                                                list, info, count_of(m), nullptr),
            0);
  for (std::size_t i = 0; i < m.size(); ++i) {
    const Ints found = pivots[i].entries();
    if (a[i].empty() || std::isnan(support::one_norm<T>(a[i]))) continue;
    EXPECT_LT(support::lu_ratio<T>(a[i], members[i], std::vector<int>(found.begin(), found.end())),
              30)
        << m[i] << " x " << n[i];
  }
  return info.entries();
}

TYPED_TEST(VaryingFactors, LuTakesAnyShapesAndReportsOnEachMember) {
  using T = TypeParam;
  const auto [m, n] = Shapes();
  Matrices<T> a = generate_members<T>(m, n);
  Ints expected(m.size());
  for (Index i = 0; i < m[9]; ++i) a[9](i, 40) = a[9](i, 80) = 0;
  expected[9] = 41;
  a[5](0, 0) = std::numeric_limits<Real<T>>::quiet_NaN();
  expected[5] = 1;
  for (const char* width : kWidths) {
    const support::Setting forced("MAGMA_NB", width);
    EXPECT_EQ(check_lu(m, n, a, width == nullptr), expected);
  }
}

TYPED_TEST(VaryingFactors, LuTakesMembersThatAllFitOneLeafOrAreTooTallForOne) {
  for (const auto& [m, n] : {std::pair<Ints, Ints>{{3, 40, 20, 8}, {39, 2, 20, 8}},
                             {{530, 12, 270, 130}, {35, 12, 6, 20}}}) {
    EXPECT_EQ(check_lu(m, n, generate_members<TypeParam>(m, n), false), Ints(m.size()));
  }
}

TYPED_TEST(VaryingFactors, LuWithoutPivotsReportsTheFirstZero) {
  using T = TypeParam;
  const auto [m, n] = Shapes();
  Matrices<T> a = generate_members<T>(m, n, {Kind::dominant});
  Ints expected(m.size());
  for (Index i = 0; i < m[5]; ++i) a[5](i, 32) = 0;
  expected[5] = 33;
  for (const char* width : kWidths) {
    const support::Setting forced("MAGMA_NB", width);
    const Members<T> members(a);
    const DeviceInts info(Ints(m.size(), -1));
    EXPECT_EQ(TEPHRA_MAGMA(magma_, getrf_nopiv_vbatched)(DeviceInts(m), DeviceInts(n), members.list,
                                                         members.ld, info, count_of(m), nullptr),
              0);
    EXPECT_EQ(info.entries(), expected);
    for (std::size_t i = 0; i < m.size(); ++i) {
      if (a[i].empty()) continue;
      EXPECT_LT(support::lu_ratio<T>(a[i], members[i], {}), 30) << m[i] << " x " << n[i];
    }
  }
}

TYPED_TEST(VaryingFactors, TinyPivotsAreReplacedAndCounted) {
  using T = TypeParam;
  using R = Real<T>;
  const Ints n{40, 40, 0, 40};
  const DeviceInts dn(n);
  // In a lower triangle, the pivots are the diagonal entries.
  Matrices<T> a = generate_members<T>(n, n, {Kind::triangular});
  for (auto& member : a) {
    if (member.empty()) continue;
    member = support::adjoint_of<T>(member);
    member(2, 2) = R{-0.125};
    member(20, 20) = R{0.375};
    member(35, 35) = 0;
  }
  const OnDevice<R> tolerances({0.5, 0.25, 1, 0});
  for (R* const list : {tolerances.data(), static_cast<R*>(nullptr)}) {
    const Members<T> members(a);
    const DeviceInts info(Ints(4, -1));
    EXPECT_EQ(TEPHRA_MAGMA(magma_, getrf_nopiv_expert_vbatched)(dn, dn, members.list, members.ld,
                                                                list, 0.5, info, 4, nullptr),
              0);
    EXPECT_EQ(info.entries(), (list != nullptr ? Ints{3, 2, 0, 36} : Ints{3, 3, 0, 3}));
    auto mended = support::Matrix<T>::copy_of(a[0]);
    mended(2, 2) = R{-0.5};
    mended(20, 20) = mended(35, 35) = R{0.5};
    const auto factors = members[0];
    for (const Index j : {2, 20, 35}) EXPECT_EQ(factors(j, j), mended(j, j));
    EXPECT_LT(support::lu_ratio<T>(mended, factors, {}), 30);
  }

  // In the first panel and in the last.
  a[0](5, 5) = a[3](39, 39) = std::numeric_limits<R>::quiet_NaN();
  const Members<T> members(a);
  const DeviceInts info(Ints(4, -1));
  EXPECT_EQ(TEPHRA_MAGMA(magma_, getrf_nopiv_expert_vbatched)(dn, dn, members.list, members.ld,
                                                              nullptr, 0.5, info, 4, nullptr),
            0);
  EXPECT_EQ(info.entries(), (Ints{MAGMA_ERR_NAN, 3, 0, MAGMA_ERR_NAN}));
}

template <Scalar T>
void check_cholesky(const Ints& n, std::size_t indefinite, magma_int_t column) {
  Matrices<T> a = generate_members<T>(n, n, {.kind = Kind::dominant, .positive_definite = true});
  Ints expected(n.size());
  a[indefinite](column - 1, column - 1) = -1;
  expected[indefinite] = column;
  const DeviceInts dn(n);
  for (const char* width : kWidths) {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      const support::Setting forced("MAGMA_NB", width);
      const Members<T> members(a);
      const DeviceInts info(Ints(n.size(), -1));
      EXPECT_EQ(uplo == Uplo::lower
                    ? TEPHRA_MAGMA(magma_, potrf_vbatched)(MagmaLower, dn, members.list, members.ld,
                                                           info, count_of(n), nullptr)
                    : TEPHRA_MAGMA(magma_, potrf_vbatched_max_nocheck)(
                          MagmaUpper, dn, members.list, members.ld, info, count_of(n), largest(n),
                          nullptr),
                0);
      EXPECT_EQ(info.entries(), expected);
      for (std::size_t i = 0; i < n.size(); ++i) {
        if (n[i] == 0) continue;
        const auto factor = members[i];
        EXPECT_LT(i == indefinite ? support::stopped_cholesky_ratio<T>(uplo, a[i], factor, column)
                                  : support::cholesky_ratio<T>(uplo, a[i], factor),
                  30)
            << n[i];
        EXPECT_TRUE(std::isfinite(support::one_norm<T>(factor))) << n[i];
        const Index far = n[i] - 1;
        const auto [row, col] =
            uplo == Uplo::lower ? std::pair{Index{0}, far} : std::pair{far, Index{0}};
        EXPECT_TRUE(far == 0 || factor(row, col) == a[i](row, col)) << "the other triangle";
      }
    }
  }
}

TYPED_TEST(VaryingFactors, CholeskyPassesOverAMemberThatFails) {
  check_cholesky<TypeParam>(draw_sizes({0, 1, 8, 9, 33, 70}, 34, 20, 3), 5, 12);
}

TYPED_TEST(VaryingFactors, CholeskyTakesSeveralPanels) {
  TEPHRA_LONG_TEST();
  check_cholesky<TypeParam>({135, 64, 65, 3, 140}, 4, 67);
}

using ManyMembers = WithLibrary;

TEST_F(ManyMembers, AFewAreFarLargerThanTheRest) {
  TEPHRA_LONG_TEST();
  Ints n = draw_sizes({}, 700, 5, 4);
  for (std::size_t i = 0; i < n.size(); i += 176) n[i] = 150;
  EXPECT_EQ(check_lu(n, n, generate_members<double>(n, n), true), Ints(n.size()));
}

}  // namespace
}  // namespace tephra::test
