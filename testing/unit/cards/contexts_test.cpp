// Programs that reset their card, make contexts of their own, capture graphs or fork.
#include "fixture.hpp"
#include "unit/api/child.hpp"

namespace tephra::test {
namespace {

class OneMockCard : public OnMock {
 protected:
  OneMockCard() { mock::install({kHopper}); }
};

// The default queue gets its cuBLAS handle too.
void use_everything() {
  EXPECT_EQ(lu_on_device(2048, 2048), 0);
  EXPECT_EQ(lu_of_host_matrix(), 0);
  EXPECT_NE(magma_queue_get_cublas_handle(nullptr), nullptr);
  // Members so large take workspace from the card's pool.
  constexpr magma_int_t n = 200;
  const Zeros a = device_zeros(n, 2 * n);
  const Zeros w = device_zeros(n, 2);
  const Zeros info = device_zeros(2, 1);
  EXPECT_EQ(magma_dsyevd_batched_strided(MagmaVec, MagmaLower, n, a.get(), n, n * n, w.get(), n,
                                         reinterpret_cast<magma_int_t*>(info.get()), 2, nullptr),
            0);
}

magma_int_t eigen_on_device(magma_vec_t jobz, magma_int_t n) {
  std::vector<double> w(n);
  magma_int_t info = 0;
  return magma_dsyevd_gpu(jobz, MagmaLower, n, device_zeros(n, n).get(), n, w.data(), nullptr, 0,
                          nullptr, 0, nullptr, 0, &info);
}

// Just above a power of two, divide and conquer pads the most.
TEST_F(OneMockCard, TheEigensolverNeedsThreeSquaresOrOnlyPanels) {
  for (const magma_int_t n : {256, 513, 1025, 1500, 1700, 1801, 2049, 4097}) {
    for (const magma_vec_t jobz : {MagmaVec, MagmaNoVec}) {
      const long long columns = jobz == MagmaVec ? 3 * n : n < 1800 ? n + 64 : 600;
      const Setting cap("MAGMA_DEVICE_MEMORY", std::to_string(columns * n * 8).c_str());
      const Initialized library;
      EXPECT_EQ(eigen_on_device(jobz, n), 0) << n;
    }
  }
}

TEST_F(OneMockCard, TheMockNoticesADeadHandleAndARuinedCapture) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  mock::reset_card(0);
  EXPECT_NE(cudaStreamDestroy(stream), cudaSuccess);
  mock::begin_capture_elsewhere(mock::CapturedStream::non_blocking);
  EXPECT_NE(cudaStreamSynchronize(nullptr), cudaSuccess);
  EXPECT_EQ(mock::violations().size(), 2U);
  mock::install({kHopper});
}

TEST_F(OneMockCard, NothingOutlivesFinalizeAndTheLibraryWorksAfterAReset) {
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
    use_everything();
    ASSERT_EQ(magma_finalize(), MAGMA_SUCCESS);
    EXPECT_EQ(mock::live_objects(), 0);
    mock::reset_card(0);
  }
}

TEST_F(OneMockCard, AResetBeforeFinalizeIsReportedAndNoDeadHandleIsFreed) {
  ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
  use_everything();
  magma_queue_t queue = nullptr;
  magma_event_t event = nullptr;
  ASSERT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
  ASSERT_EQ(magma_event_create(&event), MAGMA_SUCCESS);
  mock::reset_card(0);

  EXPECT_REPORTS(lu_of_host_matrix(), -101, "was reset or destroyed");
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
  const Initialized again;
  use_everything();
  EXPECT_REPORTS(magma_queue_sync(queue), -101, "was reset or destroyed");
  EXPECT_EQ(magma_event_destroy(event), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_destroy(queue), MAGMA_SUCCESS);
}

void expect_launches_only_in(CUcontext context) {
  const std::vector<mock::LaunchRecord> launches = mock::take_launches();
  EXPECT_FALSE(launches.empty());
  EXPECT_TRUE(std::ranges::all_of(launches, [&](const mock::LaunchRecord& launch) {
    return launch.context == context && (CUDA_VERSION < 12040 || !launch.was_refused);
  }));
  EXPECT_EQ(mock::current_context(), context);
}

