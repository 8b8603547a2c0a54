// The warp that chooses the pivots of a pass. Each lane keeps the norm of one of its block's
// columns.
#pragma once

#include "magmablas/pivoted_qr/pass.cuh"

namespace tephra::magmablas::pivoted_qr {

struct alignas(16) Bid {
  TEPHRA_DEVICE bool beats(const Bid& other) const {
    return (key > other.key) | ((key == other.key) & (position < other.position));
  }

  // By a warp. It holds in one lane.
  TEPHRA_DEVICE bool is_best() const {
    return lane_index() ==
           warp_argmax({static_cast<unsigned>(key >> 32), static_cast<unsigned>(key), position});
  }

  std::uint64_t key = 0;  // stands for no column
  int position = 0;
  int is_spoiled = 0;
};

template <class N, bool KeepsReflector>
class Bidder {
 public:
  TEPHRA_DEVICE explicit Bidder(const PassJob<N>& job)
      : job_(job), columns_(job), shared_(columns_.scalars()) {
    if (lane_index() < columns_.count()) {
      position_ = job.column(columns_.slot(lane_index()));
      norm_ = job.norms(position_);
      measured_ = job.norms(position_, kMeasured);
      shrinkage_ = job.norms(position_, kShrinkage);
    }
    if (job.chosen != nullptr) {
      const int j = job.column(narrow(job.room.cols));
      outsider_ = {key(job.norms(j), job.norms(j, kShrinkage), j < job.fixed), j};
    }
  }

  // Its barriers match those of the Worker.
  TEPHRA_DEVICE void run() {
    int step = 0;
    for (; step < job_.steps; ++step) {
      auto* const bids = reinterpret_cast<WriteOnce<Bid>*>(job_.message(step + 1)) - gridDim.x;
      send(bids);
      sync_block();
      compare(bids);
      sync_block();
      const int pivot = shared_.pivot;
      if (pivot < 0) break;
      if (blockIdx.x == 0 && lane_index() == 0) job_.pivots[step] = job_.first + pivot;
      position_ = position_ == pivot ? kNowhere : after_swap(position_, step, pivot);
      downdate(step);
    }
    if (blockIdx.x == 0 && lane_index() == 0) *job_.taken = step;
    sync_block();
  }

 private:
  using R = RealOf<N>;

  static constexpr int kNowhere = -2;  // the position of a pivot, or of no column

  TEPHRA_DEVICE void send(WriteOnce<Bid>* bids) const {
    const bool is_live = position_ != kNowhere;
    const Bid bid{is_live ? key(norm_, shrinkage_, position_ < job_.fixed) : 0, position_,
                  is_spoiled(norm_, measured_)};
    if (!bid.is_best()) return;
    bids[blockIdx.x].store(bid);
    shared_.best = is_live ? lane_index() : -1;
    shared_.best_position = position_;
    shared_.best_scale = normalizer(norm_);
  }

  // Places past the last repeat it, so that no branch comes between the loads.
  TEPHRA_DEVICE void compare(const WriteOnce<Bid>* bids) const {
    constexpr int kEach = kMostBlocks / kWarpSize;
    const int last = static_cast<int>(gridDim.x) - 1;
    Bid all[kEach];
    pause(kBidPause);
    for (bool has_all = false; !__all_sync(~0U, has_all);) {
      has_all = true;
#pragma unroll
      for (int i = 0; i < kEach; ++i)
        has_all &= bids[min(lane_index() + i * kWarpSize, last)].load(all[i]);
    }
    Bid best = all[0];
#pragma unroll
    for (int i = 1; i < kEach; ++i) best = all[i].beats(best) ? all[i] : best;
    const bool is_sure = (best.is_spoiled == 0) & best.beats(outsider_);
    if (best.is_best()) shared_.pivot = is_sure ? best.position : -1;
  }

  TEPHRA_DEVICE void downdate(int step) {
    const ShareOf<R> share_of(norm_);
    RowPack<N> tau;
    pause(kReflectorPause);
    while (!job_.message(step)[job_.packs].load(tau)) {
    }
    sync_block();
    if (position_ == kNowhere) return;
    const int own = lane_index();
    const N top = columns_.entry(step, own);
    const N product = tree_reduce<kMostWarps - 1>(shared_.products, kMostWarps, own, Sum{});
    const N weight = shared_.weights[own] = -(conjugated(tau.rows[0]) * product);
    norm_ = downdated(norm_, measured_, share_of(top + weight));
  }

  const PassJob<N>& job_;
  BlockColumns<N, KeepsReflector> columns_;
  PassScalars<N>& shared_;
  int position_ = kNowhere;
  R norm_ = 0;
  R measured_ = 0;
  R shrinkage_ = 0;
  Bid outsider_;
};

}  // namespace tephra::magmablas::pivoted_qr
