// Launchers of what wide and transposed least-squares problems need, under the rules of
// batched.hpp.
#pragma once

#include "magmablas/batched/batched.hpp"

namespace tephra::magmablas::batched {

template <Scalar T>
void multiply_by_q(Stream& stream, Batch<const T> qr, Batch<const T> tau, Batch<T> c);
template <Scalar T>
void copy_adjoint(Stream& stream, Batch<const T> from, Batch<T> to);

}  // namespace tephra::magmablas::batched
