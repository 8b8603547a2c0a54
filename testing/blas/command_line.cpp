#include "blas/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>
#include <limits>

#include "blas/trial.hpp"
#include "core/error.hpp"
#include "driver/sizes.hpp"

namespace tephra::blas {
namespace {

template <class... Pieces>
[[noreturn]] void refuse(const Pieces&... cause) {
  throw Error(Status::illegal_value, cause...);
}

// Spells out MAGMA's flags, such as -NT, which CLI11 would read as two. It takes them last to
// first.
std::vector<std::string> spelled_out(const std::vector<std::string>& words) {
  std::vector<std::string> result;
  for (const std::string& word : words) {
    const auto is = [&](std::string_view first, std::string_view second = {}) {
      return word.size() == (second.empty() ? 2 : 3) && word[0] == '-' &&
             first.find(word[1]) != first.npos &&
             (second.empty() || second.find(word[2]) != second.npos);
    };
    const auto add = [&](const char* flag, char letter) {
      result.push_back(concat(flag, '=', letter));
    };
    if (is("NTC", "NTC")) {
      add("--trans", word[1]);
      add("--transB", word[2]);
    } else if (is("TC") || is("LUF")) {
      add(is("TC") ? "--trans" : "--uplo", word[1]);
    } else if (is("S", "LR") || is("D", "NU")) {
      add(word[1] == 'S' ? "--side" : "--diag", word[2]);
    } else {
      result.push_back(word);
    }
  }
  std::reverse(result.begin(), result.end());
  return result;
}

// Declares those options of the call that the routine takes. The others are known but hidden, so
// that a refusal can give the cause.
class CallFlags {
 public:
  CallFlags(CLI::App& app, const Description& routine, Case& call) : app_(app), routine_(routine) {
    letter("side", "LR", call.side, "or -SL, -SR");
    letter("uplo", routine.takes("full") ? "FLU" : "LU", call.uplo, "or -L, -U, and -F for F");
    letter("trans", "NTC", call.trans, "or -T, -C");
    letter("transB", "NTC", call.trans_b, "or both at once, as in -NT");
    letter("diag", "NU", call.diag, "or -DN, -DU");
    letter("norm", "OIMF", call.norm, "one (also 1), infinity, max or Frobenius");
    hide_unless_taken("alpha", app.add_option("--alpha", call.alpha, "Such as 2 or 1-2i"));
    hide_unless_taken("beta", app.add_option("--beta", call.beta, "Such as 2 or 1-2i"));
    hide_unless_taken("incx", app.add_option("--incx", call.incx, "The increment of x (1)"));
    hide_unless_taken("incy", app.add_option("--incy", call.incy, "The increment of y (1)"));
    if (routine.takes("batch")) call.batch = 300;
    hide_unless_taken("batch",
                      app.add_option("--batch", call.batch, "The number of members (300)"));
  }

 private:
  // The first letter is the default.
  template <class Option>
  void letter(const std::string& name, const std::string& letters, Option& value,
              const char* note) {
    const auto assign = [&value, name, letters](const std::string& given) {
      // LAPACK's other name for the one-norm.
      const std::string text = std::same_as<Option, Norm> && given == "1" ? "O" : given;
      if (text.size() != 1 || letters.find(text) == letters.npos) {
        refuse("--", name, " is ", text, ", but must be one of the letters ", letters);
      }
      value = static_cast<Option>(std::same_as<Option, Part> && text == "F" ? 'A' : text[0]);
    };
    assign(letters.substr(0, 1));
    hide_unless_taken(
        name, app_.add_option_function<std::string>(
                  "--" + name, assign, concat("One of ", letters, " (", letters[0], "): ", note)));
  }

  void hide_unless_taken(const std::string& name, CLI::Option* option) const {
    if (routine_.takes(name)) return;
    option->group("")->each([name, routine = routine_.name](const std::string&) {
      refuse("--", name, " does not apply: ", routine, " has no such argument");
    });
  }

