#include "algorithms/nonsymmetric/nonsymmetric.hpp"

#include "algorithms/householder/finite.hpp"
#include "algorithms/nonsymmetric/general_eigen.hpp"
#include "algorithms/schur/splitting.hpp"
#include "algorithms/schur/window_qr.hpp"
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

// The steps of GeneralEigen. The iteration always forms its vectors, so that the eigenvalues cannot
// depend on the job.
template <Scalar T>
Index general_eigen_on_cpu(const GeneralEigenProblem<T, Space::host>& problem) {
  using R = Real<T>;
  using Steps = NonsymmetricLapack<T>;
  const auto& [goal, a, values, left, right] = problem;
  const Index n = a.rows();
  const auto for_each_entry = [n](auto&& visit) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) visit(i, j);
    }
  };
  R largest = 0;
  for_each_entry([&](Index i, Index j) {
    for (const R part : {std::real(problem.a(i, j)), std::imag(problem.a(i, j))})
      largest = std::max(largest, checked_largest("A", std::abs(part)));
  });
  const R factor = range_factor(largest);

  std::vector<T> entries(2 * n * n);
  std::vector<int> integers(2 * n);
  const HostView<T> spare(entries.data(), n, n, n);
  const HostView<T> balanced(&entries[n * n], n, n, n);
  const HostBalancing how{{integers.data(), n}, {&integers[n], n}};
  for_each_entry([&](Index i, Index j) { spare(i, j) = problem.a(i, j) * factor; });
  const Range active = Steps::balance(goal != EigenGoal::schur_form, spare, balanced, how);

  WindowQr<T> qr(balanced, tiny_for_order<R>(n));
  qr.to_hessenberg(active.end);
  Index unsolved = n;
  for (Range block = {0, n}; unsolved > 0 && !block.empty(); unsolved = block.begin)
    block = qr.converge(unsolved, values);
  unscale_eigenvalues(factor, values, values, !ComplexScalar<T>);
  if (unsolved > 0) return unsolved;

  WriteRecord::note_write_to_operands();
  if (goal == EigenGoal::schur_form) {
    for_each_entry([&](Index i, Index j) { problem.a(i, j) = qr.t()(i, j) / factor; });
    if (!right.empty()) Steps::unbalance(Side::right, how, {}, qr.v(), right);
    return 0;
  }
  for (const auto& [side, vectors] : {std::pair(Side::left, left), {Side::right, right}}) {
    if (vectors.empty()) continue;
    for_each_entry([&](Index i, Index j) { spare(i, j) = qr.v()(i, j); });
    Steps::trevc(side, qr.t(), true, spare);
    Steps::unbalance(side, how, qr.t(), spare, vectors);
  }
  return 0;
}

template <Scalar T>
Index general_eigen_by_way_of_cpu(DeviceGroup& group,
                                  const GeneralEigenProblem<T, Space::device>& problem) {
  GeneralEigenProblem<T, Space::host> copy{problem.goal, {}, problem.values, {}, {}};
  group.claim_workspace([&](Arenas& arenas) {
    const auto like = [&](DeviceView<T> a) {
      const Index n = a.rows();
      return HostView<T>(arenas[0].pinned<T>(n * n).data(), n, n, std::max<Index>(n, 1));
    };
    copy.a = like(problem.a);
    copy.left = like(problem.left);
    copy.right = like(problem.right);
  });
  Queue& queue = group[0].panel_queue();
  queue.copy(problem.a, copy.a);
  queue.sync();
  Index info = 0;
  on_host({"general_eigen", {copy.a, copy.left, copy.right}}, [&] {
    const WriteRecord::Scope unrecorded(nullptr);  // these are not the caller's matrices
    info = general_eigen_on_cpu(copy);
  });
  if (info != 0) return info;
  if (problem.goal == EigenGoal::schur_form) queue.copy(copy.a, problem.a);
  queue.copy(copy.left, problem.left);
  queue.copy(copy.right, problem.right);
  return 0;
}

}  // namespace

template <Scalar T>
Index general_eigen(const Resources& resources,
                    const GeneralEigenProblem<T, Space::device>& problem) {
  return resources.run([&](DeviceGroup& group) {
    if (general_eigen_stays_on_cpu(problem.a.rows(), resources.overrides))
      return general_eigen_by_way_of_cpu(group, problem);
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
    return general_eigen_on_cpu(problem);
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
