// Launchers of the kernels of the nonsymmetric eigenproblem. src/kernels/nonsymmetric.hpp states
// what they compute. No operand is empty unless that says so.
#pragma once

#include "core/balancing.hpp"
#include "core/options.hpp"
#include "magmablas/device/stream.hpp"

namespace tephra::magmablas {

template <Scalar T>
void balance(Stream& stream, bool scales, DeviceView<const T> a, DeviceView<T> b, Balancing how,
             DeviceView<int> work);
Index balance_work(Index order);

// The product of a panel's reflectors is I - U V', and Y is A U.
template <Scalar T>
struct HessenbergFactors {
  DeviceView<T> v;
  DeviceView<T> u;
  DeviceView<T> y;
};

// Reduces the first tau.rows() columns of A, at most kBand. A starts below the diagonal, so it has
// one more column than rows. The rest of it stays as it is. The factors are as tall as A.
template <Scalar T>
void hessenberg_panel(Stream& stream, DeviceView<T> a, HessenbergFactors<T> factors,
                      DeviceView<T> tau, DeviceView<T> work);
Index hessenberg_panel_work(Index rows);

inline constexpr Index kMostShiftedRows = 32;

// Finds some rows of every eigenvector of T, given right-hand sides that have had the updates from
// the later rows. It may scale whole columns of X. `rows` splits no pair, and counts from the last
// row on the left side, where the roles of earlier and later are exchanged.
template <Scalar T>
void solve_shifted(Stream& stream, Side side, DeviceView<const T> t, Range rows, DeviceView<T> x);

template <Scalar T>
void unbalance(Stream& stream, Side side, Balancing how, DeviceView<const T> t,
               DeviceView<const T> from, DeviceView<T> to);

}  // namespace tephra::magmablas
