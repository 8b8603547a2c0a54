#include "tester/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>
#include <cmath>
#include <iostream>
#include <limits>

#include "core/error.hpp"
#include "tester/sizes.hpp"
#include "tester/subset_flags.hpp"

namespace tephra::tester {
namespace {

using support::Kind;

template <class... Pieces>
[[noreturn]] void refuse_flags(const Pieces&... cause) {
  throw Error(Status::illegal_value, cause...);
}

// An option that is a letter, and MAGMA's short flags for it.
struct LetterFlag {
  const char* option;
  const char* meaning;
  const char* short_flags;
};

constexpr std::array<LetterFlag, 12> kLetterFlags{{
    {"side", "-SL or -SR for short", "-SL and -SR"},
    {"uplo", "-L or -U for short, and -F for the full matrix", "-L and -U"},
    {"trans", "-T or -C for short", "-T and -C"},
    {"transB", "or both at once, as in -NT", nullptr},
    {"diag", "-DN or -DU for short", "-DN and -DU"},
    {"norm", "one (also 1), infinity, max or Frobenius", nullptr},
    {"itype", "Ax = wBx, ABx = wx or BAx = wx", nullptr},
    {"jobz", "which vectors, if any; -JN, -JV and so on for short", "-JN and -JV"},
    {"jobu", "which left vectors, if any; -UN, -US and so on for short", nullptr},
    {"jobvt", "which right vectors, if any; also --jobv, or -VN, -VS and so on", nullptr},
    {"jobvl", "whether to find left eigenvectors; -LN or -LV for short", "-LN and -LV"},
    {"jobvr", "whether to find right eigenvectors; -RN or -RV for short", "-RN and -RV"},
}};

// CLI11 would read -NT as two flags, and -c2 as -c -2. It takes its words last to first.
std::vector<std::string> spelled_out(const std::vector<std::string>& words, const Call& call) {
  static const std::map<std::string, std::string> kLongForms{
      {"-c2", "--check2"}, {"-L", "--uplo=L"},      {"-U", "--uplo=U"},  {"-F", "--uplo=F"},
      {"-T", "--trans=T"}, {"-C", "--trans=C"},     {"-SL", "--side=L"}, {"--left", "--side=L"},
      {"-SR", "--side=R"}, {"--right", "--side=R"}, {"-DN", "--diag=N"}, {"--non-unit", "--diag=N"},
      {"-DU", "--diag=U"}, {"--unit", "--diag=U"}};
  const std::map<std::string, std::string> jobs{{"-J", "--jobz="},
                                                {"-U", "--jobu="},
                                                {"-V", "--jobvt="},
                                                {"-L", "--jobvl="},
                                                {"-R", "--jobvr="}};
  std::vector<std::string> result;
  for (const std::string& word : words) {
    if (word.size() == 3 && word[0] == '-' && word.find_first_not_of("NTC", 1) == word.npos) {
      result.insert(result.end(), {concat("--trans=", word[1]), concat("--transB=", word[2])});
    } else if (word.size() == 3 && jobs.contains(word.substr(0, 2))) {
      result.push_back(jobs.at(word.substr(0, 2)) + word[2]);
    } else {
      result.push_back(kLongForms.contains(word) ? kLongForms.at(word) : word);
    }
    // MAGMA's testers have these two names, and take the first for a single job too.
    const std::string flag = result.back().substr(0, result.back().find('='));
    if (flag == "--jobv") result.back().replace(0, flag.size(), "--jobvt");
    if (flag == "--jobu" && call.takes("jobz")) result.back().replace(0, flag.size(), "--jobz");
  }
  std::reverse(result.begin(), result.end());
  return result;
}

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
  refuse_flags("--matrix ", name, ": the kinds are ", kind_names());
}

Call sized(const Options& options, Dimensions size) {
  Call call = options.call;
  const catalogue::Routine& routine = call.routine();
  const std::string shape = concat(size.m, " x ", size.n);
  call.m = size.m;
  call.n = size.n;
  if (is_blas(call)) {
    call.k = size.k.value_or(size.n);
    if (call.takes("m")) return call;
    if (!call.takes("k") && size.m != size.n) {
      refuse_flags(call.name(), " has the one dimension n, not ", shape);
    }
    call.m = call.n = size.k ? size.n : size.m;
    return call;
  }

  if (call.indices && call.indices->end > size.n) {
    refuse_flags("--irange ends at ", call.indices->end, ", but the order is ", size.n);
  }
  call.k = size.k.value_or(std::min(size.m, size.n));
  if (routine.largest_k != nullptr && size.k && call.k > routine.largest_k(call)) {
    refuse_flags(call.name(), " takes a k of at most ", routine.largest_k(call), " at ", shape,
                 ", not ", call.k);
  }
  if (size.m == size.n) return call;
  if (!call.takes("m")) refuse_flags(call.name(), " needs a square matrix, not ", shape);
  if (routine.needs_tall_matrix && size.m < size.n) {
    refuse_flags(call.name(), " needs a square or tall matrix, not ", shape);
  }
  if (options.solve && (size.m < size.n || !routine.solves_tall_systems)) {
    refuse_flags("-c2 needs a square ", routine.solves_tall_systems ? "or tall " : "",
                 "matrix, not ", shape);
  }
  return call;
}

// Every flag is known to every tester, so that a refusal can give the cause. The help shows those
// that apply.
class Parser {
 public:
  explicit Parser(const Program& program) : program_(program), call_(options_.call) {
    call_ = catalogue::call_of(*program.versions.front(), program.precision);
    call_.batch = 300;
    if (!is_blas(call_)) call_.alpha = 1;
    app_.name(program.name());
    app_.description(concat("Times and checks ", call_.function(), "."));
    app_.footer(concat("Exit status: 0 passed, 1 a check failed, 2 could not run",
                       is_blas(call_) ? "." : ", 3 not positive definite."));
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    declare_inputs();
    declare_arguments();
    subset_.declare(app_, program);
    declare_runs();
  }

