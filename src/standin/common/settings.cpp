#include "standin/common/settings.hpp"

#include <pthread.h>

#include <charconv>
#include <cstdlib>
#include <memory>

#include "standin/common/message.hpp"

namespace tephra::standin {
namespace {

template <class Value>
Value read(const char* name, std::optional<Value> (*parse)(std::string_view), const char* forms) {
  const char* const text = std::getenv(name);
  if (text == nullptr) return {};
  if (const std::optional<Value> value = parse(text)) return *value;
  say("%s=\"%.200s\" is not understood and is ignored; use %s", name, text, forms);
  return {};
}

}  // namespace

std::optional<Crossover> parse_crossover(std::string_view text) {
  if (text.empty() || text == "auto") return Crossover{};
  if (text.front() == '-') return std::nullopt;
  int order = 0;
  const char* const begin = std::to_address(text.begin());
  const char* const end = begin + text.size();
  const auto [stop, error] = std::from_chars(begin, end, order);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return Crossover{order, true};
}

std::optional<bool> parse_statistics(std::string_view text) {
  if (text.empty() || text == "0") return false;
  if (text == "1") return true;
  return std::nullopt;
}

const Settings& detail::read_settings_once() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit Settings found;
  pthread_once(&once, [] {
    found = {
        read("MAGMA_LAPACK_MIN_N", parse_crossover, "auto or a whole number from 0 to 2147483647"),
        read("MAGMA_LAPACK_STATS", parse_statistics, "0 or 1")};
    known_settings.store(&found, std::memory_order_release);
  });
  return found;
}

}  // namespace tephra::standin
