#include "driver/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>

#include "core/error.hpp"
#include "driver/routine.hpp"
#include "driver/sizes.hpp"

namespace tephra::tester {
namespace {

using support::Kind;

template <class... Pieces>
[[noreturn]] void refuse(const Pieces&... cause) {
  throw Error(Status::illegal_value, cause...);
}

// The flags that need work before they become Options.
struct Raw {
  std::vector<std::string> sizes;
  std::string matrix;
  Index seed = 1;
  int devices = 1;
  bool pinned = false;
};

std::string kind_names() {
  std::string names;
  for (const auto& kind : support::kinds)
    names.append(names.empty() ? "" : ", ").append(kind.first);
  return names;
}

Kind parse_kind(const std::string& name) {
  for (const auto& [known, kind] : support::kinds) {
    if (name == known) return kind;
  }
  // MAGMA's names.
  if (name == "rand" || name == "rands") return Kind::uniform;
  if (name == "randn") return Kind::normal;
  if (name == "rand_dominant") return Kind::dominant;
  refuse("--matrix ", name, ": the kinds are ", kind_names());
}

std::string tester_name(const std::string& factorization, char precision, Placement placement) {
  if (placement == Placement::host) return concat("testing_", precision, factorization);
  return concat("testing_", precision, factorization,
                placement == Placement::device ? "_gpu" : "_mgpu");
}

struct Flag {
  const char* name;
  const char* meaning;
};

// Two flags that exclude each other. They are left out of the help unless they apply.
void declare_pair(CLI::App& app, bool apply, Flag first, Flag second) {
  auto* one = app.add_flag(first.name)->description(first.meaning);
  auto* other = app.add_flag(second.name)->description(second.meaning)->excludes(one);
  if (apply) return;
  one->group("");
  other->group("");
}

void declare(CLI::App& app, const Routine& routine, Options& options, Raw& raw) {
  std::string versions;
  for (std::size_t i = 0; i < routine.versions.size(); ++i) {
    versions += concat(i == 0 ? "" : ", ", i + 1, ": ", routine.versions[i].routine);
  }
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  auto* file =
      app.add_option("--file", options.file, "Take the matrix from this Matrix Market file");
  app.add_option("-n,-N,--range", raw.sizes,
                 concat(routine.takes.k ? "m[,n[,k]]" : "m[,n]",
                        ", each a number or start:end:step; repeatable"))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->excludes(file);
  app.add_option("--matrix", raw.matrix, kind_names())->excludes(file);
  app.add_option("--cond", options.recipe.condition,
                 "The condition number of cond, or the spread of graded and badly-scaled")
      ->excludes(file);
  app.add_option("--seed", raw.seed, "Selects the generated matrix")->excludes(file);
  app.add_option("--version", options.version, versions);
  declare_pair(app, routine.takes_uplo(), {"-L", "Use the lower triangle (the default)"},
               {"-U", "Use the upper triangle"});
  app.add_flag("-c,--check,!--no-check,!--nocheck", options.check,
               "Check the result (the default)");
  app.add_flag("--warmup,!--nowarmup", options.warm_up,
               "Make one untimed call at each size first (the default)");
  auto* solve = app.add_flag("--check2", options.solve, "Also check by solving; -c2 for short");
  auto* sides =
      app.add_option("--nrhs", options.right_hand_sides,
                     routine.only_factors ? "Right-hand sides for -c2" : "Right-hand sides (1)");
  auto* batch = app.add_option("--batch", options.batch, "The number of members (300)");
  declare_pair(app, routine.takes.op, {"-T", "Transpose"}, {"-C", "Transpose and conjugate"});
  declare_pair(app, routine.takes.side, {"--left", "From the left (the default); -SL for short"},
               {"--right", "From the right; -SR for short"});
  declare_pair(app, routine.takes.diag,
               {"--non-unit", "Read the diagonal (the default); -DN for short"},
               {"--unit", "Take the diagonal to be ones; -DU for short"});
  app.add_option("--tol", options.tolerance, "A ratio passes below this (30)");
  app.add_flag("-l,--lapack", options.lapack, "Also time LAPACK on the CPU");
  app.add_option("--niter", options.iterations, "Runs of each size");
  auto* device = app.add_option("--dev", options.device, "The logical device, if one is used");
  auto* devices = app.add_option("--ngpu", raw.devices, "How many devices (MAGMA_NUM_GPUS, or 1)");
  auto* pinned = app.add_flag("--pinned,!--pageable", raw.pinned, "The matrix's memory (pageable)");
  app.add_option("--align", options.alignment, "Round the leading dimension up to a multiple (32)");
  app.add_flag("--json", options.json, "Print one JSON document instead of the table");

  // Known, so that a refusal can give the cause, but left out of the help.
  if (routine.placement == Placement::device) devices->group("");
  if (routine.placement == Placement::devices) device->group("");
  if (routine.placement != Placement::host) pinned->group("");
  if (!routine.takes.batch) batch->group("");
  if (!routine.only_factors) solve->group("");
  if (!routine.only_factors && !routine.takes.right_hand_sides) sides->group("");
}

void refuse_bad_values(const CLI::App& app, const Routine& routine, const Options& options,
                       const Raw& raw) {
  if (raw.devices < 1) refuse("--ngpu must be at least 1");
  if (options.version < 1 || options.version > std::ssize(routine.versions)) {
    refuse("--version must be from 1 to ", routine.versions.size());
  }
  if (options.iterations < 1) refuse("--niter must be at least 1");
  if (options.alignment < 1) refuse("--align must be at least 1");
  if (options.right_hand_sides < 1) refuse("--nrhs must be at least 1");
  if (routine.takes.batch && options.batch < 0) refuse("--batch must be at least 0");
  if (!std::isfinite(options.tolerance) || options.tolerance <= 0)
    refuse("--tol must be a positive number");
  const double condition = options.recipe.condition;
  if (app.count("--cond") > 0 && (!std::isfinite(condition) || condition < 1)) {
    refuse("--cond must be a number of at least 1");
  }
  if (app.count("--file") > 0 && options.file.empty()) refuse("--file needs the name of a file");
}

void refuse_inapplicable(const CLI::App& app, const Routine& routine, char precision,
                         const Options& options, const Raw& raw) {
  const std::string& name = routine.versions[options.version - 1].routine;
  const char* verb = routine.only_factors ? " factors" : " takes";
  const auto tester = [&](Placement placement) {
    return tester_name(routine.factorization, precision, placement);
  };
  if (routine.placement == Placement::device && raw.devices != 1) {
    refuse("--ngpu ", raw.devices, " does not apply: ", name, " uses one device, chosen by --dev",
           routine.only_factors ? concat("; for several, run ", tester(Placement::devices), " or ",
                                         tester(Placement::host))
                                : "");
  }
  if (routine.placement == Placement::devices && options.device != 0) {
    refuse("--dev ", options.device, " does not apply: ", name,
           " starts at device 0; MAGMA_DEVICES chooses the cards");
  }
  if (routine.placement != Placement::host && app.count("--pinned") > 0) {
    refuse(
        "--pinned and --pageable do not apply: ", name, " takes a matrix in device memory",
        routine.only_factors ? concat("; for one on the host, run ", tester(Placement::host)) : "");
  }
  if (!routine.takes.batch && app.count("--batch") > 0) {
    refuse("--batch does not apply: ", name, verb, " one matrix");
  }
  if (!routine.takes_uplo() && app.count("-L") + app.count("-U") > 0) {
    refuse("-L and -U do not apply: ", name, verb, " the whole matrix");
  }
  if (!routine.takes.op && options.op != Op::none) {
    refuse("-T and -C do not apply: ", name, " has no argument trans");
  }
  if (!routine.takes.side && app.count("--left") + app.count("--right") > 0) {
    refuse("-SL and -SR do not apply: ", name, " has no argument side");
  }
  if (!routine.takes.diag && app.count("--non-unit") + app.count("--unit") > 0) {
    refuse("-DN and -DU do not apply: ", name, " has no argument diag");
  }
  if (options.solve && routine.takes.batch) {
    refuse("-c2 does not apply: the batched solvers have testers of their own");
  }
  if (options.solve && !routine.only_factors) {
    refuse("-c2 does not apply: ", name, " is not a factorization, and its own result is checked");
  }
  if (app.count("--nrhs") > 0 && !options.solve && !routine.takes.right_hand_sides) {
    refuse("--nrhs does not apply: ", name,
           routine.only_factors ? " solves nothing without -c2" : " has no argument nrhs");
  }
  if (options.solve && !options.check) refuse("-c2 contradicts --no-check");
  if (app.count("--cond") > 0 && !takes_condition(options.recipe.kind)) {
    refuse("--cond does not apply to --matrix ", raw.matrix, "; use cond, graded or badly-scaled");
  }
}

}  // namespace

std::string program_name(const Routine& routine, char precision) {
  if (routine.takes.batch) return concat("testing_", precision, routine.factorization, "_batched");
  return tester_name(routine.factorization, precision, routine.placement);
}

std::optional<Options> parse_options(const Routine& routine, char precision,
                                     std::vector<std::string> arguments) {
  Options options;
  Raw raw;
  CLI::App app(
      concat("Times and checks ", routine.prefix, precision, routine.versions[0].routine, "."),
      program_name(routine, precision));
  app.footer("Exit status: 0 passed, 1 a check failed, 2 could not run, 3 not positive definite.");
  declare(app, routine, options, raw);
  // CLI11 would read -c2 as -c -2, and takes its arguments last to first.
  for (const auto& [brief, full] : {std::pair<std::string, std::string>{"-c2", "--check2"},
                                    {"-SL", "--left"},
                                    {"-SR", "--right"},
                                    {"-DN", "--non-unit"},
                                    {"-DU", "--unit"}}) {
    std::replace(arguments.begin(), arguments.end(), brief, full);
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse(error.what(), "; --help lists the flags");
  }
  refuse_bad_values(app, routine, options, raw);

  options.uplo = app.count("-U") > 0 ? Uplo::upper : Uplo::lower;
  if (app.count("-T") > 0) options.op = Op::transpose;
  if (app.count("-C") > 0) options.op = Op::adjoint;
  if (app.count("--right") > 0) options.side = Side::right;
  if (app.count("--unit") > 0) options.diag = Diag::unit;
  options.placement = routine.placement;
  if (raw.pinned) options.memory = support::HostMemory::pinned;
  if (routine.placement == Placement::device || app.count("--ngpu") > 0) {
    options.device_count = raw.devices;
  }
  options.recipe.seed = raw.seed;
  options.recipe.positive_definite = routine.positive_definite;
  options.recipe.kind = routine.versions[options.version - 1].default_matrix;
  if (app.count("--cond") > 0) options.recipe.kind = Kind::conditioned;
  if (app.count("--matrix") > 0) options.recipe.kind = parse_kind(raw.matrix);
  refuse_inapplicable(app, routine, precision, options, raw);

  if (raw.sizes.empty() && options.file.empty()) {
    raw.sizes.emplace_back(routine.takes.batch ? "32:128:32" : "1088:4160:1024");
  }
  for (const auto& text : raw.sizes) {
    for (const Size size : parse_sizes(text, routine.takes.k)) {
      require_suitable(routine, options, size);
      options.sizes.push_back(size);
    }
  }
  return options;
}

void require_suitable(const Routine& routine, const Options& options, Size size) {
  const std::string& name = routine.versions[0].routine;
  const auto shape = concat(size.rows, " x ", size.cols);
  if (size.k && routine.largest_k != nullptr && *size.k > routine.largest_k(options, size)) {
    refuse(name, " takes a k of at most ", routine.largest_k(options, size), " at ", shape,
           ", not ", *size.k);
  }
  if (size.rows == size.cols) return;
  if (routine.square()) refuse(name, " needs a square matrix, not ", shape);
  if (routine.shape == Shape::tall && size.rows < size.cols) {
    refuse(name, " needs a square or tall matrix, not ", shape);
  }
  if (options.solve && (size.rows < size.cols || !routine.solves_tall_systems)) {
    refuse("-c2 needs a square ", routine.solves_tall_systems ? "or tall " : "", "matrix, not ",
           shape);
  }
}

}  // namespace tephra::tester
