// asum, iamin, symmetrize, memset, and the second names of the products.
#include <complex>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>
#include <random>

#include "unit/api/fixture.hpp"

namespace tephra::test {
namespace {

// The routines of one precision, whose entries are T in C++ and C in the interface.
#define TEPHRA_PRECISION(Name, Scalar, InC, x, asum_name)         \
  struct Name {                                                   \
    using T = Scalar;                                             \
    using C = InC;                                                \
    static constexpr auto asum = asum_name;                       \
    static constexpr auto iamin = magma_i##x##amin;               \
    static constexpr auto symmetrize = magmablas_##x##symmetrize; \
  }
TEPHRA_PRECISION(Single, float, float, s, magma_sasum);
TEPHRA_PRECISION(Double, double, double, d, magma_dasum);
TEPHRA_PRECISION(SingleComplex, std::complex<float>, magmaFloatComplex, c, magma_scasum);
TEPHRA_PRECISION(DoubleComplex, std::complex<double>, magmaDoubleComplex, z, magma_dzasum);

template <class Precision>
class Utilities : public WithLibrary {
 protected:
  using T = typename Precision::T;
  using C = typename Precision::C;
  using Real = decltype(std::abs(T{}));

  // Small integers, whose sums are exact in any order.
  std::vector<T> random_entries(int count) {
    std::vector<T> entries(count);
    const auto part = [this] { return static_cast<Real>(static_cast<int>(random_() % 41) - 20); };
    for (T& entry : entries) {
      entry = part();
      if constexpr (!std::is_same_v<T, Real>) entry.imag(part());
    }
    return entries;
  }

  C* upload(const std::vector<T>& entries) {
    void* data = nullptr;
    EXPECT_EQ(magma_malloc(&data, sizeof(T) * entries.size()), 0);
    memory_.reset(data, magma_free);
    size_ = static_cast<magma_int_t>(entries.size());
    EXPECT_EQ(magma_setvector(size_, sizeof(T), entries.data(), 1, data, 1, nullptr), 0);
    return static_cast<C*>(data);
  }

  std::vector<T> download() const {
    std::vector<T> entries(size_);
    EXPECT_EQ(magma_getvector(size_, sizeof(T), memory_.get(), 1, entries.data(), 1, nullptr), 0);
    return entries;
  }

 private:
  std::mt19937 random_{5};
  std::shared_ptr<void> memory_;
  magma_int_t size_ = 0;
};

using Precisions = testing::Types<Single, Double, SingleComplex, DoubleComplex>;
TYPED_TEST_SUITE(Utilities, Precisions);

TYPED_TEST(Utilities, AsumAndIaminMeasureByBothPartsAndTheFirstMinimumWins) {
  for (const int n : {1, 2, 33, 1000, 70001}) {
    for (const int stride : {1, 3}) {
      const auto entries = this->random_entries(n * stride);
      std::vector<double> sizes;
      for (std::size_t i = 0; i < entries.size(); i += stride) {
        sizes.push_back(std::abs(std::real(entries[i])) + std::abs(std::imag(entries[i])));
      }
      const auto* x = this->upload(entries);
      EXPECT_EQ(TypeParam::asum(n, x, stride, nullptr),
                std::accumulate(sizes.begin(), sizes.end(), 0.0));
      EXPECT_EQ(TypeParam::iamin(n, x, stride, nullptr),
                std::ranges::min_element(sizes) - sizes.begin() + 1);
    }
  }
}

TYPED_TEST(Utilities, AsumAndIaminTakeEmptyTinyAndNanVectors) {
  for (const auto& [n, stride] : {std::pair(0, 1), {-1, 1}, {3, 0}, {3, -1}}) {
    EXPECT_EQ(TypeParam::asum(n, nullptr, stride, nullptr), 0);
    EXPECT_EQ(TypeParam::iamin(n, nullptr, stride, nullptr), 0);
  }
  using Limits = std::numeric_limits<typename TestFixture::Real>;
  const auto tiny = Limits::denorm_min();
  const auto* x = this->upload({3 * tiny, -tiny, 2 * tiny, Limits::quiet_NaN()});
  EXPECT_EQ(TypeParam::asum(3, x, 1, nullptr), 6 * tiny);
  EXPECT_EQ(TypeParam::iamin(3, x, 1, nullptr), 2);
  EXPECT_TRUE(std::isnan(TypeParam::asum(4, x, 1, nullptr)));
  EXPECT_EQ(TypeParam::iamin(1, x + 3, 1, nullptr), 1);
  EXPECT_REPORTS(std::isnan(TypeParam::asum(3, nullptr, 1, nullptr)), true, "asum", "dx is null");
  EXPECT_REPORTS(TypeParam::iamin(3, nullptr, 1, nullptr), 0, "amin", "dx is null");
}

TYPED_TEST(Utilities, SymmetrizeMirrorsOneTriangleAndWritesNothingElse) {
  using T = typename TestFixture::T;
  for (const int n : {0, 1, 2, 31, 32, 33, 97}) {
    for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper}) {
      const int ld = n + 3;
      auto entries = this->random_entries(ld * (n + 2));
      auto expected = entries;
      const auto at = [ld](int i, int j) { return 1 + i + (j + 1) * ld; };
      for (int j = 0; j < n; ++j) {
        expected[at(j, j)] = std::real(entries[at(j, j)]);
        for (int i = j + 1; i < n; ++i) {
          const int from = uplo == MagmaLower ? at(i, j) : at(j, i);
          const int to = uplo == MagmaLower ? at(j, i) : at(i, j);
          expected[to] = T(2 * std::real(entries[from])) - entries[from];  // its conjugate
          entries[to] = NAN;
        }
      }
      TypeParam::symmetrize(uplo, n, this->upload(entries) + at(0, 0), ld, nullptr);
      EXPECT_TRUE(this->download() == expected) << "order " << n << ", uplo " << uplo;
    }
  }
}

