// The remaining BLAS on cuBLAS, and the utilities on our own kernels.
#include "kernels/extra_blas.hpp"
#include "backend/cuda/cublas_options.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/held_handle.hpp"
#include "backend/cuda/native_scalar.hpp"
#include "magmablas/blas/auxiliary.hpp"

// The routine for a symmetric real matrix, or a Hermitian complex one.
#define TEPHRA_CUBLAS_HERMITIAN(T, name) \
  by_scalar<T>(cublasSsy##name, cublasDsy##name, cublasChe##name, cublasZhe##name)

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaExtraBlas final : public ExtraBlas<T> {
 public:
  explicit CudaExtraBlas(CudaQueue& queue) : ExtraBlas<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using VectorIn = VectorView<const T>;
  using VectorOut = VectorView<T>;

  template <class Routine, class... Arguments>
  void run_cublas(const char* name, Routine routine, Arguments... arguments) {
    check(routine(HeldHandle(queue_).get(), arguments...), name);
  }

  void do_rot(VectorOut x, VectorOut y, Real<T> c, T s) override {
    const auto rotate = [&](auto routine, auto sine) {
      run_cublas("cuBLAS's rot", routine, narrow(x.size), native(x.data), narrow(x.stride),
                 native(y.data), narrow(y.stride), &c, &sine);
    };
    if (std::imag(s) != 0) return rotate(TEPHRA_CUBLAS(T, rot), native_value(s));
    rotate(by_scalar<T>(cublasSrot, cublasDrot, cublasCsrot, cublasZdrot), std::real(s));
  }

  void do_rotm(VectorOut x, VectorOut y,
               const typename ExtraBlas<T>::ModifiedRotation& h) override {
    if constexpr (!ComplexScalar<T>) {
      run_cublas("cuBLAS's rotm", by_scalar<T>(cublasSrotm, cublasDrotm, nullptr, nullptr),
                 narrow(x.size), x.data, narrow(x.stride), y.data, narrow(y.stride), h.data());
    }
  }

  void do_ger(Op op, T alpha, VectorIn x, VectorIn y, Out a) override {
    const auto native_alpha = native_value(alpha);
    run_cublas("cuBLAS's ger",
               op == Op::adjoint ? by_scalar<T>(cublasSger, cublasDger, cublasCgerc, cublasZgerc)
                                 : by_scalar<T>(cublasSger, cublasDger, cublasCgeru, cublasZgeru),
               narrow(a.rows()), narrow(a.cols()), &native_alpha, native(x.data), narrow(x.stride),
               native(y.data), narrow(y.stride), native(a.data()), narrow(a.ld()));
  }

  void do_hemv(Uplo uplo, T alpha, In a, VectorIn x, T beta, VectorOut y) override {
    const auto native_alpha = native_value(alpha);
    const auto native_beta = native_value(beta);
    run_cublas("cuBLAS's hemv", TEPHRA_CUBLAS_HERMITIAN(T, mv), to_cublas(uplo), narrow(a.rows()),
               &native_alpha, native(a.data()), narrow(a.ld()), native(x.data), narrow(x.stride),
               &native_beta, native(y.data), narrow(y.stride));
  }

  void do_her(Uplo uplo, Real<T> alpha, VectorIn x, Out a) override {
    run_cublas("cuBLAS's her", TEPHRA_CUBLAS_HERMITIAN(T, r), to_cublas(uplo), narrow(a.rows()),
               &alpha, native(x.data), narrow(x.stride), native(a.data()), narrow(a.ld()));
  }

  void do_her2(Uplo uplo, T alpha, VectorIn x, VectorIn y, Out a) override {
    const auto native_alpha = native_value(alpha);
    run_cublas("cuBLAS's her2", TEPHRA_CUBLAS_HERMITIAN(T, r2), to_cublas(uplo), narrow(a.rows()),
               &native_alpha, native(x.data), narrow(x.stride), native(y.data), narrow(y.stride),
               native(a.data()), narrow(a.ld()));
  }

  void do_trmv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) override {
    run_cublas("cuBLAS's trmv", TEPHRA_CUBLAS(T, trmv), to_cublas(uplo), to_cublas<T>(op),
               to_cublas(diag), narrow(a.rows()), native(a.data()), narrow(a.ld()), native(x.data),
               narrow(x.stride));
  }

  void do_trsv(Uplo uplo, Op op, Diag diag, In a, VectorOut x) override {
    run_cublas("cuBLAS's trsv", TEPHRA_CUBLAS(T, trsv), to_cublas(uplo), to_cublas<T>(op),
               to_cublas(diag), narrow(a.rows()), native(a.data()), narrow(a.ld()), native(x.data),
               narrow(x.stride));
  }

  void do_symm(Op mirror, Side side, Uplo uplo, T alpha, In a, In b, T beta, Out c) override {
    const auto native_alpha = native_value(alpha);
    const auto native_beta = native_value(beta);
    run_cublas("cuBLAS's symm",
               mirror == Op::adjoint ? TEPHRA_CUBLAS_HERMITIAN(T, mm) : TEPHRA_CUBLAS(T, symm),
               to_cublas(side), to_cublas(uplo), narrow(c.rows()), narrow(c.cols()), &native_alpha,
               native(a.data()), narrow(a.ld()), native(b.data()), narrow(b.ld()), &native_beta,
               native(c.data()), narrow(c.ld()));
  }

  void do_syr2k(Op mirror, Uplo uplo, Op op, T alpha, In a, In b, T beta, Out c) override {
    const auto native_alpha = native_value(alpha);
    const auto update = [&](auto routine, auto native_beta) {
      run_cublas("cuBLAS's syr2k", routine, to_cublas(uplo), to_cublas<T>(op), narrow(c.rows()),
                 narrow(op == Op::none ? a.cols() : a.rows()), &native_alpha, native(a.data()),
                 narrow(a.ld()), native(b.data()), narrow(b.ld()), &native_beta, native(c.data()),
                 narrow(c.ld()));
    };
    if (mirror == Op::adjoint) return update(TEPHRA_CUBLAS_HERMITIAN(T, r2k), std::real(beta));
    update(TEPHRA_CUBLAS(T, syr2k), native_value(beta));
  }

  void do_scale(Part part, Real<T> factor, Out a) override {
    queue_.launch(magmablas::scale_part<T>, part, factor, a);
  }

  void do_swap_columns(Index first, const std::vector<int>& others, Out a) override {
    queue_.launch(magmablas::swap_listed_columns<T>, first, std::span(others), a);
  }

  void do_hermitian_norm(Norm kind, Uplo uplo, In a, DeviceView<Real<T>> work,
                         Real<T>& result) override {
    result = queue_.launch(magmablas::hermitian_norm<T>, kind, uplo, a, work);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_extra_blas(CudaQueue& queue) { provide<CudaExtraBlas>(queue); }

}  // namespace tephra::cuda
