// Text as lines of words and numbers, with errors that say where they were found.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/scalar.hpp"

namespace tephra::matrix_market {

class LineReader {
 public:
  LineReader(std::istream& input, std::string name);

  // Moves to the next line that is not blank. False at the end of the input.
  bool next();

  Index line() const { return line_; }
  std::size_t size() const { return words_.size(); }
  const std::string& word(std::size_t position) const { return words_[position]; }  // lower case
  std::string quoted(std::size_t position) const;

  Index integer(std::size_t position, const char* meaning, Index lowest, Index highest) const;
  double number(std::size_t position) const;

  template <class... Pieces>
  [[noreturn]] void fail_at(Index line, const Pieces&... cause) const {
    throw Error(Status::illegal_value, place(line), cause...);
  }
  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... cause) const {
    fail_at(line_ > 0 ? line_ : 1, cause...);
  }

 private:
  std::string place(Index line) const { return concat(name_, ", line ", line, ": "); }

  std::istream& input_;
  std::string name_;
  std::vector<char> buffer_;
  std::vector<std::string> words_;
  Index line_ = 0;
};

}  // namespace tephra::matrix_market
