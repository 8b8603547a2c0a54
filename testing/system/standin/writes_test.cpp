// What the library says of its writes after a failure, against what has become of the operands.
#include <gtest/gtest.h>
#include <magma_v2.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <random>
#include <string>

#include "core/error.hpp"
#include "runtime/observer.hpp"
#include "support/setting.hpp"

extern "C" bool magma_private_call_writes(void (*call)(void*), void* argument, const void* a,
                                          std::size_t a_bytes, const void* b, std::size_t b_bytes);

namespace tephra::support {
namespace {

using Int = magma_int_t;

constexpr Int kLong = 9;
constexpr Int kShort = 7;
constexpr Int kRhs = 2;
constexpr Int kEntriesOfA = kLong * kLong;
constexpr Int kEntries = kEntriesOfA + kLong * kRhs;

enum class Place { pageable, pinned, device };

// While it lives, the k-th operation or wait on any thread is refused.
class Refusal final : public Observer {
 public:
  Refusal(int k, bool is_shortage) : remaining_(k), is_shortage_(is_shortage) {
    observers().push_back(this);
  }
  Refusal(const Refusal&) = delete;
  Refusal& operator=(const Refusal&) = delete;
  ~Refusal() override { std::erase(observers(), this); }

  void submitting(Queue* /*queue*/, const Operation& /*operation*/) override { count(); }
  void synchronized(Queue& /*queue*/) override { count(); }

 private:
  void count() {
    if (--remaining_ != 0) return;
    throw Error(is_shortage_ ? Status::device_alloc : Status::unknown, "refused");
  }

  std::atomic<int> remaining_;
  bool is_shortage_;
};

// A is positive definite, and both have the leading dimension kLong.
using Driver = std::function<void(double* a, double* b, Int* info)>;

class Writes : public testing::Test {
 protected:
  Writes() {
    std::mt19937 random(14);
    std::ranges::generate(given_, [&] { return std::uniform_real_distribution(0.1, 0.9)(random); });
    for (Int j = 0; j < kLong; ++j) given_[j + j * kLong] += kLong;
    for (Int j = 0; j < kLong; ++j) pivots_[j] = j + 1;
  }

  // Refuses each operation in turn, until a call meets no refusal.
  void sweep(Place place, const Driver& driver) {
    ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
    Entries pageable{};
    double* data = pageable.data();
    if (place == Place::pinned) magma_dmalloc_pinned(&data, kEntries);
    if (place == Place::device) magma_dmalloc(&data, kEntries);
    int k = 1;
    intact_ = 0;
    while (!HasFailure() && fails_at(k, place, data, driver)) ++k;
    EXPECT_GT(intact_, 0);
    EXPECT_LT(intact_, k - 1) << "no failure came after a write";
    if (place == Place::pinned) magma_free_pinned(data);
    if (place == Place::device) magma_free(data);
    magma_finalize();
  }

  void sweep_host_drivers(Place place) {
    sweep(place, [&](double* a, double*, Int* info) {
      magma_dgetrf(kLong, kShort, a, kLong, found_.data(), info);
    });
    sweep(place, [&](double* a, double* b, Int* info) {
      magma_dgetrs(MagmaNoTrans, kLong, kRhs, a, kLong, pivots_.data(), b, kLong, info);
    });
    sweep(place, [&](double* a, double* b, Int* info) {
      magma_dgesv(kLong, kRhs, a, kLong, found_.data(), b, kLong, info);
    });
    sweep(place,
          [](double* a, double*, Int* info) { magma_dpotrf(MagmaUpper, kLong, a, kLong, info); });
    sweep(place, [](double* a, double* b, Int* info) {
      magma_dpotrs(MagmaLower, kLong, kRhs, a, kLong, b, kLong, info);
    });
    sweep(place, [](double* a, double* b, Int* info) {
      magma_dposv(MagmaLower, kLong, kRhs, a, kLong, b, kLong, info);
    });
    sweep(place, [&](double* a, double*, Int* info) {
      magma_dgeqrf(kLong, kShort, a, kLong, tau_.data(), work_.data(), kLong, info);
    });
    for (const Int m : {kLong, kShort}) {
      sweep(place, [&](double* a, double* b, Int* info) {
        magma_dgels(MagmaNoTrans, m, kLong + kShort - m, kRhs, a, kLong, b, kLong, nullptr, 0,
                    info);
      });
    }
  }

  std::array<Int, kLong> pivots_{};
  std::array<Int, kLong> found_{};

 private:
  using Entries = std::array<double, kEntries>;

