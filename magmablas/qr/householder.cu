// Householder QR of at most kTile columns held in registers, with one exchange for each column:
// its products with all columns give the norm, the update and a row of the Gram matrix at once.
//
// Worker warps hold 64 rows each of the part below the top square, as 8 by 4 lanes. One more warp
// in every block, the leader, holds its own copy of that square and turns the sums into the
// reflector. Columns are first scaled by powers of two, so that no square overflows; see
// reflector.cuh for the inputs that then need the fallback.
#include "magmablas/qr/householder.cuh"

#include "magmablas/device/exchange_intrinsics.cuh"
#include "magmablas/device/launch.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/qr/fallback.cuh"

namespace tephra::magmablas {
namespace {

constexpr int kLanesDown = 8;
constexpr int kLanesAcross = kWarpSize / kLanesDown;
constexpr int kRows = 8;
constexpr int kWorkerRows = kRows * kLanesDown;
constexpr int kMaxWorkers = kQrBlockRows / kWorkerRows;

template <class N>
struct alignas(16) Board {
  N of_workers[kMaxWorkers][kTile<N>];
  N of_blocks[2][kMaxClusterBlocks][kTile<N>];
  N coefficients[kTile<N>];  // the leader's answer, by column
  N scales[kTile<N>];        // turn each finished column into its reflector
  N top_column[kTile<N>];
  ByteBarrier delivered[2];

  // For the guards and the fallback, which so take no registers until they run.
  Householder<N> job;
  RealOf<N> column_scales[kTile<N>];
  RealOf<N> changes[kTile<N>][kTile<N> + 1];  // that each reflector makes to its pivot row
  RealOf<N> largest_change[kTile<N>];         // of each of those rows
  N original_top[kTile<N>][kTile<N>];         // by rows
  bool may_have_grown;
};

// Why a worker asks for the fallback. The threads hold one more exchange to find out if a column
// was scaled down, if one has no reflector, or if a chunk's rows may have grown.
enum Objection { kNone, kGrowth, kOutOfRange };

// Combines column `col` of the first `count` lines, as a tree.
template <int First, int Size, class N, class Combine>
TEPHRA_DEVICE N combine_lines(const N (*lines)[kTile<N>], int count, int col, Combine combine) {
  if constexpr (Size == 1) {
    return First < count ? lines[First][col] : N{};
  } else {
    return combine(combine_lines<First, Size / 2>(lines, count, col, combine),
                   combine_lines<First + Size / 2, Size - Size / 2>(lines, count, col, combine));
  }
}

TEPHRA_DEVICE int worker_count() { return static_cast<int>(blockDim.x) / kWarpSize - 1; }

// The same in every warp, once the last column is answered.
template <class N>
TEPHRA_DEVICE bool is_in_doubt(const Householder<N>& job, const Board<N>& board) {
  const int col = min(lane_index(), static_cast<int>(job.top.cols) - 1);
  return __any_sync(~0U, is_zero(board.scales[col]) | (board.column_scales[col] < 1) |
                             (job.is_chunk() & board.may_have_grown));
}

// The blocks that share a problem.
struct Crew {
  int size;
  int rank;
};

template <class N>
class Worker {
 public:
  TEPHRA_DEVICE Worker(Board<N>& board, Crew crew) : board_(board), crew_(crew) {}

