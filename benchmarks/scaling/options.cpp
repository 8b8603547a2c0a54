#include "scaling/options.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <set>

#include "core/limits.hpp"

namespace tephra::bench {

std::variant<Options, int> parse_options(int argc, char** argv) {
  Options options;
  ModelOptions model;

  CLI::App app(
      "Times one problem through _gpu, then through _mgpu on 1, 2, ... of the devices that "
      "MAGMA_DEVICES provides, and checks every timed result.");
  app.add_option("routine", options.routines, "Default: all")
      ->delimiter(',')
      ->check(CLI::IsMember(options.routines));
  app.add_option("-n", options.n, "The order; default: 16384 on a GPU, 2048 on the host")
      ->check(CLI::Range(1, 1 << 20));
  app.add_option("-p,--precision", options.precision, "Default: d")
      ->check(CLI::IsMember({"s", "d", "c", "z"}));
  app.add_option("--ngpu", options.devices, "The largest number of devices; default: all")
      ->check(CLI::Range(1, kMaxDevices));
  app.add_option("--niter", options.repetitions, "Timed calls, of which the median counts")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--json", options.json_file, "Write the results to this file");
  auto* plot = app.add_option("--plot", options.plot_file, "Draw the speed-ups in this file");
  app.add_option("--python", options.python, "An interpreter that has matplotlib")
      ->capture_default_str()
      ->needs(plot);

  // CLI::Range lets it through, and the simulation would never end.
  const CLI::Validator not_nan(
      [](const std::string& text) {
        return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
      },
      "");
  auto* modelled = app.add_flag("--model")->description("Also predict separate cards");
  const auto model_option = [&](const char* name, auto& value, const char* description) {
    return app.add_option(name, value, description)->capture_default_str()->needs(modelled);
  };
  model_option("--cards", model.cards, "Numbers of cards; 1 is always among them")
      ->delimiter(',')
      ->check(CLI::Range(1, kMaxDevices));
  model_option("--link", model.links_gbs, "Assumed link speeds in GB/s")
      ->delimiter(',')
      ->check(CLI::Range(1e-3, 1e9) & not_nan);
  const CLI::Validator microseconds = CLI::Range(0.0, 1e6) & not_nan;
  model_option("--latency", model.latency_us, "Assumed microseconds to start a transfer")
      ->check(microseconds);
  model_option("--operation-cost", model.operation_us, "Assumed microseconds to submit one")
      ->check(microseconds);
  model_option("--event-cost", model.event_us, "Assumed microseconds to submit a record or a wait")
      ->check(microseconds);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  if (*modelled) {
    std::set<int> cards(model.cards.begin(), model.cards.end());
    cards.insert(1);
    model.cards.assign(cards.begin(), cards.end());
    options.model = model;
  }
  return options;
}

}  // namespace tephra::bench
