// Householder tridiagonalization in one launch. A group of blocks takes a member, and deals out its
// columns, which it keeps whole: in shared memory if they fit, and else in global memory.
//
// One pass over a block's columns applies the last reflector and multiplies by the next column. As
// A is Hermitian, that gives the block its own entries of A v and of the column after. The blocks
// exchange those, and each finds the next reflector for itself, so a column costs one exchange.
// Any difference between their reflectors would grow, so all blocks take their sums in one order.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/eigen/column_exchange.cuh"
#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {

inline constexpr int kMaxPassWarps = 16;
inline constexpr int kStripColumns = 4;  // that a warp takes at once
inline constexpr int kMaxSlices = 8;     // of their rows, if there are warps to spare
inline constexpr int kSliceStride = kMaxPassWarps / 2 * kStripColumns;

template <class N>
struct TridiagonalJob {
  Uplo uplo;
  Batch<N> a;
  Matrix<RealOf<N>> d;
  Matrix<RealOf<N>> e;
  Matrix<N> tau;
  int first_member;
  int group_blocks;
  SyncScope scope;
  WriteOnce<ColumnMessage<N>>* messages;  // message_count for each group
  N* spill;                               // block_entries for each block, unless it is on chip
};

template <class N>
struct alignas(16) TridiagonalScalars {
  RealOf<N> dots[kMaxPassWarps];
  RealOf<N> squares[kMaxSlices];
  ByteBarrier delivered[2];
};

// A block's columns, three vectors, and the warps' partial products.
constexpr Index block_entries(Index order, Index blocks) {
  const Index cols = round_up(ceil_div(order, blocks), kStripColumns);
  return (order | 1) * cols + round_up(3 * order, kStripColumns) +
         std::max<Index>(cols, kMaxSlices * kSliceStride);
}

template <class N, bool OnChip>
class Tridiagonalizer {
 public:
  TEPHRA_DEVICE explicit Tridiagonalizer(const TridiagonalJob<N>& job)
      : job_(job),
        shared_(*shared_memory<TridiagonalScalars<N>>()),
        n_(job.a.rows()),
        member_(job.first_member + blockIdx.x / job.group_blocks),
        group_{job.group_blocks, job.scope, static_cast<int>(blockIdx.x % job.group_blocks), n_},
        cols_((n_ - group_.rank + job.group_blocks - 1) / job.group_blocks),
        warp_(uniform_warp_index()),
        warps_(blockDim.x / kWarpSize),
        strips_((n_ - 1) / job.group_blocks / kStripColumns + 1),
        slices_(min(max(warps_ / strips_, 1), kMaxSlices)),
        first_strip_(warp_ / slices_),
        slice_(warp_ % slices_),
        last_column_(group_.column(cols_ - 1)),
        packs_(reinterpret_cast<Pack*>(
            OnChip ? reinterpret_cast<N*>(&shared_ + 1)
                   : job.spill + blockIdx.x * block_entries(n_, job.group_blocks))),
        v_(reinterpret_cast<N*>(plane(strips_ * kPlanes))),
        p_(v_ + n_),
        rest_(p_ + n_),
        partials_(rest_ + n_),
        exchange_(group_, shared_.delivered,
                  reinterpret_cast<ColumnMessage<N>*>(reinterpret_cast<N*>(packs_) +
                                                      block_entries(n_, job.group_blocks)),
                  job.messages + blockIdx.x / job.group_blocks * message_count(n_)) {}

  // A block leaves after its last column, so the one with the last of all writes the results.
  TEPHRA_DEVICE void run() {
    load();
    exchange_.open();
    for (int top = 1; top < n_; exchange_.end_round(top++)) {
      const R squares = update_and_multiply(top);
      exchange_.send(top, cols_, [&](int own) { return message(top, own); });
      if (last_column_ == top && !writes()) break;
      const R dot = top + warp_ * kWarpSize < n_ ? reflect(top, squares) : 0;
      if (lane_index() == 0) shared_.dots[warp_] = dot;
      __syncthreads();
    }
    if (writes()) write_last();
    exchange_.close();
  }

 private:
  using R = RealOf<N>;
  using Offset = std::conditional_t<OnChip, int, Index>;

  // Neighbouring columns are interleaved, so that each access takes 16 bytes.
  static constexpr int kPack = 16 / sizeof(N);
  static constexpr int kPlanes = kStripColumns / kPack;
  struct alignas(16) Pack {
    N entries[kPack];
  };

  TEPHRA_DEVICE bool writes() const { return last_column_ == n_ - 1; }
  TEPHRA_DEVICE Pack* plane(int index) const { return packs_ + Offset{n_ | 1} * index; }
  TEPHRA_DEVICE N& entry(int row, unsigned c) const {
    return plane(c / kPack)[row].entries[c % kPack];
  }

