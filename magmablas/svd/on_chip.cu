// The reduction to a bidiagonal in one launch, of a matrix that fits in the card's shared memory.
// The blocks form a square, and deal out both the rows and the columns.
//
// Even steps clear a column, and odd ones a row, which is the same on the transpose. So a step has
// `terms`, along its line x, and `results`, across it. One pass over a block's tile applies the
// last reflector and multiplies by x. Meanwhile one warp makes the reflector of x. The blocks with
// the same results exchange their products and the row of the pivot, from which each finds the
// next line for itself. All take their sums in one order, so their reflectors are the same.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/tagged.cuh"
#include "magmablas/eigen/magnitudes.cuh"
#include "magmablas/svd/bidiagonalization.hpp"

namespace tephra::magmablas {
namespace bidiagonal_tiles {

constexpr int kWorkers = 16;  // warps; one more makes the reflectors
constexpr int kThreads = (kWorkers + 1) * kWarpSize;
constexpr int kMaxSide = 11;  // of the square of blocks
constexpr int kMaxEdge = kWorkers / 2 * kWarpSize;
constexpr int kMaxSlices = 8;  // of the terms
constexpr int kAtOnce = 4;
constexpr Index kMostForOneBlock = Index{128} * 128;

// Polling a line of the L2 cache holds up the stores to it, so those get this many cycles.
constexpr unsigned kHeadStart = 400;

// Each block multiplies by its part of x times `scale`, a power of two that takes that near 1.
template <class N>
struct alignas(128) Message {
  Tagged<N> products[kMaxEdge];
  Tagged<N> pivot_row[kMaxEdge];  // this and alpha come from the block that has the pivot
  Tagged<RealOf<N>> scale;
  Tagged<RealOf<N>> squares;
  Tagged<N> alpha;
};

// A block is at most one step of the same kind ahead of the others.
constexpr int kStepsInFlight = 4;

template <class N>
struct Job {
  Matrix<N> a;
  RealOf<N>* d;
  RealOf<N>* e;
  BothSides<N*> tau;
  int side;
  int ld;  // of a tile. It is odd, so that neither rows nor columns meet in a bank.
  Message<N>* messages;
};

template <class N>
struct alignas(sizeof(N) == 4 ? 8 : 16) Term {
  N x;  // zero at the pivot
  N z;  // the last reflector takes the tile to tile - z v^T
};

template <class N>
struct alignas(16) Memory {
  Term<N> lines[2][kMaxEdge];
  N v[kMaxEdge];
  N sums[kWorkers * kWarpSize];
  unsigned size_words[kMaxEdge / kWarpSize];  // of each warp's part of x
  N weights[kMaxSide];                        // of each block's products, in v' times the matrix
  N alpha;
  Reflector<N> reflector;
  RealOf<N> prescale;
};

// A block's rows or its columns. Line `begin` is the first that is left.
struct Axis {
  int rank;
  int count;
  int stride;
  int begin = 0;
  int owner = 0;          // the rank that has the first of all that are left
  bool had_last = false;  // whether the one before that was this block's

  TEPHRA_DEVICE bool is_owner() const { return owner == rank; }

  TEPHRA_DEVICE void advance(int side) {
    had_last = is_owner();
    begin += had_last;
    owner = owner + 1 == side ? 0 : owner + 1;
  }
};

// For numbers up to kWorkers. It takes a fraction of the time of a division of integers.
TEPHRA_DEVICE int small_quotient(int x, int y) {
  return static_cast<int>((static_cast<float>(x) + 0.5F) * rough_reciprocal(static_cast<float>(y)));
}

template <class N>
class Bidiagonalizer {
 public:
  TEPHRA_DEVICE explicit Bidiagonalizer(const Job<N>& job)
      : job_(job),
        shared_(*shared_memory<Memory<N>>()),
        tile_(reinterpret_cast<N*>(&shared_ + 1)),
        warp_(uniform_warp_index()),
        terms_(rows()),
        results_(cols()) {}

