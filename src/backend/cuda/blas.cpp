// The BLAS on cuBLAS, and on our own kernels where they are faster or it has nothing.
#include "kernels/blas.hpp"
#include "backend/cuda/cublas_options.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/held_handle.hpp"
#include "backend/cuda/level3.hpp"
#include "backend/cuda/native_scalar.hpp"
#include "magmablas/blas/auxiliary.hpp"
#include "magmablas/movement/movement.hpp"

namespace tephra::cuda {
namespace {

template <class Routine, class... Arguments>
void call(CudaQueue& queue, const char* name, Routine routine, Arguments... arguments) {
  check(routine(HeldHandle(queue).get(), arguments...), name);
}

template <Scalar T>
class CudaBlas final : public Blas<T> {
 public:
  explicit CudaBlas(CudaQueue& queue) : Blas<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;

  void do_axpy(T alpha, VectorIn x, VectorOut y) override {
    const auto native_alpha = native_value(alpha);
    call(queue_, "cuBLAS's axpy", TEPHRA_CUBLAS(T, axpy), narrow(y.size), &native_alpha,
         native(x.data), narrow(x.stride), native(y.data), narrow(y.stride));
  }

  void do_scal(T alpha, VectorOut x) override {
    const auto native_alpha = native_value(alpha);
    call(queue_, "cuBLAS's scal", TEPHRA_CUBLAS(T, scal), narrow(x.size), &native_alpha,
         native(x.data), narrow(x.stride));
  }

  void do_scal_by_real(Real<T> alpha, VectorOut x) override {
    call(queue_, "cuBLAS's scal",
         by_scalar<T>(cublasSscal, cublasDscal, cublasCsscal, cublasZdscal), narrow(x.size), &alpha,
         native(x.data), narrow(x.stride));
  }

  void do_copy_vector(VectorIn x, VectorOut y) override {
    call(queue_, "cuBLAS's copy", TEPHRA_CUBLAS(T, copy), narrow(y.size), native(x.data),
         narrow(x.stride), native(y.data), narrow(y.stride));
  }

  void do_swap(VectorOut x, VectorOut y) override {
    call(queue_, "cuBLAS's swap", TEPHRA_CUBLAS(T, swap), narrow(y.size), native(x.data),
         narrow(x.stride), native(y.data), narrow(y.stride));
  }

  // With scalars on the host, cuBLAS waits for a result before it returns.
  void do_dot(Op op, VectorIn x, VectorIn y, T& result) override {
    Native<T> sum{};
    call(queue_, "cuBLAS's dot",
         op == Op::adjoint ? by_scalar<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)
                           : by_scalar<T>(cublasSdot, cublasDdot, cublasCdotu, cublasZdotu),
         narrow(x.size), native(x.data), narrow(x.stride), native(y.data), narrow(y.stride), &sum);
    result = std::bit_cast<T>(sum);
  }

  void do_nrm2(VectorIn x, Real<T>& result) override {
    call(queue_, "cuBLAS's nrm2",
         by_scalar<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2), narrow(x.size),
         native(x.data), narrow(x.stride), &result);
    // cuBLAS takes subnormal entries for zeros.
    using Limits = std::numeric_limits<Real<T>>;
    if (!(result < Limits::min() / Limits::epsilon())) return;
    const HeldHandle held(queue_);
    auto* const scratch = reinterpret_cast<Real<T>*>(queue_.stream().scratch()->partials);
    do_norm(Norm::frobenius, x.footprint(), {scratch, kNormWork}, result);
  }

