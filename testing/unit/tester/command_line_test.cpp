// The testers' flags, output and exit statuses. They run in this process, where the definitions at
// the end of the file stand between them and the library, and can spoil a result.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <magma_v2.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <functional>
#include <sstream>
#include <vector>

#include "core/error.hpp"
#include "in_process.hpp"

namespace tephra::tester {
namespace {

Outcome run_file(Tester tester, const std::string& content, const std::string& flags = "") {
  const auto path = concat(::testing::TempDir(), "tephra_", getpid(), ".mtx");
  std::ofstream(path) << "%%MatrixMarket matrix " << content;
  auto outcome = run(tester, concat("--file ", path, ' ', flags));
  std::remove(path.c_str());
  return outcome;
}

TEST(Tester, PrintsAHeaderAndOneRowForEachRun) {
  const auto outcome = run("getrf_gpu", "-n 30,20 -c --niter 2 --ngpu 1 --dev 0 --align 1");
  expect(outcome, 0, "CPU Gflop/s (sec)      GPU Gflop/s (sec)");
  const bool host = run_json("getrf_gpu", "-n 1")["device"]["backend"] == "host";
  expect(outcome, 0, host ? "on device 0: host back end (no GPU is used" : "(cuda:");
  std::istringstream lines(outcome.out);
  int rows = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('%')) continue;
    EXPECT_TRUE(line.starts_with("      30      20") && line.ends_with("   ok")) << line;
    ++rows;
  }
  EXPECT_EQ(rows, 2);
}

TEST(Tester, ExpandsSizes) {
  const auto document = run_json("getrf_gpu", "-n 0 -N 4:9:2,3 --range 9:1:-4,1:2:1 -n 2,5:5:0");
  std::string sizes;
  for (const auto& row : document["results"]) sizes += concat(row["m"], 'x', row["n"], ' ');
  EXPECT_EQ(sizes, "0x0 4x3 6x3 8x3 9x1 5x2 2x5 ");
}

TEST(Tester, WritesJson) {
  const auto document =
      run_json("potrf_gpu", "-n 40 -U -l -c2 --nrhs 3 --cond 100 --seed 5 --tol 20");
  EXPECT_EQ(document["routine"], "magma_dpotrf_gpu");
  EXPECT_EQ(document["uplo"], "upper");
  EXPECT_EQ(document["matrix"], (Json{{"kind", "cond"}, {"seed", 5}, {"cond", 100}}));
  EXPECT_EQ(document["tolerance"], 20);
  const auto& row = document["results"].at(0);
  EXPECT_EQ(row["status"], "ok");
  EXPECT_EQ(row["info"], 0);
  EXPECT_TRUE(row["cpu"]["seconds"].is_number() && row["gpu"]["gflops"].is_number());
  EXPECT_TRUE(row["ratios"]["factorization"] > 0 && row["ratios"]["solve"] > 0);
}

TEST(Tester, FollowsTheSeed) {
  const auto ratios = [](const char* flags) {
    return run_json("getrf_gpu", flags)["results"][0]["ratios"];
  };
  EXPECT_EQ(ratios("-n 50 --seed 2"), ratios("-n 50 --seed 2"));
  EXPECT_NE(ratios("-n 50 --seed 2"), ratios("-n 50 --seed 3"));
}

TEST(Tester, RunsEveryVersion) {
  const auto expect_versions = [](Tester tester, const std::vector<const char*>& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      expect(run(tester, concat("-n 0 -n 1 -n 70 -c2 -l --version ", i + 1), 'c'), 0,
             concat("% magma_c", names[i]));
    }
  };
  expect_versions("geqrf_gpu", {"geqrf_gpu", "geqrf2_gpu", "geqrf3_gpu"});
  expect_versions("getrf_gpu", {"getrf_gpu", "getrf_nopiv_gpu", "getrf_native"});
  expect_versions("potrf_gpu", {"potrf_gpu", "potrf_native"});
}

TEST(Tester, PassesOnEveryMatrixKind) {
  for (const std::string kind : {"uniform", "normal", "dominant", "cond", "graded", "badly-scaled",
                                 "triangular", "near-overflow", "near-underflow", "saddle-point"}) {
    for (const Tester tester : {"geqrf_gpu", "getrf_gpu", "potrf_gpu"}) {
      expect(run(tester, "-n 70 -c2 --matrix " + kind, 's'), 0, "% matrix " + kind);
    }
  }
  expect(run("geqrf_gpu", "-n 90,70 --matrix rank-deficient"), 0, " ok");
  expect(run("potrf_gpu", "-n 70 --matrix rank-deficient"), 3, "not positive definite");
}

