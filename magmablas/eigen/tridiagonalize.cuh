// Householder tridiagonalization in one launch. A team of blocks takes a member, and deals out its
// columns, which it keeps whole: in shared memory if they fit, and else in global memory.
//
// One pass over a block's columns applies the last reflector and multiplies by the next column. As
// A is Hermitian, that gives the block its own entries of A v and of the column after. The blocks
// exchange those, and each finds the next reflector for itself, so a column costs one exchange.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {

inline constexpr int kMaxPassWarps = 16;  // one more warp makes the reflector meanwhile
inline constexpr int kPassColumns = 4;    // that a warp takes at once
inline constexpr int kMaxSlices = 8;      // of their rows, if there are warps to spare
inline constexpr int kSliceStride = kMaxPassWarps / 2 * kPassColumns;

template <class N>
struct ColumnMessage {
  N product;  // of p = tau A v
  N next;     // of the next column, before this reflector's update
};

template <class N>
struct TridiagonalJob {
  Uplo uplo;
  Batch<N> a;
  Matrix<RealOf<N>> d;
  Matrix<RealOf<N>> e;
  Matrix<N> tau;
  int first_member;
  int team;
  WriteOnce<ColumnMessage<N>>* messages;  // message_count for each team
  N* spill;                               // block_entries for each block, unless it is on chip
};

template <class N>
struct alignas(16) TridiagonalScalars {
  RealOf<N> dots[kMaxPassWarps];
  Reflector<N> reflector;
  RealOf<N> boost;  // 0, unless x must be multiplied by this first
};

constexpr Index message_count(Index order) { return round_up(order * order / 2, 8); }

// A block's columns, three vectors, and the warps' partial products.
constexpr Index block_entries(Index order, Index team) {
  const Index cols = round_up(ceil_div(order, team), kPassColumns);
  return (order | 1) * cols + round_up(3 * order, kPassColumns) +
         std::max<Index>(cols, kMaxSlices * kSliceStride);
}

template <class N, bool OnChip>
class Tridiagonalizer {
 public:
  TEPHRA_DEVICE explicit Tridiagonalizer(const TridiagonalJob<N>& job)
      : job_(job),
        shared_(*shared_memory<TridiagonalScalars<N>>()),
        n_(job.a.rows()),
        member_(job.first_member + blockIdx.x / job.team),
        rank_(blockIdx.x % job.team),
        cols_((n_ - rank_ + job.team - 1) / job.team),
        warp_(uniform_warp_index()),
        pass_warps_(blockDim.x / kWarpSize - 1),
        groups_((cols_ + kPassColumns - 1) / kPassColumns),
        slices_(min(max(pass_warps_ / groups_, 1), kMaxSlices)),
        first_group_(warp_ / slices_),
        slice_(warp_ % slices_),
        writes_(column(cols_ - 1) == n_ - 1),
        packs_(reinterpret_cast<Pack*>(OnChip
                                           ? reinterpret_cast<N*>(&shared_ + 1)
                                           : job.spill + blockIdx.x * block_entries(n_, job.team))),
        v_(reinterpret_cast<N*>(plane(groups_ * kPlanes))),
        p_(v_ + n_),
        rest_(p_ + n_),
        partials_(rest_ + n_),
        messages_(job.messages + blockIdx.x / job.team * message_count(n_)) {}

  TEPHRA_DEVICE void run() {
    load();
    for (int top = 1; top < n_; messages_ += n_ - ++top) {
      const Reflector<N> reflector = reflect_and_multiply(top);
      if (job_.team > 1) {
        for (int c = threadIdx.x; c < cols_; c += blockDim.x) {
          if (column(c) >= top) messages_[column(c)].store(message(reflector, top, c));
        }
        if (!writes_ && column(cols_ - 1) == top) return;
      }
      warp_ == pass_warps_ ? write_scalars(reflector, top) : gather(reflector, top);
      __syncthreads();
    }
    prepare_update(n_);
    if (threadIdx.x == 0) job_.d(n_ - 1, member_) = real_part(x(n_ - 1));
    for (int i = threadIdx.x; q_.data != nullptr && i < n_; i += blockDim.x) q_(i, 0) = N{};
  }

 private:
  using R = RealOf<N>;
  using Offset = std::conditional_t<OnChip, int, Index>;

  // Neighbouring columns are interleaved, so that each access takes 16 bytes.
  static constexpr int kPack = 16 / sizeof(N);
  static constexpr int kPlanes = kPassColumns / kPack;
  struct alignas(16) Pack {
    N entries[kPack];
  };

