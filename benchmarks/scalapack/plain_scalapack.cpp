// A program that knows only ScaLAPACK, for compare.py to run with and without the stand-in.
//   plain_scalapack <n> <grid rows> <grid columns> <block> <routine>...
// For each call it prints the routine, its seconds, those in pXgemr2d, and the residual ratio of a
// solution by ScaLAPACK's own routines.
#include <dlfcn.h>

#include <array>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "standin/scalapack/scalapack.hpp"

using namespace tephra;
using namespace tephra::scalapack;

// A matrix and the row and column at which it starts.
#define TEPHRA_MATRIX double*, In, In, const Descriptor*

extern "C" {
void pdgetrf_(In m, In n, TEPHRA_MATRIX, int* ipiv, int* info);
void pdpotrf_(const char* uplo, In n, TEPHRA_MATRIX, int* info, std::size_t);
void pdgeqrf_(In m, In n, TEPHRA_MATRIX, double* tau, double* work, In lwork, int* info);
void pdgetrs_(const char* trans, In n, In nrhs, TEPHRA_MATRIX, In ipiv, TEPHRA_MATRIX, int* info,
              std::size_t);
void pdpotrs_(const char* uplo, In n, In nrhs, TEPHRA_MATRIX, TEPHRA_MATRIX, int* info,
              std::size_t);
void pdormqr_(const char* side, const char* trans, In m, In n, In k, TEPHRA_MATRIX, double* tau,
              TEPHRA_MATRIX, double* work, In lwork, int* info, std::size_t, std::size_t);
void pdtrsv_(const char* uplo, const char* trans, const char* diag, In n, TEPHRA_MATRIX,
             TEPHRA_MATRIX, In stride);
}

namespace {

constexpr int kOne = 1;
double seconds_redistributing = 0;

// In (-1, 1), and a function of its position alone.
double noise(std::uint64_t position) {
  for (int round = 0; round < 3; ++round) {
    position = (position + 1) * 0x9e3779b97f4a7c15;
    position ^= position >> 32;
  }
  return static_cast<double>(static_cast<std::int64_t>(position)) * 0x1p-63;
}

void sum_over_ranks(std::vector<double>& values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), narrow(std::ssize(values)), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
}

class System {
 public:
  System(const Grid& grid, int n, int block)
      : grid_(grid), n_(n), desca_{1, grid.context, n, n, block, block} {
    desca_.ld = narrow(std::max<Index>(grid.down(desca_).count(n), 1));
    descb_ = desca_;
    descb_.cols = 1;
    rows_.resize(grid.down(desca_).count(n));
    for (Index i = 0; i < std::ssize(rows_); ++i) rows_[i] = grid.down(desca_).global(i);
    a_.resize(desca_.ld * grid.across(desca_).count(n));
    pivots_.resize(desca_.ld + block);
    tau_.resize(n);
    work_.resize(Index{block} * (2 * n + 4 * block));
  }

  void prepare(const std::string& routine) {
    routine_ = routine;
    if (routine != "lu" && routine != "qr" && routine != "lower" && routine != "upper") {
      throw std::invalid_argument("a routine is lu, qr, lower or upper, not " + routine);
    }
    for_each_entry([](double& stored, double entry, Index, Index) { stored = entry; });
  }

  int factor() {
    int info = 0;
    const int lwork = narrow(std::ssize(work_));
    if (routine_ == "lu") {
      pdgetrf_(&n_, &n_, a_.data(), &kOne, &kOne, &desca_, pivots_.data(), &info);
    } else if (routine_ == "qr") {
      pdgeqrf_(&n_, &n_, a_.data(), &kOne, &kOne, &desca_, tau_.data(), work_.data(), &lwork,
               &info);
    } else {
      pdpotrf_(routine_.c_str(), &n_, a_.data(), &kOne, &kOne, &desca_, &info, 1);
    }
    return info;
  }

