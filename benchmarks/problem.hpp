// A case's pristine input, the copy that contenders overwrite, and the check of what they leave.
#pragma once

#include "machine.hpp"

namespace tephra::bench {

template <Scalar T>
class Problem {
 public:
  Problem(const Case& task, std::shared_ptr<Machine<T>> machine);

  const Case& task() const { return task_; }
  Machine<T>& machine() const { return *machine_; }
  DeviceView<const T> input() const { return input_; }
  DeviceView<T> work() const { return work_; }

  void restore();

  // |A x - (the factors) x| / (m eps |A x|) for a random x, which estimates LAPACK's ratio in the
  // Frobenius norm; for QR, the larger of that and Q's loss of orthogonality. Dividing by |A| |x|
  // would be sqrt(n) times laxer, and would pass a zero result in single precision.
  double residual(const Outputs<T>& outputs) const;

 private:
  using Vector = std::vector<T>;

  void generate();
  Vector multiply_lu(const std::vector<Index>& pivots, const Vector& x) const;
  Vector multiply_cholesky(const Vector& x) const;
  Vector multiply_r(DeviceView<const T> inverted_blocks, const Vector& x) const;

  Case task_;
  std::shared_ptr<Machine<T>> machine_;
  Buffer input_buffer_;
  Buffer work_buffer_;
  DeviceView<T> input_;
  DeviceView<T> work_;
};

}  // namespace tephra::bench