  std::optional<Options> parse(const std::vector<std::string>& words) {
    try {
      app_.parse(spelled_out(words, call_));
    } catch (const CLI::CallForHelp&) {
      std::cout << app_.help();
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      refuse_flags(error.what(), "; --help lists the flags");
    }
    refuse_bad_values();
    call_.entry = program_.versions[version_ - 1];
    options_.recipe.seed = seed_;
    options_.recipe.kind = catalogue::default_kind(*call_.entry);
    if (given("--cond")) options_.recipe.kind = Kind::conditioned;
    if (given("--matrix")) options_.recipe.kind = parse_kind(matrix_);
    if (home() == Home::device || given("--ngpu")) options_.device_count = devices_;
    refuse_other_placements();
    refuse_other_arguments();
    for (const LetterFlag& flag : kLetterFlags) take_letter(flag);
    subset_.apply(call_);
    call_ = call_.rounded();

    if (sizes_.empty() && options_.file.empty()) sizes_.emplace_back(default_sizes());
    for (const std::string& text : sizes_) {
      for (const Dimensions size : parse_sizes(text, call_.takes("k"))) {
        options_.calls.push_back(sized(options_, size));
      }
    }
    return options_;
  }

 private:
  Home home() const { return call_.entry->home(); }
  bool given(const std::string& flag) const { return app_.count(flag) > 0; }

  static CLI::Option* shown_if(bool applies, CLI::Option* option) {
    return applies ? option : option->group("");
  }

  const char* default_sizes() const {
    if (call_.is_batched()) return "32:128:32";
    return is_blas(call_) && !call_.takes("A") ? "1000000:4000000:1000000" : "1088:4160:1024";
  }

  void declare_inputs() {
    const auto for_matrices = [&](CLI::Option* option) {
      return shown_if(!is_blas(call_), option);
    };
    auto* file = for_matrices(
        app_.add_option("--file", options_.file, "Take the matrix from this Matrix Market file"));
    const bool has_m = call_.takes("m");
    const char* sizes = call_.takes("k") ? (has_m ? "m[,n[,k]]" : "n[,k]") : has_m ? "m[,n]" : "n";
    app_.add_option("-n,-N,--range", sizes_,
                    concat(sizes, ", each a number or start:end:step; repeatable"))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->excludes(file);
    for_matrices(app_.add_option("--matrix", matrix_, kind_names()))->excludes(file);
    for_matrices(
        app_.add_option("--cond", options_.recipe.condition,
                        "The condition number of cond, or the spread of graded and badly-scaled"))
        ->excludes(file);
    app_.add_option("--seed", seed_, "Selects the generated input")->excludes(file);
  }

