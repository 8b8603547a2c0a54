#include "algorithms/jacobi/batched_svd.hpp"

#include "core/error.hpp"
#include "kernels/batched_blas.hpp"

namespace tephra {

template <Scalar T>
void batched_svd(Queue& queue, const Overrides& overrides, std::size_t memory_cap,
                 const BatchedSvd<T>& problem) {
  // Members with this much workspace between them fill any card.
  constexpr std::size_t kEnoughBytes = std::size_t{768} << 20;
  auto& kernels = JacobiKernels<T>::on(queue);
  // With no diagonal to check, that only clears the infos.
  if (problem.a.empty()) return BatchedBlas<T>::on(queue).check_diagonals(problem.a, problem.info);
  const Index each = kernels.work_bytes(problem, overrides.block_size.value_or(0));
  if (each == 0) return kernels.decompose(problem, {});
  if (static_cast<std::size_t>(each) > memory_cap) {
    throw Error(Status::device_alloc, "one member needs ", each,
                " bytes of workspace, which is more than MAGMA_DEVICE_MEMORY allows");
  }
  const Range all{0, problem.a.count()};
  const Index at_once =
      std::clamp<Index>(static_cast<Index>(std::min(kEnoughBytes, memory_cap)) / each, 1, all.end);
  const QueuedMemory memory = queue.allocate(at_once * each);
  for (Index first = 0; first < all.end; first += at_once) {
    kernels.decompose(problem.members(all.piece(first, at_once)), {memory.get(), at_once * each});
  }
}

#define TEPHRA_INSTANTIATE(T) \
  template void batched_svd(Queue&, const Overrides&, std::size_t, const BatchedSvd<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
