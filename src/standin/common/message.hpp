// What a stand-in says on stderr.
#pragma once

namespace tephra::standin {

// Each stand-in defines its own: the name that starts every line, and what it stands in for.
extern const char* const kLibraryName;
extern const char* const kUsualName;

// One line in one write, so that threads do not interleave.
[[gnu::format(printf, 1, 2)]] void say(const char* format, ...);

}  // namespace tephra::standin
