#include "scaling/print.hpp"

#include <cstdio>

namespace tephra::bench {
namespace {

constexpr double kLeastShareShown = 0.005;

void print_row(const char* call, int devices, double ms, double baseline_ms, double residual) {
  std::printf("  %-6s %7d %10.3f %9.2f %9.2g", call, devices, ms, baseline_ms / ms, residual);
}

void print_breakdown(const Prediction& prediction) {
  std::printf("      idle ms by card:");
  for (const double idle : prediction.idle_ms) std::printf(" %.2f", idle);
  std::printf("\n      critical path, ms:\n");
  double others = 0;
  for (const PathPart& part : prediction.critical_path) {
    if (part.ms < kLeastShareShown * prediction.ms) {
      others += part.ms;
    } else {
      std::printf("      %10.3f  %-8s %s\n", part.ms, part.queue.c_str(), part.name.c_str());
    }
  }
  if (others > 0) std::printf("      %10.3f  the rest\n", others);
}

}  // namespace

void print_devices(const std::vector<std::string>& devices) {
  for (std::size_t index = 0; index < devices.size(); ++index) {
    std::printf("Device %zu: %s\n", index, devices[index].c_str());
  }
}

void print_measured(const Study& study) {
  std::puts(concat('\n', study.routine, ", precision ", study.precision, ", n = ", study.n,
                   ", blocks of ", study.block, ". Measured, median of ", study.repetitions, ':')
                .c_str());
  std::puts(
      "  call   devices         ms  speed-up  residual   by device: share of flops (busy ms)");
  print_row("_gpu", 1, study.gpu_ms, study.gpu_ms, study.gpu_residual);
  std::puts("");
  for (const DeviceRun& run : study.measured) {
    print_row("_mgpu", run.devices, run.ms, study.gpu_ms, run.residual);
    for (int device = 0; device < run.devices; ++device) {
      std::printf("   %.1f%% (%.2f)", 100 * run.flop_shares[device], run.busy_ms[device]);
    }
    std::puts("");
  }
  for (const std::string& note : study.notes) std::printf("  Note: %s\n", note.c_str());
}

void print_model(const Study& study, const ModelOptions& assumed) {
  const ModelRun& one_card = study.model.front();
  const double modelled_ms = one_card.prediction.ms;
  const double measured_ms = study.measured.front().ms;
  std::vector<const ModelRun*> shown;  // one card uses no link, so it appears once
  for (const ModelRun& run : study.model) {
    if (run.cards > 1 || &run == &one_card) shown.push_back(&run);
  }

  std::printf(
      "\n%s on separate cards. A model, not a measurement.\n"
      "  Assumed: the link speeds below, %g us of latency for each transfer, and one thread that\n"
      "  submits an operation in %g us and an event in %g us.\n"
      "  Calibration: _mgpu on one device takes %.3f ms in the model and %.3f ms measured "
      "(%+.1f%%).\n"
      "  cards  link GB/s   model ms   speed-up over the model's one card   over measured _gpu\n",
      study.routine.c_str(), assumed.latency_us, assumed.operation_us, assumed.event_us,
      modelled_ms, measured_ms, 100 * (modelled_ms / measured_ms - 1));
  for (const ModelRun* run : shown) {
    const double ms = run->prediction.ms;
    const std::string link = run->cards > 1 ? concat(run->link_gbs) : "-";
    std::printf("  %5d %10s %10.3f %36.2f %20.2f\n", run->cards, link.c_str(), ms, modelled_ms / ms,
                study.gpu_ms / ms);
  }
  for (const ModelRun* run : shown) {
    if (run->cards == 1) {
      std::puts("    Model of one card:");
    } else {
      std::printf("    Model of %d cards at %g GB/s:\n", run->cards, run->link_gbs);
    }
    print_breakdown(run->prediction);
  }
}

}  // namespace tephra::bench
