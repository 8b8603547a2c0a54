// QR of members of order at most kTile, and a border. A lane holds a column, so its product with a
// reflector needs no other lane. Columns are scaled first, and reflectors only at the end.
#include "magmablas/batched/border.cuh"
#include "magmablas/batched/reflect_shrunk.cuh"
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

// Forms reflector j of the border, as unblocked_qr.cuh would, and applies it to the border's later
// columns. A lane takes a row of the rest and one of the border. Returns tau.
template <class N, int Size>
TEPHRA_DEVICE N reflect_in_border(const Border<N, Size>& border, int j, bool& out_of_range) {
  using R = RealOf<N>;
  const int lane = threadIdx.x % Size;
  const bool has_two = lane >= j && lane < border.width();
  BorderLine<N, Size>& line = border[j];
  const N alpha = line.corner[j];
  N v[2] = {line.left[lane], has_two && lane > j ? line.corner[lane] : N{}};
  const unsigned largest =
      warp_max<Size>(max(high_word(largest_part(v)), is_zero(v[0]) && is_zero(v[1]) ? 0U : 1U));
  const R prescale = normalizer(fmax(from_high_word<R>(largest), magnitude(alpha)));
  for (N& entry : v) entry = entry * prescale;
  R squares = warp_reduce(squared_modulus(v[0]) + squared_modulus(v[1]), Sum{}, Size);
  if (squares == 0 && largest > 0) squares = std::numeric_limits<R>::min();
  const Reflector<N> h = make_reflector(alpha * prescale, squares);
  const R beta = h.beta * inverse_of_power(prescale);
  out_of_range |= !is_safe_product(fabs(beta));
  for (N& entry : v) entry = entry * h.scale;
  __syncwarp();
  line.left[lane] = v[0];
  if (has_two) line.corner[lane] = lane == j ? from_real<N>(beta) : v[1];
  if (lane == j) v[1] = from_real<N>(1);
#pragma unroll 1
  for (int k = j + 1; k < border.width(); ++k) {
    BorderLine<N, Size>& later = border[k];
    const N y[2] = {later.left[lane], has_two ? later.corner[lane] : N{}};
    const N product = multiply_add(conjugated(v[0]), y[0], conjugated(v[1]) * y[1]);
    const N change = -conjugated(h.tau) * warp_reduce(product, Sum{}, Size);
    out_of_range |= !is_safe_product(magnitude(change));
    later.left[lane] = multiply_add(change, v[0], y[0]);
    if (has_two) later.corner[lane] = multiply_add(change, v[1], y[1]);
  }
  __syncwarp();
  return h.tau;
}

// Applies it to a lane's column, which is x under its entries of the border's rows.
template <class N, int Size>
TEPHRA_DEVICE void reflect_past_border(const Border<N, Size>& border, int j, N tau, N (&x)[Size]) {
  const int lane = threadIdx.x % Size;
  BorderLine<N, Size>& line = border[j];
  N sums[2] = {line.top[lane], N{}};
#pragma unroll 1
  for (int i = j + 1; i < border.width(); ++i) {
    sums[1] = multiply_add(conjugated(line.corner[i]), border[i].top[lane], sums[1]);
  }
#pragma unroll
  for (int i = 0; i < Size; ++i) {
    sums[i % 2] = multiply_add(conjugated(line.left[i]), x[i], sums[i % 2]);
  }
  const N change = -conjugated(tau) * (sums[0] + sums[1]);
#pragma unroll
  for (int i = 0; i < Size; ++i) x[i] = multiply_add(change, line.left[i], x[i]);
  line.top[lane] = line.top[lane] + change;
#pragma unroll 1
  for (int i = j + 1; i < border.width(); ++i) {
    border[i].top[lane] = multiply_add(change, line.corner[i], border[i].top[lane]);
  }
}