  // The column that the next reflector clears.
  TEPHRA_DEVICE N x(int row) const { return multiply_add(v_[row], v_in_x_, rest_[row]); }

  TEPHRA_DEVICE void load() {
    const bool has_failed = job_.a.has_failed(member_);
    const Matrix<N> a = batched::member_of(job_.a, member_);
    // LAPACK reduces an upper triangle from its end, which keeps the small eigenvalues of one that
    // grows. With vectors they are lost in any case.
    const bool is_reversed = job_.uplo == Uplo::upper && job_.tau.data == nullptr;
    const auto place = [&](int line) { return is_reversed ? n_ - 1 - line : line; };
    const auto given = [&](int i, int j) {
      const N entry = hermitian_entry(job_.uplo, a, place(i), place(min(j, n_ - 1)));
      return has_failed ? N{} : entry;
    };
    for (int first = warp_ * kStripColumns; first < strips_ * kStripColumns;
         first += warps_ * kStripColumns) {
#pragma unroll 2
      for (int i = lane_index(); i < n_; i += kWarpSize) {
#pragma unroll
        for (int q = 0; q < kStripColumns; ++q)
          entry(i, first + q) = given(i, group_.column(first + q));
      }
    }
    for (int i = threadIdx.x; i < n_; i += blockDim.x) {
      rest_[i] = given(i, 0);
      v_[i] = p_[i] = N{};
    }
    for (int i = threadIdx.x; i < kMaxSlices * kSliceStride; i += blockDim.x) partials_[i] = N{};
    if (threadIdx.x < kMaxPassWarps) shared_.dots[threadIdx.x] = 0;
    if (threadIdx.x < kMaxSlices) shared_.squares[threadIdx.x] = 0;
    if (writes() && job_.tau.data != nullptr) {
      if (threadIdx.x == 0) job_.tau(0, member_) = N{};
      if (!has_failed) q_ = a;
    }
    __syncthreads();
  }

  // The last reflector takes A to A - v p' - p v' + (tau p' v) v v'.
  TEPHRA_DEVICE void prepare_update(int top) {
    const auto* const dots = reinterpret_cast<const R(*)[1]>(shared_.dots);
    dot_ = tree_reduce<kMaxPassWarps>(dots, kMaxPassWarps, 0, Sum{});
    v_in_x_ = from_real<N>(dot_) - conjugated(p_[top - 1]);
  }

  // Returns the sum of the squares of x under `top`. The product is with x itself, so an x whose
  // squares would underflow is enlarged, and multiplied again.
  TEPHRA_DEVICE R update_and_multiply(int top) {
    prepare_update(top);
    diagonal_ = real_part(x(top - 1));
    unscale_ = 1;
    for (;;) {
      alpha_ = x(top);
      pass(top);
      __syncthreads();
      const auto* const slices = reinterpret_cast<const R(*)[1]>(shared_.squares);
      const R squares = tree_reduce<kMaxSlices>(slices, kMaxSlices, 0, Sum{});
      const bool is_tiny =
          squares + squared_modulus(alpha_) < 1 / (kScaledSize<R> * kScaledSize<R>);
      if (__builtin_expect(!is_tiny, 1) || !enlarge_x(top)) return squares;
    }
  }

  // An x of subnormal numbers counts as zero, since reflectors make no headway on them.
  TEPHRA_DEVICE bool enlarge_x(int top) {
    unsigned word = 0;
#pragma unroll 1
    for (int i = top + lane_index(); i < n_; i += kWarpSize) word = max(word, size_word(x(i)));
    const R largest = from_high_word<R>(warp_max(word));
    __syncthreads();
    if (largest < std::numeric_limits<R>::min()) return false;
#pragma unroll 1
    for (int i = top + threadIdx.x; i < n_; i += blockDim.x) {
      rest_[i] = x(i) * normalizer(largest);
      p_[i] = N{};
    }
    unscale_ = inverse_of_power(normalizer(largest));
    dot_ = 0;
    v_in_x_ = N{};
    __syncthreads();
    return true;
  }

