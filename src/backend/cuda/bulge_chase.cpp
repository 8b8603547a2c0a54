// Launches the kernels of the multishift QR sweep.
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

  Index widest_chase() const override { return magmablas::widest_chase<T>(queue_.stream().card()); }

 private:
  using Out = DeviceView<T>;

  void do_chase(const Shifts<Real<T>>& shifts, const Windows& windows, const BulgeChains& chains,
                Out h, Out u) override {
    queue_.launch(magmablas::chase_chains<T>, shifts, windows, chains, h, u);
  }

  void do_transform(const Windows& windows, DeviceView<const T> u, Reach reach, Out h,
                    Out z) override {
    queue_.launch(magmablas::transform_windows<T>, windows, u, reach, h, z);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_bulge_chase(CudaQueue& queue) { provide<CudaBulgeChase>(queue); }

}  // namespace tephra::cuda
