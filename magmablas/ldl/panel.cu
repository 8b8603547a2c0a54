// A panel of LDL, of any height and at most kMaxLdlPanel columns. One launch sweeps it. Two short
// ones, with a thread for each entry of X, then move the rows that it swapped and store its
// factors.
#include "magmablas/ldl/ldl.hpp"
#include "magmablas/ldl/sweep.cuh"

namespace tephra::magmablas {
namespace {

// The rows that a block should get, if there are blocks enough.
constexpr Index kLdlRowsAlone = 128;
constexpr Index kLdlRowsInCluster = 64;
constexpr Index kLdlRowsInGrid = 128;

constexpr int kLdlThreads = 256;  // of the two short launches

template <class N>
__global__ void __launch_bounds__(kLdlFetchers + kLdlMostOwners, 1)
    ldl_sweep_kernel(LdlJob<N> job, LdlMailbox* mailbox, int cache_entries) {
  LdlSweep<N> sweep(job, mailbox, cache_entries);
  await_previous_kernel();
  sweep.run();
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
  admit_next_kernel();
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
  admit_next_kernel();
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

// Offsets in the workspace, which starts with the mailbox. The tagged words come first, so that in
// a narrower panel they still lie where only tagged words have been.
template <class N>
struct LdlLayout {
  LdlLayout(Index order, Index depth)
      : ld(round_up(order, kWarpSize)),
        packed(searched + ld * (depth + 2) * sizeof(Tagged<N>)),
        rows(packed + ld * depth * sizeof(N)),
        lists(rows + ld * sizeof(LdlRow<N>)),
        bytes(lists + 2 * ld * sizeof(int)) {}

  Index ld;
  Index searched = sizeof(LdlMailbox);
  Index packed;
  Index rows;
  Index lists;
  Index bytes;
};

template <Scalar T, class N = Number<T>>
LdlJob<N> make_ldl_job(const LdlPanel<T>& panel, const LdlLayout<N>& at) {
  const Index n = panel.a.rows();
  const Index depth = panel.x.cols();
  std::byte* const work = panel.work.data();
  int* const lists = reinterpret_cast<int*>(work + at.lists);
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
          {reinterpret_cast<Tagged<N>*>(work + at.searched), n, depth + 2, at.ld},
          {reinterpret_cast<N*>(work + at.packed), n, depth, at.ld},
          reinterpret_cast<LdlRow<N>*>(work + at.rows),
          lists,
          lists + at.ld};
}

// More blocks multiply faster, a cluster exchanges faster than a grid, and a lone block need not.
template <class N>
void launch_sweep(Stream& stream, const LdlJob<N>& job, LdlMailbox* mailbox) {
  const Capabilities& card = stream.card();
  const Index rows = job.order - job.begin;
  const auto shape_of = [&](Index wanted_share, Index most_blocks, SyncScope scope) {
    const Index share = ldl_share(rows, std::min(ceil_div(rows, wanted_share), most_blocks));
    const Index cache_bytes = share * round_up(job.packed.cols, kLdlGroup) * sizeof(N);
    return Shape{
        ceil_div(rows, share), kLdlFetchers + narrow(std::min<Index>(share, kLdlMostOwners)),
        std::min<std::size_t>(sizeof(LdlShared<N>) + cache_bytes, card.shared_bytes), scope};
  };
  const auto cache_of = [](const Shape& shape) {
    return narrow((shape.shared_bytes - sizeof(LdlShared<N>)) / sizeof(N));
  };
  const bool alone = rows <= kLdlRowsAlone;
  if (alone || (card.cluster_blocks > 1 && rows <= Index{card.cluster_blocks} * kLdlMostOwners)) {
    const Shape shape = alone
                            ? shape_of(rows, 1, SyncScope::none)
                            : shape_of(kLdlRowsInCluster, card.cluster_blocks, SyncScope::cluster);
    if (try_launch<ldl_sweep_kernel<N>>("ldl_sweep", stream, shape, job,
                                        static_cast<LdlMailbox*>(nullptr), cache_of(shape))) {
      return;
    }
  }
  for (Index most = std::min(card.multiprocessors, kLdlFetchers); most > 0; most /= 2) {
    const Shape shape =
        shape_of(kLdlRowsInGrid, most, most > 1 ? SyncScope::grid : SyncScope::none);
    if (try_launch<ldl_sweep_kernel<N>>("ldl_sweep", stream, shape, job, mailbox,
                                        cache_of(shape))) {
      return;
    }
  }
}

}  // namespace

template <Scalar T>
Index ldl_panel_bytes(Index order, Index width) {
  return LdlLayout<Number<T>>(order, width + 1).bytes;
}

template <Scalar T>
void ldl_panel(Stream& stream, const LdlPanel<T>& panel) {
  using N = Number<T>;
  const Index rows = panel.a.rows() - panel.columns.begin;
  const Index depth = panel.x.cols();
  const LdlLayout<N> layout(panel.a.rows(), depth);
  const LdlJob<N> job = make_ldl_job(panel, layout);
  if (job.begin == 0) stream.clear(panel.work.data(), layout.packed);  // of stale tags
  launch_sweep(stream, job, reinterpret_cast<LdlMailbox*>(panel.work.data()));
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
