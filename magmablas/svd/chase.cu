// Bulge chasing, from an upper band to a bidiagonal, in one launch. Step k of sweep s has the kBand
// columns from s + k kBand: their square on the diagonal, and the square above that. With the upper
// squares transposed, all form a chain in which each does the same. It applies the reflector of the
// square before it to its rows, and clears its first column with a reflector for the square after.
//
// A block takes the same step of every sweep, with a warp for each square. From one sweep to the
// next a square moves by a row and a column, so those are numbered modulo 32. Its first row becomes
// the last column of the square before, and its beta the last corner of the one before that.
//
// If the card cannot hold a block for each step, a block takes several, with the squares in global
// memory.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/eigen/band_sum.cuh"
#include "magmablas/eigen/magnitudes.cuh"
#include "magmablas/svd/bidiagonalization.hpp"

namespace tephra::magmablas {
namespace bidiagonal_chasing {

constexpr int kThreads = 2 * kWarpSize;
static_assert(kBand == kWarpSize);

template <class N>
struct Squares {
  N entries[2][kBand][kBand + 1];  // by columns, without the last one
  N handed_up[kBand];              // the first row of the diagonal square
};

template <class N>
struct alignas(16) Vectors {
  N reflectors[3][kBand];  // of the step before, and of the two squares
  N products[2][kBand];
  N upper_tau;
};

// What a step sends to its neighbours. Each is answered before it is sent again.
template <class N>
struct alignas(128) Messages {
  Tagged<N> reflector[kBand];  // of the diagonal square, with tau in place of its 1
  Tagged<N> row[kBand];        // of the upper square, with the other's beta in place of its own
  Tagged<N> beta;              // of the upper square
};

template <class N>
struct Job {
  int width;
  Matrix<const N> a;
  RealOf<N>* d;
  RealOf<N>* e;
  BothSides<Matrix<N>> tiles;
  Messages<N>* messages;
  Squares<N>* spill;
  int steps_per_block;
};

// One square in one sweep. A lane takes the row, or the column, of its own number.
template <class N>
class Square {
 public:
  TEPHRA_DEVICE Square(const Job<N>& job, Squares<N>& squares, int which, int sweep, int step)
      : job_(job),
        squares_(squares),
        vectors_(*shared_memory<Vectors<N>>()),
        entries_(squares.entries[which]),
        which_(which),
        sweep_(sweep),
        step_(step),
        lane_(lane_index()),
        first_(sweep % kBand),
        last_((sweep - 1) % kBand) {}

  TEPHRA_DEVICE void run() {
    if (sweep_ == 1) load();
    make_own_reflector(reflect_rows());
    if (is_upper()) sync_block();
    reflect_columns();
    keep_reflector();
    sync_block();
  }

 private:
  TEPHRA_DEVICE bool is_upper() const { return which_ == 0; }
  TEPHRA_DEVICE bool starts_chain() const { return is_upper() && step_ == 0; }
  TEPHRA_DEVICE int place(int number) const { return (number - first_) & (kBand - 1); }
  TEPHRA_DEVICE N* incoming() const { return vectors_.reflectors[which_]; }
  TEPHRA_DEVICE N* own() const { return vectors_.reflectors[which_ + 1]; }

  TEPHRA_DEVICE void load() {
    const int left = 1 + step_ * kBand;
#pragma unroll 4
    for (int j = 0; j < kBand; ++j) {
      const int row = is_upper() ? left - kBand + place(j) : left + place(lane_);
      const int col = left + place(is_upper() ? lane_ : j);
      const bool is_inside = row >= 0 && row <= col && col - row <= job_.width && col < job_.a.rows;
      const N entry = is_inside ? job_.a(row, col) : N{};
      entries_[j][lane_] = j == last_ ? N{} : entry;
      if (j == last_) newest_ = entry;
    }
    if (starts_chain() && lane_ == 0) job_.d[0] = real_part(job_.a(0, 0));
  }

  // Waits for the last column and for the reflector of the square before, and returns its tau.
  TEPHRA_DEVICE N receive() {
    const bool has_next = sweep_ > 1 && sweep_ - 1 + (step_ + 1) * kBand < job_.a.rows;
    const bool has_previous = is_upper() && step_ > 0;
    const Messages<N>* const messages = job_.messages + step_;
    const Tagged<N>& answer = is_upper() ? messages[1].beta : messages[1].row[lane_];
    N answered{};
    N entry{};
    for (bool arrived = false; !arrived;) {
      arrived = !has_previous || messages[-1].reflector[lane_].load(entry, sweep_);
      if (has_next) arrived &= answer.load(answered, sweep_ - 1);
    }
    if (sweep_ > 1) newest_ = is_upper() && lane_ != last_ ? squares_.handed_up[lane_] : answered;
    entries_[last_][lane_] = newest_;
    if (!is_upper()) {
      sync_block();
      return vectors_.upper_tau;
    }
    incoming()[lane_] = lane_ == first_ ? from_real<N>(1) : entry;
    __syncwarp();
    return from_lane(entry, first_);
  }

  // Finds the products for the incoming reflector, and returns the first column after it.
  TEPHRA_DEVICE N reflect_rows() {
    N row[kBand];
#pragma unroll
    for (int j = 0; j < kBand; ++j) row[j] = entries_[j][lane_];
    const N head = entries_[first_][lane_];
    const N tau = receive();
    const N* const v = incoming();
    const N sum =
        sum_over_band<N>([&](int j, N sum) { return multiply_add(row[j], conjugated(v[j]), sum); });
    const N product = conjugated(tau) * multiply_add(newest_, conjugated(v[last_]), sum);
    vectors_.products[which_][lane_] = product;
    return starts_chain() ? newest_ : head - product;
  }