  void declare_arguments() {
    std::string versions;
    for (int number = 1; const catalogue::Entry* version : program_.versions) {
      const Call call{version, program_.precision};
      versions += concat(versions.empty() ? "" : ", ", number++, ": ",
                         is_blas(call) ? call.function() : call.name());
    }
    app_.add_option("--version", version_, versions);
    for (const LetterFlag& flag : kLetterFlags) {
      const std::string_view letters = call_.letters(flag.option);
      shown_if(call_.takes(flag.option),
               app_.add_option(concat("--", flag.option), letters_[flag.option],
                               concat("One of ", letters, " (", letters[0], "): ", flag.meaning)))
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->allow_extra_args(false);
    }
    const auto of_blas = [&](const char* name, auto& value, const char* meaning) {
      shown_if(is_blas(call_) && call_.takes(name),
               app_.add_option(concat("--", name), value, meaning));
    };
    of_blas("alpha", call_.alpha, "Such as 2 or 1-2i");
    of_blas("beta", call_.beta, "Such as 2 or 1-2i");
    of_blas("incx", call_.incx, "The increment of x (1)");
    of_blas("incy", call_.incy, "The increment of y (1)");
    shown_if(
        only_factors(call_) || call_.takes("nrhs"),
        app_.add_option("--nrhs", call_.nrhs,
                        only_factors(call_) ? "Right-hand sides for -c2" : "Right-hand sides (1)"));
    shown_if(call_.takes("rcond"),
             app_.add_option("--rcond", call_.rcond,
                             "Singular values up to this share of the largest count as zero"));
    shown_if(call_.is_batched(),
             app_.add_option("--batch", call_.batch, "The number of members (300)"));
  }

  void declare_runs() {
    app_.add_flag("-c,--check,!--no-check,!--nocheck", options_.check,
                  "Check the result (the default)");
    shown_if(only_factors(call_),
             app_.add_flag("--check2", options_.solve, "Also check by solving; -c2 for short"));
    app_.add_option("--tol", options_.tolerance, "A ratio passes below this (30)");
    app_.add_flag("-l,--lapack", options_.lapack, "Also time LAPACK or BLAS on the CPU");
    app_.add_option("--niter", options_.iterations, "Runs of each size");
    app_.add_flag("--warmup,!--nowarmup", options_.warm_up,
                  "Make one untimed call at each size first (the default)");
    shown_if(home() != Home::distributed,
             app_.add_option("--dev", options_.device, "The logical device, if one is used"));
    shown_if(home() != Home::device,
             app_.add_option("--ngpu", devices_, "How many devices (MAGMA_NUM_GPUS, or 1)"));
    shown_if(home() == Home::host, app_.add_flag("--pinned,!--pageable", options_.pinned,
                                                 "The matrix's memory (pageable)"));
    app_.add_option("--align", options_.alignment,
                    "Round leading dimensions up to a multiple (32)");
    app_.add_flag("--json", options_.json, "Print one JSON document instead of the table");
  }

  void refuse_bad_values() const {
    constexpr Index kLargest = std::numeric_limits<int>::max();
    if (devices_ < 1) refuse_flags("--ngpu must be at least 1");
    if (version_ < 1 || version_ > std::ssize(program_.versions)) {
      refuse_flags("--version must be from 1 to ", program_.versions.size());
    }
    if (options_.iterations < 1) refuse_flags("--niter must be at least 1");
    if (options_.alignment < 1) refuse_flags("--align must be at least 1");
    if (call_.nrhs < 1) refuse_flags("--nrhs must be at least 1");
    if (call_.nrhs > kLargest) refuse_flags("--nrhs must be at most ", kLargest);
    if (call_.is_batched() && (call_.batch < 0 || call_.batch > kLargest)) {
      refuse_flags("--batch must be ", is_blas(call_) || call_.batch > 0
                                           ? concat("from 0 to ", kLargest)
                                           : "at least 0");
    }
    if (!std::isfinite(options_.tolerance) || options_.tolerance <= 0) {
      refuse_flags("--tol must be a positive number");
    }
    const double condition = options_.recipe.condition;
    if (given("--cond") && (!std::isfinite(condition) || condition < 1)) {
      refuse_flags("--cond must be a number of at least 1");
    }
    if (given("--file") && options_.file.empty()) refuse_flags("--file needs the name of a file");
    if (call_.incx == 0 || call_.incy == 0) refuse_flags("--incx and --incy must not be 0");
    if (call_.incx < 0 && call_.routine().needs_positive_incx) {
      refuse_flags("--incx must be positive: otherwise this routine does nothing");
    }
  }

  void refuse_other_placements() const {
    const std::string name = call_.name();
    const std::string on_host = program_.name().substr(0, program_.name().rfind('_'));
    if (home() == Home::device && devices_ != 1) {
      refuse_flags(
          "--ngpu ", devices_, " does not apply: ", name, " uses one device, chosen by --dev",
          only_factors(call_) ? concat("; for several, run ", on_host, "_mgpu or ", on_host) : "");
    }
    if (home() == Home::distributed && options_.device != 0) {
      refuse_flags("--dev ", options_.device, " does not apply: ", name,
                   " starts at device 0; MAGMA_DEVICES chooses the cards");
    }
    if (home() != Home::host && given("--pinned")) {
      refuse_flags("--pinned and --pageable do not apply: ", name,
                   " takes a matrix in device memory",
                   only_factors(call_) ? concat("; for one on the host, run ", on_host) : "");
    }
  }

