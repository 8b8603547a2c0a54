// The kernels of the LDL factorization and of its solves. Rows and columns count in the lower view
// of core/ldl.hpp. Empty `steps` stand for a diagonal D.
#pragma once

#include "core/ldl.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class LdlKernels : public KernelFamily<LdlKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Steps = DeviceView<const LdlStep>;

  static constexpr const char* kName = "LDL";

  using KernelFamily<LdlKernels>::KernelFamily;

  virtual Index panel_bytes(Index order, Index width) const = 0;

  // Factors the panel, and makes its swaps in the rest of the matrix. As in LAPACK, a swap leaves
  // the earlier columns of L alone. The caller subtracts X Y' from the rest.
  void factor_panel(const LdlPanel<T>& p) {
    const double work = flops<T>(entries(p.x.rows_from(p.columns.begin)) / 2, p.columns.size());
    this->run(p.a, {"ldl_panel", {p.a, p.x, p.y, p.steps, p.info, p.work}, work},
              [&] { do_factor_panel(p); });
  }

  // Copies some columns of L, from their first row down, with all later swaps made and zeros in the
  // place of D. The swaps beyond those columns bring row sources(i) to row i.
  void unpack(LdlForm form, In a, Steps steps, Range columns, IntsIn sources, Out l) {
    this->run(l, {"ldl_unpack", {a, steps, sources, l}},
              [&] { do_unpack(form, a, steps, columns, sources, l); });
  }

  // B <- inv(D) B.
  void divide(LdlForm form, In a, Steps steps, Out b) {
    this->run(b, {"ldl_divide", {a, steps, b}}, [&] { do_divide(form, a, steps, b); });
  }

  // The numbers of positive, negative and other eigenvalues of D. Any queue may run it.
  void count_inertia(LdlForm form, In a, Steps steps, IntsOut counts) {
    this->run(counts, {"inertia", {a, steps, counts}},
              [&] { do_count_inertia(form, a, steps, counts); });
  }

 private:
  virtual void do_factor_panel(const LdlPanel<T>& panel) = 0;
  virtual void do_unpack(LdlForm form, In a, Steps steps, Range columns, IntsIn sources, Out l) = 0;
  virtual void do_divide(LdlForm form, In a, Steps steps, Out b) = 0;
  virtual void do_count_inertia(LdlForm form, In a, Steps steps, IntsOut counts) = 0;
};

}  // namespace tephra
