#include "support/storage.hpp"

#include <algorithm>

#include "core/cyclic.hpp"
#include "support/c_interface.hpp"

namespace tephra::support {
namespace {

template <Scalar T, class Allocate, class Free>
std::shared_ptr<void> allocate(const char* name, Allocate routine, Free free, Index elements) {
  void* data = nullptr;
  require_success(name, routine(&data, sizeof(T) * elements));
  return {data, free};
}

// One for each of the first `devices` devices.
class Queues {
 public:
  explicit Queues(int devices) : handles_(devices) {
    for (int device = 0; device < devices; ++device) {
      const CurrentDevice current(device);
      require_success("magma_queue_create", magma_queue_create(device, &handles_[device]));
      owners_.emplace_back(handles_[device],
                           [](magma_queue_t queue) { magma_queue_destroy(queue); });
    }
  }

  magma_queue_t* data() { return handles_.data(); }

 private:
  std::vector<magma_queue_t> handles_;
  std::vector<std::shared_ptr<void>> owners_;
};

}  // namespace

Index require_success(const char* operation, Index code) {
  if (code >= 0) return code;
  throw Error(Status::unknown, operation, " failed with code ", code, ": ",
              magma_strerror(static_cast<magma_int_t>(code)));
}

CurrentDevice::CurrentDevice(int device) {
  if (device < 0) return;
  require_success("magma_getdevice", magma_getdevice(&before_));
  require_success("magma_setdevice", magma_setdevice(device));
}

CurrentDevice::~CurrentDevice() {
  if (before_ >= 0) magma_setdevice(before_);
}

template <Scalar T>
DeviceMatrix<T>::DeviceMatrix(Index rows, Index cols, Index row_alignment) {
  const Index ld = round_up(std::max<Index>(rows, 1), row_alignment);
  storage_ = allocate<T>("magma_malloc", magma_malloc, magma_free, ld * cols);
  DeviceView<T>::operator=({static_cast<T*>(storage_.get()), rows, cols, ld});
}

template <Scalar T>
void upload(HostView<const T> from, DeviceView<T> to) {
  require_success("magma_setmatrix",
                  magma_setmatrix(narrow(to.rows()), narrow(to.cols()), sizeof(T), from.data(),
                                  narrow(from.ld()), to.data(), narrow(to.ld()), nullptr));
}

template <Scalar T>
void download(DeviceView<const T> from, HostView<T> to) {
  require_success("magma_getmatrix",
                  magma_getmatrix(narrow(to.rows()), narrow(to.cols()), sizeof(T), from.data(),
                                  narrow(from.ld()), to.data(), narrow(to.ld()), nullptr));
}

template <Scalar T>
HostMatrix<T>::HostMatrix(Index rows, Index cols, HostMemory memory, Index padding) {
  const Index ld = std::max<Index>(rows, 1) + padding;
  storage_ =
      memory == HostMemory::pinned
          ? allocate<T>("magma_malloc_pinned", magma_malloc_pinned, magma_free_pinned, ld * cols)
          : allocate<T>("magma_malloc_cpu", magma_malloc_cpu, magma_free_cpu, ld * cols);
  HostView<T>::operator=({static_cast<T*>(storage_.get()), rows, cols, ld});
}

template <Scalar T>
DistributedMatrix<T>::DistributedMatrix(Index rows, Index cols, const Distribution& distribution)
    : rows_(rows), cols_(cols), distribution_(distribution) {
  const Cyclic cyclic{distribution.nb, distribution.devices};
  const bool by_rows = distribution.blocks == Blocks::rows;
  const Index least_ld = std::max<Index>(by_rows ? cyclic.count(0, rows) : rows, 1);
  const Index ld = round_up(least_ld + distribution.padding, distribution.alignment);
  for (int device = 0; device < devices(); ++device) {
    const Index part_rows = by_rows ? cyclic.count(device, rows) : rows;
    const Index part_cols = by_rows ? cols : cyclic.count(device, cols);
    auto& storage = storage_.emplace_back();
    if (part_rows > 0 && part_cols > 0) {
      const CurrentDevice current(device);
      storage = allocate<T>("magma_malloc", magma_malloc, magma_free, ld * part_cols);
    }
    parts_.emplace_back(static_cast<T*>(storage.get()), part_rows, part_cols, ld);
  }
}

template <Scalar T>
void DistributedMatrix<T>::upload(HostView<const T> from) const {
  const auto routine = distribution_.blocks == Blocks::rows
                           ? TEPHRA_MAGMA(magma_, setmatrix_1D_row_bcyclic)
                           : TEPHRA_MAGMA(magma_, setmatrix_1D_col_bcyclic);
  require_success(
      "setmatrix_1D_bcyclic",
      routine(devices(), narrow(rows_), narrow(cols_), narrow(distribution_.nb), to_c(from.data()),
              narrow(from.ld()), parts_to_c(*this).data(), narrow(ld()), Queues(devices()).data()));
}

template <Scalar T>
void DistributedMatrix<T>::download(HostView<T> to) const {
  const auto routine = distribution_.blocks == Blocks::rows
                           ? TEPHRA_MAGMA(magma_, getmatrix_1D_row_bcyclic)
                           : TEPHRA_MAGMA(magma_, getmatrix_1D_col_bcyclic);
  require_success("getmatrix_1D_bcyclic",
                  routine(devices(), narrow(rows_), narrow(cols_), narrow(distribution_.nb),
                          parts_to_c(*this).data(), narrow(ld()), to_c(to.data()), narrow(to.ld()),
                          Queues(devices()).data()));
}

#define TEPHRA_INSTANTIATE(T)                                  \
  template class DeviceMatrix<T>;                              \
  template class HostMatrix<T>;                                \
  template void upload<T>(HostView<const T>, DeviceView<T>);   \
  template void download<T>(DeviceView<const T>, HostView<T>); \
  template class DistributedMatrix<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
