// The usage of a routine for host matrices that never divides its work among devices.
#pragma once

#include "core/error.hpp"
#include "routines/common/routine.hpp"

namespace tephra::catalogue {

// `like` is that of the factorization whose crossover it follows.
inline Usage on_one_device(const Usage& like, const Call& call) {
  if (like.devices == 0) return {0, like.note.empty() ? "" : "small: left to the CPU"};
  return {1, call.ngpu > 1 ? concat("on 1 of ", call.ngpu, " devices: it uses one") : ""};
}

}  // namespace tephra::catalogue
