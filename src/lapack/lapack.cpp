#include "lapack/lapack.hpp"

#include <algorithm>
#include <vector>

#include "core/substitution.hpp"
#include "lapack/calling.hpp"
#include "lapack/shrunk_columns.hpp"

namespace tephra {
namespace {

template <class Routine, Scalar T>
Index pivoted_lu(Routine routine, HostView<T> a, HostView<int> pivots, Index origin) {
#ifdef LAPACK_ILP64
  std::vector<lapack_int> wide(pivots.rows());
  lapack_int* const found = wide.data();
#else
  lapack_int* const found = pivots.data();
#endif
  const auto turn = take_turn();
  const Index info = checked("getrf", routine(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()),
                                              a.data(), narrow(a.ld()), found));
  for (Index j = 0; j < pivots.rows(); ++j) {
    // BLAS does not define the position of the maximum among NaNs.
    pivots(j) = static_cast<int>(origin + std::clamp<Index>(found[j] - 1, j, a.rows() - 1));
  }
  return info;
}

template <Scalar T>
bool has_subnormal_diagonal(HostView<const T> a) {
  for (Index j = 0; j < a.rows(); ++j) {
    const Real<T> size = std::max(std::abs(std::real(a(j, j))), std::abs(std::imag(a(j, j))));
    if (size > 0 && size < std::numeric_limits<Real<T>>::min()) return true;
  }
  return false;
}

// OpenBLAS would multiply by the reciprocal of such an entry, which overflows.
template <Scalar T>
void divide_by_subnormals(Side side, Uplo uplo, Op op, HostView<const T> a, HostView<T> b) {
  if (a.rows() == 1) {
    const Real<T> boost = 1 / std::numeric_limits<Real<T>>::min();
    const T divisor = (op == Op::adjoint ? conjugate(a(0, 0)) : a(0, 0)) * boost;
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < b.rows(); ++i) b(i, j) = b(i, j) * boost / divisor;
    }
    return;
  }
  substitute_by_halves(
      side, uplo, op, a, b, 1,
      [&](Range half, HostView<T> unknowns) {
        Lapack<T>::trsm(side, uplo, op, Diag::non_unit, a.block(half, half), unknowns);
      },
      [](Op op_x, Op op_y, HostView<const T> x, HostView<const T> y, HostView<T> c) {
        Lapack<T>::gemm(op_x, op_y, T{-1}, x, y, T{1}, c);
      });
}

}  // namespace

template <Scalar T>
void Lapack<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  if (c.empty()) return;
  const auto turn = take_turn();
  TEPHRA_CBLAS(T, gemm)
  (CblasColMajor, to_cblas(op_a), to_cblas(op_b), narrow(c.rows()), narrow(c.cols()),
   narrow(op_a == Op::none ? a.cols() : a.rows()), coefficient(alpha), a.data(), narrow(a.ld()),
   b.data(), narrow(b.ld()), coefficient(beta), c.data(), narrow(c.ld()));
}

template <Scalar T>
void Lapack<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  if (c.empty()) return;
  const auto turn = take_turn();
  by_scalar<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk)(
      CblasColMajor, to_cblas(uplo), to_cblas(op), narrow(c.rows()),
      narrow(op == Op::none ? a.cols() : a.rows()), alpha, a.data(), narrow(a.ld()), beta, c.data(),
      narrow(c.ld()));
}

template <Scalar T>
void Lapack<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
  if (b.empty()) return;
  if (diag != Diag::unit && has_subnormal_diagonal(a)) {
    return divide_by_subnormals(side, uplo, op, a, b);
  }
  const auto turn = take_turn();
  const T one{1};
  TEPHRA_CBLAS(T, trsm)
  (CblasColMajor, to_cblas(side), to_cblas(uplo), to_cblas(op), to_cblas(diag), narrow(b.rows()),
   narrow(b.cols()), coefficient(one), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()));
}

template <Scalar T>
void Lapack<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  if (b.empty()) return;
  const auto turn = take_turn();
  TEPHRA_CBLAS(T, trmm)
  (CblasColMajor, to_cblas(side), to_cblas(uplo), to_cblas(op), to_cblas(diag), narrow(b.rows()),
   narrow(b.cols()), coefficient(alpha), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()));
}

template <Scalar T>
void Lapack<T>::copy(Part part, In from, Out to) {
  checked("lacpy", TEPHRA_LAPACKE(T, lacpy)(LAPACK_COL_MAJOR, static_cast<char>(part),
                                            narrow(to.rows()), narrow(to.cols()), from.data(),
                                            narrow(from.ld()), to.data(), narrow(to.ld())));
}

template <Scalar T>
void Lapack<T>::fill(Part part, T off_diagonal, T diagonal, Out a) {
  checked("laset", TEPHRA_LAPACKE(T, laset)(LAPACK_COL_MAJOR, static_cast<char>(part),
                                            narrow(a.rows()), narrow(a.cols()), off_diagonal,
                                            diagonal, a.data(), narrow(a.ld())));
}

