// The plain twins of the kernels of LU.
#include <cmath>
#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "backend/host/host_queue.hpp"
#include "kernels/lu.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

// Null unless exactly one entry of the column is not finite.
template <class T>
T* only_non_finite(HostView<T> a, Index col) {
  T* found = nullptr;
  for (Index i = 0; i < a.rows(); ++i) {
    if (std::isfinite(std::real(a(i, col))) && std::isfinite(std::imag(a(i, col)))) continue;
    if (found != nullptr) return nullptr;
    found = &a(i, col);
  }
  return found;
}

template <Scalar T>
class HostLu final : public LuKernels<T> {
 public:
  explicit HostLu(HostQueue& queue) : LuKernels<T>(queue), queue_(queue) {}

 private:
  using Out = DeviceView<T>;

  void do_plan_swaps(IntsIn pivots, Index origin, IntsOut moves) override {
    queue_.submit([origin, pivots = in_host(pivots), moves = in_host(moves)] {
      const auto source_of = [&](Index row) {
        for (Index j = pivots.rows() - 1; j >= 0; --j) {
          const Index pivot = pivots(j) - origin;
          if (row == j || row == pivot) row = j + pivot - row;
        }
        return static_cast<int>(row);
      };
      for (Index j = 0; j < pivots.rows(); ++j) {
        moves(j, 0) = source_of(j);
        moves(j, 1) = static_cast<int>(pivots(j) - origin);
        moves(j, 2) = source_of(moves(j, 1));
      }
    });
  }

  void do_permute_rows(IntsIn moves, Out a) override {
    queue_.submit([moves = in_host(moves), a = in_host(a)] {
      std::vector<std::pair<T, T>> moved(moves.rows());
      for (Index col = 0; col < a.cols(); ++col) {
        for (Index j = 0; j < moves.rows(); ++j) {
          moved[j] = {a(moves(j, 0), col), a(moves(j, 2), col)};
        }
        for (Index j = 0; j < moves.rows(); ++j)
          std::tie(a(j, col), a(moves(j, 1), col)) = moved[j];
      }
    });
  }

  void do_swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf, Index solve_end) override {
    queue_.submit([origin, leaf, solve_end, pivots = in_host(pivots), a = in_host(a)] {
      Lapack<T>::swap_rows(pivots, origin, 0, a.cols({0, leaf.begin}));
      Lapack<T>::swap_rows(pivots, origin, 0, a.cols_from(leaf.end));
      const auto top = a.top(leaf.size());
      Lapack<T>::trsm(Side::left, Uplo::lower, Op::none, Diag::unit, top.cols(leaf),
                      top.cols({leaf.end, solve_end}));
    });
  }

  void do_apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut /*sources*/,
                            Out /*scratch*/) override {
    queue_.submit([pivots = in_host(pivots), ends = in_host(ends), a = in_host(a)] {
      const Index first_column = ends(ends.rows() - 1, 1) - a.cols();
      Range panel;
      for (Index p = 0; p < ends.rows(); ++p) {
        panel = {panel.end, ends(p, 1) - first_column};
        Lapack<T>::swap_rows(pivots, 0, ends(p), a.cols(panel));
      }
    });
  }

  void do_lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) override {
    queue_.submit([=] {
      const Index zero_pivot = pivots.empty()
                                   ? Lapack<T>::getrf_nopiv(in_host(a))
                                   : Lapack<T>::getrf(in_host(a), in_host(pivots), origin);
      note_failure(zero_pivot, origin, in_host(info));
    });
  }

  void do_record_infinities(DeviceView<const T> a, Out records) override {
    queue_.submit([a = in_host(a), records = in_host(records)] {
      for (Index j = 0; j < a.cols(); ++j) {
        const T* const entry = only_non_finite(a, j);
        const bool is_infinity =
            entry != nullptr && !std::isnan(std::real(*entry)) && !std::isnan(std::imag(*entry));
        records(j) = is_infinity ? *entry : T{0};
      }
    });
  }

  void do_restore_infinities(DeviceView<const T> records, Out a) override {
    queue_.submit([records = in_host(records), a = in_host(a)] {
      for (Index j = 0; j < a.cols(); ++j) {
        if (records(j) == T{0}) continue;
        if (T* const entry = only_non_finite(a, j)) *entry = records(j);
      }
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_lu(HostQueue& queue) { provide<HostLu>(queue); }

}  // namespace tephra::host
