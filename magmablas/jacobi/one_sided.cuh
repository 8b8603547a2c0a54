// One-sided Jacobi: a team of threads rotates pairs of columns of a tall matrix W until all are
// orthogonal. A few lanes take each pair, and the pairs of a step have no column in common. A block
// is one team, or one warp of teams whose matrices have one shape; all its threads make every call.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/device/grid.cuh"
#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {

// A team's storage. Each column of W is followed by that of the product of the rotations, if that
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

// `Offset` can count the entries of the storage.
template <class N, class Offset>
class OneSidedJacobi {
 public:
  using R = RealOf<N>;

  TEPHRA_DEVICE OneSidedJacobi(const JacobiLayout& layout, int rows, int cols, N* storage)
      : rows_(rows),
        height_(rows_ + (layout.accumulates ? cols : 0)),
        ld_(static_cast<Offset>(layout.ld)),
        cols_(cols),
        team_(layout.team),
        lanes_(layout.lanes),
        thread_(static_cast<int>(threadIdx.x) % team_),
        w_(storage),
        products_(storage + ld_ * cols),
        norms_(reinterpret_cast<R*>(products_ + cols)),
        ranks_(reinterpret_cast<int*>(products_ + 2 * cols)) {}

  TEPHRA_DEVICE N& w(Offset row, Offset col) const { return w_[row + col * ld_]; }
  TEPHRA_DEVICE N& rotations(Offset row, Offset col) const { return w(rows_ + row, col); }

  // Of a column, after `normalize`. Its rank is its place in a stable descending order.
  TEPHRA_DEVICE R value(Offset col) const { return -norms_[col] * inverse_of_power(scale_); }
  TEPHRA_DEVICE int rank(Offset col) const { return ranks_[col]; }

  template <class Visit>
  TEPHRA_DEVICE void for_entries(Offset rows, Offset cols, Visit visit) const {
    for (Offset at = thread_; at < rows * cols; at += team_) visit(at % rows, at / rows);
  }

  // Follows the filling of W. Returns whether that is finite; if not, it now stands as zero.
  TEPHRA_DEVICE bool prepare() {
    __syncthreads();
    unsigned largest = 0;
    unsigned smallest = ~0U;
    for_entries(rows_, cols_, [&](Offset i, Offset j) {
      const unsigned word = size_word(w(i, j));
      largest = max(largest, word);
      if (word != 0) smallest = min(smallest, word);
    });
    largest = team_reduce(largest, [](unsigned x, unsigned y) { return max(x, y); });
    smallest =
        min(largest, team_reduce(smallest, [](unsigned x, unsigned y) { return min(x, y); }));
    const bool is_finite = isfinite(from_high_word<R>(largest));
    scale_ = is_finite ? column_scale(from_high_word<R>(largest)) : 1;
    largest_ = is_finite ? from_high_word<R>(largest) * scale_ : 0;
    neglect_beside(is_finite ? from_high_word<R>(smallest) * scale_ : 0);
    for_entries(rows_, cols_,
                [&](Offset i, Offset j) { w(i, j) = is_finite ? w(i, j) * scale_ : N{}; });
    for_entries(height_ - rows_, cols_,
                [&](Offset i, Offset j) { rotations(i, j) = from_real<N>(i == j ? 1 : 0); });
    __syncthreads();
    return is_finite;
  }

  // Returns whether it converged. A team that has does nothing more, so its neighbours in the warp
  // cannot change its result.
  TEPHRA_DEVICE bool iterate() {
    R tolerance = (4 + sqrt(static_cast<R>(rows_))) * kRoundoff;
    bool is_active = true;
    for (int count = 0; count < kMaxSweeps && __any_sync(~0U, is_active); ++count) {
      if (count == kPatience && is_active) {
        neglect_beside(largest_);
        tolerance += static_cast<R>(rows_) / static_cast<R>(lanes_) * kRoundoff;
      }
      const unsigned seen =
          team_reduce(sweep(is_active, tolerance), [](unsigned x, unsigned y) { return x | y; });
      is_active = seen == (kOblique | kLargeTurn);
    }
    return !is_active;
  }

