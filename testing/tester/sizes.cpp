#include "tester/sizes.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string_view>

#include "core/error.hpp"

namespace tephra::tester {
namespace {

constexpr Index endless = std::numeric_limits<Index>::max();
constexpr Index most_sizes = 100000;

struct Progression {
  Index start;
  Index step;
  Index count;
};

[[noreturn]] void refuse(const std::string& cause) { throw Error(Status::illegal_value, cause); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

Progression parse_progression(std::string_view text) {
  std::vector<Index> numbers;
  for (const auto piece : split(text, ':')) {
    int number = 0;
    const auto [end, error] = std::from_chars(piece.data(), piece.data() + piece.size(), number);
    if (error == std::errc::result_out_of_range) refuse(concat(piece, " is too large"));
    if (error != std::errc{} || end != piece.data() + piece.size()) {
      refuse("expected m[,n], each a whole number or start:end:step");
    }
    if (number < 0 && numbers.size() < 2) refuse("a size cannot be negative");
    numbers.push_back(number);
  }
  if (numbers.size() == 1) return {numbers[0], 0, endless};
  if (numbers.size() != 3) refuse("a range is start:end:step");
  const Index span = numbers[1] - numbers[0];
  const Index step = numbers[2];
  if (step == 0 && span == 0) return {numbers[0], 0, endless};
  if (span * step < 0 || step == 0) refuse("the step never leads from the start to the end");
  return {numbers[0], step, span / step + 1};
}

std::vector<Dimensions> expand(std::string_view text, bool takes_k) {
  const auto dimensions = split(text, ',');
  const bool has_k = dimensions.size() > 2;
  if (has_k && !takes_k) refuse("this routine has the dimensions m and n, and no k");
  if (dimensions.size() > 3) refuse("there are no dimensions beyond m, n and k");
  const Progression m = parse_progression(dimensions.front());
  const Progression n = parse_progression(dimensions[has_k ? 1 : dimensions.size() - 1]);
  const Progression k = parse_progression(dimensions.back());
  const Index shorter = std::min({m.count, n.count, k.count});
  const Index count = shorter == endless ? 1 : shorter;
  if (count > most_sizes) refuse(concat("a range may hold at most ", most_sizes, " sizes"));
  std::vector<Dimensions> sizes(count);
  for (Index i = 0; i < count; ++i) {
    sizes[i] = {m.start + i * m.step, n.start + i * n.step};
    if (has_k) sizes[i].k = k.start + i * k.step;
  }
  return sizes;
}

}  // namespace

std::vector<Dimensions> parse_sizes(const std::string& text, bool takes_k) {
  try {
    return expand(text, takes_k);
  } catch (const Error& error) {
    refuse(concat("-n ", text, ": ", error.what()));
  }
}

}  // namespace tephra::tester
