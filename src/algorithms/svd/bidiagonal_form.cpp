// The reduction of a host matrix to LAPACK's bidiagonal form. That of a wide matrix is the adjoint
// of its adjoint's, with Q and P exchanged.
#include "algorithms/eigen/band_reduction.hpp"
#include "algorithms/householder/finite.hpp"
#include "algorithms/householder/rhs_headroom.hpp"
#include "algorithms/svd/svd.hpp"
#include "kernels/bidiagonalization.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <Scalar T>
class BidiagonalReduction {
 public:
  BidiagonalReduction(Queue& queue, Arena& arena, const Overrides& overrides, Index rows,
                      Index cols)
      : kernels_(BidiagonalizationKernels<T>::on(queue)),
        order_(std::min(rows, cols)),
        width_(band_width(overrides)),
        adjoint_(arena.device<T>(rows < cols ? cols : 0, rows)),
        norm_work_(arena.device<R>(kNormWork)),
        diagonals_(arena.device<R>(order_, 2)),
        tau_(arena.device<T>(order_, 2)),
        host_diagonals_(arena.pinned<R>(order_, 2)),
        host_tau_(arena.pinned<T>(order_, 2)),
        work_(arena.device<std::byte>(
            kernels_.bidiagonalize_bytes(std::max(rows, cols), order_, width_))) {}

  void run(DeviceView<T> a) {
    Queue& queue = kernels_.queue();
    Blas<T>& ops = Blas<T>::on(queue);
    const auto tall = is_wide() ? adjoint_ : a;
    factor_ = range_factor(checked_largest(ops, "A", a, norm_work_));
    if (is_wide()) ops.transpose(Op::adjoint, a, tall);
    scale_matrix(ops, factor_, tall);
    kernels_.bidiagonalize(tall, width_, {diagonals_.cols({0, 1}), diagonals_.cols({1, 2})},
                           {tau_.cols({0, 1}), tau_.cols({1, 2})}, work_);
    if (is_wide()) ops.transpose(Op::adjoint, tall, a);
    queue.copy(diagonals_, host_diagonals_);
    queue.copy(tau_, host_tau_);
    queue.sync();
  }

  // Once A is back on the host. Only its bidiagonal depends on the scaling.
  void hand_back(HostView<T> a, const BidiagonalForm<T>& form) const {
    on_host({"bidiagonal", {host_diagonals_, host_tau_, a}}, [&] {
      for (Index i = 0; i < order_; ++i) {
        form.tauq(i) = host_tau_(i, is_wide() ? 1 : 0);
        form.taup(i) = host_tau_(i, is_wide() ? 0 : 1);
        a(i, i) = form.d(i) = host_diagonals_(i, 0) / factor_;
        if (i + 1 == order_) break;
        (is_wide() ? a(i + 1, i) : a(i, i + 1)) = form.e(i) = host_diagonals_(i, 1) / factor_;
      }
    });
  }

 private:
  using R = Real<T>;

  bool is_wide() const { return !adjoint_.empty(); }

  BidiagonalizationKernels<T>& kernels_;
  Index order_;
  Index width_;
  R factor_ = 1;
  DeviceView<T> adjoint_;
  DeviceView<R> norm_work_;
  DeviceView<R> diagonals_;
  DeviceView<T> tau_;
  HostView<R> host_diagonals_;
  HostView<T> host_tau_;
  Bytes work_;
};

}  // namespace

template <Scalar T>
void gebrd(const Resources& resources, HostView<T> a, const BidiagonalForm<T>& form) {
  with_device_copies<std::optional<BidiagonalReduction<T>>>(
      resources, 1, std::array{a},
      [&](auto& reduction, DeviceGroup& group, Arenas& arenas) {
        reduction.emplace(group[0].panel_queue(), arenas[0], resources.overrides, a.rows(),
                          a.cols());
      },
      [&](auto& reduction, StagedMatrix<T>& copy) {
        if (!reduction) return;
        copy.upload(Part::all);
        reduction->run(copy.on_device());
        copy.download(Part::all);
        reduction->hand_back(a, form);
      });
}

#define TEPHRA_INSTANTIATE(T) \
  template void gebrd(const Resources&, HostView<T>, const BidiagonalForm<T>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
