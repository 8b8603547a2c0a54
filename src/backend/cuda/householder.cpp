// Launches the kernels for reflectors.
#include "kernels/householder.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/level3.hpp"
#include "magmablas/movement/movement.hpp"
#include "magmablas/qr/qr.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaHouseholder final : public HouseholderKernels<T> {
 public:
  explicit CudaHouseholder(CudaQueue& queue) : HouseholderKernels<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  void do_extract_reflectors(In a, Out v) override {
    queue_.launch(magmablas::extract_reflectors<T>, a, v);
  }

  void do_shrink_columns(Out a, Out factors) override {
    queue_.launch(magmablas::shrink_columns<T>, a, factors);
  }

  void do_apply_t(Side side, Op op, In gram, In tau, Out w) override {
    Level3<T>{queue_}.substitute(
        {side, Uplo::lower, op == Op::none ? Op::adjoint : Op::none, Diag::non_unit, gram, w, tau});
  }

  void do_qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) override {
    if (a.cols() <= leaf_width(precision_letter<T>)) {
      return queue_.launch(magmablas::qr_leaf<T>, a, tau, v, gram, scratch);
    }
    queue_.launch(magmablas::qr_small<T>, a, tau);
    if (v.empty()) return;
    do_extract_reflectors(a, v);
    if (!gram.empty()) Level3<T>{queue_}.herk(Uplo::lower, Op::adjoint, 1, v, 0, gram);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_householder(CudaQueue& queue) { provide<CudaHouseholder>(queue); }

}  // namespace tephra::cuda
