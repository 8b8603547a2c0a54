// The SVD, least squares by it, and pivoted QR, on stacks as routines.hpp describes them.
#pragma once

#include <span>
#include <type_traits>

#include "plan.hpp"

namespace tephra::python {

using Vectors = std::optional<Output>;

// Jacobi's method does several times the arithmetic of gesvd, so it pays only if there are many
// members for their size. The bounds are estimates.
inline bool suits_jacobi(Index count, Index rows, Index cols) {
  const Index thin = std::min(rows, cols);
  return count > 1 && thin <= 256 && count > (rows * cols * thin) >> 19;
}

// Singular vectors that may not be wanted.
template <class T>
class StagedVectors {
 public:
  StagedVectors(const Vectors& vectors, Space space) {
    if (!vectors) return;
    staged_.emplace(*vectors, space, Access::write);
    ld = Stack(*vectors).rows;
    stride = Stack(*vectors).entries;
  }

  T* member(Index i) const { return staged_ ? staged_->at(i * stride) : nullptr; }
  void store() const {
    if (staged_) staged_->store();
  }

  Index ld = 1;
  Index stride = 0;

 private:
  std::optional<Staged<T>> staged_;
};

template <class T>
struct RankRevealing {
  using C = MoreRoutines<T>;
  using Real = decltype(std::abs(T{}));

  // After these arguments come work, lwork, rwork if T is complex, and any that `unused` stands
  // for.
  static auto without_work(auto routine, auto... arguments) {
    return [=](auto... unused) {
      if constexpr (std::is_same_v<T, Real>) {
        return call_with_info(routine, arguments..., nullptr, 0, unused...);
      } else {
        return call_with_info(routine, arguments..., nullptr, 0, nullptr, unused...);
      }
    };
  }

  // The order of the columns counts from 0.
  static void geqp3(const Output& matrices, const Output& scalars, const Output& orders) {
    const Stack s(matrices);
    const Plan plan(s, false);
    const Index m = s.rows, n = s.cols;
    const Staged<T> a(matrices, s.space, Access::update);
    const Staged<T> tau(scalars, s.space, Access::write);
    const Staged<magma_int_t> order(orders, Space::host, Access::write);
    for (Index i = 0; i < s.count; ++i) {
      const std::span jpvt(order.at(i * n), n);
      std::ranges::fill(jpvt, 0);  // no column is fixed
      // An info only reports a NaN, which SciPy passes on in the factors.
      without_work(plan.choose(C::geqp3_host, C::geqp3_gpu), m, n, a.at(i * s.stride), m,
                   jpvt.data(), tau.at(i * std::min(m, n)))();
      for (magma_int_t& column : jpvt) --column;
    }
    a.store();
    tau.store();
    order.store();
  }

  // One matrix at a time.
  static Failure gesvd(const Output& matrices, const Output& values, const Vectors& left,
                       const Vectors& right, magma_vec_t job) {
    const Stack s(matrices);
    const Index m = s.rows, n = s.cols;
    const Staged<T> a(matrices, s.space, Access::update);
    const Staged<Real> sigma(values, Space::host, Access::write);
    const StagedVectors<T> u(left, s.space), vt(right, s.space);
    const Failure failure = Plan(s, false).run_each([&](Index i) {
      T* const ai = a.at(i * s.stride);
      Real* const si = sigma.at(i * std::min(m, n));
      if (s.space == Space::host) {
        return without_work(C::gesvd_host, job, job, m, n, ai, m, si, u.member(i), u.ld,
                            vt.member(i), vt.ld)();
      }
      return call_with_info(C::gesvd_gpu, job, job, m, n, ai, m, si, u.member(i), u.ld,
                            vt.member(i), vt.ld);
    });
    sigma.store();
    u.store();
    vt.store();
    return failure;
  }

  // As a batch. It gives V and not its adjoint, and both sides in economy size.
  static Failure gesvj(const Input& matrices, const Output& values, const Vectors& left,
                       const Vectors& right) {
    const Stack s(matrices);
    const Staged<T> a(matrices, Space::device, Access::read);
    const Staged<Real> sigma(values, Space::device, Access::write);
    const StagedVectors<T> u(left, Space::device), v(right, Space::device);
    const magma_vec_t job = left ? MagmaSomeVec : MagmaNoVec;
    const Failure failure = Plan(s, true).run_batch([&](magma_int_t* info) {
      call(C::gesvj_batched, job, job, s.rows, s.cols, a.at(), s.rows, s.entries, sigma.at(),
           std::min(s.rows, s.cols), u.member(0), u.ld, u.stride, v.member(0), v.ld, v.stride, info,
           s.count, nullptr);
    });
    sigma.store();
    u.store();
    v.store();
    return failure;
  }

  // For a single matrix. It returns the failure and the rank.
  static std::pair<Failure, Index> gelsd(const Output& matrix, const Output& sides,
                                         const Output& values, double rcond) {
    const Stack s(matrix), r(sides);
    const Plan plan(s, false);
    const Staged<T> a(matrix, s.space, Access::update);
    const Staged<T> b(sides, s.space, Access::update);
    const Staged<Real> sigma(values, Space::host, Access::write);
    magma_int_t rank = 0;
    const Failure failure = plan.run_each([&](Index /*member*/) {
      return without_work(plan.choose(C::gelsd_host, C::gelsd_gpu), s.rows, s.cols, r.cols, a.at(),
                          s.rows, b.at(), r.rows, sigma.at(), rcond, &rank)(nullptr);
    });
    b.store();
    sigma.store();
    return {failure, rank};
  }
};

}  // namespace tephra::python
