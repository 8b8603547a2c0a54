// The first few rows and columns of a square member that is a little larger than its group of
// lanes. They lie in shared memory and are eliminated first, so such a member does not need a group
// twice the size. A kernel's batch is the rest, from which the border is at negative indices.
#pragma once

#include "magmablas/batched/border.hpp"
#include "magmablas/batched/groups.cuh"

namespace tephra::magmablas::batched {

// Row and column j of the border. The padding keeps the groups of a warp in different banks.
template <class N, int Size>
struct alignas(16) BorderLine {
  N left[Size];                // the column, beside the rest
  N top[Size];                 // the row, above the rest
  N corner[max_border(Size)];  // the column, in the border's rows
  std::byte padding[16];
};

template <class N, int Size>
class Border {
 public:
  // The block's borders start at `memory`. Of a triangle, only the columns are held.
  TEPHRA_DEVICE Border(void* memory, int width, bool triangle = false)
      : lines_(static_cast<BorderLine<N, Size>*>(memory) + threadIdx.x / Size),
        width_(width),
        triangle_(triangle) {}

  static constexpr std::size_t bytes(int width) { return width * sizeof(BorderLine<N, Size>); }

  TEPHRA_DEVICE int width() const { return width_; }

  TEPHRA_DEVICE BorderLine<N, Size>& operator[](int j) const {
    return lines_[j * (kGroupThreads / Size)];
  }

  // Without a member it holds zeros.
  TEPHRA_DEVICE void load(Strided<N> rest, bool present) const {
    for_each(rest, threadIdx.x % Size, [&](N& held, const N* stored, int, int) {
      copy_async<sizeof(N)>(&held, stored, present ? sizeof(N) : 0);
    });
    commit_copies();
    await_copies<0>();
    __syncwarp();
  }

  // This lane's part of the columns goes beside `row` of the rest.
  TEPHRA_DEVICE void store(Strided<N> rest, int row) const {
    for_each(rest, row, [](N held, N* stored, int, int) { store_global(stored, held); });
  }

  // Calls visit(held, stored, i, j) for this lane's entries, with their place in the whole member.
  template <class Visit>
  TEPHRA_DEVICE void for_each(Strided<N> rest, int row, Visit visit) const {
    const int lane = threadIdx.x % Size;
#pragma unroll 1
    for (int j = 0; j < width_; ++j) {
      BorderLine<N, Size>& line = (*this)[j];
      visit(line.left[lane], &rest(row, j - width_), width_ + row, j);
      if (!triangle_) visit(line.top[lane], &rest(j - width_, lane), j, width_ + lane);
      if (lane < width_ && (!triangle_ || lane >= j)) {
        visit(line.corner[lane], &rest(lane - width_, j - width_), lane, j);
      }
    }
  }

 private:
  BorderLine<N, Size>* lines_;
  int width_;
  bool triangle_;
};

template <class T>
auto inside_border(const Batch<T>& a, int width) {
  return to_numbers(a.rows_from(width).cols_from(width));
}

}  // namespace tephra::magmablas::batched
