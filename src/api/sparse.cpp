// The entry points behind libmagma_sparse, and the checks of a solver's options.
#include <chrono>
#include <optional>

#include "api/sparse_matrices.hpp"
#include "sparse/routines.hpp"
#include "sparse/solver.hpp"

namespace tephra::sparse {
namespace {

constexpr Index kMaxWidth = 1024;  // of a basis, a shadow space or a block

// The method, and whether it uses the preconditioner.
std::pair<Method, bool> method_of(int solver) {
  const auto is = [solver](auto... names) { return ((solver == names) || ...); };
  const bool preconditioned = is(Magma_PCG, Magma_PCGMERGE, Magma_PBICGSTAB, Magma_PBICGSTABMERGE,
                                 Magma_PGMRES, Magma_PIDR, Magma_PIDRMERGE);
  if (is(Magma_CG, Magma_CGMERGE, Magma_PCG, Magma_PCGMERGE)) return {Method::cg, preconditioned};
  if (is(Magma_GMRES, Magma_PGMRES)) return {Method::gmres, preconditioned};
  if (is(Magma_IDR, Magma_IDRMERGE, Magma_PIDR, Magma_PIDRMERGE))
    return {Method::idr, preconditioned};
  require_field(is(Magma_BICGSTAB, Magma_BICGSTABMERGE, Magma_PBICGSTAB, Magma_PBICGSTABMERGE),
                "solver_par.solver", solver, "a form of CG, BICGSTAB, GMRES or IDR");
  return {Method::bicgstab, preconditioned};
}

Index width_or(Index usual, const char* name, Index given) {
  require_field(given >= 0 && given <= kMaxWidth, name, static_cast<double>(given),
                "from 0 to 1024");
  return given > 0 ? given : usual;
}

SolverSettings settings_of(Method method, const auto& given) {
  require_field(given.rtol >= 0, "solver_par.rtol", given.rtol, "at least 0");
  require_field(given.atol >= 0, "solver_par.atol", given.atol, "at least 0");
  require_field(given.maxiter >= 0, "solver_par.maxiter", static_cast<double>(given.maxiter),
                "at least 0");
  SolverSettings settings{method, given.rtol, given.atol, given.maxiter};
  if (method == Method::gmres || method == Method::idr) {
    settings.width =
        width_or(method == Method::gmres ? 30 : 4, "solver_par.restart", given.restart);
  }
  return settings;
}

// The kind, and the order of its blocks.
std::pair<PreconditionerKind, Index> kind_of(const auto& given) {
  const int solver = number_of(given.solver);
  if (solver == 0 || solver == Magma_NONE) return {PreconditionerKind::none, 0};
  if (solver == Magma_JACOBI) return {PreconditionerKind::jacobi, 0};
  if (solver == Magma_VBJACOBI) {
    return {PreconditionerKind::block_jacobi, width_or(8, "precond_par.bsize", given.bsize)};
  }
  require_field(solver == Magma_ILU || solver == Magma_ICC, "precond_par.solver", solver,
                "Magma_NONE, Magma_JACOBI, Magma_VBJACOBI, Magma_ILU or Magma_ICC");
  const int trisolver = number_of(given.trisolver);
  require_field(given.levels == 0, "precond_par.levels", static_cast<double>(given.levels), "0");
  require_field(trisolver == 0 || trisolver == Magma_CUSOLVE, "precond_par.trisolver", trisolver,
                "0 or Magma_CUSOLVE");
  return {solver == Magma_ILU ? PreconditionerKind::ilu : PreconditionerKind::ic, 0};
}

template <Scalar T, class M>
struct Routines : MatrixRoutines<T, M> {
  using In = Operand<T, M>;
  using C = typename MatrixRoutines<T, M>::C;

  static void initialize(auto* solver, auto* precond, magma_queue_t /*handle*/) {
    api::require_not_null("solver_par", solver);
    api::require_not_null("precond_par", precond);
    if (number_of(solver->solver) == 0) solver->solver = Magma_CG;
    if (solver->maxiter == 0) solver->maxiter = 1000;
    if (solver->rtol == 0 && solver->atol == 0)
      solver->rtol = by_scalar<T>(1e-5F, 1e-10, 1e-5F, 1e-10);
    solver->numiter = solver->info = 0;
    solver->runtime = solver->init_res = solver->final_res = 0;
    precond->factors = nullptr;
  }

  static void forget(auto* precond, magma_queue_t /*handle*/) {
    api::require_not_null("precond_par", precond);
    delete static_cast<AnyPreconditioner*>(std::exchange(precond->factors, nullptr));
  }

  static void forget_both(auto* /*solver*/, auto* precond, magma_queue_t handle) {
    forget(precond, handle);
  }

  static void set_up(M given, M /*b*/, auto* /*solver*/, auto* precond, magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    forget(precond, handle);
    const In a(queue, "A", given);
    a.require_shape(a.rows(), a.rows());
    const auto [kind, block] = kind_of(*precond);
    if (kind == PreconditionerKind::none) return;
    AnyPreconditioner* const made = new Preconditioner<T>(queue, a.on_host(), kind, block);
    precond->factors = made;
  }

