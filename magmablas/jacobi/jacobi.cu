// The SVD of each member of a batch, by one-sided Jacobi on a copy of it, or of its adjoint if it
// is wide. Small members share a warp, and a larger one has a block. The copy is in shared memory
// if it fits, and otherwise in the workspace.
#include "magmablas/jacobi/jacobi.hpp"
#include "magmablas/jacobi/one_sided.cuh"

namespace tephra::magmablas {
namespace {

template <Scalar T>
bool is_wide(const BatchedSvd<T>& problem) {
  return problem.a.rows() < problem.a.cols();
}

// In the workspace each member has a block, since there is no room for the teams past the last.
template <Scalar T>
JacobiLayout jacobi_layout(const BatchedSvd<T>& problem, bool in_shared) {
  const Index rows = std::max(problem.a.rows(), problem.a.cols());
  const bool accumulates = !(is_wide(problem) ? problem.u : problem.v).empty();
  return {rows, problem.values.rows(), accumulates, kJacobiHeldRows<T>, in_shared ? 1 : kWarpSize};
}

// `columns` takes what the copy becomes, and `rotations` their product.
template <class N, bool InShared, bool Holds>
__global__ void __launch_bounds__(JacobiLayout::kMaxTeam)
    jacobi_kernel(JacobiLayout layout, Batch<const N> a, Batch<RealOf<N>> values, Batch<N> columns,
                  Batch<N> rotations, BatchInt* info, N* work) {
  using Offset = std::conditional_t<InShared, int, Index>;
  await_previous_kernel();
  const Index team = (Index{blockIdx.x} * blockDim.x + threadIdx.x) / layout.team;
  // The teams past the last keep step with their warp, on a matrix of zeros.
  const bool is_present = team < a.count();
  const Index member = is_present ? team : 0;
  const int rows = max(a.rows(), a.cols());
  const int cols = values.rows();
  OneSidedJacobi<N, Offset, Holds> solver(
      layout, rows, cols,
      InShared ? shared_jacobi_storage<N>(layout) : work + team * layout.entries);
  const auto source = batched::member_of(a, member);
  solver.for_entries(a.rows(), a.cols(), [&](Offset i, Offset j) {
    const bool is_adjoint = a.rows() < rows;
    solver.w(is_adjoint ? j : i, is_adjoint ? i : j) =
        is_present ? conj_if(is_adjoint, source(i, j)) : N{};
  });
  const bool is_finite = solver.prepare();
  const bool has_converged = solver.iterate();
  solver.normalize();
  if (!columns.empty()) solver.complete();
  if (!is_present) return;

  if (threadIdx.x % layout.team == 0) {
    info[member] = is_finite ? (has_converged ? 0 : 1) : kNotFinite;
  }
  solver.for_entries(cols, 1, [&](Offset j, Offset) {
    batched::member_of(values, member)(solver.rank(j)) =
        is_finite ? solver.value(j) : std::numeric_limits<RealOf<N>>::quiet_NaN();
  });
  const auto store = [&](const Batch<N>& batch, bool is_w) {
    if (batch.empty() || !is_finite) return;
    const auto target = batched::member_of(batch, member);
    solver.for_entries(batch.rows(), cols, [&](Offset i, Offset j) {
      target(i, solver.rank(j)) = is_w ? solver.w(i, j) : solver.rotations(i, j);
    });
  };
  store(columns, true);
  store(rotations, false);
}

}  // namespace

template <Scalar T>
Index jacobi_work_bytes(const Capabilities& card, const BatchedSvd<T>& problem, Index leaf) {
  const std::size_t shared_bytes = jacobi_layout(problem, true).template shared_bytes<T>();
  const bool fits = shared_bytes <= static_cast<std::size_t>(card.shared_bytes) &&
                    (leaf == 0 || problem.values.rows() <= leaf);
  return fits ? 0 : jacobi_layout(problem, false).entries * Index{sizeof(T)};
}

template <Scalar T>
void jacobi_svd(Stream& stream, const BatchedSvd<T>& problem, DeviceView<std::byte> work) {
  using N = Number<T>;
  const Index rows = std::max(problem.a.rows(), problem.a.cols());
  const Index cols = problem.values.rows();
  const JacobiLayout plain = jacobi_layout(problem, work.empty());
  const JacobiLayout padded = plain.padded(rows, cols, RowPack<N>::kRows);
  // The smallest members have too few steps to repay the padding.
  const bool holds =
      work.empty() && rows <= plain.lanes * kJacobiHeldRows<N> &&
      cols / 2 * plain.lanes <= plain.team &&
      padded.shared_bytes<N>() <= static_cast<std::size_t>(stream.card().shared_bytes) && cols > 4;
  const JacobiLayout& layout = holds ? padded : plain;
  const auto launch_with = [&]<bool InShared, bool Holds>(std::bool_constant<InShared>,
                                                          std::bool_constant<Holds>) {
    batched::launch_batch<jacobi_kernel<N, InShared, Holds>>(
        "Jacobi SVD", stream,
        {ceil_div(problem.a.count(), layout.threads() / layout.team), layout.threads(),
         InShared ? layout.shared_bytes<N>() : JacobiLayout::kSlotBytes},
        layout, batched::to_numbers(problem.a), problem.values,
        batched::to_numbers(is_wide(problem) ? problem.v : problem.u),
        batched::to_numbers(is_wide(problem) ? problem.u : problem.v), problem.info,
        reinterpret_cast<N*>(work.data()));
  };
  if (!work.empty()) return launch_with(std::false_type{}, std::false_type{});
  holds ? launch_with(std::true_type{}, std::true_type{})
        : launch_with(std::true_type{}, std::false_type{});
}

#define TEPHRA_INSTANTIATE(T)                                                         \
  template Index jacobi_work_bytes(const Capabilities&, const BatchedSvd<T>&, Index); \
  template void jacobi_svd(Stream&, const BatchedSvd<T>&, DeviceView<std::byte>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
