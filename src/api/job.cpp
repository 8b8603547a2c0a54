#include "api/job.hpp"

#include "api/handles.hpp"

namespace tephra::api {

template <Scalar T>
Job<T>::Job(const char* name, Routine routine, Index first, Index cols, const Matrix& matrix,
            Panels panels)
    : matrix_(matrix) {
  const bool on_host = matrix.kind == Matrix::Kind::on_host;
  if (matrix.ngpu) devices_asked_ = require_device_count(*matrix.ngpu);
  Layout& layout = operand_.layout;
  if (routine == Routine::cholesky) {
    layout = {part_of(require_triangle({matrix.position(1), "uplo", first})), cols, cols};
  } else {
    require_at_least({matrix.position(1), "m", first}, 0);
    layout = {Part::all, first, cols};
  }
  require_at_least({matrix.position(2), "n", cols}, 0);
  const Argument ld{matrix.position(4), on_host ? "lda" : "ldda", matrix.ld};
  const bool deals_rows = matrix.kind == Matrix::Kind::dealt && layout.form == Part::lower;
  require_at_least(ld, deals_rows ? 1 : std::max<Index>(layout.rows, 1));

  Library& library = Library::get();
  overrides_ = read_overrides();
  if (panels == Panels::native) overrides_.panel = PanelKind::gpu;
  if (on_host && !matrix.ngpu) devices_asked_ = devices_for_host_matrices(name);
  problem_ = {
      routine, precision_letter<T>, layout.rows, cols, 1, on_host ? Space::host : Space::device};
  problem_.devices = narrow(std::clamp<Index>(ceil_div(cols, block_size()), 1, devices_asked_));
  layout.cyclic = {block_size(), problem_.devices};
  if (deals_rows) require_at_least(ld, layout.cyclic.count(0, layout.rows));

  const bool on_current = devices_asked_ == 1 && matrix.kind != Matrix::Kind::dealt;
  for (int index = 0; index < devices_asked_; ++index) {
    pools_.at(index) = &library.pool(on_current ? library.current() : *library.devices()[index]);
  }
}

template <Scalar T>
void Job<T>::bind() {
  const Layout& layout = operand_.layout;
  T* const data = static_cast<T*>(matrix_.data);
  if (matrix_.kind == Matrix::Kind::on_host) {
    require_on_host(device(), "A", data);
    operand_.host = {data, layout.rows, layout.cols, matrix_.ld};
    // The team waits for its own devices. The caller's work on the others may write A as well.
    await_callers_work(stays_on_cpu() ? 0 : problem_.devices);
    return;
  }
  if (matrix_.kind == Matrix::Kind::on_device) {
    require_on_device(device(), "dA", data, sizeof(T));
    operand_.parts[0] = {data, layout.rows, layout.cols, matrix_.ld};
    return;
  }
  for (int index = 0; index < problem_.devices; ++index) {
    void* part = require_part(pools_.at(index)->device(), matrix_.data, index, sizeof(T));
    const auto [rows, cols] = layout.stored_size(index);
    operand_.parts.at(index) = {static_cast<T*>(part), rows, cols, matrix_.ld};
  }
}

template <Scalar T>
bool Job<T>::stays_on_cpu() const {
  return operand_.on_host() && tephra::stays_on_cpu(problem_, overrides_);
}

template <Scalar T>
void Job<T>::await_callers_work(int first) const {
  for (int index = first; index < devices_asked_; ++index) {
    pools_.at(index)->device().default_queue().sync();
  }
}

#define TEPHRA_INSTANTIATE(T) template class Job<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::api
