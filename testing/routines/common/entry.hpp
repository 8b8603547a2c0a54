// An entry point in its precisions, and the meaning of its parameters.
#pragma once

#include "routines/common/call.hpp"
#include "routines/common/function.hpp"

namespace tephra::catalogue {

// Where an array lies. One that is distributed is dealt out to the devices in blocks.
enum class Home { device, distributed, host };

struct Parameter {
  enum class Kind { option, size, number, array, ld, stride, length, bytes, constant };

  std::string name;    // as in the header and the library's messages
  std::string source;  // the member of Call, or the array that it is or describes
  Kind kind = Kind::constant;
  Home home = Home::host;         // of an array
  bool listed = false;            // it has a pointer, size or ld for each member of a batch
  std::string complex_name = {};  // where it differs

  const std::string& name_in(const Call& call) const {
    return call.is_complex() && !complex_name.empty() ? complex_name : name;
  }
};

// What is passed for an array.
struct Place {
  void* address = nullptr;
  Index ld = 1;
  Index stride = 0;
  Index length = 0;
  Index bytes = 0;
  void* lds = nullptr;  // of the members of a batch of varying size
};

// By the names of the operands, and "info" and "queue". An address that is absent is null.
using Places = std::map<std::string, Place>;

struct Entry {
  // `parameters` has the header's names, which say what each parameter is:
  //
  //   A, dA, dA[], dA_array    the operand A: on the host, on a device, distributed, and listed
  //   ld..., stride..., lwork  the leading dimension, stride and length of the last array
  //   &name                    the size of the last array in bytes, passed by its address
  //   m, uplo, alpha, ...      that member of Call; a size that is a pointer has each member's
  //   transA, jobv, batchCount, max_m, max_n    trans, jobvt, batch, m and n
  //   L, N, ...                that letter, for an option of LAPACK's
  //   {name}                   a parameter that only the complex precisions have
  //   (name)                   an array that only the real precisions have
  //   name/source              an array that is called `source` in the complex precisions
  //   name=source              a parameter that stands for another; `unused` gives 0 or null
  //
  // Any other number is taken from the input of that name. LAPACK is given ample room for each
  // array whose name ends in "work".
  Entry(std::string name, Functions functions, std::string_view parameters);

  const Function& in(char precision) const { return functions.at(kPrecisions.find(precision)); }
  char nearest(char precision) const;  // of the precisions that it has
  char widest() const { return nearest('z'); }
  std::size_t position(std::string_view source) const;  // from 0, or the number of parameters
  bool takes(std::string_view source) const { return position(source) < parameters.size(); }
  const Parameter* find(Parameter::Kind kind, std::string_view source) const;
  bool has_suffix(std::string_view suffix) const { return name.find(suffix) != name.npos; }
  Home home() const;    // of its first array
  bool varies() const;  // it takes a batch whose members differ in size
  bool waits_for_sizes() const { return varies() && !takes("max_n"); }

  std::vector<Argument> arguments(const Call& call, const Places& places,
                                  const Values& inputs = {}) const;

  std::string name;  // without "magma_" and the precision's letter
  Functions functions;
  std::vector<Parameter> parameters;
  const Routine* routine = nullptr;
  bool repeats_others = false;  // only its parameters are its own, so the long suites leave it out
};

inline Entry repeating(Entry entry) {
  entry.repeats_others = true;
  return entry;
}

}  // namespace tephra::catalogue

#define TEPHRA_ENTRY(name, parameters) \
  ::tephra::catalogue::Entry(#name, TEPHRA_SDCZ(magma_, name), parameters)
#define TEPHRA_MAGMABLAS_ENTRY(name, parameters) \
  ::tephra::catalogue::Entry("magmablas_" #name, TEPHRA_SDCZ(magmablas_, name), parameters)

// These two need lapack/bindings.hpp.
#define TEPHRA_LAPACK_ENTRY(name, parameters) \
  ::tephra::catalogue::Entry(#name, TEPHRA_SDCZ(LAPACKE_, name##_work), "layout " parameters)
#define TEPHRA_CBLAS_ENTRY(name, parameters) \
  ::tephra::catalogue::Entry(#name, TEPHRA_SDCZ(cblas_, name), parameters)
