// Operands so wide or tall that a grid with a block for each column or tile would pass 65,535 in y
// or z. The testers make the calls and check them.
#include <numeric>

#include "in_process.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::tester {
namespace {

using test::Initialized;
using test::Setting;

constexpr std::string_view kPrecisions = "sdcz";

// In the flags, # stands for the long side and @ for the short one.
struct Command {
  Tester tester;
  const char* flags;
};

constexpr const char* kBoth = "-n #,@ -n @,#";

const std::vector<Command> kOnOneDevice{{"getrf_gpu", kBoth},
                                        {"getrf_gpu", "-n #,@ -n @,# --version 2"},
                                        {"getrf_gpu", "-n #,@ -n @,# --version 3"},
                                        {"geqrf_gpu", kBoth},
                                        {"geqrf_gpu", "-n #,@ -n @,# --version 2"},
                                        {"geqrf_gpu", "-n #,@ -n @,# --version 3"},
                                        {"getrs_gpu", "-n @ --nrhs #"},
                                        {"getrs_gpu", "-n @ --nrhs # -C"},
                                        {"getrs_gpu", "-n @ --nrhs # --version 2"},
                                        {"gesv_gpu", "-n @ --nrhs #"},
                                        {"gesv_nopiv_gpu", "-n @ --nrhs #"},
                                        {"potrs_gpu", "-n @ --nrhs # -U"},
                                        {"posv_gpu", "-n @ --nrhs #"},
                                        {"orgqr_gpu", "-n #,@"},
                                        {"ormqr_gpu", "-n #,@ -n @,# -SL"},
                                        {"ormqr_gpu", "-n #,@ -n @,# -SR -C"},
                                        {"geqrs_gpu", "-n #,@"},
                                        {"geqrs_gpu", "-n @ --nrhs #"},
                                        {"geqrs3_gpu", "-n #,@"},
                                        {"geqrs3_gpu", "-n @ --nrhs #"},
                                        {"gels_gpu", kBoth},
                                        {"gels_gpu", "-n @ --nrhs #"}};

const std::vector<Command> kPlaced{{"getrf_mgpu", "-n #,@ -n @,# --ngpu 2"},
                                   {"geqrf_mgpu", "-n #,@ -n @,# --ngpu 2"},
                                   {"getrf", kBoth},
                                   {"getrf", "-n #,@ -n @,# --version 2 --ngpu 2 --pinned"},
                                   {"geqrf", kBoth},
                                   {"geqrf", "-n #,@ -n @,# --version 2 --ngpu 2"},
                                   {"geqrf", "-n #,@ -n @,# --version 3 --pinned"},
                                   {"gels", kBoth},
                                   {"gels", "-n 97 --nrhs #"},
                                   {"gesv", "-n 97 --nrhs #"},
                                   {"posv", "-n 129 --nrhs #"}};

const std::vector<Command> kBlas{{"lacpy", kBoth},
                                 {"lacpy", "-n #,@ -n @,# -U"},
                                 {"laset", kBoth},
                                 {"laset", "-n #,@ -n @,# -L"},
                                 {"geadd", kBoth},
                                 {"transpose", kBoth},
                                 {"lange", "-n #,@ -n @,# --norm 1"},
                                 {"lange", "-n #,@ -n @,# --norm I"},
                                 {"lange", "-n #,@ -n @,# --norm M"},
                                 {"lange", "-n #,@ -n @,# --norm F"},
                                 {"gemv", kBoth},
                                 {"gemm", "-n #,@,@ -n @,#,@ --version 2"},
                                 {"trmm", "-n @,#"},
                                 {"trsm", "-n @,#"},
                                 {"trsm", "-n #,@ -SR"}};

class LongOperands : public testing::Test {
 protected:
  static bool on_gpu() { return magma_getdevice_arch() != 0; }

  // Run i takes every `stride`th precision from the i-th on, and the kinds of panel take turns.
  static void expect_right(const std::vector<Command>& runs, int long_side, int short_side,
                           std::size_t stride) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      std::string flags = "--align 1 ";
      for (const char letter : std::string_view(runs[i].flags)) {
        if (letter == '#' || letter == '@') {
          flags += std::to_string(letter == '#' ? long_side : short_side);
        } else {
          flags += letter;
        }
      }
      for (std::size_t p = i % stride; p < kPrecisions.size(); p += stride) {
        const Setting panel("MAGMA_PANEL", stride == 1 && (i + p) % 2 == 0 ? "cpu" : "gpu");
        SCOPED_TRACE(flags);
        expect(run(runs[i].tester, flags, kPrecisions[p]), 0, "   ok");
      }
    }
  }

  // The host has no grids, so there these only have to be long enough to check the tests.
  static int columns() { return on_gpu() ? 70001 : 301; }
  static int tiles() { return on_gpu() ? 70001 * 32 + 1 : 701; }

 private:
  Setting devices_{"MAGMA_DEVICES", test::logical_devices(2).c_str()};
  Initialized library_;
};

TEST_F(LongOperands, OfMoreColumnsThanAGridHasBlocks) {
  for (const auto* runs : {&kOnOneDevice, &kBlas}) expect_right(*runs, columns(), 3, 1);
}

// Nine is the shortest side that takes a host matrix to the device.
TEST_F(LongOperands, OnTheHostOrOnSeveralDevices) { expect_right(kPlaced, columns(), 9, 4); }

TEST_F(LongOperands, OfMoreTilesThanAGridHasBlocks) {
  for (const auto* runs : {&kOnOneDevice, &kBlas}) expect_right(*runs, tiles(), 2, 4);
}

TEST_F(LongOperands, AreCopiedBetweenUnequalStrides) {
  const magma_int_t length = tiles();
  std::vector<double> sent(2 * static_cast<std::size_t>(length));
  std::iota(sent.begin(), sent.end(), 1);
  const test::DeviceArray first(std::vector<double>(2 * sent.size()));
  const test::DeviceArray second(std::vector<double>(2 * sent.size()));
  for (const auto& [m, n] : {std::pair<magma_int_t, magma_int_t>{2, length}, {length, 2}}) {
    std::vector<double> received(sent.size());
    EXPECT_EQ(magma_dsetmatrix(m, n, sent.data(), m, first.data(), m + 1, nullptr), 0);
    EXPECT_EQ(magma_dcopymatrix(m, n, first.data(), m + 1, second.data(), m + 2, nullptr), 0);
    EXPECT_EQ(magma_dgetmatrix(m, n, second.data(), m + 2, received.data(), m, nullptr), 0);
    EXPECT_TRUE(received == sent) << m << " x " << n;
  }
  sent.resize(length);
  std::vector<double> received(length);
  EXPECT_EQ(magma_dsetvector(length, sent.data(), 1, first.data(), 4, nullptr), 0);
  EXPECT_EQ(magma_dcopyvector(length, first.data(), 4, second.data(), 2, nullptr), 0);
  EXPECT_EQ(magma_dgetvector(length, second.data(), 2, received.data(), 1, nullptr), 0);
  EXPECT_TRUE(received == sent);
}

}  // namespace
}  // namespace tephra::tester
