#include "matrix_market/line_reader.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace tephra::matrix_market {
namespace {

// Bounded, so that a large binary file is refused at once.
constexpr std::streamsize longest_line = 1 << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view blanks = " \t\r\f\v";

}  // namespace

LineReader::LineReader(std::istream& input, std::string name)
    : input_(input), name_(std::move(name)), buffer_(longest_line + 1) {}

bool LineReader::next() {
  words_.clear();
  while (words_.empty()) {
    input_.getline(buffer_.data(), std::ssize(buffer_));
    if (input_.bad()) fail("the file cannot be read");
    if (input_.gcount() == 0) return false;
    ++line_;
    if (input_.fail()) fail("the line is longer than ", longest_line, " characters");

    std::string_view text(buffer_.data(), input_.gcount() - (input_.eof() ? 0 : 1));
    if (text.find('\0') != std::string_view::npos) {
      fail("this is not ASCII or UTF-8 text; decompress or convert the file");
    }
    if (text.find_first_not_of(blanks, text.find('\r')) != std::string_view::npos) {
      fail("a carriage return inside the line; end lines with LF or CRLF");
    }
    if (line_ == 1 && text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    for (auto begin = text.find_first_not_of(blanks); begin != std::string_view::npos;) {
      const auto end = text.find_first_of(blanks, begin);
      auto& word = words_.emplace_back(text.substr(begin, end - begin));
      for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      begin = text.find_first_not_of(blanks, end);
    }
  }
  return true;
}

std::string LineReader::quoted(std::size_t position) const {
  constexpr std::size_t longest = 40;
  std::string text = word(position).substr(0, longest);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + text + (word(position).size() > longest ? "...'" : "'");
}

Index LineReader::integer(std::size_t position, const char* meaning, Index lowest,
                          Index highest) const {
  std::string_view text = word(position);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < lowest ||
      value > highest) {
    fail(meaning, " must be an integer from ", lowest, " to ", highest, ", not ", quoted(position));
  }
  return value;
}

double LineReader::number(std::size_t position) const {
  std::string text = word(position);
  std::replace(text.begin(), text.end(), 'd', 'e');  // Fortran's exponent
  char* end = nullptr;
  // Not from_chars, which does not tell an underflow from an overflow.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const double value = strtod_l(text.c_str(), &end, plain);
  if (text.find_first_not_of("0123456789+-.e") != std::string::npos || *end != '\0') {
    fail(quoted(position), " is not a finite decimal number");
  }
  return value;
}

}  // namespace tephra::matrix_market
