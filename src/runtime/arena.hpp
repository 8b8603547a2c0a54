// Cuts views out of a call's workspace. An algorithm takes its views from its caller's arena, so
// algorithms nest to any depth. The outermost lays them all out twice: first in an arena with no
// memory, which only measures, and then in memory of that size.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/limits.hpp"
#include "core/view.hpp"

namespace tephra {

class Arena {
 public:
  // Device memory that is taken while a scope lives is handed out again afterwards. Use one for
  // each of the phases that follow each other on a queue.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), start_(arena.device_.used) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.device_.used = start_; }

   private:
    Arena& arena_;
    std::size_t start_;
  };

  Arena() = default;

  // Over device memory that is as large as a measuring arena has found necessary.
  explicit Arena(std::byte* device) : device_{device} {}

  template <class T>
  DeviceView<T> device(Index rows, Index cols = 1) {
    return take<T, Space::device>(device_, rows, cols);
  }

  template <class T>
  HostView<T> pinned(Index rows, Index cols = 1) {
    return take<T, Space::host>(pinned_, rows, cols);
  }

  std::size_t device_bytes() const { return device_.peak; }

 private:
  friend class Context;

  struct Cursor {
    std::byte* base = nullptr;
    std::size_t used = 0;
    std::size_t peak = 0;
  };

  // Every view starts on a 128-byte line, and so do its columns unless they are shorter than one.
  template <class T, Space S>
  static View<T, S> take(Cursor& cursor, Index rows, Index cols) {
    constexpr Index kLine = 128;
    constexpr Index kElement = sizeof(T);
    const Index alignment = rows * kElement < kLine ? 16 : kLine;
    const Index ld = round_up(std::max<Index>(rows, 1), alignment / kElement);
    T* data = cursor.base != nullptr ? reinterpret_cast<T*>(cursor.base + cursor.used) : nullptr;
    if (rows > 0) cursor.used += static_cast<std::size_t>(round_up(ld * cols * kElement, kLine));
    cursor.peak = std::max(cursor.peak, cursor.used);
    return {data, rows, cols, ld};
  }

  Cursor device_;
  Cursor pinned_;
};

// One for each member of a DeviceGroup.
using Arenas = PerDevice<Arena>;

}  // namespace tephra
