// A tester's output: a table that grows row by row, or one JSON document at the end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/device.hpp"
#include "driver/routine.hpp"

namespace tephra::tester {

enum class ExitStatus { passed = 0, failed = 1, cannot_run = 2, not_positive_definite = 3 };

struct Row {
  Size size;
  std::optional<double> flops;  // none if the factorization stopped early
  double seconds = 0;
  std::optional<double> cpu_seconds;
  Index info = 0;
  std::vector<std::optional<double>> ratios;  // the routine's, then that of -c2
};

class Report {
 public:
  Report(const Routine& routine, char precision, const Options& options, Device device);

  void add(Row row);
  ExitStatus finish() const;

 private:
  bool stopped(const Row& row) const { return row.info > 0 && routine_.positive_definite; }
  ExitStatus status_of(const Row& row) const;
  std::string verdict(const Row& row) const;
  void print_header() const;
  void print_row(const Row& row) const;
  void print_json() const;

  const Routine& routine_;
  const Options& options_;
  std::string function_;
  Device device_;
  std::vector<Ratio> ratios_;
  std::vector<Row> rows_;
};

}  // namespace tephra::tester
