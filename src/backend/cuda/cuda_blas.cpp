#include "backend/cuda/cuda_blas.hpp"

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/cublas_options.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/native_scalar.hpp"
#include "magmablas/blas/auxiliary.hpp"

#define TEPHRA_CUBLAS(T, name) \
  by_scalar<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)

namespace tephra::cuda {
namespace {

// A queue's handle for one call: no other thread has it, and it reads scalars from the host,
// whatever mode the program has chosen for its own calls.
class HeldHandle {
 public:
  explicit HeldHandle(CudaQueue& queue)
      : turn_(queue.take_blas_turn()), card_(queue.select()), handle_(queue.blas()) {
    check(cublasGetPointerMode(handle_, &found_), "cublasGetPointerMode");
    if (found_ == CUBLAS_POINTER_MODE_HOST) return;
    check(cublasSetPointerMode(handle_, CUBLAS_POINTER_MODE_HOST), "cublasSetPointerMode");
  }
  HeldHandle(const HeldHandle&) = delete;
  HeldHandle& operator=(const HeldHandle&) = delete;
  ~HeldHandle() {
    if (found_ != CUBLAS_POINTER_MODE_HOST) cublasSetPointerMode(handle_, found_);
  }

  cublasHandle_t get() const { return handle_; }

 private:
  std::unique_lock<std::mutex> turn_;
  CurrentCard card_;
  cublasHandle_t handle_;
  cublasPointerMode_t found_ = CUBLAS_POINTER_MODE_HOST;
};

template <class Routine, class... Arguments>
void call(CudaQueue& queue, const char* name, Routine routine, Arguments... arguments) {
  check(routine(HeldHandle(queue).get(), arguments...), name);
}

// In a fast math mode cuBLAS takes listed members for aligned to 16 bytes. Nothing on the host can
// check that, and a fault would ruin the context, so a borrowed handle leaves that mode for a call.
class PlainMath {
 public:
  explicit PlainMath(cublasHandle_t handle) : handle_(handle) {
    check(cublasGetMathMode(handle_, &found_), "cublasGetMathMode");
    if (!is_plain()) check(cublasSetMathMode(handle_, CUBLAS_DEFAULT_MATH), "cublasSetMathMode");
  }
  PlainMath(const PlainMath&) = delete;
  PlainMath& operator=(const PlainMath&) = delete;
  ~PlainMath() {
    if (!is_plain()) cublasSetMathMode(handle_, found_);
  }

 private:
  bool is_plain() const { return found_ == CUBLAS_DEFAULT_MATH || found_ == CUBLAS_PEDANTIC_MATH; }

  cublasHandle_t handle_;
  cublasMath_t found_ = CUBLAS_DEFAULT_MATH;
};

// Calls run(handle, first member, members) on parts of a batch that fit any dimension of a grid.
template <class T, class Run>
void call_in_parts(CudaQueue& queue, const char* name, Batch<T> batch, Run run) {
  constexpr Index kMaxMembers = 65535;
  const HeldHandle handle(queue);
  std::optional<PlainMath> math;
  if (batch.list() != nullptr) math.emplace(handle.get());
  for (Index first = 0; first < batch.count(); first += kMaxMembers) {
    check(run(handle.get(), first, narrow(std::min(kMaxMembers, batch.count() - first))), name);
  }
}

}  // namespace

template <Scalar T>
void CudaBlas<T>::axpy(T alpha, VectorIn x, VectorOut y) {
  const auto native_alpha = native_value(alpha);
  call(queue_, "cuBLAS's axpy", TEPHRA_CUBLAS(T, axpy), narrow(y.size), &native_alpha,
       native(x.data), narrow(x.stride), native(y.data), narrow(y.stride));
}

template <Scalar T>
void CudaBlas<T>::scal(T alpha, VectorOut x) {
  const auto native_alpha = native_value(alpha);
  call(queue_, "cuBLAS's scal", TEPHRA_CUBLAS(T, scal), narrow(x.size), &native_alpha,
       native(x.data), narrow(x.stride));
}

template <Scalar T>
void CudaBlas<T>::scal_by_real(Real<T> alpha, VectorOut x) {
  call(queue_, "cuBLAS's scal", by_scalar<T>(cublasSscal, cublasDscal, cublasCsscal, cublasZdscal),
       narrow(x.size), &alpha, native(x.data), narrow(x.stride));
}

template <Scalar T>
void CudaBlas<T>::copy(VectorIn x, VectorOut y) {
  call(queue_, "cuBLAS's copy", TEPHRA_CUBLAS(T, copy), narrow(y.size), native(x.data),
       narrow(x.stride), native(y.data), narrow(y.stride));
}

template <Scalar T>
void CudaBlas<T>::swap(VectorOut x, VectorOut y) {
  call(queue_, "cuBLAS's swap", TEPHRA_CUBLAS(T, swap), narrow(y.size), native(x.data),
       narrow(x.stride), native(y.data), narrow(y.stride));
}

// With scalars on the host, cuBLAS waits for a result before it returns.
template <Scalar T>
void CudaBlas<T>::dot(Op op, VectorIn x, VectorIn y, T& result) {
  Native<T> sum{};
  call(queue_, "cuBLAS's dot",
       op == Op::adjoint ? by_scalar<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)
                         : by_scalar<T>(cublasSdot, cublasDdot, cublasCdotu, cublasZdotu),
       narrow(x.size), native(x.data), narrow(x.stride), native(y.data), narrow(y.stride), &sum);
  result = std::bit_cast<T>(sum);
}

