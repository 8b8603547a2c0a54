#include "algorithms/svd/general_svd.hpp"

#include "algorithms/qr/qr.hpp"
#include "algorithms/svd/scaling.hpp"
#include "runtime/write_record.hpp"

namespace tephra {
namespace {

// Two blocks of reflectors of this width, and a strip of kRowStrips, fit in one copy of A.
Index widest_block(const SvdJob& job) { return std::max<Index>(job.order() / 4 / 32 * 32, 32); }
constexpr Index kRowStrips = 4;

template <Scalar T>
Plan qr_plan(const Resources& resources, const SvdJob& job) {
  Plan plan =
      Job<T>(kQrTuning, resources, {Part::all, job.length(), job.order()}, Space::device).plan();
  // Where the matrix is nearly square, the later phases need more room than wider panels do.
  const bool is_long = job.length() > 2 * job.order();
  plan.blocking = plan.blocking.narrowed((is_long ? 1 : 2) * widest_block(job));
  return plan;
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
    : context_(group[0]),
      ops_(Blas<T>::on(context_.panel_queue())),
      job_(job),
      plan_(qr_plan<T>(resources, job)),
      tau_(job.rows == job.cols ? 0 : job.order()),
      norm_work_(arenas[0].device<R>(std::min(job.length(), kNormWork))),
      tall_(arenas[0].device<T>(job.is_wide() ? job.cols : 0, job.rows)),
      square_(context_, arenas[0], resources.overrides, job.order(),
              {wanted_vectors(job).q > 0, wanted_vectors(job).p > 0}) {
  Arena& arena = arenas[0];
  const Index k = job.order();
  const Index lines = wanted_vectors(job).q;
  if (!tau_.empty()) {
    const Arena::Scope phase(arena);
    qr_ = make_qr<T>(group, plan_, {tau_.data(), k});
    qr_->lay_out(arenas);
  }
  {
    const Arena::Scope phase(arena);
    if (qr_) triangle_ = arena.device<T>(k, k);
    square_.lay_out_work(group, arenas, resources.overrides);
  }
  if (qr_ && lines > 0) {
    const Side side = job.is_wide() && job.rhs == 0 ? Side::right : Side::left;
    q_ = {arena, resources.overrides, side, job.length(), k, lines, widest_block(job)};
  }
  if (job.rhs > 0) product_ = arena.device<T>(k, job.rhs);
  if (job.u_overwrites_a && job.rows > k)
    product_ = arena.device<T>(ceil_div(job.rows, kRowStrips), k);
}

template <Scalar T>
Index GeneralSvd<T>::factor(DeviceView<T> a, DeviceView<T> b) {
  a_factor_ = range_factor(checked_largest(ops_, "A", a, norm_work_));
  b_largest_ = checked_largest(ops_, "B", b, norm_work_);
  if (job_.is_wide()) {
    ops_.transpose(Op::adjoint, a, tall_);
  } else {
    tall_ = a;
  }
  scale_matrix(ops_, a_factor_, tall_);
  if (!qr_) return square_.run(tall_);
  qr_->run({plan_.layout, {tall_}});
  ops_.fill(Part::lower, T{0}, T{0}, triangle_);
  ops_.copy(Part::upper, tall_.top(job_.order()), triangle_);
  const Index info = square_.run(triangle_);
  if (wanted_vectors(job_).q > 0)
    q_.load(ops_.queue(), HostView<const T>(tau_.data(), job_.order()));
  return info;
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
    const bool in_place = qr_ && job_.u_overwrites_a;
    in_place ? overwrite_with_long_vectors() : form_long_vectors(u);
    ops_.transpose(Op::adjoint, square_.v(), vt);
  }
}

// Z <- Q diag(U, I), or for a wide A its adjoint.
template <Scalar T>
void GeneralSvd<T>::form_long_vectors(DeviceView<T> z) {
  if (z.empty()) return;
  const Range square{0, job_.order()};
  if (qr_) ops_.fill(Part::all, T{0}, T{1}, z);
  if (job_.is_wide()) {
    ops_.transpose(Op::adjoint, square_.u(), z.block(square, square));
  } else {
    ops_.copy(Part::all, square_.u(), z.block(square, square));
  }
  if (qr_) q_.apply(context_, job_.is_wide() ? Op::adjoint : Op::none, tall_, z);
}

// The same in the place of the reflectors: Q itself first, and then Q U by strips of rows.
template <Scalar T>
void GeneralSvd<T>::overwrite_with_long_vectors() {
  q_.generate(context_, tall_);
  const Range all{0, tall_.rows()};
  for (Index first = 0; first < all.end; first += product_.rows()) {
    const auto strip = tall_.rows(all.piece(first, product_.rows()));
    ops_.gemm(Op::none, Op::none, T{1}, strip, square_.u(), T{0}, product_.top(strip.rows()));
    ops_.copy(Part::all, product_.top(strip.rows()), strip);
  }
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
  if (qr_ && !wide) q_.apply(context_, Op::adjoint, tall_, b);
  ops_.gemm(Op::adjoint, Op::none, T{1}, first, b.top(k), T{0}, y);
  BidiagonalizationKernels<T>::on(ops_.queue()).divide_rows(square_.values().rows(kept), y);
  ops_.gemm(Op::none, Op::none, T{1}, second, y, T{0}, b.top(k));
  if (wide) {
    ops_.fill(Part::all, T{0}, T{0}, b.rows_from(k));
    q_.apply(context_, Op::none, tall_, b);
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
