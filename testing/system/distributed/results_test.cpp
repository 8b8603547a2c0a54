// Tephra's factors, pivots and tau against ScaLAPACK's, entry by entry.
#include "core/error.hpp"
#include "support/setting.hpp"
#include "system/distributed/problem.hpp"

namespace tephra::test {
namespace {

constexpr std::array<std::pair<int, int>, 7> kGrids{
    {{1, 1}, {1, 2}, {2, 1}, {3, 1}, {1, 4}, {2, 2}, {4, 1}}};

template <class T>
class Results : public testing::Test {};

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(Results, Scalars);

TYPED_TEST(Results, AreScalapacksForAnyGridBlockAndSubmatrix) {
  for (const auto& [rows, cols] : kGrids) {
    const OwnGrid grid(MPI_COMM_WORLD, rows, cols);
    if (!grid.has_this_rank()) continue;
    std::mt19937 random(rows + 10 * cols + precision_letter<TypeParam>);
    const auto pick = [&](int least, int most) {
      return std::uniform_int_distribution(least, most)(random);
    };
    // Where rows come in multiples, several entries travel as one.
    for (const auto& [panel, multiple] : {std::pair("cpu", 1), {"gpu", 1}, {"gpu", 4}}) {
      for (Shape shape : kEveryForm) {
        const bool any_alignment = shape.routine == Routine::qr;
        shape.n = pick(kLastRanksCrossover, 45);
        shape.m = shape.routine == Routine::cholesky ? shape.n : pick(kLastRanksCrossover, 45);
        shape.row_block = multiple * pick(1, 16 / multiple);
        shape.ld_multiple = multiple;
        shape.col_block = any_alignment ? pick(1, 16) : shape.row_block;
        shape.ia = 1 + pick(0, 3) * (any_alignment ? 3 : shape.row_block);
        shape.ja = 1 + pick(0, 3) * (any_alignment ? 3 : shape.col_block);
        shape.first_process = pick(0, 3);
        const std::string width = std::to_string(round_up(pick(3, 20), multiple));
        SCOPED_TRACE(concat(rows, " x ", cols, " ranks, routine ", static_cast<int>(shape.routine),
                            shape.uplo, ", ", shape.m, " x ", shape.n, ", panels of ", width));
        const support::Setting block_size("MAGMA_NB", width.c_str());
        const support::Setting panel_kind("MAGMA_PANEL", panel);
        const auto ours = expect_as_scalapack(Problem<TypeParam>(grid, shape));
        EXPECT_EQ(ours.info, 0);
        EXPECT_TRUE(ours.by_tephra);
      }
    }
  }
}

TEST(Sizes, TheTunedBlocksGiveTheSameResults) {
  const OwnGrid grid(MPI_COMM_WORLD, 2, 2);
  for (Shape shape : kEveryForm) {
    shape.m = shape.n = 700;
    shape.row_block = shape.col_block = 48;
    EXPECT_TRUE(expect_as_scalapack(Problem<double>(grid, shape)).by_tephra);
  }
}

TEST(Sizes, AMatrixThatIsDealtAsTephraDealsItStaysWhereItIs) {
  for (Shape shape : kEveryForm) {
    const bool by_rows = shape.routine == Routine::cholesky && shape.uplo == 'L';
    const OwnGrid grid(MPI_COMM_WORLD, by_rows ? kRanks : 1, by_rows ? 1 : kRanks);
    shape.m = shape.n = 203;
    shape.row_block = shape.col_block = 32;
    shape.ia = shape.ja = 33;
    for (shape.first_process = 2; shape.first_process < kRanks; ++shape.first_process) {
      const auto ours = expect_as_scalapack(Problem<double>(grid, shape));
      EXPECT_TRUE(ours.by_tephra);
      EXPECT_EQ(ours.tiles == 0, shape.first_process == kRanks - 1);
    }
  }
}

TEST(Sizes, AGridMayBeNumberedByColumns) {
  int context = MPI_Comm_c2f(MPI_COMM_WORLD);
  const int side = 2;
  scalapack::blacs_gridinit_(&context, "C", &side, &side);
  const support::Setting block_size("MAGMA_NB", "5");
  for (const Shape& shape : kEveryForm) {
    EXPECT_TRUE(expect_as_scalapack(Problem<double>(Grid(context), shape)).by_tephra);
  }
  scalapack::blacs_gridexit_(&context);
}

TEST(Sizes, TwoGridsWorkAtOnce) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, -world_rank(), &half);
  const support::Setting block_size("MAGMA_NB", "5");
  for (Shape shape : kEveryForm) {
    const OwnGrid grid(half, 1, 2);
    shape.m = shape.n = 20 + world_rank() % 2;
    EXPECT_TRUE(expect_as_scalapack(Problem<double>(grid, shape)).by_tephra);
  }
  MPI_Comm_free(&half);
}

TEST(Sizes, ARanksArrayMayHaveMoreThanTwoToTheThirtyOneEntries) {
  const OwnGrid grid(MPI_COMM_WORLD, 1, 2);
  if (!grid.has_this_rank()) return;
  constexpr Index kLd = 1'000'000;
  const Problem<float> compact(grid, {.m = 40, .n = 40, .ja = 4401});
  const auto storage = sparse_array<float>(kLd * compact.desc.cols);
  float* const array = storage.get();
  Problem<float> wide = compact;
  wide.desc.ld = kLd;
  const Index ld = compact.desc.ld;
  const Range cols = grid.across(compact.desc).local({compact.shape.ja - 2, compact.desc.cols});
  for (Index j = cols.begin; j < cols.end; ++j) std::copy_n(&wide.a[j * ld], ld, &array[j * kLd]);
  wide = wide.served_by(Server::stand_in, array);
  for (Index j = cols.begin; j < cols.end; ++j) std::copy_n(&array[j * kLd], ld, &wide.a[j * ld]);
  EXPECT_TRUE(wide.by_tephra && wide.tiles > 0);
  expect_alike(compact, wide, compact.served_by(Server::scalapack));
}

}  // namespace
}  // namespace tephra::test
