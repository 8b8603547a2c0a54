// Filling and copying.
#pragma once

#include <algorithm>
#include <type_traits>

#include "magma/queue.hpp"
#include "magma/views.hpp"

namespace magma {
namespace detail {

template <Space From, Space To, class Routine>
constexpr Routine choose_transfer(Routine set, Routine get, Routine copy) {
  return From == Space::host ? set : (To == Space::host ? get : copy);
}

template <class T, class U, Space From, Space To>
void transfer(MatrixView<T, From> a, MatrixView<U, To> b, const Queue& queue) {
  if constexpr (From == Space::host && To == Space::host) {
    for (Index j = 0; j < a.cols(); ++j) {
      std::copy_n(a.column(j).data(), a.rows(), b.column(j).data());
    }
  } else {
    call(choose_transfer<From, To>(magma_setmatrix, magma_getmatrix, magma_copymatrix_async),
         a.rows(), a.cols(), Index{sizeof(T)}, a.data(), a.ld(), b.data(), b.ld(), queue.get());
  }
}

template <class T, class U, Space From, Space To>
void transfer(VectorView<T, From> x, VectorView<U, To> y, const Queue& queue) {
  if constexpr (From == Space::host && To == Space::host) {
    for (Index i = 0; i < x.size(); ++i) y[i] = x[i];
  } else {
    call(choose_transfer<From, To>(magma_setvector, magma_getvector, magma_copyvector_async),
         x.size(), Index{sizeof(T)}, x.data(), x.stride(), y.data(), y.stride(), queue.get());
  }
}

}  // namespace detail

// Sets every element of a vector or a matrix, on the host or the device, to `value`.
template <class Array>
void fill(Array&& array, detail::ScalarOf<Array> value, const Queue& queue = {}) {
  static_assert(detail::is_writable<Array>, "fill cannot write to const elements");
  const auto a = detail::footprint(array.view());
  if constexpr (decltype(a)::space == Space::host) {
    detail::wait_if_given(queue);
    for (Index j = 0; j < a.cols(); ++j) std::fill_n(a.column(j).data(), a.rows(), value);
  } else {
    detail::call(detail::Routines<decltype(value)>::laset, MagmaFull, a.rows(), a.cols(), value,
                 value, a.data(), a.ld(), queue.get());
    detail::wait_unless_given(queue);
  }
}

// Copies between two vectors or two matrices of one shape, wherever each is. They must not overlap.
template <class From, class To, class = detail::ViewOf<const From>>
void copy(const From& from, To&& to, const Queue& queue = {}) {
  using Source = detail::ViewOf<const From>;
  using Target = detail::ViewOf<To>;
  static_assert(detail::is_writable<To>, "copy cannot write to const elements");
  static_assert(std::is_same_v<typename Source::Scalar, typename Target::Scalar>,
                "copy does not convert elements");
  static_assert(Source::is_vector == Target::is_vector, "copy takes two vectors or two matrices");
  const Source source = from.view();
  const Target target = to.view();
  detail::require(source.rows() == target.rows() && source.cols() == target.cols(),
                  "copy: the source is ", source.rows(), " x ", source.cols(),
                  ", but the target is ", target.rows(), " x ", target.cols());
  detail::require(!detail::overlap(source, target), "copy: the source and the target overlap");

  constexpr bool one_space = Source::space == Target::space;
  if (one_space && Source::space == Space::host) detail::wait_if_given(queue);
  detail::transfer(source, target, queue);
  if (one_space && Source::space == Space::device) detail::wait_unless_given(queue);
}

}  // namespace magma
