// magma/sparse.hpp.
#include "magma/sparse.hpp"
#include "sparse/poisson.hpp"
#include "unit/cpp/support.hpp"

namespace tephra::test {
namespace {

using SparseOnHost = magma::HostSparseMatrix<double>;
using SparseOnDevice = magma::DeviceSparseMatrix<double>;
using Column = magma::HostVector<double>;

template <class Array>
std::vector<double> listed(const Array& array) {
  const auto x = magma::to_host(array);
  return {x.data(), x.data() + x.view().rows() * x.view().cols()};
}

TEST(CppSparse, SortsSumsMovesAndMultiplies) {
  SparseOnDevice made(3, 2, {{2, 1, 5}, {0, 1, 2}, {0, 0, 1}, {2, 1, -1}});
  const SparseOnDevice a = std::move(made);
  const SparseOnHost host = magma::to_host(a);
  EXPECT_EQ(listed(host.values()), (std::vector<double>{1, 2, 4}));
  EXPECT_EQ(std::vector(host.row_offsets(), host.row_offsets() + 4), (std::vector{0, 2, 2, 3}));
  EXPECT_EQ(listed(a * Column{1, 10}), (std::vector<double>{21, 0, 40}));
  EXPECT_EQ(listed(host.transpose() * magma::DeviceVector<double>{1, 1, 1}),
            (std::vector<double>{1, 6}));

  // Operands with gaps.
  const magma::DeviceMatrix<double> x{{1, 0}, {10, 1}, {99, 99}};
  EXPECT_EQ(listed(a * x.block(0, 0, 2, 2)), (std::vector<double>{21, 0, 40, 2, 0, 4}));
  magma::HostMatrix<double> y{{1, 1, 1}, {7, 7, 7}};
  magma::multiply(2, a, x.row(1), -1, y.row(0));
  EXPECT_EQ(listed(y), (std::vector<double>{23, 7, -1, 7, 7, 7}));
}

TEST(CppSparse, RefusesBadOperands) {
  EXPECT_ILLEGAL(SparseOnHost(2, 2, {{0, 0, 1}, {magma::Index{1} << 32, 0, 1}}), "entry 1",
                 "4294967296");
  EXPECT_ILLEGAL(SparseOnHost() * Column{1}, "never made");
  const SparseOnHost a(2, 2, {{0, 1, 1}, {1, 0, 1}});
  Column x{1, 2};
  EXPECT_ILLEGAL(a * Column(3), "3");
  EXPECT_ILLEGAL(magma::cg(a, x, x), "overlaps");
  EXPECT_ERROR(magma::Preconditioner(a, Magma_ILU), MAGMA_ERR_BADPRECOND, "precondsetup");
}

TEST(CppSparse, EachSolverTakesAMatrixOrACallable) {
  using Z = std::complex<double>;
  const auto a = magma::to_device(support::poisson_matrix<Z>(4));
  magma::HostVector<Z> expected(a.rows());
  for (magma::Index i = 0; i < a.rows(); ++i) expected[i] = Z(static_cast<double>(i % 7), 1);
  const auto b = a * expected;
  const auto queue = magma::Queue::create();
  const magma::Preconditioner ilu(a, Magma_ILU, 0, queue);
  const auto apply = [&](auto v, auto y, const magma::Queue& q) {
    magma::multiply(1, a, v, 0, y, q);
  };
  const auto check = [&](auto solver) {
    magma::HostVector<Z> x(a.rows());
    magma::HostVector<Z> y(a.rows());
    const magma::Convergence plain = solver(a, b, x);
    EXPECT_LT(solver(apply, b, y, {}, ilu, queue).iterations, plain.iterations);
    EXPECT_LE(plain.residual, 1e-10 * plain.initial_residual);
    for (magma::Index i = 0; i < a.rows(); ++i) {
      EXPECT_LT(std::abs(x[i] - expected[i]) + std::abs(y[i] - expected[i]), 1e-7);
    }
  };
  check(magma::cg);
  check(magma::bicgstab);
  check(magma::gmres);
  check(magma::idr);
}

TEST(CppSparse, AFailureKeepsTheIterateAndAnOperatorsExceptionPasses) {
  const auto a = support::poisson_matrix<double>(4);
  Column b(a.rows());
  b[0] = 1;
  magma::HostMatrix<double> x(2, a.rows());
  magma::IterationOptions options;
  options.max_iterations = 2;
  try {
    magma::cg(a, b, x.row(1), options);
    ADD_FAILURE() << "two steps cannot be enough";
  } catch (const magma::ConvergenceError& error) {
    EXPECT_EQ(error.code(), MAGMA_NOTCONVERGED);
    EXPECT_EQ(error.reached().iterations, 2);
    magma::multiply(-1, a, x.row(1), 1, b);
    EXPECT_NEAR(error.reached().residual, std::sqrt(magma::dot(b, b)), 1e-12);
  }

  int calls = 0;
  const auto failing = [&](auto v, auto y, const magma::Queue& queue) {
    magma::multiply(1, a, v, 0, y, queue);
    if (++calls == 3) throw magma::Error(7, "from the operator");
  };
  EXPECT_ERROR(magma::cg(failing, b, x.row(0)), 7, "from the operator");
}

}  // namespace
}  // namespace tephra::test
