#include "guarded_solver.hpp"

#include <deque>

#include "core/error.hpp"
#include "support/c_interface.hpp"

namespace tephra::bench {
namespace {

template <Scalar T>
class GuardedSolver final : public Solver<T> {
 public:
  GuardedSolver(const std::vector<Call>& calls, support::Kind kind, PeerMaker peer) {
    for (const Call& call : calls) {
      const catalogue::Inputs inputs{.first = {{kind}},
                                     .distinct = call.entry->varies() ? kVaryingMembers : 61};
      catalogue::Problem& problem = problems_.emplace_back(call, catalogue::Layout{}, inputs);
      const auto own = [&problem, arguments = problem.arguments()] { problem.run(arguments); };
      steps_.push_back(peer != nullptr ? peer(problem) : Peer{own});
    }
  }

  void prepare() override {
    for (catalogue::Problem& problem : problems_) problem.load();
    for (const Peer& step : steps_) step.prepare();
  }

  void run() override {
    for (const Peer& step : steps_) step.run();
    // On a GPU, the machine's own synchronisation covers the queue.
    if (on_host_) support::require_success("magma_queue_sync", magma_queue_sync(nullptr));
  }

  Outputs<T> finish() override {
    for (const Peer& step : steps_) step.finish();
    Outputs<T> outputs;
    for (catalogue::Problem& problem : problems_) {
      problem.fetch();
      const catalogue::Verdict verdict = problem.check();
      if (!verdict.damage.empty()) {
        throw Error(Status::unknown, "a stray write in or around ", verdict.damage);
      }
      if (outputs.info == 0) outputs.info = problem.first_info();
      outputs.residual = support::worst(outputs.residual, verdict.worst());
    }
    return outputs;
  }

  // A time means little if the refinement gave up, which a negative count shows.
  Counters counters() const override {
    if (!problems_[0].call().takes("iter")) return {};
    return {{"iter", problems_[0].result()["iter"].integers().at(0)}};
  }

 private:
  std::deque<catalogue::Problem> problems_;
  std::vector<Peer> steps_;
  bool on_host_ = magma_getdevice_arch() == 0;
};

}  // namespace

Peer lapacks_peer(const catalogue::Problem& problem) {
  const Call& call = problem.call();
  const catalogue::Entry& entry = call.routine().lapack.at(0);
  const Index length = 200 * (call.n + 64);  // for LAPACK's widest blocks
  const catalogue::Array work(call.precision, length, 2);
  catalogue::Places places = problem.places();
  places["work"] = {.address = work.address(), .length = length};
  places["rwork"] = {work.address(0, 1)};
  return {[work, info = static_cast<magma_int_t*>(places.at("info").address),
           function = entry.in(call.precision), arguments = entry.arguments(call, places)] {
    *info = static_cast<magma_int_t>(function(arguments).real());
  }};
}

template <Scalar T>
std::unique_ptr<Solver<T>> make_guarded_solver(const std::vector<Call>& calls, support::Kind kind,
                                               PeerMaker peer) {
  return std::make_unique<GuardedSolver<T>>(calls, kind, peer);
}

#define INSTANTIATE(T)                                                                 \
  template std::unique_ptr<Solver<T>> make_guarded_solver<T>(const std::vector<Call>&, \
                                                             support::Kind, PeerMaker);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)

}  // namespace tephra::bench
