// Launchers of the kernels in which a block holds a strip of a member at a time, under the rules of
// batched.hpp.
#pragma once

#include "magmablas/batched/varying.hpp"

namespace tephra::magmablas::batched {

template <Scalar T>
bool fits_lu_strips(const Capabilities& card, Index rows);
template <Scalar T>
void lu_by_strips(Stream& stream, Batch<T> a, Pivots pivots, BatchReport report);
template <Scalar T>
void varying_lu_by_strips(Stream& stream, SizeClass taken, VaryingBatch<T> a,
                          VaryingBatch<BatchInt> pivots, BatchReport report);

// Whether to give this order to `invert`.
template <Scalar T>
bool inverts(const Capabilities& card, Index order);
template <Scalar T>
void invert(Stream& stream, Batch<const T> lu, Batch<const BatchInt> pivots, Batch<T> inverse,
            BatchInt* info);

}  // namespace tephra::magmablas::batched
