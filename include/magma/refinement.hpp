// Double-precision solutions from factors in a lower precision. The calls follow the queue's
// earlier work, and have finished when they return.
#pragma once

#include <complex>
#include <type_traits>
#include <utility>
#include <vector>

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"

namespace magma {

enum class Refinement {
  lu,        // LU in single precision
  cholesky,  // Cholesky in single precision, from the lower triangle of a positive definite A
  gmres,     // LU in single precision, with corrections by GMRES
  half,      // the same with updates in half precision, for a real A
};

template <class Array>
struct Refined {
  Array x;
  Index steps;  // the C routine's iter

  // Whether A had to be factored in double precision. x is as accurate either way.
  bool fell_back() const noexcept { return steps < 0; }
};

namespace detail {

// A is overwritten if the result is negative.
template <class T>
Index refine(Refinement method, DeviceMatrix<T>& a, const DeviceMatrix<T>& b, DeviceMatrix<T>& x) {
  constexpr bool real = std::is_same_v<T, double>;
  const auto by_kind = [](auto ds, auto zc) {
    return std::get < real ? 0 : 1 > (std::pair(ds, zc));
  };
  const Index n = a.rows();
  DeviceMatrix<T> doubles(n, b.cols(), uninitialized);
  DeviceMatrix<std::conditional_t<real, float, std::complex<float>>> singles(n, n + b.cols(),
                                                                             uninitialized);
  magma_int_t iter = 0;
  magma_int_t info = 0;
  if (method == Refinement::cholesky) {
    info = call_with_info(by_kind(magma_dsposv_gpu, magma_zcposv_gpu), MagmaLower, n, b.cols(),
                          a.data(), a.ld(), b.data(), b.ld(), x.data(), x.ld(), doubles.data(),
                          singles.data(), &iter);
  } else {
    std::vector<magma_int_t> pivots(n);
    DeviceVector<double> unused_dipiv(n, uninitialized);  // wide enough for either integer
    const auto routine = method == Refinement::lu
                             ? by_kind(magma_dsgesv_gpu, magma_zcgesv_gpu)
                             : by_kind(method == Refinement::half ? magma_dhgesv_iteref_gpu
                                                                  : magma_dsgesv_iteref_gpu,
                                       magma_zcgesv_iteref_gpu);
    info = call_with_info(routine, MagmaNoTrans, n, b.cols(), a.data(), a.ld(), pivots.data(),
                          reinterpret_cast<magma_int_t*>(unused_dipiv.data()), b.data(), b.ld(),
                          x.data(), x.ld(), doubles.data(), singles.data(), &iter);
  }
  if (info == 0) return iter;
  throw FactorizationError(
      info, concat("solve_refined: the matrix is ",
                   method == Refinement::cholesky ? "not positive definite" : "singular",
                   " at column ", info - 1));
}

}  // namespace detail

// The x of A x = b, for double or std::complex<double>. It is a vector or a matrix, and on the host
// or the device, as b is. The call works on a copy of `a` on the queue's device, or on a
// DeviceMatrix itself if it is moved in. A matrix that cannot be factored in double precision
// either throws FactorizationError.
template <class A, class B>
auto solve_refined(A&& a, const B& b, Refinement method = Refinement::lu, const Queue& queue = {}) {
  using T = detail::ScalarOf<A>;
  using View = detail::ViewOf<const B>;
  static_assert(std::is_same_v<detail::RealOf<T>, double>, "A must be in double precision");
  static_assert(std::is_same_v<typename View::Scalar, T>, "b has other elements than A");
  const View given = b.view();
  const Index n = a.view().rows();
  detail::require_square("solve_refined", n, a.view().cols());
  detail::require(given.rows() == n, "solve_refined: the matrix has ", n, " rows, but b has ",
                  given.rows());
  detail::require(std::is_floating_point_v<T> || method != Refinement::half,
                  "solve_refined: half precision is only for a real matrix");

  const detail::OnDevice scope(queue.device());
  auto matrix = detail::take<Space::device>(std::forward<A>(a), queue);
  DeviceMatrix<T> sides(n, given.cols(), uninitialized);
  DeviceMatrix<T> x(n, given.cols(), uninitialized);
  if constexpr (View::is_vector) {
    magma::copy(given, sides.column(0), queue);
  } else {
    magma::copy(given, sides, queue);
  }
  queue.sync();  // the C routines wait only for the default stream
  const Index steps = detail::refine(method, matrix, sides, x);
  if constexpr (View::is_vector) {
    return Refined<Vector<T, View::space>>{detail::clone<View::space>(x.column(0), {}), steps};
  } else {
    return Refined<Matrix<T, View::space>>{detail::take<View::space>(std::move(x), {}), steps};
  }
}

}  // namespace magma