template <Scalar T>
void CudaBlas<T>::nrm2(VectorIn x, Real<T>& result) {
  call(queue_, "cuBLAS's nrm2", by_scalar<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2),
       narrow(x.size), native(x.data), narrow(x.stride), &result);
  // cuBLAS takes subnormal entries for zeros.
  using Limits = std::numeric_limits<Real<T>>;
  if (!(result < Limits::min() / Limits::epsilon())) return;
  const HeldHandle turn(queue_);
  auto* const scratch = reinterpret_cast<Real<T>*>(queue_.stream().scratch()->partials);
  norm(Norm::frobenius, x.footprint(), {scratch, kNormWork}, result);
}

template <Scalar T>
void CudaBlas<T>::asum(VectorIn x, Real<T>& result) {
  call(queue_, "cuBLAS's asum", by_scalar<T>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum),
       narrow(x.size), native(x.data), narrow(x.stride), &result);
}

template <Scalar T>
void CudaBlas<T>::iamin(VectorIn x, Index& result) {
  int position = 0;
  call(queue_, "cuBLAS's iamin",
       by_scalar<T>(cublasIsamin, cublasIdamin, cublasIcamin, cublasIzamin), narrow(x.size),
       native(x.data), narrow(x.stride), &position);
  result = position;
}

template <Scalar T>
void CudaBlas<T>::iamax(VectorIn x, Index& result) {
  int position = 0;
  call(queue_, "cuBLAS's iamax",
       by_scalar<T>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax), narrow(x.size),
       native(x.data), narrow(x.stride), &position);
  result = position;
}

template <Scalar T>
void CudaBlas<T>::gemv(Op op, T alpha, In a, VectorIn x, T beta, VectorOut y) {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  call(queue_, "cuBLAS's gemv", TEPHRA_CUBLAS(T, gemv), to_cublas<T>(op), narrow(a.rows()),
       narrow(a.cols()), &native_alpha, native(a.data()), narrow(a.ld()), native(x.data),
       narrow(x.stride), &native_beta, native(y.data), narrow(y.stride));
}

template <Scalar T>
void CudaBlas<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  Cublas<T>::gemm(HeldHandle(queue_).get(), op_a, op_b, alpha, a, b, beta, c);
}

template <Scalar T>
void CudaBlas<T>::gemv_batched(Op op, T alpha, Batch<const T> a, VectorBatch<const T> x, T beta,
                               VectorBatch<T> y) {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  call_in_parts(queue_, "cuBLAS's gemvBatched", a, [&](cublasHandle_t handle, Index i, int count) {
    const auto routine = TEPHRA_CUBLAS(T, gemvBatched);
    return routine(handle, to_cublas<T>(op), a.rows(), a.cols(), &native_alpha,
                   native(a.list() + i), narrow(a.ld()), native(x.list + i), narrow(x.stride),
                   &native_beta, native(y.list + i), narrow(y.stride), count);
  });
}

