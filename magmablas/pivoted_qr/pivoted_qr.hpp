// Launchers of the kernels behind PivotedQrKernels<T>, which describes their arguments.
#pragma once

#include "core/pivoting.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> a, DeviceView<const T> factors,
                     DeviceView<Real<T>> norms);

template <Scalar T>
void downdate_norms(Stream& stream, DeviceView<const T> r, DeviceView<Real<T>> norms);

template <std::floating_point R>
void choose_candidates(Stream& stream, DeviceView<const R> norms, Index fixed, IntsOut chosen);

template <Scalar T>
Index most_candidates(const Capabilities& card, Index rows);

template <Scalar T>
bool factor_candidates(Stream& stream, const pivoting::Pass<T>& pass);

template <Scalar T>
void swap_pivots(Stream& stream, Index first, IntsIn pivots, DeviceView<T> a, DeviceView<T> w,
                 DeviceView<Real<T>> norms);

}  // namespace tephra::magmablas
