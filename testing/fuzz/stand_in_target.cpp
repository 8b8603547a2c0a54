// The parsers of MAGMA_LAPACK_MIN_N and MAGMA_LAPACK_STATS accept exactly the documented forms.
#include <cstdlib>
#include <limits>

#include "standin/common/message.hpp"
#include "standin/common/settings.hpp"
#include "targets.hpp"

// The parsers share a file with the stand-in's messages.
const char* const tephra::standin::kLibraryName = "fuzz";

namespace tephra::fuzz {
namespace {

std::optional<standin::Crossover> documented_crossover(const std::string& text) {
  if (text.empty() || text == "auto") return standin::Crossover{};
  if (text.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  const double order = std::strtod(text.c_str(), nullptr);
  if (order > std::numeric_limits<int>::max()) return std::nullopt;
  return standin::Crossover{static_cast<int>(order), true};
}

}  // namespace

std::vector<std::string> stand_in_seeds() { return {"auto", "0", "1", "4096", "2147483647"}; }

bool check_stand_in(std::string_view input) {
  const auto crossover = standin::parse_crossover(input);
  require(crossover == documented_crossover(std::string(input)), "MAGMA_LAPACK_MIN_N is misread");
  if (crossover && crossover->is_chosen) {
    require(standin::parse_crossover(std::to_string(crossover->order)) == crossover,
            "MAGMA_LAPACK_MIN_N changes ", crossover->order);
  }
  const auto statistics = standin::parse_statistics(input);
  require((statistics == true) == (input == "1") &&
              (statistics == false) == (input.empty() || input == "0"),
          "MAGMA_LAPACK_STATS is misread");
  return crossover.has_value();
}

}  // namespace tephra::fuzz
