#include "cuda/cuda_machine.hpp"

#include <curand.h>

#include "cuda/cusolver_ormqr.hpp"
#include "cuda/vendor.hpp"

namespace tephra::bench {
namespace {

template <Scalar T>
class CudaMachine final : public Machine<T> {
 public:
  using typename Machine<T>::In;
  using typename Machine<T>::Out;
  using typename Machine<T>::Vector;

  Buffer allocate(Index entries) override { return DeviceArray<T>(entries).buffer(); }

  void synchronize() override { CHECKED(cudaDeviceSynchronize()); }

  void randomize(Out a, unsigned seed) override {
    curandGenerator_t generator = nullptr;
    CHECKED(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    const std::shared_ptr<curandGenerator_st> owner(generator, curandDestroyGenerator);
    CHECKED(curandSetPseudoRandomGeneratorSeed(generator, seed));
    const auto generate =
        by_scalar<Real<T>>(curandGenerateNormal, curandGenerateNormalDouble, 0, 0);
    const Index parts = a.rows() * a.cols() * (ComplexScalar<T> ? 2 : 1);
    auto* first = reinterpret_cast<Real<T>*>(a.data());
    CHECKED(generate(generator, first, round_up(parts, 2), 0, 0.5));
    synchronize();
  }

  void add(Op op, In a, T beta, In b, Out c) override {
    const auto one = native_value(T{1});
    const auto scale = native_value(beta);
    CHECKED(CUBLAS(T, geam)(with_.blas, operation<T>(op), CUBLAS_OP_N, narrow(c.rows()),
                            narrow(c.cols()), &one, native(a.data()), narrow(a.ld()), &scale,
                            native(b.data()), narrow(b.ld()), native(c.data()), narrow(c.ld())));
  }

  void multiply(Op op, In a, In b, Out c) override {
    const auto one = native_value(T{1});
    const auto zero = native_value(T{0});
    CHECKED(CUBLAS(T, gemm)(with_.blas, operation<T>(op), CUBLAS_OP_N, narrow(c.rows()),
                            narrow(c.cols()), narrow(b.rows()), &one, native(a.data()),
                            narrow(a.ld()), native(b.data()), narrow(b.ld()), &zero,
                            native(c.data()), narrow(c.ld())));
  }

  void set_diagonal(T value, Out a) override {
    const DeviceArray<T> diagonal(Vector(a.cols(), value));
    CHECKED(CUBLAS(T, copy)(with_.blas, narrow(a.cols()), native(diagonal.data()), 1,
                            native(a.data()), narrow(a.ld() + 1)));
    synchronize();
  }

  double frobenius_norm(In packed) override {
    Real<T> norm = 0;
    const auto nrm2 = by_scalar<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2);
    CHECKED(
        nrm2(with_.blas, narrow(packed.rows() * packed.cols()), native(packed.data()), 1, &norm));
    return norm;
  }

  Vector multiply(Op op, In a, Vector x) override {
    const auto one = native_value(T{1});
    const auto zero = native_value(T{0});
    const DeviceArray<T> operand(x);
    const DeviceArray<T> product(op == Op::none ? a.rows() : a.cols());
    CHECKED(CUBLAS(T, gemv)(with_.blas, operation<T>(op), narrow(a.rows()), narrow(a.cols()), &one,
                            native(a.data()), narrow(a.ld()), native(operand.data()), 1, &zero,
                            native(product.data()), 1));
    return product.download();
  }

  Vector multiply_triangle(Uplo uplo, Op op, Diag diag, In a, Vector x) override {
    const DeviceArray<T> operand(x);
    CHECKED(CUBLAS(T, trmv)(with_.blas, fill_mode(uplo), operation<T>(op),
                            diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
                            narrow(a.cols()), native(a.data()), narrow(a.ld()),
                            native(operand.data()), 1));
    return operand.download();
  }

  Vector solve_upper(In a, Vector x) override {
    const DeviceArray<T> operand(x);
    CHECKED(CUBLAS(T, trsv)(with_.blas, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                            narrow(a.cols()), native(a.data()), narrow(a.ld()),
                            native(operand.data()), 1));
    return operand.download();
  }

  Vector apply_q(Op op, In reflectors, const Vector& tau, Vector x) override {
    const DeviceArray<T> scales(tau);
    const DeviceArray<T> operand(x);
    const DeviceArray<int> info(1);
    constexpr Index small_group = 2048;  // keeps the workspace small beside the largest matrices
    const CusolverOrmqr<T> ormqr(op, reflectors, scales.data(), {operand.data(), reflectors.rows()},
                                 small_group);
    ormqr.run(info.data());
    return operand.download();
  }

  void copy_region(Region from, Region to) override {
    if (from.pitch == from.column_bytes && to.pitch == to.column_bytes) {
      CHECKED(cudaMemcpy(to.data, from.data, to.column_bytes * to.columns, cudaMemcpyDefault));
    } else {
      CHECKED(cudaMemcpy2D(to.data, to.pitch, from.data, from.pitch, to.column_bytes, to.columns,
                           cudaMemcpyDefault));
    }
  }

 private:
  Handles with_ = handles();
};

}  // namespace

template <Scalar T>
std::shared_ptr<Machine<T>> open_cuda_machine() {
  return std::make_shared<CudaMachine<T>>();
}

#define INSTANTIATE(T) template std::shared_ptr<Machine<T>> open_cuda_machine<T>();
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
