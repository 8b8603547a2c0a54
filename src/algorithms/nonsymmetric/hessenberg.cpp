// The reduction of a host matrix to LAPACK's Hessenberg form, and its Q.
#include "algorithms/eigen/band_reduction.hpp"
#include "algorithms/householder/finite.hpp"
#include "algorithms/householder/reflectors.hpp"
#include "algorithms/householder/rhs_headroom.hpp"
#include "algorithms/nonsymmetric/nonsymmetric.hpp"
#include "kernels/nonsymmetric.hpp"
#include "lapack/lapack.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <Scalar T>
class HessenbergReduction {
 public:
  HessenbergReduction(Queue& queue, Arena& arena, const Overrides& overrides, Index order,
                      Range active)
      : kernels_(NonsymmetricKernels<T>::on(queue)),
        active_(active),
        width_(band_width(overrides)),
        norm_work_(arena.device<R>(kNormWork)),
        tau_(arena.device<T>(order - 1)),
        host_tau_(arena.pinned<T>(order - 1)),
        work_(arena.device<std::byte>(kernels_.hessenberg_bytes(order, width_))) {}

  void run(DeviceView<T> a) {
    Queue& queue = kernels_.queue();
    Blas<T>& ops = Blas<T>::on(queue);
    R largest = 0;
    for (const auto part : changing_parts(a)) {
      if (!part.empty()) largest = std::max(largest, checked_largest(ops, "A", part, norm_work_));
    }
    factor_ = range_factor(largest);
    for (const auto part : changing_parts(a)) scale_matrix(ops, factor_, part);
    ops.fill(Part::all, T{0}, T{0}, tau_);
    kernels_.to_hessenberg(a, active_, width_, tau_, work_);
    queue.copy(tau_, host_tau_);
    queue.sync();
  }

  // Once A is back on the host. The reflectors do not depend on the scaling.
  void hand_back(HostView<T> a, HostView<T> tau) const {
    on_host({"hessenberg", {host_tau_, a}}, [&] {
      std::copy_n(host_tau_.data(), tau.rows(), tau.data());
      for (Index j = active_.begin; factor_ != 1 && j < a.cols(); ++j) {
        for (Index i = j < active_.end ? 0 : active_.begin; i < std::min(j + 2, active_.end); ++i)
          a(i, j) /= factor_;
      }
    });
  }

 private:
  using R = Real<T>;

  std::array<DeviceView<T>, 2> changing_parts(DeviceView<T> a) const {
    return {a.block({0, active_.end}, active_), a.rows(active_).cols_from(active_.end)};
  }

  NonsymmetricKernels<T>& kernels_;
  Range active_;
  Index width_;
  R factor_ = 1;
  DeviceView<R> norm_work_;
  DeviceView<T> tau_;
  HostView<T> host_tau_;
  Bytes work_;
};

}  // namespace

template <Scalar T>
void gehrd(const Resources& resources, HostView<T> a, Range active, HostView<T> tau) {
  with_device_copies<std::optional<HessenbergReduction<T>>>(
      resources, 1, std::array{a},
      [&](auto& reduction, DeviceGroup& group, Arenas& arenas) {
        reduction.emplace(group[0].panel_queue(), arenas[0], resources.overrides, a.rows(), active);
      },
      [&](auto& reduction, StagedMatrix<T>& copy) {
        if (!reduction) return;
        copy.upload(Part::all);
        reduction->run(copy.on_device());
        copy.download(Part::all);
        reduction->hand_back(a, tau);
      });
}

// Q is the identity but for one block, which is the Q of a QR stored one column to its left.
template <Scalar T>
void orghr(const Resources& resources, HostView<T> a, Range active, HostView<const T> tau) {
  const Range block{active.begin + 1, active.end};
  const Range reflectors = block.relative_to(1);
  if (block.empty()) {
    resources.await_callers_work();
  } else {
    Context* context = nullptr;
    with_device_copies<Reflectors<T>>(
        resources, 1, std::array{a.block(block, reflectors), a.block(block, block)},
        [&](Reflectors<T>& q, DeviceGroup& group, Arenas& arenas) {
          context = &group[0];
          q = {arenas[0],    resources.overrides, Side::left,
               block.size(), block.size(),        block.size()};
        },
        [&](Reflectors<T>& q, StagedMatrix<T>& vectors, StagedMatrix<T>& result) {
          Queue& queue = context->panel_queue();
          vectors.upload(Part::all);
          Blas<T>::on(queue).copy(Part::all, vectors.on_device(), result.on_device());
          q.load(queue, tau.rows(reflectors));
          q.generate(*context, result.on_device());
          result.download(Part::all);
        });
  }
  Lapack<T>::fill(Part::all, T{0}, T{1}, a.cols({0, block.begin}));
  Lapack<T>::fill(Part::all, T{0}, T{0}, a.top(block.begin).cols_from(block.begin));
  Lapack<T>::fill(Part::all, T{0}, T{0}, a.rows(block).cols_from(block.end));
  Lapack<T>::fill(Part::all, T{0}, T{0}, a.rows_from(block.end).cols(block));
  Lapack<T>::fill(Part::all, T{0}, T{1}, a.rows_from(block.end).cols_from(block.end));
}

#define TEPHRA_INSTANTIATE(T)                                             \
  template void gehrd(const Resources&, HostView<T>, Range, HostView<T>); \
  template void orghr(const Resources&, HostView<T>, Range, HostView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
