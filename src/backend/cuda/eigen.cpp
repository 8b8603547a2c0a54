// Launches the eigensolver's kernels.
#include "kernels/eigen.hpp"
#include "backend/cuda/divide_and_conquer.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/eigen/eigen.hpp"

namespace tephra::cuda {
namespace {

template <Scalar T>
class CudaEigen final : public EigenKernels<T> {
 public:
  using R = Real<T>;

  explicit CudaEigen(CudaQueue& queue) : EigenKernels<T>(queue), queue_(queue) {}

  bool is_small(Index order) const override {
    return magmablas::fits_small_eigen<T>(card(), order);
  }

  bool prefers_one_stage(Index order) const override {
    return order <= Index{2} * kBand || magmablas::fits_on_chip<T>(card(), order);
  }

  Index tridiagonalize_bytes(Index order, Index count) const override {
    return magmablas::tridiagonalize_bytes<T>(card(), order, count);
  }

  Index tridiagonal_solve_bytes(const TridiagonalShape& shape) const override {
    Arena arena;
    const DivideAndConquer<T> measured(arena, shape);
    return static_cast<Index>(arena.device_bytes());
  }

 private:
  const magmablas::Capabilities& card() const { return queue_.stream().card(); }

  void do_solve_small(Uplo uplo, bool vectors, Batch<T> a, Batch<R> values,
                      BatchInt* info) override {
    queue_.launch(magmablas::small_eigen<T>, uplo, vectors, a, values, info);
  }

  void do_measure(Uplo uplo, Batch<const T> a, DeviceView<R> factors, BatchInt* info) override {
    queue_.launch(magmablas::measure_triangles<T>, uplo, a, factors, info);
  }

  void do_scale(Uplo uplo, DeviceView<const R> factors, Batch<T> a) override {
    queue_.launch(magmablas::scale_triangles<T>, uplo, factors, a);
  }

  void do_tridiagonalize(Uplo uplo, Batch<T> a, Tridiagonals<R> t, DeviceView<T> tau,
                         Bytes work) override {
    queue_.launch(magmablas::tridiagonalize<T>, uplo, a, t, tau, work);
  }

  void do_find_values(const TridiagonalShape& shape, Tridiagonals<R> t, DeviceView<const R> factors,
                      Batch<R> values, BatchInt* info, Bytes work) override {
    Arena arena(work.data());
    DivideAndConquer<T>(arena, shape).find_values(queue_, t, factors, values, info);
  }

  void do_find_vectors(const TridiagonalShape& shape, Index first, Batch<T> z,
                       Bytes work) override {
    Arena arena(work.data());
    DivideAndConquer<T>(arena, shape).find_vectors(queue_, first, z);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_eigen(CudaQueue& queue) { provide<CudaEigen>(queue); }

}  // namespace tephra::cuda
