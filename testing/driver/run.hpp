// The part of a tester that is the same for every routine.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "driver/routine.hpp"

namespace tephra::tester {

using Arguments = std::vector<std::string>;

template <Scalar T>
using TrialFactory = std::function<std::unique_ptr<Trial<T>>(const Options&, Size)>;

// Parses the arguments, then times, checks and reports every size. Returns the exit status.
template <Scalar T>
int run(const Routine& routine, const TrialFactory<T>& make_trial, const Arguments& arguments);

// The same for the precision with the given letter.
template <template <class> class RoutineTrial>
int run(const Routine& routine, char precision, const Arguments& arguments) {
  const auto run_as = [&]<Scalar T>(T) {
    const TrialFactory<T> make_trial = [](const Options& options, Size size) {
      return std::make_unique<RoutineTrial<T>>(options, size);
    };
    return run<T>(routine, make_trial, arguments);
  };
  if (precision == 's') return run_as(float{});
  if (precision == 'd') return run_as(double{});
  return precision == 'c' ? run_as(std::complex<float>{}) : run_as(std::complex<double>{});
}

}  // namespace tephra::tester
