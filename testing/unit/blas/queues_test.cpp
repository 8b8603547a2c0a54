// The order of calls on a queue, threads that share one, and borrowed handles.
#include <thread>

#include "unit/blas/outcomes.hpp"

namespace tephra::test {
namespace {

using BlasQueue = WithLibrary;
using Entries = std::vector<double>;

TEST_F(BlasQueue, AValueWaitsForEarlierWork) {
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(current_device(), &queue), 0);
  const DeviceArray x(Entries(4));
  const DeviceArray work(Entries(1));
  const PinnedArray ones(Entries(4, 1));
  const Backlog backlog(queue);
  EXPECT_EQ(magma_dsetvector_async(4, ones.data(), 1, x.data(), 1, queue), 0);
  EXPECT_ACCEPTED(magma_dscal(4, 3, x.data(), 1, queue));
  EXPECT_EQ(magmablas_dlange(MagmaOneNorm, 4, 1, x.data(), 4, work.data(), 1, queue), 12);
  EXPECT_ACCEPTED(magmablas_dlaset(MagmaFull, 4, 1, 1, 2, x.data(), 4, queue));
  EXPECT_EQ(magma_ddot(4, x.data(), 1, x.data(), 1, queue), 7);
  magma_queue_destroy(queue);
}

TEST_F(BlasQueue, ThreadsShareTheNullQueue) {
  constexpr magma_int_t kSize = 20000;  // at which cuBLAS sums in its workspace
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 8; ++thread) {
    threads.emplace_back([step = static_cast<double>(thread)] {
      const DeviceArray ones(Entries(kSize, 1));
      const DeviceArray x{Entries(kSize)};
      const DeviceArray work(Entries(8));
      for (int turn = 1; turn <= 20; ++turn) {
        magma_daxpy(kSize, step, ones.data(), 1, x.data(), 1, nullptr);
        EXPECT_EQ(magma_ddot(kSize, x.data(), 1, ones.data(), 1, nullptr), kSize * step * turn);
        EXPECT_EQ(
            magmablas_dlange(MagmaMaxNorm, kSize, 1, x.data(), kSize, work.data(), 8, nullptr),
            step * turn);
      }
    });
  }
}

TEST_F(ThreeDevices, CreatingAQueueMakesItsDeviceCurrentUnlessItFails) {
  magma_queue_t queue = nullptr;
  for (const magma_device_t device : {1, 2, 0, 2}) {
    ASSERT_EQ(magma_queue_create(device, &queue), 0);
    EXPECT_EQ(current_device(), device);
    const DeviceArray x({3, 4});
    EXPECT_EQ(magma_dnrm2(2, x.data(), 1, queue), 5);
    magma_queue_destroy(queue);
  }
  EXPECT_REPORTS(magma_queue_create(3, &queue), -1, "from 0 to 2");
  EXPECT_REPORTS(magma_queue_create(1, nullptr), MAGMA_ERR_INVALID_PTR, "queue is null");
  EXPECT_EQ(current_device(), 2);
#ifdef MAGMA_HAVE_CUDA
  ASSERT_EQ(magma_queue_create_from_cuda(1, nullptr, nullptr, nullptr, &queue), 0);
  EXPECT_EQ(current_device(), 1);
  magma_queue_destroy(queue);
#endif
}

TEST_F(ThreeDevices, BlasFollowsItsQueueAndLeavesTheCurrentDevice) {
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(2, &queue), 0);
  const DeviceArray x({3, 4});
  magma_setdevice(0);
  EXPECT_DOUBLE_EQ(magma_dnrm2(2, x.data(), 1, queue), 5);
  EXPECT_EQ(current_device(), 0);
  magma_queue_destroy(queue);
}

#ifdef MAGMA_HAVE_CUDA
TEST_F(BlasQueue, ABorrowedHandleKeepsItsPointerMode) {
  if (magma_getdevice_arch() == 0) GTEST_SKIP() << "needs the CUDA back end";
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  ASSERT_EQ(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE), CUBLAS_STATUS_SUCCESS);
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create_from_cuda(current_device(), nullptr, handle, nullptr, &queue), 0);
  const DeviceArray x({1, 2});
  const DeviceArray y({0});
  EXPECT_ACCEPTED(magma_dscal(2, 2, x.data(), 1, queue));
  EXPECT_ACCEPTED(magma_dgemm(MagmaNoTrans, MagmaNoTrans, 1, 1, 2, 3, x.data(), 1, x.data(), 2, 0,
                              y.data(), 1, queue));
  EXPECT_EQ(magma_ddot(1, y.data(), 1, x.data(), 1, queue), 120);
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
  cublasGetPointerMode(handle, &mode);
  EXPECT_EQ(mode, CUBLAS_POINTER_MODE_DEVICE);
  magma_queue_destroy(queue);
  EXPECT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
}
#endif

}  // namespace
}  // namespace tephra::test
