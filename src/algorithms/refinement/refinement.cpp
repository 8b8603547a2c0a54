#include "algorithms/refinement/refinement.hpp"

#include <numeric>

#include "algorithms/refinement/mixed_solver.hpp"
#include "lapack/lapack.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

// Below this order, the residual that LAPACK promises is within the rounding error of computing it.
constexpr Index kLeastRefinedOrder = 9;

// Undoing the swaps takes each place back to the row that it came from.
void compose_pivots(const std::vector<int>& pivots, HostView<BatchInt> places) {
  std::iota(places.data(), places.data() + places.rows(), 1);
  for (Index j = places.rows() - 1; j >= 0; --j) std::swap(places(j), places(pivots[j] - 1));
}

template <Scalar T>
Refined refine_device_copies(const Job<T>& job, std::span<BatchInt> pivots, HostView<const T> b,
                             HostView<T> x) {
  Resources resources = job.resources();
  resources.devices = 1;
  const Part form = job.operand().layout.form;
  const Index n = b.rows();
  std::vector<int> found(pivots.size());
  Refined result;
  const HostView<T> uploaded_b(const_cast<T*>(b.data()), n, b.cols(), b.ld());
  with_device_copies<std::optional<MixedSolver<T>>>(
      resources, 1, std::array{job.operand().host, uploaded_b, x},
      [&](auto& solver, DeviceGroup& group, Arenas& arenas) {
        const MixedJob<T> mixed{Refinement::plain, form, Op::none, arenas[0].device<T>(n, b.cols()),
                                arenas[0].device<Single<T>>(n, n + b.cols())};
        solver.emplace(group, arenas, resources, mixed,
                       HostView<int>(found.data(), std::ssize(found)));
      },
      [&](auto& solver, StagedMatrix<T>& da, StagedMatrix<T>& db, StagedMatrix<T>& dx) {
        da.upload(form);
        db.upload(Part::all);
        if (solver) result = solver->run(da.on_device(), db.on_device(), dx.on_device());
        if (result.info == 0) dx.download(Part::all);
        if (result.iter < 0) da.download(form);
        std::ranges::copy(found, pivots.begin());
      });
  return result;
}

}  // namespace

template <Scalar T>
Refined solve_and_refine(const Resources& resources, const MixedJob<T>& job, DeviceView<T> a,
                         std::span<BatchInt> pivots, DeviceView<BatchInt> permutation,
                         DeviceView<const T> b, DeviceView<T> x) {
  std::vector<int> found(pivots.size());
  Refined result;
  resources.run([&](DeviceGroup& group) {
    HostView<BatchInt> places;
    std::optional<MixedSolver<T>> solver;
    group.claim_workspace([&](Arenas& arenas) {
      places = arenas[0].pinned<BatchInt>(std::ssize(found));
      solver.emplace(group, arenas, resources, job, HostView<int>(found.data(), std::ssize(found)));
    });
    if (solver) result = solver->run(a, b, x);
    on_host({"compose_swaps", {places}}, [&] { compose_pivots(found, places); });
    group[0].panel_queue().copy(places, permutation);
  });
  // While no kernel runs, since the caller's array may be managed memory.
  std::ranges::copy(found, pivots.begin());
  return result;
}

template <Scalar T>
Refined solve_and_refine(const Job<T>& a, std::span<BatchInt> pivots, HostView<const T> b,
                         HostView<T> x) {
  if (!a.stays_on_cpu() && b.rows() >= kLeastRefinedOrder) {
    try {
      return refine_device_copies(a, pivots, b, x);
    } catch (const WorkspaceUnavailable&) {  // NOLINT(bugprone-empty-catch): these need less
    }
    a.resources().await_callers_work();
  }
  // X is not written before the solver has its workspace.
  std::vector<T> storage(b.rows() * b.cols());
  const HostView<T> copy(storage.data(), b.rows(), b.cols(), b.rows());
  Lapack<T>::copy(Part::all, b, copy);
  const Index info = a.operand().layout.form == Part::all ? gesv<T>(a, pivots, {.host = copy})
                                                          : posv<T>(a, {.host = copy});
  if (info == 0) Lapack<T>::copy(Part::all, copy, x);
  return {info, kNotRefined};
}

#define TEPHRA_INSTANTIATE(T)                                                              \
  template Refined solve_and_refine(const Resources&, const MixedJob<T>&, DeviceView<T>,   \
                                    std::span<BatchInt>, DeviceView<BatchInt>,             \
                                    DeviceView<const T>, DeviceView<T>);                   \
  template Refined solve_and_refine(const Job<T>&, std::span<BatchInt>, HostView<const T>, \
                                    HostView<T>);
TEPHRA_FOR_EACH_DOUBLE(TEPHRA_INSTANTIATE)

}  // namespace tephra
