// LU of members of order at most kTile. A group of lanes takes a member, and a lane holds a row.
#include "magmablas/batched/elimination.cuh"
#include "magmablas/batched/groups.cuh"

namespace tephra::magmablas::batched {
namespace {

// Usual says that a member fills the registers and has pivots, which spares every test of that.
template <class N, int Size, bool Usual>
__global__ void __launch_bounds__(kGroupThreads, kGroupBlocks<N, Size>)
    lu_registers_kernel(Batch<N> batch, Pivots pivots, BatchReport report) {
  const GroupPosition<Size> own(batch.count());
  const Matrix<N> a = member_of(batch, own.member);
  const bool pivoting = Usual || !pivots.empty();
  BatchInt* const own_pivots = pivoting ? member_of(pivots, own.member).data : nullptr;
  const int rows = Usual ? Size : batch.rows();
  const int skipped = Usual ? 0 : Size - batch.cols();
  const bool has_row = own.present & (Usual || own.lane < rows);
  const int first_slot = has_row ? skipped : Size;
  N x[Size];
  load_slots(x, &a(own.lane, -skipped), a.ld, first_slot, Size);
  RowState row(skipped + own.lane, has_row, pivoting);
  const int failure = eliminate_in_group<Size>(x, skipped, skipped + rows, row);

  const int position = row.position() - skipped;
  store_slots(x, &a(position, -skipped), a.ld, first_slot, Size);
  if (pivoting && has_row && !row.is_left()) {
    store_global<BatchInt>(&own_pivots[position],
                           report.origin + row.former_position() - skipped + 1);
  }
  if (own.present && own.lane == 0) {
    report.note(own.member, failure == kNoFailure ? 0 : failure - skipped + 1);
  }
}

}  // namespace

template <Scalar T>
void lu_in_registers(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report) {
  using N = Number<T>;
  with_group_size<N>(std::max(a.rows(), a.cols()), [&](auto size) {
    constexpr bool kGains = size == 8 || size == 16;
    const auto run =
        a.rows() == size && a.cols() == size && !pivots.empty()
            ? launch_batch<lu_registers_kernel<N, size, kGains>, Batch<N>, Pivots, BatchReport>
            : launch_batch<lu_registers_kernel<N, size, false>, Batch<N>, Pivots, BatchReport>;
    run("batched LU", stream, group_shape(a.count(), size), to_numbers(a), pivots, report);
  });
}

#define TEPHRA_INSTANTIATE(T) template void lu_in_registers(Stream&, Batch<T>, Pivots, BatchReport);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::batched
