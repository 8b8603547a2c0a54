#include "lapack/singular_values.hpp"

#include <vector>

#include "lapack/calling.hpp"

namespace tephra {

template <class R>
Index lapack_bdsdc(HostView<R> d, HostView<R> e, HostView<R> u, HostView<R> vt) {
  const Index n = d.rows();
  const Index length = 4 * n + (u.empty() ? 0 : 3 * n * n);
  if (length > std::numeric_limits<lapack_int>::max()) {
    throw Error(Status::not_supported, "the host's LAPACK, with its 32-bit integers, cannot find ",
                "the singular vectors of order ", n);
  }
  std::vector<R> work(length);
  std::vector<lapack_int> integers(8 * n);
  const auto turn = take_turn();
  const auto routine = by_scalar<R>(LAPACKE_sbdsdc_work, LAPACKE_dbdsdc_work, LAPACKE_sbdsdc_work,
                                    LAPACKE_dbdsdc_work);
  return checked("bdsdc", routine(LAPACK_COL_MAJOR, 'U', u.empty() ? 'N' : 'I', narrow(n), d.data(),
                                  e.data(), u.data(), narrow(u.ld()), vt.data(), narrow(vt.ld()),
                                  nullptr, nullptr, work.data(), integers.data()));
}

template <Scalar T>
Index lapack_gesvd(HostView<T> a, HostView<Real<T>> values, HostView<T> u, HostView<T> vt) {
  const auto job = [](HostView<T> vectors) {
    if (vectors.empty()) return 'N';
    return vectors.rows() == vectors.cols() ? 'A' : 'S';
  };
  std::vector<T> work(64 * values.rows() + a.rows() + a.cols());
  const auto turn = take_turn();
  const auto call = [&](auto... real_work) {
    const auto routine = TEPHRA_LAPACKE(T, gesvd);
    return checked("gesvd", routine(LAPACK_COL_MAJOR, job(u), job(vt), narrow(a.rows()),
                                    narrow(a.cols()), a.data(), narrow(a.ld()), values.data(),
                                    u.data(), narrow(u.ld()), vt.data(), narrow(vt.ld()),
                                    work.data(), narrow(std::ssize(work)), real_work...));
  };
  if constexpr (ComplexScalar<T>) {
    std::vector<Real<T>> reals(5 * values.rows());
    return call(reals.data());
  } else {
    return call();
  }
}

template <Scalar T>
void lapack_gebrd(HostView<T> a, HostView<Real<T>> d, HostView<Real<T>> e, HostView<T> tauq,
                  HostView<T> taup) {
  const Index lines = a.rows() + a.cols();
  const Index length = std::max(lines, std::min(32 * lines, Index{1} << 24));
  std::vector<T> work(length + lines);  // OpenBLAS 0.3.21's cgemv reads past its vector
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gebrd);
  checked("gebrd",
          routine(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()),
                  d.data(), e.data(), tauq.data(), taup.data(), work.data(), narrow(length)));
}

#define TEPHRA_INSTANTIATE(T)                                                                   \
  template void lapack_gebrd<T>(HostView<T>, HostView<Real<T>>, HostView<Real<T>>, HostView<T>, \
                                HostView<T>);                                                   \
  template Index lapack_gesvd<T>(HostView<T>, HostView<Real<T>>, HostView<T>, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

template Index lapack_bdsdc(HostView<float>, HostView<float>, HostView<float>, HostView<float>);
template Index lapack_bdsdc(HostView<double>, HostView<double>, HostView<double>, HostView<double>);

}  // namespace tephra
