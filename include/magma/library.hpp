// How the C++ interface starts and calls the C one. Nothing here is for programs to use.
#pragma once

#include <unistd.h>

#include <atomic>
#include <complex>
#include <cstdlib>
#include <limits>
#include <type_traits>

#include "magma/error.hpp"
#include "magma_v2.h"

namespace magma::detail {

inline void throw_held_error() {
  const magma_int_t code = magma_release_errors();
  if (code != MAGMA_SUCCESS) throw Error(code, magma_last_error());
}

template <class Work>
auto throwing_errors(Work work) {
  magma_hold_errors();
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    throw_held_error();
  } else {
    const auto result = work();
    throw_held_error();
    return result;
  }
}

// CUDA and cuBLAS unload in no fixed order among a program's static objects. So once the process
// is exiting, destructors leave what they hold on a GPU to the system.
inline std::atomic<bool> cuda_is_unloading{false};

// The main thread destroys its thread-local objects before any static object or exit handler.
struct MainThreadExit {
  ~MainThreadExit() {
    if (gettid() == getpid()) cuda_is_unloading = true;
  }
};

// Opens the library once, and for good. An attempt that fails is repeated at the next use.
inline void start() {
  static const bool on_gpu = [] {
    throwing_errors(magma_init);
    if (magma_getdevice_arch() == 0) return false;
    std::atexit([] { cuda_is_unloading = true; });  // another thread may be the one to exit
    return true;
  }();
  if (on_gpu) {
    [[maybe_unused]] thread_local const MainThreadExit watch;
  }
}

// One argument, as the type that the C routine declares.
template <class Parameter, class Argument>
Parameter to_c(Argument argument) {
  if constexpr (std::is_same_v<Parameter, magma_int_t>) {
    require(argument <= std::numeric_limits<magma_int_t>::max(), "a size of ", argument,
            " is past 2^31 - 1, the limit of a dimension or a stride");
    return static_cast<magma_int_t>(argument);
  } else if constexpr (std::is_convertible_v<Argument, Parameter>) {
    return argument;
  } else if constexpr (std::is_pointer_v<Parameter>) {
    static_assert(sizeof(*argument) == sizeof(std::remove_pointer_t<Parameter>));
    return reinterpret_cast<Parameter>(argument);  // from std::complex
  } else {
    return {argument.real(), argument.imag()};
  }
}

// Calls a C routine, and turns its error into an exception.
template <class Result, class... Parameters, class... Arguments>
Result call(Result (*routine)(Parameters...), Arguments... arguments) {
  start();
  // Conversions throw, so they come before errors are held.
  return [routine](Parameters... converted) {
    return throwing_errors([&] { return routine(converted...); });
  }(to_c<Parameters>(arguments)...);
}

// The same for one that ends in info, which it returns unless it is negative.
template <class Routine, class... Arguments>
magma_int_t call_with_info(Routine routine, Arguments... arguments) {
  magma_int_t info = 0;
  return call(routine, arguments..., &info);
}

// The C routines for a scalar.
template <class T>
struct Routines;

#define MAGMA_ROUTINES(T, x, xreal, dot_name, ormqr_name, sy)     \
  template <>                                                     \
  struct Routines<T> {                                            \
    static constexpr auto laset = magmablas_##x##laset;           \
    static constexpr auto transpose = magmablas_##x##transpose;   \
    static constexpr auto symmetrize = magmablas_##x##symmetrize; \
    static constexpr auto geadd = magmablas_##x##geadd;           \
    static constexpr auto lange = magmablas_##x##lange;           \
    static constexpr auto axpy = magma_##x##axpy;                 \
    static constexpr auto asum = magma_##xreal##asum;             \
    static constexpr auto nrm2 = magma_##xreal##nrm2;             \
    static constexpr auto dot = magma_##dot_name;                 \
    static constexpr auto gemv = magma_##x##gemv;                 \
    static constexpr auto gemm = magma_##x##gemm;                 \
    static constexpr auto trsm = magma_##x##trsm;                 \
    static constexpr auto getrf = magma_##x##getrf_gpu;           \
    static constexpr auto getrs = magma_##x##getrs_gpu;           \
    static constexpr auto getri = magma_##x##getri_gpu;           \
    static constexpr auto getri_nb = magma_get_##x##getri_nb;     \
    static constexpr auto potrf = magma_##x##potrf_gpu;           \
    static constexpr auto potrs = magma_##x##potrs_gpu;           \
    static constexpr auto potri = magma_##x##potri_gpu;           \
    static constexpr auto geqrf = magma_##x##geqrf2_gpu;          \
    static constexpr auto gecon = magma_##x##gecon_gpu;           \
    static constexpr auto pocon = magma_##x##pocon_gpu;           \
    static constexpr auto trcon = magma_##x##trcon_gpu;           \
    static constexpr auto ormqr = magma_##ormqr_name##_gpu;       \
    static constexpr auto syevdx = magma_##x##sy##evdx_gpu;       \
    static constexpr auto sygvdx = magma_##x##sy##gvdx_gpu;       \
  };
MAGMA_ROUTINES(float, s, s, sdot, sormqr, sy)
MAGMA_ROUTINES(double, d, d, ddot, dormqr, sy)
MAGMA_ROUTINES(std::complex<float>, c, sc, cdotc, cunmqr, he)
MAGMA_ROUTINES(std::complex<double>, z, dz, zdotc, zunmqr, he)
#undef MAGMA_ROUTINES

}  // namespace magma::detail
