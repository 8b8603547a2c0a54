// The testers of the batched factorizations and solvers.
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "core/error.hpp"
#include "in_process.hpp"

namespace tephra::tester {
namespace {

TEST(BatchedTesters, PassWithEveryFlag) {
  const std::vector<std::tuple<Tester, const char*, std::string>> uses{
      {"getrf_batched", "-n 30,20 -n 20,30", "magma_sgetrf_batched on"},
      {"getrf_nopiv_batched", "--version 2", "magma_zgetrf_nopiv_batched_strided on"},
      {"getrs_batched", "-T --nrhs 3", "magma_cgetrs_batched, transpose,"},
      {"gesv_batched", "--version 2 --align 1", "magma_dgesv_batched_strided on"},
      {"getri_batched", "--cond 1e12", "magma_dgetri_outofplace_batched on"},
      {"potrf_batched", "-U --niter 2", "magma_zpotrf_batched, upper,"},
      {"potrs_batched", "-U --version 2", "magma_spotrs_batched_strided, upper,"},
      {"posv_batched", "--nrhs 5", "magma_cposv_batched, lower,"},
      {"geqrf_batched", "-n 30,20 -n 20,30 --version 2", "magma_cgeqrf_batched_strided on"},
      {"geqrs_batched", "-n 30,20 --nrhs 2", "magma_dgeqrs_batched on"},
      {"trsm_batched", "-SR -U -C -DU -n 5,9",
       "magmablas_ztrsm_batched, right, upper, conjugate transpose, unit,"}};
  for (const auto& [tester, flags, header] : uses) {
    const Outcome outcome =
        run(tester, concat("--batch 3 -n 0 -n 1 -n 21 -l ", flags), header[header.find('_') + 1]);
    expect(outcome, 0, "% " + header);
    EXPECT_TRUE(outcome.out.ends_with("   ok\n")) << outcome.out;
  }
}

TEST(BatchedTesters, ShowTheCountFirst) {
  const Outcome outcome = run("geqrs_batched", "--batch 12 -n 9,7 --nrhs 4");
  expect(outcome, 0, "\n% BatchCount       M       N    NRHS ");
  expect(outcome, 0, "\n          12       9       7       4 ");
  expect(run("potrf_batched", "-n 2"), 0, "\n         300       2 ");
  expect(run("gesv_batched", "--batch 0 -n 2"), 0, " ok\n");

  const Json row = run_json("gesv_batched", "--batch 12 -n 9 -l")["results"][0];
  EXPECT_EQ(concat(row["batch"], ' ', row["distinct_members"], ' ', row["n"]), "12 12 9");
  EXPECT_TRUE(row["cpu"]["gflops"] > 0 && row["gpu"]["gflops"] > 0) << row;
  EXPECT_TRUE(row["ratios"]["factorization"] > 0 && row["ratios"]["solve"] > 0) << row;
}

TEST(BatchedTesters, SayWhenMembersRepeat) {
  expect(run("getrf_batched", "--batch 10001 -n 1 --align 1"), 0, " ok (10000 distinct members)\n");
}

TEST(BatchedTesters, ReportFailuresAndInfo) {
  expect(run("geqrf_batched", "--batch 5 -n 9 --tol 1e-9"), 1, " failed (worst in member ");
  expect(run("geqrf_batched", "--batch 5 -n 9 --tol 1e-9 --no-check"), 0, " unchecked\n");

  const std::string path = ::testing::TempDir() + concat("batched_ones_", getpid(), ".mtx");
  std::ofstream(path) << "%%MatrixMarket matrix array real general\n2 2\n1\n1\n1\n1\n";
  const std::string flags = "--batch 4 --file " + path;
  expect(run("gesv_batched", flags), 0, " ok (singular: info 2) (1 distinct member)\n");
  expect(run("potrf_batched", flags), 3, " not positive definite (info 2)");
  expect(run("potrs_batched", flags), 2, "no factors for potrs_batched");
  expect(run("trsm_batched", flags), 0, " ok");
  std::remove(path.c_str());
}

TEST(BatchedTesters, RefuseWithTheCause) {
  expect(run("getrf_batched", "--batch -1"), 2,
         "testing_dgetrf_batched: --batch must be at least 0");
  expect(run("getrf_batched", "--batch 2000000000 -n 1000"), 2, "with --batch 2000000000, ");
  expect(run("getrf_batched", "-c2"), 2, "-c2 does not apply");
  expect(run("getrf_batched", "--nrhs 2"), 2, "has no argument nrhs");
  expect(run("getrf_batched", "--ngpu 2"), 2, "uses one device");
  expect(run("trsm_batched", "--version 2"), 2, "--version must be from 1 to 1");
  expect(run("geqrs_batched", "-n 3,4"), 2, "square or tall");
  expect(run("potrf_batched", "--help"), 0, "--batch");
}

}  // namespace
}  // namespace tephra::tester