  [[noreturn]] void refuse_argument(const std::string& flag) const {
    refuse_flags(flag, " does not apply: ", program_.routine, " has no such argument");
  }

  void refuse_other_arguments() const {
    const std::string name = call_.name();
    for (const std::string flag : {"--alpha", "--beta", "--incx", "--incy"}) {
      if (!given(flag) || (is_blas(call_) && call_.takes(flag.substr(2)))) continue;
      if (!call_.takes(flag.substr(2))) refuse_argument(flag);
      refuse_flags(flag, " does not apply: the tester of ", name, " sets it to 1");
    }
    for (const char* flag : {"--file", "--matrix", "--cond"}) {
      if (given(flag) && is_blas(call_))
        refuse_flags(flag, " does not apply: BLAS gets random arrays");
    }
    if (given("--rcond") && !call_.takes("rcond")) refuse_argument("--rcond");
    if (given("--batch") && !call_.is_batched()) {
      if (is_blas(call_)) refuse_argument("--batch");
      refuse_flags("--batch does not apply: ", name, verb(), " one matrix");
    }
    if (options_.solve && call_.is_batched()) {
      refuse_flags("-c2 does not apply: the batched solvers have testers of their own");
    }
    if (options_.solve && !only_factors(call_)) {
      refuse_flags("-c2 does not apply: ", name,
                   " is not a factorization, and its own result is checked");
    }
    if (given("--nrhs") && !options_.solve && !call_.takes("nrhs")) {
      refuse_flags("--nrhs does not apply: ", name,
                   only_factors(call_) ? " solves nothing without -c2" : " has no argument nrhs");
    }
    if (options_.solve && !options_.check) refuse_flags("-c2 contradicts --no-check");
    if (given("--cond") && !takes_condition(options_.recipe.kind)) {
      refuse_flags("--cond does not apply to --matrix ", matrix_,
                   "; use cond, graded or badly-scaled");
    }
  }

  const char* verb() const { return only_factors(call_) ? " factors" : " takes"; }

  // The last of several letters counts in a tester of BLAS. The others refuse a contradiction.
  void take_letter(const LetterFlag& flag) {
    const std::string option = flag.option;
    const std::vector<std::string>& all = letters_[option];
    if (all.empty()) return;
    std::string letter = option == "norm" && all.back() == "1" ? "O" : all.back();
    if (option.starts_with("job") && letter.size() == 1) {
      letter[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(letter[0])));
    }
    if (!call_.takes(option)) {
      if (is_blas(call_) || flag.short_flags == nullptr) refuse_argument("--" + option);
      refuse_flags(
          flag.short_flags, " do not apply: ", call_.name(),
          option == "uplo" ? concat(verb(), " the whole matrix") : " has no argument " + option);
    }
    if (!is_blas(call_) && std::ranges::count(all, all.back()) < std::ssize(all)) {
      refuse_flags("--", option, " takes one letter, and each excludes the others");
    }
    // The library explains which transposes a complex routine of BLAS takes.
    const std::string_view letters = option == "trans" ? "NTC" : call_.letters(option);
    if (letter.size() != 1 || letters.find(letter) == letters.npos) {
      refuse_flags("--", option, " is ", letter, ", but must be one of the letters ", letters);
    }
    if (!is_blas(call_) && call_.letters(option).find(letter) == letters.npos) {
      if (call_.letters(option) == "N") refuse_flags(call_.name(), " takes no transpose");
      refuse_flags("-T does not apply: complex ", call_.name(),
                   " takes only the conjugate transpose, -C");
    }
    call_.set(option, letter[0]);
  }

  const Program& program_;
  CLI::App app_;
  Options options_;
  Call& call_;

  // The flags that need work before they become Options.
  std::vector<std::string> sizes_;
  std::map<std::string, std::vector<std::string>> letters_;
  SubsetFlags subset_;
  std::string matrix_;
  Index seed_ = 1;
  int version_ = 1;
  int devices_ = 1;
};

}  // namespace

std::optional<Options> parse_options(const Program& program,
                                     const std::vector<std::string>& words) {
  return Parser(program).parse(words);
}

Call call_for_matrix(const Options& options, catalogue::Size size) {
  Call call = sized(options, {size.rows, size.cols});
  if (call.routine().fit != nullptr) call.routine().fit(call, size);
  return call;
}

}  // namespace tephra::tester
