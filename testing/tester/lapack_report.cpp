// The output of every tester but those of BLAS.
#include <cctype>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "tester/report.hpp"

namespace tephra::tester {
namespace {

class LapackReport final : public Report {
 public:
  LapackReport(const Options& options, std::vector<Device> devices)
      : Report(options, std::move(devices)) {
    if (!options.json) print_header();
  }

 private:
  static constexpr int kBatchWidth = 12;
  static constexpr int kSizeWidth = 8;

  using Sizes = std::vector<std::pair<const char*, Index>>;

  bool share_hardware() const { return count_cards(devices_) < std::ssize(devices_); }
  bool is_on_host() const { return call_.entry->home() == Home::host; }
  const char* memory() const { return options_.pinned ? "pinned" : "pageable"; }

  // The options that the routine takes, by their names in JSON.
  std::vector<std::pair<const char*, std::string>> choices() const {
    static const std::map<std::string, std::string> kWords{
        {"sideL", "left"},          {"sideR", "right"},         {"uploL", "lower"},
        {"uploU", "upper"},         {"diagN", "non-unit"},      {"diagU", "unit"},
        {"transN", "no transpose"}, {"transT", "transpose"},    {"transC", "conjugate transpose"},
        {"normO", "one-norm"},      {"normI", "infinity-norm"}, {"jobzN", "values only"},
        {"jobzV", "vectors"},       {"rangeA", "all"},          {"rangeI", "by index"},
        {"rangeV", "by value"}};
    std::vector<std::pair<const char*, std::string>> taken;
    for (const char* option : catalogue::kOptions) {
      if (!call_.takes(option)) continue;
      const auto word = kWords.find(concat(option, call_.letter(option)));
      taken.emplace_back(
          option, word != kWords.end() ? word->second : concat(option, ' ', call_.letter(option)));
    }
    if (call_.range == 'V')
      taken.emplace_back("subset", concat('(', call_.vl, ", ", call_.vu, ']'));
    if (call_.range != 'I') return taken;
    taken.emplace_back(
        "subset", call_.indices
                      ? concat("numbers ", call_.indices->begin + 1, " to ", call_.indices->end)
                      : concat("fractions ", call_.fraction.first, " to ", call_.fraction.second));
    return taken;
  }

  // The table leaves out the m of a matrix that must be square.
  static Sizes sizes_of(const Call& call, bool in_table) {
    Sizes sizes{{"n", call.n}};
    if (!in_table || call.takes("m")) sizes.emplace(sizes.begin(), "m", call.m);
    if (call.takes("k")) sizes.emplace_back("k", call.k);
    if (call.takes("nrhs")) sizes.emplace_back("nrhs", call.nrhs);
    return sizes;
  }

  void print_devices() const {
    const Device& first = devices_.front();
    if (devices_.size() == 1) {
      std::cout << " on device " << first.number << ": " << first.name;
    } else {
      std::cout << " on " << devices_.size() << " devices";
    }
    if (first.host) std::cout << " (no GPU is used; the GPU column times the CPU)";
    if (devices_.size() == 1) return;
    for (const Device& device : devices_) {
      std::cout << "\n%   device " << device.number << ": " << device.name;
    }
    if (!share_hardware()) return;
    const int cards = count_cards(devices_);
    std::cout << "\n% these " << devices_.size() << " logical devices share ";
    if (cards == 1) {
      std::cout << (first.host ? "the CPU" : "one card") << ": expect no speed-up over one device";
    } else {
      std::cout << cards << " cards: expect no speed-up over " << cards << " devices";
    }
  }

  void print_header() const {
    std::cout << "% " << call_.function();
    for (const auto& choice : choices()) std::cout << ", " << choice.second;
    if (!choices().empty()) std::cout << ',';
    print_devices();
    if (is_on_host()) {
      std::cout << "\n% the matrix is in " << memory()
                << " host memory, and the times include its transfers";
    }
    if (options_.file.empty()) {
      std::cout << "\n% matrix " << name_of(options_.recipe.kind) << ", seed "
                << options_.recipe.seed;
      if (options_.recipe.condition > 0) std::cout << ", cond " << options_.recipe.condition;
    } else {
      std::cout << "\n% matrix " << options_.file;
    }
    if (options_.check) {
      std::cout << "\n% errors are in units of eps and pass below " << options_.tolerance
                << "; above size " << support::full_check_limit
                << " they are found with random vectors";
    }
    if (options_.check && call_.is_batched()) {
      std::cout
          << "\n% every member is checked, and a row gives the worst errors and the first info";
    }
    std::string sizes;
    for (const auto& size : sizes_of(call_, true))
      sizes += concat(std::setw(kSizeWidth), size.first);
    for (char& letter : sizes) letter = static_cast<char>(std::toupper(letter));
    print_headings(call_.is_batched() ? concat(std::setw(kBatchWidth), "BatchCount", sizes)
                                      : sizes);
  }

  void print_row(const Row& row) const override {
    if (call_.is_batched()) std::cout << std::setw(kBatchWidth) << call_.batch;
    for (const auto& size : sizes_of(row.call, true)) {
      std::cout << ' ' << std::setw(kSizeWidth - 1) << size.second;
    }
    print_results(row);
    if (row.info > 0) {
      const char* singular = only_factors(call_) ? "U is singular: " : "singular: ";
      std::cout << " (" << (call_.routine().positive_definite ? "" : singular) << "info "
                << row.info << ')';
    }
    if (!row.usage.note.empty()) std::cout << " (" << row.usage.note << ')';
    if (call_.is_batched() && row.distinct_members < call_.batch) {
      std::cout << " (" << row.distinct_members << " distinct member"
                << (row.distinct_members == 1 ? ")" : "s)");
    }
    std::cout << '\n' << std::flush;
  }

  Json as_json() const override {
    Json document;
    document["routine"] = call_.function();
    for (const auto& [key, choice] : choices()) document[key] = choice;
    document["device"] = device_as_json(devices_.front());
    for (const Device& device : devices_) document["devices"].push_back(device_as_json(device));
    document["devices_share_hardware"] = share_hardware();
    if (is_on_host()) document["memory"] = memory();
    if (options_.file.empty()) {
      document["matrix"] = {{"kind", name_of(options_.recipe.kind)},
                            {"seed", options_.recipe.seed}};
      if (options_.recipe.condition > 0) document["matrix"]["cond"] = options_.recipe.condition;
    } else {
      document["matrix"]["file"] = options_.file;
    }
    document["tolerance"] = options_.tolerance;
    for (const Row& row : rows_) {
      Json& result = document["results"].emplace_back();
      if (call_.is_batched()) {
        result = {{"batch", call_.batch}, {"distinct_members", row.distinct_members}};
      }
      for (const auto& [key, size] : sizes_of(row.call, false)) result[key] = size;
      result.update({{"devices_used", row.usage.devices},
                     {"cpu", speed_as_json(row, row.cpu_seconds)},
                     {"gpu", speed_as_json(row, row.seconds)},
                     {"info", row.info},
                     {"ratios", ratios_as_json(row)},
                     {"status", verdict(row)}});
    }
    return document;
  }
};

}  // namespace

std::unique_ptr<Report> make_report(const Options& options, std::vector<Device> devices) {
  return std::make_unique<LapackReport>(options, std::move(devices));
}

}  // namespace tephra::tester
