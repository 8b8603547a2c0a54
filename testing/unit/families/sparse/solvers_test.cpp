// Sparse matrices and solvers through the C interface, against dense arithmetic on the entries.
#include <gtest/gtest.h>

#include <bit>
#include <complex>
#include <deque>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "magmasparse.h"

namespace tephra::test::sparse_solvers {
namespace {

using Number = std::complex<double>;
using Vector = std::vector<Number>;

struct Entries {
  void add(int i, int j, Number value) {
    row.push_back(i);
    col.push_back(j);
    val.push_back(value);
  }

  Vector times(const Vector& x) const {
    Vector y(rows);
    for (std::size_t at = 0; at < val.size(); ++at) y[row[at]] += val[at] * x[col[at]];
    return y;
  }

  int rows = 0;
  int cols = 0;
  std::vector<int> row{};
  std::vector<int> col{};
  Vector val{};
};

double distance(const Vector& x, const Vector& y) {
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) size = std::hypot(size, std::abs(x[i] - y[i]));
  return size;
}

Entries dense(int n, std::initializer_list<double> by_rows) {
  Entries a{n, n};
  for (int at = 0; at < n * n; ++at) {
    if (std::data(by_rows)[at] != 0) a.add(at / n, at % n, std::data(by_rows)[at]);
  }
  return a;
}

Entries laplacian(int n, double scale = 1) {
  Entries a{n, n};
  for (int i = 0; i < n; ++i) {
    a.add(i, i, 2 * scale);
    if (i == 0) continue;
    a.add(i, i - 1, -scale);
    a.add(i - 1, i, -scale);
  }
  return a;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define TEPHRA_SPARSE_PRECISION(Name, x, Scalar)             \
  struct Name {                                              \
    using T = Scalar;                                        \
    using Matrix = magma_##x##_matrix;                       \
    using Options = magma_##x##opts;                         \
    static constexpr auto transfer = magma_##x##mtransfer;   \
    static constexpr auto convert = magma_##x##mconvert;     \
    static constexpr auto transpose = magma_##x##mtranspose; \
    static constexpr auto copy = magma_##x##vcopy;           \
    static constexpr auto release = magma_##x##mfree;        \
    static constexpr auto product = magma_##x##_spmv;        \
    static constexpr auto solve = magma_##x##_solver;        \
  };
// NOLINTEND(bugprone-macro-parentheses)
TEPHRA_SPARSE_PRECISION(Single, s, float)
TEPHRA_SPARSE_PRECISION(Double, d, double)
TEPHRA_SPARSE_PRECISION(SingleComplex, c, std::complex<float>)
TEPHRA_SPARSE_PRECISION(DoubleComplex, z, std::complex<double>)

// Owns the matrices that it makes.
template <class P>
class Bench {
 public:
  using T = typename P::T;
  using Matrix = typename P::Matrix;
  using C = std::remove_pointer_t<decltype(Matrix::val)>;
  using R = decltype(std::abs(T{}));
  static constexpr double kEpsilon = std::numeric_limits<R>::epsilon();

  Bench() {
    EXPECT_EQ(magma_init(), 0);
    magma_hold_errors();
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() {
    for (Matrix& a : made_) EXPECT_EQ(P::release(&a, nullptr), 0);
    magma_release_errors();
    magma_finalize();
  }

  int draw(int least, int most) { return least + static_cast<int>(bits_() % (most - least + 1)); }

  // Exact in every precision.
  Number number() {
    return {draw(-64, 64) / 64.0, std::is_same_v<T, R> ? 0 : draw(-64, 64) / 64.0};
  }

  Vector numbers(int count) {
    Vector x(count);
    for (Number& entry : x) entry = number();
    return x;
  }

  // Unsorted, with duplicates, and dominated by its diagonal.
  Entries system(int n, bool hermitian) {
    Entries a{n, n};
    for (int i = 0; i < n; ++i) a.add(i, i, 1);
    for (int count = 0; count < 2 * n; ++count) {
      const int i = draw(0, n - 1);
      const int j = draw(0, n - 1);
      const Number value = number();
      a.add(i, j, value);
      if (hermitian) a.add(j, i, std::conj(value));
      for (const int k : {i, j}) a.add(k, k, 1.5);
    }
    return a;
  }

  Matrix* fresh() { return &made_.emplace_back(); }

  Matrix matrix(Entries a, magma_storage_t format = Magma_CSR, magma_location_t at = Magma_DEV) {
    Matrix given{};
    given.storage_type = Magma_COO;
    given.num_rows = a.rows;
    given.num_cols = a.cols;
    given.row = a.row.data();
    given.col = a.col.data();
    const Matrix placed = place(given, a.val, at);
    Matrix* const result = fresh();
    EXPECT_EQ(P::convert(placed, result, Magma_COO, format, nullptr), 0) << magma_last_error();
    return *result;
  }

  Matrix block(const Vector& x, int cols = 1, magma_location_t at = Magma_DEV) {
    Matrix given{};
    given.storage_type = Magma_DENSE;
    given.num_rows = static_cast<int>(x.size()) / cols;
    given.num_cols = cols;
    return place(given, x, at);
  }

  static Vector read(const Matrix& v) {
    std::vector<C> values(v.nnz);
    magma_int_t size = 0;
    EXPECT_EQ(P::copy(v, &size, &size, values.data(), nullptr), 0) << magma_last_error();
    Vector result;
    for (const C& value : values) result.emplace_back(std::bit_cast<T>(value));
    return result;
  }

  static C scalar(Number x) {
    if constexpr (std::is_same_v<T, R>) {
      return static_cast<R>(x.real());
    } else {
      return std::bit_cast<C>(static_cast<T>(x));
    }
  }

  // Leaves the result in `solution`, and checks the reported residual against it.
  magma_int_t solve(const Entries& a, const Vector& b, magma_solver_type solver,
                    magma_solver_type preconditioner = Magma_NONE) {
    options.solver_par.solver = solver;
    options.precond_par.solver = preconditioner;
    Matrix x = block(Vector(b.size(), guess));
    const magma_int_t code = P::solve(matrix(a), block(b), &x, &options, nullptr);
    EXPECT_EQ(options.solver_par.info, code);
    solution = read(x);
    if (std::isfinite(options.solver_par.final_res)) {
      const double size = distance(b, Vector(b.size()));
      const double residual = distance(a.times(solution), b);
      EXPECT_NEAR(options.solver_par.final_res, residual, 1e-3 * residual + 20 * kEpsilon * size);
      EXPECT_EQ(code == 0, options.solver_par.final_res <= options.solver_par.rtol * size);
    }
    return code;
  }

  typename P::Options options{{Magma_CG, static_cast<R>(200 * kEpsilon), 0, 300, 0, 0, 0, 0, 0, 0},
                              {}};
  double guess = 0;
  Vector solution;

 private:
  Matrix place(Matrix given, const Vector& numbers, magma_location_t at) {
    std::vector<C> values;
    for (const Number x : numbers) values.push_back(scalar(x));
    given.memory_location = Magma_CPU;
    given.val = values.data();
    given.nnz = static_cast<int>(values.size());
    Matrix* const result = fresh();
    EXPECT_EQ(P::transfer(given, result, Magma_CPU, at, nullptr), 0) << magma_last_error();
    return *result;
  }

  std::mt19937 bits_{23};  // NOLINT(bugprone-random-generator-seed)
  std::deque<Matrix> made_;
};

constexpr magma_solver_type kSolvers[] = {Magma_PCG, Magma_PBICGSTAB, Magma_PGMRES,
                                          Magma_PIDRMERGE};

bool says(const char* text) {
  return std::string(magma_last_error()).find(text) != std::string::npos;
}

template <class P>
class SparseProperties : public testing::Test {};
using SparsePrecisions = testing::Types<Single, Double, SingleComplex, DoubleComplex>;
TYPED_TEST_SUITE(SparseProperties, SparsePrecisions, );

TYPED_TEST(SparseProperties, EveryFormatAndItsTransposeMultiplyAsTheEntriesDo) {
  Bench<TypeParam> bench;
  for (int trial = 0; trial < 24; ++trial) {
    Entries a{bench.draw(0, 9), bench.draw(0, 9)};
    for (int count = a.rows * a.cols * (trial % 3); count > 0; --count) {
      a.add(bench.draw(0, a.rows - 1), bench.draw(0, a.cols - 1), bench.number());
    }
    const auto anywhere = [&] { return bench.draw(0, 1) == 0 ? Magma_CPU : Magma_DEV; };
    const magma_storage_t formats[] = {Magma_CSR, Magma_CSC, Magma_COO, Magma_DENSE};
    auto* const back = bench.fresh();
    const auto flipped =
        bench.matrix({a.cols, a.rows, a.col, a.row, a.val}, formats[trial % 4], anywhere());
    ASSERT_EQ(TypeParam::transpose(flipped, back, nullptr), 0);

    const Number alpha = bench.number();
    const Number beta = trial % 5 == 0 ? 0 : bench.number();
    Vector x;
    Vector y;
    Vector expected;
    const int columns = bench.draw(1, 3);
    for (int j = 0; j < columns; ++j) {
      const Vector column = bench.numbers(a.cols);
      x.insert(x.end(), column.begin(), column.end());
      for (const Number product : a.times(column)) {
        const Number old = bench.number();
        y.push_back(beta == 0.0 ? NAN : old);
        expected.push_back(alpha * product + beta * old);
      }
    }
    const auto result = bench.block(y, columns, anywhere());
    ASSERT_EQ(TypeParam::product(bench.scalar(alpha), *back, bench.block(x, columns, anywhere()),
                                 bench.scalar(beta), result, nullptr),
              0)
        << magma_last_error();
    EXPECT_LE(distance(bench.read(result), expected), 100 * bench.kEpsilon) << trial;
  }
}

TYPED_TEST(SparseProperties, EverySolverMeetsTheToleranceWithEveryPreconditioner) {
  Bench<TypeParam> bench;
  for (const auto solver : kSolvers) {
    for (const auto kind : {Magma_NONE, Magma_JACOBI, Magma_VBJACOBI, Magma_ILU, Magma_ICC}) {
      for (const int n : {bench.draw(1, 5), bench.draw(6, 70)}) {
        const Entries a = bench.system(n, solver == Magma_PCG || kind == Magma_ICC);
        bench.options.solver_par.restart = bench.draw(0, 6);
        EXPECT_EQ(bench.solve(a, bench.numbers(n), solver, kind), 0)
            << solver << " " << kind << " " << n << ": " << magma_last_error();
      }
    }
  }
}

// A wrong recurrence would still converge, through restarts, but not in so few iterations.
TYPED_TEST(SparseProperties, IterationsAreAsFewAsTheTheorySays) {
  Bench<TypeParam> bench;
  bench.options.solver_par.rtol = std::sqrt(bench.kEpsilon);
  bench.options.precond_par.bsize = 8;
  for (const auto solver : kSolvers) {
    const Entries a = bench.system(8, solver == Magma_PCG);
    EXPECT_EQ(bench.solve(a, bench.numbers(8), solver), 0);
    EXPECT_LE(bench.options.solver_par.numiter, solver == Magma_PIDRMERGE ? 8 + 8 / 4 : 8)
        << solver;

    Entries full = bench.system(8, true);  // whose incomplete factors are complete
    for (int at = 0; at < 64; ++at) full.add(at / 8, at % 8, 0);
    for (const auto kind : {Magma_VBJACOBI, Magma_ILU, Magma_ICC}) {
      EXPECT_EQ(bench.solve(full, bench.numbers(8), solver, kind), 0);
      EXPECT_EQ(bench.options.solver_par.numiter, 1) << solver << " " << kind;
    }
  }
}

TEST(SparseSolvers, LongVectorsGiveTheSameBitsEachTime) {
  Bench<Double> bench;
  bench.options.solver_par.rtol = 1e-4;
  const Entries a = bench.system(2500, true);
  const Vector b = bench.numbers(a.rows);
  for (const auto solver : kSolvers) {
    EXPECT_EQ(bench.solve(a, b, solver, Magma_ICC), 0);
    const Vector first = bench.solution;
    EXPECT_EQ(bench.solve(a, b, solver, Magma_ICC), 0);
    EXPECT_EQ(bench.solution, first);
  }
}

// A step multiplies by short rows itself, in several parts for a warp. cuSPARSE takes longer ones.
TEST(SparseSolvers, TakeRowsOfAnyLength) {
  Bench<Double> bench;
  bench.options.solver_par.rtol = 1e-10;
  for (const int length : {200, 300}) {
    Entries a = bench.system(333, true);
    for (int at = 0; at < 3 * length; ++at) {
      a.add(at % 3, at / 3, 0x1p-8);
      a.add(at / 3, at % 3, 0x1p-8);
    }
    for (const auto solver : kSolvers)
      EXPECT_EQ(bench.solve(a, bench.numbers(a.rows), solver, Magma_JACOBI), 0) << solver;
  }
}

TEST(SparseSolvers, TakeZerosAndExtremeRightHandSides) {
  Bench<Double> bench;
  for (const auto solver : kSolvers) {
    bench.guess = 3;
    EXPECT_EQ(bench.solve(laplacian(5), Vector(5), solver), 0);
    EXPECT_EQ(bench.solution, Vector(5));
    EXPECT_EQ(bench.solve({5, 5}, Vector(5), solver), 0);
    EXPECT_EQ(bench.solve({}, {}, solver, Magma_ILU), 0);
    EXPECT_EQ(bench.solve({5, 5}, Vector(5, 1), solver),
              solver == Magma_PCG ? MAGMA_NONSPD : MAGMA_DIVERGENCE);
    EXPECT_EQ(bench.solution, Vector(5, 3));
    bench.guess = 0;
    for (const double size : {1e-290, 1e290}) {
      EXPECT_EQ(bench.solve(laplacian(5), Vector(5, size), solver), 0) << magma_last_error();
      for (const auto kind : {Magma_NONE, Magma_JACOBI}) {
        EXPECT_EQ(bench.solve(laplacian(5, size), Vector(5, 1), solver, kind), 0)
            << magma_last_error();
      }
    }
  }
}

TEST(SparseSolvers, EachFailureHasItsCodeAndMessage) {
  Bench<Double> bench;
  const Entries swap = dense(2, {0, 1, 1, 0});
  EXPECT_EQ(bench.solve(swap, {1, 0}, Magma_BICGSTAB), MAGMA_DIVERGENCE);
  EXPECT_TRUE(says("broke down"));
  EXPECT_EQ(bench.solve(dense(2, {1, 0, 0, -2}), {1, 1}, Magma_CG), MAGMA_NONSPD);
  EXPECT_TRUE(says("the matrix is not positive definite"));
  for (const auto kind : {Magma_JACOBI, Magma_ILU, Magma_ICC}) {
    EXPECT_EQ(bench.solve(swap, {1, 0}, Magma_PGMRES, kind), MAGMA_ERR_BADPRECOND);
    EXPECT_TRUE(says("in row 0"));
  }
  for (const auto kind : {Magma_VBJACOBI, Magma_ILU, Magma_ICC}) {
    EXPECT_EQ(bench.solve(dense(2, {1, 1, 1, 1}), {1, 0}, Magma_PGMRES, kind),
              MAGMA_ERR_BADPRECOND);
    EXPECT_TRUE(says("in row 1"));
  }
  bench.options.solver_par.maxiter = 7;
  for (const auto solver : kSolvers) {
    EXPECT_EQ(bench.solve(dense(2, {1, NAN, 0, 1}), {1, 1}, solver), MAGMA_ERR_NAN);
    EXPECT_EQ(bench.solve(laplacian(2), {1, INFINITY}, solver), MAGMA_ERR_NAN);
    EXPECT_EQ(bench.solve(laplacian(60), Vector(60, 1), solver), MAGMA_NOTCONVERGED);
    EXPECT_EQ(bench.options.solver_par.numiter, 7);
  }
  bench.options.solver_par.restart = 1;
  EXPECT_EQ(bench.solve(swap, {1, 0}, Magma_GMRES), MAGMA_SLOW_CONVERGENCE);
  EXPECT_TRUE(says("stopped falling"));
  bench.options.solver_par = {Magma_CG, 1e-30, 0, 100000, 0, 0, 0, 0, 0, 0};
  EXPECT_EQ(bench.solve(bench.system(50, true), bench.numbers(50), Magma_CG),
            MAGMA_SLOW_CONVERGENCE);
  EXPECT_LT(bench.options.solver_par.numiter, 1000);
}

TEST(SparseSolvers, BorrowedRowsMayBeUnsortedButNotOutOfRange) {
  Bench<Double> bench;
  int row[] = {0, 3, 3, 4};
  int col[] = {2, 0, 2, 3};
  double val[] = {1, 2, 4, 8};
  magma_d_matrix a{};
  EXPECT_EQ(magma_dcsrset(3, 3, row, col, val, &a, nullptr), MAGMA_ERR_ILLEGAL_VALUE);
  EXPECT_TRUE(says("A.col[3] is 3"));
  ASSERT_EQ(magma_dcsrset(3, 4, row, col, val, &a, nullptr), 0);
  const magma_d_matrix y = bench.block(Vector(3));
  EXPECT_EQ(magma_d_spmv(1, a, bench.block({1, 1, 10, 100}), 0, y, nullptr), 0);
  EXPECT_EQ(bench.read(y), (Vector{52, 0, 800}));
  EXPECT_EQ(magma_d_spmv(1, a, y, 0, y, nullptr), MAGMA_ERR_ILLEGAL_VALUE);
  EXPECT_TRUE(says("x is 3 x 1"));
  testing::internal::CaptureStdout();
  EXPECT_EQ(magma_dprint_matrix(a, nullptr), 0);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "3 x 4, with 3 entries\n(0, 0) 2\n(0, 2) 5\n(2, 3) 8\n");
  row[2] = 2;
  EXPECT_EQ(magma_dcsrset(3, 4, row, col, val, &a, nullptr), MAGMA_ERR_ILLEGAL_VALUE);
  EXPECT_TRUE(says("A.row[2] is 2"));
  EXPECT_EQ(magma_dmfree(&a, nullptr), 0);
}

TEST(SparseSolvers, BorrowedArraysOnTheDeviceAreCheckedThere) {
  Bench<Double> bench;
  const magma_d_matrix a = bench.matrix(laplacian(300));
  magma_d_matrix borrowed{};
  const auto borrow_with = [&](int* place, int value) {
    int old = 0;
    magma_getvector(1, sizeof(int), place, 1, &old, 1, nullptr);
    magma_setvector(1, sizeof(int), &value, 1, place, 1, nullptr);
    const magma_int_t code = magma_dcsrset(300, 300, a.row, a.col, a.val, &borrowed, nullptr);
    magma_setvector(1, sizeof(int), &old, 1, place, 1, nullptr);
    return code;
  };
  for (const int last : {299, 298, 0}) {
    EXPECT_EQ(borrow_with(a.col + 897, last), 0);
    EXPECT_EQ(borrowed.canonical, last == 299 ? MagmaTrue : MagmaFalse);
  }
  for (const int bad : {-1, 1 << 30}) {
    EXPECT_EQ(borrow_with(a.col + 897, bad), MAGMA_ERR_ILLEGAL_VALUE);
    EXPECT_TRUE(says("A.col[897]"));
    EXPECT_EQ(borrow_with(a.row + 290, bad), MAGMA_ERR_ILLEGAL_VALUE);
    EXPECT_TRUE(says("A.row[29"));
  }
  EXPECT_EQ(borrow_with(a.row, 1), MAGMA_ERR_ILLEGAL_VALUE);
}

TEST(SparseSolvers, TakeAnOperatorWithAPreconditionerThatIsSetUp) {
  Bench<Double> bench;
  magma_d_matrix a = bench.matrix(laplacian(20));
  const magma_d_matrix b = bench.block(Vector(20, 1));
  magma_d_matrix x = bench.block(Vector(20), 1, Magma_CPU);
  const magma_d_operator apply = [](const double* dx, double* dy, void* context,
                                    magma_queue_t queue) -> magma_int_t {
    if (context == nullptr) return MAGMA_ERR_NOT_FOUND;
    magma_d_matrix from{};
    magma_d_matrix to{};
    magma_dvset(20, 1, const_cast<double*>(dx), &from, queue);
    magma_dvset(20, 1, dy, &to, queue);
    return magma_d_spmv(1, *static_cast<magma_d_matrix*>(context), from, 0, to, queue);
  };
  magma_dopts options{};
  options.solver_par.solver = Magma_PIDRMERGE;
  options.precond_par.solver = Magma_ILU;
  ASSERT_EQ(magma_dsolverinfo_init(&options.solver_par, &options.precond_par, nullptr), 0);
  EXPECT_EQ(magma_d_solver_operator(apply, &a, b, &x, &options, nullptr), MAGMA_ERR_ILLEGAL_VALUE);
  ASSERT_EQ(magma_d_precondsetup(a, b, &options.solver_par, &options.precond_par, nullptr), 0);
  EXPECT_EQ(magma_d_solver_operator(apply, nullptr, b, &x, &options, nullptr), MAGMA_ERR_NOT_FOUND);
  EXPECT_EQ(magma_d_solver_operator(apply, &a, b, &x, &options, nullptr), 0);
  EXPECT_LT(distance(laplacian(20).times(bench.read(x)), Vector(20, 1)), 1e-9);
  EXPECT_EQ(magma_dsolverinfo_free(&options.solver_par, &options.precond_par, nullptr), 0);
}

}  // namespace
}  // namespace tephra::test::sparse_solvers
