// LQ is the adjoint of the QR of A'. QL is the QR of A with its rows and columns in reverse order,
// reversed again. Both hold for LAPACK's storage too.
#include <vector>

#include "algorithms/orthogonal/orthogonal.hpp"
#include "algorithms/qr/qr.hpp"
#include "kernels/blas.hpp"
#include "lapack/lapack.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

// It is its own inverse.
template <Scalar T>
void rearrange(QrVariant variant, HostView<const T> from, HostView<T> to) {
  if (variant == QrVariant::lq) return Lapack<T>::transpose(Op::adjoint, from, to);
  for (Index j = 0; j < from.cols(); ++j)
    std::reverse_copy(&from(0, j), &from(0, j) + from.rows(), &to(0, from.cols() - 1 - j));
}

// For a matrix that is small, or too large for two copies on the device.
template <Scalar T>
void rearrange_on_host(const Resources& resources, QrVariant variant, const Layout& shape,
                       HostView<T> a, HostView<T> tau) {
  std::vector<T> storage(shape.rows * shape.cols);
  const HostView<T> copy(storage.data(), shape.rows, shape.cols, shape.rows);
  Job<T> job(kQrTuning, resources, shape, Space::host);
  job.bind(copy);
  std::vector<T> work(job.stays_on_cpu() ? std::min<Index>(tau.rows(), 64) * shape.cols : 0);
  resources.await_callers_work();
  rearrange<T>(variant, a, copy);
  geqrf<T>(job, tau, {}, {work.data(), std::ssize(work)});
  rearrange<T>(variant, copy, a);
}

template <Scalar T>
struct RearrangedQr {
  Queue* queue = nullptr;
  std::unique_ptr<Factorization<T>> qr;
  DeviceView<T> copy;
  HostView<int> descending;
  DeviceView<int> sources;
};

template <Scalar T>
void rearrange_on_device(const Resources& resources, QrVariant variant, const Layout& shape,
                         HostView<T> a, HostView<T> tau) {
  const bool is_lq = variant == QrVariant::lq;
  const Index longer = is_lq ? 0 : std::max(shape.rows, shape.cols);
  const Plan plan = Job<T>(kQrTuning, resources, shape, Space::device).plan();
  with_device_copies<RearrangedQr<T>>(
      resources, 1, std::array{a},
      [&](RearrangedQr<T>& work, DeviceGroup& group, Arenas& arenas) {
        if (!work.qr) work.qr = make_qr(group, plan, tau);
        work.queue = &group[0].panel_queue();
        work.copy = arenas[0].device<T>(shape.rows, shape.cols);
        work.descending = arenas[0].pinned<int>(longer);
        work.sources = arenas[0].device<int>(longer);
        work.qr->lay_out(arenas);
      },
      [&](RearrangedQr<T>& work, StagedMatrix<T>& staged) {
        Blas<T>& ops = Blas<T>::on(*work.queue);
        const DeviceView<T> given = staged.on_device();
        const auto reverse = [&] {
          ops.gather(Side::left, work.sources.rows_from(longer - shape.rows), given, work.copy);
          ops.gather(Side::right, work.sources.rows_from(longer - shape.cols), work.copy, given);
        };
        on_host({"prepare", {work.descending}}, [&] {
          for (Index i = 0; i < longer; ++i) work.descending(i) = narrow(longer - 1 - i);
        });
        work.queue->copy(work.descending, work.sources);
        staged.upload(Part::all);
        is_lq ? ops.transpose(Op::adjoint, given, work.copy) : reverse();
        work.qr->run({plan.layout, {is_lq ? work.copy : given}});
        is_lq ? ops.transpose(Op::adjoint, work.copy, given) : reverse();
        staged.download(Part::all);
      });
}

}  // namespace

template <Scalar T>
void factor_by_qr(const Resources& resources, QrVariant variant, HostView<T> a, HostView<T> tau) {
  const bool is_lq = variant == QrVariant::lq;
  const Layout shape{Part::all, is_lq ? a.cols() : a.rows(), is_lq ? a.rows() : a.cols()};
  std::vector<T> scales(tau.rows());
  const HostView<T> found(scales.data(), tau.rows());
  bool on_device = !qr_stays_on_cpu(a.rows(), a.cols(), resources.overrides);
  try {
    if (on_device) rearrange_on_device(resources, variant, shape, a, found);
  } catch (const WorkspaceUnavailable&) {
    on_device = false;
  }
  if (!on_device) rearrange_on_host(resources, variant, shape, a, found);
  if (!is_lq) std::ranges::reverse(scales);
  std::ranges::copy(scales, tau.data());
}

#define TEPHRA_INSTANTIATE(T) \
  template void factor_by_qr(const Resources&, QrVariant, HostView<T>, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
