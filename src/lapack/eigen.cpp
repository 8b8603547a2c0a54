#include "lapack/eigen.hpp"

#include <vector>

#include "lapack/calling.hpp"

namespace tephra {

template <Scalar T>
void LapackEigen<T>::hemm(Uplo uplo, In a, In b, Out c) {
  const auto turn = take_turn();
  by_scalar<T>(cblas_ssymm, cblas_dsymm, cblas_chemm, cblas_zhemm)(
      CblasColMajor, CblasLeft, to_cblas(uplo), narrow(c.rows()), narrow(c.cols()),
      coefficient(T{1}), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), coefficient(T{0}),
      c.data(), narrow(c.ld()));
}

template <Scalar T>
void LapackEigen<T>::her2k(Uplo uplo, T alpha, In a, In b, Out c) {
  const auto turn = take_turn();
  by_scalar<T>(cblas_ssyr2k, cblas_dsyr2k, cblas_cher2k, cblas_zher2k)(
      CblasColMajor, to_cblas(uplo), CblasNoTrans, narrow(c.rows()), narrow(a.cols()),
      coefficient(alpha), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), 1, c.data(),
      narrow(c.ld()));
}

template <Scalar T>
T LapackEigen<T>::larfg(Out x) {
  T tau{};
  const auto turn = take_turn();
  TEPHRA_LAPACKE(T, larfg)(narrow(x.rows()), x.data(), x.data() + 1, 1, &tau);
  return tau;
}

template <Scalar T>
void LapackEigen<T>::larf(Side side, In v, T tau, Out c) {
  std::vector<T> work(std::max(c.rows(), c.cols()) + 1);
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, larfx);
  routine(LAPACK_COL_MAJOR, static_cast<char>(side), narrow(c.rows()), narrow(c.cols()), v.data(),
          tau, c.data(), narrow(c.ld()), work.data());
}

template <Scalar T>
void LapackEigen<T>::hetrd(Uplo uplo, Out a, Reals d, Reals e, Out tau) {
  std::vector<T> work(65 * a.rows());
  const auto turn = take_turn();
  const auto routine = by_scalar<T>(LAPACKE_ssytrd_work, LAPACKE_dsytrd_work, LAPACKE_chetrd_work,
                                    LAPACKE_zhetrd_work);
  checked("sytrd", routine(LAPACK_COL_MAJOR, static_cast<char>(uplo), narrow(a.rows()), a.data(),
                           narrow(a.ld()), d.data(), e.data(), tau.data(), work.data(),
                           narrow(64 * a.rows())));
}

template <Scalar T>
Index LapackEigen<T>::stedc(Reals d, Reals e, Reals z) {
  const Index n = d.rows();
  const Index length = z.empty() ? 1 : 1 + 4 * n + n * n;
  if (length > std::numeric_limits<lapack_int>::max()) {
    throw Error(Status::not_supported, "the host's LAPACK, with its 32-bit integers, cannot find ",
                "the eigenvectors of order ", n);
  }
  std::vector<Real<T>> work(length);
  std::vector<lapack_int> integers(3 + 5 * n);
  const auto turn = take_turn();
  const auto routine = by_scalar<T>(LAPACKE_sstedc_work, LAPACKE_dstedc_work, LAPACKE_sstedc_work,
                                    LAPACKE_dstedc_work);
  return checked("stedc",
                 routine(LAPACK_COL_MAJOR, z.empty() ? 'N' : 'I', narrow(n), d.data(), e.data(),
                         z.data(), narrow(z.ld()), work.data(), static_cast<lapack_int>(length),
                         integers.data(), narrow(std::ssize(integers))));
}

template <Scalar T>
Index LapackEigen<T>::heevd(bool vectors, Uplo uplo, Out a, Reals values) {
  const int n = narrow(a.rows());
  const int length = 1 + 70 * n + 2 * n * n;  // enough for each of the three arrays
  std::vector<T> work(length);
  std::vector<lapack_int> integers(length);
  const auto turn = take_turn();
  const auto call = [&](auto routine, auto... real_work) {
    return checked("syevd", routine(LAPACK_COL_MAJOR, vectors ? 'V' : 'N', static_cast<char>(uplo),
                                    n, a.data(), narrow(a.ld()), values.data(), work.data(), length,
                                    real_work..., integers.data(), length));
  };
  const auto routine = by_scalar<T>(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work, LAPACKE_cheevd_work,
                                    LAPACKE_zheevd_work);
  if constexpr (ComplexScalar<T>) {
    std::vector<Real<T>> reals(length);
    return call(routine, reals.data(), length);
  } else {
    return call(routine);
  }
}

template <Scalar T>
void LapackEigen<T>::hegst(int itype, Uplo uplo, Out a, Out factor) {
  const auto turn = take_turn();
  const auto routine = by_scalar<T>(LAPACKE_ssygst_work, LAPACKE_dsygst_work, LAPACKE_chegst_work,
                                    LAPACKE_zhegst_work);
  checked("sygst", routine(LAPACK_COL_MAJOR, itype, static_cast<char>(uplo), narrow(a.rows()),
                           a.data(), narrow(a.ld()), factor.data(), narrow(factor.ld())));
}

#define TEPHRA_INSTANTIATE(T) template struct LapackEigen<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
