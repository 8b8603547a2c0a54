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
  const GroupPosition<Size> own(batch.count());
  const Matrix<N> a = member_of(batch, own.member);
  N* const own_tau = &member_of(taus, own.member)(own.lane);
  auto* const broadcasts = shared_memory<BroadcastBuffer<N, Size>>();
  auto& buffer =
      reinterpret_cast<TransposeBuffer<N, Size>*>(broadcasts + kGroupThreads / Size)[own.group];
  const int skipped = Size - batch.rows();
  N* const row = &a(own.lane - skipped);
  const int count = own.present && own.lane >= skipped ? batch.cols() : 0;
  N x[Size];
  load_line(x, row, a.ld, count);
  buffer.transpose(x, own.lane);

  const RealOf<N> largest = largest_part(x);
  const RealOf<N> prescale = column_scale(largest);
#pragma unroll
  for (int s = 0; s < Size; ++s) x[s] = x[s] * prescale;
  bool out_of_range = false;
  const bool has_entries = largest != 0;
  N tau{};
  N scale{};
#pragma unroll
  for (int s = 0; s < Size; ++s) {
    const int col = s - skipped;
    if (col < 0 || col >= batch.cols()) continue;
    N* const v = broadcasts[own.group].lines[s % 2];
    if (own.lane == col) {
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
        make_reflector(v[s], from_lane(real_part(product), lane_index() - own.lane + col));
    if (own.lane == col) {
      x[s] = from_real<N>(h.beta);
      tau = h.tau;
      scale = h.scale;
      out_of_range |= has_entries & has_vanished(h.beta);
    }
    const N change = -conjugated(h.tau) * h.product(x[s], product);
    const N factor = change * h.scale;
    if (own.lane > col) {
      x[s] = x[s] + change;
#pragma unroll
      for (int i = s + 1; i < Size; ++i) x[i] = multiply_add(factor, v[i], x[i]);
    }
  }

  const bool skipped_rows = is_zero(tau) && own.lane < min(batch.rows() - 1, batch.cols());
  if (__builtin_expect(skipped_rows | (prescale < 1), 0)) {
    out_of_range |= loses_entry(&a(0, own.lane), 1, batch.rows(), prescale);
#pragma unroll
    for (int s = 0; s < Size; ++s) {
      out_of_range |= skipped_rows & (s - skipped > own.lane) & !is_zero(x[s]);
    }
  }
  const bool is_done = own.first_lane_with(out_of_range) == 0 && own.present;

  const N restore = from_real<N>(inverse_of_power(prescale));
#pragma unroll
  for (int s = 0; s < Size; ++s) x[s] = x[s] * (s - skipped > own.lane ? scale : restore);
  buffer.transpose(x, own.lane);
  store_slots(x, row, a.ld, 0, is_done ? count : 0);
  if (is_done && own.lane < taus.rows()) *own_tau = tau;
  if (is_done && own.lane == 0) report.note(own.member, 0);

  const unsigned left = __ballot_sync(~0U, own.present && !is_done && own.lane == 0);
  if (left != 0) factor_unblocked(batch, taus, report, own.member, left);
}

}  // namespace

template <Scalar T>
void qr_in_registers(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report) {
  using N = Number<T>;
  with_group_size<N>(std::max(a.rows(), a.cols()), [&](auto size) {
    const std::size_t bytes = sizeof(BroadcastBuffer<N, size>) + sizeof(TransposeBuffer<N, size>);
    launch_batch<qr_registers_kernel<N, size>>("batched QR", stream,
                                               group_shape(a.count(), size, bytes), to_numbers(a),
                                               to_numbers(tau), report);
  });
}

#define TEPHRA_INSTANTIATE(T) \
  template void qr_in_registers(Stream&, Batch<T>, Batch<T>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
