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
  explicit CudaPivotedQr(CudaQueue& queue) : PivotedQrKernels<T>(queue), queue_(queue) {}

 private:
  void do_measure_columns(DeviceView<const T> a, DeviceView<Real<T>> norms) override {
    queue_.launch(magmablas::measure_columns<T>, a, norms);
  }

  void do_factor_panel(const PivotedPanel<T>& panel) override {
    queue_.launch(magmablas::pivoted_panel<T>, panel);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_pivoted_qr(CudaQueue& queue) { provide<CudaPivotedQr>(queue); }

}  // namespace tephra::cuda
