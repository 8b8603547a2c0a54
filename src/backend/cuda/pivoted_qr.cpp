// Launches the kernels of pivoted QR.
#include "kernels/pivoted_qr.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/pivoted_qr/pivoted_qr.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaPivotedQr final : public PivotedQrKernels<T> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Norms = DeviceView<Real<T>>;

  explicit CudaPivotedQr(CudaQueue& queue) : PivotedQrKernels<T>(queue), queue_(queue) {}

  Index most_candidates(Index rows) const override {
    return magmablas::most_candidates<T>(queue_.stream().card(), rows);
  }

 private:
  void do_measure_columns(In a, In factors, Norms norms) override {
    queue_.launch(magmablas::measure_columns<T>, a, factors, norms);
  }

  void do_downdate_norms(In r, Norms norms) override {
    queue_.launch(magmablas::downdate_norms<T>, r, norms);
  }

  void do_choose_candidates(DeviceView<const Real<T>> norms, Index fixed, IntsOut chosen) override {
    queue_.launch(magmablas::choose_candidates<Real<T>>, norms, fixed, chosen);
  }

  bool do_factor_candidates(const pivoting::Pass<T>& pass) override {
    return queue_.launch(magmablas::factor_candidates<T>, pass);
  }

  void do_swap_pivots(Index first, IntsIn pivots, Out a, Out w, Norms norms) override {
    queue_.launch(magmablas::swap_pivots<T>, first, pivots, a, w, norms);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_pivoted_qr(CudaQueue& queue) { provide<CudaPivotedQr>(queue); }

}  // namespace tephra::cuda