  // Divides the columns by their norms, and makes the negligible ones zero.
  TEPHRA_DEVICE void normalize() const {
    for_columns([&](int j, Offset rows) {
      R squares = 0;
      for (Offset i = lane(); i < rows; i += lanes_) squares += squared_modulus(w(i, j));
      squares = warp_reduce(squares, Sum{}, lanes_);
      // The margin covers a column that the sweeps, with other roundings, took for negligible.
      const R norm = squares > 2 * negligible_ ? sqrt(squares) : 0;
      const R inverse = norm > 0 ? 1 / norm : 0;
      for (Offset i = lane(); i < rows; i += lanes_) w(i, j) = w(i, j) * inverse;
      if (rows > 0 && lane() == 0) norms_[j] = -norm;
    });
    for (int j = thread_; j < cols_; j += team_) ranks_[j] = count_before(norms_, cols_, j);
    __syncthreads();
  }

  // Replaces each zero column by a unit vector that is orthogonal to all others. It starts from the
  // axis that they cover least, of which a part of at least 1 / sqrt(rows) is left.
  TEPHRA_DEVICE void complete() const {
    for (int col = 0; col < cols_; ++col) {
      const Offset rows = norms_[col] == 0 ? rows_ : 0;
      if (!__any_sync(~0U, rows > 0)) continue;
      const Offset axis = least_covered_axis(rows);
      if (thread_ == 0 && rows > 0) w(axis, col) = from_real<N>(1);
      __syncthreads();
      project_out_others(col, rows);
      const R squares = team_reduce(project_out_others(col, rows), Sum{});
      for (Offset i = thread_; i < rows; i += team_) w(i, col) = w(i, col) * (1 / sqrt(squares));
      __syncthreads();
    }
  }

 private:
  static constexpr R kRoundoff = std::numeric_limits<R>::epsilon() / 2;

  // Steeply graded rows converge slowly. After this many sweeps, the iteration makes do with errors
  // that are small beside the norm, and with the worst rounding of its sums.
  static constexpr int kPatience = 30;
  static constexpr int kMaxSweeps = 200;  // ill-conditioned matrices of order 400 take about 50

  // What a sweep has met. Small turns alone leave cosines of the order of their squares.
  static constexpr unsigned kOblique = 1;
  static constexpr unsigned kLargeTurn = 2;

  TEPHRA_DEVICE int lane() const { return thread_ & (lanes_ - 1); }

  template <class Value, class Combine>
  TEPHRA_DEVICE Value team_reduce(Value value, Combine combine) const {
    if (team_ <= kWarpSize) return warp_reduce(value, combine, team_);
    return block_reduce(value, combine, shared_memory<Value>());
  }

  // Calls visit(column, its rows) by a group of lanes. Those past the last column get no rows.
  template <class Visit>
  TEPHRA_DEVICE void for_columns(Visit visit) const {
    for (int first = 0; first < cols_; first += team_ / lanes_) {
      const int col = first + thread_ / lanes_;
      visit(col, col < cols_ ? rows_ : 0);
    }
    __syncthreads();
  }

  // A column that is a rounding error beside the smallest entry means that no scaling of the rows
  // or of the columns makes W well conditioned. It could go on shrinking for ever.
  TEPHRA_DEVICE void neglect_beside(R entry) {
    negligible_ =
        fmax(squared_modulus(entry * kRoundoff), std::numeric_limits<R>::min() / kRoundoff);
  }

  // A round-robin tournament. With an odd number of columns, one rests at each step.
  TEPHRA_DEVICE unsigned sweep(bool is_active, R tolerance) const {
    const int circle = (cols_ - 1) | 1;
    const int first_pair = cols_ % 2;
    const int groups = team_ / lanes_;
    const int group = thread_ / lanes_;
    unsigned seen = 0;
    for (int step = 0; step < circle; ++step) {
      for (int first = first_pair; 2 * first < circle; first += groups) {
        const int pair = first + group;
        const bool is_present = is_active && 2 * pair < circle;
        const int p = step + pair - (step + pair < circle ? 0 : circle);
        const int q = pair == 0 ? circle : step - pair + (step < pair ? circle : 0);
        seen |= rotate(&w(0, is_present ? p : 0), &w(0, is_present ? q : 0), is_present ? rows_ : 0,
                       tolerance);
      }
      __syncthreads();
    }
    return seen;
  }

