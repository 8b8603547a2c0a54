// The plain twins of the kernels of LDL. LAPACK's own panel overflows at a subnormal pivot.
#include "kernels/ldl.hpp"

#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"

namespace tephra::host {
namespace {

// Left-looking: a column is brought up to date when it is needed, in the next free column of Y.
template <Scalar T>
class LdlSweep {
 public:
  explicit LdlSweep(const LdlPanel<T>& panel)
      : panel_(panel),
        n_(panel.a.rows()),
        a_(lower_view(panel.form, panel.a)),
        x_(lower_view(panel.form, panel.x, false)),
        y_(lower_view(panel.form, panel.y, false)),
        steps_(in_host(panel.steps)),
        first_(panel.columns.begin) {
    if (first_ > 0 && steps_(first_ - 1).order == 2) ++first_;
  }

  void run() {
    if (first_ == 0) in_host(panel_.info)(0) = 0;
    for (k_ = first_; k_ < panel_.columns.end; k_ += steps_(k_).order) {
      steps_(k_) = choose();
      swap(steps_(k_).last_row(narrow(k_)), steps_(k_).row);
      steps_(k_).order == 1 ? eliminate_one() : eliminate_pair();
    }
    for (Index j = 0; j < panel_.x.cols(); ++j) {
      for (Index i = panel_.columns.end; i < n_; ++i) {
        for (T* entry : {&x_(i, j), &y_(i, j)}) {
          if (i < k_ || j >= done()) *entry = 0;
          if (panel_.form == LdlForm::transposed) *entry = conjugate(*entry);
        }
      }
    }
  }

 private:
  using R = Real<T>;

  struct Column {
    R diagonal = 0;
    R largest = 0;
    Index row = 0;
  };

  Index done() const { return k_ - first_; }
  T entry(Index i, Index j) const { return i >= j ? a_(i, j) : conjugate(a_(j, i)); }

  // Of equal entries, the first in memory wins.
  Column update_column(Index col, Index to) {
    for (Index i = k_; i < n_; ++i) y_(i, to) = entry(i, col);
    for (Index j = 0; j < done(); ++j) {
      const T weight = conjugate(y_(col, j));
      for (Index i = k_; i < n_; ++i) y_(i, to) -= x_(i, j) * weight;
    }
    y_(col, to) = std::real(y_(col, to));
    Column found{std::abs(std::real(y_(col, to)))};
    for (Index i = k_; i < n_; ++i) {
      const R size = size_as_pivot(y_(i, to));
      const bool wins_tie = size == found.largest && panel_.form == LdlForm::reversed;
      if (i != col && (size > found.largest || wins_tie)) found = {found.diagonal, size, i};
    }
    return found;
  }

  LdlStep choose() {
    const Column own = update_column(k_, done());
    if (!panel_.pivoting || dominates(own.diagonal, own.largest)) return {1, narrow(k_)};
    const Column other = update_column(own.row, done() + 1);
    const auto choice = choose_pivot(own.diagonal, own.largest, other.diagonal, other.largest);
    if (choice == BunchKaufman::diagonal) return {1, narrow(k_)};
    if (choice == BunchKaufman::pair) return {2, narrow(own.row)};
    for (Index i = k_; i < n_; ++i) y_(i, done()) = y_(i, done() + 1);
    return {1, narrow(own.row)};
  }

  // The pivot's own column of A is no longer needed, so the other only moves into its place.
  void swap(Index row, Index pivot) {
    if (row == pivot) return;
    a_(pivot, pivot) = a_(row, row);
    for (Index i = row + 1; i < pivot; ++i) a_(pivot, i) = conjugate(a_(i, row));
    for (Index i = pivot + 1; i < n_; ++i) a_(i, pivot) = a_(i, row);
    for (Index j = 0; j < done(); ++j) std::swap(x_(row, j), x_(pivot, j));
    for (Index j = 0; j <= row - first_; ++j) std::swap(y_(row, j), y_(pivot, j));
  }