  // |b - A x| / (n |A| |x| eps)
  double residual_ratio() {
    std::vector<double> b(desca_.ld);
    for (Index i = 0; i < std::ssize(rows_); ++i) b[i] = noise(~rows_[i]);
    solve(b.data());
    std::vector<double> x(n_);
    for (Index i = 0; grid_.col == 0 && i < std::ssize(rows_); ++i) x[rows_[i]] = b[i];
    sum_over_ranks(x);

    std::vector<double> product(n_);
    std::vector<double> column_norms(n_);
    for_each_entry([&](double&, double entry, Index i, Index j) {
      product[i] += entry * x[j];
      column_norms[j] += std::abs(entry);
    });
    sum_over_ranks(product);
    sum_over_ranks(column_norms);
    double residual = 0;
    double x_norm = 0;
    for (Index i = 0; i < n_; ++i) {
      residual += std::abs(noise(~i) - product[i]);
      x_norm += std::abs(x[i]);
    }
    return residual / (n_ * std::ranges::max(column_norms) * x_norm * DBL_EPSILON / 2);
  }

 private:
  template <class Visit>
  void for_each_entry(Visit&& visit) {
    const bool definite = routine_ != "lu" && routine_ != "qr";
    const Axis across = grid_.across(desca_);
    for (Index col = 0; col < across.count(n_); ++col) {
      const Index j = across.global(col);
      for (Index row = 0; row < std::ssize(rows_); ++row) {
        const Index i = rows_[row];
        const double entry = noise(definite && i < j ? j + i * n_ : i + j * n_);
        visit(a_[row + col * desca_.ld], definite && i == j ? 2 * std::sqrt(n_) : entry, i, j);
      }
    }
  }

  void solve(double* b) {
    int info = 0;
    const int lwork = narrow(std::ssize(work_));
    double* const a = a_.data();
    if (routine_ == "lu") {
      pdgetrs_("N", &n_, &kOne, a, &kOne, &kOne, &desca_, pivots_.data(), b, &kOne, &kOne, &descb_,
               &info, 1);
    } else if (routine_ == "qr") {
      pdormqr_("L", "T", &n_, &kOne, &n_, a, &kOne, &kOne, &desca_, tau_.data(), b, &kOne, &kOne,
               &descb_, work_.data(), &lwork, &info, 1, 1);
      pdtrsv_("U", "N", "N", &n_, a, &kOne, &kOne, &desca_, b, &kOne, &kOne, &descb_, &kOne);
    } else {
      pdpotrs_(routine_.c_str(), &n_, &kOne, a, &kOne, &kOne, &desca_, b, &kOne, &kOne, &descb_,
               &info, 1);
    }
  }

  const Grid& grid_;
  int n_;
  Descriptor desca_;
  Descriptor descb_;
  std::string routine_;
  std::vector<Index> rows_;  // of the whole matrix, for each local one
  std::vector<double> a_;
  std::vector<int> pivots_;
  std::vector<double> tau_;
  std::vector<double> work_;
};

void run(const std::vector<std::string>& arguments) {
  const auto number = [&](int index) { return std::stoi(arguments.at(index)); };
  int world = 0;
  const int default_context = 0;
  blacs_get_(&default_context, &default_context, &world);
  const OwnGrid grid(MPI_Comm_f2c(world), number(1), number(2));
  System system(grid, number(0), number(3));
  for (auto routine = arguments.begin() + 4; routine != arguments.end(); ++routine) {
    system.prepare(*routine);
    MPI_Barrier(MPI_COMM_WORLD);
    seconds_redistributing = 0;
    const double start = MPI_Wtime();
    const int info = system.factor();
    std::array seconds{MPI_Wtime() - start, seconds_redistributing};
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const double ratio = system.residual_ratio();
    if (info != 0 || !(ratio < 30)) throw std::runtime_error(*routine + " gave a wrong result");
    if (grid.row + grid.col > 0) continue;
    std::printf("%s %.6f %.6f %.3g\n", routine->c_str(), seconds[0], seconds[1], ratio);
  }
}

}  // namespace

// The loader gives the stand-in these in place of ScaLAPACK's. It moves doubles with either.
#define TEPHRA_TIMED(routine)                                                               \
  void scalapack::routine(In m, In n, const void* a, In ia, In ja, const Descriptor* desca, \
                          void* b, In ib, In jb, const Descriptor* descb, In context) {     \
    static auto* const real = reinterpret_cast<Gemr2d*>(dlsym(RTLD_NEXT, __func__));        \
    seconds_redistributing -= MPI_Wtime();                                                  \
    real(m, n, a, ia, ja, desca, b, ib, jb, descb, context);                                \
    seconds_redistributing += MPI_Wtime();                                                  \
  }
TEPHRA_TIMED(pdgemr2d_)
TEPHRA_TIMED(pzgemr2d_)

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "plain_scalapack: %s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Finalize();
}
