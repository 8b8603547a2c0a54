#include "routines/common/call.hpp"

#include <random>

#include "core/error.hpp"
#include "routines/common/routine.hpp"

namespace tephra::catalogue {

const Routine& Call::routine() const { return *entry->routine; }

bool Call::takes(std::string_view parameter) const { return entry->takes(parameter); }

std::string Call::function() const { return entry->in(precision).name; }

std::string Call::name() const {
  const std::string full = function();
  return full.substr(full.find('_') + (entry->in('d') && !entry->in('s') ? 1 : 2));
}

Call Call::member(Index number) const {
  Call result = *this;
  if (!entry->varies()) return result;
  std::vector<Index*> sizes{&result.n};
  if (takes("m")) sizes.push_back(&result.m);
  if (takes("k")) sizes.push_back(&result.k);
  if (order_of != nullptr) {
    for (Index* size : sizes) *size = order_of(number, n);
  } else if (number > 0) {
    std::minstd_rand random(number);
    random.discard(2);  // its first numbers follow the seed too closely
    for (Index* size : sizes) *size -= static_cast<Index>(random()) % std::max<Index>(*size, 1);
    if (number % 4 == 2) *sizes[random() % sizes.size()] = 0;
    if (number % 2 == 1) std::swap(result.incx, result.incy);
  }
  if (!takes("m")) result.m = result.n;
  return result;
}

Range Call::wanted() const {
  if (range != 'I' || n == 0) return {0, n};
  if (indices) return *indices;
  const auto place = [&](double share) {
    return static_cast<Index>(share * static_cast<double>(n));
  };
  const Index end = std::max<Index>(place(fraction.second), 1);
  return {std::min(place(fraction.first), end - 1), end};
}

char Call::letter(std::string_view option) const {
  if (option == "itype") return itype;
  if (option == "jobz") return jobz;
  if (option == "jobu") return jobu;
  if (option == "jobvt") return jobvt;
  if (option == "jobvl") return jobvl;
  if (option == "jobvr") return jobvr;
  if (option == "range") return range;
  if (option == "side") return static_cast<char>(side);
  if (option == "uplo") return uplo == Part::all ? 'F' : static_cast<char>(uplo);
  if (option == "trans") return static_cast<char>(trans);
  if (option == "transB") return static_cast<char>(trans_b);
  return option == "diag" ? static_cast<char>(diag) : static_cast<char>(norm);
}

void Call::set(std::string_view option, char letter) {
  if (option == "itype") itype = letter;
  if (option == "jobz") jobz = letter;
  if (option == "jobu") jobu = letter;
  if (option == "jobvt") jobvt = letter;
  if (option == "jobvl") jobvl = letter;
  if (option == "jobvr") jobvr = letter;
  if (option == "range") range = letter;
  if (option == "side") side = static_cast<Side>(letter);
  if (option == "uplo") uplo = letter == 'F' ? Part::all : static_cast<Part>(letter);
  if (option == "trans") trans = static_cast<Op>(letter);
  if (option == "transB") trans_b = static_cast<Op>(letter);
  if (option == "diag") diag = static_cast<Diag>(letter);
  if (option == "norm") norm = static_cast<Norm>(letter);
}

std::string_view Call::letters(std::string_view option) const {
  if (option == "itype") return "123";
  if (option.starts_with("job")) return routine().jobs;
  if (option == "range") return "AIV";
  if (option == "side") return "LR";
  if (option == "uplo") return routine().uplos;
  if (option == "diag") return "NU";
  if (option == "norm") return routine().norms;
  return is_complex() ? routine().complex_transposes : routine().real_transposes;
}

Call Call::rounded() const {
  Call result = *this;
  for (const auto& [name, value] : {std::pair{"alpha", &result.alpha}, {"beta", &result.beta}}) {
    if (!takes(name)) continue;
    const char kind = entry->in(precision).kinds[entry->position(name)];
    *value = Array::rounded(kind == 'r' ? real_type(precision) : precision, {value, 1}).at(0);
  }
  return result;
}

std::string Call::options() const {
  std::string text;
  const auto add = [&](const char* name, auto value, bool taken) {
    if (taken) text += concat(text.empty() ? "" : ", ", name, ' ', value);
  };
  for (const char* option : kOptions) add(option, letter(option), takes(option));
  add("alpha", alpha, takes("alpha"));
  add("beta", beta, takes("beta"));
  add("incx", incx, takes("incx"));
  add("incy", incy, takes("incy"));
  add("batch", batch, is_batched());
  return text;
}

std::ostream& operator<<(std::ostream& out, const Call& call) {
  out << call.function();
  const std::pair<const char*, Index> sizes[] = {
      {"ngpu", call.ngpu}, {"m", call.m}, {"n", call.n}, {"k", call.k}, {"nrhs", call.nrhs}};
  for (const auto& [name, size] : sizes) {
    if (call.takes(name)) out << ", " << name << ' ' << size;
  }
  if (call.lwork) out << ", lwork " << *call.lwork;
  if (call.form > 0) out << ", form " << call.form;
  return call.options().empty() ? out : out << ", " << call.options();
}

}  // namespace tephra::catalogue
