// QR of a member in the shared memory of one block, with at most kMaxResidentRows rows. In each
// step a thread holds kStep rows of one of kStep columns, and one sum over the block gives a
// column's norm, its update and a row of V'V. The step's reflectors then reach the other columns
// as a block.
#include "magmablas/batched/reflect_shrunk.cuh"
#include "magmablas/batched/resident.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/unblocked_qr.cuh"

namespace tephra::magmablas::batched {
namespace {

template <class N>
struct OfWarp {
  Row<N> column[kWarpSize / kStep];
  Line<N> sums[2];  // sums alternate between the two
};

template <class N>
struct SharedState {
  Line<N> top[2];
  Line<N> gram[kStep];
  Line<N> r[kStep];  // by columns, while V stands in its place
  Line<N> tau;

  TEPHRA_DEVICE OfWarp<N>* warps() { return reinterpret_cast<OfWarp<N>*>(this + 1); }
};

template <class N>
class Step {
 public:
  TEPHRA_DEVICE Step(PanelWarps panel_warps, SharedState<N>& shared)
      : panel_warps_(panel_warps), shared_(shared) {}

  // By the panel warps. Leaves V in the step's columns, with its ones and zeros written out.
  // Returns true in some thread if the step is out of range.
  TEPHRA_DEVICE bool factor(Resident<N> a) {
    Row<N>* const rows = a.corner + top();
#pragma unroll
    for (int i = 0; i < kStep; ++i) x_[i] = top() < a.rows ? rows[i][col()] : N{};
    const RealOf<N> largest = real_part(combine(1, from_real<N>(largest_part(x_)), Largest{}));
    const RealOf<N> prescale = column_scale(largest);
#pragma unroll
    for (int i = 0; i < kStep; ++i) x_[i] = x_[i] * prescale;
    const bool needs_diagonal = largest > 0 && col() < a.rows;
#pragma unroll
    for (int j = 0; j < kStep; ++j) {
      if (j < a.cols) reflect(j);
    }
    if (top() >= a.rows) return false;
    bool out_of_range = false;
    if (__builtin_expect(is_zero(scale_) | (prescale < 1), 0)) {
      out_of_range = loses_entry(&rows[0][col()], sizeof(Row<N>) / sizeof(N), kStep, prescale);
#pragma unroll
      for (int i = 0; i < kStep; ++i) {
        if (!is_zero(scale_)) break;
        out_of_range |= top() + i == col() ? needs_diagonal && has_vanished(real_part(x_[i]))
                                           : top() + i > col() && !is_zero(x_[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < kStep; ++i) rows[i][col()] = x_[i] * scale_;
    if (top() != 0) return out_of_range;
    const RealOf<N> restore = inverse_of_power(prescale);
#pragma unroll
    for (int i = 0; i < kStep; ++i) {
      shared_.r[col()][i] = x_[i] * restore;
      if (i <= col()) rows[i][col()] = from_real<N>(i == col() ? 1 : 0);
    }
    return out_of_range;
  }

  TEPHRA_DEVICE static void put_back_r(Resident<N> a, const SharedState<N>& shared) {
    if (threadIdx.x >= kStep) return;
#pragma unroll
    for (int i = 0; i < kStep; ++i) {
      if (i <= col()) a.corner[i][col()] = shared.r[col()][i];
    }
  }

 private:
  TEPHRA_DEVICE static int col() { return threadIdx.x % kStep; }
  TEPHRA_DEVICE int top() const { return threadIdx.x / kStep * kStep; }
  TEPHRA_DEVICE OfWarp<N>& own() const { return shared_.warps()[threadIdx.x / kWarpSize]; }

  // Over all rows of the thread's column.
  template <class Combine>
  TEPHRA_DEVICE N combine(int turn, N value, Combine op) {
    value = warp_reduce_strided<kStep>(value, op);
    if (panel_warps_.count == 1) {
      __syncwarp();
      return value;
    }
    if (threadIdx.x % kWarpSize < kStep) own().sums[turn % 2][col()] = value;
    sync_warps(panel_warps_.count);
    const OfWarp<N>* const warps = shared_.warps();
    value = op(warps[0].sums[turn % 2][col()], warps[1].sums[turn % 2][col()]);
#pragma unroll 1
    for (int warp = 2; warp < panel_warps_.count; warp += 2) {
      const N next = warp + 1 < panel_warps_.count ? warps[warp + 1].sums[turn % 2][col()] : N{};
      value = op(value, op(warps[warp].sums[turn % 2][col()], next));
    }
    return value;
  }

  TEPHRA_DEVICE void reflect(int j) {
    Line<N>& column = own().column[threadIdx.x % kWarpSize / kStep].line;
    if (col() == j) {
#pragma unroll
      for (int i = 0; i < kStep; ++i) column[i] = i <= j && top() == 0 ? N{} : x_[i];
    }
    if (top() == 0) shared_.top[j % 2][col()] = x_[j];
    __syncwarp();
    const Line<N> v = column;
    N sums[2] = {};
#pragma unroll
    for (int i = 0; i < kStep; ++i)
      sums[i % 2] = multiply_add(conjugated(v[i]), x_[i], sums[i % 2]);
    const N sum = combine(j, sums[0] + sums[1], Sum{});
    const Reflector<N> h = make_reflector(shared_.top[j % 2][j], from_lane(real_part(sum), j));
    const N product = h.product(shared_.top[j % 2][col()], sum);
    const N change = -conjugated(h.tau) * product;
    const N factor = change * h.scale;
    if (col() > j) {
#pragma unroll
      for (int i = 0; i < kStep; ++i) x_[i] = multiply_add(factor, v[i], x_[i]);
    }
    if (col() == j) scale_ = h.scale;
    if (top() != 0) return;
    if (col() >= j) x_[j] = col() == j ? from_real<N>(h.beta) : x_[j] + change;
    shared_.gram[j][col()] = product * scale_;
    if (col() == j) shared_.tau[j] = h.tau;
  }

  PanelWarps panel_warps_;
  SharedState<N>& shared_;
  N x_[kStep];
  N scale_{};
};

// Row i of `w` takes T' V' times column i of the panels after the first. A warp takes two panels,
// with the entries of double_mma. Returns false in some thread if the update could overflow.
template <class N>
TEPHRA_DEVICE bool form_products(Resident<N> a, const SharedState<N>& shared, Row<N>* w) {
  RealOf<N> size = 0;
  const int lane = threadIdx.x % kWarpSize;
  const int group = threadIdx.x % kWarpSize / 4;
  const int pair = threadIdx.x % 4;
  const int panels = padded(a.cols) / kStep;
  for (int p = 1 + 2 * uniform_warp_index(); p < panels; p += blockDim.x / (kWarpSize / 2)) {
    const int count = min(panels - p, 2);
    Row<N>* const c[2] = {a.panel(p), a.panel(p + count - 1)};
    Entries<N, 2> sums[2] = {};
#pragma unroll 2
    for (int top = 0; top < a.rows; top += kStep) {
      if constexpr (kUsesMma<N>) {
        const int k = top + 2 * pair;
        mma<N>(sums[0][0], sums[0][1], sums[1][0], sums[1][1],
               {c[0][k][group], c[1][k][group], c[0][k + 1][group], c[1][k + 1][group]},
               {conjugated(a.corner[k][group]), conjugated(a.corner[k + 1][group])});
      } else {
#pragma unroll
        for (int k = top; k < top + kStep; ++k) {
          const Entries<N, 2> v = a.corner[k].pair(pair);
#pragma unroll
          for (int i = 0; i < 4; ++i) {
            sums[i / 2][i % 2] =
                multiply_add(c[i / 2][k][group], conjugated(v[i % 2]), sums[i / 2][i % 2]);
          }
        }
      }
    }
    Row<N>* const own = w + (p - 1) * kStep;
    own[group].pair(pair) = sums[0];
    if (count == 2) own[kStep + group].pair(pair) = sums[1];
    __syncwarp();
    if (lane >= count * kStep) continue;
    Line<N> x = own[lane].line;
#pragma unroll
    for (int j = 0; j < kStep; ++j) {
#pragma unroll
      for (int k = 0; k < j; ++k) x[j] = multiply_add(-shared.gram[j][k], x[k], x[j]);
      x[j] = x[j] * conjugated(shared.tau[j]);
      size += magnitude(x[j]);
    }
    own[lane].line = x;
  }
  return is_safe_product(size);
}

template <class N>
__device__ __noinline__ int factor_unblocked(N* a, int rows, int cols, Index ld, N* tau) {
  return unblocked_qr<1, Threads::block>(Stacked<N>{{a, rows, cols, ld}}, tau);
}

// The bound on threads stands for one on registers.
template <class N>
__global__ void __launch_bounds__(sizeof(N) <= 8 ? 3 * kMaxResidentRows / 2 : kMaxResidentRows, 1)
    qr_block_kernel(Batch<N> batch, Batch<N> taus, BatchReport report) {
  const Resident<N> whole = Resident<N>::of(batch);
  SharedState<N>& shared = *whole.template following<SharedState<N>>();
  Row<N>* const w = reinterpret_cast<Row<N>*>(shared.warps() + blockDim.x / kWarpSize);
  N* const tau = member_of(taus, blockIdx.x).data;
  whole.load(member_of(batch, blockIdx.x));
  int failure = kNoFailure;
  for (Resident<N> a = whole; min(a.rows, a.cols) > 0; a = a.rest()) {
    const PanelWarps panel_warps(a);
    if (__syncthreads_or(panel_warps.includes_this_warp &&
                         Step<N>(panel_warps, shared).factor(a)) ||
        __syncthreads_or(!form_products(a, shared, w))) {
      failure = factor_unblocked(member_of(batch, blockIdx.x).data, batch.rows(), batch.cols(),
                                 batch.ld(), tau);
      if (threadIdx.x == 0) report.note(blockIdx.x, failure);
      return;
    }
    if (const int j = threadIdx.x; j < min(kStep, min(a.rows, a.cols))) {
      const int col = whole.cols - a.cols + j;
      store_global(&tau[col], shared.tau[j]);
      if (isnan(real_part(shared.r[j][j]))) failure = min(failure, col);
    }
    subtract_step(a, 0, [&](int p, int k, int j) { return w[(p - 1) * kStep + j].pair(k); });
    __syncthreads();
    Step<N>::put_back_r(a, shared);
  }
  whole.store(member_of(batch, blockIdx.x));
  failure = kNoFailure - warp_max(kNoFailure - failure);
  if (threadIdx.x == 0) report.note(blockIdx.x, counted_from_one(failure));
}

}  // namespace

template <Scalar T>
void qr_in_block(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report) {
  using N = Number<T>;
  const int warps = narrow(ceil_div(a.rows(), kWarpSize));
  const std::size_t bytes = resident_bytes<N>(a.rows(), a.cols()) + sizeof(SharedState<N>) +
                            warps * sizeof(OfWarp<N>) + (padded(a.cols()) - kStep) * sizeof(Row<N>);
  launch_batch<qr_block_kernel<N>>("batched QR", stream, {a.count(), warps * kWarpSize, bytes},
                                   to_numbers(a), to_numbers(tau), report);
}

#define TEPHRA_INSTANTIATE(T) template void qr_in_block(Stream&, Batch<T>, Batch<T>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
