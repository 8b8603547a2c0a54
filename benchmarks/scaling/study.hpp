// One problem on a growing number of devices, measured and modelled. All of it needs magma_init.
#pragma once

#include "measure.hpp"
#include "scaling/options.hpp"
#include "scaling/simulator.hpp"

namespace tephra::bench {

struct DeviceRun {
  int devices = 1;
  double ms = 0;
  double residual = 0;
  std::vector<double> flop_shares;  // by device, from one further call, which was observed
  std::vector<double> busy_ms;
};

struct ModelRun {
  int cards = 1;
  double link_gbs = 0;
  Prediction prediction;
};

struct Study {
  std::string routine;
  std::string precision;
  Index n = 0;
  Index block = 0;
  int repetitions = 0;
  double gpu_ms = 0;  // of the _gpu routine
  double gpu_residual = 0;
  std::vector<DeviceRun> measured;
  std::vector<std::string> notes;  // what a reader must know about those times
  std::vector<ModelRun> model;     // from one card up, each with every link
};

// Such as "NVIDIA H200 (cuda:0)". Throws, with the cause, if there are fewer than `wanted`.
std::vector<std::string> describe_devices(std::optional<int> wanted);

Study study_scaling(const std::string& routine, int devices, const Options& options);

}  // namespace tephra::bench
