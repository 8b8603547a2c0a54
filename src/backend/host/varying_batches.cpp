// Batches of varying size, on one member after another.
#include "kernels/varying_batches.hpp"
#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "backend/host/member_steps.hpp"

namespace tephra::host {
namespace {

// A <- factor A on a part. If the factor is 0, A is not read.
template <Scalar T>
void scale_member(Part part, T factor, HostView<T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    const Index end = part == Part::upper ? std::min(j + 1, a.rows()) : a.rows();
    for (Index i = part == Part::lower ? j : 0; i < end; ++i) {
      a(i, j) = factor == T{0} ? T{0} : factor * a(i, j);
    }
  }
}

// Returns the number of pivots that it has replaced.
template <Scalar T>
int factor_with_tolerance(HostView<T> a, Real<T> tolerance) {
  int replaced = 0;
  for (Index k = 0; k < std::min(a.rows(), a.cols()); ++k) {
    T& pivot = a(k, k);
    if (std::abs(std::real(pivot)) + std::abs(std::imag(pivot)) < tolerance) {
      pivot = std::real(pivot) < 0 ? -tolerance : tolerance;
      ++replaced;
    }
    for (Index i = k + 1; i < a.rows() && pivot != T{0}; ++i) a(i, k) /= pivot;
    for (Index j = k + 1; j < a.cols(); ++j) {
      for (Index i = k + 1; i < a.rows(); ++i) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return replaced;
}

template <Scalar T>
class HostVaryingKernels final : public VaryingKernels<T> {
 public:
  explicit HostVaryingKernels(HostQueue& queue) : VaryingKernels<T>(queue), queue_(queue) {}

 private:
  using In = VaryingBatch<const T>;
  using Out = VaryingBatch<T>;
  using Pivots = VaryingBatch<const BatchInt>;

  void do_survey(const SizeRules& rules, Index members, SizeFindings* findings) override {
    queue_.submit([=] {
      for (int list = 0; list < rules.count; ++list) {
        const SizeRule& rule = rules.rules[list];
        SizeFindings found{0, members, 0, 0};
        for (Index i = members - 1; i >= 0; --i) {
          if (!rule.holds(i)) found = {found.largest, i, rule.values[i], rule.least_of(i)};
          found.largest = std::max<Index>(found.largest, rule.values[i]);
        }
        findings[list] = found;
      }
    });
  }

  void do_multiply(const VaryingProduct<T>& product) override {
    for_each_member(queue_, product.c, [p = product](Index member, HostView<T> c) {
      const bool has_terms = p.depth_of(member) > 0;
      if (!has_terms && p.beta == T{1}) return;
      const auto make_diagonal_real = [&] {
        for (Index j = 0; p.is_hermitian && j < c.cols(); ++j) c(j, j) = std::real(c(j, j));
      };
      make_diagonal_real();
      has_terms ? multiply_part(p.part, p.op_a, p.op_b, p.alpha, in_host(p.a[member]),
                                in_host(p.b[member]), p.beta, c)
                : scale_member(p.part, p.beta, c);
      make_diagonal_real();
    });
  }

  void do_gemv(Op op, T alpha, In a, In x, T beta, Out y) override {
    for_each_member(queue_, y, [=](Index member, HostView<T> result) {
      if (x.cols_of(member) == 0) return;
      const VectorView<T> sums{result.data(), result.cols(), result.ld()};
      if (alpha == T{0}) return scale_member(Part::all, beta, in_host(sums.footprint()));
      const auto turn = take_turn();
      multiply_vector<T>(op, alpha, a[member], {x[member].data(), x[member].cols(), x[member].ld()},
                         beta, sums);
    });
  }

  void do_trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) override {
    for_each_member(queue_, b, [=](Index member, HostView<T> x) {
      const Range order{0, side == Side::left ? x.rows() : x.cols()};
      Lapack<T>::trsm(side, uplo, op, diag, in_host(a[member]).block(order, order), x);
    });
  }

  void do_lu_leaf(Out a, VaryingBatch<BatchInt> pivots, BatchReport report) override {
    for_each_member(queue_, a, [=](Index member, HostView<T> lu) {
      report.note(member, factor_with_pivots(lu, in_host(pivots[member]), report.origin));
    });
  }

  void do_lu_nopiv_leaf(Out a, PivotTolerances<Real<T>> tolerances, BatchReport report) override {
    for_each_member(queue_, a, [=](Index member, HostView<T> lu) {
      const int replaced = factor_with_tolerance(lu, tolerances[member]);
      tolerances.note(report, member, replaced, first_column(lu, kBadDiagonal));
    });
  }

  void do_lu_update(In panel, Pivots pivots, Index origin, Out c) override {
    for_each_member(queue_, c, [=](Index member, HostView<T> columns) {
      const auto l = in_host(panel[member]);
      apply_lu_panel(l.cols({0, std::min(l.rows(), l.cols())}), in_host(pivots[member]), origin,
                     columns);
    });
  }

  void do_swap_lines(const VaryingSwaps& swaps, Out a) override {
    for_each_member(queue_, a, [swaps](Index member, HostView<T> lines) {
      make_swaps({.pivots = {}, .panel = swaps.panel}, in_host(swaps.pivots[member]), lines);
    });
  }

  void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) override {
    for_each_member(queue_, a.unless_failed(nullptr), [=](Index member, HostView<T> factor) {
      report.note(member, narrow(Lapack<T>::potrf(uplo, factor)));
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_varying_batches(HostQueue& queue) { provide<HostVaryingKernels>(queue); }

}  // namespace tephra::host
