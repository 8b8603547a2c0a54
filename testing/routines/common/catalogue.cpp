#include "routines/common/catalogue.hpp"

#include <deque>

#include "core/error.hpp"

namespace tephra::catalogue {

// The build lists the files.
#define TEPHRA_FILE(name) \
  namespace name {        \
  Description describe(); \
  }
#include "routine_files.inc"
#undef TEPHRA_FILE

namespace {

struct Catalogue {
  Catalogue() {
#define TEPHRA_FILE(name) add(name::describe());
#include "routine_files.inc"  // NOLINT(readability-duplicate-include)
#undef TEPHRA_FILE
  }

  void add(Description description) {
    for (Routine& described : description.routines) {
      Routine& routine = routines.emplace_back(std::move(described));
      for (Entry& entry : routine.entries) {
        entry.routine = &routine;
        entries.push_back(&entry);
      }
    }
    testers.insert(testers.end(), description.testers.begin(), description.testers.end());
  }

  std::deque<Routine> routines;
  std::vector<const Entry*> entries;
  std::vector<Tester> testers;
};

const Catalogue& the_catalogue() {
  // Never destroyed, since some tests make calls from static destructors.
  static const auto* const instance = new Catalogue;
  return *instance;
}

}  // namespace

const std::vector<const Entry*>& all_entries() { return the_catalogue().entries; }
const std::vector<Tester>& all_testers() { return the_catalogue().testers; }

const Entry& entry_named(std::string_view name) {
  for (const Entry* entry : all_entries()) {
    if (entry->name == name) return *entry;
  }
  throw Error(Status::not_found, "no file in testing/routines describes ", name);
}

Call call_of(const Entry& entry, char precision, Index m, Index n) {
  if (!entry.takes("m")) m = n;
  Call call{.entry = &entry, .precision = precision, .m = m, .n = n, .k = std::min(m, n)};
  for (const char* option : kOptions) call.set(option, call.letters(option)[0]);
  return call;
}

Call call_of(std::string_view name, char precision, Index m, Index n) {
  return call_of(entry_named(name), precision, m, n);
}

std::vector<Operand> operands_of(const Call& call) {
  std::vector<Operand> operands = call.routine().operands(call);
  std::erase_if(operands, [&](const Operand& operand) {
    return call.entry->find(Parameter::Kind::array, operand.name) == nullptr;
  });
  return operands;
}

Size matrix_size_of(const Call& call) {
  const auto own = call.routine().matrix_size;
  return own != nullptr ? own(call) : Size{call.m, call.n};
}

support::Kind default_kind(const Entry& entry) {
  return entry.has_suffix("_nopiv") ? support::Kind::dominant : support::Kind::uniform;
}

}  // namespace tephra::catalogue
