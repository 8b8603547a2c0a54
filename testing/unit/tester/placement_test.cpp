// The testers for several devices and for host matrices, on logical devices of either back end.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "core/error.hpp"
#include "in_process.hpp"
#include "support/setting.hpp"

namespace tephra::tester {
namespace {

using support::Setting;

class Placements : public ::testing::Test {
 protected:
  static bool on_host() {
    static const bool host =
        run_json("getrf_gpu", "-n 0").at("device").at("backend").get<std::string>() == "host";
    return host;
  }

  Setting devices_{"MAGMA_DEVICES", on_host() ? "host:3" : "cuda:0,0,0"};
  Setting block_{"MAGMA_NB", "8"};
  Setting count_{"MAGMA_NUM_GPUS", ""};
};

struct Form {
  Tester tester;
  int version;
  const char* routine;
  bool square = false;
};

constexpr std::array kForms{
    Form{"getrf_mgpu", 1, "getrf_mgpu"},  Form{"getrf", 1, "getrf"},
    Form{"getrf", 2, "getrf_m"},          Form{"potrf_mgpu", 1, "potrf_mgpu", true},
    Form{"potrf", 1, "potrf", true},      Form{"potrf", 2, "potrf_m", true},
    Form{"geqrf_mgpu", 1, "geqrf2_mgpu"}, Form{"geqrf", 1, "geqrf"},
    Form{"geqrf", 2, "geqrf_m"},          Form{"geqrf", 3, "geqrf_ooc"}};

// The result of a tester's one row, and the devices that its trace shows at work.
std::pair<Json, std::set<int>> traced(Tester tester, const std::string& flags) {
  const auto path = concat(::testing::TempDir(), "tephra_", getpid(), ".json");
  const Setting trace("MAGMA_TRACE", path.c_str());
  const Json row = run_json(tester, flags).at("results").at(0);
  const Json events = Json::parse(std::ifstream(path)).at("traceEvents");
  std::remove(path.c_str());

  std::map<int, std::string> tracks;
  std::set<int> devices;
  for (const Json& event : events) {
    if (event.at("name") == "thread_name") tracks[event.at("tid")] = event.at("args").at("name");
  }
  for (const Json& event : events) {
    if (event.at("ph") != "X") continue;
    std::istringstream track(tracks.at(event.at("tid")));
    std::string backend;
    std::string role;
    int device = 0;
    if (track >> backend >> device >> role && (role == "panel" || role == "update")) {
      devices.insert(device);
    }
  }
  return {row, devices};
}

TEST_F(Placements, PassInEveryFormAndPrecision) {
  for (const Form& form : kForms) {
    for (const char precision : {'s', 'd', 'c', 'z'}) {
      const auto flags = concat("-n 0 -n 1 -n 37 -c2 -l --ngpu 2 --version ", form.version);
      const auto outcome = run(form.tester, flags, precision);
      expect(outcome, 0, concat("% magma_", precision, form.routine, form.square ? "," : " on 2"));
      EXPECT_TRUE(outcome.out.ends_with("   ok\n")) << outcome.out;
    }
  }
}

TEST_F(Placements, ReportTheDevicesThatTheTraceShowsAtWork) {
  std::mt19937 random(4);
  const auto up_to = [&](unsigned most) { return 1 + random() % most; };
  for (int round = 0; round < 4; ++round) {
    const Setting block("MAGMA_NB", round == 0 ? "" : "8");
    for (const Form& form : kForms) {
      const auto n = up_to(40);
      const auto flags =
          concat("-n ", form.square ? n : up_to(40), ',', n, " --ngpu ", up_to(3), " --align ",
                 up_to(5), " --version ", form.version, form.square && up_to(2) == 1 ? " -U" : "");
      SCOPED_TRACE(concat(form.routine, ' ', flags, ", round ", round));
      const auto [row, devices] = traced(form.tester, flags);
      EXPECT_EQ(row.at("status"), "ok");
      EXPECT_EQ(row.at("devices_used"), devices.size());
    }
  }
}

TEST_F(Placements, TakeTheDevicesFromTheFlagsAndThenTheSetting) {
  const Setting count("MAGMA_NUM_GPUS", "3");
  EXPECT_EQ(traced("getrf_mgpu", "-n 40").second, (std::set{0, 1, 2}));
  EXPECT_EQ(traced("getrf", "-n 40").second, (std::set{0, 1, 2}));
  EXPECT_EQ(traced("getrf", "-n 40 --ngpu 2").second, (std::set{0, 1}));
  EXPECT_EQ(traced("getrf", "-n 40 --ngpu 1 --dev 2").second, std::set{2});
  EXPECT_EQ(traced("getrf", "-n 40 --ngpu 1 --dev 1 --version 2").second, std::set{1});
  EXPECT_EQ(traced("getrf_gpu", "-n 40").second, std::set{0});
  EXPECT_STREQ(std::getenv("MAGMA_NUM_GPUS"), "3");
}

TEST_F(Placements, NameTheDevicesAndSayThatTheyShare) {
  const auto outcome = run("potrf_mgpu", "-n 40 --ngpu 2");
  expect(outcome, 0, "% magma_dpotrf_mgpu, lower, on 2 devices");
  expect(outcome, 0, "\n%   device 1: ");
  expect(outcome, 0, concat("share ", on_host() ? "the CPU" : "one card", ": expect no speed-up"));
  EXPECT_EQ(outcome.out.find("%   device 2: "), std::string::npos);
  EXPECT_EQ(run("potrf_mgpu", "-n 40").out.find("no speed-up"), std::string::npos);

  const Json several = run_json("geqrf", "-n 40 --ngpu 3 --pinned");
  EXPECT_EQ(several.at("devices").at(2).at("number"), 2);
  EXPECT_EQ(several.at("devices_share_hardware"), true);
  EXPECT_EQ(several.at("memory"), "pinned");
  const Json one = run_json("geqrf", "-n 40");
  EXPECT_EQ(one.at("devices"), Json::array({one.at("device")}));
  EXPECT_EQ(one.at("devices_share_hardware"), false);
  EXPECT_EQ(one.at("memory"), "pageable");
}

TEST_F(Placements, MarkARowThatUsesFewerDevices) {
  expect(run("geqrf_mgpu", "-n 40,16 --ngpu 3"), 0,
         " ok (on 2 of 3 devices: only 2 blocks of 8)\n");
  expect(run("geqrf_mgpu", "-n 40,17 --ngpu 3"), 0, " ok\n");
  const Setting block("MAGMA_NB", "");
  expect(run("getrf", "-n 40 --ngpu 2"), 0, " ok (small: factored by LAPACK on the CPU)\n");
}

TEST_F(Placements, PassOutOfCore) {
  const Setting cap("MAGMA_DEVICE_MEMORY", "96K");
  for (const Tester tester : {"getrf", "potrf", "geqrf"}) {
    for (const char* flags : {"-n 160 --pageable", "-n 160 --ngpu 2 --pinned"}) {
      expect(run(tester, flags), 0, " ok\n");
    }
  }
}

TEST_F(Placements, RefuseDevicesThatDoNotExist) {
  for (const Tester tester : {"getrf_mgpu", "geqrf"}) {
    const auto outcome = run(tester, "--ngpu 4");
    expect(outcome, 2, "--ngpu 4 asks for 4 devices, but there are only 3");
    expect(outcome, 2, on_host() ? "MAGMA_DEVICES=host:4 makes" : "=cuda:0,0,0,0 makes");
    EXPECT_EQ(outcome.out, "");
    expect(run(tester, "--ngpu 9"), 2, "at most 8");
    expect(run(tester, "--ngpu 0"), 2, "--ngpu must be at least 1");

    const Setting too_many("MAGMA_NUM_GPUS", "4");
    expect(run(tester, ""), 2, "MAGMA_NUM_GPUS=4 asks for 4 devices, but there are only 3");
    expect(run(tester, "-n 40 --ngpu 3"), 0, " on 3 devices");
    const Setting nonsense("MAGMA_NUM_GPUS", "two");
    expect(run(tester, ""), 2, "MAGMA_NUM_GPUS=\"two\" is not understood");
  }
}

TEST_F(Placements, RefuseFlagsOfAnotherPlacement) {
  expect(run("geqrf_gpu", "--ngpu 2", 'z'), 2, "run testing_zgeqrf_mgpu or testing_zgeqrf\n");
  expect(run("potrf_gpu", "--pinned"), 2, "for one on the host, run testing_dpotrf\n");
  expect(run("potrf_mgpu", "--pageable"), 2, "takes a matrix in device memory");
  expect(run("getrf_mgpu", "--dev 1"), 2, "starts at device 0");
  expect(run("getrf", "--dev 1 --ngpu 2"), 2, "--ngpu 2 uses devices 0 to 1");
}

}  // namespace
}  // namespace tephra::tester