  // Returns false, having stored nothing, if the problem needs the fallback.
  TEPHRA_DEVICE bool run(const Householder<N>& job) {
    const int top =
        (crew_.rank * worker_count() + warp_index()) * kWorkerRows + lane_index() % kLanesDown;
    const int rows = (static_cast<int>(job.below.rows) - top + kLanesDown - 1) / kLanesDown;
    const int cols = static_cast<int>(job.top.cols);
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const int col = column_in(slot);
      load_line(entry_[slot], &job.below(top, col), kLanesDown, col < cols ? rows : 0);
    }
    if (crew_.size > 1) cluster_wait();
    normalize();
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
#pragma unroll 1
      for (int col = slot * kLanesAcross; col < min(cols, (slot + 1) * kLanesAcross); ++col) {
        reflect(slot, col);
      }
    }
    admit_next_kernel();
    if (job.is_chunk()) meet_block();
    const bool is_done =
        __builtin_expect(!is_in_doubt(job, board_), 1) || confirm(board_.job, top, rows);
    if (crew_.size > 1) cluster_arrive_relaxed();
    if (!is_done) return false;
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const int col = column_in(slot);
      const int count = col < cols ? rows : 0;
      const N scale = col < cols ? board_.scales[col] : N{};
#pragma unroll
      for (int r = 0; r < kRows; ++r) entry_[slot][r] = entry_[slot][r] * scale;
      store_line(entry_[slot], &job.below(top, col), kLanesDown, count);
      store_line(entry_[slot], &job.v_below(top, col), kLanesDown,
                 job.v_below.data != nullptr ? count : 0);
    }
    return true;
  }

 private:
  static constexpr int kSlots = kTile<N> / kLanesAcross;

  TEPHRA_DEVICE static int column_in(int slot) {
    return slot * kLanesAcross + lane_index() / kLanesDown;
  }

  TEPHRA_DEVICE void normalize() {
    N largest[kSlots];
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      largest[slot] = from_real<N>(largest_part(entry_[slot]));
    }
    consult_leader(largest, 0, Largest{});
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const auto scale = real_part(board_.coefficients[column_in(slot)]);
#pragma unroll
      for (int r = 0; r < kRows; ++r) entry_[slot][r] = entry_[slot][r] * scale;
    }
  }

  TEPHRA_DEVICE bool confirm(const Householder<N>& job, int top, int rows) {
    const int cols = static_cast<int>(job.top.cols);
    const Objection growth = job.is_chunk() && has_grown(job.below, top, rows) ? kGrowth : kNone;
    N objections[kSlots];
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const int col = column_in(slot);
      const bool lost_entry =
          col < cols && loses_entry(&job.below(top, col), kLanesDown, min(rows, kRows),
                                    board_.column_scales[col]);
      bool has_entries = false;
#pragma unroll
      for (int r = 0; r < kRows; ++r) has_entries |= !is_zero(entry_[slot][r]);
      const bool dropped = col < cols && has_entries && is_zero(board_.scales[col]);
      objections[slot] = from_real<N>(lost_entry || dropped ? kOutOfRange : growth);
    }
    consult_leader(objections, cols + 1, Largest{});
    return is_zero(board_.coefficients[0]);
  }

  // Whether a reflector added much more to a row than it, or any row below, held at the start.
  TEPHRA_DEVICE bool has_grown(Matrix<N> original, int top, int rows) const {
    const auto across_row = [](RealOf<N> x) {
      x = fmax(x, from_lane(x, lane_index() ^ kLanesDown));
      return fmax(x, from_lane(x, lane_index() ^ 2 * kLanesDown));
    };
    bool grown = false;
    RealOf<N> weight = 0;
#pragma unroll
    for (int r = kRows - 1; r >= 0; --r) {
      N row[kSlots];
      const int count = static_cast<int>(ceil_div(original.cols - column_in(0), kLanesAcross));
      load_line(row, &original(top + r * kLanesDown, column_in(0)), kLanesAcross * original.ld,
                r < rows ? count : 0);
      weight = fmax(weight, across_row(largest_part(row)));
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot) {
        const int col = column_in(slot);
        grown |= col < original.cols &&
                 magnitude(entry_[slot][r] * board_.scales[col]) * board_.largest_change[col] >
                     kMaxGrowth * weight;
      }
    }
    return grown;
  }

  TEPHRA_DEVICE void reflect(int own_slot, int col) {
    const int owner = col % kLanesAcross * kLanesDown + lane_index() % kLanesDown;
    N x[kRows];
    N products[kSlots] = {};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      x[r] = from_lane(entry_[own_slot][r], owner);
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot) {
        products[slot] = multiply_add(conjugated(x[r]), entry_[slot][r], products[slot]);
      }
    }
    consult_leader(products, col + 1, Sum{});
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      if (slot < own_slot) continue;
      const N coefficient = board_.coefficients[column_in(slot)];
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        entry_[slot][r] = multiply_add(-x[r], coefficient, entry_[slot][r]);
      }
    }
  }

  // Combines the values down each column, and returns when every leader has answered.
  template <class Combine>
  TEPHRA_DEVICE void consult_leader(N (&values)[kSlots], int round, Combine combine) {
    const int lane = lane_index();
    // At each distance a lane keeps half of its columns and hands over the others.
#pragma unroll
    for (int distance = kLanesDown / 2; distance > 0; distance /= 2) {
      const int half = kSlots * distance / kLanesDown;
      const bool upper = half > 0 && (lane & distance) != 0;
#pragma unroll
      for (int i = 0; i < (half > 0 ? half : 1); ++i) {
        const N given = upper ? values[i] : values[i + half];
        const N kept = upper ? values[i + half] : values[i];
        values[i] = combine(kept, from_lane(given, lane ^ distance));
      }
    }
    constexpr int kCopies = kLanesDown / kSlots;
    if (lane % kCopies == 0) {
      board_.of_workers[warp_index()][column_in(lane % kLanesDown / kCopies)] = values[0];
    }
    meet_block();
    if (crew_.size > 1 && lane < kTile<N>) {
      const N total =
          combine_lines<0, kMaxWorkers>(board_.of_workers, worker_count(), lane, combine);
#pragma unroll 1
      for (int to = warp_index(); to < crew_.size; to += worker_count()) {
        send_to_block(to, &board_.of_blocks[round % 2][crew_.rank][lane], total,
                      &board_.delivered[round % 2]);
      }
    }
    meet_block();
  }

  Board<N>& board_;
  Crew crew_;
  N entry_[kSlots][kRows];
};

