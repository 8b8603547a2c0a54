// A tester's output: a table that grows row by row, or one JSON document at the end.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tester/device.hpp"

namespace tephra::tester {

using Json = nlohmann::ordered_json;

enum class ExitStatus { passed = 0, failed = 1, cannot_run = 2, not_positive_definite = 3 };

struct Row {
  Call call;
  catalogue::Usage usage;
  double seconds = 0;
  Index info = 0;
  Index distinct_members = 0;  // of a batch, whose other members repeat these
  std::optional<double> cpu_seconds = std::nullopt;
  catalogue::Ratios ratios = {};
  std::optional<double> solve_ratio = std::nullopt;
};

class Report {
 public:
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  virtual ~Report() = default;

  void add(Row row);
  ExitStatus finish() const;

 protected:
  Report(const Options& options, std::vector<Device> devices);

  std::optional<double> ratio_of(const Row& row, std::size_t column) const;
  std::string verdict(const Row& row) const;

  // The headings from the speeds on, after those of the sizes, and the line below them all.
  void print_headings(std::string sizes) const;
  void print_results(const Row& row) const;  // the cells below those
  Json speed_as_json(const Row& row, std::optional<double> seconds) const;
  Json ratios_as_json(const Row& row) const;
  static Json device_as_json(const Device& device);

  const Options& options_;
  const Call& call_;
  std::vector<Device> devices_;
  std::vector<Row> rows_;

 private:
  virtual void print_row(const Row& row) const = 0;
  virtual Json as_json() const = 0;

  ExitStatus status_of(const Row& row) const;
  bool counts_flops() const { return call_.routine().flops != nullptr; }
  std::optional<double> rate(const Row& row, double seconds) const;

  std::vector<catalogue::Ratio> ratios_;
};

// They print the header. BLAS has a form of its own.
std::unique_ptr<Report> make_report(const Options& options, std::vector<Device> devices);
std::unique_ptr<Report> make_blas_report(const Options& options, std::vector<Device> devices);

}  // namespace tephra::tester
