// A panel of LDL, of any height and at most kMaxLdlPanel columns. One launch sweeps it. Two short
// ones, with a thread for each entry of X, then move the rows that it swapped and store its
// factors.
#include "magmablas/ldl/ldl.hpp"
#include "magmablas/ldl/sweep.cuh"

namespace tephra::magmablas {
namespace {

// More blocks have more shared memory between them, but a lone one needs no exchange.
constexpr Index kLdlRowsPerBlock = 128;

template <class N>
__global__ void __launch_bounds__(kLdlThreads) ldl_sweep_kernel(LdlJob<N> job, int cache_entries) {
  await_previous_kernel();
  LdlSweep<N>(job, cache_entries).run();
}

struct LdlEntry {
  int position;
  int col;  // of X
};

template <class N>
TEPHRA_DEVICE LdlEntry own_ldl_entry(const LdlJob<N>& job) {
  const auto strips = static_cast<unsigned>(ceil_div(job.order - job.begin, kLdlThreads));
  return {job.begin + static_cast<int>(blockIdx.x % strips * kLdlThreads + threadIdx.x),
          static_cast<int>(blockIdx.x / strips)};
}

// Every row that has moved to beyond the panel began inside it. So this reads only the panel's own
// columns of A and rows of X and Y, and writes only the others.
template <class N>
__global__ void __launch_bounds__(kLdlThreads) ldl_move_kernel(LdlJob<N> job) {
  await_previous_kernel();
  const auto [position, j] = own_ldl_entry(job);
  const int col = job.past_pair(job.begin) + j;
  const int end = job.past_pair(job.end);
  if (position < end || position >= job.order || col >= end) return;
  const int row = job.origins[position];
  if (row != position) {
    job.x(position, j) = job.x(row, j);
    job.y(position, j) = job.y(row, j);
  }
  const int target = job.positions[col];
  // An entry between two moved rows is written by the lower one.
  if (target < end || (row != position && position < target)) return;
  job.a(max(position, target), min(position, target)) =
      conj_if(position < target, hermitian_entry(job.a, row, col));
}

template <class N>
__global__ void __launch_bounds__(kLdlThreads) ldl_store_kernel(LdlJob<N> job) {
  await_previous_kernel();
  const auto [position, j] = own_ldl_entry(job);
  const int col = job.past_pair(job.begin) + j;
  const int end = job.past_pair(job.end);
  if (position >= job.order) return;
  if (col < end && position >= col) job.a(position, col) = job.packed(position, j);
  if (col >= end || position < end) {
    job.x(position, j) = job.y(position, j) = N{};
  } else if (kIsComplex<N> && job.form == LdlForm::transposed) {
    job.x(position, j) = conjugated(job.x(position, j));
    job.y(position, j) = conjugated(job.y(position, j));
  }
}

// The workspace has these columns of numbers, and then the candidates and two lists of rows.
constexpr Index ldl_work_columns(Index width) { return width + 1 + 4; }
constexpr Index ldl_work_ld(Index order) { return round_up(order, kWarpSize); }

template <Scalar T>
LdlJob<Number<T>> make_ldl_job(const LdlPanel<T>& panel) {
  using N = Number<T>;
  const Index n = panel.a.rows();
  const Index depth = panel.x.cols();
  const Matrix<N> work{reinterpret_cast<N*>(panel.work.data()), n, ldl_work_columns(depth - 1),
                       ldl_work_ld(n)};
  auto* const candidates =
      reinterpret_cast<LdlCandidate<Real<T>>*>(work.data + work.cols * work.ld);
  int* const lists = reinterpret_cast<int*>(candidates + 2 * kMaxGridBlocks);
  return {panel.form,
          panel.pivoting,
          narrow(n),
          narrow(panel.columns.begin),
          narrow(panel.columns.end),
          to_lower_view(panel.form, panel.a),
          to_lower_view(panel.form, panel.x, false),
          to_lower_view(panel.form, panel.y, false),
          panel.steps.data(),
          panel.info.data(),
          work.block(0, 0, n, depth),
          work.block(0, depth, n, 4),
          lists,
          lists + work.ld,
          candidates};
}

}  // namespace

template <Scalar T>
Index ldl_panel_bytes(Index order, Index width) {
  return ldl_work_ld(order) * (ldl_work_columns(width) * sizeof(T) + 2 * sizeof(int)) +
         2 * kMaxGridBlocks * sizeof(LdlCandidate<Real<T>>);
}

template <Scalar T>
void ldl_panel(Stream& stream, const LdlPanel<T>& panel) {
  using N = Number<T>;
  const LdlJob<N> job = make_ldl_job(panel);
  const Index rows = job.order - job.begin;
  const Index depth = panel.x.cols();
  const Index most_blocks = std::min(stream.card().multiprocessors, kMaxGridBlocks);
  const Index blocks =
      rows <= kLdlThreads ? 1 : std::min(ceil_div(rows, kLdlRowsPerBlock), most_blocks);
  const Index room = (stream.card().shared_bytes - sizeof(LdlShared<N>)) / sizeof(N);
  const Index cache_entries = std::min(ceil_div(rows, blocks) * depth, room);
  launch_grid<ldl_sweep_kernel<N>>(
      "ldl_sweep", stream, {blocks, kLdlThreads, sizeof(LdlShared<N>) + cache_entries * sizeof(N)},
      job, narrow(cache_entries));
  const Shape entries{ceil_div(rows, kLdlThreads) * depth, kLdlThreads};
  if (job.pivoting && job.end < job.order)
    launch<ldl_move_kernel<N>>("ldl_move", stream, entries, job);
  launch<ldl_store_kernel<N>>("ldl_store", stream, entries, job);
}

#define TEPHRA_INSTANTIATE(T)                      \
  template Index ldl_panel_bytes<T>(Index, Index); \
  template void ldl_panel(Stream&, const LdlPanel<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
