// Inverses, by LAPACK's methods in recursive form, so that |I - inv(A) A| is as small as LAPACK's.
#include "solve/diagonal.hpp"
#include "solve/reordering.hpp"
#include "solve/solve.hpp"

namespace tephra {
namespace {

// The strict part of a triangle is the whole triangle of a smaller block.
template <class T>
DeviceView<T> off_diagonal(Uplo uplo, DeviceView<T> a) {
  return uplo == Uplo::lower ? a.rows_from(1) : a.cols_from(1);
}

template <Scalar T>
class Triangles {
 public:
  Triangles(Context& context, Uplo uplo, Index nb)
      : ops_(context.panel_queue()), uplo_(uplo), nb_(nb) {}

  void lay_out(Arena& arena, Index order) {
    leaf_ = arena.device<T>(std::min(nb_, order), std::min(nb_, order));
    check_ = {arena, order};
  }

  Index invert_unless_singular(Diag diag, DeviceView<T> a) {
    const Index info = diag == Diag::unit ? 0 : check_.first_zero_in(ops_, a);
    if (info == 0) invert(diag, a);
    return info;
  }

  // U U' or L' L.
  void square(DeviceView<T> a) {
    const Op inner = lower() ? Op::adjoint : Op::none;
    if (a.rows() <= nb_) {
      const auto full = leaf_.block(0, 0, a.rows(), a.cols());
      ops_.fill(Part::all, T{0}, T{0}, full);
      ops_.copy(part_of(uplo_), a, full);
      return ops_.herk(uplo_, inner, 1, full, 0, a);
    }
    const auto [a11, coupling, a22] = split(a);
    square(a11);
    ops_.herk(uplo_, inner, 1, coupling, 1, a11);
    ops_.trmm(lower() ? Side::left : Side::right, uplo_, Op::adjoint, Diag::non_unit, T{1}, a22,
              coupling);
    square(a22);
  }

 private:
  bool lower() const { return uplo_ == Uplo::lower; }

  std::array<DeviceView<T>, 3> split(DeviceView<T> a) const {
    const auto [first, second] = Range{0, a.rows()}.halves(nb_);
    return {a.block(first, first), lower() ? a.block(second, first) : a.block(first, second),
            a.block(second, second)};
  }

  // X12 = -X11 U12 inv(U22), or X21 = -X22 L21 inv(L11): a product with the inverse on the left,
  // and a solve with the original on the right.
  void invert(Diag diag, DeviceView<T> a) {
    if (a.rows() <= nb_) return invert_leaf(diag, a);
    const auto [a11, coupling, a22] = split(a);
    const auto [left, right] = lower() ? std::pair(a22, a11) : std::pair(a11, a22);
    invert(diag, left);
    ops_.trmm(Side::left, uplo_, Op::none, diag, T{-1}, left, coupling);
    ops_.trsm(Side::right, uplo_, Op::none, diag, right, coupling);
    invert(diag, right);
  }

  void invert_leaf(Diag diag, DeviceView<T> a) {
    const auto x = leaf_.block(0, 0, a.rows(), a.cols());
    ops_.fill(Part::all, T{0}, T{1}, x);
    ops_.trsm(Side::right, uplo_, Op::none, diag, a, x);
    if (diag == Diag::non_unit) return ops_.copy(part_of(uplo_), x, a);
    ops_.copy(part_of(uplo_), off_diagonal(uplo_, x), off_diagonal(uplo_, a));
  }

  Ops<T> ops_;
  Uplo uplo_;
  Index nb_;
  DeviceView<T> leaf_;
  DiagonalCheck<T> check_;
};

template <Scalar T>
Triangles<T> triangles_for(Team& team, Index nb, Uplo uplo, DeviceView<T> a) {
  Triangles<T> triangles(team[0], uplo, nb);
  team[0].workspace([&](Arena& arena) { triangles.lay_out(arena, a.rows()); }, Purpose::solve);
  return triangles;
}

}  // namespace

template <Scalar T>
Index Inverse<T>::trtri(Team& team, Index nb, Uplo uplo, Diag diag, DeviceView<T> a) {
  return triangles_for(team, nb, uplo, a).invert_unless_singular(diag, a);
}

template <Scalar T>
void Inverse<T>::lauum(Team& team, Index nb, Uplo uplo, DeviceView<T> a) {
  triangles_for(team, nb, uplo, a).square(a);
}

template <Scalar T>
Index Inverse<T>::potri(Team& team, Index nb, Uplo uplo, DeviceView<T> a) {
  Triangles<T> triangles = triangles_for(team, nb, uplo, a);
  const Index info = triangles.invert_unless_singular(Diag::non_unit, a);
  if (info == 0) triangles.square(a);
  return info;
}

// Solves X L = inv(U) from the last columns back, moving each block of L out of the way first.
template <Scalar T>
Index Inverse<T>::getri(Team& team, Index nb, DeviceView<T> a, HostView<const int> pivots,
                        DeviceView<T> work) {
  const Index n = a.rows();
  Triangles<T> upper(team[0], Uplo::upper, nb);
  Reordering<T> columns;
  team[0].workspace(
      [&](Arena& arena) {
        upper.lay_out(arena, n);
        columns = {arena, Side::right, n, n, nb};
      },
      Purpose::solve);
  if (const Index info = upper.invert_unless_singular(Diag::non_unit, a)) return info;

  Ops<T> ops(team[0].panel_queue());
  for (Index first = round_up(n, work.cols()) - work.cols(); first >= 0; first -= work.cols()) {
    const Range cols = Range{0, n}.piece(first, work.cols());
    const auto in_a = a.block({first, n}, cols);
    const auto l = work.block(0, 0, in_a.rows(), in_a.cols());
    ops.copy(Part::lower, in_a, l);
    ops.fill(Part::lower, T{0}, T{0}, off_diagonal(Uplo::lower, in_a));
    const auto [l11, l21] = l.split_rows(cols.size());
    if (!l21.empty()) {
      ops.gemm(Op::none, Op::none, T{-1}, a.cols_from(cols.end), l21, T{1}, a.cols(cols));
    }
    ops.trsm(Side::right, Uplo::lower, Op::none, Diag::unit, l11, a.cols(cols));
  }
  columns.apply(ops, pivots, true, a);
  return 0;
}

#define TEPHRA_INSTANTIATE(T) template struct Inverse<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
