// The programs, started as a user starts them.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/error.hpp"

namespace tephra::tester {
namespace {

struct Outcome {
  int status = -1;
  std::string output;
};

// The programs are found from this one, so the build folder can be moved.
Outcome run(const std::string& command, const std::string& settings = "") {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../..";
  setenv("TESTERS", folder.c_str(), 1);
  Outcome outcome;
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the literals below
  FILE* pipe = popen(concat(settings, " \"$TESTERS\"/", command, " 2>&1").c_str(), "r");
  if (pipe == nullptr) return outcome;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe))
    outcome.output += static_cast<char>(c);
  const int status = pclose(pipe);
  if (WIFEXITED(status)) outcome.status = WEXITSTATUS(status);
  return outcome;
}

TEST(Programs, PassAndNameTheirRoutineAndDevice) {
  const std::string devices =
      std::getenv("MAGMA_DEVICES") != nullptr ? std::getenv("MAGMA_DEVICES") : "";
  for (const std::string routine : {"geqrf_gpu", "getrf_gpu", "potrf_gpu"}) {
    for (const char precision : {'s', 'd', 'c', 'z'}) {
      const char* sizes = routine == "potrf_gpu" ? " -n 70 -n 300" : " -n 70 -n 1100,150";
      const auto [status, output] = run(concat("testing_", precision, routine, sizes));
      SCOPED_TRACE(output);
      EXPECT_EQ(status, 0);
      EXPECT_TRUE(output.ends_with("   ok\n"));
      EXPECT_NE(output.find(concat("% magma_", precision, routine)), std::string::npos);
      if (devices.empty()) continue;
      EXPECT_NE(output.find(devices.starts_with("host") ? ": host back end" : "(cuda:"),
                std::string::npos);
    }
  }
}

// One precision each: placement_test.cpp runs them all, without the cost of a process.
TEST(Programs, OfEveryOtherFamilyPass) {
  for (const auto& [program, routine] : {std::pair{"sgetrf_mgpu", "sgetrf_mgpu "},
                                         {"cpotrf_mgpu", "cpotrf_mgpu,"},
                                         {"dgeqrf_mgpu", "dgeqrf2_mgpu "},
                                         {"zgetrf", "zgetrf "},
                                         {"dpotrf", "dpotrf,"},
                                         {"sgeqrf", "sgeqrf "},
                                         {"dgesv", "dgesv "},
                                         {"cungqr_gpu", "cungqr_gpu "}}) {
    const auto [status, output] = run(concat("testing_", program, " -n 200"));
    EXPECT_EQ(status, 0) << output;
    EXPECT_NE(output.find(concat("% magma_", routine)), std::string::npos) << output;
  }
}

TEST(Programs, ExitWithTheTestersStatus) {
  EXPECT_EQ(run("testing_dgetrf_gpu -n 50 --tol 1e-9").status, 1);
  EXPECT_EQ(run("testing_dgetrf_gpu --ngpu 2").status, 2);
  EXPECT_EQ(run("testing_dgetrf_gpu -n 50", "MAGMA_DEVICES=abacus").status, 2);
}

TEST(Programs, AreOneThatAlsoTakesTheRoutineAsAnArgument) {
  const auto named = run("magma_tester cpotrf_gpu -n 20");
  EXPECT_EQ(named.status, 0);
  EXPECT_NE(named.output.find("% magma_cpotrf_gpu"), std::string::npos) << named.output;
  const auto unknown = run("magma_tester dabacus");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_NE(unknown.output.find("no tester for dabacus"), std::string::npos) << unknown.output;
  EXPECT_NE(unknown.output.find(" dgetrf_gpu"), std::string::npos) << unknown.output;
}

TEST(Programs, RunOnTheDeviceAskedFor) {
  const auto [status, output] = run("testing_dpotrf_gpu -n 50 --dev 2", "MAGMA_DEVICES=host:3");
  EXPECT_EQ(status, 0);
  EXPECT_NE(output.find("on device 2: host back end"), std::string::npos) << output;
}

}  // namespace
}  // namespace tephra::tester
