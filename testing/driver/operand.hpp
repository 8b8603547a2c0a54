// The matrix that a routine factors, in the place where that routine takes it.
#pragma once

#include <variant>

#include "driver/routine.hpp"

namespace tephra::tester {

template <Scalar T>
class Operand {
 public:
  Operand(const Options& options, int devices, Size size, Trial<T>& trial);

  void write(HostView<const T> a) const;
  void read(HostView<T> a) const;

  // Returns info.
  Index factor() const;

  // The matrix, if it is on one device, and otherwise an empty view.
  DeviceView<T> on_device() const;

 private:
  using Storage =
      std::variant<support::DeviceMatrix<T>, support::DistributedMatrix<T>, support::HostMatrix<T>>;

  static Storage allocate(const Options& options, Size size, support::Distribution distribution);

  Trial<T>& trial_;
  support::HostCall host_call_;
  Storage storage_;
};

}  // namespace tephra::tester
