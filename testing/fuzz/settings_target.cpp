// A value of a MAGMA_* variable is refused by name, or is understood to its last character.
// Each input is tried as the value of every variable.
#include <unistd.h>

#include <cctype>
#include <optional>
#include <utility>

#include "runtime/settings.hpp"
#include "targets.hpp"

namespace tephra::fuzz {
namespace {

// Each of these reads a variable, checks its range, and spells what it understood.

std::string spell_devices() {
  const DeviceRequest request = read_settings().devices;
  require(request.host_devices >= 1 && request.host_devices <= kMaxDevices &&
              request.cards.size() <= kMaxDevices,
          "an impossible number of devices");
  if (!request.backend) return "auto";
  if (request.backend == Backend::host) return concat("host:", request.host_devices);
  std::string text = "cuda";
  for (const int card : request.cards) {
    require(card >= 0, "card ", card);
    text += concat(text == "cuda" ? ':' : ',', card);
  }
  return text;
}

std::string spell_memory() {
  const std::size_t bytes = read_settings().device_memory;
  require(bytes > 0, "a cap of no bytes");
  return std::to_string(bytes);
}

std::string spell_kernels() {
  return kKernelChoiceNames.at(static_cast<std::size_t>(read_settings().kernels));
}

std::string spell_trace() { return read_settings().trace_path; }

std::string spell_panel() {
  const auto [panel, block_size, peer_access] = read_overrides();
  if (!panel) return "auto";
  return panel == PanelKind::cpu ? "cpu" : "gpu";
}

std::string spell_block_size() {
  const auto [panel, size, peer_access] = read_overrides();
  if (!size) return "auto";
  require(*size >= 2 && *size <= kMaxForcedBlockSize, "a block size of ", *size);
  return std::to_string(*size);
}

std::string spell_peer() {
  const auto [panel, block_size, peer_access] = read_overrides();
  return peer_access ? "auto" : "off";
}

std::string spell_gpu_count() {
  const int count = read_gpu_count();
  require(count >= 1, count, " devices");
  return std::to_string(count);
}

// And each of these gives the spelling that an accepted text must lead to, without the parser.

std::string unchanged(std::string text) { return text; }

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string without_leading_zeros(std::string text) {
  for (std::size_t at = 0; at + 1 < text.size();) {
    if (text[at] == '0' && is_digit(text[at + 1]) && (at == 0 || !is_digit(text[at - 1]))) {
      text.erase(at, 1);
    } else {
      ++at;
    }
  }
  return text;
}

std::string plain_choice(std::string text) {
  if (text.empty()) return "auto";
  return text == "host" ? "host:1" : without_leading_zeros(std::move(text));
}

std::string plain_count(std::string text) {
  return text.empty() ? "1" : without_leading_zeros(std::move(text));
}

// It doubles decimal digits, which cannot overflow.
std::string plain_bytes(std::string text) {
  if (text.empty() || text == "auto") return std::to_string(Settings{}.device_memory);
  const auto suffix = static_cast<char>(std::toupper(static_cast<unsigned char>(text.back())));
  const std::size_t doublings = 10 * (std::string_view("KMGT").find(suffix) + 1);
  if (doublings > 0) text.pop_back();
  for (std::size_t step = 0; step < doublings; ++step) {
    text.insert(0, 1, '0');
    int carry = 0;
    for (std::size_t at = text.size(); at-- > 0; carry /= 10) {
      carry += 2 * (text[at] - '0');
      text[at] = static_cast<char>('0' + carry % 10);
    }
  }
  return without_leading_zeros(std::move(text));
}

struct Variable {
  const char* name;
  std::string (*spell)();
  std::string (*expected)(std::string text);
};

constexpr std::array kVariables{
    Variable{"MAGMA_DEVICES", spell_devices, plain_choice},
    Variable{"MAGMA_DEVICE_MEMORY", spell_memory, plain_bytes},
    Variable{"MAGMA_KERNELS", spell_kernels, plain_choice},
    Variable{"MAGMA_TRACE", spell_trace, unchanged},
    Variable{"MAGMA_PANEL", spell_panel, plain_choice},
    Variable{"MAGMA_NB", spell_block_size, plain_choice},
    Variable{"MAGMA_PEER", spell_peer, plain_choice},
    Variable{"MAGMA_NUM_GPUS", spell_gpu_count, plain_count},
};

// The environment holds this one variable for a scope. setenv would keep every value for ever.
class OnlyVariable {
 public:
  OnlyVariable(const char* name, const std::string& value) : entry_(name + ('=' + value)) {
    environ = entries_.data();
  }
  OnlyVariable(const OnlyVariable&) = delete;
  OnlyVariable& operator=(const OnlyVariable&) = delete;
  ~OnlyVariable() { environ = before_; }

 private:
  std::string entry_;
  std::array<char*, 2> entries_{entry_.data(), nullptr};
  char** before_ = environ;
};

std::optional<std::string> understood(const Variable& variable, const std::string& text) {
  const OnlyVariable environment(variable.name, text);
  try {
    return variable.spell();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(error.status() == Status::illegal_value, "wrong status: ", message);
    require(message.starts_with(concat(variable.name, '=')), "no name in: ", message);
    require(message.find("; use ") != std::string_view::npos, "no remedy in: ", message);
    require_readable(message);
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::string> settings_seeds() {
  return {"auto",      "cuda",      "cuda:0,1,7", "host", "host:8",
          "2G",        "16777215T", "3k",         "512",  "1",
          "portable",  "cpu",       "gpu",        "off",  "18446744073709551615",
          "2147483647"};
}

bool check_settings(std::string_view input) {
  const std::string text(input.substr(0, input.find('\0')));
  bool accepted = false;
  for (const Variable& variable : kVariables) {
    const auto spelling = understood(variable, text);
    if (!spelling) continue;
    require(*spelling == variable.expected(text), variable.name, " was read as ", *spelling);
    require(understood(variable, *spelling) == spelling, variable.name, " changes ", *spelling);
    accepted |= variable.expected != unchanged;  // any text is a path
  }
  return accepted;
}

}  // namespace tephra::fuzz
