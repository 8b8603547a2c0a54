#include "runtime/trace.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "kernels/blas.hpp"
#include "unit/runtime/factorization.hpp"
#include "unit/support/ordering_checker.hpp"
#include "unit/support/thrown.hpp"

namespace tephra::test {
namespace {

using Tracks = std::map<std::string, std::vector<nlohmann::json>>;

class TraceTest : public testing::Test {
 protected:
  void TearDown() override { std::remove(path_.c_str()); }

  // The spans in the file, by the name of their track. Throws unless it is valid JSON.
  Tracks read_tracks() const {
    const auto events = nlohmann::json::parse(std::ifstream(path_)).at("traceEvents");
    std::map<int, std::string> names;
    for (const auto& event : events) {
      if (event.at("name") == "thread_name") names[event.at("tid")] = event.at("args").at("name");
    }
    Tracks tracks;
    for (const auto& event : events) {
      if (event.at("ph") == "X") tracks[names.at(event.at("tid"))].push_back(event);
    }
    return tracks;
  }

  std::string track_name(const char* role) const {
    return concat(device_.properties().backend == Backend::cuda ? "cuda" : "host", " 0 ", role);
  }

  void fill(Queue& queue) { Blas<double>::on(queue).fill(Part::all, 0, 1, matrix_.view()); }

  std::string path_ = concat(testing::TempDir(), "tephra_trace_", getpid(), ".json");
  Device& device_ = test_device();
  DeviceBuffer<double> matrix_{device_, 5, 3};
};

std::set<std::string> names_of(const std::vector<nlohmann::json>& spans) {
  std::set<std::string> names;
  for (const auto& span : spans) names.insert(span.at("name").get<std::string>());
  return names;
}

TEST_F(TraceTest, ShowsBothQueuesAndTheCpuPanels) {
  TestMatrix problem(device_, all_variants().front(), 100, 100);
  problem.upload();
  ContextPool pool(device_);
  const Trace trace(path_);
  problem.run(pool);

  const Tracks tracks = read_tracks();
  ASSERT_EQ(tracks.size(), 3U);
  EXPECT_TRUE(names_of(tracks.at("CPU thread")).contains("getrf"));
  EXPECT_TRUE(names_of(tracks.at(track_name("panel"))).contains("transfer"));
  EXPECT_TRUE(names_of(tracks.at(track_name("update"))).contains("gemm"));
  for (const auto& [name, spans] : tracks) {
    for (const auto& span : spans) {
      ASSERT_GE(span.at("ts").get<double>(), 0) << name << ": " << span;
      ASSERT_GE(span.at("dur").get<double>(), 0) << name << ": " << span;
    }
  }
}

TEST_F(TraceTest, IsValidFromTheStartAndGrowsAtEachSync) {
  const auto queue = device_.create_queue(QueueRole::user);
  const Trace trace(path_);
  fill(*queue);
  fill(*queue);
  EXPECT_TRUE(read_tracks().empty());
  queue->sync();
  const auto spans = read_tracks().at(track_name("user"));
  ASSERT_EQ(spans.size(), 2U);
  EXPECT_LE(spans[0].at("ts"), spans[1].at("ts"));
  EXPECT_EQ(spans[0].at("args").at("1 writes"), "5 x 3");

  fill(*queue);
  queue->sync();
  queue->sync();
  EXPECT_EQ(read_tracks().at(track_name("user")).size(), 3U);
}

TEST_F(TraceTest, KeepsTheWorkOfQueuesThatWereDestroyedWithoutASync) {
  {
    const Trace trace(path_);
    for (int i = 0; i < 3; ++i) fill(*device_.create_queue(QueueRole::user));
    device_.create_queue(QueueRole::user)->sync();
  }
  EXPECT_TRUE(observers().empty());
  std::size_t spans = 0;
  for (const auto& [name, track] : read_tracks()) spans += track.size();
  EXPECT_EQ(spans, 3U);
}

TEST_F(TraceTest, GivesEachThreadATrack) {
  {
    const Trace trace(path_);
    on_host({"outer", {}}, [] { std::jthread([] { on_host({"inner", {}}, [] {}); }).join(); });
  }
  const Tracks tracks = read_tracks();
  EXPECT_EQ(names_of(tracks.at("CPU thread")), std::set<std::string>{"outer"});
  EXPECT_EQ(names_of(tracks.at("CPU thread (2)")), std::set<std::string>{"inner"});
}

TEST_F(TraceTest, DropsAnOperationThatThrew) {
  {
    const Trace trace(path_);
    const auto fail = [] { throw Error(Status::unknown, "injected"); };
    on_host({"outer", {}}, [&] {
      EXPECT_TRUE(status_thrown_by([&] { observed(&device_.default_queue(), {"bad", {}}, fail); }));
    });
  }
  const Tracks tracks = read_tracks();
  EXPECT_EQ(tracks.size(), 1U);
  EXPECT_EQ(names_of(tracks.at("CPU thread")), std::set<std::string>{"outer"});
}

TEST_F(TraceTest, HidesItsOwnEventsFromOtherObservers) {
  const OrderingChecker checker;
  const Trace trace(path_);
  fill(device_.default_queue());
  device_.default_queue().sync();
  EXPECT_TRUE(checker.waits().empty());
}

TEST_F(TraceTest, RefusesAPathThatCannotBeWritten) {
  EXPECT_EQ(status_thrown_by([&] { const Trace trace(path_ + "/missing/trace.json"); }),
            Status::illegal_value);
  EXPECT_TRUE(observers().empty());
}

}  // namespace
}  // namespace tephra::test
