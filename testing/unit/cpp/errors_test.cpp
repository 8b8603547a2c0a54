// Exceptions, the C routines behind their messages, and starting the library.
#include <limits>
#include <optional>
#include <thread>
#include <vector>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;
using magma::Index;

template <class Work>
std::optional<Index> column_thrown_by(Work work) {
  try {
    work();
  } catch (const FactorizationError& error) {
    return error.column();
  }
  return std::nullopt;
}

TEST(Errors, SlicesStayInside) {
  HostMatrix<double> a(2, 3);
  EXPECT_ILLEGAL(a.block(1, 0, 2, 1), "cannot take 2 of 2 rows from index 1");
  EXPECT_ILLEGAL(a.column(3), "3 columns from index 3");
  EXPECT_ILLEGAL(a.row(-1), "rows from index -1");
  EXPECT_ILLEGAL(a(0, 3), "columns");
  EXPECT_ILLEGAL(a.row(0)[3], "elements");
  EXPECT_ILLEGAL(a.row(0).slice(1, std::numeric_limits<Index>::max()), "elements");
  EXPECT_EQ(a.block(2, 3, 0, 0).rows(), 0);
}

TEST(Errors, ShapesMustFit) {
  DeviceMatrix<double> a(2, 3);
  DeviceVector<double> x(2);
  EXPECT_ILLEGAL(HostMatrix<double>(-1, 2), "-1 x 2");
  EXPECT_ILLEGAL(HostMatrix<double>(Index{1} << 40, Index{1} << 40), "cannot allocate");
  EXPECT_ILLEGAL((HostMatrix<double>{{1, 2}, {3}}), "row 1 has 1 elements");
  EXPECT_ILLEGAL(DeviceMatrixView<double>(a.data(), 2, 2, 1), "leading dimension 1");
  EXPECT_ILLEGAL(DeviceVectorView<double>(a.data(), 2, 0), "stride 0");
  EXPECT_ILLEGAL(copy(a, DeviceMatrix<double>(3, 2)), "2 x 3", "3 x 2");
  EXPECT_ILLEGAL(a * x, "cannot multiply 2 x 3 by 2 x 1");
  EXPECT_ILLEGAL(multiply(1, transposed(a), x, 0, DeviceVector<double>(2)), "3 x 1", "2 x 1");
  EXPECT_ILLEGAL(multiply(1, a, a.row(0), 0, a.column(1)), "overlaps");
  EXPECT_ILLEGAL(dot(x, a.row(0)), "2 and 3");
  EXPECT_ILLEGAL(lu(a), "lu", "square");
  EXPECT_ILLEGAL(cholesky(a), "cholesky", "square");
  EXPECT_ILLEGAL(lu(DeviceMatrix<double>{{1}}).solve(x), "1 rows, but b has 2");
}

TEST(Errors, AMovedFromFactorizationDoesNotSolve) {
  const HostMatrix<double> a{{4}};
  const HostVector<double> b{8};
  const auto check = [&](auto factors) {
    const auto heir = std::move(factors);
    EXPECT_EQ(heir.solve(b)[0], 2);
    // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
    EXPECT_ILLEGAL(factors.solve(b), "moved from");
  };
  check(lu(a));
  check(cholesky(a));
  check(qr(a));
}

// Whether an expression in `a` compiles for a named Owner, and not for a temporary one.
#define NEEDS_A_NAME(Owner, expression) \
  needs_a_name<Owner>([]<class A>(A&& a) -> decltype(expression, void()) {})

template <class Owner, class Use>
constexpr bool needs_a_name(Use /*use*/) {
  return std::is_invocable_v<Use, Owner&> && std::is_invocable_v<Use, const Owner&> &&
         !std::is_invocable_v<Use, Owner> && !std::is_invocable_v<Use, const Owner>;
}

TEST(Errors, ATemporaryOwnerHasNoSlicesOrTransposes) {
  static_assert(NEEDS_A_NAME(HostVector<float>, std::forward<A>(a).slice(0, 1)));
  static_assert(NEEDS_A_NAME(HostMatrix<float>, std::forward<A>(a).block(0, 0, 1, 1)));
  static_assert(NEEDS_A_NAME(HostMatrix<float>, std::forward<A>(a).row(0)));
  static_assert(NEEDS_A_NAME(HostMatrix<float>, std::forward<A>(a).column(0)));
  static_assert(NEEDS_A_NAME(HostMatrix<float>, std::forward<A>(a).diagonal()));
  static_assert(NEEDS_A_NAME(HostMatrix<float>, transposed(std::forward<A>(a))));
  static_assert(NEEDS_A_NAME(HostMatrix<float>, adjoint(std::forward<A>(a))));
  const HostMatrix<double> a{{1, 2}};
  EXPECT_EQ((a * transposed(a.block(0, 0, 1, 2)))(0, 0), 5);  // a temporary view has them
}

