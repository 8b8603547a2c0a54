// Bulge chasing, from a band to a tridiagonal matrix, in one launch. A warp takes the same step of
// every sweep, and keeps that step's two squares of the band: the one on the diagonal and the one
// to its left. From one sweep to the next they move by a row and a column, so rows and columns are
// numbered modulo 32 and only one of each is replaced. A warp passes its reflector to the next one,
// and the row that leaves its squares to the one before.
//
// If the card cannot hold a warp for each step, a warp takes several, with the squares in global
// memory.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/eigen/band_sum.cuh"
#include "magmablas/eigen/eigen.hpp"
#include "magmablas/eigen/magnitudes.cuh"

namespace tephra::magmablas {
namespace {

static_assert(kBand == kWarpSize);

// By columns.
template <class N>
struct BandSquares {
  N left[kBand][kBand + 1];
  N diagonal[kBand][kBand + 1];
};

template <class N>
struct alignas(16) ChaseVectors {
  N incoming[kBand];  // the reflector of the step before
  N products[kBand];
  N own[kBand];
};

// What a step sends in one sweep. A warp is at most one sweep ahead of its neighbours.
template <class N>
struct alignas(128) ChaseMessages {
  Tagged<N> reflector[kBand];  // with tau in place of its 1
  Tagged<N> row[kBand];        // with the diagonal entry in place of beta
  Tagged<RealOf<N>> beta;
};

template <class N>
struct ChaseJob {
  Uplo uplo;
  int width;
  Matrix<const N> a;
  RealOf<N>* d;
  RealOf<N>* e;
  Matrix<N> tiles;
  ChaseMessages<N> (*messages)[2];
  BandSquares<N>* spill;  // null if they are in shared memory
  int steps_per_warp;
};

// One step of one sweep. A lane takes the row, or the column, of its own number.
template <class N>
class ChaseStep {
 public:
  TEPHRA_DEVICE ChaseStep(const ChaseJob<N>& job, BandSquares<N>& squares, int sweep, int step)
      : job_(job),
        squares_(squares),
        vectors_(*shared_memory<ChaseVectors<N>>()),
        sweep_(sweep),
        step_(step),
        lane_(threadIdx.x),
        first_(sweep % kBand),
        last_((sweep - 1) % kBand),
        has_new_row_(sweep > 1 && sweep - 1 + (step + 1) * kBand < job.a.rows) {}

  TEPHRA_DEVICE void run() {
    if (sweep_ == 1) load();
    make_own_reflector(step_ == 0 ? first_column() : reflect_from_right());
    const N top_row = step_ == 0 ? N{} : reflect_from_left();
    reflect_diagonal(top_row);
    squares_.left[lane_][first_] = N{};
    if (lane_ != first_) squares_.left[first_][lane_] = squares_.diagonal[first_][lane_];
    __syncwarp();
  }

 private:
  using R = RealOf<N>;

  TEPHRA_DEVICE ChaseMessages<N>& messages(int step, int sweep) const {
    return job_.messages[step][sweep % 2];
  }
  TEPHRA_DEVICE int place(int number) const { return (number - first_) & (kBand - 1); }

  TEPHRA_DEVICE void load() const {
    const int top = 1 + step_ * kBand;
    const int row = top + place(lane_);
    const auto given = [&](int col) {
      const bool is_inside =
          col >= 0 && max(row, col) < job_.a.rows && abs(row - col) <= job_.width;
      return is_inside ? hermitian_entry(job_.uplo, job_.a, row, col) : N{};
    };
#pragma unroll 4
    for (int j = 0; j < kBand; ++j) {
      squares_.left[j][lane_] = given(top - kBand + place(j));
      squares_.diagonal[j][lane_] = given(top + place(j));
    }
    if (step_ == 0 && lane_ == 0) job_.d[0] = real_part(job_.a(0, 0));
    __syncwarp();
  }

