// The batched BLAS: cuBLAS's products, and our own kernels for the rest.
#include "kernels/batched_blas.hpp"
#include "backend/cuda/batched_products.hpp"
#include "backend/cuda/families.hpp"
#include "core/substitution.hpp"
#include "magmablas/batched/batched.hpp"

namespace tephra::cuda {
namespace {

namespace batched = magmablas::batched;

template <Scalar T>
class CudaBatchedBlas final : public BatchedBlas<T> {
 public:
  explicit CudaBatchedBlas(CudaQueue& queue) : BatchedBlas<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  void do_gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta, VectorBatch<T> y) override {
    BatchedProducts<T>{queue_}.gemv(op, alpha, a, x, beta, y);
  }

  void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) override {
    BatchedProducts<T>{queue_}.gemm(op_a, op_b, alpha, a, b, beta, c);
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

  void do_displace_pointers(void* const* from, Index bytes, void** to, Index count) override {
    queue_.launch(batched::displace_pointers, from, bytes, to, count);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_batched_blas(CudaQueue& queue) { provide<CudaBatchedBlas>(queue); }

}  // namespace tephra::cuda
