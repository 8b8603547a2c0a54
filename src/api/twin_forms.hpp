// The arguments of routines that have a form for host matrices and one for device matrices.
#pragma once

#include "api/results.hpp"

namespace tephra::api {

// Arrays that a routine does not need. A query answers 1 in `work`, and in the others unless they
// are null.
template <Scalar T>
struct UnusedWork {
  void* work = nullptr;
  Index lwork = 0;
  Real<T>* rwork = nullptr;
  magma_int_t* iwork = nullptr;

  // Returns whether the call was a query.
  bool answer_query() const {
    const Device& device = Library::get().current();
    if (lwork != -1) return false;
    require_on_host(device, "work", work);
    if (rwork != nullptr) require_on_host(device, "rwork", rwork);
    if (iwork != nullptr) require_on_host(device, "iwork", iwork);
    *static_cast<T*>(work) = T{1};
    if (rwork != nullptr) *rwork = 1;
    if (iwork != nullptr) *iwork = 1;
    return true;
  }
};

// What the two forms of a routine call a matrix.
struct MatrixNames {
  Names host;
  Names device;
};

inline constexpr MatrixNames kMatrixA{{"A", "lda", Space::host}, kDeviceA};

template <Scalar T, Space S>
View<T, S> take_matrix(Arguments& in, const MatrixNames& names, Array given, Index rows,
                       Index cols) {
  const auto a = in.matrix<T>(S == Space::host ? names.host : names.device, given, rows, cols);
  return {a.data(), rows, cols, a.ld()};
}

template <class Entry>
HostView<Entry> take_results(Arguments& in, const char* name, void* given, Index count) {
  return {in.array<Entry>({name, "", Space::host}, given, count > 0), count};
}

// For a matrix that may be staged.
template <Scalar T, Space S>
void check_staged(const Resources& resources, const MatrixNames& names, View<T, S> a) {
  if (S == Space::host && !a.empty())
    require_on_host_throughout(resources.device(), names.host.array, a.data());
}

}  // namespace tephra::api
