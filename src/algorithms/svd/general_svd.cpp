#include "algorithms/svd/general_svd.hpp"

#include "algorithms/eigen/phase.hpp"
#include "algorithms/householder/finite.hpp"
#include "algorithms/householder/rhs_headroom.hpp"
#include "runtime/write_record.hpp"

namespace tephra {
namespace {

// For right-hand sides that are reflected, and divided by `least_value` or more. It takes them as
// near to overflow as that allows, so that small columns keep their digits beside a large one. It
// is 1 for most.
template <class R>
R rhs_factor(R largest, R least_value, Index length) {
  if (largest == 0) return 1;
  const int room = std::ilogb(reflection_limit<R>(length)) - 1 - std::ilogb(largest) +
                   std::min(std::ilogb(least_value), 0);
  if (room >= 0 && range_factor(largest) <= 1) return 1;
  constexpr int kReach = std::numeric_limits<R>::max_exponent - 3;
  return std::ldexp(R{1}, std::clamp(room, -kReach, kReach));
}

// Of the tall matrix, whose sides are exchanged if it is the adjoint of A.
BothSides<Index> wanted_vectors(const SvdJob& job) {
  if (job.rhs > 0) return {job.rhs, job.rhs};
  if (job.is_wide()) return {job.vt_rows, job.u_cols};
  return {job.u_cols, job.vt_rows};
}

}  // namespace

template <Scalar T>
GeneralSvd<T>::GeneralSvd(DeviceGroup& group, Arenas& arenas, const Resources& resources,
                          const SvdJob& job)
    : ops_(Blas<T>::on(group[0].panel_queue())),
      job_(job),
      square_(group[0], arenas[0], resources.overrides, job.order(),
              {wanted_vectors(job).q > 0, wanted_vectors(job).p > 0}) {
  Arena& arena = arenas[0];
  const Index k = job.order();
  if (job.rows != job.cols)
    qr_.emplace(ops_.queue(), arena, resources.overrides, job.rows, job.cols);
  as_phase(arena, [&] { norm_work_ = arena.device<R>(std::min(job.length(), kNormWork)); });
  as_phase(arena, [&] {
    if (qr_) triangle_ = arena.device<T>(k, k);
    if (qr_) as_phase(arena, [&] { qr_->lay_out_factor(arena); });
    square_.lay_out_work(group, arenas, resources.overrides);
  });
  if (qr_) qr_->lay_out_apply(arena, wanted_vectors(job).q);
  if (job.rhs > 0) product_ = arena.device<T>(k, job.rhs);
  if (qr_ && job.long_vectors_overwrite_a) product_ = packed_matrix<T>(arena, job.rows, job.cols);
}

template <Scalar T>
Index GeneralSvd<T>::factor(DeviceView<T> a, DeviceView<T> b) {
  a_factor_ = range_factor(checked_largest(ops_, "A", a, norm_work_));
  b_largest_ = checked_largest(ops_, "B", b, norm_work_);
  scale_matrix(ops_, a_factor_, a);
  if (qr_) qr_->factor(a, triangle_);
  return square_.run(qr_ ? triangle_ : a);
}

template <Scalar T>
void GeneralSvd<T>::copy_values(HostView<R> values) const {
  const HostView<const R> scaled = square_.host_values();
  WriteRecord::note_write(values.region());
  on_host({"values", {scaled}}, [&] {
    for (Index i = 0; i < scaled.rows(); ++i) values(i) = scaled(i) / a_factor_;
  });
}

// The longer vectors come first, since they need the reflectors that the others may overwrite.
template <Scalar T>
void GeneralSvd<T>::form_vectors(DeviceView<T> u, DeviceView<T> vt) {
  if (job_.is_wide()) {
    form_long_vectors(vt);
    ops_.copy(Part::all, square_.v(), u);
  } else {
    form_long_vectors(u);
    ops_.transpose(Op::adjoint, square_.v(), vt);
  }
}

// Z <- Q diag(U, I), or for a wide A its adjoint.
template <Scalar T>
void GeneralSvd<T>::form_long_vectors(DeviceView<T> z) {
  if (z.empty()) return;
  const Range square{0, job_.order()};
  const Oriented<T> formed{qr_ && job_.long_vectors_overwrite_a ? product_ : z, job_.is_wide()};
  if (qr_) ops_.fill(Part::all, T{0}, T{1}, formed.stored);
  if (job_.is_wide()) {
    ops_.transpose(Op::adjoint, square_.u(), formed.stored.block(square, square));
  } else {
    ops_.copy(Part::all, square_.u(), formed.stored.block(square, square));
  }
  if (qr_) qr_->apply(formed, formed.cols());
  if (formed.stored.data() != z.data()) ops_.copy(Part::all, formed.stored, z);
}

// X = V inv(S) U' Q' B for A = Q U S V', and X = Q U inv(S) V' B for A' = Q U S V'. Only the values
// that count take part, with their vectors.
template <Scalar T>
Index GeneralSvd<T>::solve(R rcond, DeviceView<T> b) {
  const HostView<const R> values = square_.host_values();
  const Index k = job_.order();
  const Range kept{0, std::count_if(values.data(), values.data() + k,
                                    [&](R value) { return value > rcond * values(0); })};
  if (b.empty()) return kept.size();
  const bool wide = job_.is_wide();
  const auto first = (wide ? square_.v() : square_.u()).cols(kept);
  const auto second = (wide ? square_.u() : square_.v()).cols(kept);
  const auto y = product_.rows(kept);
  const R b_factor = rhs_factor(b_largest_, kept.empty() ? 1 : values(kept.end - 1), job_.length());

  scale_matrix(ops_, b_factor, b.top(job_.rows));
  if (qr_ && !wide) qr_->apply_adjoint({b});
  ops_.gemm(Op::adjoint, Op::none, T{1}, first, b.top(k), T{0}, y);
  BidiagonalizationKernels<T>::on(ops_.queue()).divide_rows(square_.values().rows(kept), y);
  ops_.gemm(Op::none, Op::none, T{1}, second, y, T{0}, b.top(k));
  if (qr_ && wide) {
    ops_.fill(Part::all, T{0}, T{0}, b.rows_from(k));
    qr_->apply({b}, k);
  }

  // The quotient of the factors may be out of range, but only if both steps go the same way.
  const auto [x, residual] = b.split_rows(job_.cols);
  const bool opposed = (a_factor_ > 1) == (b_factor > 1);
  scale_matrix(ops_, opposed ? a_factor_ / b_factor : a_factor_, x);
  if (!opposed) scale_matrix(ops_, 1 / b_factor, x);
  if (!residual.empty()) scale_matrix(ops_, 1 / b_factor, residual);
  return kept.size();
}

#define TEPHRA_INSTANTIATE(T) template class GeneralSvd<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
