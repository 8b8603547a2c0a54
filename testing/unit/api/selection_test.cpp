// From settings and a survey to the current device, on machines that are made up.
#include "library/selection.hpp"

#include "core/error.hpp"
#include "fixture.hpp"
#include "library/library.hpp"

namespace tephra::test {
namespace {

using api::choose_cards;
using Outcome = cuda::Survey::Outcome;

template <class Call>
testing::AssertionResult throws(Status status, const char* phrase, Call call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.status() == status) return mentions(error.what(), {phrase});
    return testing::AssertionFailure() << "wrong status: " << error.what();
  }
  return testing::AssertionFailure() << "accepted";
}

Settings settings_with(const char* name, const char* value) {
  const Setting setting(name, value);
  return read_settings();
}

DeviceRequest request(const char* devices) {
  return settings_with("MAGMA_DEVICES", devices).devices;
}

TEST(Settings, DevicesTakeEveryForm) {
  for (const char* automatic : {"", "auto"}) EXPECT_FALSE(request(automatic).backend);
  EXPECT_EQ(request("cuda").backend, Backend::cuda);
  EXPECT_EQ(request("cuda:1,0,1").cards, (std::vector{1, 0, 1}));
  EXPECT_EQ(request("cuda:0,1,2,3,4,5,6,7").cards.size(), 8U);
  EXPECT_EQ(request("host").host_devices, 1);
  EXPECT_EQ(request("host:8").host_devices, 8);
}

TEST(Settings, MemoryTakesBinarySuffixes) {
  const auto cap = [](const char* text) {
    return settings_with("MAGMA_DEVICE_MEMORY", text).device_memory;
  };
  EXPECT_EQ(cap("1000"), 1000U);
  EXPECT_EQ(cap("3k"), 3072U);
  EXPECT_EQ(cap("512M"), size_t{1} << 29);
  EXPECT_EQ(cap("2G"), size_t{1} << 31);
  EXPECT_EQ(cap("1T"), size_t{1} << 40);
  EXPECT_EQ(cap(nullptr), SIZE_MAX);
}

TEST(Settings, ChoicesAreRead) {
  EXPECT_EQ(settings_with("MAGMA_KERNELS", "portable").kernels, KernelChoice::portable);
  EXPECT_EQ(settings_with("MAGMA_KERNELS", "plain").kernels, KernelChoice::plain);
  EXPECT_EQ(settings_with("MAGMA_KERNELS", "split").kernels, KernelChoice::split);
  EXPECT_EQ(settings_with("MAGMA_KERNELS", "auto").kernels, KernelChoice::automatic);
  const Setting panel("MAGMA_PANEL", "cpu");
  EXPECT_EQ(read_overrides().panel, PanelKind::cpu);
  panel.set("gpu");
  EXPECT_EQ(read_overrides().panel, PanelKind::gpu);
  panel.set("auto");
  EXPECT_FALSE(read_overrides().panel);
}

TEST(Settings, NearMissesAreRefusedByName) {
  const auto refuse = [](const char* name, std::initializer_list<const char*> values) {
    for (const char* value : values) {
      EXPECT_TRUE(throws(Status::illegal_value, name, [&] { settings_with(name, value); }))
          << value;
    }
  };
  refuse("MAGMA_DEVICES",
         {"gpu", "cuda:", "cuda:0,", "cuda:,0", "cuda:-1", "cuda:0 ", "cuda0", "cuda:99999999999",
          "cuda:0,0,0,0,0,0,0,0,0", "host:0", "host:9", "host:1,2", "auto:1"});
  refuse("MAGMA_DEVICE_MEMORY",
         {"0", "G", "-1", "1.5G", "2GB", "16777216T", "99999999999999999999"});
  refuse("MAGMA_NB", {"0", "1", "513", "32x", "-32"});
  refuse("MAGMA_PANEL", {"GPU", "hybrid"});
  refuse("MAGMA_KERNELS", {"hopper"});
}

TEST(Settings, ARefusedValueIsQuotedOnOneShortLine) {
  EXPECT_TRUE(throws(Status::illegal_value, R"(MAGMA_DEVICES="host\x0d" is not understood)",
                     [] { request("host\r"); }));
  EXPECT_TRUE(
      throws(Status::illegal_value, R"("port^b\x19e\xff")", [] { request("port^b\031e\xff"); }));
  const std::string cut = '"' + std::string(100, '7') + "...\" is not understood";
  EXPECT_TRUE(
      throws(Status::illegal_value, cut.c_str(), [] { request(std::string(5000, '7').c_str()); }));
}

