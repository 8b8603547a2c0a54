// benchmark_scaling's tables, on stdout.
#pragma once

#include "scaling/study.hpp"

namespace tephra::bench {

void print_devices(const std::vector<std::string>& devices);
void print_measured(const Study& study);
void print_model(const Study& study, const ModelOptions& assumed);

}  // namespace tephra::bench
