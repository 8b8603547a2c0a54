#include "tester/run.hpp"

#include <chrono>
#include <iostream>

#include "core/error.hpp"
#include "routines/common/problem.hpp"
#include "support/matrix_market.hpp"
#include "support/setting.hpp"

namespace tephra::tester {
namespace {

using catalogue::Array;

// A routine that reads one triangle would silently take another matrix than the file's.
void require_hermitian(const std::string& file, const Array& a, const Call& call) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = j; i < a.rows(); ++i) {
      if (a.at(i, j) == std::conj(a.at(j, i))) continue;
      throw Error(Status::illegal_value, file, " is not ",
                  call.is_complex() ? "Hermitian" : "symmetric", ", as ",
                  call.routine().hermitian ? call.name() : "Cholesky", " needs: see entry (", i + 1,
                  ", ", j + 1, ")");
    }
  }
}

// The copies of an operand that the host holds at once: the input, the result, the operand itself
// unless it is on a GPU, and whatever a routine's input and check need beyond a factorization's.
int copies_on_host(const Call& call, const Options& options, bool has_gpu) {
  const int placed = has_gpu && call.entry->home() != Home::host ? 0 : 1;
  if (call.is_batched()) return 1 + placed;
  int extra = call.takes("nrhs") ? 1 : 3;
  if (only_factors(call) || is_blas(call)) extra = 0;
  return 1 + int{options.check || options.lapack} + placed + extra;
}

void require_memory(const Options& options, bool has_gpu) {
  for (const Call& call : options.calls) {
    try {
      for (const catalogue::Operand& operand : catalogue::operands_of(call)) {
        const bool is_padded = call.is_batched() && operand.increment == 0 && operand.cols > 1;
        support::require_host_memory(
            is_padded ? round_up(operand.rows, options.alignment)
                      : std::max(operand.rows, std::abs(operand.increment)),
            operand.cols, catalogue::bytes_of(call.precision) * call.members(),
            operand.is_scratch ? 1 : copies_on_host(call, options, has_gpu));
      }
    } catch (const Error& error) {
      if (!call.is_batched()) throw;
      throw Error(error.status(), "with --batch ", call.batch, ", ", error.what());
    }
  }
}

// As many members as can be generated and checked in a second or two.
Index affordable_members(const Call& call) {
  Index entries = 0;
  for (const catalogue::Operand& operand : catalogue::operands_of(call)) {
    if (operand.name != "ipiv" && operand.name != "tau") entries += operand.rows * operand.cols;
  }
  return std::clamp<Index>((Index{1} << 23) / std::max<Index>(entries, 1), 2, 10000);
}

catalogue::Usage usage_of(const Call& call) {
  const auto own = call.routine().usage;
  if (call.is_batched()) return {1, ""};
  if (own != nullptr && call.entry->home() != Home::device) return own(call);
  return {call.m > 0 && call.n > 0 ? 1 : 0, ""};
}

void add_verdict(const catalogue::Problem& problem, const Options& options, Row& row) {
  const Call& call = problem.call();
  const catalogue::Verdict verdict = problem.check();
  row.ratios = verdict.ratios;
  if (is_blas(call)) row.ratios.resize(1);  // even of an empty batch
  if (!verdict.damage.empty()) {
    row.ratios = {catalogue::kWrong};
    row.usage.note = concat("a stray write in or around ", verdict.damage);
  } else if (call.is_batched() && !verdict.passes(options.tolerance)) {
    row.usage.note = concat("worst in member ", verdict.worst_member);
  }
  if (options.solve && row.info == 0) {
    row.solve_ratio = call.routine().solve(call, problem.input(), problem.result());
  }
}

std::optional<double> cpu_seconds_of(catalogue::Problem& problem) {
  if (problem.call().routine().lapack.empty()) return std::nullopt;
  problem.forget_result();
  double seconds = 0;
  for (Index member = 0; member < problem.call().members(); ++member) {
    problem.run_on_cpu(member, seconds);
  }
  return seconds;
}

std::shared_ptr<magma_queue> queue_for(const Call& call, int device) {
  if (!call.is_batched() || is_blas(call)) return nullptr;
  magma_queue_t queue = nullptr;
  support::require_success("magma_queue_create", magma_queue_create(device, &queue));
  return {queue, [](magma_queue_t own) { magma_queue_destroy(own); }};
}

void measure(const Call& call, const catalogue::Inputs& inputs, const Options& options,
             Report& report) {
  catalogue::Problem problem(call, {.row_alignment = options.alignment, .pinned = options.pinned},
                             inputs);
  const auto queue = queue_for(call, options.device);
  const std::vector<catalogue::Argument> arguments = problem.arguments(queue.get());
  const bool is_queued = call.takes("queue");

  // Iteration -1 loads kernels and grows the library's workspace.
  for (int iteration = options.warm_up ? -1 : 0; iteration < options.iterations; ++iteration) {
    problem.load(options.check && iteration >= 0);
    const auto start = std::chrono::steady_clock::now();
    problem.run(arguments);
    if (is_queued) support::require_success("magma_queue_sync", magma_queue_sync(queue.get()));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (iteration < 0) continue;

    options.check ? problem.fetch(queue.get()) : problem.fetch_info();
    Row row{.call = call,
            .usage = usage_of(call),
            .seconds = time.count(),
            .info = problem.first_info(),
            .distinct_members = std::min(inputs.distinct, call.batch)};
    if (options.check) add_verdict(problem, options, row);
    if (options.lapack) row.cpu_seconds = cpu_seconds_of(problem);
    report.add(std::move(row));
  }
}

ExitStatus run_sizes(Options options) {
  // Bad input is refused before a device starts.
  catalogue::Source source{options.recipe};
  if (!options.file.empty()) {
    const Array a = support::with_precision(options.call.precision, [&]<Scalar T>(T) {
      return Array(support::read_matrix_market<T>(options.file));
    });
    options.calls = {call_for_matrix(options, {a.rows(), a.cols()})};
    if (options.call.routine().positive_definite || options.call.routine().hermitian) {
      require_hermitian(options.file, a, options.call);
    }
    source.given = a;
  }
  require_memory(options, true);

  const Library library;
  const std::vector<Device> devices = select_devices(options);
  // For the routines that take no ngpu.
  const support::Setting gpu_count("MAGMA_NUM_GPUS", concat(devices.size()).c_str());
  require_memory(options, !devices.front().host);
  const auto report = (is_blas(options.call) ? make_blas_report : make_report)(options, devices);
  for (Call call : options.calls) {
    call.ngpu = static_cast<int>(devices.size());
    measure(call, {source, source.given ? 1 : affordable_members(call)}, options, *report);
  }
  return report->finish();
}

}  // namespace

ExitStatus run_tester(const Program& program, const std::vector<std::string>& flags) {
  try {
    const std::optional<Options> options = parse_options(program, flags);
    return options ? run_sizes(*options) : ExitStatus::passed;
  } catch (const std::exception& error) {
    std::cerr << program.name() << ": " << error.what() << '\n';
    return ExitStatus::cannot_run;
  }
}

}  // namespace tephra::tester
