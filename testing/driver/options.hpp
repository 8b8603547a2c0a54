// The testers' command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "support/check.hpp"
#include "support/generate.hpp"
#include "support/storage.hpp"

namespace tephra::tester {

struct Routine;

// Where a routine takes its matrix: the _gpu, _mgpu and plain testers.
enum class Placement { device, devices, host };

struct Size {
  Index rows = 0;
  Index cols = 0;
  std::optional<Index> k = std::nullopt;
};

struct Options {
  std::vector<Size> sizes;  // empty with `file`
  std::string file;
  support::Recipe recipe;
  int version = 1;
  Uplo uplo = Uplo::lower;
  Op op = Op::none;
  Side side = Side::left;
  Diag diag = Diag::non_unit;
  Placement placement = Placement::device;
  support::HostMemory memory = support::HostMemory::pageable;
  int device = 0;
  std::optional<int> device_count;  // none: MAGMA_NUM_GPUS decides
  int alignment = 32;
  int iterations = 1;
  int right_hand_sides = 1;
  int batch = 300;
  double tolerance = support::ratio_limit;
  bool check = true;
  bool warm_up = true;
  bool solve = false;
  bool lapack = false;
  bool json = false;
};

std::string program_name(const Routine& routine, char precision);

// Gives nothing after printing the help. A flag that is wrong or does not apply is an Error.
std::optional<Options> parse_options(const Routine& routine, char precision,
                                     std::vector<std::string> arguments);

// Throws unless the routine, as the options use it, takes a matrix of this size.
void require_suitable(const Routine& routine, const Options& options, Size size);

}  // namespace tephra::tester
