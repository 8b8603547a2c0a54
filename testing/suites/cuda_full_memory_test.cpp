// A card whose memory is really full. Nothing else may use the card meanwhile.
#include <sys/wait.h>

#include <bit>
#include <filesystem>

#include "suites/callers.hpp"

namespace tephra::suites {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

// Takes all the free memory of the current card but `spared` bytes.
class Hog {
 public:
  explicit Hog(std::size_t spared = 0) {
    void* reserve = nullptr;
    if (spared > 0 && cudaMalloc(&reserve, spared) != cudaSuccess) reserve = nullptr;
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    for (std::size_t bytes = std::bit_floor(free | kMebibyte); bytes >= 4096;) {
      void* block = nullptr;
      if (cudaMalloc(&block, bytes) == cudaSuccess) {
        blocks_.emplace_back(block, cudaFree);
      } else {
        bytes /= 2;
      }
    }
    cudaFree(reserve);
    cudaGetLastError();
  }

 private:
  std::vector<std::shared_ptr<void>> blocks_;
};

// Judges each call that is made while memory is short, and the next once there is memory again.
class Ledger {
 public:
  void attempt(Problem& problem, const std::string& when) {
    problem.load();
    const Index code = problem.attempt(problem.arguments()).returned;
    const std::string what =
        when + ": " + (code < 0 ? magma_last_error() : problem.call().function());
    problem.fetch();
    if (code == 0) {
      if (!problem.check().passes()) faults_ += "a wrong result, " + what + '\n';
      return;
    }
    ++refusals_;
    if (code != MAGMA_ERR_DEVICE_ALLOC) faults_ += "not -113, " + what + '\n';
    if (!problem.is_untouched()) faults_ += "an array has changed, " + what + '\n';
  }

  std::size_t refusals() const { return refusals_; }

  std::string faults(std::vector<Problem>& problems) {
    for (Problem& problem : problems) {
      if (!problem.solve().passes())
        faults_ += concat("the next call is wrong: ", problem.call(), '\n');
    }
    return faults_;
  }

 private:
  std::size_t refusals_ = 0;
  std::string faults_;
};

// One of each factorization, precision and home of the matrix. Their inputs need no other call.
std::vector<Problem> a_few_problems(Index order) {
  std::vector<Problem> problems;
  for (const auto& [name, precision] :
       {std::pair{"gesv_gpu", 'd'}, {"posv_gpu", 'z'}, {"gels_gpu", 's'}, {"getrf", 'c'}}) {
    problems.push_back(problem_of(Case{call_of(name, precision)}.sized(order, order, 3).call));
  }
  return problems;
}

std::string call_every_driver_on_a_full_card() {
  std::optional<Initialized> library(std::in_place);
  std::vector<Problem> problems;
  for (const Call& call : every_driver()) problems.push_back(problem_of(call));
  library.emplace();  // which drops the queues that factored the inputs
  for (Problem& problem : problems) problem.load();
  Ledger ledger;
  {
    const Hog hog;
    for (Problem& problem : problems) ledger.attempt(problem, "with no queues yet");
  }
  const bool all_refused = ledger.refusals() == problems.size();
  return ledger.faults(problems) + (all_refused ? "" : "the card was not full\n");
}

// The queues exist, but the workspace that is kept with them is too small.
std::string outgrow_the_workspace_on_a_full_card() {
  const Initialized library;
  auto small = a_few_problems(kOrder);
  auto large = a_few_problems(1001);
  Ledger ledger;
  for (std::size_t at = 0; at < large.size(); ++at) {
    if (!small[at].solve().passes()) return "a call failed with memory to spare\n";
    const Hog hog;
    ledger.attempt(large[at], "after a smaller call");
  }
  return ledger.faults(large);
}

// Memory runs out in turn at each of a first call's queues, cuBLAS handles, workspace and kernels.
std::string call_with_more_and_more_memory() {
  const Initialized library;
  auto problems = a_few_problems(kOrder);
  Ledger ledger;
  {
    const Hog most(1024 * kMebibyte);
    for (std::size_t mebibytes = 0; mebibytes <= 400; mebibytes += 8) {
      magma_finalize();
      if (magma_init() != MAGMA_SUCCESS) return magma_last_error();
      const Hog rest(mebibytes * kMebibyte);
      for (Problem& problem : problems) ledger.attempt(problem, concat(mebibytes, " MiB free"));
    }
  }
  return ledger.faults(problems);
}

// The program has started CUDA itself. The library may find room to start, but none to work.
std::string start_on_a_full_card() {
  std::string faults;
  {
    const Hog hog;
    const magma_int_t code = magma_init();
    if (code == MAGMA_SUCCESS) magma_finalize();
    if (code != MAGMA_SUCCESS && code != MAGMA_ERR_DEVICE_ALLOC) faults = "magma_init: not -113\n";
  }
  const Initialized library;
  if (!a_few_problems(kOrder).front().solve().passes()) faults += "the next start failed\n";
  return faults;
}

bool asks_for_gpu() { return test::logical_devices(1).starts_with("cuda"); }

// CUDA's first card need not be the first that MAGMA_DEVICES lists.
void select_first_card() { cudaSetDevice(std::stoi(test::logical_devices(1).substr(5))); }

// Each runs in a new process, where no kernel is loaded yet.
class FullMemoryDeathTest : public EachPanel {
  void SetUp() override {
    if (!asks_for_gpu()) GTEST_SKIP() << "needs a GPU";
  }
};
TEPHRA_FOR_EACH_PANEL(FullMemoryDeathTest);

TEST_P(FullMemoryDeathTest, EveryDriverLeavesItsArraysAndWorksNextTime) {
  EXPECT_EXIT(exit_with(call_every_driver_on_a_full_card()), testing::ExitedWithCode(0), "");
}

TEST_P(FullMemoryDeathTest, ALargerCallLeavesItsArraysAndWorksNextTime) {
  EXPECT_EXIT(exit_with(outgrow_the_workspace_on_a_full_card()), testing::ExitedWithCode(0), "");
}

TEST_P(FullMemoryDeathTest, NoAmountOfFreeMemorySpoilsAFirstCall) {
  EXPECT_EXIT(exit_with(call_with_more_and_more_memory()), testing::ExitedWithCode(0), "");
}

TEST(FullMemoryAtStartDeathTest, InitWorksOnceThereIsRoom) {
  if (!asks_for_gpu()) GTEST_SKIP() << "needs a GPU";
  EXPECT_EXIT((select_first_card(), exit_with(start_on_a_full_card())), testing::ExitedWithCode(0),
              "");
}

TEST(FullMemoryAtStart, AnotherProcessIsToldWhy) {
  if (!asks_for_gpu()) GTEST_SKIP() << "needs a GPU";
  select_first_card();
  const Setting devices("MAGMA_DEVICES", test::logical_devices(1).c_str());
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const Setting programs("PROGRAMS", (folder / "../../bin").c_str());
  const Hog hog;
  testing::internal::CaptureStdout();
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a literal
  const int status = std::system("\"$PROGRAMS\"/magma_machine_display --check");
  const std::string output = testing::internal::GetCapturedStdout();
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 1) << output;
  EXPECT_TRUE(test::mentions(output, {"UNUSABLE", "too little free memory", "(error -113)"}));
}

}  // namespace
}  // namespace tephra::suites
