// The drivers with grid-wide kernels, on a card that refuses such grids, as one under MPS may.
#include <functional>

#include "fixture.hpp"

namespace tephra::test {
namespace {

class RefusedGrids : public OnMock {
 protected:
  static constexpr magma_int_t n = 1100;

  // The call must have met a refusal, and still succeed.
  static void expect_to_survive(const char* name, const std::function<magma_int_t()>& call) {
    mock::take_launches();
    EXPECT_EQ(call(), 0) << name;
    EXPECT_TRUE(std::ranges::any_of(mock::take_launches(), &mock::LaunchRecord::was_refused))
        << name;
  }

  RefusedGrids() {
    mock::install({kHopper});
    mock::refuse(mock::Launch::cooperative, cudaErrorCooperativeLaunchTooLarge, 1);
    mock::refuse(mock::Launch::cluster, cudaErrorInvalidClusterSize);
  }

  std::vector<double> values_ = std::vector<double>(n);
  std::vector<magma_int_t> pivots_ = std::vector<magma_int_t>(n);
  magma_int_t info_ = 0;
};

TEST_F(RefusedGrids, TheSvdAndPivotedQrGoOn) {
  const Initialized library;
  const Zeros a = device_zeros(n, n);
  const Zeros u = device_zeros(n, n);
  const Zeros vt = device_zeros(n, n);
  for (const magma_vec_t job : {MagmaNoVec, MagmaSomeVec}) {
    expect_to_survive("gesvd", [&] {
      return magma_dgesvd_gpu(job, job, n, n, a.get(), n, values_.data(), u.get(), n, vt.get(), n,
                              &info_);
    });
  }
  magma_int_t rank = 0;
  expect_to_survive("gelsd", [&] {
    return magma_dgelsd_gpu(n, n, 2, a.get(), n, u.get(), n, values_.data(), -1, &rank, nullptr, 0,
                            nullptr, &info_);
  });
  expect_to_survive("geqp3", [&] {
    return magma_dgeqp3_gpu(n, n, a.get(), n, pivots_.data(), u.get(), nullptr, 0, &info_);
  });
}

TEST_F(RefusedGrids, LdlGoesOn) {
  const Initialized library;
  const Zeros a = device_zeros(n, n);
  for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper}) {
    expect_to_survive(
        "sytrf", [&] { return magma_dsytrf_gpu(uplo, n, a.get(), n, pivots_.data(), &info_); });
  }
}

TEST_F(RefusedGrids, RefinementGoesOn) {
  const Initialized library;
  const Zeros a = device_zeros(n, n);
  const Zeros singles = device_zeros(n, n);
  const Zeros columns = device_zeros(n, 4);
  const auto column = [&](std::size_t j) { return columns.get() + j * n; };
  magma_int_t steps = 0;
  for (const auto solver : {magma_dsgesv_gpu, magma_dhgesv_iteref_gpu}) {
    expect_to_survive("gesv", [&] {
      return solver(MagmaNoTrans, n, 1, a.get(), n, pivots_.data(),
                    reinterpret_cast<magma_int_t*>(column(0)), column(1), n, column(2), n,
                    column(3), reinterpret_cast<float*>(singles.get()), &steps, &info_);
    });
  }
}

}  // namespace
}  // namespace tephra::test
