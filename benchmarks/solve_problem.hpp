// A solver's inputs, the array that it overwrites, and the check of what it leaves there.
#pragma once

#include "problem.hpp"

namespace tephra::bench {

class SolveProblem {
 public:
  SolveProblem(const Case& task, std::shared_ptr<Machine<double>> machine);

  const Case& task() const { return matrix_.task(); }
  Machine<double>& machine() const { return matrix_.machine(); }
  Problem<double>& matrix() { return matrix_; }

  // Where A is factored, by the timed call or once before.
  DeviceView<double> factors() const { return matrix_.work(); }

  // X, which restore() fills with what the routine takes in its place: B, A or the factors.
  DeviceView<double> result() const { return result_; }

  void restore();

  // A backward error of X v for a random v, in units of n eps. It costs a few products with
  // vectors.
  double residual(const Outputs<double>& outputs) const;

 private:
  using Vector = std::vector<double>;
  using In = DeviceView<const double>;

  Vector times(In a, const Vector& x) const { return machine().multiply(Op::none, a, x); }
  Vector a_transposed_times(const Vector& x) const;
  Vector r_times(Op op, const Vector& x) const;
  Vector inverse_times(const Vector& x) const;
  double inverse_residual(const Vector& v) const;

  Problem<double> matrix_;
  Buffer right_sides_buffer_;
  Buffer result_buffer_;
  DeviceView<double> result_;
  In start_;
  double norm_of_a_ = 0;  // the root mean square of its singular values, estimated
};

}  // namespace tephra::bench
