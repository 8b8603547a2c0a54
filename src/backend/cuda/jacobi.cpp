// Launches the batched Jacobi SVD.
#include "kernels/jacobi.hpp"

#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/jacobi/jacobi.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaJacobi final : public JacobiKernels<T> {
 public:
  explicit CudaJacobi(CudaQueue& queue) : JacobiKernels<T>(queue), queue_(queue) {}

  Index work_bytes(const BatchedSvd<T>& problem, Index leaf) const override {
    return magmablas::jacobi_work_bytes(queue_.stream().card(), problem, leaf);
  }

 private:
  void do_decompose(const BatchedSvd<T>& problem, Bytes work) override {
    queue_.launch(magmablas::jacobi_svd<T>, problem, work);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_jacobi(CudaQueue& queue) { provide<CudaJacobi>(queue); }

}  // namespace tephra::cuda
