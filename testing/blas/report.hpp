// A BLAS tester's output: a table that grows row by row, or one JSON document at the end.
#pragma once

#include "blas/command_line.hpp"
#include "driver/device.hpp"

namespace tephra::blas {

struct Row {
  Case call;
  double seconds = 0;
  std::optional<double> cpu_seconds;
  std::optional<double> ratio;
};

class Report {
 public:
  Report(const Request& request, char precision, tester::Device device);

  void add(const Row& row);

  // Returns whether no row failed.
  bool finish() const;

 private:
  // In Gflop/s for a product, and otherwise in GB/s.
  double rate(const Case& call, double seconds) const;
  bool passes(const Row& row) const;
  const char* verdict(const Row& row) const;
  void print_header() const;
  void print_json() const;

  const tester::Options& options_;
  const Case& first_;
  const Description& routine_;
  bool is_product_;
  char precision_;
  tester::Device device_;
  std::vector<Row> rows_;
};

}  // namespace tephra::blas
