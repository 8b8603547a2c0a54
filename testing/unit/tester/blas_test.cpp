// The BLAS testers, run in this process.
#include "unit/api/fixture.hpp"
#include "unit/tester/in_process.hpp"

namespace tephra::tester {
namespace {

// An open library spares each run the start of a device.
using BlasTester = test::WithLibrary;

TEST_F(BlasTester, EachPassesBesideTheCpuAndNamesItsRoutine) {
  struct Entry {
    Tester tester;
    const char* name;
  };
  for (const auto& [tester, name] : std::initializer_list<Entry>{{"axpy", "axpy"},
                                                                 {"scal", "scal"},
                                                                 {"copy", "copy"},
                                                                 {"swap", "swap"},
                                                                 {"dot", "dot"},
                                                                 {"nrm2", "nrm2"},
                                                                 {"iamax", "amax"},
                                                                 {"gemv", "gemv"},
                                                                 {"gemm", "gemm"},
                                                                 {"syrk", "syrk"},
                                                                 {"trmm", "trmm"},
                                                                 {"trsm", "trsm"},
                                                                 {"lacpy", "lacpy"},
                                                                 {"laset", "laset"},
                                                                 {"geadd", "geadd"},
                                                                 {"transpose", "transpose"},
                                                                 {"lange", "lange"}}) {
    for (const char precision : {'s', 'z'}) {
      expect(run(tester, "-n 0 -n 19 -l", precision), 0, precision + std::string(name));
    }
  }
  expect(run("herk", "-n 19,5 -C -U -l", 'c'), 0, "magma_cherk");
}

TEST_F(BlasTester, MagmasFlagsSetTheOptions) {
  expect(run("gemm", "-n 5,6,7 -CT --alpha 1-2i --beta 0", 'z'), 0,
         "trans C, transB T, alpha (1,-2), beta (0,0)");
  expect(run("trsm", "-n 5,6 -SR -U -T -DU"), 0, "side R, uplo U, trans T, diag U");
  expect(run("lacpy", "-n 5"), 0, "uplo F");
  expect(run("lange", "-n 5 --norm F"), 0, "norm F");
  expect(run("lange", "-n 5 --norm 1"), 0, "norm O");
  expect(run("axpy", "-n 5 --incx -2 --incy 3"), 0, "incx -2, incy 3");
  expect(run("transpose", "-n 5 --version 4", 'c'), 0, "magmablas_ctranspose_conj_inplace");
  expect(run("scal", "-n 5 --version 2", 'z'), 0, "magma_zdscal");
  expect(run("gemm", "--help"), 0, "--transB");
}

TEST_F(BlasTester, BatchedOnesTakeACount) {
  expect(run("gemv_batched", "-n 0 -n 9,4 -C --incy -2 --batch 3 -l", 'c'), 0, "incy -2, batch 3");
  expect(run("gemm_batched", "-n 2"), 0, "batch 300");
  expect(run("gemm_batched", "-n 5 --batch 0 --version 2", 'z'), 0, "magmablas_zgemm_batched on");
  const Json document = run_json("gemm_batched", "-n 4,5,6 --batch 7 --version 3 -l");
  EXPECT_EQ(document.at("routine"), "magmablas_dgemm_batched_strided");
  EXPECT_EQ(document.at("results").at(0).at("batch"), 7);
  expect(run("gemm_batched", "-n 20 --batch 2 --tol 1e-9", 's'), 1, "failed");
  expect(run("gemm_batched", "--batch -1"), 2, "--batch must be from 0");
  expect(run("gemm", "--batch 2"), 2, "--batch does not apply");
}

TEST_F(BlasTester, JsonHoldsEachRow) {
  const Json document = run_json("gemm", "-n 4:8:4,6,3 --version 2");
  EXPECT_EQ(document.at("routine"), "magmablas_dgemm");
  ASSERT_EQ(document.at("results").size(), 2);
  const Json& row = document.at("results").at(1);
  EXPECT_EQ(Json({row.at("m"), row.at("n"), row.at("k"), row.at("status")}), Json({8, 6, 3, "ok"}));
  EXPECT_LT(row.at("ratios").at("error").get<double>(), 30);
}

TEST_F(BlasTester, AFailedCheckGivesStatusOne) {
  expect(run("gemm", "-n 20 --tol 1e-9", 's'), 1, "failed");
  expect(run("gemm", "-n 20 --tol 1e-9 --no-check", 's'), 0, "unchecked");
}

TEST_F(BlasTester, RefusalsGiveTheCause) {
  expect(run("gemm", "-U"), 2, "--uplo does not apply");
  expect(run("trsm", "-F"), 2, "one of the letters LU");
  expect(run("axpy", "-n 3,4"), 2, "one dimension");
  expect(run("gemv", "-n 3,4,5"), 2, "no k");
  expect(run("gemv", "--incx 0"), 2, "must not be 0");
  expect(run("scal", "--version 2"), 2, "from 1 to 1");
  expect(run("gemm", "--ngpu 2"), 2, "one device");
  expect(run("herk", "-n 3 -T", 'z'), 2, "MagmaConjTrans");
}

}  // namespace
}  // namespace tephra::tester