// What the usual path needs. Left alone, the compiler would size the kernel for the fallback.
template <class N, int Size>
constexpr int kRegisters = kIsComplex<N> ? 255 : std::min<int>(Size * sizeof(N) / 2 + 32, 160);

template <class N, int Size, bool Bordered>
__global__ void __launch_bounds__(kGroupThreads, blocks_with_registers(kRegisters<N, Size>))
    qr_registers_kernel(Batch<N> batch, Batch<N> taus, BatchReport report, int width) {
  const int border_width = Bordered ? width : 0;
  const GroupPosition<Size> own(batch.count());
  const Matrix<N> a = member_of(batch, own.member);
  N* const own_tau = &member_of(taus, own.member)(border_width + own.lane);
  auto* const broadcasts = shared_memory<BroadcastBuffer<N, Size>>();
  auto* const buffers =
      reinterpret_cast<TransposeBuffer<N, Size>*>(broadcasts + kGroupThreads / Size);
  auto& buffer = buffers[own.group];
  const Border<N, Size> border(buffers + kGroupThreads / Size, border_width);
  const auto for_each_top = [&](auto visit) {
#pragma unroll 1
    for (int j = 0; j < border_width; ++j) visit(border[j].top[own.lane]);
  };
  const int skipped = Size - batch.rows();
  N* const row = &a(own.lane - skipped);
  const int count = own.present && own.lane >= skipped ? batch.cols() : 0;
  N x[Size];
  load_line(x, row, a.ld, count);
  if (Bordered) border.load(Strided(a), own.present);
  buffer.transpose(x, own.lane);

  RealOf<N> largest = largest_part(x);
  for_each_top([&](N entry) { largest = fmax(largest, magnitude(entry)); });
  const RealOf<N> prescale = column_scale(largest);
#pragma unroll
  for (int s = 0; s < Size; ++s) x[s] = x[s] * prescale;
  for_each_top([&](N& entry) { entry = entry * prescale; });
  bool out_of_range = false;
#pragma unroll 1
  for (int j = 0; j < border_width; ++j) {
    const N tau = reflect_in_border(border, j, out_of_range);
    reflect_past_border(border, j, tau, x);
    if (own.present && own.lane == 0) store_global(own_tau + j - border_width, tau);
  }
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
    out_of_range |=
        loses_entry(&a(-border_width, own.lane), 1, border_width + batch.rows(), prescale);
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
  for_each_top([&](N& entry) { entry = entry * restore; });
  if (is_done) border.store(Strided(a), own.lane);
  if (is_done && border_width + own.lane < taus.rows()) *own_tau = tau;
  if (is_done && own.lane == 0) report.note(own.member, 0);

  const unsigned left = __ballot_sync(~0U, own.present && !is_done && own.lane == 0);
  if (left == 0) return;
  __syncwarp();
  factor_unblocked(batch.block({-border_width, batch.rows()}, {-border_width, batch.cols()}), taus,
                   report, own.member, left);
}

}  // namespace

template <Scalar T>
void qr_in_registers(Stream& stream, Batch<T> a, Batch<T> tau, BatchReport report) {
  using N = Number<T>;
  const int border = border_of(stream.card(), kQrBorders<T>, a);
  with_group_size<N>(std::max(a.rows(), a.cols()) - border, [&](auto size) {
    const std::size_t bytes = Border<N, size>::bytes(border) + sizeof(BroadcastBuffer<N, size>) +
                              sizeof(TransposeBuffer<N, size>);
    const auto run =
        border > 0
            ? launch_batch<qr_registers_kernel<N, size, true>, Batch<N>, Batch<N>, BatchReport, int>
            : launch_batch<qr_registers_kernel<N, size, false>, Batch<N>, Batch<N>, BatchReport,
                           int>;
    run("batched QR", stream, group_shape(a.count(), size, bytes), inside_border(a, border),
        to_numbers(tau), report, border);
  });
}

#define TEPHRA_INSTANTIATE(T) \
  template void qr_in_registers(Stream&, Batch<T>, Batch<T>, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
