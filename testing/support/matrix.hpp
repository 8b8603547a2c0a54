// An owning host matrix, and the element-wise work on large ones, spread over the cores.
#pragma once

#include <cstdlib>
#include <limits>
#include <memory>

#include "core/view.hpp"

namespace tephra::support {

// LAPACK's eps, the unit roundoff.
template <Scalar T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon() / 2.0;

// The maximum that keeps a NaN.
constexpr double worst(double x, double y) { return x > y || x != x ? x : y; }

// Throws unless `copies` such matrices fit in the machine's memory.
void require_host_memory(Index rows, Index cols, Index element_bytes, int copies = 1);

// Column-major and contiguous. It is its own view, so it can be passed wherever one is expected.
template <Scalar T>
class Matrix : public HostView<T> {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols);  // of zeros
  static Matrix copy_of(HostView<const T> source);
  static Matrix identity(Index n);

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> storage_;
};

template <Scalar T>
void copy(HostView<const T> from, HostView<T> to);

template <Scalar T>
Matrix<T> adjoint_of(HostView<const T> a);

// Bit for bit, so that a NaN equals itself.
template <Scalar T>
bool identical(HostView<const T> x, HostView<const T> y);

// The 1-norm of scale * a, which is NaN if an entry is.
template <Scalar T>
double one_norm(HostView<const T> a, double scale = 1);

}  // namespace tephra::support
