#include "standin/common/statistics.hpp"

#include <cinttypes>
#include <cstdio>

#include "standin/common/message.hpp"

namespace tephra::standin {
namespace {

using Counts = std::array<std::uint64_t, 3>;

// In the order of their first calls.
constinit std::atomic<Tally*> first_tally = nullptr;

void print(const char* subject, const Counts& calls) {
  say("%s: %" PRIu64 " to Tephra, %" PRIu64 " to %s, %" PRIu64 " without work", subject, calls[0],
      calls[1], kUsualName, calls[2]);
}

}  // namespace

void Tally::count(Way way) {
  calls_[static_cast<std::size_t>(way)].fetch_add(1, std::memory_order_relaxed);
  if (is_listed_ || is_listed_.exchange(true)) return;
  std::atomic<Tally*>* link = &first_tally;
  for (Tally* there = nullptr; !link->compare_exchange_strong(there, this); there = nullptr) {
    link = &there->next_;
  }
}

void Tally::print_all(const char* prefix) {
  Counts total{};
  for (const Tally* tally = first_tally; tally != nullptr; tally = tally->next_) {
    const Counts calls{tally->calls_[0], tally->calls_[1], tally->calls_[2]};
    if (calls == Counts{}) continue;
    std::array<char, 32> name{};
    std::snprintf(name.data(), name.size(), "%s%c%s", prefix, tally->precision_, tally->stem_);
    print(name.data(), calls);
    for (std::size_t way = 0; way < total.size(); ++way) total[way] += calls[way];
  }
  print("all calls", total);
}

void Tally::reset_all() {
  for (Tally* tally = first_tally; tally != nullptr; tally = tally->next_) {
    for (auto& calls : tally->calls_) calls = 0;
  }
}

}  // namespace tephra::standin
