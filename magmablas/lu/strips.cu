// LU of a leaf that is too tall for the card's registers, in one cooperative launch. It takes the
// columns in strips, each as wide as fits in the blocks' shared memory, and is left-looking both
// from strip to strip and within one. So an entry is read once, and again for each later strip.
// A block's last warp agrees on each pivot with the other blocks, while its other warps, the
// workers, prepare the next column. At most kTile columns.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/lu/lu.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kMaxStripBlocks = 160;
constexpr int kStripThreads = 512;
constexpr int kWorkers = kStripThreads - kWarpSize;
constexpr int kWorkerWarps = kWorkers / kWarpSize;

// What the blocks publish for one column. The keys lie together, since every block reads them all.
template <class N>
struct Proposals {
  Tagged<std::uint64_t> sizes[kMaxStripBlocks];
  Tagged<int> positions[kMaxStripBlocks];
  Tagged<N> rows[kMaxStripBlocks][kTile<N>];
};

// The strip follows it in shared memory.
template <class N>
struct StripHeader {
  N top[kTile<N>][kTile<N> + 1];  // the finished rows of L and U, by columns
  PivotKey of_warps[kWorkerWarps];
  int position;  // of the latest pivot
};

// A block's rows of the columns `cols`: first the strip's diagonal block, of which every block has
// a copy so that a swap needs no second message, and then its share of the rows below. Row i
// belongs to worker i % kWorkers.
template <class N>
class Strip {
 public:
  TEPHRA_DEVICE Strip(Matrix<N> a, int first, int width, int ld)
      : shared_(*shared_memory<StripHeader<N>>()),
        entries_(reinterpret_cast<N*>(&shared_ + 1)),
        a_(a),
        first_(first),
        width_(width),
        ld_(ld) {
    const int below = static_cast<int>(a.rows) - first - width;
    const int share = (below + gridDim.x - 1) / gridDim.x;
    const int skipped = min(static_cast<int>(blockIdx.x) * share, below);
    offset_ = first + skipped;
    height_ = width + min(share, below - skipped);
  }

  // These are for the whole block.
  TEPHRA_DEVICE void load() {
    for (int i = threadIdx.x; i < height_; i += kStripThreads) {
      const N* from = &a_(row_of(i), first_);
#pragma unroll 4
      for (int c = 0; c < width_; ++c, from += a_.ld) {
        copy_async<sizeof(N)>(&at(i, c), from, sizeof(N));
      }
    }
    commit_copies();
    if (first_ > 0) solve_top();
    await_copies<0>();
    if (first_ > 0) subtract_earlier_strips();
    __syncthreads();
  }

  TEPHRA_DEVICE void store_top() const {
    for (int c = warp_index(); c < width_; c += kStripThreads / kWarpSize) {
      if (lane_index() < first_ + width_) a_(lane_index(), first_ + c) = top(lane_index(), c);
    }
  }

  // These are for the workers. This one ends column k - 1, which the pivot row has reached.
  TEPHRA_DEVICE void search(int k, bool pivoting) {
    PivotKey best;
    const auto consider = [&](N entry, int i) {
      const PivotKey key = make_pivot_key(entry, i, pivoting | (i == k));
      if (key.beats(best)) best = key;
    };
    if (k == 0) {
      for (int i = first_own_row(0); i < height_; i += kWorkers) consider(at(i, 0), i);
    } else {
      const Divisor<N> divisor = make_divisor(top(first_ + k - 1, k - 1));
      const N above = top(first_ + k - 1, k);
      for (int i = first_own_row(k); i < height_; i += 2 * kWorkers) {
        const int rows[2] = {i, i + kWorkers < height_ ? i + kWorkers : i};
        N factors[2];
        N next[2];
#pragma unroll
        for (int r = 0; r < 2; ++r) {
          factors[r] = divisor.divide(at(rows[r], k - 1));
          next[r] = multiply_add(-factors[r], above, at(rows[r], k));
        }
#pragma unroll
        for (int r = 0; r < 2; ++r) {
          at(rows[r], k - 1) = factors[r];
          at(rows[r], k) = next[r];
          consider(next[r], rows[r]);
        }
      }
    }
    if (lane_index() == warp_argmax(best)) shared_.of_warps[warp_index()] = best;
  }

  // What does not need column k's pivot: it stores column k - 1, and updates k + 1 by those before
  // k.
  TEPHRA_DEVICE void look_ahead(int k) {
    if (k == 0) return;
    for (int i = first_own_row(k); i < height_; i += 2 * kWorkers) {
      const int rows[2] = {i, i + kWorkers < height_ ? i + kWorkers : i};
      if (k + 1 < width_) {
        N next[2] = {at(rows[0], k + 1), at(rows[1], k + 1)};
#pragma unroll 4
        for (int c = 0; c < k; ++c) {
          const N above = top(first_ + c, k + 1);
#pragma unroll
          for (int r = 0; r < 2; ++r) next[r] = multiply_add(-at(rows[r], c), above, next[r]);
        }
#pragma unroll
        for (int r = 0; r < 2; ++r) at(rows[r], k + 1) = next[r];
      }
      if (rows[0] >= width_) a_(offset_ + rows[0], first_ + k - 1) = at(rows[0], k - 1);
      if (rows[1] != i) a_(offset_ + rows[1], first_ + k - 1) = at(rows[1], k - 1);
    }
  }

