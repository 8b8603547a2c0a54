// Each routine on stacks of matrices: for the host or the device, one at a time or as a batch.
// The Python layer has checked the shapes, and passes no empty array. All have finished on return.
#pragma once

#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "nonsymmetric.hpp"
#include "rank_revealing.hpp"
#include "small.hpp"

namespace tephra::python {

// Which eigenvalues are wanted. A subset is for a single matrix only.
struct Range {
  magma_range_t kind;
  double low;
  double high;
};

template <class T>
struct Routines : RankRevealing<T>, Nonsymmetric<T> {
  using C = MoreRoutines<T>;
  using Real = decltype(std::abs(T{}));

  static SmallMatrix<T> small(const Input& matrix) { return SmallMatrix<T>(matrix); }

  // For a single matrix on the device.
  static void transpose(const Input& matrix, const Output& result) {
    const Stack s(matrix);
    const Staged<T> a(matrix, Space::device, Access::read);
    const Staged<T> b(result, Space::device, Access::write);
    call(C::transposed_copy, s.rows, s.cols, a.at(), s.rows, b.at(), s.cols, nullptr);
    b.store();
  }

  static Failure getrf(const Output& matrices, const Output& pivots) {
    const Stack s(matrices);
    const Plan plan(s);
    const Index k = std::min(s.rows, s.cols);
    const Staged<T> a(matrices, plan.matrices, Access::update);
    const Staged<magma_int_t> ipiv(pivots, plan.vectors, Access::write);
    const Failure failure = plan.run(
        [&](magma_int_t* info) {
          call(C::getrf_batched, s.rows, s.cols, a.at(), s.rows, s.stride, ipiv.at(), k, info,
               s.count, nullptr);
        },
        [&](Index i) {
          return call_with_info(plan.choose(C::getrf_host, C::getrf), s.rows, s.cols,
                                a.at(i * s.stride), s.rows, ipiv.at(i * k));
        });
    a.store();
    ipiv.store();
    return failure;
  }

  static void getrs(const Input& factors, const Input& pivots, const Output& sides,
                    magma_trans_t trans) {
    const Stack f(factors), s(sides);
    const Plan plan(s, f);
    const Index n = s.rows, pivot_stride = f.count > 1 ? n : 0;
    const Staged<T> a(factors, plan.matrices, Access::read);
    const Staged<magma_int_t> ipiv(pivots, plan.vectors, Access::read);
    const Staged<T> b(sides, plan.matrices, Access::update);
    if (plan.batched) {
      call(C::getrs_batched, trans, n, s.cols, a.at(), n, f.stride, ipiv.at(), pivot_stride, b.at(),
           n, s.stride, s.count, nullptr);
    } else {
      for (Index i = 0; i < s.count; ++i) {
        call_with_info(plan.choose(C::getrs_host, C::getrs), trans, n, s.cols, a.at(i * f.stride),
                       n, ipiv.at(i * pivot_stride), b.at(i * s.stride), n);
      }
    }
    b.store();
  }

  // For a single matrix. It returns the info. To invert, it first sets the sides to the identity.
  static Index gesv(const Output& matrix, const Output& sides, bool inverts) {
    const Stack s(sides);
    const Staged<T> a(matrix, s.space, Access::update);
    const Staged<T> b(sides, s.space, Access::update);
    if (inverts && s.space == Space::device) {
      call(C::laset, MagmaFull, s.rows, s.rows, T{0}, T{1}, b.at(), s.rows, nullptr);
    } else if (inverts) {
      std::fill_n(b.at(), s.entries, T{0});
      for (Index i = 0; i < s.rows; ++i) *b.at(i * (s.rows + 1)) = 1;
    }
    std::vector<magma_int_t> ipiv(s.rows);
    return call_with_info(Plan(s).choose(C::gesv_host, C::gesv_gpu), s.rows, s.cols, a.at(), s.rows,
                          ipiv.data(), b.at(), s.rows);
  }

  static Failure potrf(const Output& matrices, magma_uplo_t uplo) {
    const Stack s(matrices);
    const Plan plan(s);
    const Index n = s.rows;
    const Staged<T> a(matrices, plan.matrices, Access::update);
    const Failure failure = plan.run(
        [&](magma_int_t* info) {
          call(C::potrf_batched, uplo, n, a.at(), n, s.stride, info, s.count, nullptr);
        },
        [&](Index i) {
          return call_with_info(plan.choose(C::potrf_host, C::potrf), uplo, n, a.at(i * s.stride),
                                n);
        });
    a.store();
    return failure;
  }

