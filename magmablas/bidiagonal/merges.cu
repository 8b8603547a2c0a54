// What a bidiagonal merge needs beyond the eigensolver's: the null vectors of its halves in the
// deflation, and its left vectors. A block deflates a merge, and a group of lanes takes a vector.
#include "magmablas/bidiagonal/bidiagonal.hpp"
#include "magmablas/eigen/deflation.cuh"

namespace tephra::magmablas {
namespace {

// The two entries of the row that joins the halves.
template <class R>
class JoiningRow {
 public:
  static constexpr bool kHasZeroPole = true;

  TEPHRA_DEVICE JoiningRow(R d, R e) : norm_(hypot(d, e)) {
    // B is scaled to 1. Under this, the tolerance of a merge would underflow.
    using Limits = std::numeric_limits<R>;
    if (norm_ < Limits::min() / (Limits::epsilon() * Limits::epsilon())) norm_ = 0;
    upper_ = norm_ > 0 ? d / norm_ : 0;
    lower_ = norm_ > 0 ? e / norm_ : 0;
  }

  TEPHRA_DEVICE unsigned size() const { return size_word(norm_); }
  TEPHRA_DEVICE R norm() const { return norm_; }
  TEPHRA_DEVICE R upper() const { return upper_; }
  TEPHRA_DEVICE R lower() const { return lower_; }

 private:
  R norm_;
  R upper_ = 0;
  R lower_ = 0;
};

template <class R>
class BidiagonalDeflation : public Deflation<R, JoiningRow<R>> {
 public:
  using Deflation<R, JoiningRow<R>>::Deflation;

  // By one warp. In a block with no lower half, the first value takes the null vector's part: with
  // no row to add, it is set aside like all others.
  TEPHRA_DEVICE void run(R size) {
    const TreeBlock& block = this->block_;
    if (block.size == 0) return;
    const bool is_open = block.top + block.size < this->tree_.order;
    Pole<R> zero = gather_null_vectors(is_open);
    const R norm = this->scan(size, is_open ? 2 : 1);
    R* const poles = this->level_.poles + block.base;
    for (int i = 1 + lane_index(); i < this->poles_; i += kWarpSize) poles[i] *= poles[i];
    if (lane_index() != 0) return;
    const bool is_alone = this->poles_ == 1;
    if (is_alone) {
      zero.value += zero.z * this->update_.norm();
      this->put_aside(zero, this->deflated_);
    } else {
      // This pole cannot deflate, since its row of the merge is z itself.
      zero.z = fmax(zero.z, this->tolerance_ / norm);
      this->keep(zero, 0);
    }
    this->level_.merges[block.index] = {norm * norm, inverse_of_power(this->scale_),
                                        is_alone ? 0 : this->poles_, this->rotations_};
  }

 private:
  // The first rotation gives all their z to the upper half's null vector, and makes that positive.
  // What remains of the lower half's, if there is one, is the null vector of the merged block.
  TEPHRA_DEVICE Pole<R> gather_null_vectors(bool is_open) {
    const Pole<R> upper = this->pole_of(0);
    const Pole<R> lower = is_open ? this->pole_of(this->half_) : Pole<R>{};
    const R scale = normalizer(fmax(fabs(upper.z), fabs(lower.z)));
    const R length = hypot(upper.z * scale, lower.z * scale);
    const R c = length > 0 ? upper.z * scale / length : 1;
    const R s = length > 0 ? lower.z * scale / length : 0;
    if (lane_index() == 0) {
      this->level_.rotations[this->block_.base] = {c, s, lower.row, upper.row};
      if (is_open) this->put_aside({-R{0}, 0, -s * upper.first, c * lower.last, lower.row}, 0);
    }
    this->rotations_ = 1;
    this->deflated_ = is_open ? 1 : 0;
    return {fabs(upper.value), length * inverse_of_power(scale), c * upper.first, s * lower.last,
            upper.row};
  }
};

template <class R>
__global__ void __launch_bounds__(kMaxDeflationThreads)
    bidiagonal_deflate_kernel(const __grid_constant__ MergeTree<R> tree,
                              const __grid_constant__ MergeLevel<R> level, const R* entries) {
  await_previous_kernel();
  const Index middle = TreeBlock(tree, level.size, blockIdx.x).top + level.size / 2;
  const bool is_joined = middle < tree.order;
  BidiagonalDeflation<R> deflation(
      tree, level,
      {is_joined ? entries[2 * middle - 2] : 0, is_joined ? entries[2 * middle - 1] : 0});
  sort_and_deflate<R>(deflation);
}

// Where a right vector has the entries w(i) / (d(i)^2 - root), its left one has d(i) times those,
// and first -1 / sqrt(rho).
template <class R>
__global__ void __launch_bounds__(MergeLine::kThreads)
    left_norms_kernel(MergeTree<R> tree, MergeLevel<R> level, int lanes) {
  await_previous_kernel();
  const MergeSlot<R> own(tree, level, lanes);
  const int base = own.block.base;
  const R origin = own.poles > 0 ? level.origins[own.group] : 0;
  const R offset = own.poles > 0 ? level.offsets[own.group] : 1;
  const R scale = fabs(offset) * rough_reciprocal_root(origin + offset);  // keeps squares in range
  R squares = 0;
#pragma unroll 4
  for (int i = base + own.lane; i < base + own.poles; i += lanes) {
    const R inverse = i == base ? 1 : moderate_reciprocal((level.poles[i] - origin) - offset);
    squares += squared_modulus(level.weights[i] * (inverse * scale));
  }
  squares = warp_reduce(squares, Sum{}, lanes);
  if (own.poles > 0 && own.lane == 0) level.inverse_norms[own.group] = scale / sqrt(squares);
}

template <class R>
__global__ void __launch_bounds__(MergeLine::kThreads)
    left_weights_kernel(MergeTree<R> tree, MergeLevel<R> level) {
  await_previous_kernel();
  const MergeSlot<R> own(tree, level, 1);
  if (own.poles == 0) return;
  R& weight = level.weights[own.group];
  weight = own.line == 0 ? -1 / sqrt(own.merge.rho) : weight * sqrt(level.poles[own.group]);
}

}  // namespace

template <class R>
void deflate_bidiagonal(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level,
                        ScaledBidiagonal<R> b) {
  batched::launch_batch<bidiagonal_deflate_kernel<R>>(
      "bidiagonal deflation", stream, deflation_shape(tree, level), tree, level, b.entries);
}

template <class R>
void turn_to_left_vectors(Stream& stream, const MergeTree<R>& tree, const MergeLevel<R>& level) {
  const auto shape = [&](int lanes) {
    return MergeLine::shape(tree, level.size, level.size, lanes);
  };
  const int lanes = MergeSlot<R>::lanes_for(level.size);
  batched::launch_batch<left_weights_kernel<R>>("left weights", stream, shape(1), tree, level);
  batched::launch_batch<left_norms_kernel<R>>("left norms", stream, shape(lanes), tree, level,
                                              lanes);
}

#define TEPHRA_INSTANTIATE(R)                                                          \
  template void deflate_bidiagonal(Stream&, const MergeTree<R>&, const MergeLevel<R>&, \
                                   ScaledBidiagonal<R>);                               \
  template void turn_to_left_vectors(Stream&, const MergeTree<R>&, const MergeLevel<R>&);
TEPHRA_FOR_EACH_REAL(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