TEST(Errors, ABreakdownNamesItsColumn) {
  const DeviceMatrix<double> a{{1, 0, 0}, {0, 0, 0}, {0, 0, 1}};
  EXPECT_EQ(column_thrown_by([&] { lu(a); }), 1);
  EXPECT_EQ(column_thrown_by([&] { cholesky(a); }), 1);
  EXPECT_EQ(column_thrown_by([&] { qr(a); }), 1);
  EXPECT_ERROR(lu(a), 2, "singular", "column 1");
  EXPECT_ERROR(cholesky(a, MagmaUpper), 2, "not positive definite", "column 1");
  EXPECT_ERROR(qr(a.block(0, 0, 2, 3)), 2, "rank deficient", "row 1");
}

TEST(Errors, TheLibrarysFailuresKeepTheirCause) {
  std::vector<double> pageable(2);
  const DeviceVectorView<double> misplaced(pageable.data(), 2);
  EXPECT_ERROR(fill(misplaced, 1), MAGMA_ERR_INVALID_PTR, "magmablas_dlaset", "pageable");
  EXPECT_ERROR(dot(misplaced, misplaced), MAGMA_ERR_INVALID_PTR, "magma_ddot", "pageable");
  EXPECT_ERROR(DeviceVectorView<double>(nullptr, 1), MAGMA_ERR_INVALID_PTR, "null");
  EXPECT_ERROR(cholesky(DeviceMatrix<double>{{1}}, MagmaFull), -1, "uplo");
  EXPECT_ERROR(Queue::create(99), -1, "device", "99");
#ifndef __SANITIZE_ADDRESS__  // which aborts instead
  EXPECT_ERROR(DeviceVector<double>(Index{1} << 57), MAGMA_ERR_DEVICE_ALLOC, "cannot allocate");
#endif
#ifndef MAGMA_ILP64
  EXPECT_ILLEGAL(fill(DeviceVectorView<double>(pageable.data(), Index{1} << 32), 1), "2^31 - 1");
#endif
  EXPECT_REPORTS(magma_setdevice(99), -1, "99");  // C calls still speak
}

TEST(Errors, TheLastErrorIsTheLineOnStderrAndBelongsToItsThread) {
  const Initialized library;
  testing::internal::CaptureStderr();
  magma_setdevice(99);
  const std::string line = magma_last_error();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), line + '\n');
  EXPECT_TRUE(mentions(line, {"magma_setdevice", "99"}));

  magma_hold_errors();
  std::thread([] {
    EXPECT_STREQ(magma_last_error(), "");
    EXPECT_REPORTS(magma_setdevice(98), -1, "98");
  }).join();
  EXPECT_EQ(magma_release_errors(), MAGMA_SUCCESS);
  EXPECT_EQ(magma_last_error(), line);
}

// The interface starts once in a process, so this needs a process of its own.
void start_late_on_two_devices() {
  const Setting devices("MAGMA_DEVICES", logical_devices(2).c_str());
  {
    const Setting bad("MAGMA_PANEL", "abacus");
    const HostMatrix<double> needs_no_library{{1, 2}};
    EXPECT_EQ(printed(needs_no_library), "1 2\n");
    EXPECT_THROW(DeviceVector<double>(1), Error);
  }
  const Queue second = Queue::create(1);
  const auto factors = lu(HostMatrix<double>{{2}}, second);
  EXPECT_EQ(magma::current_device(), 0);
  const HostVector<double> b{6};
  EXPECT_EQ(factors.solve(b)[0], 3);
  EXPECT_EQ(factors.solve(b, second)[0], 3);
  EXPECT_ILLEGAL(factors.solve(b, Queue::create(0)), "factors are on device 1");
  EXPECT_EQ(magma::current_device(), 0);
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

TEST(StartDeathTest, AFailedStartIsRepeatedAndFactorsKeepTheirDevice) {
  EXPECT_EXIT(start_late_on_two_devices(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tephra::test
