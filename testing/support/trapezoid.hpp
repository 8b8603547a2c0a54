// One triangle of a stored matrix, used in place as a matrix of the same shape.
#pragma once

#include "core/options.hpp"
#include "support/matrix.hpp"

namespace tephra::support {

enum class Diagonal { stored, real_part, ones, zeros };

template <Scalar T>
struct Trapezoid {
  HostView<const T> entries;
  Uplo uplo = Uplo::lower;
  Diagonal diagonal = Diagonal::stored;

  T operator()(Index row, Index col) const {
    if (row != col) return (row > col) == (uplo == Uplo::lower) ? entries(row, col) : T{};
    if (diagonal == Diagonal::stored) return entries(row, col);
    if (diagonal == Diagonal::real_part) return std::real(entries(row, col));
    return diagonal == Diagonal::ones ? T{1} : T{};
  }

  Matrix<T> dense() const;

  // y <- y + alpha op(this) x.
  void multiply_add(Op op, T alpha, HostView<const T> x, HostView<T> y) const;
};

// A Hermitian matrix of which one triangle is stored.
template <Scalar T>
struct Hermitian {
  HostView<const T> entries;
  Uplo uplo = Uplo::lower;

  T operator()(Index row, Index col) const {
    if (row == col) return std::real(entries(row, col));
    return (row > col) == (uplo == Uplo::lower) ? entries(row, col) : conjugate(entries(col, row));
  }

  Matrix<T> dense() const;

  // y <- y + alpha this x.
  void multiply_add(T alpha, HostView<const T> x, HostView<T> y) const;
  double one_norm(double scale) const;
};

}  // namespace tephra::support
