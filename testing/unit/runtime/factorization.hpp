// Every driver behind one call, with blocks so small that a small matrix takes every branch.
#pragma once

#include <ostream>
#include <vector>

#include "schedule/factorization.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::test {

enum class Driver { lu, lu_without_pivots, qr, qr_with_blocks, cholesky_lower, cholesky_upper };

struct Variant {
  Driver driver;
  PanelKind panel;
};

std::vector<Variant> all_variants();

// Those that several devices can share.
std::vector<Variant> shared_variants();

// An identifier, such as lu_cpu.
std::ostream& operator<<(std::ostream& out, const Variant& variant);

// Cholesky takes the leading square.
Layout layout_for(Driver driver, Index rows, Index cols, Cyclic cyclic = {});

const Tuning& tuning_of(Driver driver);

std::unique_ptr<Factorization<double>> make_driver(Driver driver, DeviceGroup& group,
                                                   const Plan& plan, HostView<int> pivots,
                                                   HostView<double> tau, double* blocks = nullptr);

// Returns info, and adds the pivots or tau to `vector`. `blocks` is for Driver::qr_with_blocks.
Index run_driver(DeviceGroup& group, Variant variant, const Operand<double>& a,
                 std::vector<double>& vector, double* blocks = nullptr);

// A matrix on a device, with everything else that the caller of a driver provides.
class TestMatrix {
 public:
  TestMatrix(Device& device, Variant variant, Index rows, Index cols);

  // Starts to copy the input to the device, on the default queue.
  void upload();

  // Returns info.
  Index run(ContextPool& pool);

  std::vector<double> download();

  static constexpr Index kWidestPanel = 32;

 private:
  Device& device_;
  Variant variant_;
  PinnedBuffer<double> input_;
  DeviceBuffer<double> matrix_;
  DeviceBuffer<double> blocks_;
};

}  // namespace tephra::test
