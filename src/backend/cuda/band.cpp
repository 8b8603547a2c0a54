// Launches the kernels for band matrices.
#include "kernels/band.hpp"
#include "backend/cuda/cublas_options.hpp"
#include "backend/cuda/families.hpp"
#include "backend/cuda/held_handle.hpp"
#include "backend/cuda/level3.hpp"
#include "backend/cuda/native_scalar.hpp"
#include "magmablas/eigen/eigen.hpp"

namespace tephra::cuda {
namespace {

constexpr Index kLargestWholeHerkx = 2048;

template <Scalar T>
class CudaBand final : public BandKernels<T> {
 public:
  explicit CudaBand(CudaQueue& queue) : BandKernels<T>(queue), queue_(queue) {}

  Index chase_bytes(Index order) const override { return magmablas::chase_bytes<T>(order); }
  Index apply_chase_bytes(Index order, Index cols) const override {
    return magmablas::apply_chase_bytes(order, cols);
  }

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  void do_reverse_upper(Out a) override { queue_.launch(magmablas::reverse_upper<T>, a); }

  void do_hermitian_product(Uplo uplo, In a, In v, In x, In c, Out y) override {
    queue_.launch(magmablas::hermitian_product<T>, uplo, a, v, x, c, y);
  }

  // Halves a large triangle, so that most of it goes to gemm.
  void do_hermitian_update(Uplo uplo, In x, In y, Out c) override {
    const Level3<T> level3{queue_};
    if (level3.try_multiply({part_of(uplo), Op::none, Op::adjoint, T{-1}, x.top(c.rows()),
                             y.top(c.cols()), T{1}, c})) {
      return;
    }
    const Index order = std::min(c.rows(), c.cols());
    const Range all{0, std::max(c.rows(), c.cols())};
    if (order == all.end && order <= kLargestWholeHerkx) return herkx(uplo, x, y, c);
    const auto [head, tail] =
        order == all.end ? all.halves(128) : std::pair<Range, Range>({0, order}, {order, all.end});
    const auto [rows, cols] = uplo == Uplo::lower ? std::pair(tail, head) : std::pair(head, tail);
    do_hermitian_update(uplo, x, y, c.block(head, head));
    level3.gemm(Op::none, Op::adjoint, T{-1}, x.rows(rows), y.rows(cols), T{1},
                c.block(rows, cols));
    if (order == all.end)
      do_hermitian_update(uplo, x.rows(tail), y.rows(tail), c.block(tail, tail));
  }

  void herkx(Uplo uplo, In x, In y, Out c) {
    const auto alpha = native_value(T{-1});
    const Real<T> beta = 1;
    check(by_scalar<T>(cublasSsyrkx, cublasDsyrkx, cublasCherkx, cublasZherkx)(
              HeldHandle(queue_).get(), to_cublas(uplo), CUBLAS_OP_N, narrow(c.rows()),
              narrow(x.cols()), &alpha, native(x.data()), narrow(x.ld()), native(y.data()),
              narrow(y.ld()), &beta, native(c.data()), narrow(c.ld())),
          "cuBLAS's herkx");
  }

  void do_chase(Uplo uplo, Index width, In a, Tridiagonals<Real<T>> t, Out tiles,
                Bytes work) override {
    queue_.launch(magmablas::chase<T>, uplo, width, a, t, tiles, work);
  }

  void do_apply_chase(Out tiles, Out z, Bytes work) override {
    queue_.launch(magmablas::apply_chase<T>, tiles, z, work);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_band(CudaQueue& queue) { provide<CudaBand>(queue); }

}  // namespace tephra::cuda
