#include "lapack/orthogonal.hpp"

#include <vector>

#include "lapack/calling.hpp"
#include "lapack/lapack.hpp"

namespace tephra {
namespace {

// Enough for LAPACK's blocks of reflectors, with this many lines of products.
template <Scalar T>
std::vector<T> work_for_blocks(Index reflectors, Index lines) {
  constexpr Index kTriangle = Index{65} * 64;
  const Index wanted = (std::min<Index>(reflectors, 64) + 2) * (lines + 1) + kTriangle;
  return std::vector<T>(std::min<Index>(wanted, std::numeric_limits<int>::max()));
}

}  // namespace

template <Scalar T>
Real<T> OrthogonalLapack<T>::nrm2(In column) {
  const auto turn = take_turn();
  return by_scalar<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)(narrow(column.rows()),
                                                                            column.data(), 1);
}

template <Scalar T>
T OrthogonalLapack<T>::larfg(Out column) {
  T tau{};
  const auto turn = take_turn();
  TEPHRA_LAPACKE(T, larfg)(narrow(column.rows()), column.data(), column.data() + 1, 1, &tau);
  return tau;
}

// With fixed columns, LAPACK 3.11 overruns a workspace that is too small for whole blocks.
template <Scalar T>
void OrthogonalLapack<T>::geqp3(Out a, std::span<int> jpvt, Out tau) {
  std::vector<T> work = work_for_blocks<T>(tau.rows(), a.cols());
  std::vector<Real<T>> real_work(ComplexScalar<T> ? 2 * a.cols() : 0);
  std::vector<lapack_int> order(jpvt.begin(), jpvt.end());
  const auto call = [&](auto... rwork) {
    const auto turn = take_turn();
    return TEPHRA_LAPACKE(T, geqp3)(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()), a.data(),
                                    narrow(a.ld()), order.data(), tau.data(), work.data(),
                                    narrow(std::ssize(work)), rwork...);
  };
  if constexpr (ComplexScalar<T>) {
    checked("geqp3", call(real_work.data()));
  } else {
    checked("geqp3", call());
  }
  std::ranges::transform(order, jpvt.begin(), [](lapack_int column) { return narrow(column); });
}

template <Scalar T>
void OrthogonalLapack<T>::orgqr(Out a, In tau) {
  const auto routine = by_scalar<T>(LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, LAPACKE_cungqr_work,
                                    LAPACKE_zungqr_work);
  std::vector<T> work = work_for_blocks<T>(tau.rows(), a.cols());
  const auto turn = take_turn();
  checked("orgqr",
          routine(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()), narrow(tau.rows()),
                  a.data(), narrow(a.ld()), tau.data(), work.data(), narrow(std::ssize(work))));
}

// LAPACK writes to A for a while, and other threads may be reading it. So it gets a copy.
template <Scalar T>
void OrthogonalLapack<T>::ormqr(Side side, Op op, In a, In tau, Out c) {
  const auto routine = by_scalar<T>(LAPACKE_sormqr_work, LAPACKE_dormqr_work, LAPACKE_cunmqr_work,
                                    LAPACKE_zunmqr_work);
  const Op spelled = op == Op::adjoint && !ComplexScalar<T> ? Op::transpose : op;
  const bool left = side == Side::left;
  std::vector<T> work = work_for_blocks<T>(tau.rows(), left ? c.cols() : c.rows());
  std::vector<T> copy(a.rows() * a.cols());
  Lapack<T>::copy(Part::lower, a, {copy.data(), a.rows(), a.cols(), a.rows()});
  const auto turn = take_turn();
  checked("ormqr",
          routine(LAPACK_COL_MAJOR, left ? 'L' : 'R', static_cast<char>(spelled), narrow(c.rows()),
                  narrow(c.cols()), narrow(tau.rows()), copy.data(), narrow(a.rows()), tau.data(),
                  c.data(), narrow(c.ld()), work.data(), narrow(std::ssize(work))));
}

template <Scalar T>
Index OrthogonalLapack<T>::trtri(Uplo uplo, Diag diag, Out a) {
  const auto turn = take_turn();
  return checked("trtri", TEPHRA_LAPACKE(T, trtri)(LAPACK_COL_MAJOR, static_cast<char>(uplo),
                                                   static_cast<char>(diag), narrow(a.rows()),
                                                   a.data(), narrow(a.ld())));
}

template <Scalar T>
Index OrthogonalLapack<T>::potri(Uplo uplo, Out a) {
  const auto turn = take_turn();
  return checked("potri", TEPHRA_LAPACKE(T, potri)(LAPACK_COL_MAJOR, static_cast<char>(uplo),
                                                   narrow(a.rows()), a.data(), narrow(a.ld())));
}

#define TEPHRA_INSTANTIATE(T) template struct OrthogonalLapack<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
