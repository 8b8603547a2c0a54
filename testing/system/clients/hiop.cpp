// The calls with which the optimizer HiOp factors a KKT matrix, reads its inertia and solves: with
// pivots on the device, without them, and with pivots on the host.
#include <magma_v2.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr magma_int_t kUnknowns = 60;
constexpr magma_int_t kConstraints = 25;
constexpr magma_int_t kOrder = kUnknowns + kConstraints;

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "hiop: %s failed\n", what);
  std::_Exit(EXIT_FAILURE);
}

// [H J'; J -delta I], with a diagonal H and a J of full rank.
std::vector<double> kkt_matrix(double delta) {
  std::vector<double> a(std::size_t{kOrder} * kOrder);
  for (magma_int_t i = 0; i < kOrder; ++i) {
    a[i + i * kOrder] = i < kUnknowns ? 0.1 + 0.01 * static_cast<double>(i) : -delta;
    for (magma_int_t j = 0; j < kUnknowns && i >= kUnknowns; ++j) {
      a[i + j * kOrder] = a[j + i * kOrder] = std::sin(static_cast<double>(i * j + j * j));
    }
  }
  return a;
}

template <class Int>
bool is_kkt_inertia(const std::array<Int, 3>& counts) {
  return counts == std::array<Int, 3>{kUnknowns, kConstraints, 0};
}

class DeviceSolver {
 public:
  DeviceSolver() {
    magma_queue_create(0, &queue_);
    require(magma_dmalloc(&da_, std::size_t{kOrder} * ldda_) == 0 &&
                magma_dmalloc(&db_, ldda_) == 0 && magma_malloc(&dcounts_, 3 * sizeof(int)) == 0 &&
                magma_imalloc_pinned(&ipiv_, ldda_) == 0,
            "allocation");
  }
  DeviceSolver(const DeviceSolver&) = delete;
  DeviceSolver& operator=(const DeviceSolver&) = delete;
  ~DeviceSolver() {
    magma_free(da_);
    magma_free(db_);
    magma_free(dcounts_);
    magma_free_pinned(ipiv_);
    magma_queue_destroy(queue_);
  }

  void factor(const std::vector<double>& a, magma_uplo_t uplo, bool pivoting) {
    magma_dsetmatrix(kOrder, kOrder, a.data(), kOrder, da_, ldda_, queue_);
    int* const dcounts = static_cast<int*>(dcounts_);
    magma_int_t info = -1;
    if (pivoting) {
      require(magma_dsytrf_gpu(uplo, kOrder, da_, ldda_, ipiv_, &info) == 0, "dsytrf_gpu");
      info = magmablas_dsiinertia(uplo, kOrder, da_, ldda_, ipiv_, dcounts, queue_);
    } else {
      require(magma_dsytrf_nopiv_gpu(uplo, kOrder, da_, ldda_, &info) == 0, "dsytrf_nopiv_gpu");
      info = magmablas_ddiinertia(kOrder, da_, ldda_, dcounts, queue_);
    }
    std::array<int, 3> counts{};
    magma_getvector(3, sizeof(int), dcounts, 1, counts.data(), 1, queue_);
    require(info == 0 && is_kkt_inertia(counts), "the inertia on the device");
  }

  // For the solution (1, 2, 3, ...) times `scale`.
  void solve(const std::vector<double>& a, magma_uplo_t uplo, bool pivoting, double scale) {
    const auto solution = [&](magma_int_t i) { return scale * static_cast<double>(i + 1); };
    std::vector<double> x(kOrder);
    for (magma_int_t j = 0; j < kOrder; ++j) {
      for (magma_int_t i = 0; i < kOrder; ++i) x[i] += a[i + j * kOrder] * solution(j);
    }
    magma_dsetmatrix(kOrder, 1, x.data(), kOrder, db_, ldda_, queue_);
    magma_int_t info = -1;
    pivoting ? magma_dsytrs_gpu(uplo, kOrder, 1, da_, ldda_, ipiv_, db_, ldda_, &info, queue_)
             : magma_dsytrs_nopiv_gpu(uplo, kOrder, 1, da_, ldda_, db_, ldda_, &info);
    require(info == 0, "the solve");
    magma_dgetmatrix(kOrder, 1, db_, ldda_, x.data(), kOrder, queue_);
    for (magma_int_t i = 0; i < kOrder; ++i) {
      require(std::abs(x[i] - solution(i)) < 1e-7, "the check of the solution");
    }
  }

 private:
  magma_int_t ldda_ = magma_roundup(kOrder, 32);
  magma_queue_t queue_ = nullptr;
  double* da_ = nullptr;
  double* db_ = nullptr;
  void* dcounts_ = nullptr;
  magma_int_t* ipiv_ = nullptr;
};

void factor_on_host(std::vector<double> a, magma_uplo_t uplo) {
  std::vector<magma_int_t> ipiv(kOrder);
  std::vector<double> work(kOrder);
  std::array<double, 2> det{};
  std::array<magma_int_t, 3> counts{};
  magma_int_t info = -1;
  require(magma_dsytrf(uplo, kOrder, a.data(), kOrder, ipiv.data(), &info) == 0, "dsytrf");
  const std::vector<double> factors = a;
  magma_dsidi(uplo, a.data(), kOrder, kOrder, ipiv.data(), det.data(), counts.data(), work.data(),
              100, &info);
  require(info == 0 && is_kkt_inertia(counts) && a == factors, "dsidi");
}

}  // namespace

int main() {
  require(magma_init() == MAGMA_SUCCESS, "magma_init");
  for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper}) {
    DeviceSolver solver;
    for (const bool pivoting : {true, false}) {
      // Without pivots, the regularized matrix is the one that is safe.
      const std::vector<double> a = kkt_matrix(pivoting ? 0 : 1e-2);
      solver.factor(a, uplo, pivoting);
      for (const double scale : {1.0, -0.5}) solver.solve(a, uplo, pivoting, scale);
    }
    factor_on_host(kkt_matrix(0), uplo);
  }
  magma_finalize();
  std::puts("hiop: passed");
}
