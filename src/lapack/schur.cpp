#include "lapack/schur.hpp"

#include <vector>

#include "lapack/calling.hpp"
#include "lapack/lapack.hpp"
#include "lapack/orthogonal.hpp"

namespace tephra {

template <Scalar T>
Index SchurLapack<T>::hseqr(Out h, Out z) {
  const int n = narrow(h.rows());
  std::vector<T> values(2 * h.rows());
  std::vector<T> work(64 * h.rows());
  const auto call = [&](auto... parts) {
    const auto turn = take_turn();
    const auto routine = TEPHRA_LAPACKE(T, hseqr);
    return checked("hseqr",
                   routine(LAPACK_COL_MAJOR, 'S', 'I', n, 1, n, h.data(), narrow(h.ld()), parts...,
                           z.data(), narrow(z.ld()), work.data(), narrow(std::ssize(work))));
  };
  if constexpr (ComplexScalar<T>) {
    return call(values.data());
  } else {
    return call(values.data(), values.data() + n);
  }
}

template <Scalar T>
bool SchurLapack<T>::trexc(Out t, Out z, Index from, Index to) {
  lapack_int rows[] = {narrow(from + 1), narrow(to + 1)};
  const auto call = [&](auto... rest) {
    const auto turn = take_turn();
    const auto routine = TEPHRA_LAPACKE(T, trexc);
    return checked("trexc", routine(LAPACK_COL_MAJOR, 'V', narrow(t.rows()), t.data(),
                                    narrow(t.ld()), z.data(), narrow(z.ld()), rest...)) == 0;
  };
  if constexpr (ComplexScalar<T>) {
    return call(rows[0], rows[1]);
  } else {
    std::vector<T> work(t.rows());
    return call(&rows[0], &rows[1], work.data());
  }
}

template <Scalar T>
void SchurLapack<T>::restore_hessenberg(Out a, Index order, Out c) {
  if (order < 3) return;
  const Index n = a.rows();
  const Index length = 64 * (n + 65);
  std::vector<T> tau(n);
  std::vector<T> work(length + n);  // OpenBLAS 0.3.21's cgemv reads past its vector
  {
    const auto turn = take_turn();
    const auto routine = TEPHRA_LAPACKE(T, gehrd);
    checked("gehrd", routine(LAPACK_COL_MAJOR, narrow(n), 1, narrow(order), a.data(),
                             narrow(a.ld()), tau.data(), work.data(), narrow(length)));
  }
  const Index count = order - 1;
  OrthogonalLapack<T>::ormqr(Side::right, Op::none, a.block(1, 0, count, count),
                             Out(tau.data(), count), c.cols({0, count}));
  Lapack<T>::fill(Part::lower, T{0}, T{0}, a.block(2, 0, order - 2, order - 2));
}

#define TEPHRA_INSTANTIATE(T) template struct SchurLapack<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