  // The one that has been set up, or else one that it builds from A in `built`.
  static const Preconditioner<T>* preconditioner_of(Queue& queue, const auto& given, const In* a,
                                                    Index order,
                                                    std::optional<Preconditioner<T>>& built) {
    const auto [kind, block] = kind_of(given);
    if (kind == PreconditionerKind::none) return nullptr;
    if (given.factors == nullptr && a != nullptr)
      return &built.emplace(queue, a->on_host(), kind, block);
    const auto* const ready =
        dynamic_cast<const Preconditioner<T>*>(static_cast<AnyPreconditioner*>(given.factors));
    if (ready == nullptr || ready->kind != kind || ready->block != block || ready->order != order) {
      throw Error(Status::illegal_value,
                  "the preconditioner has not been set up for these options and this order");
    }
    for (const auto& [action, matrix] : ready->stages) {
      api::require_on_device(queue.device(), "the preconditioner", matrix.view().values, sizeof(T));
    }
    return ready;
  }

  // Stores the results in the options, whether or not `body` throws.
  static void reporting(auto* options, const auto& body) {
    api::require_not_null("opts", options);
    const auto start = std::chrono::steady_clock::now();
    constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
    Progress progress{0, kUnknown, kUnknown};
    const auto store = [&](magma_int_t info) {
      auto& results = options->solver_par;
      results.numiter = static_cast<magma_int_t>(progress.iterations);
      results.init_res = static_cast<Real<T>>(progress.first_residual);
      results.final_res = static_cast<Real<T>>(progress.residual);
      results.runtime =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      results.info = info;
    };
    try {
      body(progress);
    } catch (const std::exception& failure) {
      store(api::code_of(failure));
      throw;
    }
    store(MAGMA_SUCCESS);
  }

  // `system` has its operator, unless there is a matrix.
  static void solve_system(Queue& queue, System<T> system, const In* a, const M& given_b,
                           M* given_x, const auto& options, Progress& progress) {
    api::require_not_null("x", given_x);
    const In b = In(queue, "b", given_b).dense();
    const In x = In(queue, "x", *given_x).dense();
    system.order = a != nullptr ? a->rows() : b.rows();
    if (a != nullptr) a->require_shape(system.order, system.order);
    b.require_shape(system.order, 1);
    x.require_shape(system.order, 1);
    system.b = b.values();
    system.x = x.values();
    const auto [method, is_preconditioned] = method_of(number_of(options.solver_par.solver));
    const SolverSettings settings = settings_of(method, options.solver_par);
    std::optional<Preconditioner<T>> built;
    if (is_preconditioned) {
      system.preconditioner = preconditioner_of(queue, options.precond_par, a, system.order, built);
    }
    const DeviceCsr<T> matrix = a != nullptr ? a->on_device() : DeviceCsr<T>(CsrView<T>{});
    const Product<T> product(queue, matrix.view());
    if (a != nullptr) {
      system.multiply = std::cref(product);
      system.matrix = &matrix.view();
    }
    solve(queue, system, settings, progress);
  }

  static void solve_matrix(M given, M b, M* x, auto* options, magma_queue_t handle) {
    reporting(options, [&](Progress& progress) {
      Queue& queue = api::queue_of(handle);
      const In a(queue, "A", given);
      solve_system(queue, {}, &a, b, x, *options, progress);
    });
  }

  static void solve_operator(auto apply, void* context, M b, M* x, auto* options,
                             magma_queue_t handle) {
    reporting(options, [&](Progress& progress) {
      api::require_not_null("apply", reinterpret_cast<const void*>(apply));
      System<T> system;
      system.multiply = [=](const T* from, T* to) {
        const magma_int_t code =
            apply(reinterpret_cast<const C*>(from), reinterpret_cast<C*>(to), context, handle);
        if (code == 0) return;
        throw Error(code < 0 ? static_cast<Status>(code) : Status::unknown,
                    "the operator returned the code ", code);
      };
      solve_system(api::queue_of(handle), system, nullptr, b, x, *options, progress);
    });
  }
};

}  // namespace
}  // namespace tephra::sparse

#define TEPHRA_SPARSE_ENTRY(p, T, name, function, parameters, ...)                            \
  magma_int_t magma_private_##p##name parameters {                                            \
    using Routines = tephra::sparse::Routines<T, magma_##p##_matrix>;                         \
    return tephra::api::guarded("magma_" #p #name, [&] { Routines::function(__VA_ARGS__); }); \
  }
#define TEPHRA_SPARSE_ENTRIES(p, C, T) TEPHRA_SPARSE_ROUTINES(TEPHRA_SPARSE_ENTRY, p, C, T)

MAGMA_BEGIN_API
TEPHRA_FOR_EACH_PRECISION(TEPHRA_SPARSE_ENTRIES)

// For the failures of libmagma_sparse's own routines.
magma_int_t magma_private_report(const char* routine, magma_int_t code, const char* message) {
  return tephra::api::guarded(
      routine, [&] { throw tephra::Error(static_cast<tephra::Status>(code), message); });
}
MAGMA_END_API
