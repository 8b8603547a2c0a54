// Eigenvalues, eigenvectors and the Schur form of general square matrices. The calls follow the
// queue's earlier work, and have finished when they return.
#pragma once

#include <complex>
#include <type_traits>
#include <utility>

#include "magma/arrays.hpp"
#include "magma/svd.hpp"

namespace magma {

// A vectors = vectors diag(values), where each column has norm 1. Both are complex even if A is
// real.
template <class Real, Space S>
struct Eig {
  HostVector<std::complex<Real>> values;
  Matrix<std::complex<Real>, S> vectors;
};

// A = z t z', where z is unitary and t is upper triangular. A real t has a 2 x 2 block on its
// diagonal for each conjugate pair. The values are in the order of that diagonal.
template <class T, Space S>
struct Schur {
  Matrix<T, S> t;
  Matrix<T, S> z;
  HostVector<std::complex<detail::RealOf<T>>> values;
};

namespace detail {

template <class T>
struct NonsymmetricRoutines;

#define MAGMA_NONSYMMETRIC_ROUTINES(T, x)             \
  template <>                                         \
  struct NonsymmetricRoutines<T> {                    \
    static constexpr auto geev = magma_##x##geev_gpu; \
    static constexpr auto gees = magma_##x##gees_gpu; \
  };
MAGMA_NONSYMMETRIC_ROUTINES(float, s)
MAGMA_NONSYMMETRIC_ROUTINES(double, d)
MAGMA_NONSYMMETRIC_ROUTINES(std::complex<float>, c)
MAGMA_NONSYMMETRIC_ROUTINES(std::complex<double>, z)
#undef MAGMA_NONSYMMETRIC_ROUTINES

// A is overwritten. Returns the eigenvalues, and the vectors as the C routine stores them.
template <class T>
auto general_eigen(const char* name, bool wants_form, magma_vec_t job, DeviceMatrix<T>& a,
                   const Queue& queue) {
  const Index n = a.rows();
  require(a.cols() == n, name, ": the matrix is ", n, " x ", a.cols(), ", but must be square");
  const OnDevice scope(queue.device());
  queue.sync();  // the C routines wait only for the default stream
  HostVector<std::complex<RealOf<T>>> values(n, uninitialized);
  DeviceMatrix<T> v(n, job == MagmaVec ? n : 0, uninitialized);
  const auto solve = [&](auto*... w) {
    using Call = NonsymmetricRoutines<T>;
    require_convergence(
        name, wants_form
                  ? call_with_info(Call::gees, job, n, a.data(), a.ld(), w..., v.data(), v.ld())
                  : call_with_info(Call::geev, MagmaNoVec, job, n, a.data(), a.ld(), w..., nullptr,
                                   1, v.data(), v.ld()));
  };
  if constexpr (std::is_floating_point_v<T>) {
    HostVector<T> real(n, uninitialized);
    HostVector<T> imaginary(n, uninitialized);
    solve(real.data(), imaginary.data());
    for (Index i = 0; i < n; ++i) values.data()[i] = {real.data()[i], imaginary.data()[i]};
  } else {
    solve(values.data());
  }
  return std::pair(std::move(values), std::move(v));
}

// The two columns of a conjugate pair hold the real and the imaginary part of its first vector.
template <class Real>
HostMatrix<std::complex<Real>> unpack_pairs(const std::complex<Real>* values,
                                            const HostMatrix<Real>& packed) {
  HostMatrix<std::complex<Real>> vectors(packed.rows(), packed.cols(), uninitialized);
  for (Index j = 0; j < packed.cols(); ++j) {
    const Real part = values[j].imag();
    for (Index i = 0; i < packed.rows(); ++i) {
      vectors(i, j) = part < 0 ? std::conj(vectors(i, j - 1))
                               : std::complex<Real>(packed(i, j), part > 0 ? packed(i, j + 1) : 0);
    }
  }
  return vectors;
}

}  // namespace detail

// These work on a copy of A on the queue's device, or on a DeviceMatrix itself if it is moved in.
// The eigenvalues are not sorted. A NaN or an infinity throws Error with MAGMA_ERR_NAN.

// The eigenvalues alone, as a complex HostVector.
template <class A>
auto eigvals(A&& a, const Queue& queue = {}) {
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  return detail::general_eigen("eigvals", false, MagmaNoVec, copy, queue).first;
}

// The right eigenvectors are on the host or the device, as A is.
template <class A>
auto eig(A&& a, const Queue& queue = {}) {
  using T = detail::ScalarOf<A>;
  constexpr Space space = detail::ViewOf<A>::space;
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  auto found = detail::general_eigen("eig", false, MagmaVec, copy, queue);
  const auto result_with = [&](auto& vectors) {
    Eig<detail::RealOf<T>, space> result{std::move(found.first),
                                         detail::take<space>(std::move(vectors), queue)};
    queue.sync();
    return result;
  };
  if constexpr (std::is_floating_point_v<T>) {
    auto vectors = detail::unpack_pairs(found.first.data(), magma::to_host(found.second, queue));
    return result_with(vectors);
  } else {
    return result_with(found.second);
  }
}

// Both factors are on the host or the device, as A is.
template <class A>
auto schur(A&& a, const Queue& queue = {}) {
  constexpr Space space = detail::ViewOf<A>::space;
  auto copy = detail::take<Space::device>(std::forward<A>(a), queue);
  auto found = detail::general_eigen("schur", true, MagmaVec, copy, queue);
  Schur<detail::ScalarOf<A>, space> result{detail::take<space>(std::move(copy), queue),
                                           detail::take<space>(std::move(found.second), queue),
                                           std::move(found.first)};
  queue.sync();
  return result;
}

}  // namespace magma
