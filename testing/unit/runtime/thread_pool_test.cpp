// Only matrices of megabytes wake the pool, so the thread sanitizer meets it here.
#include "runtime/thread_pool.hpp"

#include <gtest/gtest.h>

#include <array>
#include <thread>
#include <vector>

namespace tephra {
namespace {

TEST(ThreadPool, RunsEachTaskOnceForEachOfSeveralCallers) {
  ThreadPool pool;
  std::array<std::jthread, 3> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (Index count = 0; count < 40; ++count) {
        std::vector<int> runs(count);
        pool.run(count, [&](Index task) {
          ++runs.at(task);
          if (task == 0) std::this_thread::yield();
        });
        EXPECT_EQ(runs, std::vector<int>(count, 1));
      }
    });
  }
}

}  // namespace
}  // namespace tephra
