#include "algorithms/svd/square_svd.hpp"

#include "algorithms/eigen/phase.hpp"

namespace tephra {

template <Scalar T>
SquareSvd<T>::SquareSvd(Context& context, Arena& arena, const Overrides& overrides, Index order,
                        BothSides<bool> vectors)
    : queue_(context.panel_queue()),
      kernels_(BidiagonalizationKernels<T>::on(queue_)),
      solver_(BidiagonalSvdKernels<T>::on(queue_)),
      order_(order),
      width_(band_width(overrides)),
      leaf_(overrides.block_size.value_or(0)),
      is_banded_(!takes_one_stage(kernels_, overrides, order)),
      bidiagonal_{arena.device<R>(order), arena.device<R>(order)},
      values_(arena.device<R>(order)),
      info_(arena.device<int>(1)),
      host_values_(arena.pinned<R>(order)),
      host_info_(arena.pinned<int>(1)) {
  const auto lay_out = [&](Vectors& side, bool is_wanted) {
    side.tau = arena.device<T>(order);
    side.z = arena.device<T>(is_banded_ ? round_up(order, kBand) : order, is_wanted ? order : 0);
    if (is_wanted && is_banded_)
      side.tiles = arena.device<T>(ChaseTiles::kEntries, ChaseTiles(order).count());
  };
  lay_out(sides_.q, vectors.q);
  lay_out(sides_.p, vectors.p);
}

template <Scalar T>
void SquareSvd<T>::lay_out_work(DeviceGroup& group, Arenas& arenas, const Overrides& overrides) {
  Arena& arena = arenas[0];
  const Index n = order_;
  if (is_banded_) as_phase(arena, [&] { band_ = {arena, overrides, n}; });
  reduction_work_ = phase_bytes(
      arena, is_banded_ ? kernels_.chase_bytes(n) : kernels_.bidiagonalize_bytes(n, n, width_));
  solve_work_ = phase_bytes(arena, solver_.work_bytes(n, !u().empty() || !v().empty(), leaf_));
  const auto lay_out = [&](Vectors& side, Index reflectors) {
    if (side.z.empty() || reflectors == 0) return;
    const ReductionFactors<T> shapes{{nullptr, n, n, n}, side.tau.top(reflectors), side.tiles};
    as_phase(arena, [&] { side.back.emplace(group, arenas, overrides, shapes, side.z); });
  };
  lay_out(sides_.q, n);
  lay_out(sides_.p, reflectors_of_p());
}

template <Scalar T>
Index SquareSvd<T>::run(DeviceView<T> a) {
  auto& [left, right] = sides_;
  reduce(a);
  solver_.decompose(bidiagonal_.d, bidiagonal_.e, values_, left.z.top(order_), right.z.top(order_),
                    leaf_, info_, solve_work_);
  queue_.copy(values_, host_values_);
  queue_.copy(info_, host_info_);
  const Mark has_values = queue_.mark();
  transform_back(left, a, order_);
  // The reflectors of P lie in rows, and are applied from columns.
  if (right.back) Blas<T>::on(queue_).transpose_in_place(Op::adjoint, a);
  transform_back(right, a, reflectors_of_p());
  has_values.sync();
  return std::min<Index>(std::abs(host_info_(0)), order_);
}

template <Scalar T>
void SquareSvd<T>::reduce(DeviceView<T> a) {
  const auto& [left, right] = sides_;
  if (!is_banded_)
    return kernels_.bidiagonalize(a, width_, bidiagonal_, {left.tau, right.tau}, reduction_work_);
  band_.run(queue_, a, {left.tau, right.tau});
  for (const auto tiles : {left.tiles, right.tiles})
    Blas<T>::on(queue_).fill(Part::all, T{0}, T{0}, tiles);
  kernels_.chase(width_, a, bidiagonal_, {left.tiles, right.tiles}, reduction_work_);
}

template <Scalar T>
void SquareSvd<T>::transform_back(Vectors& side, DeviceView<T> a, Index reflectors) {
  if (!side.back) return;
  Blas<T>::on(queue_).fill(Part::all, T{0}, T{0}, side.z.rows_from(order_));
  side.back->run({a, side.tau.top(reflectors), side.tiles}, side.z);
}

#define TEPHRA_INSTANTIATE(T) template class SquareSvd<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
