// bench_cg [side]...: times CG on the 7-point Poisson matrix in double precision, beside a plain
// loop of cuSPARSE and cuBLAS calls. It fails unless both solutions have a small true residual.
#include <cublas_v2.h>
#include <cusparse.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "magma/krylov.hpp"
#include "sparse/poisson.hpp"

namespace {

using magma::Index;
using Matrix = magma::DeviceSparseMatrix<double>;
using Vector = magma::DeviceVector<double>;

constexpr double kTolerance = 1e-8;
constexpr double kWarmUpTolerance = 0.9;
constexpr int kMostSteps = 10000;

template <class Status>
void check(Status status) {
  magma::detail::require(status == Status{}, "a call of CUDA returned ", static_cast<int>(status));
}

// The textbook iteration, with its scalars on the host. Setting it up is not timed.
class PlainLoop {
 public:
  explicit PlainLoop(const Matrix& a) : n_(static_cast<int>(a.rows())), r_(n_), p_(n_), q_(n_) {
    check(cublasCreate(&blas_));
    check(cusparseCreate(&sparse_));
    const auto& csr = a.get();
    check(cusparseCreateCsr(&a_, n_, n_, csr.nnz, csr.drow, csr.dcol, csr.dval, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    check(cusparseCreateDnVec(&factor_, n_, p_.data(), CUDA_R_64F));
    check(cusparseCreateDnVec(&product_, n_, q_.data(), CUDA_R_64F));
    std::size_t bytes = 0;
    check(multiply(cusparseSpMV_bufferSize, &bytes));
    buffer_ = Vector(static_cast<Index>(bytes / sizeof(double) + 1));
  }
  PlainLoop(const PlainLoop&) = delete;
  PlainLoop& operator=(const PlainLoop&) = delete;
  ~PlainLoop() {
    cusparseDestroyDnVec(product_);
    cusparseDestroyDnVec(factor_);
    cusparseDestroySpMat(a_);
    cusparseDestroy(sparse_);
    cublasDestroy(blas_);
  }

  // x starts as zero. Returns the number of steps.
  Index solve(const Vector& b, Vector& x, double rtol) {
    check(cublasDcopy(blas_, n_, b.data(), 1, r_.data(), 1));
    check(cublasDcopy(blas_, n_, b.data(), 1, p_.data(), 1));
    double rho = dot(r_, r_);
    const double goal = rtol * rtol * rho;
    Index steps = 0;
    for (; rho > goal && steps < kMostSteps; ++steps) {
      check(multiply(cusparseSpMV, buffer_.data()));
      const double alpha = rho / dot(p_, q_);
      axpy(alpha, p_, x);
      axpy(-alpha, q_, r_);
      const double previous = std::exchange(rho, dot(r_, r_));
      const double beta = rho / previous;
      check(cublasDscal(blas_, n_, &beta, p_.data(), 1));
      axpy(1, r_, p_);
    }
    return steps;
  }

 private:
  template <class Routine, class Last>
  cusparseStatus_t multiply(Routine routine, Last last) {
    const double one = 1;
    const double zero = 0;
    return routine(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, factor_, &zero, product_,
                   CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last);
  }
  double dot(const Vector& x, const Vector& y) {
    double sum = 0;
    check(cublasDdot(blas_, n_, x.data(), 1, y.data(), 1, &sum));
    return sum;
  }
  void axpy(double alpha, const Vector& x, Vector& y) {
    check(cublasDaxpy(blas_, n_, &alpha, x.data(), 1, y.data(), 1));
  }

  int n_;
  Vector r_, p_, q_, buffer_;
  cublasHandle_t blas_ = nullptr;
  cusparseHandle_t sparse_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  cusparseDnVecDescr_t factor_ = nullptr;
  cusparseDnVecDescr_t product_ = nullptr;
};

// The median of some runs, each from x = 0. The warm-up stops early.
template <class Work>
double median_seconds(Vector& x, int runs, Work work) {
  std::vector<double> times;
  for (int run = 0; run <= runs; ++run) {
    magma::fill(x, 0);
    const auto start = std::chrono::steady_clock::now();
    work(run == 0 ? kWarmUpTolerance : kTolerance);
    check(cudaDeviceSynchronize());
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin() + 1, times.end());
  return times[1 + runs / 2];
}

// On the host, where b is all ones. The plain loop tests only its recurrence, which drifts.
void check_solution(const char* name, int side, const Vector& dx) {
  const auto copy = magma::to_host(dx);
  const double* const x = copy.data();
  double sum = 0;
  for (int i = 0; i < copy.size(); ++i) {
    double r = 1 - 6 * x[i];
    for (const int step : {1, side, side * side}) {
      const int place = i / step % side;
      r += (place > 0 ? x[i - step] : 0) + (place < side - 1 ? x[i + step] : 0);
    }
    sum += r * r;
  }
  const double residual = std::sqrt(sum / static_cast<double>(copy.size()));
  magma::detail::require(residual <= 1.1 * kTolerance, name, " has the residual ", residual);
}

void compare(int side) {
  const Matrix a = tephra::support::poisson_matrix<double, magma::Space::device>(side);
  const int runs = side <= 128 ? 9 : 1;
  Vector b(a.rows());
  Vector x(a.rows());
  magma::fill(b, 1);

  Index steps = 0;
  const double ours = median_seconds(x, runs, [&](double rtol) {
    steps = magma::cg(a, b, x, {.rtol = rtol, .max_iterations = kMostSteps}).iterations;
  });
  check_solution("Tephra", side, x);
  PlainLoop loop(a);
  Index plain_steps = 0;
  const double plain =
      median_seconds(x, runs, [&](double rtol) { plain_steps = loop.solve(b, x, rtol); });
  check_solution("the plain loop", side, x);

  // A step must read the matrix, and read or write a vector ten times.
  const auto step_bytes = static_cast<double>(12 * a.nonzeros() + (4 + 10 * 8) * a.rows());
  Vector from(1 << 27);
  Vector to(from.size());
  const std::size_t bytes = from.size() * sizeof(double);
  const double copy = median_seconds(x, 5, [&](double /*rtol*/) {
    check(cudaMemcpy(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice));
  });
  const double share =
      step_bytes * static_cast<double>(steps) / ours / (2 * static_cast<double>(bytes) / copy);
  std::printf("| %d | %.2f | %ld | %.2f | %ld | %.2f | %.0f%% |\n", side, 1e3 * ours, steps,
              1e3 * plain, plain_steps, plain / ours, 100 * share);
}

}  // namespace

int main(int argc, char** argv) try {
  magma::detail::require(magma::detail::call(magma_getdevice_arch) != 0, "bench_cg needs a GPU");
  std::vector<std::string> sides(argv + 1, argv + argc);
  if (sides.empty()) sides = {"64", "256"};
  std::puts(
      "| Side | Tephra, ms | Steps | Plain loop, ms | Steps | Loop / Tephra | Share of a copy's "
      "speed |\n"
      "|:--|--:|--:|--:|--:|--:|--:|");
  for (const std::string& side : sides) compare(std::atoi(side.c_str()));  // NOLINT: 0 is refused
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
