// benchmark_scaling's JSON and plot.
#pragma once

#include "scaling/study.hpp"

namespace tephra::bench {

// Writes those that the options ask for.
void write_files(const std::vector<std::string>& devices, const std::vector<Study>& studies,
                 const Options& options);

}  // namespace tephra::bench
