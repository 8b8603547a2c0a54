// Captures and green contexts on a real card, where the results can be checked.
#include <cuda.h>
#include <cudaTypedefs.h>

#include <future>
#include <thread>

#include "routines/common/problem.hpp"
#include "unit/api/fixture.hpp"
#include "unit/hard_inputs/known_spectrum.hpp"

namespace tephra::test {
namespace {

class RealCard : public WithLibrary {
  void SetUp() override {
    if (magma_getdevice_arch() == 0) GTEST_SKIP() << "needs the CUDA back end";
  }
};

using catalogue::Home;
using Problems = std::vector<catalogue::Problem>;

// LU, QR and Cholesky, the last of which is square.
Problems factorizations(Home home, Index rows, Index cols, Index order) {
  const bool on_host = home == Home::host;
  Problems problems;
  for (const catalogue::Call& call :
       {catalogue::call_of(on_host ? "getrf" : "getrf_gpu", 'd', rows, cols),
        catalogue::call_of(on_host ? "geqrf" : "geqrf2_gpu", 'd', rows, cols),
        catalogue::call_of(on_host ? "potrf" : "potrf_gpu", 'd', order, order)}) {
    problems.emplace_back(call, catalogue::Layout{},
                          catalogue::Inputs{{{support::Kind::conditioned, 1, 4}}});
  }
  return problems;
}

catalogue::Call with_vectors(const char* entry, char precision, Index order) {
  catalogue::Call call = catalogue::call_of(entry, precision, order, order);
  call.jobz = 'V';
  if (call.is_batched()) call.batch = 3;
  return call;
}

// Another thread captures our BLAS in global mode for the whole of `work`. Its graph must then
// replay, and must not have run before.
template <class Work>
void during_a_capture(unsigned stream_flags, Work&& work) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, stream_flags), cudaSuccess);
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create_from_cuda(current_device(), stream, nullptr, nullptr, &queue), 0);
  const DeviceArray x({1, 2});
  magma_dscal(2, 2, x.data(), 1, queue);
  ASSERT_EQ(magma_queue_sync(queue), MAGMA_SUCCESS);

  std::promise<void> begun;
  std::promise<void> worked;
  cudaGraph_t graph = nullptr;
  int card = 0;
  ASSERT_EQ(cudaGetDevice(&card), cudaSuccess);
  std::thread capturer([&] {
    EXPECT_EQ(cudaSetDevice(card), cudaSuccess);
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    magma_dscal(2, 3, x.data(), 1, queue);
    begun.set_value();
    worked.get_future().wait();
    magma_dscal(2, 5, x.data(), 1, queue);
    EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  });
  begun.get_future().wait();
  EXPECT_NO_THROW(work());
  worked.set_value();
  capturer.join();

  EXPECT_EQ(x.entries(), (std::vector<double>{2, 4}));
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
  EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
  EXPECT_EQ(magma_queue_sync(queue), MAGMA_SUCCESS);
  EXPECT_EQ(x.entries(), (std::vector<double>{30, 60}));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  magma_queue_destroy(queue);
  cudaStreamDestroy(stream);
}

class CaptureElsewhere : public RealCard, public testing::WithParamInterface<unsigned> {};

// The first round creates the library's queues, handles and threads during the capture.
TEST_P(CaptureElsewhere, FactorizationsAndTheCaptureBothSucceed) {
  for (const char* panel : {"gpu", "cpu"}) {
    for (const Home home : {Home::device, Home::host}) {
      const Setting panels("MAGMA_PANEL", panel);
      Problems problems = factorizations(home, 1100, 1000, 1000);
      problems.emplace_back(with_vectors(home == Home::host ? "sygvdx" : "sygvdx_gpu", 'z', 300),
                            catalogue::Layout{}, catalogue::Inputs{});
      for (auto& problem : problems) problem.load();
      during_a_capture(GetParam(), [&] {
        for (auto& problem : problems) problem.run();
      });
      for (auto& problem : problems) {
        problem.fetch();
        EXPECT_TRUE(problem.check().passes() && problem.first_info() == 0) << panel;
      }
    }
  }
}

