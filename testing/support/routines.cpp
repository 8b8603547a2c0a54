#include "support/routines.hpp"

#include <magma_v2.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "core/error.hpp"

#define TEPHRA_MAGMA(prefix, name) \
  by_scalar<T>(prefix##s##name, prefix##d##name, prefix##c##name, prefix##z##name)

namespace tephra::support {
namespace {

magma_int_t narrow(Index size) {
  if (size > std::numeric_limits<magma_int_t>::max()) {
    throw Error(Status::illegal_value, "the dimension ", size, " does not fit in magma_int_t");
  }
  return static_cast<magma_int_t>(size);
}

template <Scalar T>
auto* to_c(T* data) {
  using C = decltype(by_scalar<T>(float{}, double{}, magmaFloatComplex{}, magmaDoubleComplex{}));
  return reinterpret_cast<C*>(data);
}

template <class Routine, class... Arguments>
Index call(const char* name, Routine routine, Arguments... arguments) {
  magma_int_t info = std::numeric_limits<magma_int_t>::min();
  const magma_int_t returned = routine(arguments..., &info);
  if (returned != info) {
    throw Error(Status::unknown, name, " returned ", returned, " but set info to ", info);
  }
  return require_success(name, info);
}

}  // namespace

Index require_success(const char* operation, Index code) {
  if (code >= 0) return code;
  throw Error(Status::unknown, operation, " failed with code ", code, ": ",
              magma_strerror(static_cast<magma_int_t>(code)));
}

template <Scalar T>
DeviceMatrix<T>::DeviceMatrix(Index rows, Index cols, Index row_alignment) {
  const Index ld = round_up(std::max<Index>(rows, 1), row_alignment);
  void* data = nullptr;
  require_success("magma_malloc", magma_malloc(&data, sizeof(T) * ld * cols));
  storage_.reset(static_cast<T*>(data));
  DeviceView<T>::operator=({storage_.get(), rows, cols, ld});
}

template <Scalar T>
void DeviceMatrix<T>::Free::operator()(T* data) const {
  magma_free(data);
}

template <Scalar T>
void Magma<T>::upload(HostView<const T> from, DeviceView<T> to) {
  require_success("magma_setmatrix",
                  magma_setmatrix(narrow(to.rows()), narrow(to.cols()), sizeof(T), from.data(),
                                  narrow(from.ld()), to.data(), narrow(to.ld()), nullptr));
}

template <Scalar T>
void Magma<T>::download(DeviceView<const T> from, HostView<T> to) {
  require_success("magma_getmatrix",
                  magma_getmatrix(narrow(to.rows()), narrow(to.cols()), sizeof(T), from.data(),
                                  narrow(from.ld()), to.data(), narrow(to.ld()), nullptr));
}

template <Scalar T>
Index Magma<T>::getrf(LuForm form, DeviceView<T> a, std::span<int> pivots) {
  const auto factor = [&](auto routine, auto... ipiv) {
    return call("getrf", routine, narrow(a.rows()), narrow(a.cols()), to_c(a.data()),
                narrow(a.ld()), ipiv...);
  };
  if (form == LuForm::nopiv) return factor(TEPHRA_MAGMA(magma_, getrf_nopiv_gpu));
  const auto routine =
      form == LuForm::gpu ? TEPHRA_MAGMA(magma_, getrf_gpu) : TEPHRA_MAGMA(magma_, getrf_native);
#ifdef MAGMA_ILP64
  std::vector<magma_int_t> wide(pivots.begin(), pivots.end());
  const Index info = factor(routine, wide.data());
  std::copy(wide.begin(), wide.end(), pivots.begin());
  return info;
#else
  return factor(routine, pivots.data());
#endif
}

template <Scalar T>
Index Magma<T>::potrf(CholeskyForm form, Uplo uplo, DeviceView<T> a) {
  const auto routine = form == CholeskyForm::gpu ? TEPHRA_MAGMA(magma_, potrf_gpu)
                                                 : TEPHRA_MAGMA(magma_, potrf_native);
  return call("potrf", routine, uplo == Uplo::lower ? MagmaLower : MagmaUpper, narrow(a.rows()),
              to_c(a.data()), narrow(a.ld()));
}

template <Scalar T>
Index Magma<T>::geqrf(QrForm form, DeviceView<T> a, std::span<T> tau, DeviceView<T> dt) {
  const auto factor = [&](auto routine, auto... blocks) {
    return call("geqrf", routine, narrow(a.rows()), narrow(a.cols()), to_c(a.data()),
                narrow(a.ld()), to_c(tau.data()), blocks...);
  };
  if (form == QrForm::lapack) return factor(TEPHRA_MAGMA(magma_, geqrf2_gpu));
  return factor(form == QrForm::inverted_blocks ? TEPHRA_MAGMA(magma_, geqrf_gpu)
                                                : TEPHRA_MAGMA(magma_, geqrf3_gpu),
                to_c(dt.data()));
}

template <Scalar T>
Index Magma<T>::getrf_nb(Index m, Index n) {
  return require_success("get_getrf_nb", TEPHRA_MAGMA(magma_get_, getrf_nb)(narrow(m), narrow(n)));
}

template <Scalar T>
Index Magma<T>::potrf_nb(Index n) {
  return require_success("get_potrf_nb", TEPHRA_MAGMA(magma_get_, potrf_nb)(narrow(n)));
}

template <Scalar T>
Index Magma<T>::geqrf_nb(Index m, Index n) {
  return require_success("get_geqrf_nb", TEPHRA_MAGMA(magma_get_, geqrf_nb)(narrow(m), narrow(n)));
}

template <Scalar T>
DeviceMatrix<T> Magma<T>::allocate_dt(QrForm form, Index m, Index n) {
  if (form == QrForm::lapack) return {0, 0};
  return {geqrf_nb(m, n), 2 * std::min(m, n) + round_up(n, 32)};
}

#define TEPHRA_INSTANTIATE(T)     \
  template class DeviceMatrix<T>; \
  template struct Magma<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
