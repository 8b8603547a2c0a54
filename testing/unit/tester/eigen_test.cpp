// The testers of the eigensolvers.
#include "core/error.hpp"
#include "in_process.hpp"

namespace tephra::tester {
namespace {

TEST(EigenTesters, PassWithEveryFlag) {
  const std::vector<std::tuple<Tester, const char*, std::string>> uses{
      {"syevd_gpu", "", "magma_dsyevd_gpu, lower, values only,"},
      {"heevd_gpu", "-JV -U --version 2 --fraction 0.1",
       "magma_zheevdx_gpu, upper, vectors, by index, fractions 0 to 0.1,"},
      {"syevd", "-JV --version 4 --vrange -1,2.5",
       "magma_ssyevdx_m, lower, vectors, by value, (-1, 2.5],"},
      {"hegvdx", "--itype 3 -JV --irange 1,1",
       "magma_chegvdx, lower, itype 3, vectors, by index, numbers 1 to 1,"},
      {"sygst_gpu", "-U --itype 2", "magma_dsygst_gpu, upper, itype 2,"},
      {"heevd_batched", "-JV --batch 3 --version 2",
       "magma_zheevd_batched_strided, lower, vectors,"}};
  for (const auto& [tester, flags, header] : uses) {
    const Outcome outcome =
        run(tester, concat("-n 1 -n 40 -l ", flags), header[header.find('_') + 1]);
    expect(outcome, 0, "% " + header);
    EXPECT_TRUE(outcome.out.ends_with("   ok\n")) << outcome.out;
  }
}

TEST(EigenTesters, RefuseFlagsThatDoNotApply) {
  expect(run("syevd_gpu", "--fraction 0.5"), 2, "--version chooses");
  expect(run("potrf_gpu", "-JV"), 2, "-JN and -JV do not apply");
  expect(run("syevd", "--itype 2"), 2, "--itype does not apply");
  expect(run("sygvdx", "--itype 4"), 2, "one of the letters 123");
  expect(run("sygvdx", "--fraction 0.6,0.5"), 2, "0 <= from < to <= 1");
  expect(run("sygvdx", "--vrange 1"), 2, "vl < vu");
  expect(run("sygvdx", "--irange 0,3"), 2, "1 <= il <= iu");
  expect(run("sygvdx", "--irange 2,9 -n 8"), 2, "the order is 8");
  expect(run("sygvdx", "--irange 2,3 --vrange 0,1"), 2, "excludes");
}

}  // namespace
}  // namespace tephra::tester
