// The environment in which a test runs the library.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "support/setting.hpp"

namespace tephra::test {

using support::Setting;

// The MAGMA_DEVICES that gives `count` logical devices of the back end under test. They are dealt
// in turn over the cards that the variable lists now, so that cuda:0,1 tests two real cards.
inline std::string logical_devices(int count) {
  const char* setting = std::getenv("MAGMA_DEVICES");
  const std::string devices = setting != nullptr ? setting : "";
  if (!devices.starts_with("cuda")) return "host:" + std::to_string(count);

  std::vector<std::string> cards;
  std::istringstream list(devices == "cuda" ? "0" : devices.substr(devices.find(':') + 1));
  for (std::string card; std::getline(list, card, ',');) cards.push_back(card);
  std::string dealt = "cuda:" + cards.at(0);
  for (int device = 1; device < count; ++device) dealt += ',' + cards[device % cards.size()];
  return dealt;
}

}  // namespace tephra::test
