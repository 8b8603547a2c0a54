// Arguments that QR's relatives share.
#pragma once

#include "algorithms/qr/qr.hpp"
#include "api/arguments.hpp"

namespace tephra::api {

inline constexpr Names kMatrixOnHost{"A", "lda", Space::host};

// Takes a work array that the routine does not need, and its length. Returns whether that was a
// query.
template <Scalar T>
bool answer_work_query(Arguments& in, const char* name, void* work, Index lwork) {
  in.skip();
  if (lwork != -1) {
    in.length("lwork", lwork);
    return false;
  }
  require_on_host(Library::get().current(), name, work);
  *static_cast<T*>(work) = T{1};
  return true;
}

// A checked host matrix, which goes to a device unless QR would leave one of this shape on the CPU.
template <class T>
HostView<T> staged_like_qr(const Resources& resources, const char* name, DeviceView<T> a,
                           Index rows, Index cols) {
  if (!qr_stays_on_cpu(rows, cols, resources.overrides))
    require_on_host_throughout(resources.device(), name, a.data());
  return in_host(a);
}

}  // namespace tephra::api