// In strips that stay in the cache.
template <Scalar T>
void Lapack<T>::transpose(Op op, In from, Out to) {
  constexpr Index kStrip = 32;
  for (Index top = 0; top < to.rows(); top += kStrip) {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = top; i < std::min(top + kStrip, to.rows()); ++i) {
        to(i, j) = op == Op::adjoint ? conjugate(from(j, i)) : from(j, i);
      }
    }
  }
}

template <Scalar T>
void Lapack<T>::swap_rows(HostView<const int> pivots, Index origin, Index first, Out a) {
  for (Index col = 0; col < a.cols(); ++col) {
    for (Index j = first; j < pivots.rows(); ++j) std::swap(a(j, col), a(pivots(j) - origin, col));
  }
}

template <Scalar T>
Index Lapack<T>::getrf(Out a, HostView<int> pivots, Index origin) {
  return pivoted_lu(TEPHRA_LAPACKE(T, getrf2), a, pivots, origin);
}

template <Scalar T>
bool Lapack<T>::try_quick_getrf(Out a, HostView<int> pivots, Index origin) {
  pivoted_lu(TEPHRA_LAPACKE(T, getrf), a, pivots, origin);
  for (Index j = 0; j < pivots.rows(); ++j) {
    if (!std::isnormal(std::abs(a(j, j)))) return false;
  }
  return true;
}

template <Scalar T>
Index Lapack<T>::guarded_quick_getrf(Out a, HostView<int> pivots, Index origin) {
  constexpr Index kLargestCopy = Index{1} << 22;
  if (a.rows() * a.cols() > kLargestCopy) return getrf(a, pivots, origin);
  std::vector<T> storage(a.rows() * a.cols());
  const Out original(storage.data(), a.rows(), a.cols(), a.rows());
  copy(Part::all, a, original);
  if (try_quick_getrf(a, pivots, origin)) return 0;
  copy(Part::all, original, a);
  return getrf(a, pivots, origin);
}

// LAPACK has no such routine. Callers pass narrow blocks, so elimination by columns is enough.
template <Scalar T>
Index Lapack<T>::getrf_nopiv(Out a) {
  Index info = 0;
  for (Index j = 0; j < std::min(a.rows(), a.cols()); ++j) {
    if (a(j, j) != T{0}) {
      for (Index i = j + 1; i < a.rows(); ++i) a(i, j) /= a(j, j);
    } else if (info == 0) {
      info = j + 1;
    }
    for (Index col = j + 1; col < a.cols(); ++col) {
      for (Index i = j + 1; i < a.rows(); ++i) a(i, col) -= a(i, j) * a(j, col);
    }
  }
  return info;
}

template <Scalar T>
Index Lapack<T>::potrf(Uplo uplo, Out a) {
  const auto turn = take_turn();
  const Index info =
      checked("potrf", TEPHRA_LAPACKE(T, potrf)(LAPACK_COL_MAJOR, static_cast<char>(uplo),
                                                narrow(a.rows()), a.data(), narrow(a.ld())));
  // OpenBLAS takes NaN for a positive number.
  for (Index j = 0; j < (info == 0 ? a.rows() : info); ++j) {
    if (std::isnan(std::real(a(j, j)))) return j + 1;
  }
  return info;
}

// LAPACK overflows on entries above half of the largest number, even where R is finite.
template <Scalar T>
void Lapack<T>::geqrf(Out a, Out tau, Out work) {
  const auto shrunk = shrink_columns_on_host(a);
  const auto turn = take_turn();
  checked("geqrf",
          TEPHRA_LAPACKE(T, geqrf)(LAPACK_COL_MAJOR, narrow(a.rows()), narrow(a.cols()), a.data(),
                                   narrow(a.ld()), tau.data(), work.data(), narrow(work.rows())));
  restore_r_on_host(shrunk, a);
}

template <Scalar T>
void Lapack<T>::ormqr(Op op, Out a, In tau, Out c, Out work) {
  const auto routine = by_scalar<T>(LAPACKE_sormqr_work, LAPACKE_dormqr_work, LAPACKE_cunmqr_work,
                                    LAPACKE_zunmqr_work);
  const Op spelled = op == Op::adjoint && !ComplexScalar<T> ? Op::transpose : op;
  const auto turn = take_turn();
  checked("ormqr", routine(LAPACK_COL_MAJOR, 'L', static_cast<char>(spelled), narrow(c.rows()),
                           narrow(c.cols()), narrow(tau.rows()), a.data(), narrow(a.ld()),
                           tau.data(), c.data(), narrow(c.ld()), work.data(), narrow(work.rows())));
}

BlasDescription describe_blas() {
  return {openblas_get_config(), openblas_get_corename(), openblas_get_num_threads()};
}

#define TEPHRA_INSTANTIATE(T) template struct Lapack<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
