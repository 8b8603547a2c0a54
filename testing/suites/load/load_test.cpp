// Many calls from many threads, many restarts, and programs that end untidily.
#include <iostream>
#include <numeric>
#include <random>
#include <thread>

#include "core/error.hpp"
#include "footprint.hpp"
#include "suites/case.hpp"
#include "support/c_interface.hpp"
#include "unit/api/fixture.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

using namespace test;

// One thread's calls. Each is checked.
class Caller {
 public:
  explicit Caller(unsigned seed) : random_(seed) {
    EXPECT_EQ(magma_setdevice(static_cast<magma_device_t>(seed % 2)), MAGMA_SUCCESS);
    EXPECT_EQ(magma_queue_create(current_device(), &queue_), MAGMA_SUCCESS);
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { EXPECT_EQ(magma_queue_destroy(queue_), MAGMA_SUCCESS); }

  void make_a_call() {
    const int kind = below(10);
    if (kind == 0) return refuse_an_argument();
    if (kind == 1) return transfer();
    if (kind == 2) return below(2) == 0 ? multiply<float>() : multiply<std::complex<double>>();
    factor_or_solve();
  }

 private:
  // The engine's output is the same everywhere, which the standard distributions' is not.
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  magma_queue_t any_queue() { return below(4) == 0 ? nullptr : queue_; }

  // Freeing memory waits for every thread's work, so most calls reuse their operands.
  void factor_or_solve() {
    std::unique_ptr<Problem>& problem = held_.at(below(held_.size()));
    if (!problem || below(4) == 0) {
      const Entry& entry = *entries_[below(entries_.size())];
      const Index shorter = 4 + below(17);
      const std::vector<Call> calls = typical_calls(entry, shorter + below(5), shorter);
      Call call = calls[below(calls.size())];
      call.precision = entry.nearest(kPrecisions[below(4)]);
      call.ngpu = 2;
      problem =
          std::make_unique<Problem>(call, catalogue::Layout{.padding = 1, .pinned = below(2) == 0},
                                    benign_inputs(call, random_()));
    }
    EXPECT_TRUE(problem->solve().passes()) << problem->call();
  }

  // The message must be this thread's own.
  void refuse_an_argument() {
    const magma_int_t n = -1 - below(1000000);
    magma_int_t info = 0;
    magma_hold_errors();
    magma_dpotrf_gpu(MagmaLower, n, scratch_.data(), 1, &info);
    EXPECT_EQ(magma_release_errors(), -2);
    EXPECT_EQ(info, -2);
    EXPECT_TRUE(mentions(magma_last_error(), {"magma_dpotrf_gpu", concat(n).c_str()}));
  }

  void transfer() {
    std::vector<double> sent(1 + below(kScratch));
    std::iota(sent.begin(), sent.end(), below(1000));
    const auto n = static_cast<magma_int_t>(sent.size());
    magma_queue_t queue = any_queue();
    EXPECT_EQ(magma_dsetvector_async(n, sent.data(), 1, scratch_.data(), 1, queue), 0);
    EXPECT_EQ(magma_dgetvector_async(n, scratch_.data(), 1, pinned_.data(), 1, queue), 0);
    EXPECT_EQ(magma_queue_sync(queue), 0);
    EXPECT_TRUE(std::equal(sent.begin(), sent.end(), pinned_.data()));
  }

  // The square of a matrix of one small integer is exact.
  template <Scalar T>
  void multiply() {
    const magma_int_t n = 1 + below(16);
    const T entry = static_cast<Real<T>>(1 + below(100));
    const T one = 1;
    const T zero = 0;
    std::vector<T> host(static_cast<std::size_t>(n) * n, entry);
    auto* const a = reinterpret_cast<support::CScalar<T>*>(scratch_.data());
    auto* const c = a + host.size();
    magma_queue_t queue = any_queue();
    EXPECT_EQ(magma_setmatrix(n, n, sizeof(T), host.data(), n, a, n, queue), 0);
    TEPHRA_MAGMA(magma_, gemm)
    (MagmaNoTrans, MagmaTrans, n, n, n, *support::to_c(&one), a, n, a, n, *support::to_c(&zero), c,
     n, queue);
    EXPECT_EQ(magma_getmatrix(n, n, sizeof(T), c, n, host.data(), n, queue), 0);
    EXPECT_EQ(std::ranges::count(host, entry * entry * static_cast<Real<T>>(n)), n * n);
  }

  static constexpr int kScratch = 1024;

  std::mt19937 random_;
  const std::vector<const Entry*> entries_ = entries_where(std::not_fn(is_queued));
  std::array<std::unique_ptr<Problem>, 4> held_;
  magma_queue_t queue_ = nullptr;
  DeviceArray scratch_{std::vector<double>(kScratch)};
  PinnedArray pinned_{std::vector<double>(kScratch)};
};

// The pool grows whenever more calls overlap than ever before, and the allocators' caches fill, but
// only a leak takes more in every round.
testing::AssertionResult is_flat(const std::vector<Footprint>& after_each_round) {
  const auto warm = after_each_round.begin() + std::ssize(after_each_round) / 2 - 1;
  const auto least_growth = [&](std::int64_t Footprint::*measure) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (auto round = warm; round + 1 != after_each_round.end(); ++round) {
      least = std::min(least, (round[1] - round[0]).*measure);
    }
    return least;
  };
  return testing::AssertionResult(least_growth(&Footprint::heap_bytes) <= 16 << 10 &&
                                  least_growth(&Footprint::resident_bytes) <= 1 << 20 &&
                                  least_growth(&Footprint::card_bytes) <= 0 &&
                                  least_growth(&Footprint::threads) <= 0)
         << "Warm: " << *warm << "\nSince then: " << after_each_round.back() - *warm;
}