  // The update, and then A' x, on this warp's strips of columns and its slice of the rows. A strip
  // goes on whole until its last column is done with.
  TEPHRA_DEVICE void pass(int top) const {
#pragma unroll 1
    for (int strip = strips_ - 1 - first_strip_; strip >= 0; strip -= warps_) {
      const int first = strip * kStripColumns;
      if (group_.column(first + kStripColumns - 1) < top) break;
      R squares = 0;
      N with_v[kStripColumns];
      N with_p[kStripColumns];
      N sums[kStripColumns] = {};
#pragma unroll
      for (int q = 0; q < kStripColumns; ++q) {
        const int j = min(group_.column(first + q), n_ - 1);
        with_p[q] = -conjugated(v_[j]);
        with_v[q] = conjugated(v_[j] * dot_ - p_[j]);
      }
      Pack* const packs = plane(strip * kPlanes);
#pragma unroll 1
      for (int i = top + slice_ * kWarpSize + lane_index(); i < n_; i += slices_ * kWarpSize) {
        const N v = v_[i];
        const N p = p_[i];
        const N own_x = x(i);
        if (i > top) squares += squared_modulus(own_x);
        Pack line[kPlanes];
#pragma unroll
        for (int k = 0; k < kPlanes; ++k) line[k] = packs[i + Offset{n_ | 1} * k];
#pragma unroll
        for (int q = 0; q < kStripColumns; ++q) {
          N& entry = line[q / kPack].entries[q % kPack];
          entry = multiply_add(v, with_v[q], multiply_add(p, with_p[q], entry));
          sums[q] = multiply_add(conjugated(entry), own_x, sums[q]);
        }
#pragma unroll
        for (int k = 0; k < kPlanes; ++k) packs[i + Offset{n_ | 1} * k] = line[k];
      }
      const N sum = warp_reduce_scatter<kWarpSize>(sums, Sum{});
      squares = warp_reduce(squares, Sum{});
      if (lane_index() == 1 && strip == strips_ - 1) shared_.squares[slice_] = squares;
      constexpr int kSharers = kWarpSize / kStripColumns;
      if (lane_index() % kSharers == 0) {
        partials_[slice_ * kSliceStride + first + lane_index() / kSharers] = sum;
      }
    }
  }

  TEPHRA_DEVICE ColumnMessage<N> message(int top, int own) const {
    const auto* const slices = reinterpret_cast<const N(*)[kSliceStride]>(partials_);
    return {slices_ > 1 ? tree_reduce<kMaxSlices>(slices, kMaxSlices, own, Sum{}) : partials_[own],
            conjugated(entry(top, own))};
  }

  // Renews the three vectors, two rows at a time, and returns this warp's part of tau p' v. The
  // reflector is made while the messages travel. Its vector is (x - beta e) scale, and p is tau A
  // v.
  TEPHRA_DEVICE R reflect(int top, R squares) const {
    const Reflector<N> reflector = make_reflector(alpha_, squares);
    if (threadIdx.x == 0 && writes()) {
      job_.d(top - 1, member_) = diagonal_;
      job_.e(top - 1, member_) = reflector.beta * unscale_;
      if (job_.tau.data != nullptr) job_.tau(top, member_) = reflector.tau;
    }
    // From the second column on, every block has loaded its part of A, so Q may overwrite it.
    N* const q = q_.data != nullptr && top > 1 ? &q_(0, top - 1) : nullptr;
    exchange_.await(top);
    N dot{};
#pragma unroll 1
    for (int first = top + threadIdx.x; first < n_; first += 2 * blockDim.x) {
      const int second = first + blockDim.x;
      const int rows[2] = {first, second < n_ ? second : first};
      ColumnMessage<N> messages[2] = {};
      exchange_.receive(top, rows, messages, [&](int own) { return message(top, own); });
#pragma unroll
      for (int which = 0; which < 2; ++which) {
        if (which == 1 && second >= n_) break;
        const int i = rows[which];
        const auto [product, next] = messages[which];
        const N p = reflector.tau * (reflector.scale * (product - next * reflector.beta));
        const N v = i == top ? from_real<N>(1) : x(i) * reflector.scale;
        dot = multiply_add(conjugated(p), v, dot);
        if (q != nullptr) batched::store_global(q + i, v_[i]);
        v_[i] = v;
        p_[i] = p;
        rest_[i] = next - p;
      }
    }
    return warp_reduce(real_part(reflector.tau * dot), Sum{});
  }

  TEPHRA_DEVICE void write_last() {
    prepare_update(n_);
    if (threadIdx.x == 0) job_.d(n_ - 1, member_) = real_part(x(n_ - 1));
    for (int i = threadIdx.x; q_.data != nullptr && i < n_; i += blockDim.x) q_(i, 0) = N{};
  }

  const TridiagonalJob<N>& job_;
  TridiagonalScalars<N>& shared_;
  int n_;
  int member_;
  BlockGroup group_;
  int cols_;
  int warp_;
  int warps_;
  int strips_;  // of the block with the most columns
  int slices_;
  int first_strip_;
  int slice_;
  int last_column_;
  Pack* packs_;
  N* v_;
  N* p_;
  N* rest_;  // x is this plus a multiple of v
  N* partials_;
  ColumnExchange<N> exchange_;
  Matrix<N> q_{};  // where the reflectors go, if this block writes them
  R dot_ = 0;
  N v_in_x_{};
  N alpha_{};
  R diagonal_ = 0;
  R unscale_ = 1;
};

}  // namespace tephra::magmablas
