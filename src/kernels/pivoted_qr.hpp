// The kernels of QR with column pivoting. `norms` has a row for each column of the matrix, and a
// column for each pivoting::Fact.
#pragma once

#include "core/pivoting.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class PivotedQrKernels : public KernelFamily<PivotedQrKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Norms = DeviceView<Real<T>>;

  static constexpr const char* kName = "pivoted QR";

  using KernelFamily<PivotedQrKernels>::KernelFamily;

  // For a pass over columns of this height.
  virtual Index most_candidates(Index rows) const = 0;

  // The sums do not overflow or underflow, and a norm is not finite if an entry is not. The
  // shrinkage is left as it is if there are no `factors` from shrink_columns.
  void measure_columns(In a, In factors, Norms norms) {
    this->run(a, {"measure_columns", {a, factors, norms}, flops<T>(entries(a))},
              [&] { do_measure_columns(a, factors, norms); });
  }

  // Takes new rows of R out of the norms.
  void downdate_norms(In r, Norms norms) {
    this->run(r, {"downdate_norms", {r, norms}}, [&] { do_downdate_norms(r, norms); });
  }

  // Fills `chosen` with the columns that have the largest keys, where the leftmost wins a tie. The
  // least of them comes last.
  void choose_candidates(DeviceView<const Real<T>> norms, Index fixed, IntsOut chosen) {
    this->run(chosen, {"choose_candidates", {norms, chosen}},
              [&] { do_choose_candidates(norms, fixed, chosen); });
  }

  // Returns false, having done nothing, if the device refuses so many candidates.
  bool factor_candidates(const pivoting::Pass<T>& p) {
    bool is_accepted = false;
    this->run(p.steps,
              {"factor_candidates",
               {p.a, p.norms, p.chosen, p.room, p.tau, p.pivots, p.taken, p.messages}},
              [&] { is_accepted = do_factor_candidates(p); });
    return is_accepted;
  }

  // For each j in turn, swaps column first + j with column pivots(j), in A and W, and their norms.
  void swap_pivots(Index first, IntsIn pivots, Out a, Out w, Norms norms) {
    this->run(pivots, {"swap_pivots", {pivots, a, w, norms}},
              [&] { do_swap_pivots(first, pivots, a, w, norms); });
  }

 private:
  virtual void do_measure_columns(In a, In factors, Norms norms) = 0;
  virtual void do_downdate_norms(In r, Norms norms) = 0;
  virtual void do_choose_candidates(DeviceView<const Real<T>> norms, Index fixed,
                                    IntsOut chosen) = 0;
  virtual bool do_factor_candidates(const pivoting::Pass<T>& pass) = 0;
  virtual void do_swap_pivots(Index first, IntsIn pivots, Out a, Out w, Norms norms) = 0;
};

}  // namespace tephra