  TEPHRA_DEVICE void run() {
    load();
    for (; step_ < 2 * job_.a.cols - 1; ++step_) {
      N products[kMaxSide] = {};
      N pivot_row{};
      if (warp_ == kWorkers) {
        reflect();
      } else {
        const int slices = pass();
        sync_warps(kWorkers);
        if (own_result() < results_.count) exchange(slices, products, pivot_row);
      }
      __syncthreads();
      if (warp_ < kWorkers / 2) {
        find_next_line(products, pivot_row);
      } else {
        keep_vector();
      }
      terms_.advance(job_.side);
      const Axis done = terms_;
      terms_ = results_;
      results_ = done;
      __syncthreads();
    }
    for_each_entry([](N& own, N& stored) { stored = own; });
  }

 private:
  using R = RealOf<N>;

  TEPHRA_DEVICE Axis axis(int rank, Index lines, int stride) const {
    return {rank, (static_cast<int>(lines) - rank + job_.side - 1) / job_.side, stride};
  }
  TEPHRA_DEVICE Axis rows() const { return axis(blockIdx.x % job_.side, job_.a.rows, 1); }
  TEPHRA_DEVICE Axis cols() const { return axis(blockIdx.x / job_.side, job_.a.cols, job_.ld); }

  TEPHRA_DEVICE N& entry(int term, int result) const {
    return tile_[term * terms_.stride + result * results_.stride];
  }
  TEPHRA_DEVICE const Term<N>* line() const { return shared_.lines[step_ % 2]; }
  TEPHRA_DEVICE int own_result() const { return results_.begin + static_cast<int>(threadIdx.x); }

  // By the sender's rank among the terms.
  TEPHRA_DEVICE Message<N>* messages() const {
    return job_.messages + (step_ % kStepsInFlight * job_.side + results_.rank) * job_.side;
  }
  TEPHRA_DEVICE unsigned tag() const { return step_ + 1; }

  template <class Visit>
  TEPHRA_DEVICE void for_each_entry(Visit visit) const {
    const Axis down = rows();
    const Axis across = cols();
    for (int j = warp_; j < across.count; j += kWorkers + 1) {
#pragma unroll 4
      for (int i = lane_index(); i < down.count; i += kWarpSize)
        visit(tile_[i + j * job_.ld],
              job_.a(down.rank + i * job_.side, across.rank + j * job_.side));
    }
  }

  TEPHRA_DEVICE void load() {
    for_each_entry([](N& own, const N& stored) { own = stored; });
    if (const int i = static_cast<int>(threadIdx.x); warp_ < kWorkers / 2) {
      shared_.v[i] = N{};
      set_line(shared_.lines[0], terms_,
               {i < terms_.count ? job_.a(terms_.rank + i * job_.side, 0) : N{}, N{}});
    }
    if (threadIdx.x == 0 && blockIdx.x == 0) {  // the last column has no row to clear
      job_.e[job_.a.cols - 1] = 0;
      job_.tau.p[job_.a.cols - 1] = N{};
    }
    results_.advance(job_.side);
    __syncthreads();
  }

  // Each thread of the first half of the workers has one term.
  TEPHRA_DEVICE void set_line(Term<N>* line, const Axis& along, Term<N> term) const {
    if (threadIdx.x == 0 && along.is_owner()) {
      shared_.alpha = term.x;
      term.x = N{};
    }
    if (const int i = along.begin + static_cast<int>(threadIdx.x); i < along.count) line[i] = term;
    const unsigned word = warp_max(size_word(term.x));
    if (lane_index() == 0) shared_.size_words[warp_] = word;
  }

  TEPHRA_DEVICE R own_scale() const {
    unsigned largest = 0;
#pragma unroll
    for (const unsigned word : shared_.size_words) largest = max(largest, word);
    return normalizer(from_high_word<R>(largest));
  }

  // A warp takes 32 results and a slice of the terms. Returns the number of slices.
  TEPHRA_DEVICE int pass() const {
    const int strips = (results_.count - results_.begin + kWarpSize - 1) / kWarpSize;
    const int slices = min(small_quotient(kWorkers, max(strips, 1)), kMaxSlices);
    const int strip = small_quotient(warp_, slices);
    const int slice = warp_ - strip * slices;
    const int result = results_.begin + strip * kWarpSize + lane_index();
    if (result >= results_.count) return slices;
    const R scale = own_scale();
    const N v = -shared_.v[result];
    const int stride = slices * terms_.stride;
    N sums[2] = {};
#pragma unroll 1
    for (int first = terms_.begin + slice; first < terms_.count; first += kAtOnce * slices) {
      N* const entries = &entry(first, result);
      N own[kAtOnce] = {};
      Term<N> terms[kAtOnce] = {};
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        if (first + i * slices >= terms_.count) continue;
        own[i] = entries[i * stride];
        terms[i] = line()[first + i * slices];
      }
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        own[i] = multiply_add(terms[i].z, v, own[i]);
        sums[i % 2] = multiply_add(conjugated(terms[i].x * scale), own[i], sums[i % 2]);
        if (first + i * slices < terms_.count) entries[i * stride] = own[i];
      }
    }
    shared_.sums[threadIdx.x] = sums[0] + sums[1];
    return slices;
  }

