// Chooses among the kernels of the batched factorizations by the size of the members.
#include "kernels/batched_factors.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/batched/batched.hpp"

namespace tephra::cuda {
namespace {

namespace batched = magmablas::batched;

// The shared memory past which too few members share a multiprocessor, and panels are faster.
// Measured on Hopper, and the best guess elsewhere.
constexpr struct {
  Index lu = 54 << 10;
  Index qr = 33 << 10;
  Index cholesky = 72 << 10;
} kLeafBytes;

template <Scalar T>
bool suits_one_block(CudaQueue& queue, Index rows, Index cols, bool triangle, Index most_bytes) {
  return std::max(rows, cols) <= batched::kMaxResidentOrder &&
         batched::resident_bytes<T>(narrow(rows), narrow(cols), triangle) <= most_bytes &&
         batched::fits_block<T>(queue.stream().card(), rows, cols, triangle);
}

// The launcher for a leaf: in registers, in a block's shared memory, or in place.
template <Scalar T, class Launcher>
Launcher by_size(CudaQueue& queue, Batch<T> a, Launcher small, Launcher medium, Launcher tall) {
  if (batched::fits_registers<T>(a.rows(), a.cols())) return small;
  return batched::fits_block<T>(queue.stream().card(), a.rows(), a.cols()) ? medium : tall;
}

template <Scalar T>
class CudaBatchedLu final : public BatchedLuKernels<T> {
 public:
  explicit CudaBatchedLu(CudaQueue& queue) : BatchedLuKernels<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  bool is_one_leaf(Index rows, Index cols) const override {
    return suits_one_block<T>(queue_, rows, cols, false, kLeafBytes.lu);
  }

  void do_lu_leaf(Out a, Batch<BatchInt> pivots, BatchReport report) override {
    queue_.launch(by_size(queue_, a, batched::lu_in_registers<T>, batched::lu_in_block<T>,
                          batched::lu_in_place<T>),
                  a, pivots, report);
  }

  void do_lu_update(In panel, Batch<const BatchInt> pivots, Index origin, Out c) override {
    queue_.launch(batched::lu_update<T>, panel, pivots, origin, c);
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

  bool is_one_leaf(Index rows, Index cols) const override {
    return suits_one_block<T>(queue_, rows, cols, false, kLeafBytes.qr);
  }

  void do_qr_leaf(Out a, Out tau, BatchReport report) override {
    queue_.launch(by_size(queue_, a, batched::qr_in_registers<T>, batched::qr_in_block<T>,
                          batched::qr_in_place<T>),
                  a, tau, report);
  }

  void do_qr_update(In panel, In tau, Out c) override {
    queue_.launch(batched::qr_update<T>, panel, tau, c);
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

  bool is_one_leaf(Index rows, Index cols) const override {
    return suits_one_block<T>(queue_, rows, cols, true, kLeafBytes.cholesky);
  }

  void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) override {
    queue_.launch(batched::fits_registers<T>(a.rows(), a.cols()) ? batched::cholesky_in_registers<T>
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
