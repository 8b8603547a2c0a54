// The storage and the threads of a team of one-sided Jacobi.
#pragma once

#include "magmablas/batched/members.cuh"

namespace tephra::magmablas {

// The rows of a column that a lane can keep in registers.
template <class N>
inline constexpr int kJacobiHeldRows = sizeof(N) == 16 ? 4 : 8;

// Each column of W is followed by that of the product of the rotations, if that
// is accumulated. Odd multiples keep the pairs, and the teams, out of each other's banks.
struct JacobiLayout {
  static constexpr int kMaxTeam = 512;
  static constexpr int kSlotBytes = kMaxTeam / kWarpSize * sizeof(double);  // before the storage

  JacobiLayout(Index rows, Index cols, bool accumulates, int rows_per_lane, int least_team = 1)
      : accumulates(accumulates),
        lanes(batched::LinePosition::lanes_for(
            narrow(std::min<Index>(ceil_div(rows, rows_per_lane), kWarpSize)))),
        ld((ceil_div(rows + (accumulates ? cols : 0), lanes) | 1) * lanes) {
    const int wanted =
        narrow(std::clamp<Index>(cols / 2 * lanes, std::max(lanes, least_team), kMaxTeam));
    team =
        wanted < kWarpSize ? batched::LinePosition::lanes_for(wanted) : round_up(wanted, kWarpSize);
    entries = (ceil_div((ld + 3) * cols, team) | 1) * team;
  }

  // The same team, with columns padded so that lanes can move them `pack` entries at a time, and
  // with an odd number of them.
  JacobiLayout padded(Index rows, Index cols, int pack) const {
    JacobiLayout result = *this;
    const Index line = lanes * pack;
    result.ld = ((ceil_div(rows, line) + (accumulates ? ceil_div(cols, line) : 0)) | 1) * line;
    result.entries = (ceil_div((result.ld + 3) * (cols | 1), team * pack) | 1) * team * pack;
    return result;
  }

  int threads() const { return std::max(team, kWarpSize); }

  template <class N>
  std::size_t shared_bytes() const {
    return kSlotBytes + threads() / team * entries * sizeof(N);
  }

  bool accumulates;
  int lanes;  // for each pair
  Index ld;
  int team = 0;
  Index entries = 0;
};

template <class N>
TEPHRA_DEVICE N* shared_jacobi_storage(const JacobiLayout& layout) {
  return reinterpret_cast<N*>(shared_memory<std::byte>() + JacobiLayout::kSlotBytes) +
         static_cast<int>(threadIdx.x / layout.team * layout.entries);
}

}  // namespace tephra::magmablas
