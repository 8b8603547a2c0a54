// How many calls went each way, which MAGMA_LAPACK_STATS prints at exit.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tephra::standin {

// The last is for queries, empty problems and bad arguments, which the usual library answers.
enum class Way { tephra, usual, without_work };

// The counts of one routine. It must have static storage.
class Tally {
 public:
  constexpr Tally(char precision, const char* stem) : precision_(precision), stem_(stem) {}

  void count(Way way);

  // The totals, and a line for each routine that was called, whose name starts with `prefix`.
  static void print_all(const char* prefix);

  // For the child of a fork, which reports only its own calls.
  static void reset_all();

 private:
  char precision_;
  const char* stem_;
  std::array<std::atomic<std::uint64_t>, 3> calls_{};
  std::atomic<bool> is_listed_ = false;
  std::atomic<Tally*> next_ = nullptr;
};

}  // namespace tephra::standin
