// Programs that mix CUDA's own calls with the library's.
#include "fixture.hpp"

namespace tephra::test {
namespace {

class CudaInterop : public WithLibrary {
  void SetUp() override {
    if (magma_getdevice_arch() == 0) GTEST_SKIP() << "needs the CUDA back end";
  }
};

TEST_F(CudaInterop, EitherSideFreesTheOthersMemory) {
  void* pointer = nullptr;
  ASSERT_EQ(cudaMalloc(&pointer, 8), cudaSuccess);
  EXPECT_EQ(magma_is_devptr(pointer), 1);
  EXPECT_EQ(magma_free(pointer), MAGMA_SUCCESS);
  ASSERT_EQ(cudaMallocManaged(&pointer, 8), cudaSuccess);
  EXPECT_EQ(magma_is_devptr(pointer), 1);
  EXPECT_EQ(magma_free(pointer), MAGMA_SUCCESS);
  ASSERT_EQ(magma_malloc(&pointer, 8), MAGMA_SUCCESS);
  EXPECT_EQ(cudaFree(pointer), cudaSuccess);
}

TEST_F(CudaInterop, BorrowedHandlesAreUsedAndSurviveTheQueue) {
  cudaStream_t stream = nullptr;
  cublasHandle_t blas = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cublasCreate(&blas), CUBLAS_STATUS_SUCCESS);
  magma_device_t device = 0;
  magma_getdevice(&device);
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create_from_cuda(device, stream, blas, nullptr, &queue), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_get_cuda_stream(queue), stream);
  EXPECT_EQ(magma_queue_get_cublas_handle(queue), blas);
  magma_queue_destroy(queue);
  EXPECT_EQ(cublasDestroy(blas), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(CudaInterop, NullHandlesMeanTheDefaultStreamAndAHandleOfOurOwn) {
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create_from_cuda(0, nullptr, nullptr, nullptr, &queue), MAGMA_SUCCESS);
  EXPECT_EQ(magma_queue_get_cuda_stream(queue), nullptr);
  EXPECT_NE(magma_queue_get_cublas_handle(queue), nullptr);
  magma_queue_destroy(queue);
}

}  // namespace
}  // namespace tephra::test
