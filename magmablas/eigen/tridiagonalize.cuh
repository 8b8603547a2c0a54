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

template <class N>
struct ColumnMessage {
  N product;  // of tau A v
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
  Tagged<ColumnMessage<N>>* messages;  // two for each row of each member, which start as zeros
  N* spill;                            // block_entries for each block, unless it is on chip
};

template <class N>
struct alignas(16) TridiagonalScalars {
  N dots[kMaxPassWarps + 1];
  N top_product;
  Reflector<N> reflector;
  bool is_tiny;
};

// A block's columns, three vectors, and the warps' partial products.
constexpr Index block_entries(Index order, Index team) {
  const Index cols = ceil_div(order, team);
  return order * (cols + 3) + std::max<Index>(cols, kMaxPassWarps * kPassColumns);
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
        pass_warps_(blockDim.x / kWarpSize - 1),
        groups_((cols_ + kPassColumns - 1) / kPassColumns),
        slices_(max(pass_warps_ / groups_, 1)),
        first_group_(warp_index() / slices_),
        slice_(warp_index() % slices_),
        writes_(column(cols_ - 1) == n_ - 1),
        v_(OnChip ? reinterpret_cast<N*>(&shared_ + 1)
                  : job.spill + blockIdx.x * block_entries(n_, job.team)),
        w_(v_ + n_),
        x_(w_ + n_),
        columns_(x_ + n_),
        partials_(columns_ + Offset{n_} * cols_) {}

  TEPHRA_DEVICE void run() {
    load();
    for (int top = 1; top < n_; ++top) {
      const Reflector<N> reflector = reflect_and_multiply(top);
      if (job_.team > 1) {
        for (int c = threadIdx.x; c < cols_; c += blockDim.x) {
          if (column(c) >= top) mailbox(top, column(c)).store(message(reflector, top, c), top);
        }
        if (!writes_ && column(cols_ - 1) == top) return;
      }
      gather(reflector, top);
      __syncthreads();
      form_next_column(reflector, top);
      __syncthreads();
    }
  }

 private:
  using R = RealOf<N>;
  using Offset = std::conditional_t<OnChip, int, Index>;

  TEPHRA_DEVICE int column(int c) const { return rank_ + c * job_.team; }
  TEPHRA_DEVICE N& entry(int row, int c) const { return columns_[row + Offset{n_} * c]; }
  TEPHRA_DEVICE bool keeps_q() const { return writes_ && job_.tau.data != nullptr; }

  // A block reads the messages of one column before it sends those of the next, so two sets do.
  TEPHRA_DEVICE Tagged<ColumnMessage<N>>& mailbox(int top, int row) const {
    return job_.messages[(Index{member_} * 2 + top % 2) * n_ + row];
  }

  TEPHRA_DEVICE void load() {
    has_failed_ = job_.a.has_failed(member_);
    a_ = batched::member_of(job_.a, member_);
    const auto given = [&](int i, int j) {
      return has_failed_ ? N{} : hermitian_entry(job_.uplo, a_, i, j);
    };
    for (int c = warp_index(); c < cols_; c += pass_warps_ + 1) {
#pragma unroll 4
      for (int i = lane_index(); i < n_; i += kWarpSize) entry(i, c) = given(i, column(c));
    }
    for (int i = threadIdx.x; i < n_; i += blockDim.x) {
      x_[i] = given(i, 0);
      v_[i] = w_[i] = N{};
    }
    if (threadIdx.x == 0 && writes_) job_.d(0, member_) = real_part(x_[0]);
    if (threadIdx.x == 0 && keeps_q()) job_.tau(0, member_) = N{};
    __syncthreads();
  }

  // The product is with x itself, so a column whose squares would underflow is enlarged first.
  TEPHRA_DEVICE Reflector<N> reflect_and_multiply(int top) const {
    for (R unscale = 1;; unscale /= kScaledSize<R>) {
      warp_index() == pass_warps_ ? make_next_reflector(top) : update_and_multiply(top);
      __syncthreads();
      if (!shared_.is_tiny) {
        const Reflector<N> reflector = shared_.reflector;
        if (threadIdx.x == 0 && writes_) job_.e(top - 1, member_) = reflector.beta * unscale;
        return reflector;
      }
      for (int i = top + threadIdx.x; i < n_; i += blockDim.x) {
        x_[i] = x_[i] * kScaledSize<R>;
        v_[i] = w_[i] = N{};
      }
      __syncthreads();
    }
  }

  TEPHRA_DEVICE void make_next_reflector(int top) const {
    const N alpha = x_[top];
    R squares = 0;
    bool is_nonzero = !is_zero(alpha);
#pragma unroll 8
    for (int i = top + 1 + lane_index(); i < n_; i += kWarpSize) {
      squares += squared_modulus(x_[i]);
      is_nonzero |= !is_zero(x_[i]);
    }
    is_nonzero = __any_sync(~0U, is_nonzero);
    squares = warp_reduce(squares, Sum{});
    const Reflector<N> reflector = make_reflector(alpha, squares);
    if (lane_index() != 0) return;
    shared_.reflector = reflector;
    shared_.is_tiny =
        is_nonzero && squares + squared_modulus(alpha) < 1 / (kScaledSize<R> * kScaledSize<R>);
  }

  // A <- A - v w' - w v', and then A' x, on this warp's groups of columns and its slice of rows.
  TEPHRA_DEVICE void update_and_multiply(int top) const {
    for (int group = first_group_; group<groups_; group += slices_> 1 ? groups_ : pass_warps_) {
      const int first = group * kPassColumns;
      if (column(min(first + kPassColumns, cols_) - 1) < top) continue;
      bool is_live[kPassColumns];
      N own_v[kPassColumns];
      N own_w[kPassColumns];
      N sums[kPassColumns] = {};
#pragma unroll
      for (int q = 0; q < kPassColumns; ++q) {
        is_live[q] = first + q < cols_ && column(first + q) >= top;
        own_v[q] = is_live[q] ? -conjugated(v_[column(first + q)]) : N{};
        own_w[q] = is_live[q] ? -conjugated(w_[column(first + q)]) : N{};
      }
#pragma unroll 1
      for (int i = top + slice_ * kWarpSize + lane_index(); i < n_; i += slices_ * kWarpSize) {
        const N v = v_[i];
        const N w = w_[i];
        const N x = x_[i];
        N line[kPassColumns];
#pragma unroll
        for (int q = 0; q < kPassColumns; ++q) line[q] = is_live[q] ? entry(i, first + q) : N{};
#pragma unroll
        for (int q = 0; q < kPassColumns; ++q) {
          line[q] = multiply_add(v, own_w[q], multiply_add(w, own_v[q], line[q]));
          sums[q] = multiply_add(conjugated(line[q]), x, sums[q]);
          if (is_live[q]) entry(i, first + q) = line[q];
        }
      }
      const N sum = warp_reduce_scatter<kWarpSize>(sums, Sum{});
      constexpr int kSharers = kWarpSize / kPassColumns;
      const int c = first + lane_index() / kSharers;
      if (lane_index() % kSharers == 0 && c < cols_) partials_[slice_ * cols_ + c] = sum;
    }
  }

  // The reflector's vector is (x - beta e) scale.
  TEPHRA_DEVICE ColumnMessage<N> message(const Reflector<N>& reflector, int top, int c) const {
    const N next = conjugated(entry(top, c));
    N sum = next * -reflector.beta;
#pragma unroll 4
    for (int slice = 0; slice < slices_; ++slice) sum = sum + partials_[slice * cols_ + c];
    return {reflector.tau * (reflector.scale * sum), next};
  }

  // Leaves the reflector in v, the products in w and the next column in x. A thread waits for two
  // rows at once.
  TEPHRA_DEVICE void gather(const Reflector<N>& reflector, int top) const {
    N dot{};
    for (int first = top + threadIdx.x; first < n_; first += 2 * blockDim.x) {
      const int rows[2] = {first, first + static_cast<int>(blockDim.x)};
      ColumnMessage<N> messages[2];
      for (bool arrived = job_.team == 1; !arrived;) {
        arrived = mailbox(top, rows[0]).load(messages[0], top);
        if (rows[1] < n_) arrived &= mailbox(top, rows[1]).load(messages[1], top);
      }
#pragma unroll
      for (int which = 0; which < 2; ++which) {
        const int i = rows[which];
        if (i >= n_) continue;
        const auto [product, next] = job_.team == 1 ? message(reflector, top, i) : messages[which];
        const N v = i == top ? from_real<N>(1) : x_[i] * reflector.scale;
        dot = multiply_add(conjugated(product), v, dot);
        v_[i] = v;
        w_[i] = product;
        x_[i] = next;
        if (i == top) shared_.top_product = product;
      }
    }
    dot = warp_reduce(dot, Sum{});
    if (lane_index() == 0) shared_.dots[warp_index()] = dot;
  }

  // Every block has loaded its columns by now, so Q may overwrite A.
  TEPHRA_DEVICE void form_next_column(const Reflector<N>& reflector, int top) const {
    if (top + static_cast<int>(threadIdx.x) >= n_) return;
    const auto* const dots = reinterpret_cast<const N(*)[1]>(shared_.dots);
    const N dot = tree_reduce<kMaxPassWarps + 1>(dots, pass_warps_ + 1, 0, Sum{});
    const N correction = reflector.tau * dot * R{-0.5};
    const N top_w = shared_.top_product + correction;
    for (int i = top + threadIdx.x; i < n_; i += blockDim.x) {
      const N v = v_[i];
      const N w = multiply_add(correction, v, w_[i]);
      const N x = multiply_add(-v, conjugated(top_w), x_[i] - w);
      w_[i] = w;
      x_[i] = x;
      if (i == top && writes_) job_.d(top, member_) = real_part(x);
      if (i == top && keeps_q()) job_.tau(top, member_) = reflector.tau;
      if (!keeps_q() || has_failed_) continue;
      batched::store_global(&a_(i, top), v);
      if (top == 1) batched::store_global(&a_(i, 0), N{});
    }
  }

  const TridiagonalJob<N>& job_;
  TridiagonalScalars<N>& shared_;
  int n_;
  int member_;
  int rank_;
  int cols_;
  int pass_warps_;
  int groups_;
  int slices_;
  int first_group_;
  int slice_;
  bool writes_;  // the block with the last column is the one that stays to the end
  N* v_;
  N* w_;
  N* x_;
  N* columns_;
  N* partials_;
  Matrix<N> a_{};
  bool has_failed_ = false;
};

}  // namespace tephra::magmablas
