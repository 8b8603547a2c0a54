// The host back end in the child of a fork.
#include <fstream>
#include <iterator>
#include <thread>

#include "child.hpp"
#include "fixture.hpp"

namespace tephra::test {
namespace {

class Fork : public testing::Test {
  void SetUp() override {
#if defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "ThreadSanitizer cannot start threads in the child of a threaded process";
#endif
  }

  Setting devices_{"MAGMA_DEVICES", "host"};
};

// n I + ones has an LU factorization without swaps, whose last pivot is 2 n^2 / (2 n - 1).
void expect_lu_to_work(magma_int_t n) {
  std::vector<double> a(static_cast<std::size_t>(n) * n, 1);
  for (std::size_t i = 0; i < a.size(); i += n + 1) a[i] += n;
  std::vector<magma_int_t> pivots(n);
  magma_int_t info = -1;
  EXPECT_EQ(magma_dgetrf(n, n, a.data(), n, pivots.data(), &info), 0);
  EXPECT_NEAR(a.back(), 2. * n * n / (2 * n - 1), 1e-9);
}

TEST_F(Fork, TheChildFinalizesAndStartsAgain) {
  const Initialized library;
  expect_lu_to_work(97);
  EXPECT_TRUE(passes_in_a_child([] {
    EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
    const Initialized again;
    expect_lu_to_work(97);
  }));
}

// The larger order needs the threads that feed and share the copies.
TEST_F(Fork, ChildGrandchildAndParentAllGoOn) {
  const Initialized library;
  const auto factor = [] {
    for (const magma_int_t n : {97, 700}) expect_lu_to_work(n);
  };
  factor();
  EXPECT_TRUE(passes_in_a_child([&] {
    factor();
    EXPECT_TRUE(passes_in_a_child(factor));
    EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
  }));
  factor();
}

// The macro passes __func__, which means little in a lambda.
magma_int_t destroy(magma_queue_t queue) { return magma_queue_destroy(queue); }

TEST_F(Fork, TheChildSeesTheWorkThatWasQueued) {
  const Initialized library;
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
  {
    const PinnedArray from({1, 2});
    const DeviceArray to({0, 0});
    const Backlog backlog(queue);
    magma_dsetvector_async(2, from.data(), 1, to.data(), 1, queue);
    EXPECT_TRUE(passes_in_a_child([&] {
      EXPECT_EQ(to.entries(), from.entries());
      EXPECT_EQ(magma_dsetvector(1, from.data() + 1, 1, to.data(), 1, queue), MAGMA_SUCCESS);
      EXPECT_EQ(to.entries(), (std::vector<double>{2, 2}));
      EXPECT_EQ(destroy(queue), MAGMA_SUCCESS);
    }));
  }
  magma_queue_destroy(queue);
}

TEST_F(Fork, OtherThreadsMayBeInTheLibrary) {
#if defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "AddressSanitizer's allocator can stay locked in the child of a busy process";
#endif
  const Initialized library;
  const auto keep_busy = [](const std::stop_token& stop) {
    while (!stop.stop_requested()) expect_lu_to_work(97);
  };
  const std::jthread first(keep_busy);
  const std::jthread second(keep_busy);
  for (int round = 0; round < 10; ++round) {
    EXPECT_TRUE(passes_in_a_child([] {
      expect_lu_to_work(97);
      EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
    }));
  }
}

TEST_F(Fork, TheChildLeavesTheTraceToItsParent) {
  const std::string path = testing::TempDir() + "fork_trace_" + std::to_string(getpid());
  const auto text = [&] {
    std::ifstream file(path);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const Setting trace("MAGMA_TRACE", path.c_str());
  const Initialized library;
  expect_lu_to_work(97);
  const std::string before = text();
  EXPECT_TRUE(passes_in_a_child([] {
    expect_lu_to_work(97);
    magma_finalize();
  }));
  EXPECT_EQ(text(), before);
  unlink(path.c_str());
}

}  // namespace
}  // namespace tephra::test
