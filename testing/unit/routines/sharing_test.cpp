// Who did the work, as the trace tells it.
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "edits.hpp"
#include "unit/api/settings.hpp"

namespace tephra::suites {
namespace {

constexpr bool kPinned = true;

// What the library's own queues did, which leaves out the harness's copies.
struct Work {
  std::map<int, double> flops;            // by device, for those that did anything
  std::map<std::string, double> entries;  // transferred, by the role of the queue

  double total_flops() const {
    double sum = 0;
    for (const auto& [device, share] : flops) sum += share;
    return sum;
  }

  std::vector<int> devices() const {
    std::vector<int> used;
    used.reserve(flops.size());
    for (const auto& [device, share] : flops) used.push_back(device);
    return used;
  }
};

double entries_of(const std::string& shape) {
  return std::stod(shape) * std::stod(shape.substr(shape.find('x') + 1));
}

Work read_work(const std::string& path) {
  const auto events = nlohmann::json::parse(std::ifstream(path)).at("traceEvents");
  std::map<int, std::string> tracks;
  for (const auto& event : events) {
    if (event.at("name") == "thread_name") tracks[event.at("tid")] = event.at("args").at("name");
  }
  Work work;
  for (const auto& event : events) {
    if (event.at("ph") != "X") continue;
    std::istringstream track(tracks.at(event.at("tid")));
    std::string backend;
    int device = 0;
    std::string role;
    if (!(track >> backend >> device >> role) || role == "default") continue;
    const auto& args = event.at("args");
    work.flops[device] += args.value("flops", 0.0);
    if (event.at("name") == "transfer") work.entries[role] += entries_of(args.at("1 reads"));
  }
  return work;
}

class Traced : public testing::TestWithParam<Call> {
 protected:
  static constexpr Index order = 131;
  static constexpr double order_squared = order * order;

  void TearDown() override {
    close_library();
    std::remove(path_.c_str());
  }

  static void run(const Placement& placement, Index rows, Index cols, Index nb) {
    suites::run(Case{.call = GetParam(), .nb = nb, .panel = "gpu", .placement = placement}.sized(
        rows, cols));
  }

  // All since the last call of this. Closing completes the file, and the next run starts it anew.
  Work work() const {
    close_library();
    return read_work(path_);
  }

  Work work_of(const Placement& placement, Index rows = order, Index cols = order, Index nb = 16) {
    run(placement, rows, cols, nb);
    return work();
  }

  static void expect_shared(const Work& work, int devices) {
    const Call call = Case{GetParam()}.sized(order, order).call;
    EXPECT_GT(work.total_flops(), 0.8 * call.routine().flops(call));
    ASSERT_EQ(std::ssize(work.flops), devices);
    for (int device = 0; device < devices; ++device) {
      EXPECT_GT(work.flops.at(device), 0.5 * work.total_flops() / devices) << "device " << device;
    }
  }

 private:
  std::string path_ = concat(::testing::TempDir(), "tephra_sharing_", getpid(), ".json");
  test::Setting trace_{"MAGMA_TRACE", path_.c_str()};
};

auto in_double(std::initializer_list<const char*> names) {
  std::vector<Call> calls;
  for (const char* name : names)
    std::ranges::copy(every_option(entry_named(name), 'd'), std::back_inserter(calls));
  return ::testing::ValuesIn(calls);
}

std::string routine_of(const ::testing::TestParamInfo<Call>& info) {
  return info.param.name() + (info.param.uplo == Part::upper ? "_upper" : "");
}

class Sharing : public Traced {};
INSTANTIATE_TEST_SUITE_P(Mgpu, Sharing,
                         in_double({"getrf_mgpu", "potrf_mgpu", "geqrf2_mgpu", "getrf_m"}),
                         routine_of);

TEST_P(Sharing, EveryDeviceDoesAFairPartOfTheArithmetic) {
  expect_shared(work_of({2}), 2);
  if (GetParam().takes("ipiv")) expect_shared(work_of({8}, order, order, 8), 8);
}

// With peer access a panel needs no work of the receiver's. Real cards may lack that access, so
// only the forced path can be demanded.
TEST_P(Sharing, WithoutPeerAccessPanelsGoThroughTheHost) {
  Work work = work_of({3, false});
  expect_shared(work, 3);
  EXPECT_GT(work.entries["send"], order_squared / 4);
  EXPECT_GE(work.entries["receive"], work.entries["send"]);
}

class HostMatrix : public Traced {};
INSTANTIATE_TEST_SUITE_P(Mgpu, HostMatrix, in_double({"getrf", "potrf", "geqrf"}), routine_of);

TEST_P(HostMatrix, FollowsNumGpusAtEachCallOrElseTheCurrentDevice) {
  EXPECT_EQ(work_of({1}, 40, 40).devices(), std::vector{kCurrentOfSeveral});
  run({2}, 40, 40, 8);
  run({3}, 40, 40, 8);
  EXPECT_EQ(work().devices(), (std::vector{0, 1, 2}));
  run({3}, 9, 9, 8);  // has blocks for two devices only
  run({1}, 40, 40, 8);
  EXPECT_EQ(work().flops[2], 0);
}

TEST_P(HostMatrix, IsUploadedOnceIfItFitsAndStreamedIfNot) {
  const double in_core = work_of({1, true, kPinned}).entries["upload"];
  EXPECT_GE(in_core, order_squared / 2);
  EXPECT_LE(in_core, 1.05 * order_squared);
  for (const Placement& placement :
       {Placement{1, true, kPinned, 0.25}, Placement{2, true, !kPinned, 0.3}}) {
    Work work = work_of(placement);
    EXPECT_GT(work.entries["upload"], 1.5 * in_core) << placement;
    if (placement.devices > 1) expect_shared(work, placement.devices);
  }
}

TEST_P(HostMatrix, StaysOnTheCpuIfSmallUnlessTheBlockSizeIsForced) {
  run({2}, 96, 96, 0);
  if (GetParam().takes("m")) run({2}, 5000, 8, 0);
  EXPECT_TRUE(work().flops.empty());
  EXPECT_GT(work_of({1}, 20, 20, 8).total_flops(), 0);
  EXPECT_GT(work_of({1}, 200, 200, 0).total_flops(), 0);
}

class Wide : public Traced {};
INSTANTIATE_TEST_SUITE_P(Mgpu, Wide, in_double({"geqrf_m"}), routine_of);

TEST_P(Wide, IsStreamedThroughEightDevices) {
  Work work = work_of({8, true, !kPinned, 0.5}, 100, 240, 8);
  EXPECT_GT(work.entries["upload"], 1.05 * 100 * 240);
  EXPECT_EQ(work.flops.size(), 8U);
}

}  // namespace
}  // namespace tephra::suites