TEST_F(OneMockCard, EachCallRunsInItsCallersContextAndAsksForNoMoreThanThatHas) {
  const Setting trace("MAGMA_TRACE", (testing::TempDir() + "contexts_trace.json").c_str());
  const Initialized library;
  ASSERT_EQ(magma_setdevice(0), MAGMA_SUCCESS);
  CUcontext primary = mock::current_context();
  CUcontext green = mock::create_green_context(0, 32);
  for (CUcontext context : {primary, green, mock::create_green_context(0, 8), primary, green}) {
    mock::set_current_context(context);
    EXPECT_EQ(magma_setdevice(0), MAGMA_SUCCESS);
    expect_all_to_factor(30000, 64);
    EXPECT_EQ(lu_of_host_matrix(), 0);
    expect_launches_only_in(context);
  }
}

TEST_F(OneMockCard, AGreenContextMayComeBeforeInitAndGoBeforeFinalize) {
  for (const int multiprocessors : {32, 16}) {
    CUcontext green = mock::create_green_context(0, multiprocessors);
    mock::set_current_context(green);
    ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
    expect_all_to_factor(30000, 64);
    expect_launches_only_in(green);
    mock::set_current_context(nullptr);
    mock::destroy_green_context(green);
  }
  expect_all_to_factor(30000, 64);
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
  EXPECT_EQ(mock::live_objects(), 0);
}

TEST_F(OneMockCard, RefusedCooperativeAndClusterLaunchesAreReplaced) {
  const Initialized library;
  mock::refuse(mock::Launch::cooperative, cudaErrorCooperativeLaunchTooLarge);
  mock::refuse(mock::Launch::cluster, cudaErrorInvalidClusterSize);
  expect_all_to_factor(30000, 64);
  expect_all_to_factor(2048, 2048);
  for (const magma_int_t n : {200, 1000, 2100}) EXPECT_EQ(eigen_on_device(MagmaVec, n), 0) << n;
  const std::vector<mock::LaunchRecord> launches = mock::take_launches();
  for (const mock::Launch kind : {mock::Launch::cooperative, mock::Launch::cluster}) {
    EXPECT_GT(std::ranges::count(launches, kind, &mock::LaunchRecord::kind), 0);
  }
}

TEST_F(OnMock, NoThreadOfOursRuinsAnotherThreadsCapture) {
  using enum mock::CapturedStream;
  for (const mock::CapturedStream stream : {non_blocking, blocking}) {
    for (const char* panel : {"gpu", "cpu"}) {
      mock::install({kHopper, kHopper});
      mock::begin_capture_elsewhere(stream);
      const Setting panels("MAGMA_PANEL", panel);
      const Setting gpus("MAGMA_NUM_GPUS", "2");
      {
        const Initialized library;
        magma_queue_t queue = nullptr;
        ASSERT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
        EXPECT_GE(lu_on_device(300, 300), 0);  // a CPU panel finds that the matrix is zero
        EXPECT_GE(lu_of_host_matrix(), 0);
        EXPECT_EQ(magma_queue_sync(queue), MAGMA_SUCCESS);
        magma_queue_destroy(queue);
      }
      EXPECT_EQ(mock::violations(), std::vector<std::string>{});

      void* pointer = nullptr;
      EXPECT_NE(cudaMalloc(&pointer, 1), cudaSuccess) << "the caller's mode must come back";
      mock::install({kHopper});
    }
  }
}

