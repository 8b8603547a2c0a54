// The devices that one call may use, and its settings.
#pragma once

#include <type_traits>

#include "runtime/card_locks.hpp"
#include "runtime/device_group.hpp"

namespace tephra {

// What work(arguments...) returns, or 0 if that is nothing.
template <class Work, class... Arguments>
Index info_from(Work&& work, Arguments&... arguments) {
  if constexpr (std::is_void_v<decltype(work(arguments...))>) {
    work(arguments...);
    return 0;
  } else {
    return work(arguments...);
  }
}

struct Resources {
  PerDevice<ContextPool*> pools{};
  int devices = 1;
  Overrides overrides{};
  CardLocks* card_locks = nullptr;

  ContextPool& pool() const { return *pools[0]; }
  Device& device() const { return pool().device(); }

  // Calls work(group) on the first device, and returns its info.
  template <class Work>
  Index run(Work&& work) const {
    Index info = 0;
    DeviceGroup::run(std::span(pools).first(1), choose_transport(overrides),
                     [&](DeviceGroup& group) {
                       group.trim_at_end();
                       info = info_from(work, group);
                     });
    return info;
  }

  // For the devices from `first` on, before the calling thread touches a host matrix.
  void await_callers_work(int first = 0) const {
    for (int index = first; index < devices; ++index)
      pools.at(index)->device().default_queue().sync();
  }
};

}  // namespace tephra
