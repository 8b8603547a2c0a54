#include "sparse.hpp"

#include "magma/sparse_matrix.hpp"
#include "operands.hpp"

namespace tephra::python {
namespace {

struct Iteration {
  int method;
  int preconditioner;
  Index block_size;
  double rtol;
  double atol;
  Index max_iterations;
  Index restart;
};

// `iterations` is set if the solver fails.
template <class T>
void solve_csr(const Input& offsets, const Input& columns, const Input& values, const Input& b,
               const Output& x, const Iteration& wanted, Index& iterations) {
  using Sparse = magma::detail::SparseRoutines<T>;
  using Real = decltype(std::abs(T{}));
  using magma::detail::to_c;
  const auto n = static_cast<Index>(b.size());
  const Space space = space_of(b.device_type());
  const auto indices = [&](const Input& array) {
    return Staged<magma_index_t>(array, space, Access::read);
  };
  const auto row = indices(offsets);
  const auto col = indices(columns);
  const Staged<T> val(values, space, Access::read);
  const Staged<T> rhs(b, space, Access::read);
  const Staged<T> solution(x, space, Access::update);

  typename Sparse::Matrix a{};
  typename Sparse::Matrix dense_b{};
  typename Sparse::Matrix dense_x{};
  call(Sparse::csrset, n, n, row.at(), col.at(), val.at(), &a, nullptr);
  call(Sparse::vset, n, 1, rhs.at(), &dense_b, nullptr);
  call(Sparse::vset, n, 1, solution.at(), &dense_x, nullptr);

  typename Sparse::Options opts{};
  opts.solver_par.solver = static_cast<magma_solver_type>(wanted.method);
  opts.solver_par.rtol = static_cast<Real>(wanted.rtol);
  opts.solver_par.atol = static_cast<Real>(wanted.atol);
  opts.solver_par.maxiter = to_c<magma_int_t>(wanted.max_iterations);
  opts.solver_par.restart = to_c<magma_int_t>(wanted.restart);
  opts.precond_par.solver = static_cast<magma_solver_type>(wanted.preconditioner);
  opts.precond_par.bsize = to_c<magma_int_t>(wanted.block_size);
  try {
    call(Sparse::solver, a, dense_b, &dense_x, &opts, nullptr);
  } catch (const magma::Error&) {
    iterations = opts.solver_par.numiter;
    throw;
  }
}

// The code, the iterations that a failure took, and its message.
nb::tuple iterate(const Input& offsets, const Input& columns, const Input& values, const Input& b,
                  const Output& x, int method, int preconditioner, Index block_size, double rtol,
                  double atol, Index max_iterations, Index restart) {
  const Iteration wanted{method, preconditioner, block_size, rtol, atol, max_iterations, restart};
  auto* solve = solve_csr<std::complex<double>>;
  if (b.dtype() == nb::dtype<float>()) solve = solve_csr<float>;
  if (b.dtype() == nb::dtype<double>()) solve = solve_csr<double>;
  if (b.dtype() == nb::dtype<std::complex<float>>()) solve = solve_csr<std::complex<float>>;
  Index iterations = 0;
  try {
    const nb::gil_scoped_release released;
    const DeviceScope scope(b.device_type(), b.device_id());
    solve(offsets, columns, values, b, x, wanted, iterations);
  } catch (const magma::Error& error) {
    if (error.code() == MAGMA_ERR_ILLEGAL_VALUE || error.code() == MAGMA_ERR_NAN) {
      throw nb::value_error(error.what());
    }
    if (error.code() > MAGMA_SLOW_CONVERGENCE) throw;
    return nb::make_tuple(error.code(), iterations, error.what());
  }
  return nb::make_tuple(0, 0, "");
}

}  // namespace

void define_sparse(nb::module_& module) {
  constexpr auto array = nb::arg().noconvert();
  constexpr nb::arg other;
  module.def("iterate", iterate, array, array, array, array, array, other, other, other, other,
             other, other, other);
}

}  // namespace tephra::python
