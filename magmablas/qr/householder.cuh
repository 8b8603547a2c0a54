// Launchers of the register-resident Householder kernel, for the tall QR leaf to build on.
#pragma once

#include "core/limits.hpp"
#include "core/qr_limits.hpp"
#include "magmablas/device/matrix.cuh"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

// A whole number of squares, so that no chunk of a stack of triangles starts inside one.
constexpr Index chunk_rows(Index cols) { return cols + kQrBlockRows / cols * cols; }

// QR of a square `top` stacked on `below`. An output whose data is null is not written.
template <class N>
struct Householder {
  Matrix<N> top;
  Matrix<N> below;
  N* tau;
  Matrix<N> gram;
  Matrix<N> v_top;
  Matrix<N> v_below;

  // With these, `below` is cut into chunks, and each block factors one by itself.
  Matrix<N> r;         // the chunk is Q times this
  Matrix<N> leaf_top;  // the square above all the chunks

  TEPHRA_DEVICE bool is_chunk() const { return r.data != nullptr; }
};

// Returns false, having done nothing, if `below` needs a larger cluster than the context runs.
// A block takes kQrBlockRows of it.
template <class N>
[[nodiscard]] bool try_factor_stack(Stream& stream, const Householder<N>& job);

// Factors each chunk of `a`, which lies under the square `top`. The chunks' tau, Gram matrices and
// R are stacked in order. An R is triangular unless its chunk is short or needed pivoting.
template <class N>
void factor_chunks(Stream& stream, Matrix<N> top, Matrix<N> a, N* tau, Matrix<N> gram, Matrix<N> r);

}  // namespace tephra::magmablas
