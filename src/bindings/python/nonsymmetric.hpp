// Eigenvectors and Schur forms, on stacks as routines.hpp describes them, one matrix at a time.
// The values of a real matrix are its n real parts and then its n imaginary parts.
#pragma once

#include "rank_revealing.hpp"

namespace tephra::python {

template <class T>
struct Nonsymmetric {
  using C = MoreRoutines<T>;
  static constexpr bool kIsReal = std::is_floating_point_v<T>;

  // Calls solve(i, A, w) or solve(i, A, wr, wi) for each member.
  static Failure for_each(const Output& matrices, const Output& values, auto solve) {
    const Stack s(matrices);
    const Staged<T> a(matrices, s.space, Access::update);
    const Staged<T> w(values, Space::host, Access::write);
    const Failure failure = Plan(s, false).run_each([&](Index i) {
      if constexpr (kIsReal) {
        return solve(i, a.at(i * s.stride), w.at(2 * i * s.rows), w.at((2 * i + 1) * s.rows));
      } else {
        return solve(i, a.at(i * s.stride), w.at(i * s.rows));
      }
    });
    a.store();
    w.store();
    return failure;
  }

  static Failure geev(const Output& matrices, const Output& values, const Vectors& left,
                      const Vectors& right) {
    const Stack s(matrices);
    const StagedVectors<T> vl(left, s.space), vr(right, s.space);
    const magma_vec_t jobvl = left ? MagmaVec : MagmaNoVec, jobvr = right ? MagmaVec : MagmaNoVec;
    const Failure failure = for_each(matrices, values, [&](Index i, T* a, auto... w) {
      if (s.space == Space::host) {
        return RankRevealing<T>::without_work(C::geev_host, jobvl, jobvr, s.rows, a, s.rows, w...,
                                              vl.member(i), vl.ld, vr.member(i), vr.ld)();
      }
      return call_with_info(C::geev_gpu, jobvl, jobvr, s.rows, a, s.rows, w..., vl.member(i), vl.ld,
                            vr.member(i), vr.ld);
    });
    vl.store();
    vr.store();
    return failure;
  }

  static Failure gees(const Output& matrices, const Output& values, const Output& vectors) {
    const Stack s(matrices);
    const Staged<T> z(vectors, s.space, Access::write);
    const Failure failure = for_each(matrices, values, [&](Index i, T* a, auto... w) {
      return call_with_info(Plan(s, false).choose(C::gees_host, C::gees_gpu), MagmaVec, s.rows, a,
                            s.rows, w..., z.at(i * s.stride), s.rows);
    });
    z.store();
    return failure;
  }
};

}  // namespace tephra::python
