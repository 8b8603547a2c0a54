// Matrices in memory that comes from the public C interface. All need magma_init.
#pragma once

#include <magma_types.h>

#include <memory>
#include <vector>

#include "core/view.hpp"

namespace tephra::support {

// Throws if `code`, which `operation` returned, is negative.
Index require_success(const char* operation, Index code);

// Makes a device current for a scope. A negative one changes nothing.
class CurrentDevice {
 public:
  explicit CurrentDevice(int device);
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

 private:
  magma_device_t before_ = -1;
};

// Uninitialized, on the current device.
template <Scalar T>
class DeviceMatrix : public DeviceView<T> {
 public:
  DeviceMatrix(Index rows, Index cols, Index row_alignment = 1);

 private:
  std::shared_ptr<void> storage_;
};

template <Scalar T>
void upload(HostView<const T> from, DeviceView<T> to);

template <Scalar T>
void download(DeviceView<const T> from, HostView<T> to);

enum class HostMemory { pageable, pinned };

// Uninitialized. ld is max(rows, 1) + padding.
template <Scalar T>
class HostMatrix : public HostView<T> {
 public:
  HostMatrix(Index rows, Index cols, HostMemory memory, Index padding = 0);

 private:
  std::shared_ptr<void> storage_;
};

enum class Blocks { columns, rows };

// Block j, of nb columns or rows, is on device j mod devices.
struct Distribution {
  int devices = 1;
  Index nb = 1;
  Blocks blocks = Blocks::columns;
  Index padding = 0;    // is added to the least ld,
  Index alignment = 1;  // which is then rounded up to a multiple of this
};

// Uninitialized, on devices 0 to devices - 1. A part has ld times its columns elements, and is null
// if it is empty. No member changes the current device.
template <Scalar T>
class DistributedMatrix {
 public:
  DistributedMatrix(Index rows, Index cols, const Distribution& distribution);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index ld() const { return parts_.front().ld(); }
  int devices() const { return distribution_.devices; }
  DeviceView<T> part(int device) const { return parts_.at(device); }

  // Through the block-cyclic copy routines.
  void upload(HostView<const T> from) const;
  void download(HostView<T> to) const;

 private:
  Index rows_;
  Index cols_;
  Distribution distribution_;
  std::vector<DeviceView<T>> parts_;
  std::vector<std::shared_ptr<void>> storage_;
};

}  // namespace tephra::support