  void eliminate_one() {
    const Index j = done();
    const R pivot = std::real(y_(k_, j));
    int& info = in_host(panel_.info)(0);
    if (is_failed_pivot(pivot) && info == 0) info = narrow(k_ + 1);
    a_(k_, k_) = pivot;
    for (Index i = k_ + 1; i < n_; ++i) a_(i, k_) = x_(i, j) = pivot == 0 ? T{0} : y_(i, j) / pivot;
  }

  void eliminate_pair() {
    const Index j = done();
    steps_(k_ + 1) = {0, narrow(k_ + 1)};
    a_(k_, k_) = y_(k_, j);
    a_(k_ + 1, k_) = y_(k_ + 1, j);
    a_(k_ + 1, k_ + 1) = y_(k_ + 1, j + 1);
    const auto transposed = pivot_pair(a_(k_, k_), conjugate(a_(k_ + 1, k_)), a_(k_ + 1, k_ + 1));
    for (Index i = k_ + 2; i < n_; ++i) {
      T left = y_(i, j);
      T right = y_(i, j + 1);
      transposed.solve(left, right);
      a_(i, k_) = x_(i, j) = left;
      a_(i, k_ + 1) = x_(i, j + 1) = right;
    }
  }

  LdlPanel<T> panel_;
  Index n_;
  LowerView<T> a_;
  LowerView<T> x_;
  LowerView<T> y_;
  HostView<LdlStep> steps_;
  Index first_;
  Index k_ = 0;
};

template <Scalar T>
class HostLdl final : public LdlKernels<T> {
 public:
  explicit HostLdl(HostQueue& queue) : LdlKernels<T>(queue), queue_(queue) {}

  Index panel_bytes(Index /*order*/, Index /*width*/) const override { return 0; }

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Steps = DeviceView<const LdlStep>;

  static int order_at(Steps steps, Index k) { return steps.empty() ? 1 : in_host(steps)(k).order; }

  void do_factor_panel(const LdlPanel<T>& panel) override {
    queue_.submit([panel] { LdlSweep<T>(panel).run(); });
  }

  void do_unpack(LdlForm form, In a, Steps steps, Range columns, IntsIn sources, Out l) override {
    queue_.submit([=, a = lower_view(form, a), l = in_host(l)] {
      const int* const first = sources.data() + columns.begin;
      std::vector<int> from(first, first + l.rows());
      for (int k = narrow(columns.end) - 1; k >= columns.begin; --k) {
        const LdlStep step = in_host(steps)(k);
        for (Index i = 0; i < l.rows(); ++i) {
          l(i, k - columns.begin) = columns.begin + i > step.last_row(k) ? a(from[i], k) : T{0};
          from[i] = step.moved(k, from[i]);
        }
      }
    });
  }

  void do_divide(LdlForm form, In a, Steps steps, Out b) override {
    queue_.submit([steps, d = lower_view(form, a), b = in_host(b)] {
      for (Index j = 0; j < b.cols(); ++j) {
        for (Index k = 0; k < b.rows(); ++k) {
          if (order_at(steps, k) == 1) b(k, j) /= std::real(d(k, k));
          if (order_at(steps, k) != 2) continue;
          pivot_pair(d(k, k), d(k + 1, k), d(k + 1, k + 1)).solve(b(k, j), b(k + 1, j));
        }
      }
    });
  }

  void do_count_inertia(LdlForm form, In a, Steps steps, IntsOut counts) override {
    queue_.submit([steps, n = a.rows(), d = lower_view(form, a), counts = in_host(counts)] {
      std::fill_n(counts.data(), 3, 0);
      for (Index k = 0; k < n; ++k) ++counts(inertia_class(order_at(steps, k), std::real(d(k, k))));
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_ldl(HostQueue& queue) { provide<HostLdl>(queue); }

}  // namespace tephra::host
