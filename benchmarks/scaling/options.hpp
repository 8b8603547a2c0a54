// benchmark_scaling's command line.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cases.hpp"

namespace tephra::bench {

struct ModelOptions {
  std::vector<int> cards{1, 2, 4, 8};  // ascending, from 1
  std::vector<double> links_gbs{370, 50};
  double latency_us = 10;
  double operation_us = 4;
  double event_us = 1;
};

struct Options {
  std::vector<std::string> routines{kFactorizations.begin(), kFactorizations.end()};
  std::optional<int> n;
  char precision = 'd';
  std::optional<int> devices;
  int repetitions = 3;
  std::optional<ModelOptions> model;
  std::string json_file;
  std::string plot_file;
  std::string python = "python3";
};

// Gives the exit status instead after --help or a mistake, which it has printed.
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace tephra::bench
