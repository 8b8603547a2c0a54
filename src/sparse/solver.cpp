// The loop around every method. It computes the true residual, has the method solve for a
// correction, and goes on while that helps. So a recurrence that drifts or breaks down is started
// afresh, and only the true residual can declare success.
#include "sparse/solver.hpp"

#include <limits>

#include "sparse/failures.hpp"
#include "sparse/methods.hpp"

namespace tephra::sparse {
namespace {

using krylov::Stop;

[[noreturn]] void fail(Stop stop, const Progress& progress, double tolerance) {
  const std::string where =
      concat(" after ", progress.iterations, " iterations, with a residual of ", progress.residual,
             " and a tolerance of ", tolerance);
  switch (stop) {
    case Stop::limit:
      throw Error(kNotConverged, "the solver reached maxiter", where);
    case Stop::breakdown:
      throw Error(kBreakdown, "the solver broke down", where);
    case Stop::indefinite:
      throw Error(kIndefinite, "CG found that the matrix is not positive definite", where);
    case Stop::indefinite_preconditioner:
      throw Error(kIndefinite, "CG found that the preconditioner is not positive definite", where);
    case Stop::not_finite:
      throw Error(Status::not_finite, "the solver met a NaN or an infinity", where);
    default:
      throw Error(kStagnation, "the residual stopped falling", where);
  }
}

template <Scalar T>
void run_method(Method method, Iteration<T>& it) {
  Methods<T> methods(it);
  if (method == Method::cg) methods.cg();
  if (method == Method::bicgstab) methods.bicgstab();
  if (method == Method::gmres) methods.gmres();
  if (method == Method::idr) methods.idr();
}

}  // namespace

template <Scalar T>
void solve(Queue& queue, const System<T>& system, SolverSettings settings, Progress& progress) {
  constexpr double kLeastGain = 1e-4;  // of a run, for another to be worth its while
  if (system.order == 0) {
    progress = {};
    return;
  }
  const Index width = std::min(settings.width, system.order);
  const Index own = own_vectors(settings.method, width);
  Iteration<T> it(queue, system, narrow(width), kOwn + own);
  T* const b = it.vector(kRhs);
  T* const x = it.vector(kSolution);
  T* const r = it.vector(kResidual);
  T* const d = it.vector(kCorrection);
  T* const room = it.vector(kRoom);
  const auto combine = [&](T* result, const T* first, const T* second, double factor) {
    it.step(Step<T>{.updates = {{result, {{first}, {second, krylov::kNoSlot, {factor}}}}},
                    .after_stop = true});
  };
  const auto residual_of = [&](const T* guess) {
    combine(r, nullptr, nullptr, 0);
    it.multiply(guess, r,
                {.updates = {{r, {{b}, {r, krylov::kNoSlot, {-1}}}}}, .after_stop = true});
    return it.norm(r, room);
  };

  it.copy(system.b, b);
  it.start(0, 0, 0, 1);
  const double size = it.norm(b, room);
  const double tolerance = std::max(settings.rtol * size, settings.atol);
  if (size != 0) it.copy(system.x, x);  // otherwise zero is the solution
  progress.residual = progress.first_residual = residual_of(x);
  if (!std::isfinite(progress.residual + size)) fail(Stop::not_finite, progress, tolerance);

  Stop stop = Stop::limit;
  while (progress.residual > tolerance && progress.iterations < settings.limit) {
    // A residual near 1 keeps the method's sums in range.
    const double scale = std::ldexp(1, std::clamp(-std::ilogb(progress.residual), -1000, 1000));
    const double norm = progress.residual * scale;
    const double floor = norm * std::numeric_limits<Real<T>>::epsilon();
    combine(r, nullptr, r, scale);
    if (progress.iterations == 0 && settings.method != Method::cg) {  // CG does not square A x
      it.keep_products_in_range(r, d, room);
    }
    it.clear(kCorrection, kOwn + own - kCorrection);
    it.start(progress.iterations, settings.limit, std::max(tolerance * scale, floor), norm);
    run_method(settings.method, it);
    const krylov::State reached = it.look();
    stop = reached.stop;
    progress.iterations = reached.iterations;

    combine(d, x, d, 1 / scale);
    const double residual = residual_of(d);
    const bool helped = residual < (1 - kLeastGain) * progress.residual;
    if (!std::isfinite(residual)) stop = Stop::not_finite;
    if (residual < progress.residual || stop == Stop::limit) {
      combine(x, d, nullptr, 0);
      progress.residual = residual;
    }
    if (!helped || (stop != Stop::restart && stop != Stop::breakdown)) break;
    stop = Stop::limit;
  }
  it.copy(x, system.x);
  if (progress.residual > tolerance) fail(stop, progress, tolerance);
}

#define INSTANTIATE(T) template void solve<T>(Queue&, const System<T>&, SolverSettings, Progress&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::sparse
