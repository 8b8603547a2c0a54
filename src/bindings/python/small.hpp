// Whole functions for one small row-major square matrix on the device, copies included. Results are
// column-major unless that is said. Each returns false after any failure, which the general path
// then finds again and explains.
#pragma once

#include "plan.hpp"

namespace tephra::python {

using Result = nb::ndarray<>;

template <class T>
class SmallMatrix {
 public:
  explicit SmallMatrix(const Input& a) : a_(static_cast<const T*>(a.data())), n_(Stack(a).rows) {}

  // Row-major. The factor of the transpose, from the other triangle, is the factor's transpose.
  bool cholesky(const Result& factor, bool lower) const {
    const magma_uplo_t read = lower ? MagmaUpper : MagmaLower;
    copy_triangle(read, a_, at(factor));
    return passes(C::potrf, read, n_, at(factor), n_);
  }

  // The sides are row-major too.
  bool solve(const Input& sides, const Result& x) const {
    const Index k = static_cast<Index>(sides.size()) / n_;
    call(C::transposed_copy, k, n_, static_cast<const T*>(sides.data()), k, at(x), n_, nullptr);
    return solve_in_place(at(x), k);
  }

  bool inv(const Result& x) const {
    call(C::laset, MagmaFull, n_, n_, T{0}, T{1}, at(x), n_, nullptr);
    return solve_in_place(at(x), n_);
  }

  bool qr(const Result& q, const Result& r) const {
    std::vector<T> tau(n_);
    if (!passes(C::geqrf, n_, n_, transposed_into(at(q)), n_, tau.data())) return false;
    copy_triangle(MagmaUpper, at(q), at(r));
    return passes(C::orgqr, n_, n_, n_, at(q), n_, tau.data(), nullptr, 1);
  }

  bool eigh(const Result& values, const Result& v) const {
    const Staged<Real> w(values, Space::host, Access::write);
    magma_int_t found = 0;
    const auto solve_with = [&](auto... no_work) {
      return passes(C::syevdx, MagmaVec, MagmaRangeAll, MagmaLower, n_, transposed_into(at(v)), n_,
                    Real{0}, Real{0}, 0, 0, &found, w.at(), nullptr, 0, nullptr, 0, nullptr, 0,
                    no_work...);
    };
    bool is_solved = false;
    if constexpr (std::is_same_v<T, Real>) {
      is_solved = solve_with();
    } else {
      is_solved = solve_with(nullptr, 0);
    }
    w.store();
    return is_solved;
  }

  // Row-major. The routine sees the transpose, so the two sides change places.
  bool svd(const Result& u, const Result& values, const Result& vh) const {
    const Scratch work = scratch(n_ * n_ * sizeof(T));
    T* const copy = static_cast<T*>(work.get());
    const Staged<Real> s(values, Space::host, Access::write);
    call(C::lacpy, MagmaFull, n_, n_, a_, n_, copy, n_, nullptr);
    const bool is_solved = passes(C::gesvd_gpu, MagmaAllVec, MagmaAllVec, n_, n_, copy, n_, s.at(),
                                  at(vh), n_, at(u), n_);
    s.store();
    return is_solved;
  }

 private:
  using C = MoreRoutines<T>;
  using Real = decltype(std::abs(T{}));

  static T* at(const Result& result) { return static_cast<T*>(result.data()); }

  static bool passes(auto routine, auto... arguments) {
    try {
      return call_with_info(routine, arguments...) == 0;
    } catch (const magma::Error& error) {
      if (error.code() != MAGMA_ERR_NAN) throw;
      return false;
    }
  }

  T* transposed_into(T* copy) const {
    call(C::transposed_copy, n_, n_, a_, n_, copy, n_, nullptr);
    return copy;
  }

  void copy_triangle(magma_uplo_t uplo, const T* from, T* to) const {
    call(C::laset, MagmaFull, n_, n_, T{0}, T{0}, to, n_, nullptr);
    call(C::lacpy, uplo, n_, n_, from, n_, to, n_, nullptr);
  }

  bool solve_in_place(T* sides, Index count) const {
    const Scratch lu = scratch(n_ * n_ * sizeof(T));
    std::vector<magma_int_t> ipiv(n_);
    return passes(C::gesv_gpu, n_, count, transposed_into(static_cast<T*>(lu.get())), n_,
                  ipiv.data(), sides, n_);
  }

  const T* a_;
  Index n_;
};

}  // namespace tephra::python
