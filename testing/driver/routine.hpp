// What a tester's source supplies: a description of its routine, and a Trial for each precision.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/options.hpp"

namespace tephra::tester {

struct Version {
  std::string routine;  // without "magma_" and the precision's letter
  support::Kind default_matrix = support::Kind::uniform;
};

struct Ratio {
  std::string key;  // in JSON
  std::string heading;
};

struct Routine {
  std::string name;
  std::vector<Version> versions;
  std::vector<Ratio> ratios;
  bool positive_definite = false;  // and so square, with one triangle stored
  bool solves_tall_systems = false;
};

// One matrix shape, and the results beside the matrix, such as pivots.
template <Scalar T>
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  virtual double flops() const = 0;

  // The call that is timed. Returns info.
  virtual Index factor(DeviceView<T> a) = 0;

  // LAPACK's routine. It may overwrite the results of `factor`.
  virtual void factor_on_cpu(HostView<T> a) = 0;

  // One value for each of Routine::ratios, or none where that ratio does not apply. `factors` is
  // left in LAPACK's form, and `scratch` has A's shape.
  virtual std::vector<std::optional<double>> check(HostView<const T> a, HostView<T> factors,
                                                   Index info, DeviceView<T> scratch) = 0;

  // Overwrites b with the solution, from the factors that `check` left.
  virtual void solve(HostView<const T> factors, HostView<T> b) const = 0;
};

}  // namespace tephra::tester
