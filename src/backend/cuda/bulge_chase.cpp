// Launches the kernel of the multishift QR sweep.
#include "kernels/bulge_chase.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/schur/bulge_chase.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaBulgeChase final : public BulgeChaseKernels<T> {
 public:
  explicit CudaBulgeChase(CudaQueue& queue) : BulgeChaseKernels<T>(queue), queue_(queue) {}

  Index max_bulges() const override { return magmablas::max_bulges<T>(queue_.stream().card()); }

 private:
  void do_chase(const BulgeChain<Real<T>>& chain, DeviceView<T> h, DeviceView<T> u) override {
    queue_.launch(magmablas::chase_chain<T>, chain, h, u);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_bulge_chase(CudaQueue& queue) { provide<CudaBulgeChase>(queue); }

}  // namespace tephra::cuda
