// Flexible GMRES on the equilibrated system, with the factors of lower precision as its right
// preconditioner. It keeps the preconditioned vectors, so the rounding errors of the solves do not
// limit its accuracy. Each column has its own Krylov space, and they share the products and solves.
#pragma once

#include <vector>

#include "algorithms/refinement/direct_solver.hpp"
#include "algorithms/refinement/scaled_matrix.hpp"

namespace tephra {

template <Scalar T>
void scale_column(Blas<T>& ops, double factor, DeviceView<T> a, Index j) {
  if (factor != 1) ops.scal_by_real(factor, {a.cols({j, j + 1}).data(), a.rows()});
}

// The least |e1 - H y|, for a Hessenberg H that grows by columns. Rotations make H triangular.
template <Scalar T>
class ProjectedProblem {
 public:
  // `goal` is the fraction of the residual that may remain.
  explicit ProjectedProblem(double goal) : goal_(goal) {}

  // Whether the goal is met, or the residual has not lost a digit in `patience` steps. A NaN ends
  // it too.
  bool is_done(Index patience) const {
    const Index steps = std::ssize(columns_);
    if (steps >= patience && 10 * residuals_.back() > residuals_[steps - patience]) return true;
    return !(residuals_.back() > goal_);
  }

  void append(HostView<const T> column) {
    std::vector<T> h(column.data(), column.data() + column.rows());
    const std::size_t last = columns_.size();
    for (std::size_t k = 0; k < last; ++k) rotations_[k].apply(h[k], h[k + 1]);
    const double length = std::hypot(std::abs(h[last]), std::abs(h[last + 1]));
    rotations_.push_back({h[last] / length, h[last + 1] / length});
    h[last] = length;
    columns_.push_back(std::move(h));
    rhs_.emplace_back();
    rotations_[last].apply(rhs_[last], rhs_[last + 1]);
    residuals_.push_back(std::abs(rhs_.back()));
  }

  // Y <- factor times the solution, and zeros below it.
  void solve(T factor, HostView<T> y) const {
    const Index steps = std::ssize(columns_);
    for (Index k = 0; k < y.rows(); ++k) y(k) = k < steps ? factor * rhs_[k] : T{0};
    for (Index k = steps - 1; k >= 0; --k) {
      y(k) /= columns_[k][k];
      for (Index i = 0; i < k; ++i) y(i) -= columns_[k][i] * y(k);
    }
  }

 private:
  struct Rotation {
    void apply(T& x, T& y) const {
      const T top = conjugate(c) * x + conjugate(s) * y;
      y = c * y - s * x;
      x = top;
    }

    T c;
    T s;
  };

  double goal_;
  std::vector<std::vector<T>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<T> rhs_{T{1}};
  std::vector<double> residuals_{1};
};

template <Scalar T>
class Gmres {
 public:
  // The most columns that it takes. Their bases need less memory than A, or than 50 MB.
  static Index most_columns(Index order) { return std::max(order / 512, 32768 / order); }

  Gmres(Queue& queue, Arena& arena, Index order, Index columns)
      : ops_(Blas<T>::on(queue)),
        kernels_(RefinementKernels<T>::on(queue)),
        restart_(std::min<Index>(order, 64)),
        basis_(arena.device<T>(order, (restart_ + 1) * columns)),
        solved_(arena.device<Single<T>>(order, restart_ * columns)),
        h_(arena.device<T>(restart_ + 1, 2 * columns)),
        host_h_(arena.pinned<T>(restart_ + 1, 2 * columns)) {}

  // Corrects X for the residual R, which it overwrites, and returns the number of steps. `units`
  // take each scaled residual near 1, and `goals` are the fractions of them that may remain.
  Index correct(const ScaledMatrix<T>& matrix, DirectSolver<Single<T>>& preconditioner,
                DeviceView<T> r, Scales units, HostView<const double> host_units,
                const std::vector<double>& goals, Index patience, Index most_steps,
                DeviceView<T> x) {
    const Index w = r.cols();
    const auto vectors = [&](Index k) { return Range{k * w, (k + 1) * w}; };
    const Range current = vectors(0);  // the columns of h_ for the latest step, or for y
    const Range norms = vectors(1);    // and those for the norms of the residuals
    Queue& queue = ops_.queue();
    std::vector<ProjectedProblem<T>> problems(goals.begin(), goals.end());

    ops_.copy(Part::all, r, basis_.cols(vectors(0)));
    kernels_.arnoldi_step(matrix.rows(), basis_.cols(vectors(0)), units, h_.block({0, 1}, norms));
    queue.copy(h_.block({0, 1}, norms), host_h_.block({0, 1}, norms));
    Index steps = 0;
    do {
      // z = inv(L U) v, and the next v is from the scaled M times z.
      const auto z = solved_.cols(vectors(steps));
      kernels_.demote(Part::all, {}, basis_.cols(vectors(steps)), {}, z);
      preconditioner.solve(z);
      kernels_.promote(matrix.cols(), z, {}, r);
      for (Index j = 0; j < w; ++j) scale_column(ops_, matrix.shrink(), r, j);
      matrix.multiply(T{1}, r, T{0}, basis_.cols(vectors(++steps)));
      const Range rows{0, steps + 1};
      kernels_.arnoldi_step(matrix.rows(), basis_.cols({0, vectors(steps).end}), {},
                            h_.block(rows, current));
      queue.copy(h_.block(rows, current), host_h_.block(rows, current));
      queue.sync();
      for (Index j = 0; j < w; ++j) {
        if (!problems[j].is_done(patience)) problems[j].append(host_h_.block(rows, {j, j + 1}));
      }
    } while (
        steps < std::min(restart_, most_steps) &&
        !std::ranges::all_of(problems, [&](const auto& each) { return each.is_done(patience); }));

    const auto y = host_h_.block({0, steps}, current);
    on_host({"least_squares", {y}}, [&] {
      for (Index j = 0; j < w; ++j) {
        problems[j].solve(host_h_(0, norms.begin + j) * matrix.shrink() / host_units(j),
                          y.cols({j, j + 1}));
      }
    });
    queue.copy(y, h_.block({0, steps}, current));
    kernels_.promote(matrix.cols(), solved_.cols({0, steps * w}), h_.block({0, steps}, current), x);
    return steps;
  }

 private:
  Blas<T>& ops_;
  RefinementKernels<T>& kernels_;
  Index restart_;
  DeviceView<T> basis_;
  DeviceView<Single<T>> solved_;
  DeviceView<T> h_;
  HostView<T> host_h_;
};

}  // namespace tephra
