// Chooses among the kernels of the batched factorizations by the size of the members.
#include "kernels/batched_factors.hpp"
#include "backend/cuda/batched_leaves.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/batched/border.hpp"
#include "magmablas/batched/least_norm.hpp"

namespace tephra::cuda {
namespace {

namespace batched = magmablas::batched;

template <Scalar T>
bool suits_registers(CudaQueue& queue, const batched::BorderLimits& borders, Batch<T> a) {
  return batched::fits_registers<T>(a.rows(), a.cols()) ||
         batched::border_of(queue.stream().card(), borders, a) > 0;
}

// The launcher for a leaf: in registers, in a block's shared memory, or in place.
template <Scalar T, class Launcher>
Launcher by_size(CudaQueue& queue, const batched::BorderLimits& borders, Batch<T> a, Launcher small,
                 Launcher medium, Launcher tall) {
  if (suits_registers(queue, borders, a)) return small;
  return batched::fits_block<T>(queue.stream().card(), a.rows(), a.cols()) ? medium : tall;
}

template <Scalar T>
class CudaBatchedLu final : public BatchedLuKernels<T> {
 public:
  explicit CudaBatchedLu(CudaQueue& queue) : BatchedLuKernels<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  bool is_one_leaf(Index rows, Index cols, Index count) const override {
    const magmablas::Capabilities& card = queue_.stream().card();
    return suits_one_block<T>(card, rows, cols, false, kLeafBytes.lu) ||
           suits_lu_strips<T>(card, rows, cols, count);
  }

  void do_lu_leaf(Out a, Batch<BatchInt> pivots, BatchReport report) override {
    if (needs_lu_strips<T>(queue_.stream().card(), a.rows(), a.cols())) {
      return queue_.launch(batched::lu_by_strips<T>, a, pivots, report);
    }
    queue_.launch(by_size(queue_, batched::kLuBorders, a, batched::lu_in_registers<T>,
                          batched::lu_in_block<T>, batched::lu_in_place<T>),
                  a, pivots, report);
  }

  void do_lu_update(In panel, Batch<const BatchInt> pivots, Index origin, Out c) override {
    queue_.launch(batched::lu_update<T>, panel, pivots, origin, c);
  }

  bool inverts(Index order) const override {
    return batched::inverts<T>(queue_.stream().card(), order);
  }

  void do_invert(In lu, Batch<const BatchInt> pivots, Out inverse, BatchInt* info) override {
    queue_.launch(batched::invert<T>, lu, pivots, inverse, info);
  }

  CudaQueue& queue_;
};

template <Scalar T>
class CudaBatchedQr final : public BatchedQrKernels<T> {
 public:
  explicit CudaBatchedQr(CudaQueue& queue) : BatchedQrKernels<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  bool is_one_leaf(Index rows, Index cols, Index /*count*/) const override {
    return suits_one_block<T>(queue_.stream().card(), rows, cols, false, kLeafBytes.qr);
  }

  void do_qr_leaf(Out a, Out tau, BatchReport report) override {
    queue_.launch(by_size(queue_, batched::kQrBorders<T>, a, batched::qr_in_registers<T>,
                          batched::qr_in_block<T>, batched::qr_in_place<T>),
                  a, tau, report);
  }

  void do_qr_update(In panel, In tau, Out c) override {
    queue_.launch(batched::qr_update<T>, panel, tau, c);
  }

  void do_multiply_by_q(In qr, In tau, Out c) override {
    queue_.launch(batched::multiply_by_q<T>, qr, tau, c);
  }

  void do_copy_adjoint(In from, Out to) override {
    queue_.launch(batched::copy_adjoint<T>, from, to);
  }

  CudaQueue& queue_;
};

template <Scalar T>
class CudaBatchedCholesky final : public BatchedCholeskyKernels<T> {
 public:
  explicit CudaBatchedCholesky(CudaQueue& queue)
      : BatchedCholeskyKernels<T>(queue), queue_(queue) {}

 private:
  using Out = Batch<T>;

  bool is_one_leaf(Index rows, Index cols, Index /*count*/) const override {
    return suits_one_block<T>(queue_.stream().card(), rows, cols, true, kLeafBytes.cholesky);
  }

  void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) override {
    queue_.launch(suits_registers(queue_, batched::cholesky_borders(uplo), a)
                      ? batched::cholesky_in_registers<T>
                      : batched::cholesky_in_block<T>,
                  uplo, a, report);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_batched_factors(CudaQueue& queue) {
  provide<CudaBatchedLu>(queue);
  provide<CudaBatchedQr>(queue);
  provide<CudaBatchedCholesky>(queue);
}

}  // namespace tephra::cuda
