// ScaLAPACK and its BLACS, which come without a header.
#pragma once

#include <mpi.h>

#include "core/cyclic.hpp"

namespace tephra::scalapack {

using In = const int*;

struct Descriptor {
  int type = 1;
  int context = -1;
  int rows = 0;
  int cols = 0;
  int row_block = 1;
  int col_block = 1;
  int first_process_row = 0;
  int first_process_col = 0;
  int ld = 1;
};

using Gemr2d = void(In m, In n, const void* a, In ia, In ja, const Descriptor* desca, void* b,
                    In ib, In jb, const Descriptor* descb, In context);

extern "C" {
void blacs_get_(In context, In what, int* value);
void blacs_gridinit_(int* context, const char* order, In rows, In cols);
void blacs_gridinfo_(In context, int* rows, int* cols, int* row, int* col);
void blacs_gridexit_(In context);
void chk1mat_(In m, In m_position, In n, In n_position, In ia, In ja, const Descriptor* desca,
              In desca_position, int* info);
Gemr2d psgemr2d_, pdgemr2d_, pzgemr2d_;
}

// How one dimension of a matrix is dealt, as seen from one rank. Indices start at 0.
struct Axis {
  Cyclic cyclic;
  int place;  // counted from the process that has the first block

  Range local(Range range) const { return cyclic.local(place, range); }
  Index count(Index end) const { return cyclic.count(place, end); }
  Index global(Index stored_at) const { return cyclic.global(place, stored_at); }
};

// A grid of processes, and this one's position in it.
struct Grid {
  explicit Grid(int handle) : context(handle) {
    blacs_gridinfo_(&context, &rows, &cols, &row, &col);
  }

  bool has_this_rank() const { return rows > 0; }

  // Of exactly the grid's processes.
  MPI_Comm communicator() const {
    constexpr int kSystemContextOfGrid = 10;
    int handle = 0;
    blacs_get_(&context, &kSystemContextOfGrid, &handle);
    return MPI_Comm_f2c(handle);
  }

  Axis down(const Descriptor& a) const {
    return {{a.row_block, rows}, (row + rows - a.first_process_row) % rows};
  }
  Axis across(const Descriptor& a) const {
    return {{a.col_block, cols}, (col + cols - a.first_process_col) % cols};
  }

  int context;
  int rows = -1;
  int cols = -1;
  int row = -1;
  int col = -1;
};

// A new grid of the first rows * cols ranks, by rows. All ranks of the communicator make it.
struct OwnGrid : Grid {
  OwnGrid(MPI_Comm ranks, int height, int width) : Grid(create(ranks, height, width)) {}
  OwnGrid(const OwnGrid&) = delete;
  OwnGrid& operator=(const OwnGrid&) = delete;
  ~OwnGrid() {
    if (has_this_rank()) blacs_gridexit_(&context);
  }

 private:
  static int create(MPI_Comm ranks, int height, int width) {
    int handle = MPI_Comm_c2f(ranks);
    blacs_gridinit_(&handle, "R", &height, &width);
    return handle;
  }
};

}  // namespace tephra::scalapack
