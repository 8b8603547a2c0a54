// A solve whose factors and right-hand sides are both on the host.
#pragma once

#include <vector>

#include "schedule/job.hpp"
#include "schedule/staged_rhs.hpp"

namespace tephra {

// A triangle goes in strips, so that little of the other one travels.
template <Scalar T>
void upload_factors(Context& context, HostView<std::byte> ring, Part part, HostView<const T> a,
                    DeviceView<T> copy) {
  const Range all{0, a.cols()};
  const Index width = part == Part::all ? all.end : round_up(ceil_div(all.end, 16), 32);
  std::vector<Copy> strips;
  for (Index first = 0; first < all.end; first += width) {
    const Range cols = all.piece(first, width);
    const Range rows{part == Part::lower ? first : 0, part == Part::upper ? cols.end : all.end};
    strips.push_back({a.block(rows, cols).region(), copy.block(rows, cols).region(), sizeof(T)});
  }
  StagedCopier copier(context, QueueRole::upload, context.pool().thread_pool(), ring,
                      {.host_is_pinned = false, .own_thread = false});
  Queue& queue = context.panel_queue();
  queue.wait(copier.submit(std::move(strips), future_of(queue.mark())).get());
}

// The job's matrix holds the factors. Calls on_device(context, factors, b) with copies of both, or
// else on_cpu(b). `lay_out_solver` is as for StagedRhs.
template <Scalar T, class LayOut, class OnDevice, class OnCpu>
void solve_from_host(const Job<T>& job, HostView<T> b, LayOut&& lay_out_solver,
                     OnDevice&& on_device, OnCpu&& on_cpu) {
  const Operand<T>& a = job.operand();
  const Index n = a.layout.cols;
  job.resources().await_callers_work();
  if (job.stays_on_cpu() || too_few_rhs_to_move(b.cols(), job.resources().overrides))
    return on_cpu(b);
  job.run([&](DeviceGroup& group) {
    StagedRhs<T> rhs(group, a.layout, {.host = b});
    DeviceView<T> factors;
    HostView<std::byte> ring;
    try {
      group.claim_workspace([&](Arenas& arenas) {
        rhs.lay_out(arenas[0], lay_out_solver);
        if (!rhs.has_room()) return;
        factors = arenas[0].device<T>(n, n);
        ring = Ring::lay_out(arenas[0], group.transport().chunk_bytes, n * n * Index{sizeof(T)});
      });
    } catch (const WorkspaceUnavailable&) {
      factors = {};
    }
    if (!factors.empty()) upload_factors<T>(group[0], ring, a.layout.form, a.host, factors);
    rhs.solve(
        factors, [&](DeviceView<T> x) { on_device(group[0], DeviceView<const T>(factors), x); },
        on_cpu);
  });
}

}  // namespace tephra