  TEPHRA_DEVICE unsigned rotate(N* __restrict__ x, N* __restrict__ y, Offset rows,
                                R tolerance) const {
    R xx = 0;
    R yy = 0;
    N xy{};
#pragma unroll 4
    for (Offset i = lane(); i < rows; i += lanes_) {
      xx += squared_modulus(x[i]);
      yy += squared_modulus(y[i]);
      xy = multiply_add(conjugated(x[i]), y[i], xy);
    }
    xx = warp_reduce(xx, Sum{}, lanes_);
    yy = warp_reduce(yy, Sum{}, lanes_);
    xy = warp_reduce(xy, Sum{}, lanes_);
    if (fmin(xx, yy) <= negligible_) return 0;
    const R oblique = squared_modulus(xy * rough_reciprocal_root(xx) * rough_reciprocal_root(yy));
    if (oblique <= kRoundoff * kRoundoff) return 0;

    const R scale = normalizer(fmax(xx, yy));
    const R gap = (yy - xx) * scale / 2;
    xy = xy * scale;
    const R root = moderate_root(fma(gap, gap, squared_modulus(xy))).value;
    const N tangent = xy * moderate_reciprocal(gap + copysign(root, gap));
    const R cosine = moderate_reciprocal_root(1 + squared_modulus(tangent));
    const N sine = tangent * cosine;
    // A cosine that rounds to 1 would lengthen the columns with every small turn.
    const R shrink = -squared_modulus(sine) * moderate_reciprocal(1 + cosine);
#pragma unroll 4
    for (Offset i = lane(); i < height_; i += lanes_) {
      const N left = x[i];
      const N right = y[i];
      x[i] = left + multiply_add(-conjugated(sine), right, left * shrink);
      y[i] = right + multiply_add(sine, left, right * shrink);
    }
    return (oblique > tolerance * tolerance ? kOblique : 0) |
           (fmax(oblique, squared_modulus(sine)) * cols_ > kRoundoff ? kLargeTurn : 0);
  }

  TEPHRA_DEVICE Offset least_covered_axis(Offset rows) const {
    R least = 2;
    Offset axis = 0;
    for (Offset i = thread_; i < rows; i += team_) {
      R cover = 0;
      for (int j = 0; j < cols_; ++j) cover += squared_modulus(w(i, j));
      if (cover < least) axis = i;
      least = fmin(least, cover);
    }
    const bool has_least = least == -team_reduce(-least, Largest{});
    return team_reduce(static_cast<int>(has_least ? axis : 0),
                       [](int x, int y) { return max(x, y); });
  }

  // Returns this thread's part of the squares that are left.
  TEPHRA_DEVICE R project_out_others(int col, Offset rows) const {
    for_columns([&](int j, Offset present) {
      N product{};
      for (Offset i = lane(); j != col && i < min(rows, present); i += lanes_) {
        product = multiply_add(conjugated(w(i, j)), w(i, col), product);
      }
      product = warp_reduce(product, Sum{}, lanes_);
      if (present > 0 && lane() == 0) products_[j] = -product;
    });
    R squares = 0;
    for (Offset i = thread_; i < rows; i += team_) {
      N entry = w(i, col);
      for (int j = 0; j < cols_; ++j) entry = multiply_add(w(i, j), products_[j], entry);
      squares += squared_modulus(w(i, col) = entry);
    }
    __syncthreads();
    return squares;
  }

  Offset rows_;
  Offset height_;
  Offset ld_;
  int cols_;
  int team_;
  int lanes_;
  int thread_;
  N* w_;
  N* products_;
  R* norms_;  // negated, so that they sort in descending order
  int* ranks_;
  R scale_ = 1;
  R largest_ = 0;
  R negligible_ = 0;  // a squared norm
};

}  // namespace tephra::magmablas
