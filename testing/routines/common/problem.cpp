#include "routines/common/problem.hpp"

#include <chrono>
#include <cmath>
#include <numeric>

#include "support/c_interface.hpp"

namespace tephra::catalogue {
namespace {

char type_of(const Operand& operand, char precision) {
  if (operand.element == Element::integer) return 'i';
  if (operand.element == Element::plain_int) return 'j';
  if (operand.element == Element::single) return real_type(precision) == precision ? 's' : 'c';
  return operand.element == Element::real ? real_type(precision) : precision;
}

Array random_array(char type, const support::Recipe& recipe, Size size) {
  return support::with_precision(
      type, [&]<Scalar T>(T) { return Array(support::generate<T>(recipe, size.rows, size.cols)); });
}

Arrays random_operands(const Call& call, const Source& source) {
  Arrays arrays;
  for (std::uint64_t index = 0; const Operand& operand : operands_of(call)) {
    const std::uint64_t seed =
        3 * source.matrix.seed + index + (index > 0 ? source.rhs_seed << 32 : 0);
    ++index;
    if (operand.read.columns == 0) continue;
    arrays[operand.name] =
        random_array(call.precision, {.seed = seed}, {operand.rows, operand.cols});
  }
  return arrays;
}

Arrays original_matrix(const Call& call, const Source& source) {
  support::Recipe recipe = source.matrix;
  recipe.positive_definite = recipe.positive_definite || call.routine().positive_definite;
  Array a;
  if (source.given) {
    a = *source.given;
  } else if (call.routine().matrix != nullptr) {
    a = call.routine().matrix(call, recipe);
  } else {
    a = random_array(call.precision, recipe, matrix_size_of(call));
  }
  if (source.edit) a = a.edited(source.edit);
  return {{"original", a}, {"A", a}};
}

void add_inputs(Values& values, const Arrays& more) {
  for (const auto& [name, array] : more) values.arrays[name] = array;
}

Values make_inputs(const Call& call, const Source& source) {
  const Routine& routine = call.routine();
  Values values{routine.role == Role::blas ? random_operands(call, source)
                                           : original_matrix(call, source)};
  if (routine.inputs != nullptr) add_inputs(values, routine.inputs(call, source, values));
  if (source.edit_inputs) source.edit_inputs(values.arrays);
  return values;
}

}  // namespace

double Verdict::worst() const {
  return std::accumulate(ratios.begin(), ratios.end(), 0.0, support::worst);
}

bool Verdict::passes(double limit) const {
  return damage.empty() && support::passes(worst(), limit);
}

Problem::Problem(const Call& call, const Layout& layout, const Inputs& inputs)
    : call_(call.rounded()), layout_(layout) {
  const Entry& entry = *call.entry;
  const std::vector<Operand> operands = operands_of(call_);
  layout_.shared_inputs = layout.shared_inputs && !operands[0].is_written();
  Layout own = layout_;
  for (const Operand& operand : operands) {
    const Parameter& parameter = *entry.find(Parameter::Kind::array, operand.name);
    const bool has_ld = entry.find(Parameter::Kind::ld, operand.name) != nullptr;
    const bool goes_with_a = operands_.empty() || (!has_ld && operand.increment == 0);
    const PlacedOperand::Form form{
        .type = type_of(operand, call.precision),
        .home = parameter.home,
        .members = call.members(),
        .devices = call.ngpu,
        .listed = parameter.listed,
        .shared = layout_.shared_inputs && goes_with_a && !operand.is_written(),
        .has_ld = has_ld,
        .is_batched = call.is_batched()};
    operands_.emplace_back(operand, form, own);
    if (has_ld) own.padding += layout.padding;  // so that one ld cannot pass for another
  }
  const Parameter* const info = entry.find(Parameter::Kind::array, "info");
  operands_.emplace_back(writes("info", info != nullptr ? call.members() : 0),
                         PlacedOperand::Form{.type = 'i',
                                             .home = info != nullptr ? info->home : Home::host,
                                             .is_batched = call.is_batched()},
                         layout_);
  generate(inputs);
}

void Problem::generate(const Inputs& inputs) {
  const Index members = call_.members();
  const auto source_of = [&](Index member) {
    Source source = inputs.first;
    source.matrix.seed += layout_.shared_inputs ? 0 : member % inputs.distinct;
    source.rhs_seed += member % inputs.distinct;
    return source;
  };
  sources_.clear();
  input_of_.resize(members);
  for (Index member = 0; member < members; ++member) {
    input_of_[member] = member % inputs.distinct;
    if (member < inputs.distinct) sources_.push_back(source_of(member));
  }
  for (const auto& [member, edit] : inputs.edits) {
    input_of_.at(member) = std::ssize(sources_);
    sources_.emplace_back(source_of(member)).edit = edit;
  }
  inputs_.clear();
  for (const Source& source : sources_) inputs_.push_back(make_inputs(call_, source));

  for (PlacedOperand& placed : operands_) {
    if (placed.operand().read.columns == 0) continue;
    std::vector<const Array*> distinct;
    distinct.reserve(inputs_.size());
    for (const Values& input : inputs_) distinct.push_back(&input.arrays.at(placed.operand().name));
    std::vector<const Array*> arrays(members);
    for (Index member = 0; member < members; ++member) arrays[member] = distinct[input_of_[member]];
    placed.set_inputs(std::move(arrays));
  }
}

void Problem::load(bool guarded) {
  for (PlacedOperand& placed : operands_) placed.load(guarded);
  returned_ = 0;
}

Places Problem::places(magma_queue_t queue) const {
  Places places{{"queue", {queue}}};
  for (const PlacedOperand& placed : operands_) places[placed.operand().name] = placed.place();
  return places;
}

std::vector<Argument> Problem::arguments(magma_queue_t queue) const {
  return call_.entry->arguments(call_, places(queue), inputs_.empty() ? Values() : inputs_[0]);
}

Codes Problem::attempt(const std::vector<Argument>& arguments) {
  const Function& function = call_.entry->in(call_.precision);
  magma_hold_errors();
  returned_ = function(arguments);
  const Index reported = magma_release_errors();
  const bool returns_code = !function.returns_nothing && !call_.routine().returns_number;
  return {returns_code ? static_cast<Index>(returned_.real()) : reported, reported};
}

void Problem::run(const std::vector<Argument>& arguments) {
  const auto [returned, reported] = attempt(arguments);
  const PlacedOperand& info = operands_.back();
  if (info.form().home == Home::host && info.place().address != nullptr) {
    const magma_int_t written = *static_cast<const magma_int_t*>(info.place().address);
    if (written != returned) {
      throw Error(Status::unknown, call_.function(), " returned ", returned, " but set info to ",
                  written);
    }
  }
  if (returned >= 0 && reported == 0) return;
  throw Error(Status::unknown, call_.name(), " failed with code ", returned, ": ",
              reported != 0 ? magma_last_error() : magma_strerror(support::narrow(returned)));
}

void Problem::fetch(magma_queue_t queue) {
  if (call_.takes("queue")) support::require_success("magma_queue_sync", magma_queue_sync(queue));
  for (std::size_t at = 0; at + 1 < operands_.size(); ++at) operands_[at].fetch();
  fetch_info();
}

void Problem::fetch_info() {
  operands_.back().fetch();
  const HostView<magma_int_t> written = operands_.back().result(0).as<magma_int_t>();
  infos_.assign(written.data(), written.data() + written.rows());
  infos_.resize(call_.members());
}

void Problem::forget_result() {
  for (PlacedOperand& placed : operands_) placed.forget_result();
}

Values Problem::result(Index member) const {
  Values values{.arrays = {}, .info = infos_.at(member), .returned = returned_};
  for (std::size_t at = 0; at + 1 < operands_.size(); ++at) {
    const PlacedOperand& placed = operands_[at];
    const Operand& operand = placed.operand();
    values.arrays[operand.name] = placed.result(member);
    if (placed.form().home != Home::device || placed.form().is_batched) continue;
    values.placed[operand.name] = {placed.form().type, placed.place().address, operand.rows,
                                   operand.cols, placed.place().ld};
  }
  return values;
}

Index Problem::first_info() const {
  const auto found = std::ranges::find_if(infos_, [](Index info) { return info != 0; });
  return found != infos_.end() ? *found : 0;
}

bool Problem::has_same_result(Index member, const Problem& other, Index other_member) const {
  bool same = infos_[member] == other.infos_[other_member];
  for (std::size_t at = 0; same && at + 1 < operands_.size(); ++at) {
    const Operand& operand = operands_[at].operand();
    if (!operand.is_written() || operand.is_scratch) continue;
    same = operands_[at].result(member) == other.operands_[at].result(other_member);
  }
  return same;
}

bool Problem::is_untouched() const {
  for (const PlacedOperand& placed : operands_) {
    // A single info is written even by a call that fails.
    if (&placed == &operands_.back() && !call_.is_batched()) break;
    for (Index member = 0; member < placed.form().members; ++member) {
      if (!placed.holds_its_input(member)) return false;
    }
    if (!placed.has_intact_guards()) return false;
  }
  return true;
}

std::string Problem::damage() const {
  for (const PlacedOperand& placed : operands_) {
    const Operand& operand = placed.operand();
    bool intact = placed.has_intact_guards();
    for (Index member = 0; intact && member < placed.form().members; ++member) {
      const bool kept = operand.kept_on_failure && infos_[member] != 0;
      intact = placed.holds_its_input(member, kept ? kNoEntries : operand.written);
    }
    if (!intact) return operand.name;
  }
  return "";
}

Verdict Problem::check() const {
  Verdict verdict;
  verdict.damage = damage();

  // The CPU's BLAS may round differently at another address, so an input can have a few outputs.
  constexpr std::size_t kMostRemembered = 16;
  std::vector<std::vector<Index>> checked(inputs_.size());
  for (Index member = 0; member < call_.members(); ++member) {
    if (infos_[member] != 0) ++verdict.failures;
    std::vector<Index>& peers = checked[input_of_[member]];
    const auto is_same = [&](Index peer) { return has_same_result(member, *this, peer); };
    if (std::any_of(peers.begin(), peers.end(), is_same)) continue;
    if (!peers.empty()) verdict.repeats_agree = false;
    if (peers.size() < kMostRemembered) peers.push_back(member);

    const double before = verdict.worst();
    const Ratios ratios = call_.routine().check(call_, input(member), result(member));
    verdict.ratios.resize(std::max(verdict.ratios.size(), ratios.size()));
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      verdict.ratios[i] = support::worst(verdict.ratios[i], ratios[i]);
    }
    if (!std::isnan(before) && verdict.worst() != before) verdict.worst_member = member;
  }
  return verdict;
}

