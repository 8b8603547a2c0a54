#include "algorithms/eigen/batched_eigen.hpp"

#include "algorithms/eigen/phase.hpp"
#include "core/error.hpp"
#include "kernels/batched_factors.hpp"
#include "runtime/queued_workspace.hpp"

namespace tephra {
namespace {

// Members with this much workspace between them fill any card.
constexpr std::size_t kEnoughBytes = std::size_t{768} << 20;

// For up to `count` members at a time.
template <Scalar T>
class BatchedEigen {
 public:
  using R = Real<T>;

  BatchedEigen(Queue& queue, Arena& arena, const TridiagonalShape& shape)
      : kernels_(EigenKernels<T>::on(queue)),
        shape_(shape),
        tridiagonals_{arena.device<R>(shape.order, shape.count),
                      arena.device<R>(shape.order, shape.count)},
        factors_(arena.device<R>(1, shape.count)) {
    const Index n = shape.order;
    const Index with_vectors = shape.vectors ? shape.count : 0;
    tau_ = arena.device<T>(n, with_vectors);
    z_ = arena.device<T>(n, n * with_vectors);
    q_ = as_phase(arena, [&] { return arena.device<T>(n, n * with_vectors); });
    reduction_work_ = phase_bytes(arena, kernels_.tridiagonalize_bytes(n, shape.count));
    solve_work_ = phase_bytes(arena, kernels_.tridiagonal_solve_bytes(shape));
  }

  void run(Uplo uplo, Batch<T> a, Batch<R> values, BatchInt* info) {
    shape_.count = a.count();
    kernels_.measure(uplo, a, factors_, info);
    kernels_.scale(uplo, factors_, a.unless_failed(info));
    kernels_.tridiagonalize(uplo, a.unless_failed(info), tridiagonals_, tau_, reduction_work_);
    kernels_.find_values(shape_, tridiagonals_, factors_, values, info, solve_work_);
    if (!shape_.vectors) return;
    kernels_.find_vectors(shape_, 0, members(z_, shape_.order), solve_work_);
    transform_back(a.unless_failed(info));
  }

 private:
  Batch<T> members(DeviceView<T> all, Index cols) const {
    return Batch<T>::strided(all.data(), all.ld() * cols, all.rows(), cols, all.ld(), shape_.count);
  }

  // A <- Q Z. QR's kernel applies only Q', so it is given -I.
  void transform_back(Batch<T> a) const {
    auto& ops = BatchedBlas<T>::on(kernels_.queue());
    const Batch<T> q = members(q_, shape_.order);
    ops.scale_and_shift(T{0}, T{-1}, q);
    constexpr Index kWidth = leaf_width(precision_letter<T>);
    for (Index first = 0; first < shape_.order; first += kWidth) {
      const Range panel = Range{0, shape_.order}.piece(first, kWidth);
      BatchedQrKernels<T>::on(ops.queue())
          .qr_update(a.rows_from(first).cols(panel), members(tau_, 1).rows(panel),
                     q.rows_from(first));
    }
    ops.scale_and_shift(T{0}, T{0}, a);
    ops.subtract_product(Part::all, Op::adjoint, Op::none, q, members(z_, shape_.order), a);
  }

  EigenKernels<T>& kernels_;
  TridiagonalShape shape_;
  Tridiagonals<R> tridiagonals_;
  DeviceView<R> factors_;
  DeviceView<T> tau_;
  DeviceView<T> z_;
  DeviceView<T> q_;
  Bytes reduction_work_;
  Bytes solve_work_;
};

}  // namespace

template <Scalar T>
void batched_eigen(Queue& queue, const Overrides& overrides, std::size_t memory_cap, Uplo uplo,
                   bool vectors, Batch<T> a, Batch<Real<T>> values, BatchInt* info) {
  auto& kernels = EigenKernels<T>::on(queue);
  if (a.empty()) return BatchedBlas<T>::on(queue).check_diagonals(a, info);
  const Index leaf = overrides.block_size.value_or(0);
  if (kernels.is_small(a.rows()) && (leaf == 0 || a.rows() <= leaf)) {
    return kernels.solve_small(uplo, vectors, a, values, info);
  }
  TridiagonalShape shape{a.rows(), a.count(), vectors, leaf};
  const auto lay_out = [&](Arena& arena) { return BatchedEigen<T>(queue, arena, shape); };
  while (shape.count > 1 && measure_workspace(lay_out) > std::min(kEnoughBytes, memory_cap)) {
    shape.count = ceil_div(shape.count, 2);
  }
  const std::size_t bytes = measure_workspace(lay_out);
  if (bytes > memory_cap) {
    throw Error(Status::device_alloc, "one member needs ", bytes,
                " bytes of workspace, which is more than MAGMA_DEVICE_MEMORY allows");
  }
  QueuedWorkspace work(queue, lay_out);
  for (Index first = 0; first < a.count(); first += shape.count) {
    const Range part = Range{0, a.count()}.piece(first, shape.count);
    work.views.run(uplo, a.members(part), values.members(part), info + first);
  }
}

#define TEPHRA_INSTANTIATE(T)                                                              \
  template void batched_eigen(Queue&, const Overrides&, std::size_t, Uplo, bool, Batch<T>, \
                              Batch<Real<T>>, BatchInt*);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
