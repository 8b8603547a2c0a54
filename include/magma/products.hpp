// Products. They run on a device, and operands on the host are copied there and back.
#pragma once

#include <type_traits>

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"

namespace magma {

// A factor of a product: a view, and how the product reads it.
template <class View>
struct Factor {
  View stored;
  magma_trans_t trans;

  Index rows() const { return trans == MagmaNoTrans ? stored.rows() : stored.cols(); }
  Index cols() const { return trans == MagmaNoTrans ? stored.cols() : stored.rows(); }
};

// The transpose of a matrix, as a factor of a product. Nothing is copied.
template <class Array, class View = detail::ViewOf<const Array>>
Factor<View> transposed(const Array& a) {
  static_assert(!View::is_vector, "for a product of two vectors use dot");
  return {a.view(), MagmaTrans};
}

// The conjugate transpose of a matrix, as a factor of a product. Nothing is copied.
template <class Array>
auto adjoint(const Array& a) -> decltype(transposed(a)) {
  return {transposed(a).stored, MagmaConjTrans};
}

// The factor would outlive a temporary's memory.
template <class T, Space S>
void transposed(const Matrix<T, S>&&) = delete;
template <class T, Space S>
void adjoint(const Matrix<T, S>&&) = delete;

namespace detail {

template <class View>
Factor<View> factor_of(const Factor<View>& factor) {
  return factor;
}

template <class Array>
Factor<ViewOf<const Array>> factor_of(const Array& array) {
  return {array.view(), MagmaNoTrans};
}

template <class T, class A, class B, class C>
void multiply_on_device(T alpha, Factor<A> a, Factor<B> b, T beta, C c, const Queue& queue) {
  if constexpr (!C::is_vector) {
    call(Routines<T>::gemm, a.trans, b.trans, c.rows(), c.cols(), a.cols(), alpha, a.stored.data(),
         a.stored.ld(), b.stored.data(), b.stored.ld(), beta, c.data(), c.ld(), queue.get());
  } else if (a.cols() > 0) {
    call(Routines<T>::gemv, a.trans, a.stored.rows(), a.stored.cols(), alpha, a.stored.data(),
         a.stored.ld(), b.stored.data(), b.stored.stride(), beta, c.data(), c.stride(),
         queue.get());
  } else {
    magma::scale(beta, c, queue);  // which BLAS's gemv would not
  }
}

template <class A, class B>
void require_product(const Factor<A>& a, const Factor<B>& b) {
  static_assert(!A::is_vector, "the left factor is a matrix; for two vectors use dot");
  static_assert(std::is_same_v<typename A::Scalar, typename B::Scalar>,
                "a product's operands have one element type");
  require(a.cols() == b.rows(), "cannot multiply ", a.rows(), " x ", a.cols(), " by ", b.rows(),
          " x ", b.cols());
}

}  // namespace detail

// c <- alpha a b + beta c, where b and c are both matrices or both vectors, and c overlaps
// neither factor. Each may be on the host or the device. With a beta of 0, c is not read.
template <class A, class B, class C>
void multiply(detail::ScalarOf<C> alpha, const A& a, const B& b, detail::ScalarOf<C> beta, C&& c,
              const Queue& queue = {}) {
  const auto left = detail::factor_of(a);
  const auto right = detail::factor_of(b);
  const auto result = c.view();
  using Right = decltype(right.stored);
  using Result = decltype(result);
  static_assert(detail::is_writable<C>, "multiply cannot write to const elements");
  static_assert(Right::is_vector == Result::is_vector, "b and c are two vectors or two matrices");
  static_assert(std::is_same_v<typename Right::Scalar, typename Result::Scalar>,
                "a product's operands have one element type");
  detail::require_product(left, right);
  detail::require(result.rows() == left.rows() && result.cols() == right.cols(), "the product is ",
                  left.rows(), " x ", right.cols(), ", but its target is ", result.rows(), " x ",
                  result.cols());
  detail::require(!detail::overlap(left.stored, result) && !detail::overlap(right.stored, result),
                  "a product's target overlaps one of its factors");

  // Freeing a staged copy waits for the device.
  const auto da = detail::staged(left.stored, queue);
  const auto db = detail::staged(right.stored, queue);
  auto dc = detail::staged(result, queue);
  detail::multiply_on_device(alpha, Factor<decltype(da.view())>{da.view(), left.trans},
                             Factor<decltype(db.view())>{db.view(), right.trans}, beta, dc.view(),
                             queue);
  if constexpr (Result::space == Space::host) magma::copy(dc, result, queue);
  detail::wait_unless_given(queue);
}

// a b, as a new vector or matrix that lives where b does.
template <class A, class B>
auto product(const A& a, const B& b, const Queue& queue = {}) {
  const auto left = detail::factor_of(a);
  const auto right = detail::factor_of(b);
  using Right = decltype(right.stored);
  detail::require_product(left, right);
  auto result = detail::allocate<typename Right::Scalar, Space::device, Right::is_vector>(
      left.rows(), right.cols(), queue);
  multiply(1, left, right, 0, result, queue);
  return detail::take<Right::space>(std::move(result), queue);
}

template <class A, class B, class = decltype(detail::factor_of(std::declval<A>())),
          class = decltype(detail::factor_of(std::declval<B>()))>
auto operator*(const A& a, const B& b) {
  return magma::product(a, b);
}

// The sum of conj(x[i]) y[i], for two vectors of one size, on the host or the device.
template <class X, class Y, class T = detail::ScalarOf<const X>>
T dot(const X& x, const Y& y, const Queue& queue = {}) {
  static_assert(std::is_same_v<T, detail::ScalarOf<const Y>>,
                "a product's operands have one element type");
  detail::require(x.size() == y.size(), "dot: the sizes are ", x.size(), " and ", y.size());
  const auto dx = detail::staged(x.view(), queue);
  const auto dy = detail::staged(y.view(), queue);
  const auto sum = detail::call(detail::Routines<T>::dot, x.size(), dx.data(), dx.view().stride(),
                                dy.data(), dy.view().stride(), queue.get());
  if constexpr (std::is_floating_point_v<T>) {
    return sum;
  } else {
    return {sum.x, sum.y};
  }
}

}  // namespace magma
