// What a program needs to call cuBLAS and cuSPARSE on a queue.
#include <dlfcn.h>

#include "unit/api/fixture.hpp"

namespace tephra::test {
namespace {

TEST(Options, ConvertToThoseOfCublas) {
  EXPECT_EQ(cublas_trans_const(MagmaNoTrans), CUBLAS_OP_N);
  EXPECT_EQ(cublas_trans_const(MagmaTrans), CUBLAS_OP_T);
  EXPECT_EQ(cublas_trans_const(MagmaConjTrans), CUBLAS_OP_C);
  EXPECT_EQ(cublas_uplo_const(MagmaLower), CUBLAS_FILL_MODE_LOWER);
  EXPECT_EQ(cublas_uplo_const(MagmaUpper), CUBLAS_FILL_MODE_UPPER);
  EXPECT_EQ(cublas_diag_const(MagmaUnit), CUBLAS_DIAG_UNIT);
  EXPECT_EQ(cublas_diag_const(MagmaNonUnit), CUBLAS_DIAG_NON_UNIT);
  EXPECT_EQ(cublas_side_const(MagmaLeft), CUBLAS_SIDE_LEFT);
  EXPECT_EQ(cublas_side_const(MagmaRight), CUBLAS_SIDE_RIGHT);
  EXPECT_REPORTS(static_cast<int>(cublas_trans_const(static_cast<magma_trans_t>(0))), -1,
                 "cublas_trans_const");
}

#ifdef CUSPARSE_VER_MAJOR
// Null unless cuSPARSE is loaded. This program does not link it.
void* loaded_cusparse() {
  const std::string name = "libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR);
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

#define TEPHRA_CUSPARSE(name) reinterpret_cast<decltype(&name)>(dlsym(loaded_cusparse(), #name))

cudaStream_t stream_of(cusparseHandle_t handle) {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(TEPHRA_CUSPARSE(cusparseGetStream)(handle, &stream), CUSPARSE_STATUS_SUCCESS);
  return stream;
}

TEST(Cusparse, IsLoadedAtTheFirstRequestAndItsHandleFollowsTheQueue) {
  const Initialized library;
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(current_device(), &queue), 0);
  EXPECT_EQ(loaded_cusparse(), nullptr);
  cusparseHandle_t own = magma_queue_get_cusparse_handle(queue);
  if (magma_getdevice_arch() == 0) {
    EXPECT_EQ(own, nullptr);
    magma_queue_destroy(queue);
    return;
  }
  ASSERT_NE(own, nullptr);
  cudaStream_t stream = magma_queue_get_cuda_stream(queue);
  EXPECT_EQ(stream_of(own), stream);
  EXPECT_EQ(magma_queue_get_cusparse_handle(queue), own);
  EXPECT_EQ(stream_of(magma_queue_get_cusparse_handle(nullptr)), nullptr);

  cusparseHandle_t lent = nullptr;
  ASSERT_EQ(TEPHRA_CUSPARSE(cusparseCreate)(&lent), CUSPARSE_STATUS_SUCCESS);
  magma_queue_t borrower = nullptr;
  ASSERT_EQ(magma_queue_create_from_cuda(current_device(), stream, nullptr, lent, &borrower), 0);
  EXPECT_EQ(magma_queue_get_cusparse_handle(borrower), lent);
  magma_queue_destroy(borrower);
  EXPECT_EQ(stream_of(lent), stream);
  EXPECT_EQ(TEPHRA_CUSPARSE(cusparseDestroy)(lent), CUSPARSE_STATUS_SUCCESS);
  magma_queue_destroy(queue);
}
#endif

}  // namespace
}  // namespace tephra::test
