#include "runtime/write_record.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace tephra {
namespace {

constinit thread_local WriteRecord* current_record = nullptr;

bool any_holds(std::span<const WriteRecord::Bytes> arrays, const std::byte* address) {
  return std::ranges::any_of(arrays, [&](WriteRecord::Bytes array) {
    return !std::less()(address, array.data()) && std::less()(address, array.data() + array.size());
  });
}

}  // namespace

WriteRecord::Scope::Scope(WriteRecord* record) : earlier_(std::exchange(current_record, record)) {}

WriteRecord::Scope::~Scope() { current_record = earlier_; }

WriteRecord* WriteRecord::current() { return current_record; }

// Workspace that the list has no room for passes for the caller's, which errs on the safe side.
void WriteRecord::note_workspace(Bytes workspace) {
  WriteRecord* const record = current_record;
  if (record == nullptr || record->workspace_count_ == record->workspaces_.size()) return;
  record->workspaces_[record->workspace_count_++] = workspace;
}

void WriteRecord::note_write(Region target) {
  WriteRecord* const record = current_record;
  if (record == nullptr || record->has_written_ || target.empty()) return;
  if (record->is_callers(target.data)) record->has_written_ = true;
}

void WriteRecord::note_writes(const Operation& operation) {
  if (current_record == nullptr || current_record->has_written_) return;
  for (const Access& access : operation.accesses) {
    if (access.writes) note_write(access.region);
  }
}

void WriteRecord::note_write_to_operands() {
  if (current_record != nullptr) current_record->has_written_ = true;
}

bool WriteRecord::is_callers(const std::byte* address) const {
  if (!operands_.empty()) return any_holds(operands_, address);
  return !any_holds(std::span(workspaces_).first(workspace_count_), address);
}

}  // namespace tephra
