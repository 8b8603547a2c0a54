// The algorithms that use the schedule, below their entry points. There a test can choose the
// devices, the network and blocks so small that a small matrix takes every branch.
#pragma once

#include <ostream>
#include <vector>

#include "schedule/factorization.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::test {

// Room for what an algorithm leaves beside the matrix.
struct Results {
  explicit Results(Index diagonal) : pivots(diagonal), tau(diagonal) {}

  std::vector<double> joined() const;

  std::vector<int> pivots;
  std::vector<double> tau;
  double* blocks = nullptr;  // QR's dT, on the device
};

struct Variant {
  // A triangle takes the leading square.
  Layout layout(Index rows, Index cols, Cyclic cyclic = {}) const;

  const char* name;
  const Tuning* tuning;
  Part form;
  bool can_be_shared;
  std::unique_ptr<Factorization<double>> (*make)(DeviceGroup&, const Plan&, Results&);
  PanelKind panel = PanelKind::cpu;
};

// The first is lu_cpu.
std::vector<Variant> all_variants();

// Those that several devices can share.
std::vector<Variant> shared_variants();

// An identifier, such as lu_cpu.
std::ostream& operator<<(std::ostream& out, const Variant& variant);

// Returns info.
Index run_variant(DeviceGroup& group, const Variant& variant, const Operand<double>& a,
                  Results& results);

// A matrix on a device, with everything else that the caller of an algorithm provides.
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
