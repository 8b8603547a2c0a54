// The caller's own CUDA stream.
#include <chrono>
#include <thread>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;

// Work that does not wait for the stream overtakes what is queued after this.
void stall(cudaStream_t stream) {
  const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  ASSERT_EQ(cudaLaunchHostFunc(stream, sleep, nullptr), cudaSuccess);
}

TEST(CudaStream, ANonBlockingStreamOrdersEverything) {
  const magma_device_t device = magma::current_device();
  if (magma_getdevice_arch() == 0) GTEST_SKIP() << "needs the CUDA back end";
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    const Queue queue = Queue::adopt(stream, device);
    EXPECT_EQ(magma_queue_get_cuda_stream(queue.get()), stream);
    // The first round loads kernels, which may itself wait for the device.
    for (int round = 0; round < 2; ++round) {
      const auto check = [&](auto factor) {
        DeviceMatrix<double> a(2, 2);
        DeviceVector<double> b(2);
        stall(stream);
        fill(a.diagonal(), 4, queue);
        const auto factors = factor(std::move(a));
        stall(stream);
        fill(b, 8, queue);
        EXPECT_EQ(printed(factors.solve(b, queue)), "2 2\n");
      };
      check([&](DeviceMatrix<double> a) { return lu(std::move(a), queue); });
      check([&](DeviceMatrix<double> a) { return cholesky(a, queue); });
      check([&](DeviceMatrix<double> a) { return qr(std::move(a), queue); });
    }
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

}  // namespace
}  // namespace tephra::test