  // Row k takes the pivot's place, also in the columns that are already stored.
  TEPHRA_DEVICE void swap(int k) {
    const int position = shared_.position;
    const bool is_copy = position < first_ + width_;
    const int i = position - (is_copy ? first_ : offset_);
    const bool is_here = is_copy || (i >= width_ && i < height_);
    if (!is_here || i % kWorkers / kWarpSize != warp_index()) return;
    if (const int c = lane_index(); c < width_) {
      const N displaced = at(k, c);
      at(i, c) = displaced;
      if (c < k && !is_copy) a_(position, first_ + c) = displaced;
    }
    __syncwarp();
  }

  TEPHRA_DEVICE void store_last_column() const {
    const int k = width_ - 1;
    const Divisor<N> divisor = make_divisor(top(first_ + k, k));
    for (int i = first_own_row(width_); i < height_; i += kWorkers) {
      a_(offset_ + i, first_ + k) = divisor.divide(at(i, k));
    }
  }

  // These are for the last warp. The key goes first: nobody reads a row before having all the keys.
  TEPHRA_DEVICE void propose(int k, Proposals<N>& proposals, unsigned tag) const {
    const int lane = lane_index();
    const PivotKey key = lane < kWorkerWarps ? shared_.of_warps[lane] : PivotKey{};
    const int best = warp_argmax(key);
    if (lane == best) {
      proposals.sizes[blockIdx.x].store(std::uint64_t{key.high} << 32 | key.low, tag);
      proposals.positions[blockIdx.x].store(row_of(key.position), tag);
    }
    const int i = from_lane(key.position, best);
    const int col = min(lane, width_ - 1);
    N entry = at(i, col);
    sync_block();  // the workers may now change column k + 1
    if (col > k) {
#pragma unroll 8
      for (int c = 0; c < k; ++c) entry = multiply_add(-at(i, c), top(first_ + c, col), entry);
    }
    if (lane < width_) proposals.rows[blockIdx.x][lane].store(entry, tag);
  }

  // Rows lie in the order of the blocks, so the first block wins a tie.
  TEPHRA_DEVICE PivotKey receive(int k, const Proposals<N>& proposals, unsigned tag) {
    constexpr int kEach = kMaxStripBlocks / kWarpSize;
    const int lane = lane_index();
    const auto block = [&](int i) {
      return min(i * kWarpSize + lane, static_cast<int>(gridDim.x) - 1);
    };
    std::uint64_t sizes[kEach];
    for (bool arrived = false; !arrived;) {
      arrived = true;
#pragma unroll
      for (int i = 0; i < kEach; ++i) arrived &= proposals.sizes[block(i)].load(sizes[i], tag);
    }
    std::uint64_t size = sizes[0];
    int owner = block(0);
#pragma unroll
    for (int i = 1; i < kEach; ++i) {
      owner = sizes[i] > size ? block(i) : owner;
      size = max(size, sizes[i]);
    }
    PivotKey key{static_cast<unsigned>(size >> 32), static_cast<unsigned>(size), owner};
    const int best = warp_argmax(key);
    owner = from_lane(owner, best);

    N entry;
    while (!(proposals.rows[owner][min(lane, width_ - 1)].load(entry, tag) &
             proposals.positions[owner].load(key.position, tag))) {
    }
    if (lane < width_) top(first_ + k, lane) = entry;
    if (lane == 0) shared_.position = key.position;
    return {from_lane(key.high, best), from_lane(key.low, best), key.position};
  }

  // By one block. All have loaded the strip, since they have proposed a pivot.
  TEPHRA_DEVICE void swap_other_columns(int k, int position) const {
    const int col = lane_index();
    if (col >= a_.cols || (col >= first_ && col < first_ + width_)) return;
    const N displaced = a_(first_ + k, col);
    a_(first_ + k, col) = a_(position, col);
    a_(position, col) = displaced;
  }

 private:
  TEPHRA_DEVICE N& at(int i, int c) const { return entries_[c * ld_ + i]; }
  TEPHRA_DEVICE N& top(int row, int c) const { return shared_.top[first_ + c][row]; }
  TEPHRA_DEVICE int row_of(int i) const { return i + (i < width_ ? first_ : offset_); }

  TEPHRA_DEVICE static int first_own_row(int least) {
    return static_cast<int>(threadIdx.x) + (static_cast<int>(threadIdx.x) < least ? kWorkers : 0);
  }

