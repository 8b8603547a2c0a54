// Scaled copies from one precision to another. A block takes a patch of the matrix, of which each
// thread has one row. There is no limit on the size.
#include <cuda_fp16.h>

#include "magmablas/device/launch.cuh"
#include "magmablas/refinement/scales.cuh"

namespace tephra::magmablas::refinement {
namespace {

constexpr int kPatchRows = 256;
constexpr int kPatchCols = 8;

template <class T>
Shape patches(DeviceView<T> a, int width) {
  return {ceil_div(a.rows(), kPatchRows) * ceil_div(a.cols(), width), kPatchRows};
}

// The thread's row, and the block's first column.
struct Position {
  TEPHRA_DEVICE Position(Index rows, int width) {
    const auto patches_down = static_cast<unsigned>(ceil_div(rows, kPatchRows));
    row = Index{blockIdx.x % patches_down} * kPatchRows + threadIdx.x;
    col = Index{blockIdx.x / patches_down} * width;
  }

  Index row;
  Index col;
};

// Loads the thread's entries before it stores any, so that the loads overlap.
template <class From, class To, class Convert>
TEPHRA_DEVICE void convert_patch(Part part, Matrix<const From> from, Matrix<To> to,
                                 Convert converted) {
  const Position at(from.rows, kPatchCols);
  if (at.row >= from.rows) return;
  const auto is_wanted = [&](Index col) { return col < from.cols && in_part(part, at.row, col); };
  From entries[kPatchCols];
#pragma unroll
  for (int k = 0; k < kPatchCols; ++k) {
    entries[k] = is_wanted(at.col + k) ? from(at.row, at.col + k) : From{};
  }
#pragma unroll
  for (int k = 0; k < kPatchCols; ++k) {
    if (is_wanted(at.col + k)) to(at.row, at.col + k) = converted(entries[k], at.row, at.col + k);
  }
}

template <class N, class S>
__global__ void __launch_bounds__(kPatchRows)
    demote_kernel(Part part, Diagonal left, Matrix<const N> a, Diagonal right, Matrix<S> s) {
  await_previous_kernel();
  convert_patch(part, a, s, [&](N entry, Index row, Index col) {
    return convert<S>(entry * left(row) * right(col));
  });
}

__global__ void __launch_bounds__(kPatchRows)
    to_half_kernel(float scale, Matrix<const float> a, Matrix<Half> h) {
  await_previous_kernel();
  convert_patch(Part::all, a, h, [&](float entry, Index /*row*/, Index /*col*/) {
    return __half_as_ushort(__float2half_rn(entry * scale));
  });
}

template <class N, class S>
__global__ void __launch_bounds__(kPatchRows)
    promote_kernel(Diagonal left, Matrix<const S> z, Matrix<const N> y, Matrix<N> x) {
  await_previous_kernel();
  const auto [i, j] = Position(x.rows, 1);
  if (i >= x.rows) return;
  N sum{};
  for (Index k = 0; k < y.rows; ++k) {
    sum = multiply_add(convert<N>(z(i, k * x.cols + j)), y(k, j), sum);
  }
  x(i, j) = y.rows == 0 ? convert<N>(z(i, j)) * left(i) : x(i, j) + sum * left(i);
}

}  // namespace

template <Scalar T>
void demote(Stream& stream, Part part, Scales left, DeviceView<const T> a, Scales right,
            DeviceView<Single<T>> s) {
  launch<demote_kernel<Number<T>, Number<Single<T>>>>("demotion", stream, patches(a, kPatchCols),
                                                      part, Diagonal(left), to_matrix(a),
                                                      Diagonal(right), to_matrix(s));
}

template <Scalar T>
void promote(Stream& stream, Scales left, DeviceView<const Single<T>> z, DeviceView<const T> y,
             DeviceView<T> x) {
  launch<promote_kernel<Number<T>, Number<Single<T>>>>(
      "promotion", stream, patches(x, 1), Diagonal(left), to_matrix(z), to_matrix(y), to_matrix(x));
}

void to_half(Stream& stream, float scale, DeviceView<const float> a, DeviceView<Half> h) {
  launch<to_half_kernel>("rounding to half precision", stream, patches(a, kPatchCols), scale,
                         to_matrix(a), to_matrix(h));
}

#define TEPHRA_INSTANTIATE(T)                                                                      \
  template void demote(Stream&, Part, Scales, DeviceView<const T>, Scales, DeviceView<Single<T>>); \
  template void promote(Stream&, Scales, DeviceView<const Single<T>>, DeviceView<const T>,         \
                        DeviceView<T>);
TEPHRA_FOR_EACH_DOUBLE(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas::refinement