DeviceProperties card(int ordinal, int architecture = 900) {
  return {
      .backend = Backend::cuda, .name = "card", .ordinal = ordinal, .architecture = architecture};
}

cuda::Survey machine(Outcome outcome) {
  cuda::Survey survey;
  survey.outcome = outcome;
  survey.reason = "the cause";
  if (outcome == Outcome::found) survey.cards = {card(0), card(1)};
  return survey;
}

TEST(Selection, TakesCardsInTheOrderAskedFor) {
  const auto ordinals = [](const char* devices) {
    std::vector<int> chosen;
    for (const auto& card : choose_cards(request(devices), machine(Outcome::found))) {
      chosen.push_back(card.ordinal);
    }
    return chosen;
  };
  EXPECT_EQ(ordinals("auto"), (std::vector{0, 1}));
  EXPECT_EQ(ordinals("cuda"), (std::vector{0, 1}));
  EXPECT_EQ(ordinals("cuda:1,1,0"), (std::vector{1, 1, 0}));
  EXPECT_TRUE(throws(Status::not_found, "cuda:2", [&] { ordinals("cuda:0,2"); }));
}

TEST(Selection, OnlyAutoWithoutAGpuFallsBackToTheHost) {
  EXPECT_TRUE(choose_cards(request("auto"), machine(Outcome::absent)).empty());
  EXPECT_TRUE(throws(Status::not_found, "the cause",
                     [] { choose_cards(request("cuda"), machine(Outcome::absent)); }));
  EXPECT_TRUE(throws(Status::not_supported, "the cause",
                     [] { choose_cards(request("auto"), machine(Outcome::broken)); }));
}

// A card that can be started and made current, and nothing else.
class SelectableCard final : public Device {
 public:
  SelectableCard(int index, int ordinal, int& current, int architecture = 900)
      : Device(index, card(ordinal, architecture)), current_(current) {}

  bool started() const { return started_; }

  void start() override { started_ = true; }
  void make_current() override { current_ = properties().ordinal; }
  bool is_current() const override { return current_ == properties().ordinal; }

  void* allocate(Memory, std::size_t) override { refuse(); }
  void release(Memory, void*) override { refuse(); }
  Residence locate(const void*) const override { refuse(); }
  bool is_foreign(const void*) const override { refuse(); }
  std::size_t free_memory() override { refuse(); }
  bool connect(Device&) override { refuse(); }
  std::unique_ptr<Queue> create_queue(QueueRole) override { refuse(); }
  std::unique_ptr<Queue> borrow_queue(NativeHandles) override { refuse(); }
  Queue& default_queue() override { refuse(); }
  std::unique_ptr<Event> create_event(Timing) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("choosing a device must not use it"); }

  int& current_;
  bool started_ = false;
};

TEST(CurrentDevice, FollowsCudasCurrentCard) {
  int cuda_current = 0;
  api::Devices devices;
  for (const int ordinal : {1, 2, 2}) {
    devices.push_back(std::make_shared<SelectableCard>(devices.size(), ordinal, cuda_current));
  }
  const api::Library library(devices, {});
  EXPECT_EQ(library.current().index(), 0) << "card 0 is not in use";
  EXPECT_EQ(cuda_current, 0);

  cuda_current = 2;
  EXPECT_EQ(library.current().index(), 1);
  cuda_current = 0;
  library.make_current(*devices[2]);
  EXPECT_EQ(cuda_current, 2);
  EXPECT_EQ(library.current().index(), 2) << "the choice decides between devices on one card";
  cuda_current = 1;
  EXPECT_EQ(library.current().index(), 0);
}

TEST(StartUp, TakesOnlyTheCurrentCard) {
  int cuda_current = 1;
  std::vector<std::shared_ptr<SelectableCard>> cards;
  for (const int architecture : {900, 900, 900, 800, 800}) {
    const int index = static_cast<int>(cards.size());
    cards.push_back(std::make_shared<SelectableCard>(index, index, cuda_current, architecture));
  }
  api::Library({cards.begin(), cards.end()}, {}).start_first_device();

  std::vector<int> started;
  for (const auto& card : cards) {
    if (card->started()) started.push_back(card->index());
  }
  EXPECT_EQ(started, std::vector{1});
  EXPECT_EQ(cuda_current, 1);
}

}  // namespace
}  // namespace tephra::test
