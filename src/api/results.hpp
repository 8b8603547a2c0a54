// What factorizations and solvers hand back besides their matrices.
#pragma once

#include <cmath>

#include "api/arguments.hpp"
#include "library/boundary.hpp"
#include "library/library.hpp"
#include "runtime/write_record.hpp"

namespace tephra::api {

// Stores the result of `body` in `info`, unless that pointer itself is what is wrong.
template <class Body>
magma_int_t with_info(const char* routine, magma_int_t* info, Body&& body) {
  const magma_int_t unusable = guarded(routine, [&] {
    require_not_null("info", info);
    if (const Library* library = Library::find()) require_on_host(library->current(), "info", info);
  });
  if (unusable == MAGMA_ERR_INVALID_PTR) return unusable;
  WriteRecord own_record;
  WriteRecord* const stand_ins_record = WriteRecord::current();
  const WriteRecord::Scope scope(stand_ins_record != nullptr ? stand_ins_record : &own_record);
  // A lost GPU can fail the check itself, and many callers look only at info.
  return *info = unusable != MAGMA_SUCCESS ? unusable : guarded(routine, body);
}

// A size as a workspace query gives it: never less than the size, and within magma_int_t.
template <Scalar T>
T workspace_answer(Index size) {
  size = std::min(size, Index{std::numeric_limits<magma_int_t>::max()} - 127);
  const auto nearest = static_cast<Real<T>>(size);
  return static_cast<Index>(nearest) < size ? std::nextafter(nearest, 2 * nearest) : nearest;
}

}  // namespace tephra::api
