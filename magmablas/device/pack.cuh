// Neighbouring rows of a column, so that each access takes 16 bytes.
#pragma once

namespace tephra::magmablas {

template <class N>
struct alignas(16) RowPack {
  static constexpr int kRows = 16 / sizeof(N);

  N rows[kRows];
};

}  // namespace tephra::magmablas
