// An array of a routine: its shape, and the entries that are read and written.
#pragma once

#include <limits>
#include <string>

#include "core/options.hpp"
#include "support/storage.hpp"

namespace tephra::catalogue {

struct Entries {
  Part part = Part::all;
  bool diagonal = true;                               // of a trapezoid
  Index columns = std::numeric_limits<Index>::max();  // only this many

  // Those in one column of a matrix of this height.
  constexpr Range rows(Index col, Index height) const {
    if (col >= columns) return {0, 0};
    if (part == Part::all) return {0, height};
    const Index border = std::min(col + ((part == Part::upper) == diagonal ? 1 : 0), height);
    return part == Part::upper ? Range{0, border} : Range{border, height};
  }
};

inline constexpr Entries kAllEntries{};
inline constexpr Entries kNoEntries{.columns = 0};

// `single` is the scalar in single precision, and `plain_int` is C's int.
enum class Element { scalar, real, integer, single, plain_int };

struct Operand {
  std::string name;  // that of the parameter, without the d of device memory
  Index rows = 0;
  Index cols = 1;
  Entries read = kNoEntries;
  Entries written = kNoEntries;
  Element element = Element::scalar;
  bool is_scratch = false;       // so that its contents after a call may vary
  bool kept_on_failure = false;  // a positive info leaves it as it was
  Index increment = 0;           // of a vector of BLAS, which is one row with this ld
  Index nb = 1;                  // of its blocks, where it is distributed
  support::Blocks blocks = support::Blocks::columns;

  bool is_written() const { return written.columns > 0; }
};

inline Operand reads(const char* name, Index rows, Index cols = 1, Entries entries = {}) {
  return {name, rows, cols, entries, kNoEntries};
}

inline Operand writes(const char* name, Index rows, Index cols = 1, Entries entries = {}) {
  return {name, rows, cols, kNoEntries, entries};
}

inline Operand updates(const char* name, Index rows, Index cols = 1, Entries entries = {}) {
  return {name, rows, cols, entries, entries};
}

inline Operand scratch(const char* name, Index rows, Index cols = 1) {
  return {name, rows, cols, kNoEntries, kAllEntries, Element::scalar, true};
}

inline Operand holding(Element element, Operand operand) {
  operand.element = element;
  return operand;
}

inline Operand kept_on_failure(Operand operand) {
  operand.kept_on_failure = true;
  return operand;
}

inline Operand read_if(bool condition, Operand operand) {
  if (!condition) operand.read = kNoEntries;
  return operand;
}

inline Operand in_blocks(Index nb, support::Blocks blocks, Operand operand) {
  operand.nb = nb;
  operand.blocks = blocks;
  return operand;
}

}  // namespace tephra::catalogue
