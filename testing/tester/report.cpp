#include "tester/report.hpp"

#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace tephra::tester {
namespace {

constexpr int kSpeedWidth = 23;

int width_of(const catalogue::Ratio& ratio) {
  return std::max(static_cast<int>(std::string_view(ratio.heading).size()), 8) + 3;
}

bool stopped(const Row& row) { return row.info > 0 && row.call.routine().positive_definite; }

// Those that are read, plus those that are written.
double bytes_moved(const Call& call) {
  double entries = 0;
  for (const catalogue::Operand& operand : catalogue::operands_of(call)) {
    for (Index j = 0; j < operand.cols && !operand.is_scratch; ++j) {
      entries += static_cast<double>(operand.read.rows(j, operand.rows).size() +
                                     operand.written.rows(j, operand.rows).size());
    }
  }
  return entries * static_cast<double>(catalogue::bytes_of(call.precision));
}

}  // namespace

Report::Report(const Options& options, std::vector<Device> devices)
    : options_(options),
      call_(options.call),
      devices_(std::move(devices)),
      ratios_(call_.routine().ratios(call_)) {
  if (options.solve) ratios_.push_back({"solve", "|b-Ax|/(m|A||x|)"});
  if (options.json) return;
  magma_print_environment();
  std::fflush(stdout);
}

void Report::add(Row row) {
  if (!options_.json) print_row(row);
  rows_.push_back(std::move(row));
}

ExitStatus Report::finish() const {
  // A file's name need not be UTF-8.
  if (options_.json)
    std::cout << as_json().dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  ExitStatus status = ExitStatus::passed;
  for (const Row& row : rows_) {
    if (status != ExitStatus::failed && status_of(row) != ExitStatus::passed)
      status = status_of(row);
  }
  return status;
}

std::optional<double> Report::ratio_of(const Row& row, std::size_t column) const {
  if (options_.solve && column + 1 == ratios_.size()) return row.solve_ratio;
  return column < row.ratios.size() ? std::optional(row.ratios[column]) : std::nullopt;
}

ExitStatus Report::status_of(const Row& row) const {
  for (std::size_t i = 0; i < ratios_.size(); ++i) {
    const auto ratio = ratio_of(row, i);
    if (ratio && !support::passes(*ratio, options_.tolerance)) return ExitStatus::failed;
  }
  return stopped(row) ? ExitStatus::not_positive_definite : ExitStatus::passed;
}

std::string Report::verdict(const Row& row) const {
  const ExitStatus status = status_of(row);
  if (status == ExitStatus::failed) return "failed";
  if (status == ExitStatus::not_positive_definite) return "not positive definite";
  return options_.check ? "ok" : "unchecked";
}

// In Gflop/s or GB/s. A call that stopped early has none.
std::optional<double> Report::rate(const Row& row, double seconds) const {
  if (stopped(row) || (row.info > 0 && !only_factors(call_))) return std::nullopt;
  const Index kinds = call_.entry->varies() ? row.distinct_members : 1;
  double work = 0;
  for (Index kind = 0; kind < kinds; ++kind) {
    const Call member = row.call.member(kind);
    work += (counts_flops() ? call_.routine().flops(member) : bytes_moved(member)) *
            static_cast<double>(ceil_div(row.call.members() - kind, kinds));
  }
  return seconds > 0 ? work / seconds / 1e9 : 0;
}

void Report::print_headings(std::string sizes) const {
  std::string headings = std::move(sizes);
  for (const char* side : {"CPU", "GPU"}) {
    headings += concat(std::setw(kSpeedWidth),
                       concat(side, counts_flops() ? " Gflop/s" : " GB/s", " (sec)"));
  }
  for (const auto& ratio : ratios_) headings += concat(std::setw(width_of(ratio)), ratio.heading);
  std::cout << "\n%" << headings.substr(1) << "\n%" << std::string(headings.size() - 1, '=') << '\n'
            << std::flush;
}

void Report::print_results(const Row& row) const {
  for (const std::optional<double> seconds : {row.cpu_seconds, std::optional(row.seconds)}) {
    std::string speed = "--- (     ---)";
    if (seconds) {
      const std::optional<double> per_second = rate(row, *seconds);
      speed = concat(per_second ? concat(std::fixed, std::setprecision(2), *per_second) : "---",
                     " (", std::fixed, std::setprecision(5), std::setw(8), *seconds, ")");
    }
    std::cout << std::setw(kSpeedWidth) << speed;
  }
  for (std::size_t i = 0; i < ratios_.size(); ++i) {
    const auto ratio = ratio_of(row, i);
    std::cout << std::setw(width_of(ratios_[i]))
              << (ratio ? concat(std::scientific, std::setprecision(2), *ratio) : "---");
  }
  std::cout << "   " << verdict(row);
}

Json Report::speed_as_json(const Row& row, std::optional<double> seconds) const {
  if (!seconds) return nullptr;
  const std::optional<double> per_second = rate(row, *seconds);
  return {{counts_flops() ? "gflops" : "gbytes", per_second ? Json(*per_second) : Json()},
          {"seconds", *seconds}};
}

Json Report::ratios_as_json(const Row& row) const {
  Json ratios = Json::object();
  for (std::size_t i = 0; i < ratios_.size(); ++i) {
    if (const auto ratio = ratio_of(row, i)) ratios[ratios_[i].key] = *ratio;
  }
  return ratios;
}

Json Report::device_as_json(const Device& device) {
  return {
      {"number", device.number}, {"backend", device.host ? "host" : "cuda"}, {"name", device.name}};
}

}  // namespace tephra::tester
