// A matrix of a routine, in the place where that routine takes it.
#pragma once

#include <utility>
#include <variant>

#include "driver/routine.hpp"

namespace tephra::tester {

template <Scalar T>
class Operand {
 public:
  Operand(const Options& options, Size size, const support::Distribution& distribution = {});

  void write(HostView<const T> a) const;
  void read(HostView<T> a) const;

  // Returns info.
  Index factor(Trial<T>& trial, support::HostCall how) const;

  // The address and leading dimension of a matrix that is not dealt out.
  std::pair<T*, Index> array() const;

  // The matrix, if it is on one device, and otherwise an empty view.
  DeviceView<T> on_device() const;

 private:
  using Storage =
      std::variant<support::DeviceMatrix<T>, support::DistributedMatrix<T>, support::HostMatrix<T>>;

  static Storage allocate(const Options& options, Size size, support::Distribution distribution);

  Storage storage_;
};

}  // namespace tephra::tester
