// Each routine on stacks of matrices: for the host or the device, one at a time or as a batch.
// The Python layer has checked the shapes, and passes no empty array. All have finished on return.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "operands.hpp"

namespace tephra::python {

// The first member whose info is not 0, and that info.
using Failure = std::optional<std::pair<Index, magma_int_t>>;

// The batched kernels need many members to fill a GPU, so a few large matrices go one at a time.
inline bool is_batched(Index count, Index entries) { return count > 1 && count > entries >> 16; }

// The routines that the C++ interface does not name.
template <class T>
struct MoreRoutines;

#define TEPHRA_MORE_ROUTINES(T, native, x, sy, orgqr_name)                    \
  template <>                                                                 \
  struct MoreRoutines<T> : magma::detail::Routines<T> {                       \
    static constexpr auto getrf_host = magma_##x##getrf;                      \
    static constexpr auto getrs_host = magma_##x##getrs;                      \
    static constexpr auto potrf_host = magma_##x##potrf;                      \
    static constexpr auto potrs_host = magma_##x##potrs;                      \
    static constexpr auto geqrf_host = magma_##x##geqrf;                      \
    static constexpr auto syevdx_host = magma_##x##sy##evdx;                  \
    static constexpr auto sygvdx_host = magma_##x##sy##gvdx;                  \
    static constexpr auto orgqr = magma_##x##orgqr_name##_gpu;                \
    static constexpr auto getrf_batched = magma_##x##getrf_batched_strided;   \
    static constexpr auto getrs_batched = magma_##x##getrs_batched_strided;   \
    static constexpr auto potrf_batched = magma_##x##potrf_batched_strided;   \
    static constexpr auto potrs_batched = magma_##x##potrs_batched_strided;   \
    static constexpr auto geqrf_batched = magma_##x##geqrf_batched_strided;   \
    static constexpr auto syevd_batched = magma_##x##sy##evd_batched_strided; \
    static constexpr auto gemm_batched = magmablas_##x##gemm_batched_strided; \
    static constexpr auto trsm_batched = magmablas_##x##trsm_batched;         \
    static constexpr auto set_pointer = magma_##x##set_pointer;               \
    using Native = native;                                                    \
  };
TEPHRA_MORE_ROUTINES(float, float, s, sy, orgqr)
TEPHRA_MORE_ROUTINES(double, double, d, sy, orgqr)
TEPHRA_MORE_ROUTINES(std::complex<float>, magmaFloatComplex, c, he, ungqr)
TEPHRA_MORE_ROUTINES(std::complex<double>, magmaDoubleComplex, z, he, ungqr)
#undef TEPHRA_MORE_ROUTINES

// How a call goes through a stack. The batched routines want every operand on the device. The
// others take matrices where they are, and want pivots, tau and eigenvalues on the host.
struct Plan {
  explicit Plan(const Stack& stack) : Plan(stack, is_batched(stack.count, stack.entries)) {}
  Plan(const Stack& sides, const Stack& factors)
      : Plan(sides, is_batched(sides.count, std::max(sides.entries, factors.entries))) {}
  Plan(const Stack& stack, bool as_batch)
      : count(stack.count),
        batched(as_batch),
        matrices(batched ? Space::device : stack.space),
        vectors(batched ? Space::device : Space::host) {}

  template <class Routine>
  Routine choose(Routine for_host, Routine for_device) const {
    return matrices == Space::host ? for_host : for_device;
  }

  // Calls batch(info_array), or else member(i) for each i, which returns its info.
  template <class Batch, class Member>
  Failure run(Batch batch, Member member) const {
    std::vector<magma_int_t> info(count);
    if (batched) {
      const std::size_t bytes = info.size() * sizeof(magma_int_t);
      const Scratch on_device = scratch(bytes);
      batch(static_cast<magma_int_t*>(on_device.get()));
      transfer(on_device.get(), Space::device, info.data(), Space::host, bytes);
    } else {
      for (Index i = 0; i < count; ++i) info[i] = member(i);
    }
    const auto first = std::ranges::find_if(info, [](magma_int_t code) { return code != 0; });
    if (first == info.end()) return std::nullopt;
    return std::pair<Index, magma_int_t>(first - info.begin(), *first);
  }

  Index count;
  bool batched;
  Space matrices;
  Space vectors;
};

// Which eigenvalues are wanted. A subset is for a single matrix only.
struct Range {
  magma_range_t kind;
  double low;
  double high;
};

template <class T>
struct Routines {
  using C = MoreRoutines<T>;
  using Real = decltype(std::abs(T{}));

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

  // Forms the leading columns of each Q, one matrix at a time.
  static void orgqr(const Input& factors, const Input& scalars, const Output& results) {
    const Stack f(factors), s(results);
    const Index m = f.rows, k = std::min(m, f.cols);
    const Staged<T> a(factors, f.space, Access::read);
    const Staged<T> tau(scalars, Space::host, Access::read);
    const Staged<T> q(results, Space::device, Access::write);
    for (Index i = 0; i < s.count; ++i) {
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
      try {
        if (b && on_host) {
          return call_without_work(C::sygvdx_host, type, jobz, range.kind, uplo, n, ai, n,
                                   b->at(i * s.stride), n, range.low, range.high, il, iu, &found,
                                   wi);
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
      } catch (const magma::Error& error) {
        if (error.code() != MAGMA_ERR_NAN) throw;
        return error.code();  // as the batched routine reports it
      }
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
