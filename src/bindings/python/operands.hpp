// Arrays from Python, and how they reach the memory that a routine of the C interface wants.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "magma/queue.hpp"

namespace tephra::python {

namespace nb = nanobind;
using magma::Index;
using magma::detail::call;
using magma::detail::call_with_info;
using magma::detail::require;

// A stack of column-major matrices has the shape (..., columns, rows).
using Input = nb::ndarray<nb::c_contig, nb::ro>;
using Output = nb::ndarray<nb::c_contig>;

enum class Space { host, device };
enum class Access { read, write, update };

// DLPack's device types. `extension` is the device memory of the host back end.
enum DeviceType { cpu = 1, cuda = 2, pinned = 3, extension = 12, managed = 13 };

inline Space space_of(int device_type) {
  return device_type == cpu || device_type == pinned ? Space::host : Space::device;
}

// Makes an array's device current for a scope. A host array uses the one that is current.
class DeviceScope {
 public:
  DeviceScope(int device_type, int device_id);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  std::optional<magma::detail::OnDevice> device_;
  int callers_card_ = -1;
};

void free_on_device(void* memory) noexcept;

// Temporary memory on the current device, for work on the null queue.
using Scratch = std::shared_ptr<void>;
Scratch scratch(std::size_t bytes);

// Copies between spaces, or within the device, and waits.
void transfer(const void* from, Space from_space, void* to, Space to_space, std::size_t bytes);

// An array's entries in the space that a routine wants: the array itself, or else a copy.
template <class T>
class Staged {
 public:
  template <class Array>
  Staged(const Array& array, Space wanted, Access access)
      : own_(static_cast<T*>(const_cast<void*>(static_cast<const void*>(array.data())))),
        data_(own_),
        size_(array.size()),
        own_space_(space_of(array.device_type())),
        wanted_(wanted) {
    require(array.dtype() == nb::dtype<T>(), "an operand has the wrong type of entries");
    if (wanted == own_space_) return;
    if (wanted == Space::host) {
      on_host_.resize(size_);
      data_ = on_host_.data();
    } else {
      on_device_ = scratch(size_ * sizeof(T));
      data_ = static_cast<T*>(on_device_.get());
    }
    if (access != Access::write) transfer(own_, own_space_, data_, wanted, size_ * sizeof(T));
  }
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  T* at(Index offset = 0) const { return data_ + offset; }

  // Waits for the routine's results, and puts them in the array.
  void store() const {
    if (data_ != own_) {
      transfer(data_, wanted_, own_, own_space_, size_ * sizeof(T));
    } else if (wanted_ == Space::device) {
      magma::Queue().sync();
    }
  }

 private:
  T* own_;
  T* data_;
  std::size_t size_;
  Space own_space_;
  Space wanted_;
  std::vector<T> on_host_;
  Scratch on_device_;
};

// The sizes of a stack that is not empty. An array with one dimension is one column.
struct Stack {
  template <class Array>
  explicit Stack(const Array& array)
      : rows(array.shape(array.ndim() - 1)),
        cols(array.ndim() > 1 ? array.shape(array.ndim() - 2) : 1),
        entries(rows * cols),
        count(static_cast<Index>(array.size()) / entries),
        stride(count > 1 ? entries : 0),
        space(space_of(array.device_type())) {}

  Index rows;
  Index cols;
  Index entries;
  Index count;
  Index stride;  // 0 for a single matrix, which then serves every member of another stack
  Space space;
};

}  // namespace tephra::python
