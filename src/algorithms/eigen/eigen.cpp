#include "algorithms/eigen/eigen.hpp"

#include "algorithms/eigen/cpu_eigen.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

// The solver of a standard problem or of a generalized one.
template <Scalar T>
class EigenSolver {
 public:
  template <Space S>
  void lay_out(DeviceGroup& group, Arenas& arenas, const Overrides& overrides,
               const Eigenproblem<T, S>& problem, const EigenJob& job) {
    if (problem.b.empty()) {
      standard_.emplace(group, arenas, overrides, job);
    } else {
      generalized_.emplace(group, arenas, overrides, problem.pencil, problem.uplo, job);
    }
  }

  EigenResult run(Uplo uplo, DeviceView<T> a, DeviceView<T> b, HostView<Real<T>> values) {
    if (generalized_) return generalized_->run(a, b, values);
    return standard_ ? standard_->run(uplo, a, values) : EigenResult{};
  }

 private:
  std::optional<HermitianEigen<T>> standard_;
  std::optional<GeneralizedEigen<T>> generalized_;
};

// Calls lay_out(solver, group, arenas), and then work(solver, a, b) once the triangles are on the
// first device.
template <class Solver, Scalar T, class LayOut, class Work>
void with_triangles(const Resources& resources, int devices,
                    const Eigenproblem<T, Space::host>& problem, LayOut&& lay_out, Work&& work) {
  with_device_copies<Solver>(resources, devices, std::array{problem.a, problem.b}, lay_out,
                             [&](Solver& solver, StagedMatrix<T>& a, StagedMatrix<T>& b) {
                               a.upload(part_of(problem.uplo));
                               b.upload(part_of(problem.uplo));
                               work(solver, a, b);
                             });
}

}  // namespace

template <Scalar T>
EigenResult solve_eigenproblem(const Resources& resources,
                               const Eigenproblem<T, Space::device>& problem, const EigenJob& job,
                               HostView<Real<T>> values) {
  EigenResult result{};
  resources.run([&](DeviceGroup& group) {
    EigenSolver<T> solver;
    group.claim_workspace(
        [&](Arenas& arenas) { solver.lay_out(group, arenas, resources.overrides, problem, job); });
    result = solver.run(problem.uplo, problem.a, problem.b, values);
  });
  return result;
}

template <Scalar T>
EigenResult solve_eigenproblem(const Resources& resources,
                               const Eigenproblem<T, Space::host>& problem, const EigenJob& job,
                               HostView<Real<T>> values) {
  if (eigen_stays_on_cpu(job.order, resources.overrides)) {
    resources.await_callers_work();
    return solve_on_cpu(problem, job, values);
  }
  resources.await_callers_work(1);
  std::vector<Real<T>> found(job.order);
  EigenResult result{};
  with_triangles<EigenSolver<T>>(
      resources, eigen_devices(job, resources.devices, resources.overrides), problem,
      [&](auto& solver, DeviceGroup& group, Arenas& arenas) {
        solver.lay_out(group, arenas, resources.overrides, problem, job);
      },
      [&](auto& solver, StagedMatrix<T>& a, StagedMatrix<T>& b) {
        result = solver.run(problem.uplo, a.on_device(), b.on_device(), {found.data(), job.order});
        if (result.info > 0 && result.info <= job.order) return;
        if (job.vectors) a.download(Part::all, result.count);
        b.download(part_of(problem.uplo), problem.b.cols());
        WriteRecord::note_write(values.region());
        std::copy_n(found.begin(), result.count, values.data());
      });
  return result;
}

template <Scalar T>
void sygst(const Resources& resources, const Eigenproblem<T, Space::device>& problem) {
  resources.run([&](DeviceGroup& group) {
    std::optional<StandardForm<T>> form;
    group.claim_workspace([&](Arenas& arenas) {
      form.emplace(group[0].panel_queue(), arenas[0], resources.overrides, problem.pencil,
                   problem.uplo, problem.a.rows());
    });
    if (form) form->run(problem.a, problem.b);
  });
}

template <Scalar T>
void sygst(const Resources& resources, const Eigenproblem<T, Space::host>& problem) {
  const Index n = problem.a.rows();
  if (eigen_stays_on_cpu(n, resources.overrides)) {
    resources.await_callers_work();
    return sygst_on_cpu(problem);
  }
  with_triangles<std::optional<StandardForm<T>>>(
      resources, 1, problem,
      [&](auto& form, DeviceGroup& group, Arenas& arenas) {
        form.emplace(group[0].panel_queue(), arenas[0], resources.overrides, problem.pencil,
                     problem.uplo, n);
      },
      [&](auto& form, StagedMatrix<T>& a, StagedMatrix<T>& b) {
        if (form) form->run(a.on_device(), b.on_device());
        a.download(part_of(problem.uplo), n);
      });
}

#define TEPHRA_INSTANTIATE_IN(T, S)                                                    \
  template EigenResult solve_eigenproblem(const Resources&, const Eigenproblem<T, S>&, \
                                          const EigenJob&, HostView<Real<T>>);         \
  template void sygst(const Resources&, const Eigenproblem<T, S>&);
#define TEPHRA_INSTANTIATE(T) \
  TEPHRA_INSTANTIATE_IN(T, Space::host) TEPHRA_INSTANTIATE_IN(T, Space::device)
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
