// Up to 32 rows of the substitution (T - lambda) x = 0, for every eigenvalue at once. A warp takes
// an eigenvector, and a lane a row.
//
// A vector shrinks by a power of two before an entry could exceed about kLargest, so no product
// with T overflows. Left vectors are the right ones of T' with its rows and columns reversed.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/reflector.cuh"
#include "magmablas/nonsymmetric/eigenvector.cuh"
#include "magmablas/nonsymmetric/nonsymmetric.hpp"

namespace tephra::magmablas {
namespace shifted_solves {

constexpr int kWarps = 8;
constexpr int kLargest = 1024;
static_assert(kMostShiftedRows == kWarpSize);

template <class N>
struct Tile {
  N columns[kWarpSize][kWarpSize];
};

template <class R>
struct Substitution {
  using C = Complex<R>;

  C lambda;
  C entry;      // of this lane: a right-hand side, and later the solution
  R scale = 1;  // by which the vector has shrunk

  // A pivot that is smaller than the eigenvalue's rounding error takes that size.
  TEPHRA_DEVICE C guarded(C pivot) const {
    using Limits = std::numeric_limits<R>;
    const R least = fmax(Limits::epsilon() * magnitude(lambda), Limits::min() / Limits::epsilon());
    return magnitude(pivot) < least ? C{least, 0} : pivot;
  }

  // `other` belongs to the vector too, and shrinks with it.
  TEPHRA_DEVICE C divide(C rhs, C pivot, C& other) {
    if (magnitude(rhs) <= kLargest * magnitude(pivot)) return rhs * reciprocal(pivot);
    const R rhs_scale = normalizer(magnitude(rhs));
    const R pivot_scale = normalizer(magnitude(pivot));
    const R shrink = rhs_scale * inverse_of_power(pivot_scale);
    entry = entry * shrink;
    other = other * shrink;
    scale *= shrink;
    return rhs * rhs_scale * moderate_reciprocal(pivot * pivot_scale);
  }

  // Gives row i its solution, and takes that out of the rows before `top`.
  template <class N>
  TEPHRA_DEVICE void settle(const Tile<N>& t, int i, C solution, int top) {
    if (lane_index() == i) entry = solution;
    if (lane_index() >= top) return;
    if constexpr (kIsComplex<N>) {
      entry = multiply_add(-t.columns[i][lane_index()], solution, entry);
    } else {
      entry = entry - solution * t.columns[i][lane_index()];
    }
  }

  template <class N>
  TEPHRA_DEVICE C shifted(const Tile<N>& t, int row, int col) const {
    return as_complex(t.columns[col][row]) - (row == col ? lambda : C{});
  }

  template <class N>
  TEPHRA_DEVICE void solve_row(const Tile<N>& t, int i) {
    C unused{};
    settle(t, i, divide(from_lane(entry, i), guarded(shifted(t, i, i)), unused), i);
  }

  // Rows i and i + 1, with complete pivoting.
  template <class N>
  TEPHRA_DEVICE void solve_pair(const Tile<N>& t, int i) {
    int row = i;
    int col = i;
    for (int k = 1; k < 4; ++k) {
      if (magnitude(shifted(t, i + k % 2, i + k / 2)) > magnitude(shifted(t, row, col)))
        row = i + k % 2, col = i + k / 2;
    }
    const int other_row = 2 * i + 1 - row;
    const int other_col = 2 * i + 1 - col;
    const C pivot = guarded(shifted(t, row, col));
    const C beside = shifted(t, row, other_col);
    const C multiplier = shifted(t, other_row, col) * reciprocal(pivot);
    C rhs = from_lane(entry, row);
    C second = divide(from_lane(entry, other_row) - multiplier * rhs,
                      guarded(shifted(t, other_row, other_col) - multiplier * beside), rhs);
    const C first = divide(rhs - beside * second, pivot, second);
    settle(t, col, first, i);
    settle(t, other_col, second, i);
  }
};

template <class N>
__global__ void __launch_bounds__(kWarps* kWarpSize)
    solve_shifted_kernel(Strided<const N> t, bool conjugate, Range rows, Strided<N> x) {
  using R = RealOf<N>;
  using C = Complex<R>;
  await_previous_kernel();
  Tile<N>& tile = *shared_memory<Tile<N>>();
  const int size = narrow(rows.size());
  const Index row = rows.begin + lane_index();
  for (int col = warp_index(); col < size && row < rows.end; col += kWarps)
    tile.columns[col][lane_index()] = conj_if(conjugate, t(row, rows.begin + col));
  __syncthreads();

  const Index last = rows.begin + Index{blockIdx.x} * kWarps + warp_index();
  if (last >= t.rows || ends_pair(t, last + 1)) return;
  const Eigenvector vector{ends_pair(t, last) ? last - 1 : last, last};
  Substitution<R> s{as_complex(conj_if(conjugate, t(last, last))),
                    row < rows.end ? vector.load(x, row) : C{}};
  R start[2] = {1, 1};  // the vector in its own block is start[0], or (start[0], i start[1])
  if (vector.first != last) {
    const R above = real_part(t(last - 1, last));
    const R below = real_part(t(last, last - 1));
    s.lambda.im = sqrt(fabs(above)) * sqrt(fabs(below));
    if (fabs(above) >= fabs(below)) {
      start[1] = s.lambda.im / above;
    } else {
      start[0] = -s.lambda.im / below;
    }
  }
  int top = size;
  if (last < rows.end) {
    top = narrow(vector.first - rows.begin);
    s.settle(tile, top, C{start[0], 0}, top);
    if (vector.first != last) s.settle(tile, top + 1, C{0, start[1]}, top);
  }
  while (top > 0) {
    if (!kIsComplex<N> && top > 1 && !is_zero(tile.columns[top - 2][top - 1])) {
      s.solve_pair(tile, top -= 2);
    } else {
      s.solve_row(tile, --top);
    }
  }
  if (row < rows.end) vector.store(x, row, s.entry);
  if (s.scale == 1) return;
  for (Index i = lane_index(); i <= last; i += kWarpSize) {
    if (i < rows.begin || i >= rows.end) vector.store(x, i, vector.load(x, i) * s.scale);
  }
}

}  // namespace shifted_solves

template <Scalar T>
void solve_shifted(Stream& stream, Side side, DeviceView<const T> t, Range rows, DeviceView<T> x) {
  namespace own = shifted_solves;
  using N = Number<T>;
  Strided<const N> form(to_matrix(t));
  Strided<N> vectors(to_matrix(x));
  if (side == Side::left) {
    form.transpose();
    form.reverse_rows();
    form.reverse_cols();
    vectors.reverse_rows();
    vectors.reverse_cols();
  }
  launch<own::solve_shifted_kernel<N>>(
      "solve shifted", stream,
      {ceil_div(t.rows() - rows.begin, own::kWarps), own::kWarps * kWarpSize, sizeof(own::Tile<N>)},
      form, side == Side::left, rows, vectors);
}

#define TEPHRA_INSTANTIATE(T) \
  template void solve_shifted(Stream&, Side, DeviceView<const T>, Range, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
