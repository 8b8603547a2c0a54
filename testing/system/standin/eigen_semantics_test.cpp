// The contracts of LAPACK's eigenvalue drivers, with the usual LAPACK as the reference.
#include <cstring>
#include <limits>
#include <ranges>

#include "eigen_call.hpp"
#include "standin/lapack/workspace.hpp"
#include "support/check.hpp"

namespace tephra::support {
namespace {

constexpr std::array kDrivers{"ev", "evd", "evr", "evx", "gv", "gvd"};

template <class Entry>
bool same_bits(const std::vector<Entry>& x, const std::vector<Entry>& y) {
  return std::ranges::equal(std::as_bytes(std::span(x)), std::as_bytes(std::span(y)));
}

template <Scalar T>
class StandInEigen : public StandIn {
 protected:
  using Call = EigenCall<T>;
  using R = Real<T>;

  // All but the triangles is NaN.
  Call make(const char* driver, Int n, char jobz = 'V', char range = 'A') {
    Call call{.driver = driver,
              .jobz = jobz,
              .range = range,
              .uplo = "LU"[random_() % 2],
              .n = n,
              .ld = n + 2};
    if (call.is_generalized()) call.itype = 1 + random_() % 3;
    call.il = 1 + random_() % std::max<Int>(n / 2, 1);
    call.iu = n - 1 - random_() % 2;
    call.vl = -1;
    call.vu = 2;
    for (const bool is_b : {false, true}) {
      const auto entries = random<T>(n, n);
      auto& stored = is_b ? call.b : call.a;
      stored.assign(call.ld * n, std::numeric_limits<R>::quiet_NaN());
      for_each_entry(call, [&](Int i, Int j, Index at) {
        if (call.is_stored(i, j)) stored[at] = entries(i, j);
        if (i == j) stored[at] = std::real(entries(i, j)) + static_cast<R>(is_b ? 2 * n : 0);
      });
    }
    return call;
  }

  void for_each_kind(Int n, const auto& check) {
    for (const char* driver : kDrivers) {
      for (const char jobz : {'V', 'N'}) {
        for (const char range : {'A', 'I', 'V'}) {
          const Call call = make(driver, n, jobz, range);
          SCOPED_TRACE(call.description());
          if (call.selects() || range == 'A') check(call);
        }
      }
    }
  }

  static void for_each_entry(const Call& call, const auto& visit) {
    for (Int j = 0; j < call.n; ++j) {
      for (Int i = 0; i < call.ld; ++i) visit(i, j, i + Index{j} * call.ld);
    }
  }

  // By bisection, from what the usual LAPACK refuses.
  static Call with_least_lengths(Call call) {
    for (const int which : {0, 1, 2}) {
      if (!call.takes_length(which)) continue;
      for (Int refused = 0; refused + 1 < call.lengths[which];) {
        Call shorter = call;
        shorter.lengths[which] = (refused + call.lengths[which]) / 2;
        (shorter.by_lapack().info < 0 ? refused : call.lengths[which]) = shorter.lengths[which];
      }
    }
    return call;
  }

  // The values of a random matrix lie apart, so a vector is LAPACK's but for a factor of size 1.
  static void expect_same_pairs(const Call& ours, const Call& theirs) {
    const double norm = std::max<double>({1, -theirs.w[0], theirs.w[theirs.m - 1]});
    for (Int j = 0; j < ours.m; ++j) {
      EXPECT_PRED2(passes, std::abs(ours.w[j] - theirs.w[j]) / (ours.n * norm * epsilon<T>), 30);
      if (ours.jobz == 'N') continue;
      const auto vector = [&](const Call& of) {
        return std::span(of.selects() ? of.z : of.a).subspan(j * of.ld, of.n);
      };
      const auto x = vector(ours), y = vector(theirs);
      const auto top = std::ranges::max_element(y, {}, [](T e) { return std::abs(e); }) - y.begin();
      const T factor = x[top] / y[top];
      double error = std::abs(std::abs(factor) - 1);
      for (Int i = 0; i < ours.n; ++i)
        error = worst(error, std::abs((x[i] - factor * y[i]) / y[top]));
      EXPECT_LT(error, 2e4 * epsilon<T>) << "vector " << j;
    }
  }

  static void expect_only_permitted_writes(const Call& done, const Call& lapacks) {
    const bool has_z = done.selects() && done.jobz == 'V';
    const bool fills_a = !done.selects() && done.jobz == 'V';
    for_each_entry(done, [&](Int i, Int j, Index at) {
      const bool is_stored = done.is_stored(i, j);
      EXPECT_TRUE(is_stored || (fills_a && i < done.n) || std::isnan(std::real(done.a[at])));
      EXPECT_TRUE(is_stored ? std::abs(done.b[at] - lapacks.b[at]) < 300 * epsilon<T>
                            : std::isnan(std::real(done.b[at])));
      EXPECT_TRUE(!done.selects() || (has_z && i < done.n && j < done.m) ||
                  done.z[at] == T{kUnwritten});
    });
    for (Int k = 0; k < 2 * done.n; ++k) {
      Int expected = has_z && done.driver == "evx" && k < done.m ? 0 : kUnwritten;
      if (has_z && done.driver == "evr" && done.m == done.n) expected = k % 2 == 0 ? 1 : done.n;
      EXPECT_EQ(done.notes[k], expected) << k;
    }
  }

