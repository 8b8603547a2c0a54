// A factorization that several processes share: what libmagma needs of the library that knows MPI.
// All ranks make the same calls of these classes in the same order, on the calling thread.
#pragma once

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra {

class Network {
 public:
  static constexpr int kBroadcasts = 2;  // under way at once, each in its own slot

  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int ranks() const = 0;

  // Of the values that the ranks give.
  virtual Index least(Index value) = 0;

  // The region is packed. Finishing a slot that is not in use does nothing.
  virtual void start_broadcast(int slot, Region region, int root) = 0;
  virtual void finish_broadcast(int slot) = 0;
};

// A rectangle of the matrix, of which rank r holds the r-th `block` of columns, or else of rows.
struct Tile {
  static constexpr Index kLongestSide = 1024;  // of a rank's part

  Range rows;
  Range cols;
  bool deals_columns;
  Index block;
  Region part;  // on the host
};

// The matrix as the program has spread it over the ranks.
class SpreadMatrix {
 public:
  virtual ~SpreadMatrix() = default;

  // The block at which tiles need no messages, or 0 if there is none.
  virtual Index matching_block() const = 0;

  virtual void read(const Tile& tile) = 0;
  virtual void write(const Tile& tile) = 0;
};

struct RankCall {
  char precision;
  Part form;
  Index rows;
  Index cols;
  Network& network;
  SpreadMatrix& matrix;
  void* vector;  // for a routine that also returns a value for each diagonal entry; gets them all
};

}  // namespace tephra
