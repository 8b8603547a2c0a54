// The kernels of iterative refinement. src/kernels/refinement.hpp says what each computes.
#pragma once

#include "core/mixed_precision.hpp"
#include "core/options.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas::refinement {

template <Scalar T>
void measure_rows(Stream& stream, Part form, Op op, DeviceView<const T> a, double factor,
                  Scales weights, DeviceView<double> sums, DeviceView<double> scales);

template <Scalar T>
void measure_columns(Stream& stream, DeviceView<const T> r, DeviceView<const T> x, Scales rows,
                     Scales cols, DeviceView<ColumnSizes> sizes);

template <Scalar T>
void arnoldi_step(Stream& stream, Scales left, DeviceView<T> basis, Scales right, DeviceView<T> h);

template <Scalar T>
void demote(Stream& stream, Part part, Scales left, DeviceView<const T> a, Scales right,
            DeviceView<Single<T>> s);

template <Scalar T>
void promote(Stream& stream, Scales left, DeviceView<const Single<T>> z, DeviceView<const T> y,
             DeviceView<T> x);

void to_half(Stream& stream, float scale, DeviceView<const float> a, DeviceView<Half> h);

}  // namespace tephra::magmablas::refinement
