// Solves A x = b by a Krylov method.
#pragma once

#include <functional>

#include "sparse/preconditioner.hpp"

namespace tephra::sparse {

enum class Method { cg, bicgstab, gmres, idr };

template <Scalar T>
struct System {
  Index order = 0;
  std::function<void(const T* x, T* y)> multiply;     // on the device
  const CsrView<T>* matrix = nullptr;                 // the same operator, if it is one
  const Preconditioner<T>* preconditioner = nullptr;  // if any
  const T* b = nullptr;                               // these two on the host or the device
  T* x = nullptr;
};

struct SolverSettings {
  Method method = Method::cg;
  double rtol = 0;
  double atol = 0;
  Index limit = 0;
  Index width = 1;  // of GMRES's basis, or IDR's shadow space
};

struct Progress {
  Index iterations = 0;
  double first_residual = 0;
  double residual = 0;
};

// Throws unless the true residual meets the tolerance. `progress` describes x either way.
template <Scalar T>
void solve(Queue& queue, const System<T>& system, SolverSettings settings, Progress& progress);

}  // namespace tephra::sparse
