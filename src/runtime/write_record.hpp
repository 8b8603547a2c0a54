// Whether a call has begun to overwrite its caller's data, which decides what a failure means.
#pragma once

#include <array>
#include <atomic>
#include <span>

#include "core/limits.hpp"
#include "runtime/observer.hpp"

namespace tephra {

// Kernels, Queue::copy and StagedCopier report their writes here. A write counts from when it is
// issued.
class WriteRecord {
 public:
  using Bytes = std::span<const std::byte>;

  // Makes a record, which may be null, the current one of this thread until the end of a scope.
  class Scope {
   public:
    explicit Scope(WriteRecord* record);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    WriteRecord* earlier_;
  };

  // Takes all memory but the call's workspace for the caller's.
  WriteRecord() = default;

  // Takes only these arrays for the caller's. The list must outlive the record.
  explicit WriteRecord(std::span<const Bytes> operands) : operands_(operands) {}

  static WriteRecord* current();

  bool has_written() const { return has_written_; }

  // These act on the current record, if there is one. Workspace is named before any thread of the
  // call can write to it.
  static void note_workspace(Bytes workspace);
  static void note_write(Region target);
  static void note_writes(const Operation& operation);
  static void note_write_to_operands();

 private:
  bool is_callers(const std::byte* address) const;

  std::span<const Bytes> operands_;
  // Device and pinned memory for each purpose, twice over for a call that tries again.
  std::array<Bytes, std::size_t{8} * kMaxDevices> workspaces_{};
  std::size_t workspace_count_ = 0;
  std::atomic<bool> has_written_ = false;
};

}  // namespace tephra
