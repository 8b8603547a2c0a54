// One call that factors a matrix, or needs its factors: the matrix, and the devices that share the
// work.
#pragma once

#include "runtime/resources.hpp"
#include "runtime/write_record.hpp"
#include "schedule/plan.hpp"

namespace tephra {

template <Scalar T>
class Job {
 public:
  // It uses no more of the devices than the matrix has blocks of columns.
  Job(const Tuning& tuning, const Resources& resources, const Layout& layout, Space space)
      : tuning_(tuning),
        resources_(resources),
        problem_{precision_letter<T>, layout.rows, layout.cols, 1, space},
        operand_{layout} {
    problem_.devices =
        narrow(std::clamp<Index>(ceil_div(layout.cols, block_size()), 1, resources.devices));
    operand_.layout.cyclic = {block_size(), problem_.devices};
  }

  void bind(HostView<T> a) {
    operand_.host = a;
    // The group waits for its own devices. The caller's work on the others may write A as well.
    resources_.await_callers_work(stays_on_cpu() ? 0 : problem_.devices);
  }
  void bind(int device, DeviceView<T> part) { operand_.parts.at(device) = part; }

  bool empty() const { return problem_.rows == 0 || problem_.cols == 0; }
  const Operand<T>& operand() const { return operand_; }
  const Resources& resources() const { return resources_; }
  Index block_size() const { return tuning_.block_size(problem_, resources_.overrides); }

  // Whether LAPACK is done with a host matrix before it could travel to a device and back.
  bool stays_on_cpu() const {
    return operand_.on_host() && tuning_.stays_on_cpu(problem_, resources_.overrides);
  }

  Plan plan() const {
    return {operand_.layout,
            tuning_.blocking(problem_, resources_.device().properties(), resources_.overrides),
            problem_.space};
  }

  // Calls work(group), and returns its info. It is called again if it finds no room beside others.
  template <class Work>
  Index run(Work&& work) const {
    const auto pools = std::span(resources_.pools).first(problem_.devices);
    Index info = 0;
    const auto attempt = [&](bool alone) {
      Transport transport = choose_transport(resources_.overrides);
      transport.may_stream = alone;
      DeviceGroup::run(pools, transport, [&](DeviceGroup& group) {
        if (operand_.on_host()) group.trim_at_end();
        info = info_from(work, group);
        WriteRecord::note_write_to_operands();  // a solve may have fallen back on the CPU
      });
    };
    if (operand_.on_host()) {
      resources_.card_locks->run(pools, problem_.rows * problem_.cols * sizeof(T), attempt);
    } else {
      attempt(true);
    }
    return info;
  }

 private:
  const Tuning& tuning_;
  Resources resources_;
  Problem problem_;
  Operand<T> operand_;
};

}  // namespace tephra