  TEPHRA_DEVICE void exchange(int slices, N (&products)[kMaxSide], N& pivot_row) const {
    const auto* const sums = reinterpret_cast<const N(*)[kWarpSize]>(shared_.sums);
    const N own = tree_reduce<kMaxSlices>(sums + warp_ * slices, slices, lane_index(), Sum{});
    if (terms_.is_owner()) pivot_row = entry(terms_.begin, own_result());
    products[0] = own;
    if (job_.side == 1) return;
    Message<N>* const from = messages();
    from[terms_.rank].products[threadIdx.x].store(own, tag());
    if (terms_.is_owner()) from[terms_.rank].pivot_row[threadIdx.x].store(pivot_row, tag());
    pause(kHeadStart);
    for (bool arrived = false; !arrived;) {
      arrived = from[terms_.owner].pivot_row[threadIdx.x].load(pivot_row, tag());
#pragma unroll
      for (int rank = 0; rank < kMaxSide; ++rank) {
        // The last rank stands in for the missing ones, whose weights are zero.
        arrived &= from[min(rank, job_.side - 1)].products[threadIdx.x].load(products[rank], tag());
      }
    }
  }

  // By one warp, in which a lane takes the part of x that one block has.
  TEPHRA_DEVICE void reflect() const {
    R scale = own_scale();
    R squares = 0;
    for (int i = terms_.begin + lane_index(); i < terms_.count; i += kWarpSize)
      squares += squared_modulus(line()[i].x * scale);
    squares = warp_reduce(squares, Sum{});
    N alpha = terms_.is_owner() ? shared_.alpha : N{};
    if (job_.side > 1) {
      if (Message<N>& sent = messages()[terms_.rank]; lane_index() == 0) {
        sent.scale.store(scale, tag());
        sent.squares.store(squares, tag());
        sent.alpha.store(alpha, tag());
      }
      pause(kHeadStart);
      const Message<N>& from = messages()[min(lane_index(), job_.side - 1)];
      while (!(from.scale.load(scale, tag()) & from.squares.load(squares, tag()) &
               from.alpha.load(alpha, tag()))) {
      }
      alpha = from_lane(alpha, terms_.owner);
    }
    const R prescale =
        fmin(from_high_word<R>(~warp_max(~high_word(scale))), normalizer(magnitude(alpha)));
    const R ratio = lane_index() < job_.side ? prescale * inverse_of_power(scale) : 0;
    // Light rows need their part of the reflector even if their squares underflow.
    const R least = __any_sync(~0U, squares > 0) ? std::numeric_limits<R>::min() : 0;
    squares = warp_reduce(squares * ratio * ratio, Sum{}, kWarpSize / 2);
    Reflector<N> reflector = make_reflector(alpha * prescale, fmax(squares, least));
    reflector.beta *= inverse_of_power(prescale);
    if (lane_index() < kMaxSide)
      shared_.weights[lane_index()] = conjugated(reflector.scale) * ratio;
    if (lane_index() != 0) return;
    shared_.reflector = reflector;
    shared_.prescale = prescale;
    if (blockIdx.x != 0) return;
    const bool is_row = step_ % 2 == 1;
    (is_row ? job_.e : job_.d)[step_ / 2] = reflector.beta;
    (is_row ? job_.tau.p : job_.tau.q)[step_ / 2] = conj_if(is_row, reflector.tau);
  }