Verdict Problem::solve(magma_queue_t queue) {
  load();
  run(queue);
  fetch(queue);
  return check();
}

std::optional<Values> Problem::run_on_cpu(Index member, double& seconds) const {
  const Routine& routine = call_.routine();
  if (routine.lapack.empty()) return std::nullopt;
  Values in = input(member);
  if (routine.lapack_inputs != nullptr) {
    add_inputs(in, routine.lapack_inputs(call_, sources_[input_of_[member]], in));
  }

  Values out;
  Places places;
  for (const Operand& operand : routine.operands(call_)) {
    if (operand.is_scratch && operand.read.columns == 0) continue;
    const char type = type_of(operand, call_.precision);
    const Index ld = std::max<Index>({operand.rows, std::abs(operand.increment), 1});
    const Array& array = out.arrays[operand.name] = Array(type, ld, operand.cols).top(operand.rows);
    if (in.arrays.contains(operand.name)) array.assign(in[operand.name]);
    places[operand.name] = {array.address(), ld};
  }
  // Enough for LAPACK's widest blocks, and their T. Pages that it does not use cost nothing.
  const Index longest = std::max({call_.m, call_.n, call_.nrhs});
  const Index lwork = std::min<Index>(65 * (longest + 64), std::numeric_limits<int>::max());
  std::vector<support::HostMatrix<Number>> work;

  for (const Entry& step : routine.lapack) {
    for (const Parameter& parameter : step.parameters) {
      if (parameter.kind != Parameter::Kind::array || !parameter.source.ends_with("work")) continue;
      work.emplace_back(lwork, 1, support::HostMemory::pageable);
      places[parameter.source] = {.address = work.back().data(), .length = lwork};
    }
    const std::vector<Argument> arguments = step.arguments(call_, places, in);
    const auto start = std::chrono::steady_clock::now();
    out.returned = step.in(call_.precision)(arguments);
    seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (routine.role == Role::blas) continue;
    out.info = support::require_success("LAPACK", static_cast<Index>(out.returned.real()));
  }
  return out;
}

}  // namespace tephra::catalogue
