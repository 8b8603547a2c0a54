// Workspace that algorithms share, and families of kernels that a back end lacks.
#include <gtest/gtest.h>

#include "kernels/family.hpp"
#include "runtime/device_group.hpp"
#include "unit/support/test_device.hpp"
#include "unit/support/thrown.hpp"

namespace tephra::test {
namespace {

template <class Work>
void in_a_call(Work&& work) {
  ContextPool pool(test_device());
  DeviceGroup::run(std::array{&pool}, {}, work);
}

TEST(Arena, PhasesShareDeviceMemoryButNotPinnedMemory) {
  in_a_call([](DeviceGroup& group) {
    DeviceView<double> kept;
    std::array<DeviceView<double>, 2> of_phase;
    std::array<HostView<double>, 2> pinned;
    std::size_t bytes = 0;
    group.claim_workspace([&](Arenas& arenas) {
      kept = arenas[0].device<double>(64);
      for (const int phase : {0, 1}) {
        const Arena::Scope scope(arenas[0]);
        of_phase.at(phase) = arenas[0].device<double>(phase == 0 ? 256 : 32);
        pinned.at(phase) = arenas[0].pinned<double>(16);
      }
      bytes = arenas[0].device_bytes();
    });
    EXPECT_EQ(bytes, (64 + 256) * sizeof(double));
    EXPECT_EQ(of_phase[0].data(), kept.data() + 64);
    EXPECT_EQ(of_phase[1].data(), of_phase[0].data());
    EXPECT_EQ(pinned[1].data(), pinned[0].data() + 16);
  });
}

TEST(Arena, ASecondClaimFailsInsteadOfReusingTheFirst) {
  const auto claim_twice = [](DeviceGroup& group) {
    const auto lay_out = [](Arenas& arenas) { arenas[0].device<double>(8); };
    group.claim_workspace(lay_out);
    group.claim_workspace(lay_out);
  };
  EXPECT_EQ(status_thrown_by([&] { in_a_call(claim_twice); }), Status::unknown);
}

struct UnheardOfKernels : KernelFamily<UnheardOfKernels> {
  static constexpr const char* kName = "unheard-of";
};

TEST(KernelFamilies, OneThatTheBackEndLacksIsNotSupported) {
  Queue& queue = test_device().default_queue();
  EXPECT_EQ(status_thrown_by([&] { UnheardOfKernels::on(queue); }), Status::not_supported);
}

}  // namespace
}  // namespace tephra::test
