// The blocked method of Quintana-Orti, Sun and Bischof. The pivots and norms stay on the device, so
// the host waits only at the end. Columns near overflow are scaled down, and their R back up.
#include "algorithms/pivoted_qr/pivoted_qr.hpp"

#include "algorithms/qr/qr.hpp"
#include "core/headroom.hpp"
#include "kernels/extra_blas.hpp"
#include "kernels/householder.hpp"
#include "kernels/pivoted_qr.hpp"
#include "lapack/orthogonal.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <Scalar T>
class PivotedQr {
 public:
  PivotedQr() = default;
  PivotedQr(Arena& arena, const Overrides& overrides, Index rows, Index cols)
      : panel_{.a = {},
               .cols = {},
               .tau = {},
               .pivots = arena.device<int>(std::min(rows, cols)),
               .factors = arena.device<T>(cols),
               .norms = arena.device<Real<T>>(cols, 2),
               .w = arena.device<T>(std::min({pivoted_panel_width(overrides), rows, cols}), cols),
               .scratch = arena.device<T>(kPivotedExchange + rows)},
        swaps_(arena.pinned<int>(std::min(rows, cols))),
        factors_(arena.pinned<T>(cols)),
        first_norms_(arena.pinned<Real<T>>(cols)) {}

  Index run(Queue& queue, DeviceView<T> a, std::span<int> jpvt, DeviceView<T> tau) {
    Blas<T>& ops = Blas<T>::on(queue);
    auto& kernels = PivotedQrKernels<T>::on(queue);
    auto& householder = HouseholderKernels<T>::on(queue);
    panel_.a = a;
    panel_.tau = tau;
    const std::vector<int> fixed = order_fixed_columns(jpvt);
    panel_.fixed = std::ssize(fixed);
    if (!fixed.empty()) ExtraBlas<T>::on(queue).swap_columns(0, fixed, a);
    householder.shrink_columns(a, panel_.factors);
    kernels.measure_columns(a, panel_.norms);
    queue.copy(panel_.norms.cols({0, 1}), first_norms_);

    const Range diagonal{0, tau.rows()};
    for (Index first = 0; first < diagonal.end; first = panel_.cols.end) {
      panel_.cols = diagonal.piece(first, panel_.w.rows());
      kernels.factor_panel(panel_);
      const Range below{panel_.cols.end, a.rows()};
      const Range right{panel_.cols.end, a.cols()};
      ops.gemm(Op::none, Op::none, T{-1}, a.block(below, panel_.cols),
               panel_.w.block({0, panel_.cols.size()}, right), T{1}, a.block(below, right));
    }

    queue.copy(panel_.pivots, swaps_);
    queue.copy(panel_.factors, factors_);
    queue.sync();
    const Index info = first_not_finite(jpvt);
    for (Index j = 0; j < diagonal.end; ++j) std::swap(jpvt[j], jpvt[swaps_(j)]);
    for (Index j = 0; j < a.cols(); ++j) {
      if (factors_(j) == T{1}) continue;
      ops.scal_by_real(1 / std::real(factors_(j)),
                       {a.cols_from(j).data(), std::min(j + 1, a.rows()), 1});
    }
    return info;
  }

 private:
  Index first_not_finite(std::span<const int> order) const {
    int first = 0;
    for (Index j = 0; j < first_norms_.rows(); ++j) {
      if (!std::isfinite(first_norms_(j)) && (first == 0 || order[j] < first)) first = order[j];
    }
    return first;
  }

  PivotedPanel<T> panel_;
  HostView<int> swaps_;
  HostView<T> factors_;
  HostView<Real<T>> first_norms_;
};

// LAPACK has no guard for entries that are near overflow or not finite.
template <Scalar T>
bool is_safe_for_lapack(HostView<const T> a) {
  const auto limit = reflection_limit<Real<T>>(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (!(std::abs(std::real(a(i, j))) + std::abs(std::imag(a(i, j))) <= limit)) return false;
    }
  }
  return true;
}

}  // namespace

Index pivoted_panel_width(const Overrides& overrides) {
  return std::min<Index>(overrides.block_size.value_or(kPivotedPanelWidth), kPivotedPanelWidth);
}

std::vector<int> order_fixed_columns(std::span<int> jpvt) {
  std::vector<int> fixed;
  for (int j = 0; j < std::ssize(jpvt); ++j) {
    if (std::exchange(jpvt[j], j + 1) == 0) continue;
    std::swap(jpvt[fixed.size()], jpvt[j]);
    fixed.push_back(j);
  }
  return fixed;
}

template <Scalar T>
Index geqp3(const Resources& resources, DeviceView<T> a, std::span<int> jpvt, DeviceView<T> tau) {
  return resources.run([&](DeviceGroup& group) {
    PivotedQr<T> qr;
    group.claim_workspace([&](Arenas& arenas) {
      qr = {arenas[0], resources.overrides, a.rows(), a.cols()};
    });
    return qr.run(group[0].panel_queue(), a, jpvt, tau);
  });
}

template <Scalar T>
Index geqp3(const Resources& resources, HostView<T> a, std::span<int> jpvt, HostView<T> tau) {
  if (qr_stays_on_cpu(a.rows(), a.cols(), resources.overrides)) {
    resources.await_callers_work();
    if (is_safe_for_lapack<T>(a)) {
      OrthogonalLapack<T>::geqp3(a, jpvt, tau);
      return 0;
    }
  }
  Index info = 0;
  Queue* queue = nullptr;
  with_device_copies<PivotedQr<T>>(
      resources, 1, std::array{a, tau},
      [&](PivotedQr<T>& qr, DeviceGroup& group, Arenas& arenas) {
        qr = {arenas[0], resources.overrides, a.rows(), a.cols()};
        queue = &group[0].panel_queue();
      },
      [&](PivotedQr<T>& qr, StagedMatrix<T>& copy, StagedMatrix<T>& scales) {
        copy.upload(Part::all);
        info = qr.run(*queue, copy.on_device(), jpvt, scales.on_device());
        copy.download(Part::all);
        scales.download(Part::all);
      });
  return info;
}

#define TEPHRA_INSTANTIATE(T)                                                           \
  template Index geqp3(const Resources&, DeviceView<T>, std::span<int>, DeviceView<T>); \
  template Index geqp3(const Resources&, HostView<T>, std::span<int>, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
