#include "lapack/bidiagonal.hpp"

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

template Index lapack_bdsdc(HostView<float>, HostView<float>, HostView<float>, HostView<float>);
template Index lapack_bdsdc(HostView<double>, HostView<double>, HostView<double>, HostView<double>);

}  // namespace tephra
