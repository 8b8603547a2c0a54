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
  layout_.shared_inputs = layout.shared_inputs && !operands_of(call_)[0].is_written();
  if (entry.varies()) kinds_ = std::clamp<Index>(call.members(), 1, inputs.distinct);
  for (Index kind = 0; kind < kinds_; ++kind) {
    place_operands(call_.member(kind), ceil_div(call.members() - kind, kinds_));
  }
  operands_each_ = operands_.size() / kinds_;
  if (entry.varies()) place_lists();
  const Parameter* const info = entry.find(Parameter::Kind::array, "info");
  const Home home = info != nullptr ? info->home : Home::host;
  const bool of_each = home == Home::device;
  operands_.emplace_back(writes("info", of_each ? call.members() : Index{info != nullptr}),
                         PlacedOperand::Form{.type = 'i', .home = home, .is_batched = of_each},
                         layout_);
  generate(inputs);
}

void Problem::place_operands(const Call& call, Index members) {
  Layout own = layout_;
  for (bool is_first = true; const Operand& operand : operands_of(call)) {
    const Parameter& parameter = *call.entry->find(Parameter::Kind::array, operand.name);
    const bool has_ld = call.entry->find(Parameter::Kind::ld, operand.name) != nullptr;
    const bool goes_with_a = std::exchange(is_first, false) || (!has_ld && operand.increment == 0);
    const PlacedOperand::Form form{
        .type = type_of(operand, call.precision),
        .home = parameter.home,
        .members = members,
        .devices = call.ngpu,
        .listed = parameter.listed,
        .shared = layout_.shared_inputs && goes_with_a && !operand.is_written(),
        .has_ld = has_ld,
        .is_batched = call.is_batched()};
    operands_.emplace_back(operand, form, own);
    if (has_ld) own.padding += layout_.padding;  // so that one ld cannot pass for another
  }
}

// They are operands too, so that a write in or after one is noticed.
void Problem::place_lists() {
  const Index members = call_.members();
  std::vector<std::vector<Argument>> of_kinds;
  for (Index kind = 0; kind < kinds_; ++kind) {
    Places places;
    for (std::size_t at = 0; at < operands_each_; ++at) {
      places[placed(kind, at).operand().name] = placed(kind, at).place();
    }
    of_kinds.push_back(call_.entry->arguments(call(kind), places));
  }
  for (std::size_t at = 0; at < call_.entry->parameters.size(); ++at) {
    const Parameter& parameter = call_.entry->parameters[at];
    if (!parameter.listed) continue;
    const bool has_addresses = parameter.kind == Parameter::Kind::array;
    const Array& list = lists_[parameter.name] = Array(has_addresses ? 'd' : 'i', members, 1);
    std::size_t operand = 0;
    while (has_addresses && placed(0, operand).operand().name != parameter.source) ++operand;
    for (Index member = 0; member < members; ++member) {
      if (has_addresses) {
        list.as<char*>()(member) = placed(member, operand).listed_address(member / kinds_);
      } else {
        list.as<magma_int_t>()(member) = support::narrow(of_kinds[member % kinds_][at].integer);
      }
    }
    const PlacedOperand::Form form{.type = list.type(), .home = Home::device, .is_batched = true};
    operands_.emplace_back(reads(parameter.name.c_str(), members), form, layout_)
        .set_inputs({&list});
  }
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
  inputs_.clear();
  const auto add = [&](const Source& source, Index member) {
    sources_.push_back(source);
    inputs_.push_back(make_inputs(call(member), source));
  };
  input_of_.resize(members);
  for (Index member = 0; member < members; ++member) {
    input_of_[member] = member % inputs.distinct;
    if (member < inputs.distinct) add(source_of(member), member);
  }
  for (const auto& [member, edit] : inputs.edits) {
    input_of_.at(member) = std::ssize(sources_);
    Source edited = source_of(member);
    edited.edit = edit;
    add(edited, member);
  }

  for (std::size_t at = 0; at < kinds_ * operands_each_; ++at) {
    PlacedOperand& placed = operands_[at];
    if (placed.operand().read.columns == 0) continue;
    std::vector<const Array*> distinct(inputs_.size());
    std::vector<const Array*> arrays;
    for (auto member = static_cast<Index>(at / operands_each_); member < members;
         member += kinds_) {
      const Array*& array = distinct[input_of_[member]];
      if (array == nullptr) array = &input(member).arrays.at(placed.operand().name);
      arrays.push_back(array);
    }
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
  for (const Parameter& parameter : call_.entry->parameters) {
    if (!lists_.contains(parameter.name)) continue;
    Place& place = places[parameter.source];
    (parameter.kind == Parameter::Kind::ld ? place.lds : place.address) =
        places[parameter.name].address;
  }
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
  infos_.resize(std::max(call_.members(), written.rows()));
}

void Problem::forget_result() {
  for (PlacedOperand& placed : operands_) placed.forget_result();
}

Values Problem::result(Index member) const {
  Values values{.arrays = {}, .info = infos_.at(member), .returned = returned_};
  for (std::size_t at = 0; at < operands_each_; ++at) {
    const PlacedOperand& placed = this->placed(member, at);
    const Operand& operand = placed.operand();
    values.arrays[operand.name] = placed.result(member / kinds_);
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
  for (std::size_t at = 0; same && at < operands_each_; ++at) {
    const Operand& operand = placed(member, at).operand();
    if (!operand.is_written() || operand.is_scratch) continue;
    same = placed(member, at).result(member / kinds_) ==
           other.placed(other_member, at).result(other_member / other.kinds_);
  }
  return same;
}

bool Problem::is_untouched() const {
  for (const PlacedOperand& placed : operands_) {
    // A single info is written even by a call that fails.
    if (&placed == &operands_.back() && !placed.form().is_batched) break;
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
    const Ratios ratios = call_.routine().check(call(member), input(member), result(member));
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
  const Call own = call(member);
  Values in = input(member);
  if (routine.lapack_inputs != nullptr) {
    add_inputs(in, routine.lapack_inputs(own, sources_[input_of_[member]], in));
  }

  Values out;
  Places places;
  for (const Operand& operand : routine.operands(own)) {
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
    const std::vector<Argument> arguments = step.arguments(own, places, in);
    const auto start = std::chrono::steady_clock::now();
    out.returned = step.in(call_.precision)(arguments);
    seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (routine.role == Role::blas) continue;
    out.info = support::require_success("LAPACK", static_cast<Index>(out.returned.real()));
  }
  return out;
}

}  // namespace tephra::catalogue
