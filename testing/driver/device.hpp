// The library's lifetime in a tester, and the device that the tester runs on.
#pragma once

#include <string>

namespace tephra::tester {

struct Device {
  int number = 0;
  bool host = false;
  std::string name;
};

class Library {
 public:
  Library();
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();
};

// Makes a logical device current. Needs a Library.
Device select_device(int number);

}  // namespace tephra::tester
