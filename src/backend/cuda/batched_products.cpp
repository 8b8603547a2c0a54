#include "backend/cuda/batched_products.hpp"

#include <optional>

#include "backend/cuda/cublas_options.hpp"
#include "backend/cuda/held_handle.hpp"
#include "backend/cuda/native_scalar.hpp"

namespace tephra::cuda {
namespace {

// In a fast math mode cuBLAS takes listed members for aligned to 16 bytes. Nothing on the host can
// check that, and a fault would ruin the context, so a borrowed handle leaves that mode for a call.
class PlainMath {
 public:
  explicit PlainMath(cublasHandle_t handle) : handle_(handle) {
    check(cublasGetMathMode(handle_, &found_), "cublasGetMathMode");
    if (!is_plain()) check(cublasSetMathMode(handle_, CUBLAS_DEFAULT_MATH), "cublasSetMathMode");
  }
  PlainMath(const PlainMath&) = delete;
  PlainMath& operator=(const PlainMath&) = delete;
  ~PlainMath() {
    if (!is_plain()) cublasSetMathMode(handle_, found_);
  }

 private:
  bool is_plain() const { return found_ == CUBLAS_DEFAULT_MATH || found_ == CUBLAS_PEDANTIC_MATH; }

  cublasHandle_t handle_;
  cublasMath_t found_ = CUBLAS_DEFAULT_MATH;
};

// Calls run(handle, first member, members) on parts of a batch that fit any dimension of a grid.
template <class T, class Run>
void call_in_parts(const BatchedProducts<T>& products, const char* name, Batch<const T> batch,
                   Run run) {
  constexpr Index kMaxMembers = 65535;
  const HeldHandle handle(products.queue);
  std::optional<PlainMath> math;
  if (batch.list() != nullptr || products.needs_full_precision) math.emplace(handle.get());
  for (Index first = 0; first < batch.count(); first += kMaxMembers) {
    check(run(handle.get(), first, narrow(std::min(kMaxMembers, batch.count() - first))), name);
  }
}

}  // namespace

template <Scalar T>
void BatchedProducts<T>::gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta,
                              VectorBatch<T> y) const {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  call_in_parts(*this, "cuBLAS's gemvBatched", a, [&](cublasHandle_t handle, Index i, int count) {
    const auto routine = TEPHRA_CUBLAS(T, gemvBatched);
    return routine(handle, to_cublas<T>(op), a.rows(), a.cols(), &native_alpha,
                   native(a.list() + i), narrow(a.ld()), native(x.list + i), narrow(x.stride),
                   &native_beta, native(y.list + i), narrow(y.stride), count);
  });
}

template <Scalar T>
void BatchedProducts<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Batch<T> c) const {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  call_in_parts(
      *this, "cuBLAS's gemmBatched", In(c), [&](cublasHandle_t handle, Index i, int count) {
        const auto multiply = [&](auto routine, auto... operands) {
          return routine(handle, to_cublas<T>(op_a), to_cublas<T>(op_b), c.rows(), c.cols(),
                         op_a == Op::none ? a.cols() : a.rows(), &native_alpha, operands..., count);
        };
        if (c.list() != nullptr) {
          return multiply(TEPHRA_CUBLAS(T, gemmBatched), native(a.list() + i), narrow(a.ld()),
                          native(b.list() + i), narrow(b.ld()), &native_beta, native(c.list() + i),
                          narrow(c.ld()));
        }
        return multiply(TEPHRA_CUBLAS(T, gemmStridedBatched), native(a[i].data()), narrow(a.ld()),
                        a.stride(), native(b[i].data()), narrow(b.ld()), b.stride(), &native_beta,
                        native(c[i].data()), narrow(c.ld()), c.stride());
      });
}

#define TEPHRA_INSTANTIATE(T) template struct BatchedProducts<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::cuda