// A lane holds a column of the square. Rows move up as they are finished.
template <class N>
class Leader {
 public:
  TEPHRA_DEVICE Leader(Board<N>& board, Crew crew) : board_(board), crew_(crew) {}

  // Returns false if the problem needs the fallback. What it wrote is then worthless.
  TEPHRA_DEVICE bool run(const Householder<N>& job) {
    const int cols = static_cast<int>(job.top.cols);
    const bool active = lane_index() < cols;
    load_line(entry_, &job.top(0, lane_index()), 1, active ? static_cast<int>(job.top.rows) : 0);
    if (lane_index() == 0) board_.job = job;
    store_line(entry_, &board_.original_top[0][lane_index() % kWidth], kWidth, active ? kWidth : 0);
    if (crew_.size > 1) cluster_wait();
    const auto unscale = inverse_of_power(normalize());
    N own_scale{};
    RealOf<N> own_beta = 0;
    bool has_entries_below = false;
#pragma unroll 1
    for (int col = 0; col < cols; ++col) {
      N x[kWidth];
      const N alpha = share_column(col, x);
      const N product = computed_now(own_product(x));
      const N total = product + gather(col + 1, Sum{});
      const Reflector<N> h = make_reflector(alpha, from_lane(real_part(total), col));
      const N projection = multiply_add(conjugated(h.scale), total, entry_[0]);
      const N change = lane_index() > col ? conjugated(h.tau) * projection : N{};
      const N coefficient = h.scale * change;
      if (lane_index() == col) board_.scales[col] = own_scale = h.scale;
      answer(coefficient);

      own_beta = lane_index() == col ? h.beta : own_beta;
      has_entries_below |= (lane_index() < col) & !is_zero(entry_[0]);
      if (lane_index() < kWidth) board_.changes[col][lane_index()] = magnitude(change) * unscale;
      const N r = (lane_index() == col ? from_real<N>(h.beta) : entry_[0] - change) * unscale;
      if (active && crew_.rank == 0) {
        write_row(job, col, h.tau, r, entry_[0] * own_scale, projection * own_scale);
      }
#pragma unroll
      for (int i = 1; i < kWidth; ++i) entry_[i - 1] = multiply_add(-x[i], coefficient, entry_[i]);
      entry_[kWidth - 1] = N{};
    }
    admit_next_kernel();
    if (job.is_chunk()) look_for_growth(cols, own_beta * unscale);
    const bool is_done =
        __builtin_expect(!is_in_doubt(job, board_), 1) ||
        confirm(board_.job, is_zero(own_scale) && active &&
                                (has_entries_below || (has_entries_ && has_vanished(own_beta))));
    if (crew_.size > 1) cluster_arrive_relaxed();
    return is_done;
  }