TEST_F(OnMock, ManagedHostArgumentsAreTouchedOnlyWhileNoKernelRuns) {
  mock::install({{.has_concurrent_managed_access = false}});
  const Initialized library;
  constexpr magma_int_t n = 300;
  const Zeros a = device_zeros(n, n + 1);
  double* const b = a.get() + std::size_t{n} * n;
  auto* const pivots = static_cast<magma_int_t*>(mock::allocate_managed(n * sizeof(magma_int_t)));
  auto* const tau = static_cast<double*>(mock::allocate_managed(n * sizeof(double)));
  const auto start_a_kernel = [&] { magmablas_dlaset(MagmaFull, n, n, 0, 1, a.get(), n, nullptr); };
  magma_int_t info = 0;

  std::fill_n(pivots, n, n);
  start_a_kernel();
  EXPECT_EQ(magma_dgetrs_gpu(MagmaNoTrans, n, 1, a.get(), n, pivots, b, n, &info), 0);
  start_a_kernel();
  EXPECT_EQ(magma_dgetrf_gpu(n, n, a.get(), n, pivots, &info), 0);
  start_a_kernel();
  EXPECT_EQ(magma_dgesv_gpu(n, 1, a.get(), n, pivots, b, n, &info), 0);
  start_a_kernel();
  double two = 2;
  EXPECT_EQ(magma_dposv(MagmaLower, 1, 1, &two, 1, tau, 1, &info), 0) << "this stays on the CPU";
  start_a_kernel();
  EXPECT_EQ(magma_dgeqrf2_gpu(n, n, a.get(), n, tau, &info), 0);
  start_a_kernel();
  EXPECT_EQ(magma_dgetrf_gpu(0, 0, nullptr, 1, nullptr, pivots), 0) << "info may be managed too";
}

TEST_F(OnMock, AManagedHostMatrixIsRefusedOnlyWhereTheHostWouldFault) {
  for (const bool is_concurrent : {true, false}) {
    mock::install({{.has_concurrent_managed_access = is_concurrent}});
    const Initialized library;
    constexpr magma_int_t n = 1100;
    std::vector<double> plain(std::size_t{n} * n);
    auto* const managed = static_cast<double*>(mock::allocate_managed(sizeof(double) * n * n));
    magma_int_t info = 0;
    const auto solve = [&](double* a, double* b) {
      return magma_dposv(MagmaLower, n, 1, a, n, b, n, &info);
    };
    if (is_concurrent) {
      EXPECT_EQ(solve(managed, plain.data()), 0);
    } else {
      EXPECT_REPORTS(solve(managed, plain.data()), -115, "A is in managed memory");
      EXPECT_REPORTS(solve(plain.data(), managed), -115, "B is in managed memory");
    }
  }
}

void use_in_child(magma_queue_t queue, magma_event_t event, double* array) {
  std::vector<double> a{4, 2, 2, 10};
  magma_int_t info = 0;
  EXPECT_REPORTS(magma_dpotrf(MagmaLower, 2, a.data(), 2, &info), -103, "was forked");
  EXPECT_EQ(info, -103);
  EXPECT_EQ(a, (std::vector<double>{4, 2, 2, 10}));
  EXPECT_REPORTS(magma_dgetvector(2, array, 1, a.data(), 1, queue), -103, "was forked");
  EXPECT_REPORTS(magma_queue_sync(queue), -103, "was forked");
  EXPECT_REPORTS(magma_event_sync(event), -103, "was forked");
  EXPECT_REPORTS(magma_init(), -103, "was forked");

  EXPECT_EQ(magma_free(array), MAGMA_SUCCESS);
  EXPECT_EQ(magma_event_destroy(event), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_destroy(queue), MAGMA_SUCCESS);
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
  EXPECT_REPORTS(magma_init(), -103, "was forked", "MAGMA_DEVICES=host");

  const Setting devices("MAGMA_DEVICES", "host");
  const Initialized on_host;
  const DeviceArray on_device(a);
  EXPECT_EQ(magma_dpotrf_gpu(MagmaLower, 2, on_device.data(), 2, &info), 0);
  EXPECT_NEAR(on_device.entries()[3], 3, 1e-14);
  EXPECT_EQ(mock::violations(), std::vector<std::string>{});
}

TEST_F(OneMockCard, AForkedChildIsToldWhyItCannotUseTheCardAndCanCleanUp) {
  const Initialized library;
  use_everything();
  const Zeros array = device_zeros(2, 1);
  magma_queue_t queue = nullptr;
  magma_event_t event = nullptr;
  ASSERT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
  ASSERT_EQ(magma_event_create(&event), MAGMA_SUCCESS);
  EXPECT_TRUE(passes_in_a_child([&] { use_in_child(queue, event, array.get()); }));
  use_everything();
  magma_event_destroy(event);
  magma_queue_destroy(queue);
}

}  // namespace
}  // namespace tephra::test
