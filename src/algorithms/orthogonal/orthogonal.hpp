// Routines for host matrices, over the algorithms for device matrices. They use one device, and
// leave small problems to LAPACK. No matrix is empty, and an Index result is LAPACK's info.
#pragma once

#include "runtime/resources.hpp"

namespace tephra {

bool inverse_stays_on_cpu(Index order, const Overrides& overrides);

enum class QrVariant { lq, ql };

// In LAPACK's form. A need not fit on the device.
template <Scalar T>
void factor_by_qr(const Resources& resources, QrVariant variant, HostView<T> a, HostView<T> tau);

// These throw WorkspaceUnavailable, with nothing written, unless their matrices fit.
template <Scalar T>
void orgqr(const Resources& resources, HostView<T> a, HostView<const T> tau);
template <Scalar T>
void ormqr(const Resources& resources, Side side, Op op, HostView<const T> a, HostView<const T> tau,
           HostView<T> c);
template <Scalar T>
Index trtri(const Resources& resources, Uplo uplo, Diag diag, HostView<T> a);
template <Scalar T>
Index potri(const Resources& resources, Uplo uplo, HostView<T> a);

}  // namespace tephra
