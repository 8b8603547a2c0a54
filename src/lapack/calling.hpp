// What every caller of CBLAS needs. It includes the bindings, so keep it out of other headers.
#pragma once

#include <dlfcn.h>

#include <mutex>

#include "core/error.hpp"
#include "core/options.hpp"
#include "lapack/bindings.hpp"

namespace tephra {

// LAPACKE's calls lead to libmagma_lapack.so if the process has it, and must not come back from
// there. Its switch is looked up at load time, because a queue's thread must not wait for the
// loader.
using StandInBypass = bool (*)(bool);
inline const StandInBypass stand_in_bypass = [] {
  void* const stand_in = dlopen("libmagma_lapack.so", RTLD_LAZY | RTLD_NOLOAD);
  void* const bypass = dlsym(stand_in != nullptr ? stand_in : RTLD_DEFAULT, "magma_lapack_bypass");
  dlerror();  // the program must not find our failed search
  return reinterpret_cast<StandInBypass>(bypass);
}();

class Turn {
 public:
  explicit Turn(std::mutex& mutex)
      : lock_(mutex), was_bypassed_(stand_in_bypass != nullptr && stand_in_bypass(true)) {}
  ~Turn() {
    if (stand_in_bypass != nullptr) stand_in_bypass(was_bypassed_);
  }

 private:
  std::scoped_lock<std::mutex> lock_;
  bool was_bypassed_;
};

// Concurrent callers of a threaded OpenBLAS spin against each other, so they take turns.
inline Turn take_turn() {
  static std::mutex mutex;
  return Turn(mutex);
}

inline Index checked(const char* routine, lapack_int info) {
  if (info < 0) throw Error(Status::unknown, "LAPACK's ", routine, " refused argument ", -info);
  return info;
}

inline CBLAS_TRANSPOSE to_cblas(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}
inline CBLAS_UPLO to_cblas(Uplo uplo) { return uplo == Uplo::lower ? CblasLower : CblasUpper; }
inline CBLAS_SIDE to_cblas(Side side) { return side == Side::left ? CblasLeft : CblasRight; }
inline CBLAS_DIAG to_cblas(Diag diag) { return diag == Diag::unit ? CblasUnit : CblasNonUnit; }

// CBLAS takes real scalars by value and complex ones by address.
template <Scalar T>
auto coefficient(const T& value) {
  if constexpr (ComplexScalar<T>) {
    return &value;
  } else {
    return value;
  }
}

}  // namespace tephra
