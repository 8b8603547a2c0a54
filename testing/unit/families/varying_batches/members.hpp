// Batches of varying size for tests, each member in an allocation that ends with its last entry.
#pragma once

#include <bit>
#include <memory>
#include <random>

#include "support/c_interface.hpp"
#include "support/generate.hpp"
#include "unit/blas/outcomes.hpp"

namespace tephra::test {

using Ints = std::vector<magma_int_t>;

// A copy on the device. It converts to its address.
template <class Entry>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<Entry>& entries)
      : size_(support::narrow(std::ssize(entries))) {
    if (size_ == 0) return;
    void* memory = nullptr;
    EXPECT_EQ(magma_malloc(&memory, size_ * sizeof(Entry)), 0);
    memory_.reset(memory, [](void* address) { magma_free(address); });
    EXPECT_EQ(magma_setvector(size_, sizeof(Entry), static_cast<const void*>(entries.data()), 1,
                              memory, 1, nullptr),
              0);
  }

  Entry* data() const { return static_cast<Entry*>(memory_.get()); }
  operator Entry*() const { return data(); }  // NOLINT(google-explicit-constructor)

  std::vector<Entry> entries() const {
    std::vector<Entry> copy(size_);
    EXPECT_EQ(magma_getvector(size_, sizeof(Entry), memory_.get(), 1,
                              static_cast<void*>(copy.data()), 1, nullptr),
              0);
    return copy;
  }

 private:
  magma_int_t size_;
  std::shared_ptr<void> memory_;
};

using DeviceInts = OnDevice<magma_int_t>;

template <Scalar T>
using Matrices = std::vector<support::Matrix<T>>;

template <Scalar T>
Matrices<T> generate_members(const Ints& rows, const Ints& cols, support::Recipe recipe = {}) {
  Matrices<T> members;
  for (std::size_t i = 0; i < rows.size(); ++i, ++recipe.seed) {
    members.emplace_back(rows[i], cols[i]);
    if (!members.back().empty()) support::generate<T>(recipe, members.back());
  }
  return members;
}

// Empty members are null, and the rows that pad the others hold NaN.
template <Scalar T>
class Members {
 public:
  explicit Members(const Matrices<T>& members) {
    std::vector<support::CScalar<T>*> addresses;
    Ints lds;
    for (const auto& a : members) {
      const Index ld = std::max<Index>(a.rows(), 1) + std::ssize(lds) % 3;
      std::vector<T> entries(a.empty() ? 0 : ld * (a.cols() - 1) + a.rows(), kPadding);
      for (Index j = 0; j < a.cols() && !a.empty(); ++j)
        std::copy_n(&a(0, j), a.rows(), &entries[j * ld]);
      const T* const data = storage_.emplace_back(entries).data();
      shapes_.emplace_back(nullptr, a.rows(), a.cols(), ld);
      addresses.push_back(support::to_c(const_cast<T*>(data)));
      lds.push_back(support::narrow(ld));
    }
    list = OnDevice(addresses);
    ld = DeviceInts(lds);
  }

  support::Matrix<T> operator[](std::size_t member) const {
    const HostView<T>& shape = shapes_[member];
    const std::vector<T> entries = storage_[member].entries();
    support::Matrix<T> a(shape.rows(), shape.cols());
    bool is_padding_kept = true;
    for (Index i = 0; i < std::ssize(entries); ++i) {
      if (i % shape.ld() < shape.rows()) {
        a(i % shape.ld(), i / shape.ld()) = entries[i];
      } else {
        is_padding_kept &= std::isnan(std::real(entries[i]));
      }
    }
    EXPECT_TRUE(is_padding_kept) << "member " << member;
    return a;
  }

  OnDevice<support::CScalar<T>*> list{{}};
  DeviceInts ld{{}};

 private:
  static constexpr auto kPadding = std::numeric_limits<Real<T>>::quiet_NaN();

  std::vector<OnDevice<T>> storage_;
  std::vector<HostView<T>> shapes_;
};

// The given sizes, and then seeded ones from 0 to `most`, `count` in all.
inline Ints draw_sizes(Ints first, std::size_t count, unsigned most, unsigned seed) {
  std::minstd_rand random(seed);
  while (first.size() < count) first.push_back(static_cast<magma_int_t>(random() % (most + 1)));
  return first;
}

inline magma_int_t largest(const Ints& sizes) { return std::ranges::max(sizes); }
inline magma_int_t count_of(const Ints& sizes) { return support::narrow(std::ssize(sizes)); }

template <Scalar T>
auto in_c(T value) {
  return std::bit_cast<support::CScalar<T>>(value);
}

using BatchScalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;

struct ScalarLetters {
  template <class T>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming)
    return {precision_letter<T>};
  }
};

}  // namespace tephra::test
