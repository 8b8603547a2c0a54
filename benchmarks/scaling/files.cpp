#include "scaling/files.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "environment.hpp"
#include "support/setting.hpp"

namespace tephra::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelOptions, cards, links_gbs, latency_us, operation_us,
                                   event_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathPart, queue, name, ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prediction, ms, critical_path, idle_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelRun, cards, link_gbs, prediction)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceRun, devices, ms, residual, flop_shares, busy_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Study, routine, precision, n, block, repetitions, gpu_ms,
                                   gpu_residual, measured, notes, model)

namespace {

// The report's package draws it, from the JSON on its standard input.
void draw_plot(const std::string& json, const Options& options) {
  const std::unique_ptr<FILE, int (*)(FILE*)> input(std::tmpfile(), std::fclose);
  if (!input || std::fputs(json.c_str(), input.get()) < 0 ||
      std::fseek(input.get(), 0, SEEK_SET) != 0) {
    throw Error(Status::unknown, "cannot write a temporary file: ", std::strerror(errno));
  }
  const char* const path = std::getenv("PYTHONPATH");
  const std::string paths =
      path != nullptr ? concat(path, ':', TEPHRA_SOURCE_DIR) : TEPHRA_SOURCE_DIR;
  const support::Setting package("PYTHONPATH", paths.c_str());
  const std::array<const char*, 5> command{options.python.c_str(), "-m",
                                           "benchmarks.report.scaling_plot",
                                           options.plot_file.c_str(), nullptr};
  posix_spawn_file_actions_t redirect{};
  posix_spawn_file_actions_init(&redirect);
  posix_spawn_file_actions_adddup2(&redirect, fileno(input.get()), STDIN_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0], &redirect, nullptr,
                                 const_cast<char* const*>(command.data()), environ);
  posix_spawn_file_actions_destroy(&redirect);
  if (error != 0)
    throw Error(Status::not_found, "cannot run ", command[0], ": ", std::strerror(error));
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw Error(Status::unknown, command[0], " did not draw ", options.plot_file,
                "; it needs matplotlib, which `make scaling` provides");
  }
}

}  // namespace

void write_files(const std::vector<std::string>& devices, const std::vector<Study>& studies,
                 const Options& options) {
  const std::time_t now = std::time(nullptr);
  nlohmann::json document{
      {"context", describe_environment()}, {"devices", devices}, {"scaling", studies}};
  document["context"]["date"] = concat(std::put_time(std::gmtime(&now), "%FT%T+00:00"));
  if (options.model) document["model_assumptions"] = *options.model;
  const std::string json = document.dump(1) + '\n';

  if (!options.json_file.empty() && !(std::ofstream(options.json_file) << json << std::flush)) {
    throw Error(Status::illegal_value, "cannot write ", options.json_file, ": ",
                std::strerror(errno));
  }
  if (!options.plot_file.empty()) draw_plot(json, options);
}

}  // namespace tephra::bench