  // Every block forms the rows of U above the strip, and puts zeros below them.
  TEPHRA_DEVICE void solve_top() {
    constexpr int kWarps = kStripThreads / kWarpSize;
    const int row = lane_index();
    for (int col = warp_index(); col < first_ + width_; col += kWarps) {
      if (row < kTile<N>) shared_.top[col][row] = row < first_ ? a_(row, col) : N{};
    }
    __syncthreads();
    for (int c = warp_index(); c < width_; c += kWarps) {
      N entry = top(row % kTile<N>, c);
      for (int k = 0; k + 1 < first_; ++k) {
        const N solved = from_lane(entry, k);
        if (row > k && row < first_) entry = multiply_add(-shared_.top[k][row], solved, entry);
      }
      if (row < first_) top(row, c) = entry;
    }
    __syncthreads();
  }

  // A thread takes the rows that it has loaded.
  TEPHRA_DEVICE void subtract_earlier_strips() {
    constexpr int kRows = 4;
    constexpr int kDepth = sizeof(N) == 16 ? 4 : 8;
    for (int i = threadIdx.x; i < height_; i += kRows * kStripThreads) {
      for (int k = 0; k < first_; k += kDepth) {
        N factors[kRows][kDepth];
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
          const int own = i + r * kStripThreads;
          load_line(factors[r], &a_(row_of(own), k), a_.ld, own < height_ ? first_ - k : 0);
        }
        for (int c = 0; c < width_; ++c) {
          N entries[kRows];
#pragma unroll
          for (int r = 0; r < kRows; ++r) {
            entries[r] = i + r * kStripThreads < height_ ? at(i + r * kStripThreads, c) : N{};
          }
#pragma unroll
          for (int d = 0; d < kDepth; ++d) {
            const N above = top(k + d, c);
#pragma unroll
            for (int r = 0; r < kRows; ++r) {
              entries[r] = multiply_add(-factors[r][d], above, entries[r]);
            }
          }
#pragma unroll
          for (int r = 0; r < kRows; ++r) {
            if (i + r * kStripThreads < height_) at(i + r * kStripThreads, c) = entries[r];
          }
        }
      }
    }
  }

  StripHeader<N>& shared_;
  N* entries_;
  Matrix<N> a_;
  int first_;  // column
  int width_;
  int ld_;
  int offset_;  // from a row of the share to the leaf's
  int height_;
};

// The first strip is the narrow one, since it is read most often.
template <class N>
__global__ void __launch_bounds__(kStripThreads, 1)
    lu_strips_kernel(Matrix<N> a, int widest, int ld, LeafReport report, Proposals<N>* proposals,
                     unsigned first_tag) {
  await_previous_kernel();
  const int cols = static_cast<int>(a.cols);
  const bool is_worker = uniform_warp_index() < kWorkerWarps;
  PivotKey own_pivot;  // lane j keeps what column j has to report
  for (int first = 0, width = (cols - 1) % widest + 1; first < cols;
       first += width, width = widest) {
    if (first > 0) sync_grid();
    Strip<N> strip(a, first, width, ld);
    strip.load();
    for (int k = 0; k < width; ++k) {
      const int col = first + k;
      if (is_worker) {
        strip.search(k, report.pivots != nullptr);
        sync_block();
        sync_block();
        strip.look_ahead(k);
        sync_block();
        strip.swap(k);
      } else {
        sync_block();
        strip.propose(k, proposals[col % 2], first_tag + col);
        const PivotKey pivot = strip.receive(k, proposals[col % 2], first_tag + col);
        sync_block();
        if (lane_index() == col) own_pivot = pivot;
        if (blockIdx.x == 0) strip.swap_other_columns(k, pivot.position);
      }
    }
    if (is_worker) strip.store_last_column();
    if (blockIdx.x == 0) strip.store_top();
  }
  if (blockIdx.x == 0 && !is_worker) report.note(0, cols, own_pivot.position, own_pivot.is_zero());
}

}  // namespace

template <Scalar T>
bool try_lu_in_strips(Stream& stream, DeviceView<T> a, IntsOut pivots, Index origin, IntsOut info) {
  using N = Number<T>;
  static_assert(2 * sizeof(Proposals<N>) <= Scratch::kMessageBytes);
  const Capabilities& card = stream.card();
  const Index blocks =
      std::min<Index>({card.multiprocessors, kMaxStripBlocks, ceil_div(a.rows(), kStripThreads)});
  const Index ld = (ceil_div(a.rows(), blocks) + a.cols()) | 1;  // odd, so rows have no conflicts
  const Index fitting = (card.shared_bytes - sizeof(StripHeader<N>)) / (ld * sizeof(N));
  const Index widest = std::min(fitting, a.cols());
  return widest > 0 &&
         try_launch<lu_strips_kernel<N>>(
             "lu_strips", stream,
             {blocks, kStripThreads, sizeof(StripHeader<N>) + widest * ld * sizeof(N),
              SyncScope::grid},
             to_matrix(a), narrow(widest), narrow(ld), make_report(pivots, origin, info),
             reinterpret_cast<Proposals<N>*>(stream.scratch()->messages),
             stream.fresh_tags(kTile<N>));
}

#define TEPHRA_INSTANTIATE(T) \
  template bool try_lu_in_strips(Stream&, DeviceView<T>, IntsOut, Index, IntsOut);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