TEST(Tester, HonoursHelpToleranceAndNoCheck) {
  expect(run("geqrf_gpu", "--help"), 0, "2: geqrf2_gpu");
  expect(run("geqrf_gpu", "-n 40 -n 0 --tol 1e-9"), 1, " failed\n");
  expect(run("geqrf_gpu", "-n 40 --no-check --tol 1e-9"), 0, " unchecked\n");
  expect(run("geqrf_gpu", "-n 40 --nocheck --tol 1e-9"), 0, " unchecked\n");
}

TEST(Tester, RefusesFlagsWithTheCause) {
  const std::vector<std::pair<const char*, const char*>> refusals{
      {"--ngpu 2", "getrf_gpu uses one device"},
      {"--batch 10", "getrf_gpu factors one matrix"},
      {"-U", "factors the whole matrix"},
      {"--nrhs 2", "solves nothing without -c2"},
      {"-n 5,4 -c2", "-c2 needs a square matrix, not 5 x 4"},
      {"-c2 --no-check", "contradicts"},
      {"--version 4", "from 1 to 3"},
      {"--matrix hilbert", "the kinds are uniform, normal"},
      {"--matrix normal --cond 10", "--cond does not apply"},
      {"--cond 0.5", "at least 1"},
      {"--tol nan", "--tol must be"},
      {"--niter 0", "--niter must be"},
      {"--align 0", "--align must be"},
      {"--dev 8", "no such device"},
      {"-n 1e3", "-n 1e3: expected m[,n]"},
      {"-n 5,-1", "cannot be negative"},
      {"-n 1:9", "start:end:step"},
      {"-n 1:9:0", "never leads"},
      {"-n 1,2,3", "no k"},
      {"-n 3000000000", "too large"},
      {"-n 2000000000", "GB of host memory"},
      {"-n 5 --file a.mtx", "excludes"},
      {"--file /no/such.mtx", "cannot read /no/such.mtx: No such file"},
      {"--file /", "Is a directory"},
      {"--fast", "--fast"},
  };
  for (const auto& [flags, cause] : refusals) expect(run("getrf_gpu", flags), 2, cause);
  expect(run("potrf_gpu", "-n 5,4"), 2, "needs a square matrix");
  expect(run("geqrf_gpu", "-n 4,5 -c2"), 2, "square or tall");
}

TEST(Tester, SaysWhatAFilesMatrixIs) {
  const char* ones = "array real symmetric\n2 2\n1\n1\n1\n";
  expect(run_file("geqrf_gpu", ones), 0, " ok\n");
  expect(run_file("getrf", ones), 0, " ok (U is singular: info 2)");
  expect(run_file("potrf_mgpu", ones), 3, " not positive definite (info 2)\n");
  expect(run_file("getrf_gpu", ones, "-c2"), 0, " ok (U is singular: info 2)\n");
  expect(run_file("potrf_gpu", ones), 3, " not positive definite (info 2)\n");
  expect(run_file("potrf_gpu", ones, "--json"), 3, "\"gflops\": null");

  const char* needs_pivots = "array real general\n2 2\n1e-20\n1\n2\n1\n";
  expect(run_file("getrf_gpu", needs_pivots), 0, " ok\n");
  expect(run_file("getrf_gpu", needs_pivots, "--version 2"), 1, " failed\n");
  expect(run_file("potrf_gpu", needs_pivots), 2, "is not symmetric");
  expect(run_file("geqrf_gpu", "array complex general\n1 1\n1 1\n"), 2,
         "line 1: the matrix is complex");
}

TEST(Tester, RefusesFlagsThatASolverDoesNotTake) {
  expect(run("gesv_gpu", "-T"), 2, "gesv_gpu has no argument trans");
  expect(run("getrs_gpu", "-SR"), 2, "has no argument side");
  expect(run("lauum_gpu", "-DU"), 2, "has no argument diag");
  expect(run("getri_gpu", "--nrhs 2"), 2, "has no argument nrhs");
  expect(run("gels_gpu", "-U"), 2, "takes the whole matrix");
  expect(run("gesv", "-c2"), 2, "-c2 does not apply");
  expect(run("getrs_gpu", "-T -C"), 2, "excludes");
  expect(run("gels_gpu", "-n 3 -T", 'z'), 2, "only the conjugate transpose");
  expect(run("gesv", "-n 5,4"), 2, "needs a square matrix, not 5 x 4");
  expect(run("geqrs_gpu", "-n 4,5"), 2, "needs a square or tall matrix");
  expect(run("orgqr_gpu", "-n 6,4,5", 'c'), 2,
         "testing_cungqr_gpu: ungqr_gpu takes a k of at most 4");
  expect(run("ormqr_gpu", "-n 6,4,5 -SR"), 2, "a k of at most 4");
  expect(run("ormqr_gpu", "-n 6,4,3,2"), 2, "beyond m, n and k");
}

