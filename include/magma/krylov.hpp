// Iterative solvers and their preconditioners. Include magma/sparse.hpp.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>

#include "magma/sparse_matrix.hpp"

namespace magma {

// A solve succeeds if the 2-norm of b - A x is at most the larger of rtol |b| and atol.
struct IterationOptions {
  std::optional<double> rtol;  // by default 1e-10, or 1e-5 in single precision
  double atol = 0;
  Index max_iterations = 1000;
  Index restart = 0;  // GMRES's steps between restarts, or the s of IDR(s); 0 gives 30 or 4
};

// The residuals are norms of b - A x, computed afresh.
struct Convergence {
  Index iterations = 0;
  double initial_residual = 0;
  double residual = 0;
};

// A solver stopped short of the tolerance. The code is MAGMA_NOTCONVERGED, MAGMA_SLOW_CONVERGENCE,
// MAGMA_DIVERGENCE or MAGMA_NONSPD, and x holds the iterate that has this residual.
class ConvergenceError : public Error {
 public:
  ConvergenceError(const Error& error, Convergence reached) : Error(error), reached_(reached) {}

  const Convergence& reached() const noexcept { return reached_; }

 private:
  Convergence reached_;
};

// It is built once, on the queue's device, and serves any number of solves, one at a time.
template <class T>
class Preconditioner {
  using Routines = detail::SparseRoutines<T>;

 public:
  using Handle = decltype(Routines::Options::precond_par);

  // None.
  Preconditioner() = default;

  // `kind` is Magma_JACOBI, Magma_VBJACOBI, Magma_ILU, Magma_ICC or Magma_NONE. `block_size` is for
  // Magma_VBJACOBI, where 0 gives 8.
  template <Space S>
  Preconditioner(const SparseMatrix<T, S>& a, magma_solver_type kind, Index block_size = 0,
                 const Queue& queue = {})
      : handle_(new Handle{}) {
    handle_->solver = kind;
    handle_->bsize = detail::to_c<magma_int_t>(block_size);
    typename Routines::Options unused{};
    detail::call(Routines::precondsetup, a.get(), typename Routines::Matrix{}, &unused.solver_par,
                 handle_.get(), queue.get());
  }

  // For the C interface, which must not free it.
  Handle get() const noexcept { return handle_ ? *handle_ : Handle{}; }

 private:
  struct Release {
    void operator()(Handle* handle) const noexcept {
      if (!detail::cuda_is_unloading) Routines::precondfree(handle, nullptr);
      delete handle;
    }
  };

  std::unique_ptr<Handle, Release> handle_;
};

namespace detail {

// Lets the C interface call a program's operator. An exception waits here until it has returned.
template <class T, class Apply>
struct Callback {
  using C = typename SparseRoutines<T>::Scalar;

  static magma_int_t run(const C* x, C* y, void* context, magma_queue_t /*queue*/) noexcept {
    auto& self = *static_cast<Callback*>(context);
    try {
      self.apply(DeviceVectorView<const T>(reinterpret_cast<const T*>(x), self.order),
                 DeviceVectorView<T>(reinterpret_cast<T*>(y), self.order), self.queue);
    } catch (...) {
      self.thrown = std::current_exception();
    }
    magma_hold_errors();  // the operator's own calls have released them
    return self.thrown ? MAGMA_ERR_UNKNOWN : MAGMA_SUCCESS;
  }

  Apply& apply;
  Index order;
  const Queue& queue;
  std::exception_ptr thrown;
};

template <class T, Space S>
std::true_type is_sparse(const SparseMatrix<T, S>*);
std::false_type is_sparse(const void*);

template <magma_solver_type Method>
struct KrylovSolver {
  template <class A, class B, class X, class T = ScalarOf<X>>
  Convergence operator()(A&& a, const B& b, X&& x, const IterationOptions& options = {},
                         const Preconditioner<ScalarOf<X>>& preconditioner = {},
                         const Queue& queue = {}) const {
    static_assert(is_writable<X>, "a solver cannot write to const elements");
    static_assert(ViewOf<const B>::is_vector && ViewOf<X>::is_vector, "b and x are vectors");
    static_assert(std::is_same_v<T, ScalarOf<const B>>, "b and x have one element type");
    using Routines = SparseRoutines<T>;
    using Real = decltype(std::abs(T{}));
    require(!overlap(b.view(), x.view()), "the solution overlaps the right-hand side");

    typename Routines::Options opts{};
    auto& solver = opts.solver_par;
    call(Routines::solverinfo_init, &solver, &opts.precond_par, queue.get());
    opts.precond_par = preconditioner.get();
    solver.solver = Method;
    if (options.rtol) solver.rtol = static_cast<Real>(*options.rtol);
    solver.atol = static_cast<Real>(options.atol);
    solver.maxiter = to_c<magma_int_t>(options.max_iterations);
    solver.restart = to_c<magma_int_t>(options.restart);
    const auto reached = [&] {
      return Convergence{solver.numiter, solver.init_res, solver.final_res};
    };

    Packed rhs(b.view(), queue);
    Packed solution(x.view(), queue);
    Callback<T, A> callback{a, b.size(), queue, {}};
    try {
      if constexpr (decltype(is_sparse(std::addressof(a)))::value) {
        call(Routines::solver, a.get(), rhs.get(), &solution.get(), &opts, queue.get());
      } else {
        call(Routines::solver_operator, &callback.run, &callback, rhs.get(), &solution.get(), &opts,
             queue.get());
      }
    } catch (const Error& error) {
      if (callback.thrown) std::rethrow_exception(callback.thrown);
      const magma_int_t code = error.code();
      if (code > MAGMA_SLOW_CONVERGENCE || code == MAGMA_ERR_BADPRECOND) throw;
      solution.store(queue);
      throw ConvergenceError(error, reached());
    }
    solution.store(queue);
    return reached();
  }
};

}  // namespace detail

// Each solves a x = b, from the guess in x:
//
//   Convergence cg(a, b, x, options = {}, preconditioner = {}, queue = {})
//
// b and x are vectors on the host or the device. `a` is a SparseMatrix, or is called as
// a(DeviceVectorView<const T> v, DeviceVectorView<T> y, const Queue& queue) to put y = A v in the
// order of that queue. An exception from it ends the solve, and passes to the caller.
inline constexpr detail::KrylovSolver<Magma_PCG> cg{};  // for Hermitian positive definite matrices
inline constexpr detail::KrylovSolver<Magma_PBICGSTAB> bicgstab{};
inline constexpr detail::KrylovSolver<Magma_PGMRES> gmres{};
inline constexpr detail::KrylovSolver<Magma_PIDR> idr{};

}  // namespace magma
