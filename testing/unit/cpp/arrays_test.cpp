// Owners and views, and filling, copying and printing them.
#include <iomanip>
#include <random>
#include <vector>

#include "support.hpp"

namespace tephra::test {
namespace {

using namespace magma;
using magma::Index;

static_assert(std::is_convertible_v<DeviceMatrix<float>&, DeviceMatrixView<float>>);
static_assert(std::is_convertible_v<const DeviceMatrix<float>&, DeviceMatrixView<const float>>);
static_assert(!std::is_convertible_v<const DeviceMatrix<float>&, DeviceMatrixView<float>>);
static_assert(!std::is_convertible_v<const HostVector<float>&, HostVectorView<float>>);
static_assert(!std::is_convertible_v<HostVectorView<const float>, HostVectorView<float>>);
static_assert(!std::is_convertible_v<HostMatrixView<float>, DeviceMatrixView<float>>);
static_assert(std::is_same_v<decltype(std::declval<const DeviceMatrix<float>&>().row(0)),
                             DeviceVectorView<const float>>);
static_assert(!std::is_copy_constructible_v<DeviceVector<float>>);
static_assert(std::is_nothrow_move_constructible_v<DeviceVector<float>>);

TEST(Arrays, StartAsZerosOrAsListedRowByRow) {
  EXPECT_EQ(printed(DeviceMatrix<double>(2, 3)), "0 0 0\n0 0 0\n");
  EXPECT_EQ(printed(HostVector<double>(2)), "0 0\n");
  const HostMatrix<double> a{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(std::vector(a.data(), a.data() + 6), (std::vector<double>{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(printed(DeviceMatrix<double>{{1, 2, 3}, {4, 5, 6}}), printed(a));
}

TEST(Arrays, PrintAlignsColumnsInTheStreamsFormat) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1);
  print(text, DeviceMatrix<double>{{1, -200}, {30.26, 4}});
  EXPECT_EQ(text.str(), " 1.0 -200.0\n30.3    4.0\n");
  EXPECT_EQ(printed(DeviceVector<std::complex<float>>{{1, 2}, 3}), "(1,2) (3,0)\n");
}

TEST(Arrays, SlicesAddressTheirOwnersElements) {
  DeviceMatrix<double> a(3, 4);
  fill(a.block(1, 1, 2, 3).column(2), 1);
  fill(a.diagonal(), 2);
  copy(HostVector<double>{3, 4}, a.row(0).slice(1, 2));
  copy(a.row(0).slice(1, 2), a.column(0).slice(1, 2));
  EXPECT_EQ(printed(a), "2 3 4 0\n3 2 0 1\n4 0 2 1\n");
}

TEST(Arrays, AMoveKeepsTheMemoryAndEmptiesTheSource) {
  DeviceVector<double> x{1, 2};
  const double* data = x.data();
  DeviceVector<double> y(5);
  y = std::move(x);
  EXPECT_EQ(y.data(), data);
  EXPECT_EQ(printed(y), "1 2\n");
  EXPECT_EQ(x.size(), 0);  // NOLINT(bugprone-use-after-move)
}

TEST(Arrays, ViewsAdoptTheCallersMemory) {
  std::vector<double> host{1, 2, -1, 3, 4, -1};
  const Initialized library;
  const DeviceArray device(std::vector<double>(4));
  copy(HostMatrixView<const double>(host.data(), 2, 2, 3),
       DeviceMatrixView<double>(device.data(), 2, 2));
  EXPECT_EQ(device.entries(), (std::vector<double>{1, 2, 3, 4}));
  fill(HostVectorView<double>(host.data() + 2, 2, 3), 7);
  EXPECT_EQ(host, (std::vector<double>{1, 2, 7, 3, 4, 7}));
}

// Between two blocks of one matrix, against a loop. Exactly those that share an element are
// refused.
template <Space S>
void copy_random_blocks() {
  constexpr Index kOrder = 7;
  std::mt19937 random(5);
  const auto up_to = [&](Index most) { return static_cast<Index>(random() % (most + 1)); };
  for (int trial = 0; trial < 200; ++trial) {
    HostMatrix<double> expected(kOrder, kOrder);
    for (Index k = 0; k < kOrder * kOrder; ++k) expected.data()[k] = static_cast<double>(k);
    Matrix<double, S> a(kOrder, kOrder, uninitialized);
    copy(expected, a);

    const Index m = up_to(4);
    const Index n = up_to(4);
    const Index from[] = {up_to(kOrder - m), up_to(kOrder - n)};
    const Index to[] = {up_to(kOrder - m), up_to(kOrder - n)};
    const auto move = [&] { copy(a.block(from[0], from[1], m, n), a.block(to[0], to[1], m, n)); };
    if (std::abs(from[0] - to[0]) < m && std::abs(from[1] - to[1]) < n) {
      EXPECT_ILLEGAL(move(), "overlap");
    } else {
      move();
      for (Index k = 0; k < m * n; ++k) {
        expected(to[0] + k % m, to[1] + k / m) = expected(from[0] + k % m, from[1] + k / m);
      }
    }
    ASSERT_EQ(printed(a), printed(expected)) << "trial " << trial;
  }
}

TEST(Arrays, RandomBlocksCopyOnTheHost) { copy_random_blocks<Space::host>(); }
TEST(Arrays, RandomBlocksCopyOnTheDevice) { copy_random_blocks<Space::device>(); }

}  // namespace
}  // namespace tephra::test