TEST(Tester, SaysWhatAFilesMatrixIsToASolver) {
  const char* ones = "array real symmetric\n2 2\n1\n1\n1\n";
  for (const Tester tester : {"gesv", "gesv_gpu", "getri_gpu"}) {
    expect(run_file(tester, ones), 0, " ok (singular: info 2)");
  }
  expect(run_file("posv_gpu", ones), 3, " not positive definite (info 2)\n");
  expect(run_file("getrs_gpu", ones), 2, "is singular (info 2)");
  expect(run_file("potri_gpu", ones), 2, "is not positive definite (info 2)");
  expect(run_file("trtri_gpu", ones), 0, " ok\n");

  const char* tall = "array real general\n3 2\n1\n2\n3\n0\n0\n0\n";
  expect(run_file("gels_gpu", tall), 0, " ok (singular: info 2)\n");
  expect(run_file("ormqr_gpu", tall, "-SR"), 0, "       2       3       2 ");
  expect(run_file("ormqr_gpu", "array real general\n1 2\n1\n2\n"), 0, "       1       2       1 ");
}

// What the wrapped routine wrote.
struct Written {
  double* a;
  magma_int_t ld;
  double* dt;
  magma_int_t* info;
};
std::function<void(const Written&)> spoil;
std::string last_routine;
void* last_pinned = nullptr;

void nudge(double* on_device) {
  double value = 0;
  magma_dgetvector(1, on_device, 1, &value, 1, nullptr);
  value += 1e-4;
  magma_dsetvector(1, &value, 1, on_device, 1, nullptr);
}

class SpoiledResult : public ::testing::Test {
  void TearDown() override { spoil = nullptr; }
};

TEST_F(SpoiledResult, InAFactorFailsTheFullAndTheSampledCheck) {
  spoil = [](const Written& written) { nudge(written.a + 50 + 7 * std::ptrdiff_t{written.ld}); };
  for (const char* size : {"-n 70", "-n 1100,70"}) {
    expect(run("getrf_gpu", size), 1, " failed\n");
    expect(run("geqrf_gpu", size), 1, " failed\n");
  }
  for (const char* size : {"-n 70", "-n 1025"}) expect(run("potrf_gpu", size), 1, " failed\n");
}

TEST_F(SpoiledResult, InTheBlocksOfQrFails) {
  const auto at = [](bool r_block) {
    return [=](const Written& written) {
      nudge(written.dt + (r_block ? 71 : 1) * std::ptrdiff_t{magma_get_dgeqrf_nb(70, 70)});
    };
  };
  for (const bool r_block : {false, true}) {
    spoil = at(r_block);
    const auto row = run_json("geqrf_gpu", "-n 70")["results"][0];
    EXPECT_EQ(row["status"], "failed");
    EXPECT_TRUE(row["ratios"]["blocks"] > 30 && row["ratios"]["factorization"] < 30) << row;
  }
  spoil = [](const Written& written) { nudge(written.a); };
  expect(run("geqrf_gpu", "-n 70"), 1, " failed\n");
}

TEST_F(SpoiledResult, InTheFactorsThatASolverIsGivenFails) {
  spoil = [](const Written& written) { nudge(written.a + 50 + 7 * std::ptrdiff_t{written.ld}); };
  for (const Tester tester :
       {"getrs_gpu", "potrs_gpu", "getri_gpu", "potri_gpu", "geqrs_gpu", "orgqr_gpu"}) {
    expect(run(tester, "-n 70"), 1, " failed\n");
  }
}

TEST_F(SpoiledResult, InInfoFails) {
  spoil = [](const Written& written) { *written.info = 5; };
  expect(run("getrf_gpu", "-n 70"), 1, " failed");
  expect(run("potrf_gpu", "-n 70"), 1, " failed");
  spoil = [](const Written& written) { *written.info = MAGMA_ERR_DEVICE_ALLOC; };
  expect(run("geqrf_gpu", "-n 70"), 2, "code -113");
}

TEST_F(SpoiledResult, InADistributedOrHostMatrixFails) {
  spoil = [](const Written& written) { nudge(written.a + 5); };
  expect(run("getrf_mgpu", "-n 70 --ngpu 1"), 1, " failed\n");
  spoil = [](const Written& written) { written.a[5] += 1e-4; };
  expect(run("geqrf", "-n 70 --ngpu 1"), 1, " failed");
}

