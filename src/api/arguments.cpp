#include "api/arguments.hpp"

#include <span>

#include "core/error.hpp"

namespace tephra::api {
namespace {

constexpr const char* kProvided = ", the devices that MAGMA_DEVICES and this machine provide";

template <class Value>
[[noreturn]] void reject_value(int position, const char* name, Value value,
                               std::string_view requirement) {
  throw Error(static_cast<Status>(-position), "argument ", position, " (", name, ") is ", value,
              ", but must be ", requirement);
}

}  // namespace

void reject(const Argument& argument, std::string_view requirement) {
  reject_value(argument.position, argument.name, argument.value, requirement);
}

Index Arguments::length(const char* name, Index value, Index least) {
  const Argument given = next(name, value);
  if (value < least) reject(given, concat("at least ", least));
  return value;
}

Index Arguments::size(const char* name, Index value, Index least) {
  if (length(name, value, least) > kMaxDimension) {
    reject({position_, name, value}, concat("at most ", kMaxDimension, ", even with MAGMA_ILP64"));
  }
  return value;
}

Index Arguments::size_up_to(const char* name, Index value, Index most, Index least) {
  if (size(name, value, least) > most) reject({position_, name, value}, concat("at most ", most));
  return value;
}

Index Arguments::stride(const char* name, Index value, Stride allowed) {
  if (size(name, value, -kMaxDimension) == 0 && allowed == Stride::nonzero) {
    reject({position_, name, value}, "nonzero");
  }
  return allowed == Stride::undirected ? std::abs(value) : value;
}

void Arguments::real(const char* name, double value, bool is_right, std::string_view requirement) {
  skip();
  if (!is_right) reject_value(position_, name, value, requirement);
}

Uplo Arguments::triangle(Index uplo) {
  const Argument given = next("uplo", uplo);
  if (uplo == MagmaLower) return Uplo::lower;
  if (uplo == MagmaUpper) return Uplo::upper;
  reject(given, "MagmaLower or MagmaUpper");
}

Part Arguments::trapezoid(Index uplo) {
  const Argument given = next("uplo", uplo);
  if (uplo == MagmaLower) return Part::lower;
  if (uplo == MagmaUpper) return Part::upper;
  if (uplo == MagmaFull) return Part::all;
  reject(given, "MagmaLower, MagmaUpper or MagmaFull");
}

Op Arguments::op(Index trans, const char* name) {
  const Argument given = next(name, trans);
  if (trans == MagmaNoTrans) return Op::none;
  if (trans == MagmaTrans) return Op::transpose;
  if (trans == MagmaConjTrans) return Op::adjoint;
  reject(given, "MagmaNoTrans, MagmaTrans or MagmaConjTrans");
}

Side Arguments::side(Index side) {
  const Argument given = next("side", side);
  if (side == MagmaLeft) return Side::left;
  if (side == MagmaRight) return Side::right;
  reject(given, "MagmaLeft or MagmaRight");
}

Diag Arguments::diag(Index diag) {
  const Argument given = next("diag", diag);
  if (diag == MagmaNonUnit) return Diag::non_unit;
  if (diag == MagmaUnit) return Diag::unit;
  reject(given, "MagmaNonUnit or MagmaUnit");
}

Norm Arguments::norm(Index norm) {
  const Argument given = next("norm", norm);
  if (norm == MagmaOneNorm) return Norm::one;
  if (norm == MagmaInfNorm) return Norm::infinity;
  if (norm == MagmaMaxNorm) return Norm::max;
  if (norm == MagmaFrobeniusNorm) return Norm::frobenius;
  reject(given, "MagmaOneNorm, MagmaInfNorm, MagmaMaxNorm or MagmaFrobeniusNorm");
}

Op Arguments::none_or(Op other, Index trans, bool is_complex) {
  const Argument given = next("trans", trans);
  if (trans == MagmaNoTrans) return Op::none;
  const bool adjoint = other == Op::adjoint && is_complex;
  if (trans == (adjoint ? MagmaConjTrans : MagmaTrans) || (!is_complex && trans == MagmaConjTrans))
    return other;
  reject(given, adjoint ? "MagmaNoTrans or MagmaConjTrans" : "MagmaNoTrans or MagmaTrans");
}

int Arguments::device_count(Index ngpu) {
  const Argument given = next("ngpu", ngpu);
  if (ngpu < 1 || ngpu > usable_devices())
    reject(given, concat("from 1 to ", usable_devices(), kProvided));
  return narrow(ngpu);
}

const std::shared_ptr<Device>& Arguments::device(Index index) {
  const Argument given = next("device", index);
  const Devices& devices = Library::get().devices();
  if (index < 0 || index >= std::ssize(devices))
    reject(given, concat("from 0 to ", devices.size() - 1, kProvided));
  return devices[index];
}

void Arguments::check_arrays(const Device& device) const {
  for (const auto& [names, data, alignment] : std::span(arrays_).first(noted_)) {
    if (names.space == Space::device) {
      require_on_device(device, names.array, data, alignment);
    } else {
      require_on_host(device, names.array, data);
    }
  }
}

Resources Arguments::resources() const {
  const Resources resources = current_resources();
  check_arrays(resources.device());
  return resources;
}

Queue& Arguments::queue(magma_queue_t handle) const {
  Queue& queue = queue_of(handle);
  check_arrays(queue.device());
  return queue;
}

}  // namespace tephra::api
