// Tephra's and LAPACK's side of every case: the catalogue's entry points, with their arguments laid
// out beforehand, so that only the routines are timed.
#pragma once

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "magma/queue.hpp"
#include "solver.hpp"

namespace tephra::bench {

template <Scalar T>
class CatalogueSolver : public Solver<T> {
 public:
  // `on_cpu` takes LAPACK's calls in place of Tephra's.
  CatalogueSolver(Problem<T>& problem, const std::vector<Call>& timed, bool on_cpu)
      : problem_(problem), on_cpu_(on_cpu) {
    bind(problem.task().before);
    problem.start_with([&] { call_all(); });
    if (info_ != 0) throw Error(Status::unknown, "the info of an untimed call is ", info_);
    bind(timed);
  }

  // An info that the timed call leaves unwritten then fails the check.
  void prepare() override {
    if (infos_.cols() == 0) return;
    const Array unwritten('i', 1, infos_.cols());
    std::fill_n(unwritten.as<magma_int_t>().data(), unwritten.cols(), -1);
    problem_.copy(unwritten, infos_);
  }

  void run() override { call_all(); }

  Outputs<T> finish() override {
    Outputs<T> outputs{info_ != 0 ? info_ : written_info_, inverted_blocks_};
    const Array infos = infos_.cols() > 0 ? problem_.download(infos_) : Array();
    for (Index i = 0; i < infos.cols() && outputs.info == 0; ++i) {
      outputs.info = infos.as<magma_int_t>()(0, i);
    }
    return outputs;
  }

 protected:
  explicit CatalogueSolver(Problem<T>& problem) : problem_(problem) {}

  // `places` has the operands that are not where the problem keeps them.
  void bind(const std::vector<Call>& calls, const catalogue::Places& places = {}) {
    steps_.clear();
    for (const Call& call : calls) {
      for (const catalogue::Entry& entry :
           on_cpu_ ? std::span(call.routine().lapack) : std::span(call.entry, 1)) {
        catalogue::Places all = places;
        for (const catalogue::Parameter& parameter : entry.parameters) {
          if (!all.contains(parameter.source)) all[parameter.source] = place(call, parameter);
        }
        steps_.push_back(
            {&entry.in(call.precision), entry.arguments(call, all, problem_.numbers())});
      }
    }
    problem_.machine().synchronize();
  }

  Problem<T>& problem_;

 private:
  struct Step {
    const catalogue::Function* function;
    std::vector<catalogue::Argument> arguments;
  };

  void call_all() {
    for (const auto& [function, arguments] : steps_) {
      const auto code = static_cast<Index>((*function)(arguments).real());
      info_ = support::require_success(function->name, code);
      if (info_ != 0) return;
    }
    // On a GPU, the machine's own synchronisation covers the queue, as it does for the peer.
    if (queue_ && on_host_) queue_->sync();
  }

  void* allocate(Index bytes, catalogue::Home home) {
    if (home == catalogue::Home::host) {
      return host_arrays_.emplace_back(ceil_div(bytes, sizeof(T)), 1, support::HostMemory::pageable)
          .data();
    }
    return buffers_.emplace_back(problem_.machine().allocate(ceil_div(bytes, sizeof(T)))).get();
  }

  catalogue::Place place(const Call& call, const catalogue::Parameter& parameter) {
    const std::string& name = parameter.source;
    if (name == "queue") return {queue_.emplace(magma::Queue::create()).get()};
    if (parameter.kind != catalogue::Parameter::Kind::array) return {};
    if (name == "info") {
      if (parameter.home == catalogue::Home::host) return {&written_info_};
      void* const infos = allocate(call.members() * Index{sizeof(magma_int_t)}, parameter.home);
      infos_ = {'i', infos, 1, call.members(), 1};
      return {infos};
    }
    if (on_cpu_ && name.ends_with("work")) {
      const Index length = 200 * (std::max(call.n, call.nrhs) + 64);  // for LAPACK's widest blocks
      return {.address = allocate(length * Index{sizeof(catalogue::Number)}, parameter.home),
              .length = length};
    }
    for (const catalogue::Operand& operand : catalogue::operands_of(call)) {
      if (operand.name == name && !belongs_to_problem(operand))
        return scratch(call, operand, parameter.home);
    }
    if (!problem_.has(name)) return {};  // in this precision
    const Array& array = problem_.array(name);
    return {parameter.listed ? list_members(array) : array.address(),
            std::max<Index>(array.ld(), 1), array.ld() * array.cols() / problem_.members()};
  }

  catalogue::Place scratch(const Call& call, const catalogue::Operand& operand,
                           catalogue::Home home) {
    const Index length = operand.rows * operand.cols;
    void* const data = allocate(length * std::max<Index>(sizeof(T), sizeof(magma_int_t)), home);
    if (operand.name == "T") {
      const Index nb = operand.rows;
      const DeviceView<const T> dt(static_cast<T*>(data), nb, operand.cols, nb);
      inverted_blocks_ = dt.cols({call.n, call.n + round_up(call.n, nb) - nb});
    }
    return {.address = data, .ld = std::max<Index>(operand.rows, 1), .length = length};
  }

  void* list_members(const Array& batch) {
    std::vector<char*> members(problem_.members());
    const Index size = std::ssize(members);
    for (Index i = 0; i < size; ++i) members[i] = problem_.member(batch, i).address();
    void* const list = allocate(size * Index{sizeof(char*)}, catalogue::Home::device);
    problem_.machine().copy(HostView<char*>(members.data(), size),
                            DeviceView<char*>(static_cast<char**>(list), size));
    return list;
  }

  bool on_cpu_ = false;
  bool on_host_ = magma_getdevice_arch() == 0;
  std::vector<Buffer> buffers_;
  std::vector<support::HostMatrix<T>> host_arrays_;
  std::optional<magma::Queue> queue_;
  std::vector<Step> steps_;
  Index info_ = 0;  // as returned
  magma_int_t written_info_ = 0;
  Array infos_;  // of a batch
  DeviceView<const T> inverted_blocks_;
};

}  // namespace tephra::bench