  // The first step clears the column that has just left the diagonal square.
  TEPHRA_DEVICE N first_column() const {
    R beta = 0;
    while (has_new_row_ && !messages(1, sweep_ - 1).beta.load(beta, sweep_ - 1)) {
    }
    return has_new_row_ && lane_ == last_ ? from_real<N>(beta) : squares_.left[last_][lane_];
  }

  // Finds the products for the left square's update by the step before, and returns its first
  // column after that update.
  TEPHRA_DEVICE N reflect_from_right() {
    N row[kBand];
#pragma unroll
    for (int j = 0; j < kBand; ++j) row[j] = squares_.left[j][lane_];
    const N head = squares_.left[first_][lane_];
    R beta = 0;
    for (bool arrived = false; !arrived;) {
      arrived = messages(step_ - 1, sweep_).reflector[lane_].load(incoming_, sweep_);
      if (has_new_row_) arrived &= messages(step_ + 1, sweep_ - 1).beta.load(beta, sweep_ - 1);
    }
    const N tau = from_lane(incoming_, first_);
    if (lane_ == first_) incoming_ = from_real<N>(1);
    vectors_.incoming[lane_] = incoming_;
    __syncwarp();
    N product = sum_over_band<N>(
        [&](int j, N sum) { return multiply_add(row[j], vectors_.incoming[j], sum); });
    if (has_new_row_ && lane_ == last_) {
      squares_.left[last_][last_] = from_real<N>(beta);
      product = incoming_ * beta;
    }
    product = product * tau;
    vectors_.products[lane_] = product;
    return head - product;
  }

  TEPHRA_DEVICE void make_own_reflector(N column) {
    const bool is_first = lane_ == first_;
    N below[1] = {is_first ? N{} : column};
    const Reflector<N> reflector = group_reflector(from_lane(column, first_), below, kWarpSize);
    tau_ = reflector.tau;
    own_ = is_first ? from_real<N>(1) : below[0];
    messages(step_, sweep_).reflector[lane_].store(is_first ? tau_ : own_, sweep_);
    if (is_first) messages(step_, sweep_).beta.store(reflector.beta, sweep_);
    if (is_first && step_ == 0) job_.e[sweep_ - 1] = reflector.beta;
    vectors_.own[lane_] = own_;
    __syncwarp();
    if (job_.tiles.data == nullptr) return;
    N* const tile = &job_.tiles(0, ChaseTiles(job_.a.rows).tile(sweep_ / kBand, step_));
    tile[ChaseTiles::vector_at(sweep_) + place(lane_)] = own_;
    if (is_first) tile[ChaseTiles::tau_at(sweep_)] = tau_;
  }

  // Applies both reflectors to the left square, and returns its first row.
  TEPHRA_DEVICE N reflect_from_left() const {
    const N right = -conjugated(incoming_);
    const N top = multiply_add(vectors_.products[first_], right, squares_.left[lane_][first_]);
    N column[kBand];
    const N left = -conjugated(tau_) * sum_over_band<N>([&](int i, N sum) {
      column[i] = multiply_add(vectors_.products[i], right, squares_.left[lane_][i]);
      return multiply_add(conjugated(vectors_.own[i]), column[i], sum);
    });
#pragma unroll
    for (int i = 0; i < kBand; ++i) column[i] = multiply_add(vectors_.own[i], left, column[i]);
#pragma unroll
    for (int i = 0; i < kBand; ++i) squares_.left[lane_][i] = column[i];
    return top + left;
  }

