// The batched BLAS, on one member after another.
#include "kernels/batched_blas.hpp"
#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "backend/host/host_queue.hpp"
#include "backend/host/member_steps.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
class HostBatchedBlas final : public BatchedBlas<T> {
 public:
  explicit HostBatchedBlas(HostQueue& queue) : BatchedBlas<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  void do_gemv(Op op, T alpha, In a, VectorBatch<const T> x, T beta, VectorBatch<T> y) override {
    submit_in_turn(queue_, [=] {
      for (Index i = 0; i < a.count(); ++i) multiply_vector(op, alpha, a[i], x[i], beta, y[i]);
    });
  }

  void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) override {
    queue_.submit([=] {
      for (Index i = 0; i < c.count(); ++i) {
        Lapack<T>::gemm(op_a, op_b, alpha, in_host(a[i]), in_host(b[i]), beta, in_host(c[i]));
      }
    });
  }

  void do_subtract_product(Part part, Op op_a, Op op_b, In a, In b, Out c) override {
    for_each_member(queue_, c, [=](Index member, HostView<T> result) {
      multiply_part(part, op_a, op_b, T{-1}, in_host(a[member]), in_host(b[member]), T{1}, result);
    });
  }

  void do_trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) override {
    for_each_member(queue_, b, [=](Index member, HostView<T> x) {
      Lapack<T>::trsm(side, uplo, op, diag, in_host(a[member]), x);
    });
  }

  void do_swap_lines(const Swaps& swaps, Out a) override {
    for_each_member(queue_, a, [swaps](Index member, HostView<T> lines) {
      make_swaps(swaps, in_host(swaps.pivots[member]), lines);
    });
  }

  void do_scale_and_shift(T alpha, T shift, Out a) override {
    for_each_member(queue_, a, [=](Index /*member*/, HostView<T> x) {
      for (Index j = 0; j < x.cols(); ++j) {
        for (Index i = 0; i < x.rows(); ++i) {
          x(i, j) = (alpha == T{0} ? T{0} : alpha * x(i, j)) + (i == j ? shift : T{0});
        }
      }
    });
  }

  void do_check_diagonals(In a, BatchInt* info) override {
    queue_.submit([=] {
      for (Index member = 0; member < a.count(); ++member) {
        info[member] = a.empty() ? 0 : first_column(in_host(a[member]), kBadDiagonal);
      }
    });
  }

  void do_list_pointers(void** list, void* first, Index stride_bytes, Index count) override {
    queue_.submit([=] {
      for (Index i = 0; i < count; ++i) list[i] = static_cast<std::byte*>(first) + i * stride_bytes;
    });
  }

  void do_displace_pointers(void* const* from, Index bytes, void** to, Index count) override {
    queue_.submit([=] {
      for (Index i = 0; i < count; ++i) to[i] = static_cast<std::byte*>(from[i]) + bytes;
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_batched_blas(HostQueue& queue) { provide<HostBatchedBlas>(queue); }

}  // namespace tephra::host