  bool fails_at(int k, Place place, double* data, const Driver& driver) {
    SCOPED_TRACE(concat("operation ", k));
    const bool on_host = place != Place::device;
    const bool is_shortage = k % 2 == 0;
    Entries left{};
    if (on_host) {
      std::ranges::copy(given_, data);
    } else {
      magma_dsetvector(kEntries, given_.data(), 1, data, 1, nullptr);
    }

    Int info = 0;
    auto call = [&] {
      const Refusal refusal(k, is_shortage);
      magma_hold_errors();
      driver(data, data + kEntriesOfA, &info);
      magma_release_errors();
    };
    bool has_written = false;
    if (on_host) {
      has_written = magma_private_call_writes(
          [](void* erased) { (*static_cast<decltype(call)*>(erased))(); }, &call, data,
          kEntriesOfA * sizeof(double), data + kEntriesOfA, sizeof(double) * kLong * kRhs);
      std::copy_n(data, kEntries, left.begin());
    } else {
      call();
      magma_dgetvector(kEntries, data, 1, left.data(), 1, nullptr);
    }
    if (info >= 0) return false;

    const std::string message = magma_last_error();
    const bool says_intact = message.find("has not changed its operands") != std::string::npos;
    EXPECT_NE(says_intact, message.find("may have overwritten") != std::string::npos) << message;
    EXPECT_EQ(info, says_intact && is_shortage ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_UNKNOWN);
    EXPECT_TRUE(!says_intact || left == given_) << message;
    if (on_host) {
      EXPECT_EQ(has_written, left != given_) << message;
      EXPECT_EQ(has_written, !says_intact) << message;
    }
    intact_ += says_intact ? 1 : 0;
    return true;
  }

  Entries given_{};
  std::array<double, kLong> tau_{};
  std::array<double, kLong> work_{};
  int intact_ = 0;
  Setting block_size_{"MAGMA_NB", "4"};
};

TEST_F(Writes, PageableMatrices) { sweep_host_drivers(Place::pageable); }

TEST_F(Writes, PinnedMatrices) { sweep_host_drivers(Place::pinned); }

// At this block size the copies have threads of their own.
TEST_F(Writes, CopiesInTheBackgroundWithCpuPanels) {
  const Setting block_size("MAGMA_NB", "2");
  const Setting panel("MAGMA_PANEL", "cpu");
  sweep_host_drivers(Place::pageable);
}

TEST_F(Writes, TwoDevices) {
  const Setting devices("MAGMA_DEVICES", "host:2");
  const Setting count("MAGMA_NUM_GPUS", "2");
  sweep_host_drivers(Place::pageable);
}

TEST_F(Writes, MatricesThatAreStagedWhole) {
  std::array<double, kLong> vector{};
  Int number = 0;
  const std::vector<Driver> drivers{
      [&](double* a, double*, Int* info) {
        found_ = {};
        magma_dgeqp3(kLong, kShort, a, kLong, found_.data(), vector.data(), nullptr, 0, info);
      },
      [&](double* a, double*, Int* info) {
        magma_dorgqr2(kLong, kShort, kShort, a, kLong, vector.data(), info);
      },
      [&](double* a, double*, Int* info) {
        magma_dgesvd(MagmaOverwriteVec, MagmaNoVec, kLong, kShort, a, kLong, vector.data(), nullptr,
                     1, nullptr, 1, nullptr, 0, info);
      },
      [&](double* a, double*, Int* info) {
        constexpr Int kOrder = 4;  // which leaves room for the vectors in the array that is watched
        std::array<double, kOrder> imaginary{};
        magma_dgeev(MagmaNoVec, MagmaVec, kOrder, a, kLong, vector.data(), imaginary.data(),
                    nullptr, 1, a + std::ptrdiff_t{kOrder} * kLong, kLong, nullptr, 0, info);
      },
      [&](double* a, double* b, Int* info) {
        magma_dgelsd(kLong, kShort, kRhs, a, kLong, b, kLong, vector.data(), -1, &number, nullptr,
                     0, nullptr, info);
      },
      [&](double* a, double* b, Int* info) {
        magma_dsysv(MagmaUpper, kLong, kRhs, a, kLong, found_.data(), b, kLong, info);
      },
      [&](double* a, double* b, Int* info) {
        magma_dsgesv(kLong, 1, a, kLong, found_.data(), a, kLong, b, kLong, &number, info);
      }};
  for (std::size_t i = 0; i < drivers.size(); ++i) {
    SCOPED_TRACE(concat("driver ", i));
    sweep(Place::pageable, drivers[i]);
  }
}

TEST_F(Writes, DeviceMatrices) {
  sweep(Place::device, [&](double* a, double* b, Int* info) {
    magma_dgesv_gpu(kLong, kRhs, a, kLong, found_.data(), b, kLong, info);
  });
  sweep(Place::device, [&](double* a, double* b, Int* info) {
    magma_dgetrs_gpu(MagmaNoTrans, kLong, kRhs, a, kLong, pivots_.data(), b, kLong, info);
  });
  sweep(Place::device, [](double* a, double* b, Int* info) {
    magma_dgels_gpu(MagmaNoTrans, kShort, kLong, kRhs, a, kLong, b, kLong, nullptr, 0, info);
  });
}

}  // namespace
}  // namespace tephra::support
