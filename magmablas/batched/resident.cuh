// Members that live in the shared memory of a block, and are factored kStep columns at a time.
// They are held as panels of kStep columns, each row by row and filled out with zeros, so that
// nearly every address is a constant away from another and no access needs a guard.
#pragma once

#include "magmablas/batched/members.cuh"
#include "magmablas/device/warp_tile.cuh"

namespace tephra::magmablas::batched {

template <class N, int Size>
struct alignas(sizeof(N) * Size < 16 ? sizeof(N) * Size : 16) Entries {
  N entries[Size];

  TEPHRA_DEVICE N& operator[](int k) { return entries[k]; }
  TEPHRA_DEVICE const N& operator[](int k) const { return entries[k]; }
};

template <class N>
using Line = Entries<N, kStep>;

// The padding keeps the rows of consecutive threads in different banks.
template <class N>
struct Row {
  Line<N> line;
  std::byte padding[kRowPadding];

  TEPHRA_DEVICE N& operator[](int k) { return line[k]; }
  TEPHRA_DEVICE Entries<N, 2>& pair(int k) { return reinterpret_cast<Entries<N, 2>*>(&line)[k]; }
};

// Of a Triangle, each panel starts at its diagonal block.
template <class N, bool Triangle = false>
struct Resident {
  Row<N>* corner;
  int rows;
  int cols;
  int stride;  // from the first panel to the second

  // At the start of shared memory.
  TEPHRA_DEVICE static Resident of(const Batch<N>& a) {
    return {shared_memory<Row<N>>(), a.rows(), a.cols(),
            padded(a.rows()) + (Triangle ? -kStep : kPanelPadding)};
  }

  template <class Rest>
  TEPHRA_DEVICE Rest* following() const {
    return reinterpret_cast<Rest*>(corner + resident_rows(rows, cols, Triangle));
  }

  TEPHRA_DEVICE Row<N>* panel(int p) const {
    return corner + p * (stride - (Triangle ? kStep / 2 * (p - 1) : 0));
  }

  // What lies below and to the right of the first step.
  TEPHRA_DEVICE Resident rest() const {
    return {panel(1) + kStep, rows - kStep, cols - kStep, stride - (Triangle ? kStep : 0)};
  }

  // A barrier ends `load` and begins `store`. An upper triangle is held transposed.
  TEPHRA_DEVICE void load(Matrix<N> a, bool upper = false) const {
    for_each(a, upper, [](N& held, const N* stored, bool exists) {
      copy_async<sizeof(N)>(&held, stored, exists ? sizeof(N) : 0);
    });
    commit_copies();
    await_copies<0>();
    __syncthreads();
  }

  TEPHRA_DEVICE void store(Matrix<N> a, bool upper = false) const {
    __syncthreads();
    for_each(a, upper, [](N held, N* stored, bool exists) {
      if (exists) store_global(stored, held);
    });
  }

 private:
  // A thread takes a row of A.
  template <class Visit>
  TEPHRA_DEVICE void for_each(Matrix<N> a, bool upper, Visit visit) const {
    const int row = static_cast<int>(threadIdx.x);
    if (row >= padded(rows)) return;
    const int own = threadIdx.x / kStep;
    N* stored = &a(row, upper ? own * kStep : 0);
    if (Triangle && upper) {
      const int end = row < rows ? cols : 0;
#pragma unroll 1
      for (int left = own * kStep; left < cols; left += kStep) {
#pragma unroll
        for (int k = 0; k < kStep; ++k, stored += a.ld) {
          visit(panel(own)[left + k][threadIdx.x % kStep], stored,
                (left + k >= row) & (left + k < end));
        }
      }
      return;
    }
    int count = row >= rows ? 0 : Triangle ? row + 1 : cols;
#pragma unroll 1
    for (int p = 0; p < (Triangle ? own + 1 : padded(cols) / kStep); ++p, count -= kStep) {
#pragma unroll
      for (int k = 0; k < kStep; ++k, stored += a.ld) visit(panel(p)[row][k], stored, k < count);
    }
  }
};

// From row `first_row` down, the panels after the first lose the product of the first with B, which
// has kStep rows. b(p, k, j) is rows 2 k and 2 k + 1 of B in column j of panel p. A warp takes
// 16 rows, with the entries of double_mma.
template <class N, bool Triangle, class B>
TEPHRA_DEVICE void subtract_step(Resident<N, Triangle> a, int first_row, B b) {
  const int group = threadIdx.x % kWarpSize / 4;
  const int pair = threadIdx.x % 4;
  const int own = (group >> 1) + (group & 1) * 4;  // neighbours are then in different banks
  const int panels = padded(a.cols) / kStep;
  for (int top = first_row + 2 * kStep * uniform_warp_index(); top < a.rows;
       top += blockDim.x / 2) {
    const int row[2] = {top + own, top + own + kStep};
    const bool has_second = top + kStep < a.rows;
    std::conditional_t<kUsesMma<N>, Entries<N, 2>, Line<N>> left[2];
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      Row<N>& source = a.corner[has_second ? row[r] : row[0]];
      if constexpr (kUsesMma<N>) {
        left[r] = source.pair(pair);
      } else {
        left[r] = source.line;
      }
    }
#pragma unroll 1
    for (int p = 1; p < (Triangle ? min(panels, top / kStep + 2) : panels); ++p) {
      const bool exists[2] = {!Triangle || p * kStep <= top, has_second};
      Entries<N, 2> c[2] = {};
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        if (exists[r]) c[r] = a.panel(p)[row[r]].pair(pair);
      }
      if constexpr (kUsesMma<N>) {
        const Entries<N, 2> right = b(p, pair, group);
        mma<N>(c[0][0], c[0][1], c[1][0], c[1][1], {left[0][0], left[1][0], left[0][1], left[1][1]},
               {-right[0], -right[1]});
      } else {
#pragma unroll
        for (int k = 0; k < kStep; ++k) {
#pragma unroll
          for (int j = 0; j < 2; ++j) {
            const N right = -b(p, k / 2, 2 * pair + j)[k % 2];
#pragma unroll
            for (int r = 0; r < 2; ++r) c[r][j] = multiply_add(left[r][k], right, c[r][j]);
          }
        }
      }
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        if (exists[r]) a.panel(p)[row[r]].pair(pair) = c[r];
      }
    }
  }
}

// The first warps of a block, which hold the rows of a step's columns.
struct PanelWarps {
  template <class N>
  TEPHRA_DEVICE explicit PanelWarps(const Resident<N>& a)
      : count((a.rows + kWarpSize - 1U) / kWarpSize),
        includes_this_warp(uniform_warp_index() < count) {}

  int count;
  bool includes_this_warp;
};

}  // namespace tephra::magmablas::batched
