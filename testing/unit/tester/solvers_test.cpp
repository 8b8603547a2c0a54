// The solvers' testers pass with each of their flags, and say what they ran.
#include "core/error.hpp"
#include "in_process.hpp"
#include "support/setting.hpp"

namespace tephra::tester {
namespace {

struct Use {
  Tester tester;
  const char* flags;
  const char* header;
};

TEST(SolverTesters, PassWithEveryFlag) {
  const support::Setting block("MAGMA_NB", "8");
  const std::vector<Use> uses{
      {"getrs_gpu", "-T --nrhs 3", "sgetrs_gpu, transpose,"},
      {"getrs_gpu", "-C --version 2", "zgetrs_nopiv_gpu, conjugate transpose,"},
      {"gesv", "--pinned --nrhs 2", "cgesv on"},
      {"gesv_gpu", "--align 1", "dgesv_gpu on"},
      {"gesv_nopiv_gpu", "", "sgesv_nopiv_gpu on"},
      {"potrs_gpu", "-U", "cpotrs_gpu, upper,"},
      {"posv", "-L", "dposv, lower,"},
      {"posv_gpu", "-U --nrhs 2", "zposv_gpu, upper,"},
      {"getri_gpu", "--cond 1e12", "dgetri_gpu on"},
      {"potri_gpu", "-U", "cpotri_gpu, upper,"},
      {"trtri_gpu", "-U -DU", "strtri_gpu, upper, unit,"},
      {"trtri_gpu", "-DN", "ztrtri_gpu, lower, non-unit,"},
      {"lauum_gpu", "--matrix near-overflow", "clauum_gpu, lower,"},
      {"orgqr_gpu", "-n 30,20,9", "zungqr_gpu on"},
      {"ormqr_gpu", "-SR -T -n 5,30,20", "dormqr_gpu, right, transpose,"},
      {"ormqr_gpu", "-SL -n 20,30", "cunmqr_gpu, left, no transpose,"},
      {"geqrs_gpu", "-n 30,20 --nrhs 2", "sgeqrs_gpu on"},
      {"geqrs3_gpu", "-n 30,20", "zgeqrs3_gpu on"},
      {"gels", "-n 30,20 -n 20,30 --nrhs 2", "dgels, no transpose,"},
      {"gels_gpu", "-C -n 30,20 -n 20,30 -n 0,3", "cgels_gpu, conjugate transpose,"}};
  for (const auto& [tester, flags, header] : uses) {
    const Outcome outcome = run(tester, concat("-n 0 -n 1 -n 21 -l ", flags), header[0]);
    expect(outcome, 0, concat("% magma_", header));
    EXPECT_TRUE(outcome.out.ends_with("   ok\n")) << outcome.out;
  }
}

TEST(SolverTesters, ShowTheirSizes) {
  expect(run("gesv_gpu", "-n 9 --nrhs 4"), 0, "\n%      N    NRHS ");
  expect(run("gels_gpu", "-n 9,7 --nrhs 4"), 0, "\n       9       7       4 ");
  expect(run("orgqr_gpu", "-n 9,7"), 0, "\n%      M       N       K ");

  const Json document = run_json("ormqr_gpu", "-SR -C -l -n 6,9:11:2,1:9:3");
  EXPECT_EQ(document["side"], "right");
  EXPECT_EQ(document["trans"], "conjugate transpose");
  ASSERT_EQ(document["results"].size(), 2);
  const Json& row = document["results"][1];
  EXPECT_EQ(concat(row["m"], ' ', row["n"], ' ', row["k"]), "6 11 4");
  EXPECT_TRUE(row["cpu"]["seconds"].is_number() && row["gpu"]["gflops"].is_number());
  EXPECT_TRUE(row["ratios"]["product"] < 30) << row;
  EXPECT_EQ(run_json("gels", "-n 9,7 --nrhs 4")["results"][0]["nrhs"], 4);
}

TEST(SolverTesters, HonourToleranceAndNoCheck) {
  expect(run("gels_gpu", "-n 40,30 --tol 1e-9"), 1, " failed\n");
  expect(run("getri_gpu", "-n 40 --no-check --tol 1e-9"), 0, " unchecked\n");
  expect(run("trtri_gpu", "--help"), 0, "-DU for short");
}

}  // namespace
}  // namespace tephra::tester