  CLI::App& app_;
  const Description& routine_;
};

std::string with_commas(std::string_view letters) {
  std::string text;
  for (const char letter : letters) text += concat(text.empty() ? "" : ",", letter);
  return text;
}

Case with_size(Case call, tester::Size size) {
  const Description& routine = describe(call.routine);
  if (routine.sizes == "n" && size.rows != size.cols) {
    refuse(routine.name, " has the one dimension n, not ", size.rows, " x ", size.cols);
  }
  call.m = size.rows;
  call.n = routine.sizes == "nk" && !size.k ? size.rows : size.cols;
  call.k = size.k.value_or(size.cols);
  return call;
}

void refuse_bad_values(const Tester& tester, const tester::Options& options, const Case& call) {
  if (options.version < 1 || options.version > std::ssize(tester.versions)) {
    refuse("--version must be from 1 to ", tester.versions.size());
  }
  if (options.device_count != 1)
    refuse("--ngpu does not apply: BLAS uses one device, chosen by --dev");
  if (options.iterations < 1) refuse("--niter must be at least 1");
  if (options.alignment < 1) refuse("--align must be at least 1");
  if (!std::isfinite(options.tolerance) || options.tolerance <= 0)
    refuse("--tol must be a positive number");
  if (call.batch < 0 || call.batch > std::numeric_limits<int>::max()) {
    refuse("--batch must be from 0 to ", std::numeric_limits<int>::max());
  }
  if (call.incx == 0 || call.incy == 0) refuse("--incx and --incy must not be 0");
  if (call.incx < 0 && (call.routine == Routine::scal || call.routine == Routine::iamax)) {
    refuse("--incx must be positive: otherwise this routine does nothing");
  }
}

}  // namespace

std::optional<Request> parse_request(const Tester& tester, const std::vector<std::string>& words) {
  Request request;
  tester::Options& options = request.options;
  Case call{tester.versions.front()};
  const Description& routine = describe(call.routine);
  std::vector<std::string> sizes;
  std::string versions;
  for (std::size_t i = 0; i < tester.versions.size(); ++i) {
    versions += concat(i == 0 ? "" : ", ", i + 1, ": ",
                       function_name(tester.versions[i], tester.precision));
  }
  int devices = 1;

  CLI::App app(concat("Times and checks ", function_name(call.routine, tester.precision), "."),
               tester.program);
  app.footer("Exit status: 0 passed, 1 a check failed, 2 could not run.");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option(
         "-n,-N,--range", sizes,
         concat(with_commas(routine.sizes), ", each a number or start:end:step; repeatable"))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  const CallFlags flags(app, routine, call);
  app.add_option("--version", options.version, versions);
  app.add_option("--seed", call.seed, "Selects the generated arrays");
  app.add_flag("-c,--check,!--no-check,!--nocheck", options.check,
               "Check the result (the default)");
  app.add_flag("--warmup,!--nowarmup", options.warm_up,
               "Make one untimed call at each size first (the default)");
  app.add_option("--tol", options.tolerance, "A ratio passes below this (30)");
  app.add_flag("-l,--lapack", options.lapack, "Also time the CPU's BLAS or LAPACK");
  app.add_option("--niter", options.iterations, "Runs of each size");
  app.add_option("--dev", options.device, "The logical device");
  app.add_option("--ngpu", devices)->group("");
  app.add_option("--align", options.alignment, "Round leading dimensions up to a multiple (32)");
  app.add_flag("--json", options.json, "Print one JSON document instead of the table");
  try {
    app.parse(spelled_out(words));
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse(error.what(), "; --help lists the flags");
  }
  options.device_count = devices;
  refuse_bad_values(tester, options, call);

  call.routine = tester.versions[options.version - 1];
  call.alignment = options.alignment;
  if (sizes.empty() && routine.takes("batch")) sizes.emplace_back("32:128:32");
  if (sizes.empty())
    sizes.emplace_back(routine.sizes == "n" ? "1000000:4000000:1000000" : "1088:4160:1024");
  for (const std::string& text : sizes) {
    for (const tester::Size size : tester::parse_sizes(text, routine.sizes.ends_with('k'))) {
      request.cases.push_back(with_size(in_precision(call, tester.precision), size));
    }
  }
  return request;
}

}  // namespace tephra::blas
