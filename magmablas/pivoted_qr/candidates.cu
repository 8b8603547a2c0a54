// Chooses how many candidates a pass of pivoted QR has, and the blocks that factor them.
#include "magmablas/device/launch.cuh"
#include "magmablas/pivoted_qr/bidder.cuh"
#include "magmablas/pivoted_qr/worker.cuh"

namespace tephra::magmablas {
namespace pivoted_qr {

// Fewer blocks exchange their bids sooner, so each takes about this many entries.
constexpr Index kLeastEntries = 8192;
constexpr Index kThreadPacks = 2;  // of a column, unless it is too long for that

template <class N, bool KeepsReflector>
__global__ void __launch_bounds__(kMostWarps* kWarpSize, 1)
    factor_candidates_kernel(const __grid_constant__ PassJob<N> job) {
  if (uniform_warp_index() == blockDim.x / kWarpSize - 1) {
    Bidder<N, KeepsReflector>(job).run();
  } else {
    Worker<N, KeepsReflector>(job).run();
  }
}

template <class N>
Index shared_bytes(Index rows, Index columns) {
  return sizeof(PassScalars<N>) + ceil_div(rows, RowPack<N>::kRows) * columns * sizeof(RowPack<N>);
}

template <class N>
Index columns_that_fit(const Capabilities& card, Index rows) {
  const Index fixed = shared_bytes<N>(rows, 0);
  return (card.shared_bytes - fixed) / (shared_bytes<N>(rows, 1) - fixed);
}

inline Index most_blocks(const Capabilities& card) {
  return std::min(card.multiprocessors, kMostBlocks);
}

template <class N>
bool try_launch_pass(Stream& stream, PassJob<N> job, Index blocks) {
  const Index rows = job.a.rows;
  const Index each = ceil_div(job.room.cols, blocks);
  const Index fit = columns_that_fit<N>(stream.card(), rows);
  job.is_on_chip = each <= fit;
  const Index warps =
      1 +
      std::min<Index>(ceil_div(rows, kThreadPacks * RowPack<N>::kRows * kWarpSize), kMostWarps - 1);
  const Shape shape{
      blocks, narrow(warps * kWarpSize),
      static_cast<std::size_t>(shared_bytes<N>(rows, job.is_on_chip ? std::min(each + 1, fit) : 0)),
      blocks > 1 ? SyncScope::grid : SyncScope::none, false};
  constexpr const char* kName = "factor_candidates";
  return each < fit ? try_launch<factor_candidates_kernel<N, true>>(kName, stream, shape, job)
                    : try_launch<factor_candidates_kernel<N, false>>(kName, stream, shape, job);
}

}  // namespace pivoted_qr

// The reflector gives way to a column only if that would leave a block with one.
template <Scalar T>
Index most_candidates(const Capabilities& card, Index rows) {
  using namespace pivoted_qr;
  const Index fit = columns_that_fit<Number<T>>(card, rows);
  return most_blocks(card) * std::clamp<Index>(fit > 2 ? fit - 1 : fit, 1, kMostColumns);
}

template <Scalar T>
bool factor_candidates(Stream& stream, const pivoting::Pass<T>& pass) {
  using namespace pivoted_qr;
  using N = Number<T>;
  const Index first = pass.steps.begin;
  const Index rows = pass.room.rows();
  const Index count = pass.room.cols();
  const Index step_entries = message_entries<T>(rows, count);
  const Index steps = std::min(pass.steps.size(), pass.messages.rows() / step_entries);
  const PassJob<N> job{to_matrix(pass.a.rows_from(first).cols_from(first)),
                       narrow(first),
                       narrow(steps),
                       pass.fixed - first,
                       to_matrix(pass.norms.rows_from(first)),
                       pass.chosen.empty() ? nullptr : pass.chosen.data(),
                       to_matrix(pass.room),
                       pass.is_in_arrears,
                       false,
                       to_matrix(pass.tau).data + first,
                       pass.pivots.data() + first,
                       pass.taken.data(),
                       reinterpret_cast<WriteOnce<RowPack<N>>*>(pass.messages.data()),
                       step_entries / RowPack<N>::kRows,
                       narrow(pass.room.ld() / RowPack<N>::kRows)};
  stream.set_bytes(job.messages, kUnwrittenByte, steps * step_entries * sizeof(T));
  const Index least = std::clamp<Index>(kLeastEntries / rows, 1, kMostColumns);
  for (Index blocks = std::min(ceil_div(count, least), most_blocks(stream.card()));
       blocks * kMostColumns >= count; blocks /= 2) {
    if (try_launch_pass(stream, job, blocks)) return true;
  }
  return false;
}

#define TEPHRA_INSTANTIATE(T)                                    \
  template Index most_candidates<T>(const Capabilities&, Index); \
  template bool factor_candidates(Stream&, const pivoting::Pass<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
