#include "problem.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "probes.hpp"
#include "routines/common/problem.hpp"

namespace tephra::bench {
namespace {

// The rest of the matrix has a spectral radius near 2.3 sqrt(n) at most. A diagonal of n would also
// be definite, but would hide errors off the diagonal from the check.
double definite_diagonal(Index n) { return 4 * std::sqrt(static_cast<double>(n)); }

template <class T>
DeviceView<T> alternate_columns(DeviceView<T> a, Index first) {
  return {a.cols_from(first).data(), a.rows(), a.cols() / 2, 2 * a.ld()};
}

Array columns_of(const Array& a, Range cols) {
  return {a.type(), a.address(0, cols.begin), a.rows(), cols.size(), a.ld()};
}

Region region_of(const Array& a) {
  const Index bytes = catalogue::bytes_of(a.type());
  return {reinterpret_cast<std::byte*>(a.address()), a.rows() * bytes, a.cols(), a.ld() * bytes};
}

bool any_writes(const std::vector<Call>& calls, const std::string& name) {
  for (const Call& call : calls) {
    for (const catalogue::Operand& operand : catalogue::operands_of(call)) {
      if (operand.name == name && operand.is_written()) return true;
    }
  }
  return false;
}

}  // namespace

template <Scalar T>
Problem<T>::Problem(const Case& task, std::shared_ptr<Machine<T>> machine)
    : task_(task), machine_(std::move(machine)) {
  if (task.input == Input::varying) return;
  for (const std::vector<Call>& calls : {task.before, task.timed}) {
    for (const Call& call : calls) {
      for (const catalogue::Operand& shape : catalogue::operands_of(call)) {
        if (belongs_to_problem(shape) && !operands_.contains(shape.name)) allocate(call, shape);
      }
    }
  }
  task.input == Input::catalogue ? generate_by_catalogue() : generate_in_place();
  machine_->synchronize();
}

template <Scalar T>
void Problem<T>::allocate(const Call& call, const catalogue::Operand& shape) {
  char type = shape.element == catalogue::Element::integer ? 'i' : call.precision;
  if (shape.element == catalogue::Element::real) type = catalogue::real_type(type);
  const auto home = call.entry->find(catalogue::Parameter::Kind::array, shape.name)->home;
  const Index cols = shape.cols * members();
  const auto another = [&]() -> Array {
    if (home == catalogue::Home::host) return {type, shape.rows, cols};
    const Index bytes = shape.rows * cols * catalogue::bytes_of(type);
    buffers_.push_back(machine_->allocate(ceil_div(bytes, sizeof(T))));
    return {type, buffers_.back().get(), shape.rows, cols, shape.rows};
  };
  Operand& operand = operands_[shape.name];
  operand.written_before = any_writes(task_.before, shape.name);
  operand.written_in_time = any_writes(task_.timed, shape.name);
  operand.input = another();
  operand.start = operand.written_before ? another() : operand.input;
  operand.work = operand.written_in_time ? another() : operand.start;
}

template <Scalar T>
void Problem<T>::generate_in_place() {
  // With A's seed, B would be A's first columns. A result must not start as an earlier one.
  for (unsigned seed = 0; const char* name : {"A", "B", "C", "U", "VT", "VR", "X"}) {
    if (has(name) && !input(name).empty()) machine_->randomize(input(name), seed++);
  }
  const auto make_hermitian = [&](const char* name, bool definite) {
    machine_->copy(input(name), work(name));
    machine_->add(Op::adjoint, work(name), T{1}, work(name), input(name));
    if (!definite) return;
    machine_->set_diagonal(static_cast<Real<T>>(definite_diagonal(task_.n)), input(name));
  };
  if (task_.input == Input::definite) make_hermitian("A", true);
  if (task_.input == Input::saddle_point) {
    make_hermitian("A", false);
    // The block of the constraints becomes itself minus itself.
    const Range last{task_.n - task_.n / 3, task_.n};
    const DeviceView<T> block = work().block(last, last);
    machine_->add(Op::none, block, T{-1}, block, input().block(last, last));
  }
  if (task_.input == Input::hermitian) {
    make_hermitian("A", false);
    if (has("B")) make_hermitian("B", true);
    const Range wanted = task_.timed.front().wanted();
    for (const auto& [name, value] :
         {std::pair{"il", wanted.begin + 1}, {"iu", wanted.end}, {"vl", 0}, {"vu", 1}}) {
      const catalogue::Number number = static_cast<double>(value);
      made_.front().arrays[name] = Array::rounded('d', {&number, 1});
    }
  }
  if (task_.input == Input::parallel_columns) {
    machine_->copy(input(), work());
    // Nearly parallel neighbours make every panel ill-conditioned, however its columns are scaled.
    constexpr auto angle = static_cast<Real<T>>(1e-10);
    machine_->add(Op::none, alternate_columns(work(), 0), angle, alternate_columns(work(), 1),
                  alternate_columns(input(), 1));
  }
}

template <Scalar T>
void Problem<T>::generate_by_catalogue() {
  Call call = task_.timed.front();
  call.batch = std::min(task_.distinct, members());
  catalogue::Inputs inputs{.first = {.matrix = {.seed = 1}}, .distinct = call.batch};
  if (call.routine().positive_definite || call.takes("diag")) {
    inputs.first.edit = [](HostView<catalogue::Number> a) {
      for (Index i = 0; i < a.cols(); ++i) a(i, i) = definite_diagonal(a.cols());
    };
  }
  const catalogue::Problem distinct(call, {}, inputs);
  made_.resize(call.members());
  for (Index index = 0; index < call.members(); ++index) made_[index] = distinct.input(index);

  for (const auto& [name, operand] : operands_) {
    const Array& batch = operand.input;
    const Index width = batch.cols() / members();
    for (Index index = 0; index < call.members(); ++index) {
      // An output starts as zeros.
      const Array piece(batch.type(), batch.rows(), width);
      if (made_[index].arrays.contains(name)) piece.assign(made_[index][name]);
      copy(piece, member(batch, index));
    }
    for (Index filled = call.members() * width; filled < batch.cols(); filled *= 2) {
      const Range next = Range{0, batch.cols()}.piece(filled, filled);
      copy(columns_of(batch, {0, next.size()}), columns_of(batch, next));
    }
  }
}

template <Scalar T>
Array Problem<T>::member(const Array& batch, Index index) const {
  const Index width = batch.cols() / members();
  return columns_of(batch, {index * width, (index + 1) * width});
}

template <Scalar T>
Array Problem<T>::download(const Array& array) const {
  Array result(array.type(), array.rows(), array.cols());
  copy(array, result);
  return result;
}

template <Scalar T>
void Problem<T>::copy(const Array& from, const Array& to) const {
  if (from.address() == to.address() || from.rows() == 0) return;
  machine_->copy_region(region_of(from), region_of(to));
}

template <Scalar T>
void Problem<T>::start_with(const std::function<void()>& before) {
  for (const auto& [name, operand] : operands_) {
    if (operand.written_before) copy(operand.input, operand.work);
  }
  machine_->synchronize();
  before();
  for (const auto& [name, operand] : operands_) {
    if (operand.written_before) copy(operand.work, operand.start);
  }
}

// A goes last, so that what the copy leaves in the cache does not depend on the other operands.
template <Scalar T>
void Problem<T>::restore() {
  for (auto at = operands_.rbegin(); at != operands_.rend(); ++at) {
    copy(at->second.start, at->second.work);
  }
  machine_->synchronize();
}

template <Scalar T>
std::vector<Index> Problem<T>::sample() const {
  if (members() == 1) return {0};
  return {0, members() / 2, members() - 1};
}

template <Scalar T>
double Problem<T>::residual(const Outputs<T>& outputs) {
  if (outputs.info != 0) throw Error(Status::unknown, "info is ", outputs.info);
  if (task_.input == Input::varying) return outputs.residual;
  if (task_.input != Input::catalogue) return probe(*this, outputs);
  double worst = 0;
  for (const Index index : sample()) worst = support::worst(worst, catalogue_ratio(index));
  return worst;
}

// A check can take much longer than the call, so a result with the same bits keeps its ratio.
template <Scalar T>
double Problem<T>::catalogue_ratio(Index index) {
  catalogue::Arrays written;
  for (const auto& [name, operand] : operands_) {
    if (operand.written_in_time) written[name] = download(member(operand.work, index));
  }
  Checked& checked = checked_[index];
  if (written == checked.written) return checked.ratio;

  const Call& call = task_.timed.front();
  const auto ratio_of = [&](const catalogue::Values& in, const catalogue::Values& out) {
    const catalogue::Ratios ratios = call.routine().check(call, in, out);
    return std::accumulate(ratios.begin(), ratios.end(), 0.0, support::worst);
  };
  catalogue::Values in = made_[index % std::ssize(made_)];
  catalogue::Values out{written};
  checked = {written, ratio_of(in, out)};
  if (written.contains("invA")) {
    // A stable inversion bounds the residual on one side only, and the peer's may be the other.
    std::swap(in.arrays["original"], out.arrays["invA"]);
    checked.ratio = std::min(checked.ratio, ratio_of(in, out));
  }
  return checked.ratio;
}

#define INSTANTIATE(T) template class Problem<T>;
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
