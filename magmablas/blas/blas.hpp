// Our own level-3 kernels. cuBLAS takes what they decline.
#pragma once

#include "core/cyclic.hpp"
#include "core/options.hpp"
#include "core/view.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

// C <- alpha op(A) op(B) + beta C, on a part of C.
template <Scalar T>
struct Product {
  Part part;
  Op op_a;
  Op op_b;
  T alpha;
  DeviceView<const T> a;
  DeviceView<const T> b;
  T beta;
  DeviceView<T> c;
  Stairs stairs{};  // bound the part in place of the diagonal, and start in the corner

  Index depth() const { return op_a == Op::none ? a.cols() : a.rows(); }
};

// Returns false, having done nothing, where cuBLAS is faster or the form is not covered.
template <Scalar T>
bool try_multiply(Stream& stream, const Product<T>& product);

// The same for single precision, from half-precision parts on Hopper's tensor cores.
template <Scalar T>
bool try_multiply_split(Stream& stream, const Product<T>& product);

// B <- inv(op(A)) B or B inv(op(A)). If `tau` is given, conj(tau) stands for the reciprocals of
// A's diagonal.
template <Scalar T>
struct Substitution {
  Side side;
  Uplo uplo;
  Op op;
  Diag diag;
  DeviceView<const T> a;
  DeviceView<T> b;
  DeviceView<const T> tau;
};

// The largest triangle to give to `substitute` with this many right-hand sides.
template <Scalar T>
Index max_substitution_order(const Capabilities& card, Index nrhs);

template <Scalar T>
void substitute(Stream& stream, const Substitution<T>& problem);

}  // namespace tephra::magmablas
