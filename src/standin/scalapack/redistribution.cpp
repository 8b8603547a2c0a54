#include "standin/scalapack/redistribution.hpp"

#include <climits>
#include <cstring>
#include <numeric>

namespace tephra::scalapack {
namespace {

constexpr Index kWidestUnit = 16;  // bytes

void copy(Region from, Region to) {
  for (Index col = 0; !to.empty() && col < to.columns; ++col) {
    std::memcpy(to.data + col * to.pitch, from.data + col * from.pitch, to.column_bytes);
  }
}

}  // namespace

bool Redistribution::covers(const Call& call) {
  if (call.grid.rows == 1 && call.grid.cols == 1) return true;
  constexpr int kUnset = 100'000'000;  // pXgemr2d's mark for a value that a rank does not know
  const Descriptor& a = call.desca;
  if (std::max({a.rows, a.cols, a.row_block, a.col_block, a.ld}) >= kUnset) return false;
  // ScaLAPACK itself lets a rank without columns give any leading dimension.
  if (a.ld < call.down().count(a.rows)) return false;

  // It counts in 32 bits both its offsets and the bytes of a buffer for the blocks of a tile.
  const Index ranks = Index{call.grid.rows} * call.grid.cols;
  const auto spanned = [&](Axis axis, Index size, bool is_dealt) {
    const Index side = Tile::kLongestSide * (is_dealt ? ranks : 1);
    return std::min(side / axis.cyclic.devices + 2 * axis.cyclic.block, axis.count(size));
  };
  const Index rows = spanned(call.down(), a.rows, call.form() == Part::lower);
  const Index cols = spanned(call.across(), a.cols, call.form() != Part::lower);
  return std::max<Index>(a.ld, rows * call.element_bytes()) * cols <= INT_MAX;
}

Redistribution::Redistribution(const Call& call, Network& network)
    : call_(call),
      in_a_row_(call.grid.communicator(), 1, network.ranks()),
      in_a_column_(call.grid.communicator(), network.ranks(), 1),
      most_per_unit_(network.least(std::gcd(kWidestUnit / call.element_bytes(), call.desca.ld))) {}

Index Redistribution::matching_block() const {
  const Descriptor& a = call_.desca;
  const bool deals_rows = call_.form() == Part::lower;
  const Cyclic dealt = (deals_rows ? call_.down() : call_.across()).cyclic;
  const Index first = (deals_rows ? call_.ia : call_.ja) - 1;
  const int first_rank =
      dealt.owner(first) + (deals_rows ? a.first_process_row : a.first_process_col);
  const bool matches = dealt.devices == in_a_row_.cols && first % dealt.block == 0 &&
                       first_rank % dealt.devices == 0;
  return matches ? dealt.block : 0;
}

void Redistribution::read(const Tile& tile) {
  is_at_home(tile) ? copy(home_of(tile), tile.part) : move(tile, theirs(tile), ours(tile));
}

void Redistribution::write(const Tile& tile) {
  has_written_ = true;
  is_at_home(tile) ? copy(tile.part, home_of(tile)) : move(tile, ours(tile), theirs(tile));
}

bool Redistribution::is_at_home(const Tile& tile) const {
  return in_a_row_.cols == 1 || tile.block == matching_block();
}

Region Redistribution::home_of(const Tile& tile) const {
  return {call_.local_entry(call_.down().count(call_.ia - 1 + tile.rows.begin),
                            call_.across().count(call_.ja - 1 + tile.cols.begin)),
          tile.part.column_bytes, tile.part.columns, call_.desca.ld * call_.element_bytes()};
}

// pXgemr2d copies element by element, so narrow entries travel together as those of a wider type.
Index Redistribution::entries_per_unit(const Tile& tile) const {
  Index entries = most_per_unit_;
  for (const Index rows : {Index{call_.desca.row_block}, call_.ia - 1 + tile.rows.begin,
                           tile.rows.size(), tile.deals_columns ? 0 : tile.block}) {
    entries = std::gcd(entries, rows);
  }
  return entries;
}

// pXgemr2d counts entries in 32 bits, so it is shown no cycle of columns before the tile's.
Redistribution::Block Redistribution::theirs(const Tile& tile) const {
  const int unit = narrow(entries_per_unit(tile));
  Descriptor rest = call_.desca;
  const Index col = call_.ja - 1 + tile.cols.begin;
  const Index skipped = col - col % (Index{rest.col_block} * call_.grid.cols);
  rest.cols -= narrow(skipped);
  rest.rows /= unit;
  rest.row_block /= unit;
  rest.ld /= unit;
  return {call_.local_entry(0, skipped / call_.grid.cols),
          narrow((call_.ia - 1 + tile.rows.begin) / unit + 1), narrow(col - skipped + 1), rest};
}

Redistribution::Block Redistribution::ours(const Tile& tile) const {
  const Index unit = entries_per_unit(tile);
  const int rows = narrow(tile.rows.size() / unit);
  const int cols = narrow(tile.cols.size());
  const Descriptor whole{
      .context = tile.deals_columns ? in_a_row_.context : in_a_column_.context,
      .rows = rows,
      .cols = cols,
      .row_block = tile.deals_columns ? rows : narrow(tile.block / unit),
      .col_block = tile.deals_columns ? narrow(tile.block) : cols,
      .ld = std::max(narrow(tile.part.pitch / (unit * call_.element_bytes())), 1)};
  return {tile.part.data, 1, 1, whole};
}

// Given any other grid than a row of all ranks, pXgemr2d would make one for every tile.
void Redistribution::move(const Tile& tile, const Block& from, const Block& to) const {
  const Index unit = entries_per_unit(tile);
  const Index bytes = unit * call_.element_bytes();
  Gemr2d* const routine = bytes == 4 ? psgemr2d_ : bytes == 8 ? pdgemr2d_ : pzgemr2d_;
  const int rows = narrow(tile.rows.size() / unit);
  const int cols = narrow(tile.cols.size());
  routine(&rows, &cols, from.data, &from.row, &from.col, &from.descriptor, to.data, &to.row,
          &to.col, &to.descriptor, &in_a_row_.context);
}

}  // namespace tephra::scalapack
