// A pass of pivoted QR, in one cooperative launch. The blocks deal out the candidates, which they
// keep whole: in shared memory if they fit, and else in the pass's room. A step has two exchanges.
//
// 1. The last warp of each block bids the norm of its best column. While the bids travel, the other
//    warps apply the last reflector to that column, and make a new one from it.
// 2. The winner publishes its reflector. While that travels, all update their other columns.
//
// The products with the new reflector then give the next norms. This file has what the two kinds of
// warp share.
#pragma once

#include "magmablas/device/pack.cuh"
#include "magmablas/device/pivot.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/pivoted_qr/pivoted_qr.hpp"

namespace tephra::magmablas::pivoted_qr {

using namespace pivoting;

inline constexpr int kMostWarps = 16;   // with the one that bids
inline constexpr int kMostColumns = 8;  // of a block

// Polling a line of the L2 cache holds up the stores to it, so those get a start of these cycles.
inline constexpr unsigned kBidPause = 300;
inline constexpr unsigned kReflectorPause = 400;

// The share that an entry has of a squared norm.
template <class R>
struct ShareOf {
  TEPHRA_DEVICE explicit ShareOf(R norm)
      : scale(normalizer(norm)), inverse(computed_now(moderate_reciprocal(norm * scale))) {}

  template <class N>
  TEPHRA_DEVICE R operator()(N entry) const {
    return squared_modulus(entry * scale * inverse);
  }

  R scale;
  R inverse;
};

// The matrices start at the first step's row and column.
template <class N>
struct PassJob {
  TEPHRA_DEVICE int column(int slot) const { return chosen != nullptr ? chosen[slot] : slot; }
  TEPHRA_DEVICE WriteOnce<RowPack<N>>* message(int step) const {
    return messages + Index{step} * step_messages;
  }

  Matrix<N> a;
  int first;
  int steps;
  Index fixed;
  Matrix<const RealOf<N>> norms;
  const int* chosen;  // null if all columns are candidates
  Matrix<N> room;
  bool is_in_arrears;
  bool is_on_chip;
  N* tau;
  int* pivots;
  int* taken;
  WriteOnce<RowPack<N>>*
      messages;  // for each step: the reflector, its tau, and at the end the bids
  Index step_messages;
  int packs;  // of a column
};

template <class N>
struct alignas(16) PassScalars {
  N products[kMostWarps][kMostColumns];  // with the reflector, in a part from each warp
  N weights[kMostColumns];               // of that reflector in each column's update
  RealOf<N> squares[kMostWarps][1];
  RealOf<N> best_scale;  // takes the norm of the block's best column near 1
  int best;              // or -1
  int best_position;
  int pivot;  // its position, or -1 to end the pass
};

// A block's memory. Long columns leave no room to keep the reflector, which is then read again.
template <class N, bool KeepsReflector>
class BlockColumns {
 public:
  using Offset = std::conditional_t<KeepsReflector, int, Index>;

  TEPHRA_DEVICE explicit BlockColumns(const PassJob<N>& job)
      : count_((narrow(job.room.cols) - 1 - blockIdx.x) / gridDim.x + 1) {
    const bool is_on_chip = KeepsReflector || job.is_on_chip;
    packs_ = is_on_chip ? &kept(KeepsReflector ? job.packs : 0)
                        : reinterpret_cast<RowPack<N>*>(&job.room(0, blockIdx.x));
    pitch_ = Offset{job.packs} * (is_on_chip ? 1 : static_cast<int>(gridDim.x));
  }

  static TEPHRA_DEVICE PassScalars<N>& scalars() { return *shared_memory<PassScalars<N>>(); }
  static TEPHRA_DEVICE RowPack<N>& kept(int i) {
    return reinterpret_cast<RowPack<N>*>(&scalars() + 1)[i];
  }
  static TEPHRA_DEVICE int slot(int own) { return blockIdx.x + own * gridDim.x; }

  TEPHRA_DEVICE int count() const { return count_; }
  TEPHRA_DEVICE RowPack<N>& pack(int i, int own) const { return packs_[i + own * pitch_]; }
  TEPHRA_DEVICE N& entry(Index row, int own) const {
    return reinterpret_cast<N*>(&pack(0, own))[row];
  }

 private:
  int count_;
  RowPack<N>* packs_;
  Offset pitch_;
};

}  // namespace tephra::magmablas::pivoted_qr
