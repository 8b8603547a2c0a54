#include "support/routines.hpp"

#include <algorithm>

#include "support/c_interface.hpp"

namespace tephra::support {
namespace {

// Calls the plain form, or the _m form with the number of devices first.
template <class Plain, class Several, class... Arguments>
Index call_on_host(const char* name, HostCall how, Plain plain, Several several,
                   Arguments... arguments) {
  return how.form == HostForm::m ? call(name, several, how.devices, arguments...)
                                 : call(name, plain, arguments...);
}

}  // namespace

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
  return with_pivots(pivots, [&](magma_int_t* ipiv) { return factor(routine, ipiv); });
}

template <Scalar T>
Index Magma<T>::potrf(CholeskyForm form, Uplo uplo, DeviceView<T> a) {
  const auto routine = form == CholeskyForm::gpu ? TEPHRA_MAGMA(magma_, potrf_gpu)
                                                 : TEPHRA_MAGMA(magma_, potrf_native);
  return call("potrf", routine, to_c(uplo), narrow(a.rows()), to_c(a.data()), narrow(a.ld()));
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
Index Magma<T>::getrf(const DistributedMatrix<T>& a, std::span<int> pivots) {
  return with_pivots(pivots, [&](magma_int_t* ipiv) {
    return call("getrf_mgpu", TEPHRA_MAGMA(magma_, getrf_mgpu), a.devices(), narrow(a.rows()),
                narrow(a.cols()), parts_to_c(a).data(), narrow(a.ld()), ipiv);
  });
}

template <Scalar T>
Index Magma<T>::potrf(Uplo uplo, const DistributedMatrix<T>& a) {
  return call("potrf_mgpu", TEPHRA_MAGMA(magma_, potrf_mgpu), a.devices(), to_c(uplo),
              narrow(a.rows()), parts_to_c(a).data(), narrow(a.ld()));
}

template <Scalar T>
Index Magma<T>::geqrf(const DistributedMatrix<T>& a, std::span<T> tau) {
  return call("geqrf2_mgpu", TEPHRA_MAGMA(magma_, geqrf2_mgpu), a.devices(), narrow(a.rows()),
              narrow(a.cols()), parts_to_c(a).data(), narrow(a.ld()), to_c(tau.data()));
}

template <Scalar T>
Distribution Magma<T>::getrf_distribution(int devices, Index m, Index n) {
  return {devices, getrf_nb(m, n)};
}

template <Scalar T>
Distribution Magma<T>::potrf_distribution(int devices, Uplo uplo, Index n) {
  return {devices, potrf_nb(n), uplo == Uplo::lower ? Blocks::rows : Blocks::columns};
}

template <Scalar T>
Distribution Magma<T>::geqrf_distribution(int devices, Index m, Index n) {
  return {devices, geqrf_nb(m, n)};
}

template <Scalar T>
Index Magma<T>::getrf(HostCall how, HostView<T> a, std::span<int> pivots) {
  return with_pivots(pivots, [&](magma_int_t* ipiv) {
    return call_on_host("getrf", how, TEPHRA_MAGMA(magma_, getrf), TEPHRA_MAGMA(magma_, getrf_m),
                        narrow(a.rows()), narrow(a.cols()), to_c(a.data()), narrow(a.ld()), ipiv);
  });
}

template <Scalar T>
Index Magma<T>::potrf(HostCall how, Uplo uplo, HostView<T> a) {
  return call_on_host("potrf", how, TEPHRA_MAGMA(magma_, potrf), TEPHRA_MAGMA(magma_, potrf_m),
                      to_c(uplo), narrow(a.rows()), to_c(a.data()), narrow(a.ld()));
}

template <Scalar T>
Index Magma<T>::geqrf(HostCall how, HostView<T> a, std::span<T> tau) {
  const auto plain =
      how.form == HostForm::ooc ? TEPHRA_MAGMA(magma_, geqrf_ooc) : TEPHRA_MAGMA(magma_, geqrf);
  const auto factor = [&](T* work, Index lwork) {
    return call_on_host("geqrf", how, plain, TEPHRA_MAGMA(magma_, geqrf_m), narrow(a.rows()),
                        narrow(a.cols()), to_c(a.data()), narrow(a.ld()), to_c(tau.data()),
                        to_c(work), narrow(lwork));
  };
  T best{};
  factor(&best, -1);
  const HostMatrix<T> work(static_cast<Index>(std::real(best)), 1, HostMemory::pageable);
  return factor(work.data(), work.rows());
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

#define TEPHRA_INSTANTIATE(T) template struct Magma<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