  void do_asum(VectorIn x, Real<T>& result) override {
    call(queue_, "cuBLAS's asum",
         by_scalar<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum), narrow(x.size),
         native(x.data), narrow(x.stride), &result);
  }

  void do_iamin(VectorIn x, Index& result) override {
    int position = 0;
    call(queue_, "cuBLAS's iamin",
         by_scalar<T>(cublasIsamin, cublasIdamin, cublasIcamin, cublasIzamin), narrow(x.size),
         native(x.data), narrow(x.stride), &position);
    result = position;
  }

  void do_iamax(VectorIn x, Index& result) override {
    int position = 0;
    call(queue_, "cuBLAS's iamax",
         by_scalar<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax), narrow(x.size),
         native(x.data), narrow(x.stride), &position);
    result = position;
  }

  void do_gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) override {
    const auto native_alpha = native_value(alpha);
    const auto native_beta = native_value(beta);
    call(queue_, "cuBLAS's gemv", TEPHRA_CUBLAS(T, gemv), to_cublas<T>(op), narrow(a.rows()),
         narrow(a.cols()), &native_alpha, native(a.data()), narrow(a.ld()), native(x.data),
         narrow(x.stride), &native_beta, native(y.data), narrow(y.stride));
  }

  void do_gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) override {
    Level3<T>{queue_}.gemm(op_a, op_b, alpha, a, b, beta, c);
  }

  void do_syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) override {
    const auto native_alpha = native_value(alpha);
    const auto native_beta = native_value(beta);
    call(queue_, "cuBLAS's syrk", TEPHRA_CUBLAS(T, syrk), to_cublas(uplo), to_cublas<T>(op),
         narrow(c.rows()), narrow(op == Op::none ? a.cols() : a.rows()), &native_alpha,
         native(a.data()), narrow(a.ld()), &native_beta, native(c.data()), narrow(c.ld()));
  }

  void do_herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) override {
    Level3<T>{queue_}.herk(uplo, op, alpha, a, beta, c);
  }

  bool try_herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) override {
    using Product = magmablas::Product<T>;
    return Level3<T>{queue_}.try_multiply(
        uplo == Uplo::lower
            ? Product{Part::lower, Op::none, Op::adjoint, T{-1}, a, b, T{1}, c, stairs}
            : Product{Part::upper, Op::adjoint, Op::none, T{-1}, b, a, T{1}, c, stairs});
  }

  void do_trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) override {
    Level3<T>{queue_}.trmm(side, uplo, op, diag, alpha, a, b);
  }

  void do_trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) override {
    if (queue_.is_exclusive() && alpha == T{1}) {
      return Level3<T>{queue_}.substitute({side, uplo, op, diag, a, b, {}});
    }
    const auto native_alpha = native_value(alpha);
    call(queue_, "cuBLAS's trsm", TEPHRA_CUBLAS(T, trsm), to_cublas(side), to_cublas(uplo),
         to_cublas<T>(op), to_cublas(diag), narrow(b.rows()), narrow(b.cols()), &native_alpha,
         native(a.data()), narrow(a.ld()), native(b.data()), narrow(b.ld()));
  }

  void do_copy(Part part, In from, Out to) override {
    queue_.launch(magmablas::copy<T>, part, from, to);
  }

  void do_fill(Part part, T off_diagonal, T diagonal, Out a) override {
    queue_.launch(magmablas::fill<T>, part, off_diagonal, diagonal, a);
  }

  void do_transpose(Op op, In from, Out to) override {
    queue_.launch(magmablas::transpose<T>, op, from, to);
  }

  void do_gather(Side side, IntsIn sources, In from, Out to) override {
    queue_.launch(magmablas::gather<T>, side, sources, from, to);
  }

  void do_geadd(T alpha, In a, Out b) override {
    const auto native_alpha = native_value(alpha);
    const auto one = native_value(T{1});
    call(queue_, "cuBLAS's geam", TEPHRA_CUBLAS(T, geam), CUBLAS_OP_N, CUBLAS_OP_N,
         narrow(b.rows()), narrow(b.cols()), &native_alpha, native(a.data()), narrow(a.ld()), &one,
         native(b.data()), narrow(b.ld()), native(b.data()), narrow(b.ld()));
  }

  void do_transpose_in_place(Op op, Out a) override {
    const auto card = queue_.select();
    magmablas::transpose_in_place(queue_.stream(), op, a);
  }

  void do_symmetrize(Uplo given, Out a) override {
    queue_.launch(magmablas::symmetrize<T>, given, a);
  }

  void do_set_bytes(std::byte value, DeviceView<std::byte> bytes) override {
    const auto card = queue_.select();
    queue_.stream().set_bytes(bytes.data(), std::to_integer<int>(value),
                              static_cast<std::size_t>(bytes.rows()));
  }

  void do_norm(Norm kind, In a, DeviceView<Real<T>> work, Real<T>& result) override {
    const auto card = queue_.select();
    result = magmablas::norm<T>(queue_.stream(), kind, a, work);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_blas(CudaQueue& queue) { provide<CudaBlas>(queue); }

}  // namespace tephra::cuda
