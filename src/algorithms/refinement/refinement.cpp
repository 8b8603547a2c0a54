#include "algorithms/refinement/refinement.hpp"

#include <numeric>

#include "algorithms/refinement/mixed_solver.hpp"
#include "lapack/lapack.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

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
  const auto attempt = [&](DeviceGroup& group) {
    StagedMatrix<T> staged_a;
    StagedMatrix<T> staged_x;
    DeviceView<T> device_b;
    HostView<std::byte> ring;
    std::optional<MixedSolver<T>> solver;
    group.claim_workspace([&](Arenas& arenas) {
      Arena& arena = arenas[0];
      ring = Ring::lay_out(arena, group.transport().chunk_bytes,
                           n * std::max(n, b.cols()) * Index{sizeof(T)});
      staged_a = {group[0], arena, ring, job.operand().host};
      staged_x = {group[0], arena, ring, x};
      device_b = arena.device<T>(n, b.cols());
      const MixedSystem<T> system{form,
                                  Op::none,
                                  staged_a.on_device(),
                                  device_b,
                                  staged_x.on_device(),
                                  arena.device<T>(n, b.cols()),
                                  arena.device<Single<T>>(n, n + b.cols())};
      solver.emplace(group, arenas, resources, Refinement::plain, system,
                     HostView<int>(found.data(), std::ssize(found)));
    });
    staged_a.upload(form);
    move_part<T>(group[0], QueueRole::upload, ring, Part::all, b, device_b);
    if (solver) result = solver->run();
    if (result.info == 0) staged_x.download(Part::all, x.cols());
    if (result.iter < 0) staged_a.download(form, n);
    std::ranges::copy(found, pivots.begin());
  };
  resources.card_locks->run(std::span(resources.pools).first(1),
                            2 * n * (n + 2 * b.cols()) * sizeof(T),
                            [&](bool /*alone*/) { resources.run(attempt); });
  return result;
}

}  // namespace

template <Scalar T>
Refined solve_and_refine(const Resources& resources, Refinement method,
                         const MixedSystem<T>& system, std::span<BatchInt> pivots,
                         DeviceView<BatchInt> permutation) {
  std::vector<int> found(pivots.size());
  Refined result;
  resources.run([&](DeviceGroup& group) {
    HostView<BatchInt> places;
    std::optional<MixedSolver<T>> solver;
    group.claim_workspace([&](Arenas& arenas) {
      places = arenas[0].pinned<BatchInt>(std::ssize(found));
      solver.emplace(group, arenas, resources, method, system,
                     HostView<int>(found.data(), std::ssize(found)));
    });
    if (solver) result = solver->run();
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
  if (!a.stays_on_cpu()) {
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
  template Refined solve_and_refine(const Resources&, Refinement, const MixedSystem<T>&,   \
                                    std::span<BatchInt>, DeviceView<BatchInt>);            \
  template Refined solve_and_refine(const Job<T>&, std::span<BatchInt>, HostView<const T>, \
                                    HostView<T>);
TEPHRA_FOR_EACH_DOUBLE(TEPHRA_INSTANTIATE)

}  // namespace tephra
