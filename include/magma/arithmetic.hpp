// Sums, scalar multiples, norms, and mirroring a triangle.
#pragma once

#include <complex>
#include <type_traits>
#include <utility>

#include "magma/arrays.hpp"

namespace magma {
namespace detail {

template <class T>
using RealOf = decltype(std::abs(std::declval<T>()));

// Calls visit(x's element, y's element) for two host vectors, or matrices, of one shape.
template <class X, class Y, class Visit>
void for_each_pair(X x, Y y, Visit visit) {
  if constexpr (X::is_vector) {
    for (Index i = 0; i < x.size(); ++i) visit(x.data()[i * x.stride()], y.data()[i * y.stride()]);
  } else {
    for (Index j = 0; j < x.cols(); ++j) for_each_pair(x.column(j), y.column(j), visit);
  }
}

// y <- alpha x + y, for views in one space that do not overlap.
template <class T, class X, class Y>
void add_within_space(T alpha, X x, Y y, const Queue& queue) {
  if constexpr (Y::space == Space::host) {
    wait_if_given(queue);
    if (alpha != T{}) for_each_pair(x, y, [alpha](T from, T& to) { to += alpha * from; });
  } else {
    if constexpr (Y::is_vector) {
      call(Routines<T>::axpy, y.size(), alpha, x.data(), x.stride(), y.data(), y.stride(),
           queue.get());
    } else {
      call(Routines<T>::geadd, y.rows(), y.cols(), alpha, x.data(), x.ld(), y.data(), y.ld(),
           queue.get());
    }
    wait_unless_given(queue);
  }
}

template <class T>
RealOf<std::remove_const_t<T>> matrix_norm(magma_norm_t kind, DeviceMatrixView<T> a,
                                           const Queue& queue) {
  using Scalar = std::remove_const_t<T>;
  constexpr Index kWork = 1024;  // lange gains nothing from more
  auto work = allocate<RealOf<Scalar>, Space::device, true>(kWork, 1, queue);
  return call(Routines<Scalar>::lange, kind, a.rows(), a.cols(), a.data(), a.ld(), work.data(),
              kWork, queue.get());
}

template <class T>
RealOf<std::remove_const_t<T>> vector_norm(magma_norm_t kind, DeviceVectorView<T> x,
                                           const Queue& queue) {
  using Blas = Routines<std::remove_const_t<T>>;
  if (kind == MagmaTwoNorm || kind == MagmaFrobeniusNorm) {
    return call(Blas::nrm2, x.size(), x.data(), x.stride(), queue.get());
  }
  // Complex asum adds |re| + |im|, which is not the modulus.
  if (kind == MagmaOneNorm && std::is_floating_point_v<T>) {
    return call(Blas::asum, x.size(), x.data(), x.stride(), queue.get());
  }
  const auto line = footprint(x);
  if (kind == MagmaOneNorm) return matrix_norm(line.cols() == 1 ? kind : MagmaInfNorm, line, queue);
  return matrix_norm(kind == MagmaInfNorm ? MagmaMaxNorm : kind, line, queue);
}

}  // namespace detail

// x <- alpha x, for a vector or a matrix on the host or the device. An alpha of 0 gives zeros,
// even in place of NaN.
template <class X>
void scale(detail::ScalarOf<X> alpha, X&& x, const Queue& queue = {}) {
  static_assert(detail::is_writable<X>, "scale cannot write to const elements");
  using T = decltype(alpha);
  const auto a = detail::footprint(x.view());
  if (alpha == T{}) return magma::fill(a, alpha, queue);
  if constexpr (decltype(a)::space == Space::host) {
    detail::wait_if_given(queue);
    detail::for_each_pair(a, a, [alpha](T from, T& to) { to = alpha * from; });
  } else {
    // A product of no terms scales a matrix of any layout in one call, which scal cannot.
    detail::call(detail::Routines<T>::gemm, MagmaNoTrans, MagmaNoTrans, a.rows(), a.cols(), 0, T{},
                 a.data(), a.ld(), a.data(), 1, alpha, a.data(), a.ld(), queue.get());
    detail::wait_unless_given(queue);
  }
}

// y <- alpha x + y, for two vectors or two matrices of one shape. It runs where y is, and x may be
// anywhere, even overlapping y. With an alpha of 0, y stays as it is.
template <class X, class Y, class Source = detail::ViewOf<const X>>
void add(detail::ScalarOf<Y> alpha, const X& x, Y&& y, const Queue& queue = {}) {
  using Target = detail::ViewOf<Y>;
  static_assert(detail::is_writable<Y>, "add cannot write to const elements");
  static_assert(std::is_same_v<typename Source::Scalar, typename Target::Scalar>,
                "the terms of a sum have one element type");
  static_assert(Source::is_vector == Target::is_vector, "a sum takes two vectors or two matrices");
  const Source source = x.view();
  const Target target = y.view();
  detail::require(source.rows() == target.rows() && source.cols() == target.cols(), "cannot add ",
                  source.rows(), " x ", source.cols(), " to ", target.rows(), " x ", target.cols());
  if constexpr (Source::space == Target::space) {
    if (!detail::overlap(source, target))
      return detail::add_within_space(alpha, source, target, queue);
  }
  const auto copied = detail::clone<Target::space>(source, queue);
  detail::add_within_space(alpha, copied.view(), target, queue);
}

// The next five give a new vector or matrix, in the space of the first array that they are given.
// If that array is a temporary owner, the result takes over its memory.
template <class X, class View = detail::ViewOf<X>, class = typename View::Scalar>
auto operator*(detail::ScalarOf<X> alpha, X&& x) {
  auto result = detail::take<View::space>(std::forward<X>(x), {});
  magma::scale(alpha, result);
  return result;
}

template <class X>
auto operator*(X&& x, detail::ScalarOf<X> alpha) {
  return alpha * std::forward<X>(x);
}

template <class X, class T = detail::ScalarOf<X>>
auto operator-(X&& x) {
  return T{-1} * std::forward<X>(x);
}

template <class X, class Y, class = detail::ScalarOf<X>, class = detail::ScalarOf<const Y>>
auto operator+(X&& x, const Y& y) {
  const auto term = y.view();  // taken first, since y may be x
  auto result = detail::take<detail::ViewOf<X>::space>(std::forward<X>(x), {});
  magma::add(1, term, result);
  return result;
}

template <class X, class Y, class = detail::ScalarOf<X>, class = detail::ScalarOf<const Y>>
auto operator-(X&& x, const Y& y) {
  const auto term = y.view();
  auto result = detail::take<detail::ViewOf<X>::space>(std::forward<X>(x), {});
  magma::add(-1, term, result);
  return result;
}

// These three work in place, on an owner or a view.
template <class Y, class X, class = detail::ScalarOf<Y>, class = detail::ScalarOf<const X>>
void operator+=(Y&& y, const X& x) {
  magma::add(1, x, y);
}

template <class Y, class X, class = detail::ScalarOf<Y>, class = detail::ScalarOf<const X>>
void operator-=(Y&& y, const X& x) {
  magma::add(-1, x, y);
}

template <class X>
void operator*=(X&& x, detail::ScalarOf<X> alpha) {
  magma::scale(alpha, x);
}

// A norm of a vector or a matrix, or NaN if an element is NaN. `kind` is MagmaFrobeniusNorm,
// MagmaOneNorm, MagmaInfNorm or MagmaMaxNorm, or for a vector also MagmaTwoNorm. A host array is
// copied to the device.
template <class Array, class View = detail::ViewOf<const Array>>
detail::RealOf<typename View::Scalar> norm(const Array& array, magma_norm_t kind,
                                           const Queue& queue = {}) {
  detail::require(View::is_vector || kind != MagmaTwoNorm,
                  "norm: MagmaTwoNorm is for vectors; a matrix's needs its singular values");
  const auto on_device = detail::staged(array.view(), queue);
  if constexpr (View::is_vector) {
    return detail::vector_norm(kind, on_device.view(), queue);
  } else {
    return detail::matrix_norm(kind, on_device.view(), queue);
  }
}

// The Euclidean norm of a vector, or the Frobenius norm of a matrix.
template <class Array, class = detail::ScalarOf<const Array>>
auto norm(const Array& array, const Queue& queue = {}) {
  return magma::norm(array, MagmaFrobeniusNorm, queue);
}

// Makes a square matrix Hermitian (if real, symmetric) from its triangle `uplo`, which is
// MagmaLower or MagmaUpper. A host matrix is copied to the device and back.
template <class Array, class View = detail::ViewOf<Array>>
void symmetrize(Array&& array, magma_uplo_t uplo = MagmaLower, const Queue& queue = {}) {
  static_assert(detail::is_writable<Array> && !View::is_vector, "symmetrize writes to a matrix");
  const View a = array.view();
  detail::require_square("symmetrize", a.rows(), a.cols());
  auto on_device = detail::staged(a, queue);
  detail::call(detail::Routines<typename View::Scalar>::symmetrize, uplo, a.rows(),
               on_device.data(), on_device.ld(), queue.get());
  if constexpr (View::space == Space::host) magma::copy(on_device, a, queue);
  detail::wait_unless_given(queue);
}

}  // namespace magma
