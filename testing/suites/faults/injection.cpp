#include "injection.hpp"

#include <algorithm>

namespace tephra::test {
namespace {

constinit std::atomic<bool> armed = false;  // publishes the next two
constinit Fault chosen = Fault::memory;
constinit Span chosen_span = Span::once;
constinit std::atomic<long> countdown = 0;
constinit std::atomic<const char*> first_phrase = nullptr;
constinit std::array<std::atomic<long>, std::tuple_size_v<Holdings>> held{};

}  // namespace

std::ostream& operator<<(std::ostream& out, Fault fault) {
  constexpr std::array names{"memory", "queue", "event", "heap", "copy", "launch", "order", "late"};
  return out << names.at(static_cast<std::size_t>(fault));
}

Injection::Injection(Fault fault, long k, Span span) {
  chosen = fault;
  chosen_span = span;
  countdown = k;
  first_phrase = nullptr;
  armed = true;
}

Injection::~Injection() { armed = false; }

const char* Injection::phrase() const { return first_phrase; }

bool strikes(Fault fault, const char* phrase) {
  if (!armed || fault != chosen) return false;
  const long left = --countdown;
  if (left == 0) first_phrase = phrase;
  return left == 0 || (left < 0 && chosen_span == Span::onward);
}

void count(Resource resource, int change) { held.at(static_cast<std::size_t>(resource)) += change; }

Holdings holdings() {
  Holdings now{};
  std::ranges::copy(held, now.begin());
  return now;
}

}  // namespace tephra::test
