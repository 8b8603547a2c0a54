// Which calls ScaLAPACK keeps, and what all ranks learn when something is wrong on one.
#include <stdexcept>

#include "support/setting.hpp"
#include "system/distributed/problem.hpp"

namespace tephra::test {
namespace {

class Ways : public testing::Test {
 protected:
  void TearDown() override { after_tile = nullptr; }

  static void expect_left_to_scalapack(const Problem<double>& problem, int info) {
    const Problem<double> ours = expect_as_scalapack(problem);
    EXPECT_EQ(ours.tiles, 0);
    EXPECT_FALSE(ours.by_tephra && problem.desc.context >= 0);
    EXPECT_EQ(ours.info, info);
  }

  OwnGrid grid_{MPI_COMM_WORLD, 2, 2};
  support::Setting block_size_{"MAGMA_NB", "5"};
};

TEST_F(Ways, ACallThatIsSmallForOneRankIsSmallForAll) {
  for (Shape shape : kEveryForm) {
    for (const int order : {0, kCrossover - 1, kLastRanksCrossover - 1}) {
      shape.m = shape.n = order;
      expect_left_to_scalapack({grid_, shape}, 0);
    }
  }
}

TEST_F(Ways, ScalapackNamesBadArguments) {
  expect_left_to_scalapack({grid_, {.ia = 2}}, -4);
  expect_left_to_scalapack({grid_, {.routine = Routine::cholesky, .ja = 2}}, -5);
  expect_left_to_scalapack({grid_, {.col_block = 5}}, -606);
  expect_left_to_scalapack({grid_, {.routine = Routine::cholesky, .uplo = 'X'}}, -1);
}

TEST_F(Ways, ABadArgumentOnOneRankIsTheInfoOfAll) {
  const auto expect_info = [&](const Shape& shape, int info, void (*spoil)(Problem<double>&)) {
    Problem<double> problem(grid_, shape);
    if (world_rank() == 2) spoil(problem);
    expect_left_to_scalapack(problem, info);
  };
  expect_info({}, -609, [](Problem<double>& problem) { problem.desc.ld = 1; });
  expect_info({}, -1, [](Problem<double>& problem) { --problem.shape.m; });
  expect_info({.routine = Routine::qr}, -9, [](Problem<double>& problem) { problem.lwork = 1; });
  expect_info({.routine = Routine::cholesky}, -1,
              [](Problem<double>& problem) { problem.shape.uplo = 'U'; });
}

TEST_F(Ways, ARankOutsideTheGridReturnsAtOnce) {
  Problem<double> problem(grid_, {});
  problem.desc.context = -1;
  if (world_rank() == 1) expect_left_to_scalapack(problem, -602);
}

TEST_F(Ways, TheAnswerToAQueryIsEnoughWork) {
  Problem<double> problem(grid_, {.routine = Routine::qr, .ia = 3, .ja = 6});
  problem.lwork = -1;
  expect_left_to_scalapack(problem, 0);
  problem.lwork = static_cast<int>(problem.served_by(Server::stand_in).work[0]);
  EXPECT_TRUE(expect_as_scalapack(problem).by_tephra);
}

TEST_F(Ways, ARankWithoutColumnsMayGiveAnyLeadingDimension) {
  Problem<double> problem(grid_, {.routine = Routine::qr, .col_block = 40});
  if (grid_.col == 1) problem.desc.ld = 1;
  expect_left_to_scalapack(problem, 0);
}

TEST_F(Ways, BlocksThatWouldOverflowTheRedistributionStayWithScalapack) {
  const OwnGrid grid(MPI_COMM_WORLD, kRanks, 1);
  Problem<double> problem(grid, {.routine = Routine::qr, .m = 12, .n = 600});
  constexpr int kSlab = 600'000;
  problem.desc.row_block = problem.desc.ld = kSlab;
  problem.desc.rows = kRanks * kSlab;
  problem.shape.ia = kSlab - 20;
  problem.lwork = 5 * kSlab;
  problem.work.resize(problem.lwork);
  const auto storage = sparse_array<double>(Index{kSlab} * problem.desc.cols);
  const Problem<double> ours = problem.served_by(Server::stand_in, storage.get());
  EXPECT_FALSE(ours.by_tephra);
  EXPECT_EQ(ours.info, 0);
}

void expect_device_of_local_rank(int local_rank) {
  void* const library = dlopen("libmagma.so.2", RTLD_LAZY | RTLD_NOLOAD);
  ASSERT_NE(library, nullptr);
  std::array<int, 8> devices{};
  int count = 0;
  int current = -1;
  reinterpret_cast<int (*)(int*, int, int*)>(dlsym(library, "magma_getdevices"))(
      devices.data(), devices.size(), &count);
  reinterpret_cast<int (*)(int*)>(dlsym(library, "magma_getdevice"))(&current);
  EXPECT_EQ(current, local_rank % count);
}

TEST_F(Ways, TheRanksOnANodeTakeTheDevicesInTurn) {
  const support::Setting by_slurm("SLURM_LOCALID", std::to_string(world_rank() + 1).c_str());
  EXPECT_TRUE(expect_as_scalapack(Problem<double>(grid_, {})).by_tephra);
  expect_device_of_local_rank(world_rank());

  const support::Setting by_mpirun("OMPI_COMM_WORLD_LOCAL_RANK", nullptr);
  EXPECT_TRUE(expect_as_scalapack(Problem<double>(grid_, {})).by_tephra);
  expect_device_of_local_rank(world_rank() + 1);
}

TEST_F(Ways, ABadColumnIsTheInfoOfAll) {
  for (const char* panel : {"cpu", "gpu"}) {
    const support::Setting panel_kind("MAGMA_PANEL", panel);
    for (Shape shape : kEveryForm) {
      shape.ia = shape.ja = 5;
      Problem<double> problem(grid_, shape);
      for (int k = 0; k < problem.desc.cols; ++k) problem.set(k, 4 + 13, 0);
      const Problem<double> ours = problem.served_by(Server::stand_in);
      EXPECT_TRUE(ours.by_tephra);
      EXPECT_EQ(ours.info, shape.routine == Routine::qr ? 0 : 14);
      EXPECT_EQ(ours.info, problem.served_by(Server::scalapack).info);
    }
  }
}

TEST_F(Ways, ABadSettingOnOneRankLeavesTheCallToScalapack) {
  const support::Setting panel_kind("MAGMA_PANEL", world_rank() == 1 ? "neither" : nullptr);
  for (const Shape& shape : kEveryForm) expect_left_to_scalapack({grid_, shape}, 0);
}

TEST_F(Ways, AFailureOfOneRankBeforeTheFirstWriteLeavesTheCallToScalapack) {
  for (const Shape& shape : kEveryForm) {
    int tiles = 0;
    after_tile = [&](const void* /*from*/) {
      if (++tiles == 2 && world_rank() == 2) throw std::bad_alloc();
    };
    const Problem<double> problem(grid_, shape);
    const Problem<double> ours = problem.served_by(Server::stand_in);
    EXPECT_EQ(ours.tiles, 2);
    EXPECT_EQ(ours.info, 0);
    EXPECT_EQ(ours.a, problem.served_by(Server::scalapack).a);
  }
}

// These two change the process for good, so they have a run of their own.

TEST_F(Ways, DISABLED_AShareThatDoesNotFitOnOneRankLeavesTheCallToScalapack) {
  const support::Setting memory("MAGMA_DEVICE_MEMORY", world_rank() == 3 ? "100K" : nullptr);
  for (Shape shape : kEveryForm) {
    EXPECT_TRUE(expect_as_scalapack(Problem<double>(grid_, shape)).by_tephra);
    shape.m = shape.n = 250;
    expect_left_to_scalapack({grid_, shape}, 0);
  }
}

TEST_F(Ways, DISABLED_AFailureOfOneRankAfterTheFirstWriteIsTheInfoOfAll) {
  const Problem<double> problem(grid_, {});
  std::vector<double> a = problem.a;
  after_tile = [&](const void* from) {
    const bool reads = from >= a.data() && from <= &a.back();
    if (!reads && world_rank() == 2) throw std::runtime_error("the injected failure");
  };
  EXPECT_EQ(problem.served_by(Server::stand_in, a.data()).info, -116);
  EXPECT_EQ(std::isnan(a[0]), grid_.row == grid_.col);
  expect_left_to_scalapack(problem, 0);
}

}  // namespace
}  // namespace tephra::test
