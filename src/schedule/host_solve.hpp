// A solve whose factors and right-hand sides are both on the host.
#pragma once

#include "schedule/job.hpp"
#include "schedule/staged_rhs.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {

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
    if (!factors.empty())
      move_part<T>(group[0], QueueRole::upload, ring, a.layout.form, a.host, factors);
    rhs.solve(
        factors, [&](DeviceView<T> x) { on_device(group[0], DeviceView<const T>(factors), x); },
        on_cpu);
  });
}

}  // namespace tephra