class Load : public testing::Test {
 protected:
  static constexpr int kThreads = 8;

  // Returns the footprint afterwards.
  Footprint run_round(int round, int calls_each) {
    panel_.set(round % 2 == 0 ? "gpu" : "cpu");
    peer_.set(round % 3 == 0 ? "off" : "auto");
    block_.set(round % 5 == 2 ? "auto" : "8");
    std::array<std::jthread, kThreads> threads;
    for (int seed = round * kThreads; std::jthread & thread : threads) {
      thread = std::jthread([calls_each, seed = seed++] {
        EXPECT_NO_THROW({
          Caller caller(seed);
          for (int call = 0; call < calls_each && !HasFailure(); ++call) caller.make_a_call();
        });
      });
    }
    for (std::jthread& thread : threads) thread.join();
    return Footprint::now();
  }

  Setting devices_{"MAGMA_DEVICES", logical_devices(2).c_str()};
  Setting block_{"MAGMA_NB", "8"};
  Setting panel_{"MAGMA_PANEL", nullptr};
  Setting peer_{"MAGMA_PEER", nullptr};
};

TEST_F(Load, EightThreadsMakeSixHundredCalls) {
  const Initialized library;
  for (int round = 0; round < 3; ++round) run_round(round, 25);
}

TEST_F(Load, EightThreadsMakeTenThousandCallsInFlatMemory) {
  TEPHRA_LONG_TEST();
  const Initialized library;
  // On a busy machine the pool can take more than ten rounds to reach its bound.
  std::vector<Footprint> footprints;
  for (int round = 0; round < 10 || (round < 40 && !is_flat(footprints)); ++round) {
    footprints.push_back(run_round(10 + round, 125));
  }
  EXPECT_TRUE(is_flat(footprints));
}