TEST_P(CaptureElsewhere, MemoryQueuesAndEventsComeAndGo) {
  during_a_capture(GetParam(), [] {
    magma_queue_t queue = nullptr;
    magma_event_t event = nullptr;
    double* array = nullptr;
    const PinnedArray entries({3, 4});
    // NOLINTNEXTLINE(bugprone-lambda-function-name)
    ASSERT_EQ(magma_queue_create(current_device(), &queue), MAGMA_SUCCESS);
    ASSERT_EQ(magma_event_create(&event), MAGMA_SUCCESS);
    ASSERT_EQ(magma_dmalloc(&array, 2), MAGMA_SUCCESS);
    EXPECT_EQ(magma_dsetvector(2, entries.data(), 1, array, 1, queue), MAGMA_SUCCESS);
    EXPECT_NEAR(magma_dnrm2(2, array, 1, queue), 5, 1e-14);
    EXPECT_EQ(magma_event_record(event, queue), MAGMA_SUCCESS);
    EXPECT_EQ(magma_event_sync(event), MAGMA_SUCCESS);
    EXPECT_EQ(magma_free(array), MAGMA_SUCCESS);
    magma_event_destroy(event);
    magma_queue_destroy(queue);
  });
}

TEST_P(CaptureElsewhere, AFactorizationStillWaitsForTheCallersQueues) {
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(current_device(), &queue), MAGMA_SUCCESS);
  const PinnedArray entries({4, 2, 2, 10});
  const DeviceArray a({1, 0, 0, 1});
  magma_int_t info = 0;
  ASSERT_EQ(magma_dpotrf_gpu(MagmaLower, 2, a.data(), 2, &info), 0);  // a warm call is quick
  constexpr magma_int_t n = 4096;
  const DeviceArray ballast(std::vector<double>(std::size_t{2} * n * n));
  double* const product = ballast.data() + std::size_t{n} * n;
  const auto keep_busy = [&] {
    magma_dgemm(MagmaNoTrans, MagmaNoTrans, n, n, n, 1, ballast.data(), n, ballast.data(), n, 0,
                product, n, queue);
  };
  keep_busy();
  during_a_capture(GetParam(), [&] {
    for (int round = 0; round < 20; ++round) keep_busy();
    magma_dsetvector_async(4, entries.data(), 1, a.data(), 1, queue);
    EXPECT_EQ(magma_dpotrf_gpu(MagmaLower, 2, a.data(), 2, &info), 0);
  });
  EXPECT_NEAR(a.entries()[3], 3, 1e-14);
  magma_queue_destroy(queue);
}

INSTANTIATE_TEST_SUITE_P(, CaptureElsewhere,
                         testing::Values(cudaStreamNonBlocking, cudaStreamDefault),
                         [](const auto& test) {
                           return test.param == cudaStreamDefault ? "Blocking" : "NonBlocking";
                         });