  static void expect_lapacks_result(const Call& call) {
    const Call ours = call.by_stand_in(), theirs = call.by_lapack();
    EXPECT_FALSE(ours.went_to_tephra());
    EXPECT_EQ(std::pair(ours.info, ours.m), std::pair(theirs.info, theirs.m));
    EXPECT_TRUE(same_bits(ours.w, theirs.w) && same_bits(ours.z, theirs.z));
    EXPECT_TRUE(same_bits(ours.a, theirs.a) && same_bits(ours.b, theirs.b));
  }
};

// One of each kind and of each width. LAPACK's own programs test all four.
using EigenScalars = ::testing::Types<float, std::complex<double>>;
TYPED_TEST_SUITE(StandInEigen, EigenScalars);

TYPED_TEST(StandInEigen, EveryDriverWithTheLeastWork) {
  for (const Int n : {6, 14}) {
    this->for_each_kind(n, [&](const auto& given) {
      auto call = this->with_least_lengths(given);
      const auto ours = call.by_stand_in(), theirs = call.by_lapack();
      EXPECT_TRUE(ours.went_to_tephra());
      ASSERT_EQ(std::pair(ours.info, ours.m), std::pair(Int{0}, theirs.m));
      this->expect_same_pairs(ours, theirs);
      this->expect_only_permitted_writes(ours, theirs);

      for (const int which : {0, 1, 2}) {
        if (!call.takes_length(which)) continue;
        auto other = call;
        --other.lengths[which];
        const Int refusal = other.by_lapack().info;
        const Complaint lapacks = std::exchange(complaint, {});
        EXPECT_EQ(other.by_stand_in().info, refusal);
        EXPECT_EQ(std::exchange(complaint, {}), lapacks);

        other.lengths[which] = -1;
        const auto query = other.by_stand_in();
        EXPECT_TRUE(query.info == 0 && same_bits(query.a, call.a));
        EXPECT_EQ(std::tuple(ours.work[0], ours.rwork[0], ours.iwork[0]),
                  std::tuple(query.work[0], query.rwork[0], query.iwork[0]));
      }
    });
  }
}

// The second pass takes the shortcut.
TYPED_TEST(StandInEigen, SmallCallsStayWithLapack) {
  for (int pass = 0; pass < 2; ++pass) this->for_each_kind(3, this->expect_lapacks_result);
}

TYPED_TEST(StandInEigen, IntervalsAreOpenBelowAndMayBeEmpty) {
  for (const char* driver : {"evr", "evx"}) {
    auto call = this->make(driver, 9, 'V', 'V');
    this->for_each_entry(call, [&](Int i, Int j, Index at) { call.a[at] = i == j ? 9 - j : 0; });
    call.vl = 2;
    call.vu = 4;
    const auto two = call.by_stand_in();
    EXPECT_TRUE(two.went_to_tephra() && two.m == 2 && two.w[0] == 3 && two.w[1] == 4);
    call.vl = 9;
    call.vu = std::numeric_limits<Real<TypeParam>>::infinity();
    const auto none = call.by_stand_in();
    EXPECT_TRUE(none.went_to_tephra() && none.info == 0 && none.m == 0);
    EXPECT_EQ(none.z[0], TypeParam{kUnwritten});
  }
}

TYPED_TEST(StandInEigen, AToleranceBelowTephrasErrorStaysWithLapack) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  for (const char* driver : {"evr", "evx"}) {
    auto call = this->make(driver, 9, 'V', 'I');
    for (const auto abstol : {2 * Limits::min(), Limits::epsilon() / 4}) {
      call.abstol = abstol;
      this->expect_lapacks_result(call);
    }
    for (const auto abstol : {-Limits::min(), Limits::epsilon()}) {
      call.abstol = abstol;
      EXPECT_TRUE(call.by_stand_in().went_to_tephra()) << abstol;
    }
  }
}

TYPED_TEST(StandInEigen, NanOrInfinityGoesToLapackUnlessItMightHang) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  for (const auto bad : {Limits::quiet_NaN(), Limits::infinity()}) {
    this->for_each_kind(7, [&](auto call) {
      call.a[0] = bad;
      if (call.driver != "evr" || call.jobz != 'V' || call.range != 'A') {
        return this->expect_lapacks_result(call);
      }
      const auto done = call.by_stand_in();
      EXPECT_TRUE(done.info > 0 && std::isnan(done.w[6]) && std::isnan(std::real(done.z[0])));
    });
    EXPECT_TRUE(this->make("evd", 7).by_stand_in().went_to_tephra());
  }
}

TYPED_TEST(StandInEigen, InfoNamesTheMinorOfB) {
  for (const char* driver : {"gv", "gvd"}) {
    auto call = this->make(driver, 14);
    call.b[6 + 6 * call.ld] = -1;
    const auto done = call.by_stand_in();
    EXPECT_TRUE(done.went_to_tephra());
    EXPECT_EQ(done.info, 14 + 7);
  }
}

TEST(StandInWorkspace, ALengthThatOverflowsIsNotDemanded) {
  constexpr auto kLargest = static_cast<double>(std::numeric_limits<Int>::max());
  const Int length = 1000;
  const standin::Workspace space{.lwork = &length, .liwork = &length};
  EXPECT_EQ(space.bad_argument(8, {.work = kLargest}), 8);
  EXPECT_EQ(space.bad_argument(8, {.work = 2 * kLargest}), 0);
  EXPECT_EQ(space.bad_argument(8, {.work = 2 * kLargest, .iwork = 1001}), 10);
}

}  // namespace
}  // namespace tephra::support
