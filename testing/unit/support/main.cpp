// The main function of every test executable. MAGMA_DEVICES picks the back end.
// With --gpu-or-skip it runs on the GPU, or exits with 77 where there is none.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string_view>

#include "backend/cuda/cuda_backend.hpp"
#include "runtime/settings.hpp"
#include "tier.hpp"

namespace {

constexpr int kSkipped = 77;

// The exit status, if the tests cannot run where they are meant to.
std::optional<int> choose_backend(bool gpu_or_skip) {
  using tephra::cuda::Survey;
  const char* setting = std::getenv("MAGMA_DEVICES");
  const std::string_view devices = setting != nullptr ? setting : "";
  const bool gpu_required = devices.starts_with("cuda");
  if (!gpu_required && !gpu_or_skip) return std::nullopt;
  if (devices.starts_with("host")) {
    std::cout << "Skipped: MAGMA_DEVICES=" << devices << " rules out the GPU\n";
    return kSkipped;
  }

  const Survey survey = tephra::cuda::survey();
  if (survey.outcome == Survey::Outcome::found) {
    if (!gpu_required) setenv("MAGMA_DEVICES", "cuda", 1);
    // A test that needs fewer devices than are listed would not notice a missing card.
    for (const int card : tephra::read_settings().devices.cards) {
      if (card < std::ssize(survey.cards)) continue;
      std::cerr << "Failed: MAGMA_DEVICES lists card " << card << ", but CUDA sees only "
                << survey.cards.size() << '\n';
      return EXIT_FAILURE;
    }
    return std::nullopt;
  }
  if (survey.outcome == Survey::Outcome::absent && !gpu_required) {
    std::cout << "Skipped: " << survey.reason << '\n';
    return kSkipped;
  }
  std::cerr << "Failed: these tests are to run on a GPU, but " << survey.reason << '\n';
  return EXIT_FAILURE;
}

// Of a typed test, the quick tier runs s and z. Those are real and complex, and have the smallest
// and the largest entries.
void leave_out_middle_precisions() {
  const std::string filter = GTEST_FLAG_GET(filter);
  GTEST_FLAG_SET(filter, filter + (filter.find('-') == filter.npos ? '-' : ':') + "*/d.*:*/c.*");
}

}  // namespace

int main(int argc, char** argv) try {
  // Neither queue threads nor CUDA survive a plain fork.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  const bool gpu_or_skip =
      std::find(argv, argv + argc, std::string_view("--gpu-or-skip")) != argv + argc;
  if (const std::optional<int> status = choose_backend(gpu_or_skip)) return *status;
  if (tephra::test::is_quick_tier()) leave_out_middle_precisions();
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << "Failed: " << error.what() << '\n';
  return EXIT_FAILURE;
}
