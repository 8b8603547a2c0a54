// LAPACK's test ratios for solutions, inverses and products, held on the host. Norms are 1-norms,
// and s is the larger dimension of A.
#pragma once

#include "core/options.hpp"
#include "support/reflectors.hpp"

namespace tephra::support {

// The Op of op(A)', where a transposed A is real.
constexpr Op reversed(Op op) { return op == Op::none ? Op::adjoint : Op::none; }

// The worst column's |b - op(A) x| / (s |op(A)| |x| eps).
template <Scalar T>
double system_ratio(Op op, HostView<const T> a, HostView<const T> x, HostView<const T> b);

// How far the residual r is from orthogonal to the range of M = op(A), which is A or its adjoint:
// the worst column's |M' r| / (s |M| (|b| + |M| |x|) eps).
template <Scalar T>
double least_squares_ratio(Op op, HostView<const T> a, HostView<const T> x, HostView<const T> b);

// The worst column's |x - y| / (s cond(A) |y| eps), for the solution y of LAPACK's gels.
template <Scalar T>
double least_norm_ratio(Op op, HostView<const T> a, HostView<const T> x, HostView<const T> b);

// |I - inverse A| / (n |A| |inverse| eps).
template <Scalar T>
double inverse_ratio(HostView<const T> a, HostView<const T> inverse);

// |product - A'A| / (n |A'| |A| eps).
template <Scalar T>
double gram_ratio(HostView<const T> a, HostView<const T> product);

// |I - Q'Q| / (m eps).
template <Scalar T>
double orthogonality_ratio(HostView<const T> q);

// |product - op(Q) C| / (m |C| eps).
template <Scalar T>
double reflection_ratio(Op op, const Reflectors<T>& q, HostView<const T> c,
                        HostView<const T> product);

}  // namespace tephra::support
