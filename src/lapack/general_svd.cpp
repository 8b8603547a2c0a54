#include "lapack/general_svd.hpp"

#include <vector>

#include "lapack/calling.hpp"

namespace tephra {

template <Scalar T>
void LapackGeneralSvd<T>::gebrd(Out a, Reals d, Reals e, Out tauq, Out taup) {
  const Index lines = a.rows() + a.cols();
  const Index length = std::max(lines, std::min(32 * lines, Index{1} << 24));
  std::vector<T> work(length + lines);  // OpenBLAS 0.3.21's cgemv reads past its vector
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gebrd);
  checked("gebrd",
          routine(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()),
                  d.data(), e.data(), tauq.data(), taup.data(), work.data(), narrow(length)));
}

template <Scalar T>
Index LapackGeneralSvd<T>::gesvd(Out a, Reals values, Out u, Out vt) {
  const auto job = [](Out vectors) {
    if (vectors.empty()) return 'N';
    return vectors.rows() == vectors.cols() ? 'A' : 'S';
  };
  const Index length = 8 * (a.rows() + a.cols());  // enough for each of the two arrays
  std::vector<T> work(length + 1);
  const auto turn = take_turn();
  const auto call = [&](auto... real_work) {
    const auto routine = TEPHRA_LAPACKE(T, gesvd);
    return checked("gesvd",
                   routine(LAPACK_COL_MAJOR, job(u), job(vt), narrow(a.rows()), narrow(a.cols()),
                           a.data(), narrow(a.ld()), values.data(), u.data(), narrow(u.ld()),
                           vt.data(), narrow(vt.ld()), work.data(), narrow(length), real_work...));
  };
  if constexpr (ComplexScalar<T>) {
    std::vector<Real<T>> reals(length);
    return call(reals.data());
  } else {
    return call();
  }
}

#define TEPHRA_INSTANTIATE(T) template struct LapackGeneralSvd<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
