#include "routines/common/entry.hpp"

#include <cblas.h>

#include <cctype>

#include "core/error.hpp"
#include "support/c_interface.hpp"

namespace tephra::catalogue {
namespace {

using ParameterKind = Parameter::Kind;

std::optional<Index> size_named(const std::string& name, const Call& call) {
  const std::pair<std::string_view, Index> sizes[] = {
      {"m", call.m},       {"n", call.n},       {"k", call.k},       {"nrhs", call.nrhs},
      {"ngpu", call.ngpu}, {"incx", call.incx}, {"incy", call.incy}, {"batchCount", call.batch},
      {"max_m", call.m},   {"max_n", call.n}};
  for (const auto& [known, size] : sizes) {
    if (name == known) return size;
  }
  return std::nullopt;
}

void parse_array(Parameter& array) {
  std::string& name = array.source;
  array.kind = ParameterKind::array;
  if (name == "hwork") name = "work";
  if (name.ends_with("_array")) {
    name.erase(name.rfind('_'));
    array.home = Home::device;
    array.listed = name != "info";
  }
  if (name.size() > 1 && name[0] == 'd') {
    name.erase(0, 1);
    array.home = Home::device;
  }
  if (name.ends_with("[]")) {
    name.erase(name.find('['));
    array.home = Home::distributed;
  }
}

Parameter parse_parameter(const std::string& word, bool is_pointer, const std::string& last_array) {
  if (word[0] == '&') return {word.substr(1), last_array, ParameterKind::bytes};
  const std::size_t equals = word.find('=');
  Parameter result{word.substr(0, equals), word.substr(equals + 1)};
  if (result.source == "transA") result.source = "trans";
  if (result.source == "jobv") result.source = "jobvt";
  const std::string name = result.source;
  const bool is_letter = !is_pointer && name.size() == 1 && std::isupper(name[0]) != 0;
  if (name == "unused" || name == "layout" || name == "queue" || is_letter) return result;

  if (std::ranges::count(kOptions, name) > 0) {
    result.kind = ParameterKind::option;
  } else if (size_named(name, {})) {
    result.kind = ParameterKind::size;
    result.listed = is_pointer;
  } else if (name.starts_with("ld")) {
    result = {word, last_array, ParameterKind::ld, Home::host, is_pointer};
  } else if (name.starts_with("stride")) {
    result = {word, last_array, ParameterKind::stride};
  } else if (name.starts_with('l') && name.ends_with("work")) {
    result = {word, last_array, ParameterKind::length};
  } else if (is_pointer && name != "alpha" && name != "beta") {
    parse_array(result);
  } else {
    result.kind = ParameterKind::number;
  }
  return result;
}

Index constant_of(const std::string& option, char letter) {
  if (option == "side") return magma_side_const(letter);
  if (option == "uplo") return letter == 'F' ? MagmaFull : magma_uplo_const(letter);
  if (option == "diag") return magma_diag_const(letter);
  if (option == "norm") return magma_norm_const(letter);
  if (option == "itype") return letter - '0';
  if (option.starts_with("job")) return magma_vec_const(letter);
  if (option == "range") return magma_range_const(letter);
  return magma_trans_const(letter);
}

// A real routine of LAPACK may refuse C for the transpose.
char lapacks_letter(char letter, const Call& call) {
  return letter == 'C' && !call.is_complex() ? 'T' : letter;
}

Argument number_argument(const std::string& name, bool is_integer, const Call& call,
                         const Values& inputs) {
  // A batch without members has no inputs.
  const Number number = name == "alpha"         ? call.alpha
                        : name == "beta"        ? call.beta
                        : inputs.arrays.empty() ? 0
                                                : inputs.arrays.at(name).at(0);
  return {.integer = is_integer ? static_cast<Index>(number.real()) : 0,
          .number = number,
          .by_address = call.precision,
          .single = std::complex<float>(number)};
}

}  // namespace

Entry::Entry(std::string name, Functions functions, std::string_view parameters)
    : name(std::move(name)), functions(std::move(functions)) {
  const std::string& kinds = in(widest()).kinds;
  std::istringstream words{std::string(parameters)};
  std::string last_array;
  for (std::string word; words >> word;) {
    const std::size_t at = this->parameters.size();
    const char bracket = word[0];
    if (bracket == '{' || bracket == '(') word = word.substr(1, word.size() - 2);
    for (Function& complex : std::span(this->functions).last(2)) {
      if (complex && bracket == '(') complex.ignore(at, 'p');
    }
    const std::size_t slash = word.find('/');
    if (slash != word.npos) word[slash] = '=';
    Parameter& added = this->parameters.emplace_back(
        parse_parameter(word, at < kinds.size() && kinds[at] == 'p', last_array));
    if (slash != word.npos) added.complex_name = word.substr(slash + 1);
    for (Function& real : std::span(this->functions).first(2)) {
      if (real && bracket == '{') real.ignore(at, 'i');
    }
    if (added.kind == ParameterKind::array) last_array = added.source;
  }
  for (const Function& function : this->functions) {
    if (!function || function.kinds.size() == this->parameters.size()) continue;
    throw Error(Status::illegal_value, function.name, " has ", function.kinds.size(),
                " parameters, and not: ", parameters);
  }
}

std::size_t Entry::position(std::string_view source) const {
  std::size_t at = 0;
  while (at < parameters.size() && parameters[at].source != source) ++at;
  return at;
}

const Parameter* Entry::find(Parameter::Kind kind, std::string_view source) const {
  for (const Parameter& parameter : parameters) {
    if (parameter.kind == kind && parameter.source == source) return &parameter;
  }
  return nullptr;
}

Home Entry::home() const {
  return std::ranges::find(parameters, ParameterKind::array, &Parameter::kind)->home;
}

bool Entry::varies() const {
  const Parameter* const n = find(ParameterKind::size, "n");
  return n != nullptr && n->listed;
}

char Entry::nearest(char precision) const {
  // The other width comes before the other field.
  const std::size_t at = kPrecisions.find(precision);
  for (const std::size_t flip : {0, 1, 2}) {
    if (functions.at(at ^ flip)) return kPrecisions[at ^ flip];
  }
  return kPrecisions[at ^ 3];
}

std::vector<Argument> Entry::arguments(const Call& call, const Places& places,
                                       const Values& inputs) const {
  std::vector<Argument> result(parameters.size());
  for (std::size_t at = 0; at < result.size(); ++at) {
    const std::string& source = parameters[at].source;
    const auto found = places.find(source);
    const Place place = found != places.end() ? found->second : Place{};
    Argument& argument = result[at];
    argument.pointer = place.address;
    switch (parameters[at].kind) {
      case ParameterKind::option:
        argument.integer = constant_of(source, call.letter(source));
        argument.letter = lapacks_letter(call.letter(source), call);
        break;
      case ParameterKind::size:
        argument.integer = size_named(source, call).value_or(0);
        break;
      case ParameterKind::number:
        argument = number_argument(source, in(widest()).kinds[at] == 'i', call, inputs);
        break;
      case ParameterKind::ld:
        argument.integer = place.ld;
        argument.pointer = place.lds;
        break;
      case ParameterKind::stride:
        argument.integer = place.stride;
        break;
      case ParameterKind::length:
        argument.integer = place.length;
        break;
      case ParameterKind::bytes:
        argument.pointee = support::narrow(place.bytes);
        break;
      case ParameterKind::constant:
        argument.integer = source == "layout" ? CblasColMajor : 0;
        argument.letter = lapacks_letter(source[0], call);
        break;
      case ParameterKind::array:
        break;
    }
    argument.integer = support::narrow(argument.integer);
  }
  return result;
}

}  // namespace tephra::catalogue
