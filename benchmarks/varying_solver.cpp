#include "varying_solver.hpp"

#include <algorithm>

#include "contenders.hpp"
#include "magma/queue.hpp"
#include "support/c_interface.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/driver_peers.hpp"
#endif

namespace tephra::bench {
namespace {

class VaryingSolver final : public Solver<double> {
 public:
  VaryingSolver(Contender contender, const Case& task) : machine_(open_machine<double>(contender)) {
    const Call& call = task.timed.front();
    const Index class_width = contender == Contender::baseline ? 8 : 1;
    std::map<Index, Index> counts;
    std::vector<Member> members;
    for (Index member = 0; member < task.members; ++member) {
      const Index order = round_up(call.order_of(member, task.n), class_width);
      members.emplace_back(order, counts[order]++);
    }
    for (const auto& [order, count] : counts)
      parts_.try_emplace(order, part_of(task, order, count), machine_);

    if (contender == Contender::tephra) {
      bind(call, members);
      return;
    }
    std::ranges::sort(members);
#ifdef MAGMA_HAVE_CUDA
    if (contender == Contender::cusolver) {
      steps_.push_back(
          grouped_gemm(counts, list("A", members), list("B", members), list("C", members)));
      return;
    }
#endif
    for (const auto& [order, part] : parts_)
      bind(part.task().timed.front(), std::ranges::equal_range(members, order, {}, &Member::first));
  }

  // An info that the timed call leaves unwritten then fails the check.
  void prepare() override {
    for (auto& [order, part] : parts_) part.restore();
    for (const DeviceView<magma_int_t> infos : infos_) {
      std::vector<magma_int_t> unwritten(infos.rows(), -1);
      machine_->copy(HostView<magma_int_t>(unwritten.data(), infos.rows()), infos);
    }
  }

  void run() override {
    for (const auto& step : steps_) step();
    // On a GPU, the machine's own synchronisation covers the queue, as it does for the peer.
    if (on_host_) queue_.sync();
  }

  Outputs<double> finish() override {
    for (const DeviceView<magma_int_t> infos : infos_) {
      std::vector<magma_int_t> written(infos.rows());
      machine_->copy(infos, HostView<magma_int_t>(written.data(), infos.rows()));
      for (const magma_int_t info : written) {
        if (info != 0) return {info};
      }
    }
    Outputs<double> outputs;
    for (auto& [order, part] : parts_)
      outputs.residual = support::worst(outputs.residual, part.residual({}));
    return outputs;
  }

 private:
  using Member = std::pair<Index, Index>;  // its order, and its number in that part
  using Kind = catalogue::Parameter::Kind;

  void bind(Call call, std::span<const Member> members) {
    call.batch = std::ssize(members);
    std::vector<magma_int_t> orders;
    for (const Member& member : members) orders.push_back(support::narrow(member.first));
    magma_int_t* const sizes = upload(orders);
    catalogue::Places places{{"queue", {queue_.get()}}};
    for (const catalogue::Parameter& parameter : call.entry->parameters) {
      const std::string& name = parameter.source;
      if (parameter.kind == Kind::size) places[name] = {sizes};
      if (parameter.kind != Kind::array) continue;
      places[name] =
          name == "info"
              ? catalogue::Place{.address = new_infos(call.batch)}
              : catalogue::Place{.address = list(name, members), .ld = call.n, .lds = sizes};
    }
    steps_.emplace_back([&function = call.entry->in(call.precision),
                         arguments = call.entry->arguments(call, places)] {
      support::require_success(function.name, static_cast<Index>(function(arguments).real()));
    });
  }

  magma_int_t* new_infos(Index count) {
    return infos_.emplace_back(upload(std::vector<magma_int_t>(count)), count).data();
  }

  void* list(const std::string& name, std::span<const Member> members) {
    std::vector<char*> addresses;
    for (const auto& [order, number] : members) {
      const Problem<double>& part = parts_.at(order);
      addresses.push_back(part.member(part.array(name), number).address());
    }
    return static_cast<void*>(upload(addresses));
  }

  template <class U>
  U* upload(std::vector<U> values) {
    const Index count = std::ssize(values);
    U* const copy = static_cast<U*>(buffers_.emplace_back(machine_->allocate(count)).get());
    machine_->copy(HostView<U>(values.data(), count), DeviceView<U>(copy, count));
    return copy;
  }

  std::shared_ptr<Machine<double>> machine_;
  std::map<Index, Problem<double>> parts_;
  std::vector<Buffer> buffers_;
  std::vector<DeviceView<magma_int_t>> infos_;
  std::vector<std::function<void()>> steps_;
  magma::Queue queue_ = magma::Queue::create();
  bool on_host_ = magma_getdevice_arch() == 0;
};

}  // namespace

std::unique_ptr<Solver<double>> make_varying_solver(Contender contender, const Case& task) {
  return std::make_unique<VaryingSolver>(contender, task);
}

}  // namespace tephra::bench