template <Scalar T>
void CudaBlas<T>::gemm_batched(Op op_a, Op op_b, T alpha, Batch<const T> a, Batch<const T> b,
                               T beta, Batch<T> c) {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  call_in_parts(queue_, "cuBLAS's gemmBatched", c, [&](cublasHandle_t handle, Index i, int count) {
    const auto multiply = [&](auto routine, auto... operands) {
      return routine(handle, to_cublas<T>(op_a), to_cublas<T>(op_b), c.rows(), c.cols(),
                     op_a == Op::none ? a.cols() : a.rows(), &native_alpha, operands..., count);
    };
    if (c.list() != nullptr) {
      return multiply(TEPHRA_CUBLAS(T, gemmBatched), native(a.list() + i), narrow(a.ld()),
                      native(b.list() + i), narrow(b.ld()), &native_beta, native(c.list() + i),
                      narrow(c.ld()));
    }
    return multiply(TEPHRA_CUBLAS(T, gemmStridedBatched), native(a.first() + i * a.stride()),
                    narrow(a.ld()), a.stride(), native(b.first() + i * b.stride()), narrow(b.ld()),
                    b.stride(), &native_beta, native(c.first() + i * c.stride()), narrow(c.ld()),
                    c.stride());
  });
}

template <Scalar T>
void CudaBlas<T>::syrk(Uplo uplo, Op op, T alpha, In a, T beta, Out c) {
  const auto native_alpha = native_value(alpha);
  const auto native_beta = native_value(beta);
  call(queue_, "cuBLAS's syrk", TEPHRA_CUBLAS(T, syrk), to_cublas(uplo), to_cublas<T>(op),
       narrow(c.rows()), narrow(op == Op::none ? a.cols() : a.rows()), &native_alpha,
       native(a.data()), narrow(a.ld()), &native_beta, native(c.data()), narrow(c.ld()));
}

template <Scalar T>
void CudaBlas<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  Cublas<T>::herk(HeldHandle(queue_).get(), uplo, op, alpha, a, beta, c);
}

// cuBLAS's trmm has a separate result, which may be B.
template <Scalar T>
void CudaBlas<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  const auto native_alpha = native_value(alpha);
  call(queue_, "cuBLAS's trmm", TEPHRA_CUBLAS(T, trmm), to_cublas(side), to_cublas(uplo),
       to_cublas<T>(op), to_cublas(diag), narrow(b.rows()), narrow(b.cols()), &native_alpha,
       native(a.data()), narrow(a.ld()), native(b.data()), narrow(b.ld()), native(b.data()),
       narrow(b.ld()));
}

template <Scalar T>
void CudaBlas<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  const auto native_alpha = native_value(alpha);
  call(queue_, "cuBLAS's trsm", TEPHRA_CUBLAS(T, trsm), to_cublas(side), to_cublas(uplo),
       to_cublas<T>(op), to_cublas(diag), narrow(b.rows()), narrow(b.cols()), &native_alpha,
       native(a.data()), narrow(a.ld()), native(b.data()), narrow(b.ld()));
}

template <Scalar T>
void CudaBlas<T>::geadd(T alpha, In a, Out b) {
  const auto native_alpha = native_value(alpha);
  const auto one = native_value(T{1});
  call(queue_, "cuBLAS's geam", TEPHRA_CUBLAS(T, geam), CUBLAS_OP_N, CUBLAS_OP_N, narrow(b.rows()),
       narrow(b.cols()), &native_alpha, native(a.data()), narrow(a.ld()), &one, native(b.data()),
       narrow(b.ld()), native(b.data()), narrow(b.ld()));
}

template <Scalar T>
void CudaBlas<T>::transpose_in_place(Op op, Out a) {
  const auto card = queue_.select();
  magmablas::transpose_in_place(queue_.stream(), op, a);
}

template <Scalar T>
void CudaBlas<T>::symmetrize(Uplo given, Out a) {
  queue_.launch(magmablas::symmetrize<T>, given, a);
}

template <Scalar T>
void CudaBlas<T>::set_bytes(std::byte value, DeviceView<std::byte> bytes) {
  const auto card = queue_.select();
  magmablas::check(
      cudaMemsetAsync(bytes.data(), std::to_integer<int>(value),
                      static_cast<std::size_t>(bytes.rows()), queue_.stream().handle()),
      "cudaMemsetAsync");
}

template <Scalar T>
void CudaBlas<T>::norm(Norm kind, In a, DeviceView<Real<T>> work, Real<T>& result) {
  const auto card = queue_.select();
  result = magmablas::norm<T>(queue_.stream(), kind, a, work);
}

#define TEPHRA_INSTANTIATE(T) template class CudaBlas<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::cuda