#if CUDART_VERSION >= 12050
template <class Function>
Function driver_function(const char* name) {
  void* address = nullptr;
  cudaGetDriverEntryPointByVersion(name, &address, 12040, cudaEnableLegacyStream);
  if (address == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function>(address);
}

#define DRIVER(name, version) driver_function<PFN_##name##_v##version>(#name)

// A part of the current card, which is current for a scope.
class GreenContext {
 public:
  explicit GreenContext(unsigned multiprocessors) {
    const auto require = [](CUresult result) {
      if (result != CUDA_SUCCESS) throw std::runtime_error("CUDA error " + std::to_string(result));
    };
    CUdevice card = 0;
    CUdevResource whole{};
    CUdevResource part{};
    CUdevResourceDesc description = nullptr;
    unsigned parts = 1;
    require(DRIVER(cuCtxGetCurrent, 4000)(&before_));
    require(DRIVER(cuCtxGetDevice, 2000)(&card));
    require(DRIVER(cuDeviceGetDevResource, 12040)(card, &whole, CU_DEV_RESOURCE_TYPE_SM));
    require(DRIVER(cuDevSmResourceSplitByCount, 12040)(
        &part, &parts, &whole, nullptr, 0, std::min(multiprocessors, whole.sm.smCount)));
    require(DRIVER(cuDevResourceGenerateDesc, 12040)(&description, &part, 1));
    require(
        DRIVER(cuGreenCtxCreate, 12040)(&green_, description, card, CU_GREEN_CTX_DEFAULT_STREAM));
    require(DRIVER(cuCtxFromGreenCtx, 12040)(&context_, green_));
    require(set_current_(context_));
  }
  GreenContext(const GreenContext&) = delete;
  GreenContext& operator=(const GreenContext&) = delete;

  ~GreenContext() {
    EXPECT_EQ(set_current_(before_), CUDA_SUCCESS);
    EXPECT_EQ(destroy_(green_), CUDA_SUCCESS);
  }

  bool is_current() const {
    CUcontext current = nullptr;
    return DRIVER(cuCtxGetCurrent, 4000)(&current) == CUDA_SUCCESS && current == context_;
  }

  bool owns(magma_queue_t queue) const {
    CUgreenCtx owner = nullptr;
    DRIVER(cuStreamGetGreenCtx, 12040)(magma_queue_get_cuda_stream(queue), &owner);
    return owner == green_;
  }

 private:
  PFN_cuCtxSetCurrent_v4000 set_current_ = DRIVER(cuCtxSetCurrent, 4000);
  PFN_cuGreenCtxDestroy_v12040 destroy_ = DRIVER(cuGreenCtxDestroy, 12040);
  CUcontext before_ = nullptr;
  CUgreenCtx green_ = nullptr;
  CUcontext context_ = nullptr;
};

void expect_right_factors(Home home) {
  for (auto& problem : factorizations(home, 30000, 64, 2048)) {
    EXPECT_TRUE(problem.solve().passes() && problem.first_info() == 0) << problem.call();
  }
}

TEST_F(RealCard, FactorizationsWorkInAGreenContextOf32Multiprocessors) {
  ASSERT_EQ(magma_setdevice(0), MAGMA_SUCCESS);
  const GreenContext green(32);
  expect_right_factors(Home::device);
  expect_right_factors(Home::host);
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(0, &queue), MAGMA_SUCCESS);
  EXPECT_TRUE(green.owns(queue));
  EXPECT_TRUE(green.is_current());
  magma_queue_destroy(queue);
}

// The orders would take a cluster, a grid and a band on the whole card. On 8 multiprocessors, the
// chase of the largest leaves shared memory, and that of the known spectrum doubles up its steps.
TEST_F(RealCard, EigensolversWorkInGreenContexts) {
  ASSERT_EQ(magma_setdevice(0), MAGMA_SUCCESS);
  for (const unsigned multiprocessors : {32U, 8U}) {
    const GreenContext green(multiprocessors);
    for (const catalogue::Call& call :
         {with_vectors("syevd_gpu", 'd', 300), with_vectors("syevd_batched", 'd', 700),
          with_vectors("syevd_gpu", 'z', 2100)}) {
      catalogue::Problem problem(call, catalogue::Layout{}, catalogue::Inputs{});
      EXPECT_TRUE(problem.solve().passes() && problem.first_info() == 0) << call;
    }
    if (multiprocessors == 8) KnownSpectrum(8300).expect_solution();
  }
}

TEST_F(RealCard, GreenContextsComeAndGoBetweenCallsInThePrimaryOne) {
  ASSERT_EQ(magma_setdevice(0), MAGMA_SUCCESS);
  for (const unsigned multiprocessors : {32U, 8U, 32U}) {
    expect_right_factors(Home::device);
    const GreenContext green(multiprocessors);
    expect_right_factors(Home::device);
  }
}
#endif

}  // namespace
}  // namespace tephra::test
