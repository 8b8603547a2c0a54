#include "algorithms/nonsymmetric/nonsymmetric.hpp"

#include "algorithms/nonsymmetric/general_eigen.hpp"
#include "algorithms/svd/scaling.hpp"
#include "lapack/nonsymmetric.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <Scalar T>
using GeneralEigenSlot = std::optional<GeneralEigen<T>>;

template <Scalar T, Space S>
auto layout_of(const Resources& resources, const GeneralEigenProblem<T, S>& problem) {
  return [&](GeneralEigenSlot<T>& solver, DeviceGroup& group, Arenas& arenas) {
    solver.emplace(group[0], arenas[0], resources.overrides, problem.a.rows(),
                   !problem.left.empty() || !problem.right.empty());
  };
}

// LAPACK's complex iteration can lose orthogonality when products of entries underflow.
// HessenbergQr guards against that.
template <Scalar T>
bool needs_guarded_iteration(HostView<T> a) {
  using R = Real<T>;
  if (!ComplexScalar<T>) return false;
  R least = std::numeric_limits<R>::max();
  R largest = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      const R size = std::max(std::abs(std::real(a(i, j))), std::abs(std::imag(a(i, j))));
      if (size > 0) least = std::min(least, size);
      largest = std::max(largest, size);
    }
  }
  constexpr R kEpsilon = std::numeric_limits<R>::epsilon();
  return least < largest * kEpsilon * kEpsilon;
}

// LAPACK gets a finite copy that is in range, since it can hang on an infinity.
template <Scalar T>
Index general_eigen_on_cpu(const GeneralEigenProblem<T, Space::host>& problem) {
  using R = Real<T>;
  const auto& [goal, a, values, left, right] = problem;
  const Index n = a.rows();
  std::vector<T> entries(n * n);
  R largest = 0;
  for (Index k = 0; k < n * n; ++k) {
    const T entry = entries[k] = a(k % n, k / n);
    for (const R part : {std::real(entry), std::imag(entry)})
      largest = std::max(largest, checked_largest("A", std::abs(part)));
  }
  const R factor = range_factor(largest);
  for (T& entry : entries) entry *= factor;

  const HostView<T> copy(entries.data(), n, n, n);
  const Index info = goal == EigenGoal::schur_form
                         ? NonsymmetricLapack<T>::gees(copy, values, right)
                         : NonsymmetricLapack<T>::geev(copy, values, left, right);
  WriteRecord::note_write_to_operands();
  unscale_eigenvalues(factor, values, values, !ComplexScalar<T>);
  if (goal == EigenGoal::schur_form && info == 0) {
    for (Index k = 0; k < n * n; ++k) a(k % n, k / n) = entries[k] / factor;
  }
  return info;
}

}  // namespace

template <Scalar T>
Index general_eigen(const Resources& resources,
                    const GeneralEigenProblem<T, Space::device>& problem) {
  return resources.run([&](DeviceGroup& group) {
    GeneralEigenSlot<T> solver;
    group.claim_workspace(
        [&](Arenas& arenas) { layout_of(resources, problem)(solver, group, arenas); });
    return solver ? solver->run(problem) : 0;
  });
}

template <Scalar T>
Index general_eigen(const Resources& resources,
                    const GeneralEigenProblem<T, Space::host>& problem) {
  if (general_eigen_stays_on_cpu(problem.a.rows(), resources.overrides)) {
    resources.await_callers_work();
    if (!needs_guarded_iteration(problem.a)) return general_eigen_on_cpu(problem);
  }
  Index info = 0;
  with_device_copies<GeneralEigenSlot<T>>(
      resources, 1, std::array{problem.a, problem.left, problem.right},
      layout_of(resources, problem), [&](auto& solver, auto& a, auto& left, auto& right) {
        if (!solver) return;
        a.upload(Part::all);
        info = solver->run(
            {problem.goal, a.on_device(), problem.values, left.on_device(), right.on_device()});
        if (info != 0) return;
        if (problem.goal == EigenGoal::schur_form) a.download(Part::all);
        left.download(Part::all);
        right.download(Part::all);
      });
  return info;
}

#define TEPHRA_INSTANTIATE(T)                                                                 \
  template Index general_eigen(const Resources&, const GeneralEigenProblem<T, Space::host>&); \
  template Index general_eigen(const Resources&, const GeneralEigenProblem<T, Space::device>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
