#include "driver/run.hpp"

#include <iostream>
#include <utility>

#include "core/error.hpp"
#include "driver/device.hpp"
#include "driver/operand.hpp"
#include "driver/report.hpp"
#include "support/matrix_market.hpp"
#include "support/setting.hpp"
#include "support/solve.hpp"

namespace tephra::tester {
namespace {

using support::Matrix;

// Cholesky reads one triangle, and would silently factor another matrix than the file's.
template <Scalar T>
void require_hermitian(const std::string& file, HostView<const T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = j; i < a.rows(); ++i) {
      if (a(i, j) == conjugate(a(j, i))) continue;
      throw Error(Status::illegal_value, file, " is not ",
                  ComplexScalar<T> ? "Hermitian" : "symmetric", ", as Cholesky needs: see entry (",
                  i + 1, ", ", j + 1, ")");
    }
  }
}

template <Scalar T>
void measure(const Routine& routine, const Options& options, int devices,
             const TrialFactory<T>& make_trial, HostView<const T> a, Report& report) {
  const Size size{a.rows(), a.cols()};
  const auto trial = make_trial(options, size);
  const Operand<T> operand(options, size, trial->distribution(devices));
  const support::HostCall how{static_cast<support::HostForm>(options.version - 1), devices};
  const auto factors =
      options.check || options.lapack ? Matrix<T>(size.rows, size.cols) : Matrix<T>();

  // The first call at a size loads kernels and grows the library's workspace.
  if (options.warm_up) {
    operand.write(a);
    operand.factor(*trial, how);
  }

  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    Row row;
    row.size = size;
    row.usage = usage_of(routine, precision_letter<T>, size, trial->distribution(devices));
    row.flops = trial->flops();
    operand.write(a);
    row.seconds = seconds_for([&] { row.info = operand.factor(*trial, how); });
    if (options.check) {
      operand.read(factors);
      row.ratios = trial->check(a, factors, row.info, operand.on_device());
    }
    if (options.solve && row.info == 0) {
      row.solve_ratio = support::solve_ratio<T>(a, options.right_hand_sides,
                                                [&](HostView<T> b) { trial->solve(factors, b); });
    }
    if (options.lapack) {
      support::copy<T>(a, factors);
      row.cpu_seconds = seconds_for([&] { trial->factor_on_cpu(factors); });
    }
    report.add(std::move(row));
  }
}

template <Scalar T>
ExitStatus run_sizes(const Routine& routine, const Experiment<T>& experiment,
                     const Options& options) {
  // Bad input is refused before a device starts.
  Matrix<T> from_file;
  if (!options.file.empty()) {
    from_file = support::read_matrix_market<T>(options.file);
    require_suitable(routine, options, {from_file.rows(), from_file.cols()});
    if (routine.positive_definite) require_hermitian<T>(options.file, from_file);
  }
  const auto require_memory = [&](int copies) {
    for (const Size size : options.sizes) {
      support::require_host_memory(size.rows, size.cols, sizeof(T), copies);
    }
  };
  const int copies = 1 + experiment.extra_copies + int{options.check || options.lapack} +
                     int{options.placement == Placement::host};
  require_memory(copies);

  const Library library;
  const std::vector<Device> devices = select_devices(options);
  const int count = static_cast<int>(devices.size());
  // For the routines that take no ngpu.
  const support::Setting gpu_count("MAGMA_NUM_GPUS", concat(count).c_str());
  if (devices.front().host && options.placement != Placement::host) require_memory(copies + 1);
  Report report(routine, precision_letter<T>, options, devices);
  if (!options.file.empty()) {
    experiment.measure(options, count, {from_file.rows(), from_file.cols()}, from_file, report);
  }
  for (const Size size : options.sizes) {
    experiment.measure(options, count, size, experiment.generate(options, size), report);
  }
  return report.finish();
}

}  // namespace

template <Scalar T>
int run(const Routine& routine, const Experiment<T>& experiment, const Arguments& arguments) {
  try {
    const auto options = parse_options(routine, precision_letter<T>, arguments);
    return static_cast<int>(options ? run_sizes(routine, experiment, *options)
                                    : ExitStatus::passed);
  } catch (const std::exception& error) {
    std::cerr << program_name(routine, precision_letter<T>) << ": " << error.what() << '\n';
    return static_cast<int>(ExitStatus::cannot_run);
  }
}

template <Scalar T>
int run(const Routine& routine, const TrialFactory<T>& make_trial, const Arguments& arguments) {
  const Experiment<T> experiment{
      [](const Options& options, Size size) {
        return support::generate<T>(options.recipe, size.rows, size.cols);
      },
      [&](const Options& options, int devices, Size, HostView<const T> a, Report& report) {
        measure<T>(routine, options, devices, make_trial, a, report);
      }};
  return run<T>(routine, experiment, arguments);
}

#define TEPHRA_INSTANTIATE(T)                                                  \
  template int run<T>(const Routine&, const Experiment<T>&, const Arguments&); \
  template int run<T>(const Routine&, const TrialFactory<T>&, const Arguments&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::tester