  TEPHRA_DEVICE void make_own_reflector(N column) {
    const bool is_first = lane_ == first_;
    N below[1] = {is_first ? N{} : column};
    const Reflector<N> reflector = group_reflector(from_lane(column, first_), below, kWarpSize);
    tau_ = reflector.tau;
    Messages<N>& sent = job_.messages[step_];
    if (is_first)
      (is_upper() ? sent.beta : sent.row[lane_]).store(from_real<N>(reflector.beta), sweep_);
    if (!is_upper()) sent.reflector[lane_].store(is_first ? tau_ : below[0], sweep_);
    own()[lane_] = is_first ? from_real<N>(1) : below[0];
    if (is_first && is_upper()) vectors_.upper_tau = tau_;
    if (is_first && step_ == 0)
      *(is_upper() ? job_.e + sweep_ - 1 : job_.d + sweep_) = reflector.beta;
    __syncwarp();
  }

  // Applies both reflectors, and hands the first row on.
  TEPHRA_DEVICE void reflect_columns() const {
    const N* const products = vectors_.products[which_];
    const N* const v = own();
    const N right = -incoming()[lane_];
    const N top = multiply_add(products[first_], right, entries_[lane_][first_]);
    N column[kBand];
    const N left = -conjugated(tau_) * sum_over_band<N>([&](int i, N sum) {
      column[i] = multiply_add(products[i], right, entries_[lane_][i]);
      return multiply_add(conjugated(v[i]), column[i], sum);
    });
    if (!is_upper()) squares_.handed_up[lane_] = top + left;
    if (is_upper() && lane_ != first_) job_.messages[step_].row[lane_].store(top + left, sweep_);
#pragma unroll
    for (int i = 0; i < kBand; ++i) column[i] = multiply_add(v[i], left, column[i]);
#pragma unroll
    for (int i = 0; i < kBand; ++i) entries_[lane_][i] = column[i];
    entries_[lane_][first_] = N{};
    __syncwarp();
    entries_[first_][lane_] = N{};
  }

  // A reflector of the transpose is the conjugate of the one that P has.
  TEPHRA_DEVICE void keep_reflector() const {
    const Matrix<N>& tiles = is_upper() ? job_.tiles.p : job_.tiles.q;
    if (tiles.cols == 0) return;
    N* const tile = &tiles(0, ChaseTiles(job_.a.rows).tile(sweep_ / kBand, step_));
    tile[ChaseTiles::vector_at(sweep_) + place(lane_)] = conj_if(is_upper(), own()[lane_]);
    if (lane_ == first_) tile[ChaseTiles::tau_at(sweep_)] = conj_if(is_upper(), tau_);
  }

  const Job<N>& job_;
  Squares<N>& squares_;
  Vectors<N>& vectors_;
  N (*entries_)[kBand + 1];
  int which_;
  int sweep_;
  int step_;
  int lane_;
  int first_;  // the numbers of the first and the last row
  int last_;
  N newest_{};  // of the last column
  N tau_{};
};

template <class N, bool Spills>
__global__ void __launch_bounds__(kThreads)
    bidiagonal_chase_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  const int order = static_cast<int>(job.a.rows);
  const int steps = Spills ? job.steps_per_block : 1;
  const int first = blockIdx.x * steps;
  const int which = uniform_warp_index();
  auto* const own = reinterpret_cast<Squares<N>*>(shared_memory<Vectors<N>>() + 1);
  for (int sweep = 1; sweep + first * kBand < order; ++sweep) {
    for (int step = first; step < first + steps && sweep + step * kBand < order; ++step)
      Square<N>(job, Spills ? job.spill[step] : *own, which, sweep, step).run();
  }
}

}  // namespace bidiagonal_chasing

template <Scalar T>
Index bidiagonal_chase_bytes(Index order) {
  using namespace bidiagonal_chasing;
  return ChaseTiles(order).steps * Index{sizeof(Messages<Number<T>>) + sizeof(Squares<Number<T>>)};
}

template <Scalar T>
void bidiagonal_chase(Stream& stream, Index width, DeviceView<const T> a, Bidiagonal<Real<T>> b,
                      BothSides<DeviceView<T>> tiles, DeviceView<std::byte> work) {
  namespace own = bidiagonal_chasing;
  using N = Number<T>;
  const int steps = ChaseTiles(a.rows()).steps;
  auto* const messages = reinterpret_cast<own::Messages<N>*>(work.data());
  stream.clear(messages, steps * sizeof(*messages));
  own::Job<N> job{narrow(width),
                  to_matrix(a),
                  b.d.data(),
                  b.e.data(),
                  {to_matrix(tiles.q), to_matrix(tiles.p)},
                  messages,
                  reinterpret_cast<own::Squares<N>*>(messages + steps),
                  1};
  const auto shape = [&](std::size_t squares) {
    const Index blocks = ceil_div(steps, job.steps_per_block);
    return Shape{blocks, own::kThreads, sizeof(own::Vectors<N>) + squares,
                 blocks > 1 ? SyncScope::grid : SyncScope::none, false};
  };
  constexpr const char* kName = "bidiagonal chase";
  if (try_launch<own::bidiagonal_chase_kernel<N, false>>(kName, stream,
                                                         shape(sizeof(own::Squares<N>)), job)) {
    return;
  }
  while (!try_launch<own::bidiagonal_chase_kernel<N, true>>(kName, stream, shape(0), job))
    job.steps_per_block *= 2;
}

#define TEPHRA_INSTANTIATE(T)                                                              \
  template Index bidiagonal_chase_bytes<T>(Index);                                         \
  template void bidiagonal_chase(Stream&, Index, DeviceView<const T>, Bidiagonal<Real<T>>, \
                                 BothSides<DeviceView<T>>, DeviceView<std::byte>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