 private:
  static constexpr int kWidth = kTile<N>;

  TEPHRA_DEVICE RealOf<N> normalize() {
    const RealOf<N> own_largest = largest_part(entry_);
    const RealOf<N> largest = fmax(own_largest, real_part(gather(0, Largest{})));
    const RealOf<N> scale = column_scale(largest);
    if (lane_index() < kWidth) board_.column_scales[lane_index()] = scale;
    answer(from_real<N>(scale));
    has_entries_ = largest > 0;
#pragma unroll
    for (int r = 0; r < kWidth; ++r) entry_[r] = entry_[r] * scale;
    return scale;
  }

  // A row can only grow much where a change is large beside the diagonal entry of its row.
  TEPHRA_DEVICE void look_for_growth(int cols, RealOf<N> beta) {
    const int row = min(lane_index(), cols - 1);
    __syncwarp();
    RealOf<N> changes[kWidth];
    load_line(changes, board_.changes[row], 1, kWidth);
    const RealOf<N> largest = largest_part(changes);
    if (lane_index() < cols) board_.largest_change[row] = largest;
    const bool found =
        __any_sync(~0U, lane_index() < cols && largest > kMaxGrowth / 4 * fabs(beta));
    if (lane_index() == 0) board_.may_have_grown = found;
    meet_block();
  }

  TEPHRA_DEVICE bool confirm(const Householder<N>& job, bool dropped) {
    const int cols = static_cast<int>(job.top.cols);
    const int col = min(lane_index(), cols - 1);
    const RealOf<N> scale = board_.column_scales[col];
    const bool lost_entry = loses_entry(&board_.original_top[0][col], kWidth, cols, scale);
    const RealOf<N> objection = real_part(gather(cols + 1, Largest{}));
    bool objects = __any_sync(~0U, dropped || lost_entry || objection == kOutOfRange);
    if (!objects && __any_sync(~0U, objection == kGrowth)) {
      objects = outweighs(job.leaf_top,
                          over_lanes(kScaledSize<RealOf<N>> * inverse_of_power(scale), Largest{}));
    }
    answer(from_real<N>(objects));
    return !objects;
  }

  TEPHRA_DEVICE N share_column(int col, N (&x)[kWidth]) {
    if (lane_index() == col) {
#pragma unroll
      for (int r = 0; r < kWidth; ++r) board_.top_column[r] = entry_[r];
    }
    __syncwarp();
#pragma unroll
    for (int r = 0; r < kWidth; ++r) x[r] = board_.top_column[r];
    return x[0];
  }

