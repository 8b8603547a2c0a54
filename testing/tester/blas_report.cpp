// The output of the testers of BLAS.
#include <cctype>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "tester/report.hpp"

namespace tephra::tester {
namespace {

class BlasReport final : public Report {
 public:
  BlasReport(const Options& options, std::vector<Device> devices)
      : Report(options, std::move(devices)) {
    if (!options.json) print_header();
  }

 private:
  static constexpr int kSizeWidth = 10;

  static std::vector<std::pair<std::string, Index>> sizes_of(const Call& call) {
    std::vector<std::pair<std::string, Index>> sizes{{"m", call.m}, {"n", call.n}, {"k", call.k}};
    std::erase_if(sizes, [&](const auto& size) { return !call.takes(size.first); });
    return sizes;
  }

  void print_header() const {
    const Device& device = devices_.front();
    std::cout << "% " << call_.function() << " on device " << device.number << ": " << device.name;
    if (device.host) std::cout << " (no GPU is used; the GPU column times the CPU)";
    const std::string options = call_.options();
    std::cout << "\n% " << options << (options.empty() ? "" : ", ") << "seed "
              << options_.recipe.seed;
    if (options_.check) {
      std::cout << "\n% errors are in units of eps and pass below " << options_.tolerance;
    }
    std::string sizes;
    for (const auto& size : sizes_of(call_)) {
      sizes += concat(std::setw(kSizeWidth), static_cast<char>(std::toupper(size.first[0])));
    }
    print_headings(sizes);
  }

  void print_row(const Row& row) const override {
    for (const auto& size : sizes_of(row.call))
      std::cout << ' ' << std::setw(kSizeWidth - 1) << size.second;
    print_results(row);
    std::cout << '\n' << std::flush;
  }

  Json as_json() const override {
    Json document{{"routine", call_.function()},
                  {"options", call_.options()},
                  {"device", device_as_json(devices_.front())},
                  {"seed", options_.recipe.seed},
                  {"tolerance", options_.tolerance}};
    for (const Row& row : rows_) {
      Json& result = document["results"].emplace_back();
      for (const auto& [key, size] : sizes_of(row.call)) result[key] = size;
      if (call_.is_batched()) result["batch"] = call_.batch;
      result.update({{"cpu", speed_as_json(row, row.cpu_seconds)},
                     {"gpu", speed_as_json(row, row.seconds)},
                     {"ratios", ratios_as_json(row)},
                     {"status", verdict(row)}});
    }
    return document;
  }
};

}  // namespace

std::unique_ptr<Report> make_blas_report(const Options& options, std::vector<Device> devices) {
  return std::make_unique<BlasReport>(options, std::move(devices));
}

}  // namespace tephra::tester
