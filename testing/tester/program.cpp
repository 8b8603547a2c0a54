#include "tester/program.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "tester/run.hpp"

namespace tephra::tester {
namespace {

std::vector<Program> programs_of(const catalogue::Tester& tester) {
  std::vector<std::string> names(1);
  for (const char letter : std::string_view(tester.name)) {
    if (letter == '/')
      names.emplace_back();
    else
      names.back() += letter;
  }
  std::vector<Program> programs;
  for (const char precision : catalogue::kPrecisions) {
    Program program{
        names[catalogue::kPrecisions.find(precision) * names.size() / 4], precision, {}};
    for (const char* version : tester.versions) {
      const catalogue::Entry& entry = catalogue::entry_named(version);
      if (entry.in(precision)) program.versions.push_back(&entry);
    }
    if (!program.routine.empty()) programs.push_back(std::move(program));
  }
  return programs;
}

std::vector<Program> all_programs() {
  std::vector<Program> programs;
  for (const catalogue::Tester& tester : catalogue::all_testers()) {
    std::ranges::move(programs_of(tester), std::back_inserter(programs));
  }
  return programs;
}

// A Shape of validation/sweeps.py.
const char* shape_of(const catalogue::Entry& entry) {
  const bool is_blas = entry.routine->role == catalogue::Role::blas;
  if (!entry.takes("m")) return entry.takes("incx") && !entry.takes("A") ? "VECTOR" : "SQUARE";
  if (entry.routine->needs_tall_matrix) return "TALL";
  return is_blas && entry.takes("k") ? "PRODUCT" : "ANY";
}

void print_sweeps() {
  nlohmann::ordered_json sweeps;
  for (const catalogue::Tester& tester : catalogue::all_testers()) {
    const catalogue::Entry& first = catalogue::entry_named(tester.versions.front());
    for (catalogue::Sweep sweep : tester.sweeps) {
      nlohmann::ordered_json testers;
      for (const Program& program : programs_of(tester)) {
        if (std::string_view(sweep.precisions).find(program.precision) == std::string::npos)
          continue;
        testers[std::string(1, program.precision)] = program.name();
      }
      for (std::string& option : sweep.options) {
        if (first.takes("batchCount")) option.insert(0, "--batch 20 ");
      }
      sweeps.push_back({{"groups", sweep.groups},
                        {"testers", testers},
                        {"shape", sweep.sizes != nullptr ? sweep.sizes : shape_of(first)},
                        {"options", sweep.options}});
    }
  }
  std::cout << sweeps.dump(2) << '\n';
}

}  // namespace

int run_program(const std::vector<std::string>& words) {
  const std::vector<Program> programs = all_programs();
  for (auto word = words.begin(); word != words.end() && word - words.begin() < 2; ++word) {
    const std::string name = word->substr(word->rfind('/') + 1);
    for (const Program& program : programs) {
      if (name != program.name() && "testing_" + name != program.name()) continue;
      return static_cast<int>(run_tester(program, {word + 1, words.end()}));
    }
  }
  const std::string request = words.size() > 1 ? words[1] : "";
  if (request == "--sweeps") {
    print_sweeps();
    return 0;
  }
  const bool help = request == "--help";
  std::ostream& out = help ? std::cout : std::cerr;
  if (words.size() > 1 && !help) out << "magma_tester: there is no tester for " << request << '\n';
  out << "Usage: magma_tester <routine> [flags], or testing_<routine> [flags]\nRoutines:";
  for (const Program& program : programs) out << ' ' << program.precision << program.routine;
  out << '\n';
  return static_cast<int>(help ? ExitStatus::passed : ExitStatus::cannot_run);
}

}  // namespace tephra::tester