  TEPHRA_DEVICE N own_product(const N (&x)[kWidth]) const {
    N sums[4] = {};
#pragma unroll
    for (int r = 1; r < kWidth; ++r) {
      sums[r % 4] = multiply_add(conjugated(x[r]), entry_[r], sums[r % 4]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  template <class Combine>
  TEPHRA_DEVICE N gather(int round, Combine combine) {
    const int col = lane_index() % kWidth;
    ByteBarrier* delivered = &board_.delivered[round % 2];
    if (crew_.size > 1 && lane_index() == 0) expect_bytes(delivered, crew_.size * sizeof(entry_));
    meet_block();
    if (crew_.size == 1) {
      return combine_lines<0, kMaxWorkers>(board_.of_workers, worker_count(), col, combine);
    }
    await_bytes(delivered, round / 2 % 2);
    return combine_lines<0, kMaxClusterBlocks>(board_.of_blocks[round % 2], crew_.size, col,
                                               combine);
  }

  TEPHRA_DEVICE void answer(N coefficient) {
    if (lane_index() < kWidth) board_.coefficients[lane_index()] = coefficient;
    meet_block();
  }

  TEPHRA_DEVICE static void write_row(const Householder<N>& job, int row, N tau, N r, N v, N gram) {
    const int col = lane_index();
    const bool in_v = col < row;
    if (col == row) job.tau[row] = tau;
    job.top(row, col) = in_v ? v : r;
    if (job.is_chunk()) job.r(row, col) = in_v ? N{} : r;
    if (job.v_top.data != nullptr) job.v_top(row, col) = in_v ? v : from_real<N>(col == row);
    if (job.gram.data != nullptr && in_v) job.gram(row, col) = gram;
  }

  Board<N>& board_;
  Crew crew_;
  N entry_[kWidth];
  bool has_entries_;
};

template <class N>
TEPHRA_DEVICE void narrow_to_own_chunk(Householder<N>& job) {
  const Index cols = job.below.cols;
  const Index index = blockIdx.x;
  const Range chunk = Range{0, job.below.rows}.piece(index * chunk_rows(cols), chunk_rows(cols));
  const Range top = chunk.piece(chunk.begin, cols);
  job.top = job.below.block(top.begin, 0, top.size(), cols);
  job.below = job.below.block(top.end, 0, chunk.end - top.end, cols);
  job.tau += index * cols;
  job.gram.data += index * cols;
  job.r.data += index * cols;
}

template <class N>
TEPHRA_DEVICE void start_again(Board<N>& board) {
  const Householder<N>& job = board.job;
  __syncthreads();
  for_each_entry(job.top,
                 [&](int row, int col) { job.top(row, col) = board.original_top[row][col]; });
  factor_unblocked(job, board.largest_change);
}

template <class N>
__global__ void __launch_bounds__((kMaxWorkers + 1) * kWarpSize, 1)
    householder_kernel(Householder<N> job) {
  Board<N>& board = *shared_memory<Board<N>>();
  if (job.is_chunk()) narrow_to_own_chunk(job);
  const Crew crew =
      job.is_chunk() ? Crew{1, 0} : Crew{static_cast<int>(gridDim.x), static_cast<int>(blockIdx.x)};
  if (crew.size > 1) {
    if (threadIdx.x < 2) init_barrier(&board.delivered[threadIdx.x]);
    cluster_arrive();
  }
  await_previous_kernel();
  if (job.is_chunk() && job.below.rows == 0) return keep_unfactored(job);
  const bool is_done = uniform_warp_index() < worker_count() ? Worker<N>(board, crew).run(job)
                                                             : Leader<N>(board, crew).run(job);
  if (crew.size > 1) cluster_wait();
  if (!is_done && crew.rank == 0) start_again(board);
}

template <class N>
Shape shape_of(Index blocks, Index workers, Team team = Team::none) {
  return {blocks, static_cast<int>(workers + 1) * kWarpSize, sizeof(Board<N>), team};
}

}  // namespace

template <class N>
bool try_factor_stack(Stream& stream, const Householder<N>& job) {
  const int cluster_blocks = stream.card().cluster_blocks;
  if (job.below.rows > Index{kQrBlockRows} * cluster_blocks) return false;
  const Index workers = ceil_div(job.below.rows, kWorkerRows);
  // A warp for each scheduler is fastest.
  const Index blocks = std::min<Index>(ceil_div(workers, kSchedulers - 1), cluster_blocks);
  const Shape shape = workers <= kMaxWorkers
                          ? shape_of<N>(1, workers)
                          : shape_of<N>(blocks, ceil_div(workers, blocks), Team::cluster);
  return try_launch<householder_kernel<N>>("qr_leaf", stream, shape, job);
}

template <class N>
void factor_chunks(Stream& stream, Matrix<N> top, Matrix<N> a, N* tau, Matrix<N> gram,
                   Matrix<N> r) {
  launch<householder_kernel<N>>("qr_leaf", stream,
                                shape_of<N>(ceil_div(a.rows, chunk_rows(a.cols)), kMaxWorkers),
                                Householder<N>{{}, a, tau, gram, {}, {}, r, top});
}

#define TEPHRA_INSTANTIATE(T)                                                            \
  template bool try_factor_stack(Stream&, const Householder<Number<T>>&);                \
  template void factor_chunks(Stream&, Matrix<Number<T>>, Matrix<Number<T>>, Number<T>*, \
                              Matrix<Number<T>>, Matrix<Number<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
