// Launches the kernels of iterative refinement, and cuBLAS's half-precision product.
#include "kernels/refinement.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/held_handle.hpp"
#include "magmablas/refinement/refinement.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaRefinement final : public RefinementKernels<T> {
 public:
  explicit CudaRefinement(CudaQueue& queue) : RefinementKernels<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  void do_measure_rows(Part form, Op op, In a, double factor, Scales weights,
                       DeviceView<double> sums, DeviceView<double> scales) override {
    queue_.launch(magmablas::refinement::measure_rows<T>, form, op, a, factor, weights, sums,
                  scales);
  }

  void do_measure_columns(In r, In x, Scales rows, Scales cols,
                          DeviceView<ColumnSizes> sizes) override {
    queue_.launch(magmablas::refinement::measure_columns<T>, r, x, rows, cols, sizes);
  }

  void do_demote(Part part, Scales left, In a, Scales right, DeviceView<Single<T>> s) override {
    queue_.launch(magmablas::refinement::demote<T>, part, left, a, right, s);
  }

  void do_promote(Scales left, DeviceView<const Single<T>> z, In y, Out x) override {
    queue_.launch(magmablas::refinement::promote<T>, left, z, y, x);
  }

  void do_arnoldi_step(Scales left, Out basis, Scales right, Out h) override {
    queue_.launch(magmablas::refinement::arnoldi_step<T>, left, basis, right, h);
  }

  CudaQueue& queue_;
};

class CudaHalves final : public HalfKernels {
 public:
  explicit CudaHalves(CudaQueue& queue) : HalfKernels(queue), queue_(queue) {}

 private:
  void do_to_half(float scale, DeviceView<const float> a, DeviceView<Half> h) override {
    queue_.launch(magmablas::refinement::to_half, scale, a, h);
  }

  void do_gemm(float alpha, HalvesIn a, HalvesIn b, DeviceView<float> c) override {
    const float one = 1;
    check(cublasGemmEx(HeldHandle(queue_).get(), CUBLAS_OP_N, CUBLAS_OP_N, narrow(c.rows()),
                       narrow(c.cols()), narrow(a.cols()), &alpha, a.data(), CUDA_R_16F,
                       narrow(a.ld()), b.data(), CUDA_R_16F, narrow(b.ld()), &one, c.data(),
                       CUDA_R_32F, narrow(c.ld()), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
          "cuBLAS's half-precision gemm");
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_refinement(CudaQueue& queue) {
  queue.add(std::make_unique<CudaRefinement<double>>(queue));
  queue.add(std::make_unique<CudaRefinement<std::complex<double>>>(queue));
  queue.add(std::make_unique<CudaHalves>(queue));
}

}  // namespace tephra::cuda
