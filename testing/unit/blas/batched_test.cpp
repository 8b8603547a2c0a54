// Batched products: worked examples, and the modes of a cuBLAS handle.
#include <limits>

#include "routines/common/problem.hpp"
#include "unit/blas/outcomes.hpp"

namespace tephra::test {
namespace {

// A list in pinned memory of members that start at these entries of an array.
class MemberList {
 public:
  MemberList(const DeviceArray& array, std::initializer_list<int> starts)
      : storage_(std::vector<double>(starts.size())) {
    std::ranges::transform(starts, data(), [&](int start) { return array.data() + start; });
  }

  double** data() const { return reinterpret_cast<double**>(storage_.data()); }

 private:
  PinnedArray storage_;
};

class BatchedBlas : public WithLibrary {
 protected:
  using Values = std::vector<double>;
  static constexpr auto kPlain = MagmaNoTrans;
  static constexpr double kUnread = std::numeric_limits<double>::quiet_NaN();
};

TEST_F(BatchedBlas, ListedMembersLieAnywhereAndInputsMayRepeat) {
  const DeviceArray a({1, 3, 2, 4, kUnread, 0, 1, 1, 0});
  const DeviceArray c(Values(9, kUnread));
  const MemberList as(a, {0, 5});
  const MemberList bs(a, {0, 0});
  const MemberList cs(c, {4, 0});
  EXPECT_ACCEPTED(magma_dgemm_batched(kPlain, MagmaTrans, 2, 2, 2, 1, as.data(), 2, bs.data(), 2, 0,
                                      cs.data(), 2, 2, nullptr));
  Values found = c.entries();
  EXPECT_TRUE(std::isnan(found.back()));
  found.pop_back();
  EXPECT_EQ(found, (Values{2, 1, 4, 3, 5, 11, 11, 25}));
}

TEST_F(BatchedBlas, AStrideOfZeroSharesAFactorAndResultsMayBeStacked) {
  const DeviceArray a({1, 2});
  const DeviceArray b({1, 0, 0, 1});
  const DeviceArray c({10, 20, 30, 40});
  // Member i is row i of C, and adds row i of A times B.
  EXPECT_ACCEPTED(magmablas_dgemm_batched_strided(kPlain, kPlain, 1, 2, 1, 3, a.data(), 1, 1,
                                                  b.data(), 3, 0, 1, c.data(), 2, 1, 2, nullptr));
  EXPECT_EQ(c.entries(), (Values{13, 26, 33, 46}));
}

TEST_F(BatchedBlas, WithoutTermsTheFactorsMayBeNull) {
  const DeviceArray c({1, 2, 3, 4});
  const MemberList cs(c, {0, 2});
  EXPECT_ACCEPTED(magma_dgemm_batched(kPlain, kPlain, 2, 1, 5, 0, nullptr, 2, nullptr, 5, 2,
                                      cs.data(), 2, 2, nullptr));
  EXPECT_ACCEPTED(magmablas_dgemm_batched_strided(kPlain, kPlain, 2, 1, 0, 1, nullptr, 2, 0,
                                                  nullptr, 1, 0, 5, c.data(), 2, 2, 2, nullptr));
  EXPECT_ACCEPTED(magmablas_dgemv_batched(kPlain, 2, 3, 0, nullptr, 2, nullptr, 1, -1, cs.data(),
                                          -1, 2, nullptr));
  EXPECT_EQ(c.entries(), (Values{-10, -20, -30, -40}));
}

TEST_F(BatchedBlas, AnEmptyCallTouchesNothing) {
  const DeviceArray y({1, 2});
  const MemberList ys(y, {0});
  EXPECT_ACCEPTED(magma_dgemm_batched(kPlain, kPlain, 2, 2, 2, 1, nullptr, 2, nullptr, 2, 0,
                                      nullptr, 2, 0, nullptr));
  EXPECT_ACCEPTED(magmablas_dgemv_batched(kPlain, 2, 0, 1, nullptr, 2, nullptr, 1, 0, ys.data(), 1,
                                          1, nullptr));
  EXPECT_EQ(y.entries(), (Values{1, 2}));
}

TEST_F(BatchedBlas, AVectorWithANegativeIncrementStartsAtItsEnd) {
  const DeviceArray a({1, 3, 2, 4});
  const DeviceArray x({10, kUnread, 1, 0, kUnread, 1});
  const DeviceArray y(Values(4, kUnread));
  const MemberList as(a, {0, 0});
  const MemberList xs(x, {0, 3});
  const MemberList ys(y, {0, 2});
  EXPECT_ACCEPTED(magmablas_dgemv_batched(kPlain, 2, 2, 1, as.data(), 2, xs.data(), -2, 0,
                                          ys.data(), -1, 2, nullptr));
  EXPECT_EQ(y.entries(), (Values{43, 21, 3, 1}));
}

#ifdef MAGMA_HAVE_CUDA
class BatchedBlasOnCuda : public BatchedBlas {
 protected:
  void SetUp() override {
    if (magma_getdevice_arch() == 0) GTEST_SKIP() << "needs the CUDA back end";
    ASSERT_EQ(magma_queue_create(current_device(), &queue), 0);
  }
  void TearDown() override {
    if (queue != nullptr) magma_queue_destroy(queue);
  }

  magma_queue_t queue = nullptr;
};

TEST_F(BatchedBlasOnCuda, ListsIgnoreTheModesOfAHandleAndLeaveThem) {
  cublasHandle_t handle = magma_queue_get_cublas_handle(queue);
  ASSERT_EQ(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE), CUBLAS_STATUS_SUCCESS);
  ASSERT_EQ(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH), CUBLAS_STATUS_SUCCESS);
  catalogue::Call call = catalogue::call_of("gemm_batched", 's', 64, 64);
  call.batch = 4;
  EXPECT_TRUE(catalogue::Problem(call, {.gap = 1}).solve(queue).passes());
  cublasPointerMode_t pointers = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasGetPointerMode(handle, &pointers);
  cublasGetMathMode(handle, &math);
  EXPECT_EQ(pointers, CUBLAS_POINTER_MODE_DEVICE);
  EXPECT_EQ(math, CUBLAS_TF32_TENSOR_OP_MATH);
}
#endif

}  // namespace
}  // namespace tephra::test