TEST_F(Load, QueuedCallsLeaveMemoryFlat) {
  const Initialized library;
  std::vector<Problem> problems;
  for (const Entry* entry : entries_where(is_queued)) {
    Call call = typical_calls(*entry, 10, 10).front();
    call.batch = 2;
    problems.emplace_back(call, catalogue::Layout{}, benign_inputs(call));
  }
  std::vector<Footprint> footprints(6);
  for (Footprint& footprint : footprints) {
    for (Problem& problem : problems) {
      for (int call = 0; call < 50; ++call) {
        problem.load();
        problem.run();
      }
      problem.fetch(nullptr);
      EXPECT_TRUE(problem.check().passes());
    }
    footprint = Footprint::now();
  }
  EXPECT_TRUE(is_flat(footprints));
}

// Leaves warm contexts on two devices, with their copy threads and the thread pool. The matrix is
// just large enough to be given feeders.
void use_every_kind_of_thread() {
  Call call = call_of("getrf_m", 'd', 20, 20);
  call.ngpu = 2;
  EXPECT_TRUE(Problem(call).solve().passes());
}

TEST_F(Load, RestartsLeaveNothingBehind) {
  std::vector<Footprint> footprints(6);
  for (Footprint& footprint : footprints) {
    for (int restart = 0; restart < 8; ++restart) {
      const Initialized library;
      use_every_kind_of_thread();
    }
    const Initialized library;
    footprint = Footprint::now();
  }
  EXPECT_TRUE(is_flat(footprints));
}

using LoadDeathTest = Load;

magma_queue_t new_queue() {
  magma_queue_t queue = nullptr;
  EXPECT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
  return queue;
}

void destroy(magma_queue_t queue) { magma_queue_destroy(queue); }

[[noreturn]] void exit_with_verdict() { std::exit(testing::Test::HasFailure() ? 1 : 0); }

TEST_F(LoadDeathTest, AProgramMayExitWithWarmContextsAndWorkUnderWay) {
  const auto run = [] {
    constexpr magma_int_t n = 300;
    static magma_queue_t queue = nullptr;
    static double* a = nullptr;
    EXPECT_EQ(magma_init(), MAGMA_SUCCESS);
    use_every_kind_of_thread();
    queue = new_queue();
    EXPECT_EQ(magma_dmalloc(&a, std::size_t{2} * n * n), MAGMA_SUCCESS);
    magmablas_dlaset(MagmaFull, n, n, 1, 1, a, n, queue);
    for (int product = 0; product < 20; ++product) {
      magma_dgemm(MagmaNoTrans, MagmaNoTrans, n, n, n, 1, a, n, a, n, 0, a + Index{n} * n, n,
                  queue);
      if (product == 0) magma_queue_sync(queue);
    }
    exit_with_verdict();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

// Its destructor runs as the process exits.
struct AtExit {
  ~AtExit() {
    action();
    if (testing::Test::HasFailure()) std::_Exit(1);
    std::cerr << "the destructor has finished\n";
  }
  void (*action)();
};

TEST_F(LoadDeathTest, AStaticDestructorMayFactorAndFinalize) {
  const auto run = [] {
    EXPECT_EQ(magma_init(), MAGMA_SUCCESS);
    use_every_kind_of_thread();
    static const AtExit last{[] {
      use_every_kind_of_thread();
      EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
    }};
    exit_with_verdict();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "the destructor has finished");
}

// CUDA may have unloaded by then, so that freeing fails. It must still return.
TEST_F(LoadDeathTest, AStaticObjectOlderThanTheLibraryMayCleanUp) {
  const auto run = [] {
    static magma_queue_t queue = nullptr;
    static void* memory = nullptr;
    static const AtExit last{[] {
      magma_free(memory);
      destroy(queue);
      EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
    }};
    EXPECT_EQ(magma_init(), MAGMA_SUCCESS);
    queue = new_queue();
    EXPECT_EQ(magma_malloc(&memory, 8), MAGMA_SUCCESS);
    use_every_kind_of_thread();
    exit_with_verdict();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "the destructor has finished");
}

}  // namespace
}  // namespace tephra::suites
