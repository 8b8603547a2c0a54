// Small eigenproblems by LAPACK, with the same results and failures as on a device.
#pragma once

#include "algorithms/eigen/eigen.hpp"

namespace tephra {

template <Scalar T>
EigenResult solve_on_cpu(const Eigenproblem<T, Space::host>& problem, const EigenJob& job,
                         HostView<Real<T>> values);

template <Scalar T>
void sygst_on_cpu(const Eigenproblem<T, Space::host>& problem);

}  // namespace tephra
