// Launches Cholesky's kernel.
#include "kernels/cholesky.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/cholesky/cholesky.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaCholesky final : public CholeskyKernels<T> {
 public:
  explicit CudaCholesky(CudaQueue& queue) : CholeskyKernels<T>(queue), queue_(queue) {}

 private:
  using Out = DeviceView<T>;

  void do_cholesky_leaf(Uplo uplo, Out a, Index origin, HostView<int> info) override {
    queue_.launch(magmablas::cholesky_leaf<T>, uplo, a, origin, info);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_cholesky(CudaQueue& queue) { provide<CudaCholesky>(queue); }

}  // namespace tephra::cuda
