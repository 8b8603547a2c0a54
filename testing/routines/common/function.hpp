// A C function of any signature, which is called with a list of arguments.
#pragma once

#include <magma_types.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <type_traits>
#include <utility>

#include "routines/common/array.hpp"

namespace tephra::catalogue {

// Becomes whatever its parameter asks for.
struct Argument {
  Index integer = 0;  // also an option's constant, which MAGMA and CBLAS share
  char letter = 0;    // an option, for LAPACK
  void* pointer = nullptr;
  Number number = 0;
  char by_address = 0;  // 'c' or 'z', where CBLAS takes the number by its address
  std::complex<float> single = 0;
  std::optional<magma_int_t> pointee = std::nullopt;  // an integer that is passed by its address

  template <class Parameter>
  Parameter as() const {
    if constexpr (std::is_pointer_v<Parameter>) {
      const void* address = pointer;
      if (by_address != 0)
        address = by_address == 'c' ? static_cast<const void*>(&single) : &number;
      if (pointee) address = &*pointee;
      return static_cast<Parameter>(const_cast<void*>(address));
    } else if constexpr (std::is_same_v<Parameter, char>) {
      return letter;
    } else if constexpr (std::is_floating_point_v<Parameter>) {
      return static_cast<Parameter>(number.real());
    } else if constexpr (std::is_class_v<Parameter>) {
      using Half = std::conditional_t<sizeof(Parameter) == 8, float, double>;
      return {static_cast<Half>(number.real()), static_cast<Half>(number.imag())};
    } else {
      return static_cast<Parameter>(integer);
    }
  }
};

// p for a pointer, r for a real number, c for a complex one, and i for an integer or an option.
template <class Parameter>
constexpr char kind_of() {
  if (std::is_pointer_v<Parameter>) return 'p';
  if (std::is_floating_point_v<Parameter>) return 'r';
  return std::is_class_v<Parameter> ? 'c' : 'i';
}

struct Function {
  Function() = default;

  template <class Result, class... Parameters>
  Function(const char* name, Result (*function)(Parameters...))
      : name(name),
        kinds{kind_of<Parameters>()...},
        returns_nothing(std::is_void_v<Result>),
        address_(reinterpret_cast<void (*)()>(function)),
        forward_(forwarder(function, std::index_sequence_for<Parameters...>())) {}

  explicit operator bool() const { return name != nullptr; }
  Number operator()(const std::vector<Argument>& arguments) const {
    if (ignored_ == 0) return forward_(address_, arguments.data());
    std::array<Argument, 32> taken{};
    for (std::size_t at = 0, count = 0; at < arguments.size(); ++at) {
      if (!ignores(at)) taken.at(count++) = arguments[at];
    }
    return forward_(address_, taken.data());
  }

  // Accepts one more argument, which only other precisions take. Go from the first to the last.
  void ignore(std::size_t at, char kind) {
    kinds.insert(at, 1, kind);
    ignored_ |= std::uint32_t{1} << at;
  }

  bool ignores(std::size_t at) const { return (ignored_ >> at) % 2 != 0; }

  // The position that an error code gives for an argument, which counts from 1.
  Index position(std::size_t at) const {
    return static_cast<Index>(at) + 1 - std::popcount(ignored_ % (std::uint64_t{1} << at));
  }

  const char* name = nullptr;
  std::string kinds;  // of the parameters
  bool returns_nothing = false;

 private:
  using Forward = Number (*)(void (*)(), const Argument*);

  template <class Result, class... Parameters, std::size_t... At>
  static Forward forwarder(Result (*)(Parameters...), std::index_sequence<At...>) {
    return [](void (*address)(), const Argument* arguments) -> Number {
      const auto function = reinterpret_cast<Result (*)(Parameters...)>(address);
      if constexpr (std::is_arithmetic_v<Result>) {
        return static_cast<double>(function(arguments[At].as<Parameters>()...));
      } else if constexpr (requires(Result z) { z.y; }) {
        const Result z = function(arguments[At].as<Parameters>()...);
        return {z.x, z.y};
      } else {
        function(arguments[At].as<Parameters>()...);
        return 0;
      }
    };
  }

  void (*address_)() = nullptr;
  Forward forward_ = nullptr;
  std::uint32_t ignored_ = 0;
};

// In the precisions s, d, c and z.
using Functions = std::array<Function, 4>;

}  // namespace tephra::catalogue

#define TEPHRA_FUNCTION(name) ::tephra::catalogue::Function(#name, name)
#define TEPHRA_FOUR(s, d, c, z)                                                    \
  ::tephra::catalogue::Functions {                                                 \
    TEPHRA_FUNCTION(s), TEPHRA_FUNCTION(d), TEPHRA_FUNCTION(c), TEPHRA_FUNCTION(z) \
  }
#define TEPHRA_REAL(s, d) \
  (::tephra::catalogue::Functions{{TEPHRA_FUNCTION(s), TEPHRA_FUNCTION(d), {}, {}}})
#define TEPHRA_DOUBLE(d, z) \
  (::tephra::catalogue::Functions{{{}, TEPHRA_FUNCTION(d), {}, TEPHRA_FUNCTION(z)}})
#define TEPHRA_COMPLEX(c, z) \
  (::tephra::catalogue::Functions{{{}, {}, TEPHRA_FUNCTION(c), TEPHRA_FUNCTION(z)}})

// The four that have `sy` in their names if they are real, and `he` if they are complex.
#define TEPHRA_SY_HE(before, after) \
  TEPHRA_FOUR(before##ssy##after, before##dsy##after, before##che##after, before##zhe##after)

// The four instances of a function template.
#define TEPHRA_EACH_SCALAR(name) \
  TEPHRA_FOUR(name<float>, name<double>, name<std::complex<float>>, name<std::complex<double>>)

// The four whose names have the precision's letter between these two parts.
#define TEPHRA_SDCZ(before, after) \
  TEPHRA_FOUR(before##s##after, before##d##after, before##c##after, before##z##after)
