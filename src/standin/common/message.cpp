#include "standin/common/message.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>

namespace tephra::standin {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): streams would need the C++ runtime
void say(const char* format, ...) {
  std::array<char, 5120> text{};
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  // Messages quote the values of settings, which can hold anything.
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter != '\0' && letter < ' '; }, ' ');
  std::fprintf(stderr, "%s: %s\n", kLibraryName, text.data());
}

}  // namespace tephra::standin
