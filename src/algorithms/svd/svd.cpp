#include "algorithms/svd/svd.hpp"

#include "algorithms/householder/finite.hpp"
#include "algorithms/svd/general_svd.hpp"
#include "lapack/lapack.hpp"
#include "lapack/singular_values.hpp"
#include "runtime/write_record.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <Scalar T>
using SvdSlot = std::optional<GeneralSvd<T>>;

// Calls work(svd), and returns its info.
template <Scalar T, class Work>
Index with_svd(const Resources& resources, const SvdJob& job, Work&& work) {
  return resources.run([&](DeviceGroup& group) {
    SvdSlot<T> svd;
    group.claim_workspace([&](Arenas& arenas) { svd.emplace(group, arenas, resources, job); });
    return work(*svd);
  });
}

// The same for host matrices, with work(svd, copies...).
template <Scalar T, std::size_t Count, class Work>
Index with_staged_svd(const Resources& resources, const SvdJob& job,
                      const std::array<HostView<T>, Count>& matrices, Work&& work) {
  Index info = 0;
  with_device_copies<SvdSlot<T>>(
      resources, 1, matrices,
      [&](SvdSlot<T>& svd, DeviceGroup& group, Arenas& arenas) {
        svd.emplace(group, arenas, resources, job);
      },
      [&](SvdSlot<T>& svd, auto&... copies) { info = work(*svd, copies...); });
  return info;
}

// LAPACK gets a finite copy that is in range, since it can hang on an infinity.
template <Scalar T>
Index gesvd_on_cpu(const SvdProblem<T, Space::host>& problem) {
  using R = Real<T>;
  const auto& [a, u, vt, values] = problem;
  // Each has a spare column, as OpenBLAS 0.3.21's cgemv reads one entry past a row.
  std::array<std::vector<T>, 3> storage;
  const auto like = [&](HostView<T> view, std::vector<T>& entries) {
    entries.resize(view.rows() * (view.cols() + 1) + 1);
    return HostView<T>(entries.data(), view.rows(), view.cols(), std::max<Index>(view.rows(), 1));
  };
  const std::array copies{like(a, storage[0]), like(u, storage[1]), like(vt, storage[2])};
  Lapack<T>::copy(Part::all, a, copies[0]);
  R largest = 0;
  for (const T entry : storage[0]) {
    for (const R part : {std::real(entry), std::imag(entry)}) {
      if (std::abs(part) > largest || std::isnan(part)) largest = std::abs(part);
    }
  }
  const R factor = range_factor(checked_largest("A", largest));
  for (T& entry : storage[0]) entry *= factor;

  std::vector<R> scaled(values.rows());
  if (const Index info =
          lapack_gesvd<T>(copies[0], {scaled.data(), values.rows()}, copies[1], copies[2])) {
    return info;
  }
  WriteRecord::note_write_to_operands();
  // LAPACK can leave -0.
  std::ranges::transform(scaled, values.data(), [&](R value) { return std::abs(value) / factor; });
  Lapack<T>::copy(Part::all, copies[1], u);
  Lapack<T>::copy(Part::all, copies[2], vt);
  return 0;
}

template <Scalar T, Space S>
SvdJob job_of(const SvdProblem<T, S>& problem) {
  const auto& [a, u, vt, values] = problem;
  const auto longer = a.rows() < a.cols() ? vt : u;
  return {a.rows(), a.cols(), u.cols(), vt.rows(),
          S == Space::device && !longer.empty() && longer.data() == a.data()};
}

template <Scalar T, Space S>
SvdJob job_of(const LeastNormProblem<T, S>& problem) {
  return {.rows = problem.a.rows(), .cols = problem.a.cols(), .rhs = problem.b.cols()};
}

}  // namespace

template <Scalar T>
Index gesvd(const Resources& resources, const SvdProblem<T, Space::device>& problem) {
  return with_svd<T>(resources, job_of(problem), [&](GeneralSvd<T>& svd) -> Index {
    if (const Index info = svd.factor(problem.a)) return info;
    svd.form_vectors(problem.u, problem.vt);
    svd.copy_values(problem.values);
    return 0;
  });
}

template <Scalar T>
Index gesvd(const Resources& resources, const SvdProblem<T, Space::host>& problem) {
  if (svd_stays_on_cpu(problem.a.rows(), problem.a.cols(), resources.overrides)) {
    resources.await_callers_work();
    return gesvd_on_cpu(problem);
  }
  return with_staged_svd<T>(resources, job_of(problem),
                            std::array{problem.a, problem.u, problem.vt},
                            [&](GeneralSvd<T>& svd, auto& a, auto& u, auto& vt) -> Index {
                              a.upload(Part::all);
                              if (const Index info = svd.factor(a.on_device())) return info;
                              svd.form_vectors(u.on_device(), vt.on_device());
                              u.download(Part::all);
                              vt.download(Part::all);
                              svd.copy_values(problem.values);
                              return 0;
                            });
}

template <Scalar T>
LeastNormResult gelsd(const Resources& resources,
                      const LeastNormProblem<T, Space::device>& problem) {
  LeastNormResult result{};
  result.info = with_svd<T>(resources, job_of(problem), [&](GeneralSvd<T>& svd) -> Index {
    if (const Index info = svd.factor(problem.a, problem.b.top(problem.a.rows()))) return info;
    result.rank = svd.solve(problem.rcond, problem.b);
    svd.copy_values(problem.values);
    return 0;
  });
  return result;
}

template <Scalar T>
LeastNormResult gelsd(const Resources& resources, const LeastNormProblem<T, Space::host>& problem) {
  LeastNormResult result{};
  const auto work = [&](GeneralSvd<T>& svd, auto& a, auto& b) -> Index {
    a.upload(Part::all);
    b.upload(Part::all);
    if (const Index info = svd.factor(a.on_device(), b.on_device().top(problem.a.rows())))
      return info;
    result.rank = svd.solve(problem.rcond, b.on_device());
    b.download(Part::all);
    svd.copy_values(problem.values);
    return 0;
  };
  result.info =
      with_staged_svd<T>(resources, job_of(problem), std::array{problem.a, problem.b}, work);
  return result;
}

#define TEPHRA_INSTANTIATE_SVD(T, S)                               \
  template Index gesvd(const Resources&, const SvdProblem<T, S>&); \
  template LeastNormResult gelsd(const Resources&, const LeastNormProblem<T, S>&);
#define TEPHRA_INSTANTIATE(T) \
  TEPHRA_INSTANTIATE_SVD(T, Space::host) TEPHRA_INSTANTIATE_SVD(T, Space::device)
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