  static void potrs(const Input& factors, const Output& sides, magma_uplo_t uplo) {
    const Stack f(factors), s(sides);
    const Plan plan(s, f);
    const Index n = s.rows;
    const Staged<T> a(factors, plan.matrices, Access::read);
    const Staged<T> b(sides, plan.matrices, Access::update);
    if (plan.batched) {
      call(C::potrs_batched, uplo, n, s.cols, a.at(), n, f.stride, b.at(), n, s.stride, s.count,
           nullptr);
    } else {
      for (Index i = 0; i < s.count; ++i) {
        call_with_info(plan.choose(C::potrs_host, C::potrs), uplo, n, s.cols, a.at(i * f.stride), n,
                       b.at(i * s.stride), n);
      }
    }
    b.store();
  }

  // SciPy's form of sytrf: the factor with its row exchanges applied, the whole of D, and the order
  // of the rows in which the factor is triangular.
  static void ldl(const Output& matrices, const Output& blocks, const Output& orders,
                  magma_uplo_t uplo) {
    const Stack s(matrices);
    const Index n = s.rows;
    const bool lower = uplo == MagmaLower;
    const Staged<T> factors(matrices, Space::device, Access::update);
    const Staged<T> middles(blocks, Space::device, Access::write);
    const Staged<magma_int_t> rows(orders, Space::host, Access::write);
    std::vector<magma_int_t> ipiv(n), places(n);
    for (Index i = 0; i < s.count; ++i) {
      T* const a = factors.at(i * s.stride);
      T* const d = middles.at(i * s.stride);
      call_with_info(C::sytrf_gpu, uplo, n, a, n, ipiv.data());  // a singular D is no error
      call(C::laset, MagmaFull, n, n, T{0}, T{0}, d, n, nullptr);
      call(C::swap, n, a, n + 1, d, n + 1, nullptr);
      call(C::laset, lower ? MagmaUpper : MagmaLower, n, n, T{0}, T{1}, a, n, nullptr);
      std::iota(places.begin(), places.end(), 0);
      // From the last step back, so that each exchange moves the columns from its own on.
      for (Index done = 0; done < n;) {
        const Index row = lower ? n - 1 - done : done;
        const Index other = std::abs(ipiv[row]) - 1;
        const bool is_pair = ipiv[row] < 0;
        done += is_pair ? 2 : 1;
        const Index corner = row + (lower ? row - 1 : row + 1) * n, first = lower ? n - done : 0;
        if (is_pair) call(C::swap, 1, a + corner, 1, d + corner, 1, nullptr);
        if (other == row) continue;
        call(C::swap, done, a + row + first * n, n, a + other + first * n, n, nullptr);
        std::swap(places[row], places[other]);
      }
      call(C::symmetrize, uplo, n, d, n, nullptr);
      for (Index row = 0; row < n; ++row)
        *rows.at(i * n + places[row]) = static_cast<magma_int_t>(row);
    }
    factors.store();
    middles.store();
    rows.store();
  }

  static void trsm(const Input& triangles, const Output& sides, magma_uplo_t uplo,
                   magma_trans_t trans, magma_diag_t diag) {
    const Stack t(triangles), s(sides);
    const Index n = s.rows;
    const Staged<T> a(triangles, Space::device, Access::read);
    const Staged<T> b(sides, Space::device, Access::update);
    if (Plan(s, t).batched) {
      const Scratch pointers = scratch(2 * s.count * sizeof(void*));
      auto* const a_array = static_cast<typename C::Native**>(pointers.get());
      auto* const b_array = a_array + s.count;
      call(C::set_pointer, a_array, a.at(), n, 0, 0, t.stride, s.count, nullptr);
      call(C::set_pointer, b_array, b.at(), n, 0, 0, s.stride, s.count, nullptr);
      call(C::trsm_batched, MagmaLeft, uplo, trans, diag, n, s.cols, T{1}, a_array, n, b_array, n,
           s.count, nullptr);
      b.store();
      return;
    }
    for (Index i = 0; i < s.count; ++i) {
      call(C::trsm, MagmaLeft, uplo, trans, diag, n, s.cols, T{1}, a.at(i * t.stride), n,
           b.at(i * s.stride), n, nullptr);
    }
    b.store();
  }

  // C = alpha op(A) B + C, as a batch.
  static void gemm(const Input& left, const Input& right, const Output& sums, magma_trans_t trans,
                   double alpha) {
    const Stack l(left), r(right), s(sums);
    const Staged<T> a(left, Space::device, Access::read);
    const Staged<T> b(right, Space::device, Access::read);
    const Staged<T> c(sums, Space::device, Access::update);
    call(C::gemm_batched, trans, MagmaNoTrans, s.rows, s.cols, r.rows, T(static_cast<Real>(alpha)),
         a.at(), l.rows, l.stride, b.at(), r.rows, r.stride, T{1}, c.at(), s.rows, s.stride,
         s.count, nullptr);
    c.store();
  }

