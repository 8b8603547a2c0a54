// One-sided Jacobi: a team of threads rotates pairs of columns of a tall matrix W until all are
// orthogonal. A few lanes take each pair, and the pairs of a step have no column in common. A block
// is one team, or one warp of teams whose matrices have one shape; all its threads make every call.
#pragma once

#include "magmablas/device/grid.cuh"
#include "magmablas/device/pack.cuh"
#include "magmablas/eigen/magnitudes.cuh"
#include "magmablas/jacobi/layout.cuh"
#include "magmablas/jacobi/turn.cuh"

namespace tephra::magmablas {

// `Offset` can count the entries of the storage. With `Holds`, the layout must be padded, and
// have a group for each pair and at most kJacobiHeldRows rows for a lane.
template <class N, class Offset, bool Holds = false>
class OneSidedJacobi {
 public:
  using R = RealOf<N>;

  TEPHRA_DEVICE OneSidedJacobi(const JacobiLayout& layout, int rows, int cols, N* storage)
      : rows_(rows),
        top_(Holds ? narrow(round_up(rows, layout.lanes * RowPack<N>::kRows)) : rows),
        height_(top_ + (layout.accumulates ? cols : 0)),
        ld_(static_cast<Offset>(layout.ld)),
        cols_(cols),
        team_(layout.team),
        lanes_(layout.lanes),
        thread_(static_cast<int>(threadIdx.x) % team_),
        w_(storage),
        products_(storage + ld_ * (Holds ? cols | 1 : cols)),
        norms_(reinterpret_cast<R*>(products_ + cols)),
        ranks_(reinterpret_cast<int*>(products_ + 2 * cols)) {
    if constexpr (Holds) {
      for (N* entry = w_ + thread_; entry < products_; entry += team_) *entry = N{};
      __syncthreads();
    }
  }

  TEPHRA_DEVICE N& w(Offset row, Offset col) const { return w_[row + col * ld_]; }
  TEPHRA_DEVICE N& rotations(Offset row, Offset col) const { return w(top_ + row, col); }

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
    for_entries(height_ - top_, cols_,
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
      const unsigned seen = team_reduce(
          Holds ? sweep_in_registers(is_active, tolerance) : sweep(is_active, tolerance),
          [](unsigned x, unsigned y) { return x | y; });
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
  static constexpr R kRoundoff = JacobiTurn<N>::kRoundoff;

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
    JacobiTurn<N> turn;
#pragma unroll 4
    for (Offset i = lane(); i < rows; i += lanes_) turn.add_row(x[i], y[i]);
    if (!turn.plan(lanes_, negligible_)) return 0;
#pragma unroll 4
    for (Offset i = lane(); i < height_; i += lanes_) turn.apply(x[i], y[i]);
    return kind_of(turn, tolerance);
  }

  TEPHRA_DEVICE unsigned kind_of(const JacobiTurn<N>& turn, R tolerance) const {
    return (turn.obliquity() > tolerance * tolerance ? kOblique : 0) |
           (fmax(turn.obliquity(), turn.size()) * cols_ > kRoundoff ? kLargeTurn : 0);
  }

  static constexpr int kHeldPacks = kJacobiHeldRows<N> / RowPack<N>::kRows;

  // A lane's rows of a column of W, and of the rotations.
  struct HeldColumn {
    int index;
    RowPack<N> parts[2][kHeldPacks] = {};
  };

  // Step s pairs the columns whose numbers sum to s, modulo an odd number. A group then changes
  // only one of its two from step to step, which more than halves the traffic in shared memory.
  TEPHRA_DEVICE unsigned sweep_in_registers(bool is_active, R tolerance) const {
    const int circle = cols_ | 1;
    const int pair = thread_ / lanes_ + 1;
    const bool is_present = is_active && 2 * pair < circle;
    const int line = lanes_ * RowPack<N>::kRows;
    const auto move = [&](HeldColumn& held, bool stores) {
      if (!is_present) return;
#pragma unroll
      for (int part = 0; part < 2; ++part) {
        auto* const packs = reinterpret_cast<RowPack<N>*>(&w(part * top_, held.index)) + lane();
#pragma unroll
        for (int i = 0; i < kHeldPacks; ++i) {
          if (i * line >= (part == 0 ? top_ : height_ - top_)) continue;
          if (stores) packs[i * lanes_] = held.parts[part][i];
          if (!stores) held.parts[part][i] = packs[i * lanes_];
        }
      }
    };
    unsigned seen = 0;
    const auto step = [&](HeldColumn& staying, HeldColumn& leaving, bool is_last) {
      const auto for_rows = [&](int part, auto visit) {
#pragma unroll
        for (int i = 0; i < kJacobiHeldRows<N>; ++i) {
          visit(staying.parts[part][i % kHeldPacks].rows[i / kHeldPacks],
                leaving.parts[part][i % kHeldPacks].rows[i / kHeldPacks]);
        }
      };
      JacobiTurn<N> turn;
      for_rows(0, [&](N x, N y) { turn.add_row(x, y); });
      if (turn.plan(lanes_, negligible_)) {
        seen |= kind_of(turn, tolerance);
        const auto apply = [&](N& x, N& y) { turn.apply(x, y); };
        for_rows(0, apply);
        if (height_ > top_) for_rows(1, apply);
      }
      move(leaving, true);
      if (is_last) move(staying, true);
      __syncthreads();
      leaving.index = leaving.index + 1 < circle ? leaving.index + 1 : 0;
      if (!is_last) move(leaving, false);
    };
    HeldColumn x{pair};
    HeldColumn y{circle - pair};
    move(x, false);
    move(y, false);
    for (int sum = 0; sum < circle; sum += 2) {
      step(x, y, sum + 1 == circle);
      if (sum + 1 < circle) step(y, x, false);
    }
    return seen;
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
  Offset top_;  // of the rotations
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
