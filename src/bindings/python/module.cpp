// The module tephra._native. _native.pyi declares its functions for Python.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <exception>
#include <memory>

#include "routines.hpp"
#include "sparse.hpp"

namespace tephra::python {
namespace {

// Calls work(Routines<T>{}) for the array's type, on its device and without the GIL.
template <class Array, class Work>
auto dispatch(const Array& array, Work work) {
  const nb::gil_scoped_release released;
  const DeviceScope scope(array.device_type(), array.device_id());
  if (array.dtype() == nb::dtype<float>()) return work(Routines<float>{});
  if (array.dtype() == nb::dtype<double>()) return work(Routines<double>{});
  if (array.dtype() == nb::dtype<std::complex<float>>()) {
    return work(Routines<std::complex<float>>{});
  }
  return work(Routines<std::complex<double>>{});
}

magma_uplo_t uplo(bool lower) { return lower ? MagmaLower : MagmaUpper; }
magma_trans_t trans(char letter) { return call(magma_trans_const, letter); }

void free_on_host(void* memory) noexcept { magma_free_cpu(memory); }

// A copy in Tephra's own memory, for an array library whose arrays must not be written.
nb::ndarray<nb::array_api> clone(const Input& array, const std::vector<std::size_t>& shape) {
  const bool on_host = space_of(array.device_type()) == Space::host;
  const auto release = on_host ? free_on_host : free_on_device;
  std::unique_ptr<void, decltype(release)> memory(nullptr, release);
  {
    const nb::gil_scoped_release released;
    const DeviceScope scope(array.device_type(), array.device_id());
    void* allocated = nullptr;
    call(on_host ? magma_malloc_cpu : magma_malloc, &allocated, array.nbytes());
    memory.reset(allocated);
    if (on_host) {
      std::memcpy(allocated, array.data(), array.nbytes());
    } else {
      transfer(array.data(), Space::device, allocated, Space::device, array.nbytes());
    }
  }
  const nb::capsule owner(memory.get(), release);
  return {memory.release(), shape.size(),  shape.data(),        owner,
          nullptr,          array.dtype(), array.device_type(), array.device_id()};
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const magma::Error& error) {
    const bool is_full =
        error.code() == MAGMA_ERR_HOST_ALLOC || error.code() == MAGMA_ERR_DEVICE_ALLOC;
    PyErr_SetString(is_full ? PyExc_MemoryError : PyExc_RuntimeError, error.what());
  }
}

// `function` takes a SmallMatrix, and then arguments of these types.
template <class... Arguments>
void define_small(nb::module_& module, const char* name, auto function) {
  module.def(name, [function](const Input& a, const Arguments&... arguments) {
    return dispatch(a, [&](auto routines) { return function(routines.small(a), arguments...); });
  });
}

void define_small(nb::module_& module) {
#define TEPHRA_SMALL(name, ...)                     \
  define_small<__VA_ARGS__>(module, "small_" #name, \
                            [](const auto& a, const auto&... rest) { return a.name(rest...); })
  TEPHRA_SMALL(cholesky, Result, bool);
  TEPHRA_SMALL(solve, Input, Result);
  TEPHRA_SMALL(inv, Result);
  TEPHRA_SMALL(qr, Result, Result);
  TEPHRA_SMALL(eigh, Result, Result);
  TEPHRA_SMALL(svd, Result, Result, Result);
#undef TEPHRA_SMALL
}

void define(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.attr("VERSION") = TEPHRA_VERSION;
  module.attr("NOT_FINITE") = MAGMA_ERR_NAN;
  define_sparse(module);
  define_small(module);
  module.def("is_batched", is_batched);
  module.def("suits_jacobi", suits_jacobi);

  // A converted copy would hide the results from the caller.
  constexpr auto array = nb::arg().noconvert();
  constexpr auto array_or_none = nb::arg().noconvert().none();
  constexpr nb::arg other;
  module.def("clone", clone, array, other);
  module.def(
      "transpose",
      [](const Input& a, const Output& result) {
        dispatch(a, [&](auto routines) { routines.transpose(a, result); });
      },
      array, array);
  module.def(
      "getrf",
      [](const Output& a, const Output& pivots) {
        return dispatch(a, [&](auto routines) { return routines.getrf(a, pivots); });
      },
      array, array);
  module.def(
      "getrs",
      [](const Input& a, const Input& pivots, const Output& b, char op) {
        dispatch(a, [&](auto routines) { routines.getrs(a, pivots, b, trans(op)); });
      },
      array, array, array, other);
  module.def(
      "gesv",
      [](const Output& a, const Output& b, bool inverts) {
        return dispatch(a, [&](auto routines) { return routines.gesv(a, b, inverts); });
      },
      array, array, other);
  module.def(
      "potrf",
      [](const Output& a, bool lower) {
        return dispatch(a, [&](auto routines) { return routines.potrf(a, uplo(lower)); });
      },
      array, other);
  module.def(
      "potrs",
      [](const Input& a, const Output& b, bool lower) {
        dispatch(a, [&](auto routines) { routines.potrs(a, b, uplo(lower)); });
      },
      array, array, other);
  module.def(
      "ldl",
      [](const Output& a, const Output& d, const Output& order, bool lower) {
        dispatch(a, [&](auto routines) { routines.ldl(a, d, order, uplo(lower)); });
      },
      array, array, array, other);
  module.def(
      "trsm",
      [](const Input& a, const Output& b, bool lower, char op, bool unit) {
        dispatch(a, [&](auto routines) {
          routines.trsm(a, b, uplo(lower), trans(op), unit ? MagmaUnit : MagmaNonUnit);
        });
      },
      array, array, other, other, other);
  module.def(
      "gemm",
      [](const Input& a, const Input& b, const Output& c, char op, double alpha) {
        dispatch(a, [&](auto routines) { routines.gemm(a, b, c, trans(op), alpha); });
      },
      array, array, array, other, other);
  module.def(
      "geqrf",
      [](const Output& a, const Output& tau) {
        dispatch(a, [&](auto routines) { routines.geqrf(a, tau); });
      },
      array, array);
  module.def(
      "geqp3",
      [](const Output& a, const Output& tau, const Output& order) {
        dispatch(a, [&](auto routines) { routines.geqp3(a, tau, order); });
      },
      array, array, array);
  module.def(
      "gesvd",
      [](const Output& a, const Output& s, const Vectors& u, const Vectors& vt, char job) {
        return dispatch(a, [&](auto routines) {
          return routines.gesvd(a, s, u, vt, call(magma_vec_const, job));
        });
      },
      array, array, array_or_none, array_or_none, other);
  module.def(
      "gesvj",
      [](const Input& a, const Output& s, const Vectors& u, const Vectors& v) {
        return dispatch(a, [&](auto routines) { return routines.gesvj(a, s, u, v); });
      },
      array, array, array_or_none, array_or_none);
  module.def(
      "gelsd",
      [](const Output& a, const Output& b, const Output& s, double rcond) {
        return dispatch(a, [&](auto routines) { return routines.gelsd(a, b, s, rcond); });
      },
      array, array, array, other);
  module.def(
      "geev",
      [](const Output& a, const Output& w, const Vectors& left, const Vectors& right) {
        return dispatch(a, [&](auto routines) { return routines.geev(a, w, left, right); });
      },
      array, array, array_or_none, array_or_none);
  module.def(
      "gees",
      [](const Output& a, const Output& w, const Output& z) {
        return dispatch(a, [&](auto routines) { return routines.gees(a, w, z); });
      },
      array, array, array);
  module.def(
      "orgqr",
      [](const Input& a, const Input& tau, const Output& q) {
        dispatch(a, [&](auto routines) { routines.orgqr(a, tau, q); });
      },
      array, array, array);
  module.def(
      "syevdx",
      [](const Output& a, const Output& w, const std::optional<Output>& b, int type, bool vectors,
         bool lower, char range, double low, double high) {
        return dispatch(a, [&](auto routines) {
          return routines.syevdx(a, w, b, type, vectors ? MagmaVec : MagmaNoVec, uplo(lower),
                                 {call(magma_range_const, range), low, high});
        });
      },
      array, array, array_or_none, other, other, other, other, other, other);
}

}  // namespace
}  // namespace tephra::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter
NB_MODULE(_native, module) { tephra::python::define(module); }
