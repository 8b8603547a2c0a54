#include "problem.hpp"

#include <cmath>

#include "core/error.hpp"
#include "vectors.hpp"

namespace tephra::bench {
namespace {

template <class T>
DeviceView<T> alternate_columns(DeviceView<T> a, Index first) {
  return {a.cols_from(first).data(), a.rows(), a.cols() / 2, 2 * a.ld()};
}

}  // namespace

template <Scalar T>
Problem<T>::Problem(const Case& task, std::shared_ptr<Machine<T>> machine)
    : task_(task),
      machine_(std::move(machine)),
      input_buffer_(machine_->allocate(task.m * task.n)),
      work_buffer_(machine_->allocate(task.m * task.n)),
      input_(static_cast<T*>(input_buffer_.get()), task.m, task.n, task.m),
      work_(static_cast<T*>(work_buffer_.get()), task.m, task.n, task.m) {
  generate();
}

template <Scalar T>
void Problem<T>::generate() {
  machine_->randomize(work_, 0);
  if (task_.is_cholesky()) {
    // The rest has a spectral radius near 2.3 sqrt(n) at most. A diagonal of n would also be
    // definite, but would hide errors off the diagonal from the check.
    machine_->add(Op::adjoint, work_, T{1}, work_, input_);
    machine_->set_diagonal(4 * std::sqrt(static_cast<Real<T>>(task_.n)), input_);
    return;
  }
  machine_->copy(work_, input_);
  if (task_.routine == Routine::qr_illcond) {
    // Nearly parallel neighbours make every panel ill-conditioned, however its columns are scaled.
    constexpr auto angle = static_cast<Real<T>>(1e-10);
    machine_->add(Op::none, alternate_columns(work_, 0), angle, alternate_columns(work_, 1),
                  alternate_columns(input_, 1));
  }
}

template <Scalar T>
void Problem<T>::restore() {
  machine_->copy(input_, work_);
  machine_->synchronize();
}

template <Scalar T>
double Problem<T>::residual(const Outputs<T>& outputs) const {
  if (outputs.info != 0) throw Error(Status::unknown, "info is ", outputs.info);
  const Vector x = random_vector<T>(task_.n);
  const Vector ax = machine_->multiply(Op::none, input_, x);
  if (task_.routine == Routine::gemm) {
    return scaled_distance(machine_->multiply(Op::none, work_, x),
                           machine_->multiply(Op::none, input_, ax));
  }
  if (task_.routine == Routine::lu) return scaled_distance(multiply_lu(outputs.pivots, x), ax);
  if (task_.is_cholesky()) return scaled_distance(multiply_cholesky(x), ax);

  const Vector rx = multiply_r(outputs.inverted_blocks, x);
  const Vector qrx = machine_->apply_q(Op::none, work_, outputs.tau, rx);
  const double backward = scaled_distance(qrx, ax);
  const double orthogonality =
      scaled_distance(machine_->apply_q(Op::adjoint, work_, outputs.tau, qrx), rx);
  return std::isnan(orthogonality) ? orthogonality : std::max(backward, orthogonality);
}

template <Scalar T>
auto Problem<T>::multiply_lu(const std::vector<Index>& pivots, const Vector& x) const -> Vector {
  Vector y = machine_->multiply_triangle(Uplo::upper, Op::none, Diag::non_unit, work_, x);
  y = machine_->multiply_triangle(Uplo::lower, Op::none, Diag::unit, work_, y);
  for (Index row = task_.n - 1; row >= 0; --row) {
    const Index pivot = pivots.at(row);
    if (pivot <= row || pivot > task_.m) {
      throw Error(Status::unknown, "pivot ", row + 1, " is out of range: ", pivot);
    }
    std::swap(y[row], y[pivot - 1]);
  }
  return y;
}

template <Scalar T>
auto Problem<T>::multiply_cholesky(const Vector& x) const -> Vector {
  const bool lower = task_.triangle() == Uplo::lower;
  const auto multiply = [&](bool adjoint, const Vector& y) {
    return machine_->multiply_triangle(task_.triangle(), adjoint ? Op::adjoint : Op::none,
                                       Diag::non_unit, work_, y);
  };
  return multiply(!lower, multiply(lower, x));
}

template <Scalar T>
auto Problem<T>::multiply_r(DeviceView<const T> inverted_blocks, const Vector& x) const -> Vector {
  Vector y =
      machine_->multiply_triangle(Uplo::upper, Op::none, Diag::non_unit, work_.top(task_.n), x);
  // Where a diagonal block was moved out, the matrix holds the identity in its place.
  const Index nb = inverted_blocks.rows();
  for (Index first = 0; first < inverted_blocks.cols(); first += nb) {
    const Vector piece(x.begin() + first, x.begin() + first + nb);
    const Vector product = machine_->solve_upper(inverted_blocks.cols({first, first + nb}), piece);
    for (Index i = 0; i < nb; ++i) y[first + i] += product[i] - piece[i];
  }
  y.resize(task_.m);
  return y;
}

#define INSTANTIATE(T) template class Problem<T>;
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
