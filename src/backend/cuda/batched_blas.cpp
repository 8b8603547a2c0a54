// The batched BLAS: cuBLAS's products, and our own kernels for the rest.
#include <optional>

#include "backend/cuda/cublas_options.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/held_handle.hpp"
#include "backend/cuda/native_scalar.hpp"
#include "core/substitution.hpp"
#include "kernels/batched_blas.hpp"
#include "magmablas/batched/batched.hpp"

namespace tephra::cuda {
namespace {

namespace batched = magmablas::batched;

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
void call_in_parts(CudaQueue& queue, const char* name, Batch<T> batch, Run run) {
  constexpr Index kMaxMembers = 65535;
  const HeldHandle handle(queue);
  std::optional<PlainMath> math;
  if (batch.list() != nullptr) math.emplace(handle.get());
  for (Index first = 0; first < batch.count(); first += kMaxMembers) {
    check(run(handle.get(), first, narrow(std::min(kMaxMembers, batch.count() - first))), name);
  }
}

template <Scalar T>
class CudaBatchedBlas final : public BatchedBlas<T> {
 public:
  explicit CudaBatchedBlas(CudaQueue& queue) : BatchedBlas<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  void do_gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta, VectorBatch<T> y) override {
    const auto native_alpha = native_value(alpha);
    const auto native_beta = native_value(beta);
    call_in_parts(
        queue_, "cuBLAS's gemvBatched", a, [&](cublasHandle_t handle, Index i, int count) {
          const auto routine = TEPHRA_CUBLAS(T, gemvBatched);
          return routine(handle, to_cublas<T>(op), a.rows(), a.cols(), &native_alpha,
                         native(a.list() + i), narrow(a.ld()), native(x.list + i), narrow(x.stride),
                         &native_beta, native(y.list + i), narrow(y.stride), count);
        });
  }

  void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) override {
    const auto native_alpha = native_value(alpha);
    const auto native_beta = native_value(beta);
    call_in_parts(
        queue_, "cuBLAS's gemmBatched", c, [&](cublasHandle_t handle, Index i, int count) {
          const auto multiply = [&](auto routine, auto... operands) {
            return routine(handle, to_cublas<T>(op_a), to_cublas<T>(op_b), c.rows(), c.cols(),
                           op_a == Op::none ? a.cols() : a.rows(), &native_alpha, operands...,
                           count);
          };
          if (c.list() != nullptr) {
            return multiply(TEPHRA_CUBLAS(T, gemmBatched), native(a.list() + i), narrow(a.ld()),
                            native(b.list() + i), narrow(b.ld()), &native_beta,
                            native(c.list() + i), narrow(c.ld()));
          }
          return multiply(TEPHRA_CUBLAS(T, gemmStridedBatched), native(a.first() + i * a.stride()),
                          narrow(a.ld()), a.stride(), native(b.first() + i * b.stride()),
                          narrow(b.ld()), b.stride(), &native_beta,
                          native(c.first() + i * c.stride()), narrow(c.ld()), c.stride());
        });
  }

  void do_subtract_product(Part part, Op op_a, Op op_b, In a, In b, Out c) override {
    queue_.launch(batched::subtract_product<T>, part, op_a, op_b, a, b, c);
  }

  void do_trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) override {
    const Index limit =
        batched::max_substitution_order<T>(side == Side::left ? b.cols() : b.rows());
    if (a.rows() <= limit) return queue_.launch(batched::substitute<T>, side, uplo, op, diag, a, b);
    substitute_by_halves(
        side, uplo, op, a, b, limit,
        [&](Range half, Out unknowns) {
          do_trsm(side, uplo, op, diag, a.block(half, half), unknowns);
        },
        [&](Op op_x, Op op_y, In x, In y, Out c) {
          do_subtract_product(Part::all, op_x, op_y, x, y, c);
        });
  }

  void do_swap_lines(const Swaps& swaps, Out a) override {
    queue_.launch(batched::swap_lines<T>, swaps, a);
  }

  void do_scale_and_shift(T alpha, T shift, Out a) override {
    queue_.launch(batched::scale_and_shift<T>, alpha, shift, a);
  }

  void do_check_diagonals(In a, BatchInt* info) override {
    queue_.launch(batched::check_diagonals<T>, a, info);
  }

  void do_list_pointers(void** list, void* first, Index stride_bytes, Index count) override {
    queue_.launch(batched::list_pointers, list, first, stride_bytes, count);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_batched_blas(CudaQueue& queue) { provide<CudaBatchedBlas>(queue); }

}  // namespace tephra::cuda
