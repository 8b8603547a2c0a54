// The testers of the SVD, of geev, of LDL, of mixed precision and of batches of varying size.
#include "core/error.hpp"
#include "unit/api/fixture.hpp"
#include "unit/tester/in_process.hpp"

namespace tephra::tester {
namespace {

using FamilyTesters = test::WithLibrary;

TEST_F(FamilyTesters, PassWithTheirFlags) {
  const std::vector<std::tuple<Tester, const char*, std::string>> uses{
      {"gesvd_gpu", "-US -VO", "magma_dgesvd_gpu, jobu S, jobvt O,"},
      {"gesvd", "--jobu a --jobv=n", "magma_cgesvd, jobu A, jobvt N,"},
      {"gesdd", "--jobu s", "magma_sgesdd, jobz S,"},
      {"gesdd", "-UO", "magma_zgesdd, jobz O,"},
      {"gelsd_gpu", "--rcond 0.01 --nrhs 3 --cond 1e4", "magma_dgelsd_gpu "},
      {"geev_gpu", "-LV -RN", "magma_dgeev_gpu, jobvl V, jobvr N,"},
      {"geev", "-RV --version 2", "magma_cgeev_m, jobvl N, jobvr V,"},
      {"gees", "-JV", "magma_sgees, vectors,"},
      {"unghr", "", "magma_zunghr"},
      {"hetrf_gpu", "-U --matrix saddle-point -c2", "magma_zhetrf_gpu, upper,"},
      {"sgesv_gpu", "--version 2", "magma_dsgesv_iteref_gpu,"},
      {"cposv_gpu", "-U", "magma_zcposv_gpu, upper,"},
      {"getrf_vbatched", "--batch 7", "magma_sgetrf_vbatched "},
      {"gemm_vbatched", "--batch 7 -CT --version 2", "magmablas_zgemm_vbatched_max_nocheck "}};
  for (const auto& [tester, flags, header] : uses) {
    const Outcome outcome =
        run(tester, concat("-n 1 -n 24 -l ", flags), header[header.find('_') + 1]);
    expect(outcome, 0, "% " + header);
    EXPECT_NE(outcome.out.find("   ok"), std::string::npos) << outcome.out;
  }
}

TEST_F(FamilyTesters, RefuseWhatDoesNotApply) {
  expect(run("gesvd_gpu", "-UV"), 2, "one of the letters NSAO");
  expect(run("gesvd_gpu", "-UO -VO -n 5"), 2, "jobvt");
  expect(run("getrf_gpu", "-US"), 2, "--jobu does not apply");
  expect(run("getrf_gpu", "-RV"), 2, "-RN and -RV do not apply");
  expect(run("gels_gpu", "--rcond 0.1"), 2, "--rcond does not apply");
  expect(run("sgesv_gpu", "-n 5", 's'), 2, "Usage: magma_tester");
}

TEST_F(FamilyTesters, CountTheWorkOfEachMemberOfAVaryingBatch) {
  const auto flops = [](Tester tester, int members) {
    const Json gpu = run_json(tester, concat("-n 20 --batch ", members))["results"][0]["gpu"];
    return gpu["gflops"].get<double>() * gpu["seconds"].get<double>() * 1e9;
  };
  EXPECT_NEAR(flops("gemm_vbatched", 1), 16000, 1e-6);
  EXPECT_GT(flops("gemm_vbatched", 40), 2 * 16000);
  EXPECT_LT(flops("gemm_vbatched", 40), flops("gemm_batched", 40) / 2);
}

}  // namespace
}  // namespace tephra::tester
