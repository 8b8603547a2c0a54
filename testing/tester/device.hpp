// The library's lifetime in a tester, and the devices that the tester runs on.
#pragma once

#include <string>
#include <vector>

#include "tester/options.hpp"

namespace tephra::tester {

struct Device {
  int number = 0;
  bool host = false;
  int card = 0;  // CUDA's number
  std::string name;
};

class Library {
 public:
  Library();
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();
};

// The devices that the options ask for, the first of which becomes current. Needs a Library.
std::vector<Device> select_devices(const Options& options);

// How many cards they are on. The host counts as one.
int count_cards(const std::vector<Device>& devices);

}  // namespace tephra::tester
