// Starting and stopping the library, and choosing its devices.
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <thread>

#include "fixture.hpp"

namespace tephra::test {
namespace {

void factor_a_small_matrix() {
  const DeviceArray a({4, 2, 2, 10});
  magma_int_t info = -1;
  EXPECT_EQ(magma_dpotrf_gpu(MagmaLower, 2, a.data(), 2, &info), 0);
  EXPECT_NEAR(a.entries()[3], 3, 1e-14);
}

TEST(Lifetime, RoutinesRefuseToRunBeforeInit) {
  int occupant = 0;
  void* pointer = &occupant;
  magma_queue_t queue = nullptr;
  magma_int_t info = 0;
  double a = 1;
  EXPECT_REPORTS(magma_malloc(&pointer, 8), -101, "magma_malloc", "call magma_init");
  EXPECT_EQ(pointer, nullptr);
  EXPECT_REPORTS(magma_queue_create(0, &queue), -101, "magma_queue_create", __FILE__);
  EXPECT_REPORTS(magma_dpotrf_gpu(MagmaLower, 1, &a, 1, &info), -101, "magma_dpotrf_gpu");
  EXPECT_EQ(info, -101);
  EXPECT_REPORTS(magma_is_devptr(&a), -1, "magma_is_devptr");
}

TEST(Lifetime, InitIsCounted) {
  ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
  { const Initialized nested; }
  factor_a_small_matrix();
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
  EXPECT_REPORTS(magma_finalize(), MAGMA_ERR_NOT_INITIALIZED, "magma_finalize");
}

TEST(Lifetime, ThreadsInitializeAndFactorAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([] {
      for (int round = 0; round < 5; ++round) {
        const Initialized library;
        factor_a_small_matrix();
      }
    });
  }
  threads.clear();
  EXPECT_REPORTS(magma_finalize(), MAGMA_ERR_NOT_INITIALIZED, "magma_finalize");
}

TEST(Lifetime, ResourcesOutliveFinalizeAndAChangeOfBackEnd) {
  void* device[2] = {};
  void* pinned = nullptr;
  magma_queue_t queue = nullptr;
  magma_event_t event = nullptr;
  {
    const Initialized library;
    for (void*& pointer : device) ASSERT_EQ(magma_malloc(&pointer, 8), MAGMA_SUCCESS);
    ASSERT_EQ(magma_malloc_pinned(&pinned, 8), MAGMA_SUCCESS);
    ASSERT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
    ASSERT_EQ(magma_event_create(&event), MAGMA_SUCCESS);
  }
  EXPECT_EQ(magma_queue_sync(queue), MAGMA_SUCCESS);
  EXPECT_EQ(magma_free(device[0]), MAGMA_SUCCESS);
  EXPECT_EQ(magma_free_pinned(pinned), MAGMA_SUCCESS);

  const Setting devices("MAGMA_DEVICES", "host:2");
  const Initialized again;
  EXPECT_EQ(magma_free(device[1]), MAGMA_SUCCESS);
  EXPECT_EQ(magma_event_destroy(event), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_destroy(queue), MAGMA_SUCCESS);
}

TEST(LifetimeDeathTest, AProgramMayExitWithoutFinalize) {
  const auto run = [] {
    magma_init();
    factor_a_small_matrix();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(Lifetime, ABadSettingFailsInitInOneLineAndCanBeCorrected) {
  for (const char* name :
       {"MAGMA_DEVICES", "MAGMA_PANEL", "MAGMA_NB", "MAGMA_DEVICE_MEMORY", "MAGMA_KERNELS"}) {
    const Setting setting(name, "two\nlines");
    EXPECT_REPORTS(magma_init(), MAGMA_ERR_ILLEGAL_VALUE, name, "use auto");
  }
  const Initialized corrected;
  factor_a_small_matrix();
}

TEST(Lifetime, TraceIsWrittenWhereAsked) {
  const std::string path = testing::TempDir() + "api_trace_" + std::to_string(getpid());
  const Setting trace("MAGMA_TRACE", path.c_str());
  {
    const Initialized library;
    factor_a_small_matrix();
  }
  std::ifstream file(path);
  EXPECT_TRUE(mentions({std::istreambuf_iterator<char>(file), {}}, {"traceEvents", "cholesky"}));

  trace.set((path + "/inside_a_file").c_str());
  EXPECT_REPORTS(magma_init(), MAGMA_ERR_ILLEGAL_VALUE, "MAGMA_TRACE");
  unlink(path.c_str());
}

TEST(Devices, AutoSaysWhyItUsesTheHostAndCudaInsists) {
  const Setting devices("MAGMA_DEVICES", "auto");
  testing::internal::CaptureStderr();
  const magma_int_t code = magma_init();
  const bool has_gpu = code != MAGMA_SUCCESS || magma_getdevice_arch() != 0;
  if (code == MAGMA_SUCCESS) magma_finalize();
  const testing::AssertionResult explained = reported(code, 0, {"host back end, because"});
  if (has_gpu) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_TRUE(explained);

  devices.set("cuda");
  EXPECT_REPORTS(magma_init(), MAGMA_ERR_NOT_FOUND, "MAGMA_DEVICES asks for a GPU, but");
}

TEST(Devices, TestsDealTheirLogicalDevicesOverTheListedCards) {
  const Setting devices("MAGMA_DEVICES", "cuda:2,0");
  EXPECT_EQ(logical_devices(3), "cuda:2,0,2");
  devices.set("cuda");
  EXPECT_EQ(logical_devices(2), "cuda:0,0");
  devices.set("host");
  EXPECT_EQ(logical_devices(8), "host:8");
}

TEST_F(ThreeDevices, AreListedUpToTheArraysSize) {
  std::vector<magma_device_t> listed(4, -1);
  magma_int_t count = 0;
  EXPECT_EQ(magma_getdevices(listed.data(), 2, &count), MAGMA_SUCCESS);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(listed, (std::vector<magma_device_t>{0, 1, -1, -1}));
  EXPECT_EQ(magma_getdevices(listed.data(), 4, &count), MAGMA_SUCCESS);
  EXPECT_EQ(count, 3);
}

TEST_F(ThreeDevices, TheChoiceBelongsToAThreadAndEndsAtFinalize) {
  EXPECT_EQ(magma_setdevice(2), MAGMA_SUCCESS);
  EXPECT_REPORTS(magma_setdevice(3), -1, "from 0 to 2");
  factor_a_small_matrix();
  EXPECT_EQ(current_device(), 2);
  EXPECT_EQ(magma_queue_get_device(nullptr), 2);
  std::thread([] { EXPECT_EQ(current_device(), 0); }).join();

  library_.reset();
  library_.emplace();
  EXPECT_EQ(current_device(), 0);
}

TEST_F(ThreeDevices, NumGpusIsReadAtEachCall) {
  const Setting gpus("MAGMA_NUM_GPUS", nullptr);
  EXPECT_EQ(magma_num_gpus(), 1);
  gpus.set("2");
  EXPECT_EQ(magma_num_gpus(), 2);
  gpus.set("5");
  EXPECT_REPORTS(magma_num_gpus(), 3, "asks for 5", "using the 3");
  gpus.set("0");
  EXPECT_REPORTS(magma_num_gpus(), MAGMA_ERR_ILLEGAL_VALUE, "MAGMA_NUM_GPUS");
}

TEST_F(ThreeDevices, AnEventIsRecordedOnItsOwnDeviceAndAwaitedOnAny) {
  magma_queue_t queue = nullptr;
  magma_event_t event = nullptr;
  ASSERT_EQ(magma_event_create(&event), MAGMA_SUCCESS);
  ASSERT_EQ(magma_queue_create(1, &queue), MAGMA_SUCCESS);
  ASSERT_EQ(magma_setdevice(0), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_get_device(queue), 1);
  EXPECT_REPORTS(magma_event_record(event, queue), -104, "belongs to device 0");
  EXPECT_EQ(magma_event_record(event, nullptr), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_wait_event(queue, event), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_sync(queue), MAGMA_SUCCESS);
  magma_event_destroy(event);
  magma_queue_destroy(queue);
}

}  // namespace
}  // namespace tephra::test