  TEPHRA_DEVICE int column(int c) const { return rank_ + c * job_.team; }
  TEPHRA_DEVICE Pack* plane(int index) const { return packs_ + Offset{n_ | 1} * index; }
  TEPHRA_DEVICE N& entry(int row, unsigned c) const {
    return plane(c / kPack)[row].entries[c % kPack];
  }

  // The column that the next reflector clears.
  TEPHRA_DEVICE N x(int row) const { return multiply_add(v_[row], v_in_x_, rest_[row]); }

  TEPHRA_DEVICE void load() {
    const bool has_failed = job_.a.has_failed(member_);
    const Matrix<N> a = batched::member_of(job_.a, member_);
    const auto given = [&](int i, int j) {
      const N entry = hermitian_entry(job_.uplo, a, i, min(j, n_ - 1));
      return has_failed ? N{} : entry;
    };
    for (int first = warp_ * kPassColumns; first < cols_;
         first += (pass_warps_ + 1) * kPassColumns) {
#pragma unroll 2
      for (int i = lane_index(); i < n_; i += kWarpSize) {
#pragma unroll
        for (int q = 0; q < kPassColumns; ++q) entry(i, first + q) = given(i, column(first + q));
      }
    }
    for (int i = threadIdx.x; i < n_; i += blockDim.x) {
      rest_[i] = given(i, 0);
      v_[i] = p_[i] = N{};
    }
    for (int i = threadIdx.x; i < kMaxSlices * kSliceStride; i += blockDim.x) partials_[i] = N{};
    if (threadIdx.x < kMaxPassWarps) shared_.dots[threadIdx.x] = 0;
    if (writes_ && job_.tau.data != nullptr) {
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

  // The product is with x itself, so a column whose squares would underflow is enlarged first.
  TEPHRA_DEVICE Reflector<N> reflect_and_multiply(int top) {
    prepare_update(top);
    if (warp_ == pass_warps_) diagonal_ = real_part(x(top - 1));
    for (unscale_ = 1;;) {
      warp_ == pass_warps_ ? make_next_reflector(top) : update_and_multiply(top);
      __syncthreads();
      const R boost = shared_.boost;
      if (boost == 0) return shared_.reflector;
      unscale_ = inverse_of_power(boost);
      for (int i = top + threadIdx.x; i < n_; i += blockDim.x) {
        rest_[i] = x(i) * boost;
        p_[i] = N{};
      }
      dot_ = 0;
      v_in_x_ = N{};
      __syncthreads();
    }
  }

  TEPHRA_DEVICE void make_next_reflector(int top) const {
    const N alpha = x(top);
    R squares = 0;
#pragma unroll 4
    for (int i = top + 1 + lane_index(); i < n_; i += kWarpSize) squares += squared_modulus(x(i));
    squares = warp_reduce(squares, Sum{});
    const Reflector<N> reflector = make_reflector(alpha, squares);
    R boost = 0;
    if (squares + squared_modulus(alpha) < 1 / (kScaledSize<R> * kScaledSize<R>)) {
      unsigned word = 0;
      for (int i = top + lane_index(); i < n_; i += kWarpSize) word = max(word, size_word(x(i)));
      // A column of subnormal numbers counts as zero, since reflectors make no headway on them.
      const R largest = from_high_word<R>(warp_max(word));
      if (largest >= std::numeric_limits<R>::min()) boost = normalizer(largest);
    }
    if (lane_index() != 0) return;
    shared_.reflector = reflector;
    shared_.boost = boost;
  }

  // The update, and then A' x, on this warp's groups of columns and its slice of the rows. A group
  // goes on whole until its last column is done with.
  TEPHRA_DEVICE void update_and_multiply(int top) const {
#pragma unroll 1
    for (int group = first_group_; group < groups_; group += pass_warps_) {
      const int first = group * kPassColumns;
      if (column(first + kPassColumns - 1) < top) continue;
      N with_v[kPassColumns];
      N with_p[kPassColumns];
      N sums[kPassColumns] = {};
#pragma unroll
      for (int q = 0; q < kPassColumns; ++q) {
        const int j = min(column(first + q), n_ - 1);
        with_p[q] = -conjugated(v_[j]);
        with_v[q] = conjugated(v_[j] * dot_ - p_[j]);
      }
      Pack* const packs = plane(group * kPlanes);
#pragma unroll 1
      for (int i = top + slice_ * kWarpSize + lane_index(); i < n_; i += slices_ * kWarpSize) {
        const N v = v_[i];
        const N p = p_[i];
        const N own_x = x(i);
        Pack line[kPlanes];
#pragma unroll
        for (int k = 0; k < kPlanes; ++k) line[k] = packs[i + Offset{n_ | 1} * k];
#pragma unroll
        for (int q = 0; q < kPassColumns; ++q) {
          N& entry = line[q / kPack].entries[q % kPack];
          entry = multiply_add(v, with_v[q], multiply_add(p, with_p[q], entry));
          sums[q] = multiply_add(conjugated(entry), own_x, sums[q]);
        }
#pragma unroll
        for (int k = 0; k < kPlanes; ++k) packs[i + Offset{n_ | 1} * k] = line[k];
      }
      const N sum = warp_reduce_scatter<kWarpSize>(sums, Sum{});
      constexpr int kSharers = kWarpSize / kPassColumns;
      if (lane_index() % kSharers == 0) {
        partials_[slice_ * kSliceStride + first + lane_index() / kSharers] = sum;
      }
    }
  }

  // The reflector's vector is (x - beta e) scale.
  TEPHRA_DEVICE ColumnMessage<N> message(const Reflector<N>& reflector, int top, int c) const {
    const N next = conjugated(entry(top, c));
    const auto* const slices = reinterpret_cast<const N(*)[kSliceStride]>(partials_);
    const N sum =
        slices_ > 1 ? tree_reduce<kMaxSlices>(slices, kMaxSlices, c, Sum{}) : partials_[c];
    return {reflector.tau * (reflector.scale * (sum - next * reflector.beta)), next};
  }

  // Renews the three vectors. A thread waits for two rows at once. From the second column on, every
  // block has loaded its part of A, so the reflector before this one may overwrite it.
  TEPHRA_DEVICE void gather(const Reflector<N>& reflector, int top) const {
    const int stride = pass_warps_ * kWarpSize;
    N* const q = q_.data != nullptr && top > 1 ? &q_(0, top - 1) : nullptr;
    N dot{};
#pragma unroll 1
    for (int first = top + threadIdx.x; first < n_; first += 2 * stride) {
      const bool has_second = first + stride < n_;
      ColumnMessage<N> messages[2] = {};
      if (job_.team == 1) {
        messages[0] = message(reflector, top, first);
        if (has_second) messages[1] = message(reflector, top, first + stride);
      } else {
        while (!(messages_[first].load(messages[0]) &
                 (!has_second || messages_[first + stride].load(messages[1])))) {
        }
      }
#pragma unroll
      for (int which = 0; which < 2; ++which) {
        if (which == 1 && !has_second) break;
        const int i = first + which * stride;
        const auto [product, next] = messages[which];
        const N v = i == top ? from_real<N>(1) : x(i) * reflector.scale;
        dot = multiply_add(conjugated(product), v, dot);
        if (q != nullptr) batched::store_global(q + i, v_[i]);
        v_[i] = v;
        p_[i] = product;
        rest_[i] = next - product;
      }
    }
    const bool has_rows = top + warp_ * kWarpSize < n_;
    const R sum = has_rows ? warp_reduce(real_part(reflector.tau * dot), Sum{}) : 0;
    if (lane_index() == 0) shared_.dots[warp_] = sum;
  }

  TEPHRA_DEVICE void write_scalars(const Reflector<N>& reflector, int top) const {
    if (!writes_ || lane_index() != 0) return;
    job_.d(top - 1, member_) = diagonal_;
    job_.e(top - 1, member_) = reflector.beta * unscale_;
    if (job_.tau.data != nullptr) job_.tau(top, member_) = reflector.tau;
  }

  const TridiagonalJob<N>& job_;
  TridiagonalScalars<N>& shared_;
  int n_;
  int member_;
  int rank_;
  int cols_;
  int warp_;
  int pass_warps_;
  int groups_;
  int slices_;
  int first_group_;
  int slice_;
  bool writes_;  // the block with the last column is the one that stays to the end
  Pack* packs_;
  N* v_;
  N* p_;
  N* rest_;  // x is this plus a multiple of v
  N* partials_;
  WriteOnce<ColumnMessage<N>>* messages_;  // of this column, by row
  Matrix<N> q_{};                          // where the reflectors go, if this block writes them
  R dot_ = 0;
  N v_in_x_{};
  R diagonal_ = 0;
  R unscale_ = 1;
};

}  // namespace tephra::magmablas