TYPED_TEST(Utilities, SymmetrizeNamesABadArgumentAndChangesNothing) {
  const auto entries = this->random_entries(4);
  auto* const a = this->upload(entries);
  const auto symmetrize = [](auto... arguments) {
    TypeParam::symmetrize(arguments..., nullptr);
    return 0;
  };
  EXPECT_REPORTS(symmetrize(MagmaFull, 2, a, 2), 0, "symmetrize", "(uplo)", "(error -1)");
  EXPECT_REPORTS(symmetrize(MagmaLower, -1, a, 2), 0, "(m)", "(error -2)");
  EXPECT_REPORTS(symmetrize(MagmaLower, 2, nullptr, 2), 0, "dA", "(error -115)");
  EXPECT_REPORTS(symmetrize(MagmaLower, 2, a, 1), 0, "(ldda)", "(error -4)");
  EXPECT_TRUE(this->download() == entries);
}

using SmallThings = WithLibrary;
using Doubles = std::vector<double>;

TEST_F(SmallThings, ProductsHaveASecondName) {
  const DeviceArray a({1, 2, 0, 4});
  const DeviceArray x({1, 1});
  const DeviceArray y({0, 0});
  magmablas_dgemv(MagmaNoTrans, 2, 2, 1, a.data(), 2, x.data(), 1, 0, y.data(), 1, nullptr);
  EXPECT_EQ(y.entries(), (Doubles{1, 6}));
  magmablas_dtrmm(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, 2, 1, 2, a.data(), 2, x.data(),
                  2, nullptr);
  EXPECT_EQ(x.entries(), (Doubles{2, 12}));
  magmablas_dtrsm(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, 2, 1, 1, a.data(), 2, x.data(),
                  2, nullptr);
  EXPECT_EQ(x.entries(), (Doubles{2, 2}));

  const auto* z = reinterpret_cast<const magmaDoubleComplex*>(a.data());  // 1 + 2i
  auto* c = reinterpret_cast<magmaDoubleComplex*>(y.data());
  magmablas_zsyrk(MagmaLower, MagmaNoTrans, 1, 1, MAGMA_Z_ONE, z, 1, MAGMA_Z_ZERO, c, 1, nullptr);
  EXPECT_EQ(y.entries(), (Doubles{-3, 4}));
  magmablas_zherk(MagmaLower, MagmaNoTrans, 1, 1, 1, z, 1, 0, c, 1, nullptr);
  EXPECT_EQ(y.entries(), (Doubles{5, 0}));
}

TEST_F(SmallThings, MemsetWritesExactlyItsBytesInTheOrderOfItsQueue) {
  Doubles expected{1, 2, 3, 4};
  const DeviceArray x(expected);
  auto* const bytes = reinterpret_cast<char*>(x.data());
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create(current_device(), &queue), 0);
  const Backlog backlog(queue);
  magma_dscal(4, 2, x.data(), 1, queue);
  EXPECT_EQ(magma_memset_async(bytes + 3, 0x141, 14, queue), 0);
  EXPECT_EQ(magma_memset(bytes + 24, 0, 8), 0);
  expected = {2, 4, 6, 0};
  std::memset(reinterpret_cast<char*>(expected.data()) + 3, 0x41, 14);
  EXPECT_EQ(x.entries(), expected);
  magma_queue_destroy(queue);

  EXPECT_EQ(magma_memset(nullptr, 0, 0), 0);
  EXPECT_REPORTS(magma_memset(expected.data(), 0, 8), MAGMA_ERR_INVALID_PTR,
                 "pointer is in pageable");
  EXPECT_REPORTS(magma_memset_async(bytes, 0, SIZE_MAX, nullptr), -3, "(bytes)");
  EXPECT_EQ(x.entries(), expected);
}

TEST(MemSize, IsPositiveOnceTheLibraryIsReady) {
  EXPECT_REPORTS(static_cast<long long>(magma_mem_size(nullptr)), 0, "magma_mem_size",
                 "magma_init");
  const Initialized library;
  EXPECT_GT(magma_mem_size(nullptr), 1U << 20);
}

}  // namespace
}  // namespace tephra::test
