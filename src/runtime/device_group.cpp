#include "runtime/device_group.hpp"

#include "runtime/interrupted.hpp"
#include "runtime/write_record.hpp"

namespace tephra {

// Members write into each other's workspace, so all must be idle before any lets go of it.
DeviceGroup::~DeviceGroup() {
  for (const auto& context : contexts_) {
    if (context) context->settle();
  }
}

bool DeviceGroup::is_connected(int from) const {
  for (int to = 0; to < size_; ++to) {
    if (to != from && !is_connected(from, to)) return false;
  }
  return true;
}

std::size_t DeviceGroup::room(int member) const {
  const auto card_of = [&](int index) { return (*this)[index].device().properties().ordinal; };
  int sharers = 1;
  for (int other = 0; other < size_; ++other) {
    if (other != member && card_of(other) == card_of(member)) ++sharers;
  }
  return (*this)[member].room(sharers);
}

void DeviceGroup::add(ContextPool& pool) {
  contexts_.at(size_) = pool.acquire();
  const int added = size_++;
  const auto connect = [&](int from, int to) {
    connected_.at(from).at(to) = (*this)[from].device().connect((*this)[to].device());
  };
  for (int other = 0; transport_.peer_access && other < added; ++other) {
    connect(added, other);
    connect(other, added);
  }
}

void DeviceGroup::sync() {
  for (int member = 0; member < size_; ++member) (*this)[member].sync();
}

void DeviceGroup::release() {
  sync();
  for (auto& context : std::span(contexts_).first(size_)) {
    if (trims_) context->trim();
    ContextPool& pool = context->pool();
    pool.recycle(std::move(context));
  }
}

// The queues of a call that never began are sound, and there may be no memory to make them again.
void DeviceGroup::give_up(const std::exception& failure) {
  if (dynamic_cast<const Unprepared*>(&failure) != nullptr) {
    sync();
    for (int member = 0; member < size_; ++member) (*this)[member].shed();
    return release();
  }
  const WriteRecord* const record = WriteRecord::current();
  if (record == nullptr || record->has_written()) interrupt_if_shortage(failure);
}

}  // namespace tephra