  // D <- D - u w' - w u', for this step's reflector u.
  TEPHRA_DEVICE void reflect_diagonal(N top_row) const {
    N new_row{};
    while (has_new_row_ && !messages(step_ + 1, sweep_ - 1).row[lane_].load(new_row, sweep_ - 1)) {
    }
    if (sweep_ > 1) {
      squares_.diagonal[lane_][last_] = new_row;
      squares_.diagonal[last_][lane_] = conjugated(new_row);
    }
    __syncwarp();
    const R corner = real_part(squares_.diagonal[first_][first_]);
    N row[kBand];
    const N product = tau_ * sum_over_band<N>([&](int j, N sum) {
                        row[j] = squares_.diagonal[j][lane_];
                        return multiply_add(row[j], vectors_.own[j], sum);
                      });
    const N dot = warp_reduce(conjugated(product) * own_, Sum{});
    const N w = multiply_add(tau_ * dot * R{-0.5}, own_, product);
    const R diagonal = corner - 2 * real_part(w);
    messages(step_, sweep_)
        .row[lane_]
        .store(lane_ == first_ ? from_real<N>(diagonal) : top_row, sweep_);
    if (lane_ == first_ && step_ == 0) job_.d[sweep_] = diagonal;
    vectors_.incoming[lane_] = w;
    __syncwarp();
#pragma unroll
    for (int j = 0; j < kBand; ++j) {
      row[j] = multiply_add(-own_, conjugated(vectors_.incoming[j]),
                            multiply_add(-w, conjugated(vectors_.own[j]), row[j]));
    }
#pragma unroll
    for (int j = 0; j < kBand; ++j) squares_.diagonal[j][lane_] = row[j];
  }

  const ChaseJob<N>& job_;
  BandSquares<N>& squares_;
  ChaseVectors<N>& vectors_;
  int sweep_;
  int step_;
  int lane_;
  int first_;  // the numbers of the squares' first and last row
  int last_;
  bool has_new_row_;
  N incoming_{};
  N own_{};
  N tau_{};
};

template <class N>
__global__ void __launch_bounds__(kWarpSize) chase_kernel(const __grid_constant__ ChaseJob<N> job) {
  const int order = static_cast<int>(job.a.rows);
  const int first = blockIdx.x * job.steps_per_warp;
  auto* const own = reinterpret_cast<BandSquares<N>*>(shared_memory<ChaseVectors<N>>() + 1);
  for (int sweep = 1; sweep + first * kBand < order; ++sweep) {
    for (int step = first; step < first + job.steps_per_warp && sweep + step * kBand < order;
         ++step) {
      ChaseStep<N>(job, job.spill != nullptr ? job.spill[step] : *own, sweep, step).run();
    }
  }
}

}  // namespace

template <Scalar T>
Index chase_bytes(Index order) {
  using N = Number<T>;
  return ChaseTiles(order).steps * Index{2 * sizeof(ChaseMessages<N>) + sizeof(BandSquares<N>)};
}

template <Scalar T>
void chase(Stream& stream, Uplo uplo, Index width, DeviceView<const T> a, Tridiagonals<Real<T>> t,
           DeviceView<T> tiles, Bytes work) {
  using N = Number<T>;
  const int steps = ChaseTiles(a.rows()).steps;
  auto* const messages = reinterpret_cast<ChaseMessages<N>(*)[2]>(work.data());
  stream.clear(messages, steps * sizeof(*messages));
  ChaseJob<N> job{uplo,       narrow(width), to_matrix(a),
                  t.d.data(), t.e.data(),    to_matrix(tiles.empty() ? DeviceView<T>() : tiles),
                  messages,   nullptr,       1};
  for (;;) {
    const Index warps = ceil_div(steps, job.steps_per_warp);
    const bool spills = job.spill != nullptr;
    const Shape shape{warps, kWarpSize,
                      sizeof(ChaseVectors<N>) + (spills ? 0 : sizeof(BandSquares<N>)),
                      warps > 1 ? SyncScope::grid : SyncScope::none, false};
    if (try_launch<chase_kernel<N>>("bulge chasing", stream, shape, job)) return;
    job.spill = reinterpret_cast<BandSquares<N>*>(messages + steps);
    if (spills) job.steps_per_warp *= 2;
  }
}

#define TEPHRA_INSTANTIATE(T)                                                           \
  template Index chase_bytes<T>(Index);                                                 \
  template void chase(Stream&, Uplo, Index, DeviceView<const T>, Tridiagonals<Real<T>>, \
                      DeviceView<T>, Bytes);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