  static void geqrf(const Output& matrices, const Output& scalars) {
    const Stack s(matrices);
    const Plan plan(s);
    const Index m = s.rows, n = s.cols, k = std::min(m, n);
    const Staged<T> a(matrices, plan.matrices, Access::update);
    const Staged<T> tau(scalars, plan.vectors, Access::write);
    // An info only reports a NaN, which NumPy passes on in the factors.
    plan.run(
        [&](magma_int_t* info) {
          call(C::geqrf_batched, m, n, a.at(), m, s.stride, tau.at(), k, info, s.count, nullptr);
        },
        [&](Index i) {
          if (plan.matrices == Space::device) {
            return call_with_info(C::geqrf, m, n, a.at(i * s.stride), m, tau.at(i * k));
          }
          std::vector<T> work(std::max<Index>(n, 4096));
          return call_with_info(C::geqrf_host, m, n, a.at(i * s.stride), m, tau.at(i * k),
                                work.data(), std::ssize(work));
        });
    a.store();
    tau.store();
  }

  // Forms the leading columns of each Q, one matrix at a time. The results may be the factors'
  // array.
  static void orgqr(const Input& factors, const Input& scalars, const Output& results) {
    const Stack f(factors), s(results);
    const Index m = f.rows, k = std::min(m, f.cols);
    const Staged<T> a(factors, f.space, Access::read);
    const Staged<T> tau(scalars, Space::host, Access::read);
    const Staged<T> q(results, Space::device, Access::write);
    for (Index i = 0; i < s.count; ++i) {
      if (a.at() != q.at())
        transfer(a.at(i * f.stride), f.space, q.at(i * s.stride), Space::device, m * k * sizeof(T));
      call_with_info(C::orgqr, m, s.cols, k, q.at(i * s.stride), m, tau.at(i * k), nullptr, 1);
    }
    q.store();
  }

  // The eigensolvers end in workspace that they do not use.
  static magma_int_t call_without_work(auto routine, auto... arguments) {
    if constexpr (std::is_same_v<T, Real>) {
      return call_with_info(routine, arguments..., nullptr, 0, nullptr, 0);
    } else {
      return call_with_info(routine, arguments..., nullptr, 0, nullptr, 0, nullptr, 0);
    }
  }

  // The standard problem, or with `metrics` the generalized one of that type. It returns the
  // failure, and the number of eigenvalues that each member has in the range.
  static std::pair<Failure, Index> syevdx(const Output& matrices, const Output& values,
                                          const std::optional<Output>& metrics, int type,
                                          magma_vec_t jobz, magma_uplo_t uplo, const Range& range) {
    const Stack s(matrices);
    const Plan plan = metrics ? Plan(s, false) : Plan(s);  // no batched routine takes a metric
    const Index n = s.rows;
    const Staged<T> a(matrices, plan.matrices, Access::update);
    const Staged<Real> w(values, plan.vectors, Access::write);
    std::optional<Staged<T>> b;
    if (metrics) b.emplace(*metrics, plan.matrices, Access::update);

    auto found = static_cast<magma_int_t>(n);
    const auto il = static_cast<Index>(range.kind == MagmaRangeI ? range.low : 0);
    const auto iu = static_cast<Index>(range.kind == MagmaRangeI ? range.high : 0);
    const auto member = [&](Index i) {
      T* const ai = a.at(i * s.stride);
      Real* const wi = w.at(i * n);
      const bool on_host = plan.matrices == Space::host;
      if (b && on_host) {
        return call_without_work(C::sygvdx_host, type, jobz, range.kind, uplo, n, ai, n,
                                 b->at(i * s.stride), n, range.low, range.high, il, iu, &found, wi);
      }
      if (b) {
        return call_with_info(C::sygvdx, type, jobz, range.kind, uplo, n, ai, n,
                              b->at(i * s.stride), n, range.low, range.high, il, iu, &found, wi);
      }
      if (on_host) {
        return call_without_work(C::syevdx_host, jobz, range.kind, uplo, n, ai, n, range.low,
                                 range.high, il, iu, &found, wi);
      }
      return call_without_work(C::syevdx, jobz, range.kind, uplo, n, ai, n, range.low, range.high,
                               il, iu, &found, wi, nullptr, 0);
    };
    const Failure failure = plan.run(
        [&](magma_int_t* info) {
          call(C::syevd_batched, jobz, uplo, n, a.at(), n, s.stride, w.at(), n, info, s.count,
               nullptr);
        },
        member);
    if (jobz == MagmaVec) a.store();
    w.store();
    return {failure, found};
  }
};

}  // namespace tephra::python