TEST_F(SpoiledResult, ShowsOneUntimedCallAtEachSizeUnlessThatIsDeclined) {
  const auto calls = [](const char* flags) {
    int count = 0;
    spoil = [&](const Written&) { ++count; };
    expect(run("getrf_gpu", concat("-n 5 -n 6 --niter 2 ", flags)), 0, " ok");
    return count;
  };
  EXPECT_EQ(calls(""), 6);
  EXPECT_EQ(calls("--warmup"), 6);
  EXPECT_EQ(calls("--nowarmup"), 4);
}

TEST_F(SpoiledResult, ShowsWhichHostRoutineIsCalledOnWhichMemory) {
  bool pinned = false;
  magma_int_t ld = 0;
  spoil = [&](const Written& written) {
    pinned = written.a == last_pinned;
    ld = written.ld;
  };
  const auto called = [&](const char* flags) {
    last_pinned = nullptr;
    expect(run("geqrf", concat("-n 20 --ngpu 1 ", flags)), 0, " ok");
    return concat(last_routine, pinned ? " pinned " : " pageable ", ld);
  };
  EXPECT_EQ(called(""), "magma_dgeqrf pageable 32");
  EXPECT_EQ(called("--version 2 --pinned"), "magma_dgeqrf_m pinned 32");
  EXPECT_EQ(called("--version 3 --pageable --align 7"), "magma_dgeqrf_ooc pageable 21");
}

template <class... Arguments>
magma_int_t forward(const char* name, const Written& written, Arguments... arguments) {
  using Routine = magma_int_t (*)(Arguments..., magma_int_t*);
  reinterpret_cast<Routine>(dlsym(RTLD_NEXT, name))(arguments..., written.info);
  last_routine = name;
  if (spoil) spoil(written);
  return *written.info;
}

}  // namespace
}  // namespace tephra::tester

magma_int_t magma_dgetrf_gpu(magma_int_t m, magma_int_t n, double* dA, magma_int_t ldda,
                             magma_int_t* ipiv, magma_int_t* info) {
  return tephra::tester::forward(__func__, {dA, ldda, nullptr, info}, m, n, dA, ldda, ipiv);
}

magma_int_t magma_dpotrf_gpu(magma_uplo_t uplo, magma_int_t n, double* dA, magma_int_t ldda,
                             magma_int_t* info) {
  return tephra::tester::forward(__func__, {dA, ldda, nullptr, info}, uplo, n, dA, ldda);
}

magma_int_t magma_dgeqrf_gpu(magma_int_t m, magma_int_t n, double* dA, magma_int_t ldda,
                             double* tau, double* dT, magma_int_t* info) {
  return tephra::tester::forward(__func__, {dA, ldda, dT, info}, m, n, dA, ldda, tau, dT);
}

magma_int_t magma_dgetrf_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n, double* dA[],
                              magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info) {
  return tephra::tester::forward(__func__, {dA[0], ldda, nullptr, info}, ngpu, m, n, dA, ldda,
                                 ipiv);
}

magma_int_t magma_dgeqrf(magma_int_t m, magma_int_t n, double* A, magma_int_t lda, double* tau,
                         double* work, magma_int_t lwork, magma_int_t* info) {
  return tephra::tester::forward(__func__, {A, lda, nullptr, info}, m, n, A, lda, tau, work, lwork);
}

magma_int_t magma_dgeqrf_ooc(magma_int_t m, magma_int_t n, double* A, magma_int_t lda, double* tau,
                             double* work, magma_int_t lwork, magma_int_t* info) {
  return tephra::tester::forward(__func__, {A, lda, nullptr, info}, m, n, A, lda, tau, work, lwork);
}

magma_int_t magma_dgeqrf_m(magma_int_t ngpu, magma_int_t m, magma_int_t n, double* A,
                           magma_int_t lda, double* tau, double* work, magma_int_t lwork,
                           magma_int_t* info) {
  return tephra::tester::forward(__func__, {A, lda, nullptr, info}, ngpu, m, n, A, lda, tau, work,
                                 lwork);
}

magma_int_t magma_malloc_pinned(void** pointer, size_t bytes) {
  using Routine = magma_int_t (*)(void**, size_t);
  const magma_int_t code = reinterpret_cast<Routine>(dlsym(RTLD_NEXT, __func__))(pointer, bytes);
  tephra::tester::last_pinned = *pointer;
  return code;
}
