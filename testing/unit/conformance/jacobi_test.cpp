// The batched SVD. The members of a batch are of different kinds, so that those which share a warp
// finish at different times.
#include "kernels/jacobi.hpp"

#include <array>

#include "unit/conformance/operand.hpp"
#include "unit/conformance/svd_checks.hpp"

namespace tephra::test::jacobi {
namespace {

template <Scalar T>
class JacobiKernel : public KernelTest<T> {
 protected:
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;

  // The entry is a function of its row, its column and a random number.
  template <class Entry>
  Dense matrix(Index m, Index n, const Entry& entry) {
    Dense a = this->random_.matrix(m, n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < m; ++i) a(i, j) = narrow<T>(entry(i, j, a(i, j)));
    }
    return a;
  }

  std::vector<Dense> hard_members(Index m, Index n) {
    const auto falling = [](double end, Index i, Index count) {
      return std::pow(end, static_cast<double>(i) / static_cast<double>(count));
    };
    const Dense low_rank = multiply(this->random_.matrix(m, n / 2), this->random_.matrix(n / 2, n));
    const std::function<Wide(Index, Index, Wide)> entries[] = {
        [](Index, Index, Wide x) { return x; },
        [](Index, Index, Wide) { return 0; },
        [](Index, Index, Wide) { return 1; },
        [](Index i, Index j, Wide) { return static_cast<double>(i + j); },
        [](Index i, Index j, Wide) { return 1 / static_cast<double>(i + j + 1); },
        [&](Index i, Index j, Wide) { return (i == j ? 1 : 0) - 2 / static_cast<double>(m); },
        [&](Index i, Index j, Wide) { return low_rank(i, j); },
        [](Index i, Index, Wide x) { return i % 2 == 0 ? 0 : x; },
        [](Index i, Index j, Wide x) { return i < j ? x : 0; },
        [](Index i, Index j, Wide x) {
          return (i == j ? 1.0 : 0.0) + x * (30.0 * Limits::epsilon());
        },
        [&](Index i, Index, Wide x) { return x * falling(Limits::min(), i, m); },
        [&](Index, Index j, Wide x) { return x * falling(Limits::min(), n - 1 - j, n); },
        [&](Index i, Index j, Wide x) { return x * falling(Limits::epsilon(), i + j, m); },
        [&](Index, Index, Wide x) {
          return x * (Limits::max() / static_cast<double>(2 * (m + n)));
        },
        [](Index, Index, Wide x) { return x * (1024.0 * Limits::denorm_min()); }};
    std::vector<Dense> members;
    for (const auto& entry : entries) members.push_back(matrix(m, n, entry));
    return members;
  }

  std::vector<Decomposition> decompose(const std::vector<Dense>& members, bool left, bool right,
                                       Index leaf = 0) {
    const Index count = std::ssize(members);
    const Index m = members[0].rows();
    const Index n = members[0].cols();
    const Index k = std::min(m, n);
    Dense all(m, n * count);
    for (Index i = 0; i < count; ++i) std::copy_n(members[i].column(0), m * n, all.column(i * n));
    const auto a = this->input(all);
    const auto values = this->template output<R>(Dense(k, count, 7));
    const auto u = this->output(Dense(m, left ? k * count : 0, 7));
    const auto v = this->output(Dense(n, right ? k * count : 0, 7));
    const DeviceBuffer<BatchInt> info(test_device(), count);
    const PinnedBuffer<BatchInt> fetched(test_device(), count);
    const auto batch = [&]<class Entry>(const Operand<Entry>& operand) {
      const DeviceView<Entry> view = operand;
      const Index cols = view.cols() / count;
      return Batch<Entry>::strided(view.data(), cols * view.ld(), view.rows(), cols, view.ld(),
                                   count);
    };
    const BatchedSvd<T> problem{batch(a), batch(values), batch(u), batch(v), info.view().data()};
    auto& kernels = JacobiKernels<T>::on(kernel_queue());
    const Index bytes = kernels.work_bytes(problem, leaf) * count;
    const Operand<int> work(kernel_queue(), Layout::aligned, Dense(bytes / 4, 1, -1));
    kernels.decompose(problem, {reinterpret_cast<std::byte*>(DeviceView<int>(work).data()), bytes});
    kernel_queue().copy(info.view(), fetched.view());
    work.download();
    const std::array found{values.download(), u.download(), v.download()};
    std::vector<Decomposition> results;
    for (Index i = 0; i < count; ++i) {
      const auto own = [&](const Dense& whole) {
        Dense part(whole.rows(), whole.cols() / count);
        std::copy_n(whole.column(i * part.cols()), part.rows() * part.cols(), part.column(0));
        return part;
      };
      results.push_back({own(found[0]), own(found[1]), own(found[2]), fetched.view()(i)});
    }
    return results;
  }

