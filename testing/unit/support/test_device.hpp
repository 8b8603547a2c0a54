// The device that a test runs on, and memory on it.
#pragma once

#include <memory>

#include "runtime/device.hpp"

namespace tephra::test {

// The first device that MAGMA_DEVICES selects, with the kernels that the settings ask for.
std::unique_ptr<Device> open_test_device(int index = 0);

// One such device for the whole process.
Device& test_device();

template <class T, Memory Kind>
class Buffer {
 public:
  using Matrix = View<T, Kind == Memory::device ? Space::device : Space::host>;

  Buffer(Device& device, Index rows, Index cols = 1)
      : device_(device),
        view_(static_cast<T*>(device.allocate(Kind, sizeof(T) * rows * cols)), rows, cols,
              std::max<Index>(rows, 1)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { device_.release(Kind, view_.data()); }

  Matrix view() const { return view_; }

 private:
  Device& device_;
  Matrix view_;
};

template <class T>
using DeviceBuffer = Buffer<T, Memory::device>;

template <class T>
using PinnedBuffer = Buffer<T, Memory::pinned>;

}  // namespace tephra::test
