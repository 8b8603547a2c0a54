// LAPACK's ratios over shapes, block sizes, layouts and matrix kinds.
#include <array>
#include <random>

#include "unit/factor/harness.hpp"

namespace tephra::factor_test {
namespace {

TEPHRA_FACTOR_SUITE(Factor, getrf_gpu, getrf_native, getrf_nopiv, potrf_lower, potrf_upper,
                    potrf_native_lower, potrf_native_upper, geqrf_gpu, geqrf2_gpu, geqrf3_gpu);

TEST_P(Factor, TakesDimensionsOfZeroOneAndTwo) {
  for (const Index rows : {0, 1, 2, 9}) {
    for (const Index cols : {0, 1, 2, 9}) {
      for (const Index nb : {0, 2}) check_generated(GetParam(), rows, cols, {.nb = nb});
    }
  }
}

TEST_P(Factor, PassesAroundForcedBlockBoundaries) {
  for (const Index n : {7, 8, 9, 15, 16, 17, 33}) {
    check_generated(GetParam(), n, n, {.nb = 8});
    check_generated(GetParam(), 2 * n + 1, n, {.nb = 8, .padding = 2});
    check_generated(GetParam(), n, 2 * n + 1, {.nb = 8, .padding = 1});
  }
  for (const Index nb : {2, 3, 32, 33}) check_generated(GetParam(), 67, 66, {.nb = nb});
}

TEST_P(Factor, PassesAroundDefaultBlockBoundaries) {
  for (const Index n : {15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257}) {
    check_generated(GetParam(), n, n, {});
  }
}

TEST_P(Factor, PassesOnSeveralDefaultPanels) {
  check_generated(GetParam(), 530, 515, {.padding = 1, .offset = 1});
  if (GetParam().routine.family == Family::cholesky) return;
  check_generated(GetParam(), 261, 550, {});
  check_generated(GetParam(), 40, 600, {});
}

TEST_P(Factor, StaysInsideAnUnalignedSubmatrix) {
  for (const Index nb : {0, 16}) {
    check_generated(GetParam(), 70, 45, {nb, 3, 1});
    check_generated(GetParam(), 45, 70, {nb, 2, 3});
    check_generated(GetParam(), 64, 64, {nb, 64, 1});
    check_generated(GetParam(), 64, 64, {nb, 1, 0});
  }
}

TEST_P(Factor, PassesOnEveryMatrixKind) {
  for (const auto& [name, kind] : support::kinds) {
    check_generated(GetParam(), 75, 75, {}, {kind});
    check_generated(GetParam(), 50, 50, {.nb = 8}, {kind});
    check_generated(GetParam(), 140, 40, {}, {kind});
  }
}

TEST_P(Factor, PassesAtEveryCondition) {
  for (const double condition : {1e2, 1e4, 1e8, 1e12, 1e16}) {
    check_generated(GetParam(), 70, 70, {.nb = 16}, {Kind::conditioned, 1, condition});
    check_generated(GetParam(), 140, 40, {}, {Kind::conditioned, 2, condition});
  }
}

TEST_P(Factor, PassesOnSeededRandomProblems) {
  // The engine's output is the same everywhere, which the standard distributions' is not.
  std::mt19937 engine(100 * GetParam().precision + GetParam().routine.form);
  const auto below = [&](std::size_t bound) { return static_cast<Index>(engine() % bound); };
  for (int i = 0; i < 16; ++i) {
    const Index rows = 1 + below(100);
    const Index cols = below(3) == 0 ? rows : 1 + below(100);
    const Layout layout{below(4) == 0 ? 0 : 2 + below(40), below(6), below(4)};
    const Kind kind = support::kinds.at(below(support::kinds.size())).second;
    check_generated(GetParam(), rows, cols, layout, {kind, engine()});
  }
}

template <Scalar T>
void expect_repeatable(const Variant& variant, Index rows, Index cols, const Layout& layout) {
  const bool cholesky = variant.routine.family == Family::cholesky;
  const Kind kind = variant.routine == getrf_nopiv ? Kind::dominant : Kind::uniform;
  const auto a = support::generate<T>({kind, 1, 0, cholesky}, rows, cholesky ? rows : cols);
  const auto first = factor<T>(variant, a, layout);
  for (int run = 0; run < 2; ++run) {
    const auto again = factor<T>(variant, a, layout);
    EXPECT_TRUE(same_bits<T>(first.factors, again.factors));
    EXPECT_TRUE(first.pivots == again.pivots && first.tau == again.tau);
  }
}

TEST_P(Factor, GivesTheSameBitsFromRunToRun) {
  with_scalar(GetParam(), [&]<class T>(T) {
    expect_repeatable<T>(GetParam(), 290, 270, {});
    expect_repeatable<T>(GetParam(), 100, 90, {.nb = 8});
  });
}

// The panel kernels change path at these heights, and their leaves are 16 or 32 columns wide.
constexpr std::array<Index, 6> moderate_heights{257, 513, 1025, 4097, 8193, 16385};
constexpr std::array<Index, 3> great_heights{67601, 135201, 300000};

TEPHRA_FACTOR_SUITE(Tall, getrf_gpu, getrf_nopiv, geqrf2_gpu);

// LAPACK's panels have one path, so the smaller heights are enough for them.
bool has_own_panels(const Variant& variant) { return std::string_view(variant.panel) == "gpu"; }

TEST_P(Tall, PassesJustPastEachChangeOfPath) {
  for (const Index rows : moderate_heights) {
    check_generated(GetParam(), rows, 3, {});
    check_generated(GetParam(), rows, rows < 8192 ? 70 : 35, {.padding = 2, .offset = 1});
  }
  if (!has_own_panels(GetParam())) return;
  check_generated(GetParam(), great_heights[0], 34, {.offset = 1});
  check_generated(GetParam(), great_heights[1], 10, {});
  check_generated(GetParam(), great_heights[2], 5, {});
}

TEST_P(Tall, GivesTheSameBitsFromRunToRun) {
  with_scalar(GetParam(), [&]<class T>(T) {
    expect_repeatable<T>(GetParam(), 4097, 35, {});
    if (has_own_panels(GetParam())) expect_repeatable<T>(GetParam(), great_heights[0], 4, {});
  });
}

TEPHRA_FACTOR_SUITE(TallAndHard, getrf_gpu, geqrf2_gpu);

constexpr std::array hard_kinds{Kind::conditioned,    Kind::graded,     Kind::badly_scaled,
                                Kind::rank_deficient, Kind::triangular, Kind::near_overflow,
                                Kind::near_underflow};

TEST_P(TallAndHard, PassesOnEveryKind) {
  for (const Kind kind : hard_kinds) {
    for (const Index rows : moderate_heights) {
      if (rows > 1025 && !has_own_panels(GetParam())) break;
      check_generated(GetParam(), rows, rows < 4096 ? 35 : 9, {}, {kind});
    }
  }
}

// Each precision takes its own share of the pairs of kind and height; together they take all.
TEST_P(TallAndHard, PassesAtGreatHeights) {
  std::size_t turn = std::string_view("sdcz").find(GetParam().precision);
  for (const Index rows : great_heights) {
    for (const Kind kind : hard_kinds) {
      if (turn++ % 4 == 0) check_generated(GetParam(), rows, 4, {}, {kind});
    }
    if (!has_own_panels(GetParam())) break;
  }
}

TEPHRA_FACTOR_SUITE(TallWithBlocks, geqrf_gpu);

TEST_P(TallWithBlocks, Passes) {
  check_generated(GetParam(), 4097, 70, {});
  check_generated(GetParam(), has_own_panels(GetParam()) ? 67601 : 8193, 7, {.nb = 4});
}

}  // namespace
}  // namespace tephra::factor_test
