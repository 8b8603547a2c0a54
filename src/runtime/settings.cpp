#include "runtime/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "core/error.hpp"

namespace tephra {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();
constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

// Keeps a message on one short line, and shows what is invisible, such as a carriage return.
std::string printable(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string shown;
  for (const unsigned char byte : text) {
    if (shown.size() >= kLongest) return shown + "...";
    if (byte >= ' ' && byte <= '~') {
      shown += static_cast<char>(byte);
    } else {
      shown += {'\\', 'x', kHexDigits[byte / 16], kHexDigits[byte % 16]};
    }
  }
  return shown;
}

class Variable {
 public:
  explicit Variable(const char* name) : name_(name) {
    if (const char* value = std::getenv(name)) text_ = value;
  }

  std::string_view text() const { return text_; }
  bool is_automatic() const { return text_.empty() || text_ == "auto"; }

  template <class... Pieces>
  [[noreturn]] void reject(const Pieces&... forms) const {
    throw Error(Status::illegal_value, name_, "=\"", printable(text_), "\" is not understood; use ",
                forms...);
  }

 private:
  const char* name_;
  std::string_view text_;
};

template <class Integer>
std::optional<Integer> whole_number(std::string_view text, Integer least, Integer most) {
  if (text.empty() || text.front() == '-') return std::nullopt;
  Integer value = 0;
  const char* const begin = std::to_address(text.begin());
  const char* const end = begin + text.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (error != std::errc{} || stop != end || value < least || value > most) return std::nullopt;
  return value;
}

std::optional<std::vector<int>> card_list(std::string_view text) {
  std::vector<int> cards;
  while (cards.size() < kMaxDevices) {
    const std::size_t comma = text.find(',');
    const auto card = whole_number(text.substr(0, comma), 0, kMaxInt);
    if (!card) break;
    cards.push_back(*card);
    if (comma == std::string_view::npos) return cards;
    text.remove_prefix(comma + 1);
  }
  return std::nullopt;
}

DeviceRequest read_devices() {
  const Variable variable("MAGMA_DEVICES");
  if (variable.is_automatic()) return {};
  const std::string_view text = variable.text();
  if (text == "cuda") return {Backend::cuda, {}, 1};
  if (text == "host") return {Backend::host, {}, 1};

  const std::string_view after_colon = text.substr(text.find(':') + 1);
  if (text.starts_with("cuda:")) {
    if (const auto cards = card_list(after_colon)) return {Backend::cuda, *cards, 1};
  } else if (text.starts_with("host:")) {
    if (const auto count = whole_number(after_colon, 1, kMaxDevices)) {
      return {Backend::host, {}, *count};
    }
  }
  variable.reject("auto, cuda, cuda:<cards> (such as cuda:1 or cuda:0,1), host or host:<count>, ",
                  "with at most ", kMaxDevices, " devices");
}

std::size_t read_device_memory() {
  const Variable variable("MAGMA_DEVICE_MEMORY");
  if (variable.is_automatic()) return kUnlimited;
  std::string_view digits = variable.text();
  std::size_t shift = 0;
  if (const auto at = std::string_view("KkMmGgTt").find(digits.back());
      at != std::string_view::npos) {
    shift = 10 * (at / 2 + 1);
    digits.remove_suffix(1);
  }
  if (const auto count = whole_number<std::size_t>(digits, 1, kUnlimited >> shift)) {
    return *count << shift;
  }
  variable.reject("auto or a positive whole number of bytes, which may end in K, M, G or T ",
                  "(such as 2G)");
}

KernelChoice read_kernels() {
  const Variable variable("MAGMA_KERNELS");
  // Split products take memory that a cap does not count.
  if (variable.is_automatic()) {
    return read_device_memory() == kUnlimited ? KernelChoice::automatic : KernelChoice::plain;
  }
  const auto* const name = std::ranges::find(kKernelChoiceNames, variable.text());
  if (name == kKernelChoiceNames.end()) variable.reject("auto, plain, split or portable");
  return static_cast<KernelChoice>(name - kKernelChoiceNames.begin());
}

std::optional<PanelKind> read_panel() {
  const Variable variable("MAGMA_PANEL");
  if (variable.is_automatic()) return std::nullopt;
  if (variable.text() == "cpu") return PanelKind::cpu;
  if (variable.text() == "gpu") return PanelKind::gpu;
  variable.reject("auto, cpu or gpu");
}

std::optional<Index> read_block_size() {
  const Variable variable("MAGMA_NB");
  if (variable.is_automatic()) return std::nullopt;
  if (const auto size = whole_number(variable.text(), 2, kMaxForcedBlockSize)) return *size;
  variable.reject("auto or a whole number from 2 to ", kMaxForcedBlockSize);
}

bool read_peer_access() {
  const Variable variable("MAGMA_PEER");
  if (variable.is_automatic()) return true;
  if (variable.text() == "off") return false;
  variable.reject("auto or off");
}

}  // namespace

Settings read_settings() {
  read_overrides();
  return {.devices = read_devices(),
          .device_memory = read_device_memory(),
          .kernels = read_kernels(),
          .trace_path = std::string(Variable("MAGMA_TRACE").text())};
}

Overrides read_overrides() { return {read_panel(), read_block_size(), read_peer_access()}; }

int read_gpu_count() {
  const Variable variable("MAGMA_NUM_GPUS");
  if (variable.text().empty()) return 1;
  if (const auto count = whole_number(variable.text(), 1, kMaxInt)) return *count;
  variable.reject("a whole number of at least 1");
}

}  // namespace tephra
