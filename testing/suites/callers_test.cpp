// What callers do to every driver: leave work in flight, and start many at once.
#include <latch>
#include <thread>

#include "suites/callers.hpp"

namespace tephra::suites {
namespace {

class Callers : public EachPanel {};
TEPHRA_FOR_EACH_PANEL(Callers);

std::shared_ptr<void> allocate(Index bytes, int device) {
  const support::CurrentDevice current(device);
  void* data = nullptr;
  support::require_success("magma_malloc", magma_malloc(&data, bytes));
  return {data, magma_free};
}

// A product of a few milliseconds on the default stream of each device.
class Delay {
 public:
  Delay() {
    for (magma_device_t device = 0; device < kDevices; ++device) {
      const Index bytes = Index{sizeof(double)} * order_ * order_;
      matrices_.push_back({allocate(bytes, device), allocate(bytes, device)});
      magma_setdevice(device);
      magmablas_dlaset(MagmaFull, order_, order_, 1, 1, matrix(device, 0), order_, nullptr);
    }
    magma_setdevice(0);
  }

  // On the current device.
  void start(magma_device_t device) const {
    magma_dgemm(MagmaNoTrans, MagmaNoTrans, order_, order_, order_, 1, matrix(device, 0), order_,
                matrix(device, 0), order_, 0, matrix(device, 1), order_, nullptr);
  }

 private:
  double* matrix(magma_device_t device, int which) const {
    return static_cast<double*>(matrices_.at(device).at(which).get());
  }

  magma_int_t order_ = magma_getdevice_arch() == 0 ? 400 : 4096;
  std::vector<std::array<std::shared_ptr<void>, 2>> matrices_;
};

// Clears the matrices, and fills them again behind a delay. Returns the sources of those copies.
// Every allocation comes first, since one can wait for the device.
std::vector<std::shared_ptr<void>> produce_slowly(const Problem& problem, const Delay& delay) {
  std::vector<catalogue::PlacedOperand::Allocation> matrices;
  std::vector<std::shared_ptr<void>> sources;
  for (const catalogue::PlacedOperand& placed : problem.operands()) {
    if (placed.form().home == Home::host && !placed.form().has_ld) continue;
    for (auto matrix : placed.allocations()) {
      matrix.device = std::max(matrix.device, 0);
      const auto size = static_cast<magma_int_t>(matrix.bytes);
      void* source = sources.emplace_back(allocate(size, matrix.device)).get();
      const support::CurrentDevice current(matrix.device);
      EXPECT_EQ(magma_copyvector(size, 1, matrix.address, 1, source, 1, nullptr), MAGMA_SUCCESS);
      magma_setvector(size, 1, std::vector<char>(size).data(), 1, matrix.address, 1, nullptr);
      matrices.push_back(matrix);
    }
  }
  magma_device_t delayed = -1;
  for (std::size_t at = 0; at < matrices.size(); ++at) {
    const auto& [address, bytes, device] = matrices[at];
    const support::CurrentDevice current(device);
    if (std::exchange(delayed, device) != device) delay.start(device);
    EXPECT_EQ(magma_copyvector_async(static_cast<magma_int_t>(bytes), 1, sources[at].get(), 1,
                                     address, 1, nullptr),
              MAGMA_SUCCESS);
  }
  return sources;
}

void expect_to_wait_for_a_slow_producer(const Call& call, const Delay& delay) {
  Problem problem = problem_of(call, true);
  ASSERT_TRUE(problem.solve().passes()) << call;  // the next call then allocates nothing
  problem.load();
  const auto sources = produce_slowly(problem, delay);
  problem.run();
  problem.fetch();
  EXPECT_TRUE(is_right(problem)) << call;
}

TEST_P(Callers, NeedNoSyncAfterASlowProducerOnTheDefaultStream) {
  const Initialized library;
  const Delay delay;
  for (const Call& call : every_driver()) expect_to_wait_for_a_slow_producer(call, delay);
}

TEST(SmallHostMatrices, WaitForASlowProducerThoughTheyStayOnTheCpu) {
  const Setting devices("MAGMA_DEVICES", test::logical_devices(kDevices).c_str());
  const Setting block("MAGMA_NB", nullptr);
  const Initialized library;
  const Delay delay;
  for (const Call& call : every_driver()) {
    if (call.entry->home() == Home::host) expect_to_wait_for_a_slow_producer(call, delay);
  }
}

// Two threads share each precision, and so reach each kernel's first launch together.
std::string race_at_first_use() {
  constexpr int kThreads = 8;
  const std::vector<Call> calls = every_driver();
  std::array<std::string, kThreads> faults;
  std::latch ready(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      ready.arrive_and_wait();
      magma_init();
      for (const Call& call : calls) {
        if (call.precision != kPrecisions[thread / 2] || problem_of(call).solve().passes())
          continue;
        faults.at(thread) += concat(call, " is wrong\n");
      }
    });
  }
  threads.clear();

  std::string all;
  for (const std::string& of_thread : faults) {
    all += of_thread;
    if (magma_finalize() != MAGMA_SUCCESS) all += "a magma_init was not counted\n";
  }
  return all;
}

class FirstUseDeathTest : public EachPanel {};
TEPHRA_FOR_EACH_PANEL(FirstUseDeathTest);

TEST_P(FirstUseDeathTest, EightThreadsOfANewProcessStartAndCallEveryDriver) {
  EXPECT_EXIT(exit_with(race_at_first_use()), testing::ExitedWithCode(0), "");
}

TEST(LastError, HoldsEachThreadsWholeMessage) {
  const std::string value(3000, 'x');
  const Setting trace("MAGMA_TRACE", value.c_str());
  EXPECT_REPORTS(magma_init(), MAGMA_ERR_ILLEGAL_VALUE, value.c_str());
  const std::string line = magma_last_error();
  EXPECT_TRUE(line.starts_with("magma_init: MAGMA_TRACE: cannot write to \"" + value + '"'));
  EXPECT_TRUE(line.ends_with(" (error -104)")) << line;

  // All have failed before any looks.
  std::latch failed(8);
  std::vector<std::jthread> threads;
  for (magma_int_t m = -1; m >= -8; --m) {
    threads.emplace_back([&failed, m] {
      EXPECT_STREQ(magma_last_error(), "");
      magma_hold_errors();
      magma_int_t info = 0;
      magma_dgetrf_gpu(m, 1, nullptr, 1, nullptr, &info);
      failed.arrive_and_wait();
      EXPECT_EQ(magma_last_error(), "magma_dgetrf_gpu: argument 1 (m) is " + std::to_string(m) +
                                        ", but must be at least 0 (error -1)");
    });
  }
  threads.clear();
  EXPECT_EQ(magma_last_error(), line);
}

}  // namespace
}  // namespace tephra::suites
