// The devices that share one call, each with a context.
#pragma once

#include <span>

#include "runtime/context.hpp"
#include "runtime/transport.hpp"

namespace tephra {

class DeviceGroup {
 public:
  // Calls `work(group)`. All queues are idle on return, whether by a result or by an exception.
  // A lack of memory keeps its status only if the caller's data is sure to be as it was.
  template <class Work>
  static void run(std::span<ContextPool* const> pools, const Transport& transport, Work&& work) {
    DeviceGroup group(transport);
    for (ContextPool* pool : pools) group.add(*pool);
    try {
      work(group);
      group.release();
    } catch (const std::exception& failure) {
      group.give_up(failure);
      throw;
    }
  }

  DeviceGroup(const DeviceGroup&) = delete;
  DeviceGroup& operator=(const DeviceGroup&) = delete;
  ~DeviceGroup();

  int size() const { return size_; }
  Context& operator[](int member) const { return *contexts_.at(member); }
  const Transport& transport() const { return transport_; }

  // The member's number in the layout. Each rank is a group of one.
  int place(int member) const {
    return transport_.network != nullptr ? transport_.network->rank() : member;
  }

  // Whether a member can write into the memory of another, or of all others.
  bool is_connected(int from, int to) const { return connected_.at(from).at(to); }
  bool is_connected(int from) const;

  // The largest device workspace that a member should plan for.
  std::size_t room(int member) const;

  // Calls lay_out(arenas) twice: to measure, and then over memory that stays valid for this call.
  // Call it once, before the first write to the caller's data, so that a failure leaves that
  // intact.
  template <class LayOut>
  void claim_workspace(LayOut&& lay_out) {
    Arenas arenas;
    lay_out(arenas);
    for (int member = 0; member < size_; ++member) {
      arenas.at(member) = (*this)[member].claim(arenas.at(member));
    }
    lay_out(arenas);
  }

  // When the call ends, its workspace is given back if it is too large to keep.
  void trim_at_end() { trims_ = true; }

 private:
  explicit DeviceGroup(const Transport& transport) : transport_(transport) {}

  void add(ContextPool& pool);
  void sync();
  void release();
  void give_up(const std::exception& failure);

  Transport transport_;
  PerDevice<std::unique_ptr<Context>> contexts_;
  PerDevice<PerDevice<bool>> connected_{};
  int size_ = 0;
  bool trims_ = false;
};

}  // namespace tephra
