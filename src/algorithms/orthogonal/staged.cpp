// The Q of QR and the inverses, on copies of host matrices.
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/householder/reflectors.hpp"
#include "algorithms/householder/rhs_headroom.hpp"
#include "algorithms/orthogonal/orthogonal.hpp"
#include "algorithms/qr/qr.hpp"
#include "algorithms/triangular/inverse.hpp"
#include "lapack/orthogonal.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <Scalar T>
struct StagedQ {
  Context* context = nullptr;
  Reflectors<T> q;
  Arena for_headroom;  // which can be made only once C's copy is known
};

template <Scalar T>
struct StagedInverse {
  Blas<T>* ops = nullptr;
  TriangularInverse<T> inverse;
};

// With `squares`, it goes on to the inverse of the matrix whose Cholesky factor A is.
template <Scalar T>
Index invert_host_triangle(const Resources& resources, Uplo uplo, Diag diag, bool squares,
                           HostView<T> a) {
  if (inverse_stays_on_cpu(a.rows(), resources.overrides)) {
    resources.await_callers_work();
    const Index zero = diag == Diag::unit ? 0 : first_zero<T>(diagonal_as_row(a));
    if (zero != 0) return zero;
    return squares ? OrthogonalLapack<T>::potri(uplo, a)
                   : OrthogonalLapack<T>::trtri(uplo, diag, a);
  }
  Index info = 0;
  with_device_copies<StagedInverse<T>>(
      resources, 1, std::array{a},
      [&](StagedInverse<T>& work, DeviceGroup& group, Arenas& arenas) {
        work = {&Blas<T>::on(group[0].panel_queue()),
                {arenas[0], resources.overrides, uplo, a.rows()}};
      },
      [&](StagedInverse<T>& work, StagedMatrix<T>& copy) {
        copy.upload(part_of(uplo));
        info = work.inverse.invert(*work.ops, diag, copy.on_device());
        if (info != 0) return;
        if (squares) work.inverse.square(*work.ops, copy.on_device());
        copy.download(part_of(uplo));
      });
  return info;
}

}  // namespace

bool inverse_stays_on_cpu(Index order, const Overrides& overrides) {
  return kCholeskyTuning.stays_on_cpu({'d', order, order}, overrides);
}

template <Scalar T>
void orgqr(const Resources& resources, HostView<T> a, HostView<const T> tau) {
  if (qr_stays_on_cpu(a.rows(), a.cols(), resources.overrides)) {
    resources.await_callers_work();
    return OrthogonalLapack<T>::orgqr(a, tau);
  }
  with_device_copies<StagedQ<T>>(
      resources, 1, std::array{a},
      [&](StagedQ<T>& work, DeviceGroup& group, Arenas& arenas) {
        work.context = &group[0];
        work.q = {arenas[0], resources.overrides, Side::left, a.rows(), tau.rows(), a.cols()};
      },
      [&](StagedQ<T>& work, StagedMatrix<T>& copy) {
        copy.upload(Part::lower);
        work.q.load(work.context->panel_queue(), tau);
        work.q.generate(*work.context, copy.on_device());
        copy.download(Part::all);
      });
}

template <Scalar T>
void ormqr(const Resources& resources, Side side, Op op, HostView<const T> a, HostView<const T> tau,
           HostView<T> c) {
  const Index lines = side == Side::left ? c.cols() : c.rows();
  if (qr_stays_on_cpu(a.rows(), std::max(a.cols(), lines), resources.overrides)) {
    resources.await_callers_work();
    return OrthogonalLapack<T>::ormqr(side, op, a, tau, c);
  }
  const HostView<T> only_read(const_cast<T*>(a.data()), a.rows(), a.cols(), a.ld());
  with_device_copies<StagedQ<T>>(
      resources, 1, std::array{only_read, c},
      [&](StagedQ<T>& work, DeviceGroup& group, Arenas& arenas) {
        work.context = &group[0];
        work.q = {arenas[0], resources.overrides, side, a.rows(), tau.rows(), lines};
        work.for_headroom = arenas[0];
        Headroom<T>(arenas[0], {nullptr, c.rows(), c.cols(), c.rows()});
      },
      [&](StagedQ<T>& work, StagedMatrix<T>& v, StagedMatrix<T>& product) {
        Blas<T>& ops = Blas<T>::on(work.context->panel_queue());
        v.upload(Part::lower);
        product.upload(Part::all);
        work.q.load(ops.queue(), tau);
        Headroom<T>(work.for_headroom, product.on_device()).around(ops, a.rows(), [&] {
          work.q.apply(*work.context, op, v.on_device(), product.on_device());
        });
        product.download(Part::all);
      });
}

template <Scalar T>
Index trtri(const Resources& resources, Uplo uplo, Diag diag, HostView<T> a) {
  return invert_host_triangle(resources, uplo, diag, false, a);
}

template <Scalar T>
Index potri(const Resources& resources, Uplo uplo, HostView<T> a) {
  return invert_host_triangle(resources, uplo, Diag::non_unit, true, a);
}

#define TEPHRA_INSTANTIATE(T)                                                           \
  template void orgqr(const Resources&, HostView<T>, HostView<const T>);                \
  template void ormqr(const Resources&, Side, Op, HostView<const T>, HostView<const T>, \
                      HostView<T>);                                                     \
  template Index trtri(const Resources&, Uplo, Diag, HostView<T>);                      \
  template Index potri(const Resources&, Uplo, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