  TEPHRA_DEVICE void find_next_line(const N (&products)[kMaxSide], N pivot_row) const {
    N sums[3] = {pivot_row};
#pragma unroll
    for (int rank = 0; rank < kMaxSide; ++rank)
      sums[rank % 3] = multiply_add(shared_.weights[rank], products[rank], sums[rank % 3]);
    const N z = conjugated(shared_.reflector.tau) * (sums[0] + (sums[1] + sums[2]));
    set_line(shared_.lines[1 - step_ % 2], results_, {pivot_row - z, z});
  }

  // The vector takes the place of the line, as in LAPACK.
  TEPHRA_DEVICE void keep_vector() const {
    const int i = terms_.begin + static_cast<int>(threadIdx.x) - kMaxEdge;
    if (i >= terms_.count) return;
    const N v = shared_.v[i] = line()[i].x * shared_.prescale * shared_.reflector.scale;
    if (!results_.had_last) return;
    const bool is_pivot = i == terms_.begin && terms_.is_owner();
    entry(i, results_.begin - 1) = is_pivot ? from_real<N>(shared_.reflector.beta) : v;
  }

  const Job<N>& job_;
  Memory<N>& shared_;
  N* tile_;
  int warp_;
  Axis terms_;
  Axis results_;
  int step_ = 0;
};

template <class N>
__global__ void __launch_bounds__(kThreads, 1)
    bidiagonalize_kernel(const __grid_constant__ Job<N> job) {
  await_previous_kernel();
  Bidiagonalizer<N>(job).run();
}

// How a matrix is dealt out.
template <class N>
struct Tiling {
  // One block saves the exchanges, and otherwise a smaller tile is quicker down to a warp's width.
  Tiling(const Capabilities& card, Index rows, Index cols) : rows(rows), cols(cols) {
    if (rows * cols <= kMostForOneBlock && fits(card)) return;
    const Index most = std::min({Index{kMaxSide}, ceil_div(rows, kWarpSize), cols});
    while (side < most && (side + 1) * (side + 1) <= card.multiprocessors) ++side;
  }

  Index ld() const { return ceil_div(rows, side) | 1; }
  Index shared_bytes() const { return sizeof(Memory<N>) + ld() * ceil_div(cols, side) * sizeof(N); }
  bool fits(const Capabilities& card) const {
    return rows <= side * kMaxEdge && shared_bytes() <= card.shared_bytes;
  }

  Index rows;
  Index cols;
  Index side = 1;
};

}  // namespace bidiagonal_tiles

template <Scalar T>
bool bidiagonalizes_on_chip(const Capabilities& card, Index rows, Index cols) {
  return bidiagonal_tiles::Tiling<Number<T>>(card, rows, cols).fits(card);
}

template <Scalar T>
bool try_bidiagonalize_on_chip(Stream& stream, DeviceView<T> a, Bidiagonal<Real<T>> b,
                               BothSides<DeviceView<T>> tau) {
  namespace own = bidiagonal_tiles;
  using N = Number<T>;
  constexpr Index kBytesPerBlock = own::kStepsInFlight * sizeof(own::Message<N>);
  static_assert(own::kMaxSide * own::kMaxSide * kBytesPerBlock <= Scratch::kPartialBytes);
  const own::Tiling<N> tiling(stream.card(), a.rows(), a.cols());
  if (!tiling.fits(stream.card())) return false;
  const Index blocks = tiling.side * tiling.side;
  const own::Job<N> job{to_matrix(a),
                        b.d.data(),
                        b.e.data(),
                        {to_matrix(tau.q).data, to_matrix(tau.p).data},
                        narrow(tiling.side),
                        narrow(tiling.ld()),
                        reinterpret_cast<own::Message<N>*>(stream.scratch()->partials)};
  if (blocks > 1) stream.clear(job.messages, blocks * kBytesPerBlock);
  return try_launch<own::bidiagonalize_kernel<N>>(
      "bidiagonalize", stream,
      {blocks, own::kThreads, static_cast<std::size_t>(tiling.shared_bytes()),
       blocks > 1 ? SyncScope::grid : SyncScope::none},
      job);
}

#define TEPHRA_INSTANTIATE(T)                                                          \
  template bool bidiagonalizes_on_chip<T>(const Capabilities&, Index, Index);          \
  template bool try_bidiagonalize_on_chip(Stream&, DeviceView<T>, Bidiagonal<Real<T>>, \
                                          BothSides<DeviceView<T>>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
