// Where a case's matrices live: the GPU or the CPU. Inputs are made and results are checked in
// place, so only vectors ever cross the bus.
#pragma once

#include <memory>
#include <vector>

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra::bench {

using Buffer = std::shared_ptr<void>;

template <Scalar T>
class Machine {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Vector = std::vector<T>;

  virtual ~Machine() = default;

  virtual Buffer allocate(Index entries) = 0;
  virtual void synchronize() = 0;

  // Takes a whole buffer. The random parts have mean 0 and a deviation of about 1/2.
  virtual void randomize(Out a, unsigned seed) = 0;

  // Between the memories of the host and of any device.
  template <class From, class To>
  void copy(From from, To to) {
    copy_region(from.region(), to.region());
  }
  virtual void copy_region(Region from, Region to) = 0;

  // c = op(a) + beta b, where c overlaps neither.
  virtual void add(Op op, In a, T beta, In b, Out c) = 0;
  virtual void multiply(Op op, In a, In b, Out c) = 0;  // c = op(a) b
  virtual void set_diagonal(T value, Out a) = 0;

  virtual double frobenius_norm(In packed) = 0;
  virtual Vector multiply(Op op, In a, Vector x) = 0;
  virtual Vector multiply_triangle(Uplo uplo, Op op, Diag diag, In a, Vector x) = 0;
  virtual Vector solve_upper(In a, Vector x) = 0;
  virtual Vector apply_q(Op op, In reflectors, const Vector& tau, Vector x) = 0;
};

}  // namespace tephra::bench