  static void expect_right(const Dense& a, const Decomposition& found) {
    const double tolerance = allowed_error(a.rows() + a.cols()) * Limits::epsilon();
    expect_decomposes(a, found, tolerance, Limits::denorm_min());
  }

  void try_hard_members(Index m, Index n, Index leaf = 0) {
    SCOPED_TRACE(this->next_case(m, " x ", n));
    const auto members = hard_members(m, n);
    const auto results = decompose(members, true, true, leaf);
    for (std::size_t i = 0; i < members.size(); ++i) {
      SCOPED_TRACE(i);
      expect_right(members[i], results[i]);
    }
  }
};
TYPED_TEST_SUITE(JacobiKernel, Scalars, PrecisionLetter);

TYPED_TEST(JacobiKernel, SolvesHardMembersOfEveryShape) {
  for (const auto& [m, n] : std::array<std::array<Index, 2>, 11>{{{1, 1},
                                                                  {19, 18},
                                                                  {1, 5},
                                                                  {2, 2},
                                                                  {3, 3},
                                                                  {8, 7},
                                                                  {6, 13},
                                                                  {16, 16},
                                                                  {100, 3},
                                                                  {32, 32},
                                                                  {9, 300}}}) {
    this->try_hard_members(m, n);
  }
}

TYPED_TEST(JacobiKernel, DISABLED_SolvesHardMembersOfManyOrders) {
  for (Index n = 2; n < 100; n += 1 + n / 2) {
    this->try_hard_members(n, n);
    this->try_hard_members(n, 2 * n + 1);
  }
}

TYPED_TEST(JacobiKernel, SolvesMembersBeyondSharedMemory) {
  this->try_hard_members(5, 9, 1);
  const Index m = (1 << 16) / sizeof(TypeParam);
  const std::vector members{this->random_.matrix(m, 5), Dense(m, 5, 1)};
  const auto results = this->decompose(members, true, true);
  for (const int i : {0, 1}) this->expect_right(members[i], results[i]);
}

// The product of the values is the determinant, which only rounding changes when lines are scaled.
TYPED_TEST(JacobiKernel, KeepsTheSmallValuesOfScaledRowsOrColumns) {
  if (test_device().properties().backend == Backend::host) GTEST_SKIP() << "it uses LAPACK's gesvd";
  constexpr Index kOrder = 12;
  const Dense plain = with_diagonal(this->random_.matrix(kOrder, kOrder), 4);
  Dense scaled = plain;
  for (Index j = 0; j < kOrder; ++j) scale_column(scaled, j, std::exp2(6 * (5 * j % kOrder) - 33));
  const auto results = this->decompose({plain, scaled, apply(Op::adjoint, scaled)}, false, false);
  for (const int i : {1, 2}) {
    Wide ratio = 1;
    for (Index j = 0; j < kOrder; ++j) ratio *= results[i].values(j) / results[0].values(j);
    EXPECT_NEAR(ratio.real(), 1, 10 * kOrder * this->kEpsilon);
  }
}

TYPED_TEST(JacobiKernel, FindsEitherSideAlone) {
  for (const auto& [m, n] : {std::pair<Index, Index>{7, 4}, {4, 7}}) {
    const std::vector members{this->random_.matrix(m, n)};
    const auto both = this->decompose(members, true, true)[0];
    const double tolerance = 200 * this->kEpsilon;
    EXPECT_TRUE(agree(this->decompose(members, true, false)[0].u, both.u, tolerance));
    EXPECT_TRUE(agree(this->decompose(members, false, true)[0].v, both.v, tolerance));
    EXPECT_TRUE(agree(this->decompose(members, false, false)[0].values, both.values, tolerance));
  }
}

TYPED_TEST(JacobiKernel, ReportsOnlyTheMembersThatAreNotFinite) {
  std::vector members(3, this->random_.matrix(4, 4));
  members[0](3, 3) = kPoison;
  members[2](0, 0) = HUGE_VAL;
  const auto results = this->decompose(members, true, true);
  this->expect_right(members[1], results[1]);
  for (const int i : {0, 2}) {
    EXPECT_EQ(results[i].info, kNotFinite);
    EXPECT_TRUE(agree(results[i].values, Dense(4, 1, kPoison)));
    EXPECT_TRUE(agree(results[i].u, Dense(4, 4, 7)));
  }
}

}  // namespace
}  // namespace tephra::test::jacobi
