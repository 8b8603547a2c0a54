// QR of members of order at most kTile. A lane holds a column, so its product with a reflector
// needs no other lane. Columns are scaled first, and reflectors only at the end.
#include "magmablas/batched/groups.cuh"
#include "magmablas/device/unblocked_qr.cuh"

namespace tephra::magmablas::batched {
namespace {

// Out of line, so that it costs the usual path no registers. The whole warp takes the member
// of each of `lanes`.
template <class N>
__device__ __noinline__ void factor_unblocked(Batch<N> batch, Batch<N> taus, BatchReport report,
                                              Index own_member, unsigned lanes) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const Index member = from_lane(own_member, __ffs(lanes) - 1);
    const int failure = unblocked_qr<1, Threads::warp>(Stacked<N>{member_of(batch, member)},
                                                       member_of(taus, member).data);
    if (lane_index() == 0) report.note(member, failure);
  }
}

// What the usual path needs. Left alone, the compiler would size the kernel for the fallback.
template <class N, int Size>
constexpr int kRegisters = kIsComplex<N> ? 255 : std::min<int>(Size * sizeof(N) / 2 + 32, 160);

template <class N, int Size>
__global__ void __launch_bounds__(kGroupThreads, blocks_with_registers(kRegisters<N, Size>))
    qr_registers_kernel(Batch<N> batch, Batch<N> taus, BatchReport report) {
  const Seat<Size> seat(batch.count());
  const Matrix<N> a = member_of(batch, seat.member);
  N* const own_tau = &member_of(taus, seat.member)(seat.lane);
  auto* const boards = shared_memory<Board<N, Size>>();
  auto& turntable =
      reinterpret_cast<Turntable<N, Size>*>(boards + kGroupThreads / Size)[seat.group];
  const int skipped = Size - batch.rows();
  N* const row = &a(seat.lane - skipped);
  const int count = seat.present && seat.lane >= skipped ? batch.cols() : 0;
  N x[Size];
  load_line(x, row, a.ld, count);
  turntable.transpose(x, seat.lane);

  const RealOf<N> largest = largest_part(x);
  const RealOf<N> boost = column_scale(largest);
#pragma unroll
  for (int s = 0; s < Size; ++s) x[s] = x[s] * boost;
  bool out_of_range = false;
  const bool has_entries = largest != 0;
  N tau{};
  N scale{};
#pragma unroll
  for (int s = 0; s < Size; ++s) {
    const int col = s - skipped;
    if (col < 0 || col >= batch.cols()) continue;
    N* const v = boards[seat.group].lines[s % 2];
    if (seat.lane == col) {
#pragma unroll
      for (int i = s / 2 * 2; i < Size; ++i) v[i] = x[i];
    }
    __syncwarp();
    N sums[2] = {};
#pragma unroll
    for (int i = s + 1; i < Size; ++i)
      sums[i % 2] = multiply_add(conjugated(v[i]), x[i], sums[i % 2]);
    const N product = sums[0] + sums[1];
    const Reflector<N> h =
        make_reflector(v[s], from_lane(real_part(product), lane_index() - seat.lane + col));
    if (seat.lane == col) {
      x[s] = from_real<N>(h.beta);
      tau = h.tau;
      scale = h.scale;
      out_of_range |= has_entries & has_vanished(h.beta);
    }
    const N change = -conjugated(h.tau) * h.product(x[s], product);
    const N factor = change * h.scale;
    if (seat.lane > col) {
      x[s] = x[s] + change;
#pragma unroll
      for (int i = s + 1; i < Size; ++i) x[i] = multiply_add(factor, v[i], x[i]);
    }
  }

  const bool skipped_rows = is_zero(tau) && seat.lane < min(batch.rows() - 1, batch.cols());
  if (__builtin_expect(skipped_rows | (boost < 1), 0)) {
    out_of_range |= loses_entry(&a(0, seat.lane), 1, batch.rows(), boost);
#pragma unroll
    for (int s = 0; s < Size; ++s) {
      out_of_range |= skipped_rows & (s - skipped > seat.lane) & !is_zero(x[s]);
    }
  }
  const bool is_done = seat.first_lane_with(out_of_range) == 0 && seat.present;

  const N restore = from_real<N>(inverse_of_power(boost));
#pragma unroll
  for (int s = 0; s < Size; ++s) x[s] = x[s] * (s - skipped > seat.lane ? scale : restore);
  turntable.transpose(x, seat.lane);
  store_slots(x, row, a.ld, 0, is_done ? count : 0);
  if (is_done && seat.lane < taus.rows()) *own_tau = tau;
  if (is_done && seat.lane == 0) report.note(seat.member, 0);

  const unsigned left = __ballot_sync(~0U, seat.present && !is_done && seat.lane == 0);
  if (left != 0) factor_unblocked(batch, taus, report, seat.member, left);
}

}  // namespace

template <Scalar T>
void qr_in_registers(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report) {
  using N = Number<T>;
  with_group_size<N>(std::max(a.rows(), a.cols()), [&](auto size) {
    const std::size_t bytes = sizeof(Board<N, size>) + sizeof(Turntable<N, size>);
    launch_batch<qr_registers_kernel<N, size>>("batched QR", stream,
                                               group_shape(a.count(), size, bytes), to_numbers(a),
                                               to_numbers(tau), report);
  });
}

#define TEPHRA_INSTANTIATE(T) \
  template void qr_in_registers(Stream&, Batch<T>, Batch<T>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
