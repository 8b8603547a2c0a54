#include "solve_problem.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "vectors.hpp"

namespace tephra::bench {

SolveProblem::SolveProblem(const Case& task, std::shared_ptr<Machine<double>> machine)
    : matrix_(task, std::move(machine)),
      result_buffer_(matrix_.machine().allocate(task.m * task.columns)),
      result_(static_cast<double*>(result_buffer_.get()), task.m, task.columns, task.m) {
  const Vector probe = random_vector<double>(task.n);
  norm_of_a_ = length(times(matrix_.input(), probe)) / length(probe);

  if (task.solve == Solve::inverse) {
    start_ = matrix_.input();
  } else if (task.solve == Solve::potri || task.solve == Solve::orgqr) {
    start_ = factors();
  } else {
    right_sides_buffer_ = matrix_.machine().allocate(task.m * task.columns);
    const DeviceView<double> b(static_cast<double*>(right_sides_buffer_.get()), task.m,
                               task.columns, task.m);
    matrix_.machine().randomize(b, 1);  // with A's seed, B would be A's first columns
    start_ = b;
  }
}

void SolveProblem::restore() {
  if (task().times_factorization()) matrix_.restore();
  machine().copy(start_, result_);
  machine().synchronize();
}

double SolveProblem::residual(const Outputs<double>& outputs) const {
  if (outputs.info != 0) throw Error(Status::unknown, "info is ", outputs.info);
  const Solve solve = task().solve;
  const In a = matrix_.input();
  const Vector v = random_vector<double>(task().columns);
  if (solve == Solve::inverse || solve == Solve::potri) return inverse_residual(v);
  // R is nonsingular, so Q R = A determines Q, and R' X = A' B determines X = Q' B.
  if (solve == Solve::orgqr)
    return scaled_distance(times(result_, r_times(Op::none, v)), times(a, v));

  const Vector b = times(start_, v);
  const Vector x = times(result_.top(task().n), v);
  if (solve == Solve::ormqr) return scaled_distance(r_times(Op::adjoint, x), a_transposed_times(b));
  const Vector misfit = difference(times(a, x), b);
  if (solve == Solve::gels) return scaled_error(a_transposed_times(misfit), norm_of_a_ * length(b));
  return scaled_error(misfit, norm_of_a_ * length(x));
}

// A stable inversion keeps either A X - I or X A - I small, and which one depends on its method.
double SolveProblem::inverse_residual(const Vector& v) const {
  const Vector xv = inverse_times(v);
  const Vector axv = times(matrix_.input(), xv);
  const Vector xav = inverse_times(times(matrix_.input(), v));
  const double scale = norm_of_a_ * length(xv);
  return std::min(scaled_error(difference(axv, v), scale), scaled_error(difference(xav, v), scale));
}

auto SolveProblem::a_transposed_times(const Vector& x) const -> Vector {
  return machine().multiply(Op::adjoint, matrix_.input(), x);
}

auto SolveProblem::r_times(Op op, const Vector& x) const -> Vector {
  return machine().multiply_triangle(Uplo::upper, op, Diag::non_unit, factors().top(task().n), x);
}

auto SolveProblem::inverse_times(const Vector& x) const -> Vector {
  if (task().solve == Solve::inverse) return times(result_, x);
  // potri leaves one triangle. Its mirror image comes with a unit diagonal, which is taken off.
  const Uplo uplo = task().triangle();
  const Vector own = machine().multiply_triangle(uplo, Op::none, Diag::non_unit, result_, x);
  const Vector mirrored = machine().multiply_triangle(uplo, Op::adjoint, Diag::unit, result_, x);
  return difference(own, difference(x, mirrored));
}

}  // namespace tephra::bench
