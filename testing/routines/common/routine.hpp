// The description of a routine. Testers, test suites and benchmarks are all derived from it.
#pragma once

#include <magma_v2.h>

#include <limits>
#include <string>
#include <vector>

#include "routines/common/entry.hpp"
#include "routines/common/operand.hpp"
#include "support/generate.hpp"
#include "support/precision.hpp"

namespace tephra::catalogue {

enum class Role {
  factorization,  // its result is the factors
  driver,         // factors a matrix and goes on to use the factors
  computation,    // any other routine of LAPACK's kind
  blas,
};

struct Size {
  Index rows = 0;
  Index cols = 0;
};

// A column of the tester's table. The errors are in units of eps.
struct Ratio {
  const char* key;  // in JSON
  const char* heading;
};

// One value for each Ratio, less any last ones that do not apply.
using Ratios = std::vector<double>;

// The ratio of a wrong info or pivot.
inline constexpr double kWrong = std::numeric_limits<double>::infinity();

// How many of the chosen devices a call reaches.
struct Usage {
  int devices = 0;
  std::string note;  // why, if the tester's header alone would mislead
};

// What the inputs of one problem, or of one member of a batch, are made from.
struct Source {
  support::Recipe matrix = {};
  std::uint64_t rhs_seed = 0;                 // of the other inputs
  std::optional<Array> given = std::nullopt;  // takes the place of the generated matrix
  Edit edit = nullptr;                        // changes the matrix, before any factorization
  std::function<void(Arrays&)> edit_inputs = nullptr;
};

// The callbacks that depend on the precision are written as templates, and wrapped in TEPHRA_TYPED.
// Each takes the rounded call of one member.
struct Routine {
  Role role = Role::computation;
  const char* factorization = nullptr;  // a driver's, by its entry point for a host matrix
  std::vector<Entry> entries = {};
  std::vector<Entry> lapack = {};  // the calls that do the same on the CPU, if there are any

  // What it takes.
  bool needs_tall_matrix = false;  // or a square one; without an m it is always square
  bool positive_definite = false;
  bool hermitian = false;                     // though perhaps not definite
  bool in_core_only = false;                  // a host matrix must fit on a device
  bool has_cpu_panels = true;                 // if it factors, so that MAGMA_PANEL matters
  bool queues_workspace = false;              // its batched form takes memory in the queue's order
  Index (*largest_k)(const Call&) = nullptr;  // where m and n limit k
  const char* uplos = "LU";
  const char* norms = "OIMF";
  const char* jobs = "NV";  // of each option whose name starts with job
  const char* complex_transposes = "NTC";
  const char* real_transposes = "NTC";
  int forms = 1;                     // of its input, such as those in which QR leaves its factors
  bool needs_positive_incx = false;  // as it otherwise does nothing
  bool returns_number = false;       // and so no error code

  // Where the options have too many combinations, the suites take only those that this accepts.
  bool (*is_worth_testing)(const Call&) = nullptr;

  // An entry point leaves out the operands that it does not name.
  std::vector<Operand> (*operands)(const Call&) = nullptr;

  // The matrix from which the inputs are made is m x n and follows the recipe, unless these two
  // say otherwise. It is the inputs "original" and "A", to which `inputs` adds, or which it
  // replaces. BLAS gets random numbers in every operand instead.
  Size (*matrix_size)(const Call&) = nullptr;
  Array (*matrix)(const Call&, const support::Recipe&) = nullptr;
  Arrays (*inputs)(const Call&, const Source&, const Values& in) = nullptr;
  Arrays (*lapack_inputs)(const Call&, const Source&,
                          const Values& in) = nullptr;  // if they differ

  // Takes m and n from a matrix that is given, where `matrix_size` is set. It may throw.
  void (*fit)(Call&, Size given) = nullptr;

  // `check` may put the result into LAPACK's form, for `solve`. That gives |b - Ax| / (m |A| |x|)
  // of nrhs systems, and only a factorization has it.
  std::vector<Ratio> (*ratios)(const Call&) = nullptr;
  Ratios (*check)(const Call&, const Values& in, const Values& out) = nullptr;
  double (*solve)(const Call&, const Values& in, const Values& out) = nullptr;
  bool solves_tall_systems = false;
  double (*test_limit)(const Call&) = nullptr;  // where the suites demand less than ratio_limit

  double (*flops)(const Call&) = nullptr;  // none: memory bounds it, and its rate is in bytes
  Usage (*usage)(const Call&) = nullptr;   // of a form for the host or several devices
};

// Runs of a tester, for run_tests.py.
struct Sweep {
  const char* groups;
  std::vector<std::string> options = {""};
  const char* precisions = "sdcz";
  const char* sizes = nullptr;  // a Shape of validation/sweeps.py; none: whatever the routine takes
};

// The programs testing_{s,d,c,z}<name>. The build finds them by the words Tester{"<name>".
struct Tester {
  // Or <real>/<complex>, or <s>/<d>/<c>/<z>. A name that is left out gives no program.
  const char* name;
  std::vector<const char*> versions;  // the entry points that --version chooses from
  std::vector<Sweep> sweeps;
};

// What a file of testing/routines gives, from its function tephra::catalogue::<file>::describe.
struct Description {
  std::vector<Routine> routines;
  std::vector<Tester> testers;
};

}  // namespace tephra::catalogue

// A callback that calls function<T> in the call's precision. There, Data<T> can stand for Values.
#define TEPHRA_TYPED(function)                                                   \
  [](const ::tephra::catalogue::Call& call, const auto&... rest) {               \
    return ::tephra::support::with_precision(                                    \
        call.precision, [&]<class T>(T) { return function<T>(call, rest...); }); \
  }
