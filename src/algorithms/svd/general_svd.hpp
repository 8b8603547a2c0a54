// The SVD of a matrix of any shape, and least squares by it. A tall matrix is factored as Q R, and
// so is the adjoint of a wide one. That leaves the SVD of the square R.
#pragma once

#include "algorithms/svd/in_place_qr.hpp"
#include "algorithms/svd/square_svd.hpp"

namespace tephra {

struct SvdJob {
  Index rows;  // of A, which is not empty
  Index cols;
  Index u_cols = 0;  // these two are 0, the shorter side of A, or its own
  Index vt_rows = 0;
  bool long_vectors_overwrite_a = false;  // VT if A is wide, and otherwise U
  Index rhs = 0;                          // the columns of B, for `solve` in place of form_vectors

  Index order() const { return std::min(rows, cols); }
  Index length() const { return std::max(rows, cols); }
  bool is_wide() const { return rows < cols; }
};

// Its device and queues are as for SquareSvd. `factor` comes first, and one use of it may follow.
template <Scalar T>
class GeneralSvd {
 public:
  using R = Real<T>;

  GeneralSvd(DeviceGroup& group, Arenas& arenas, const Resources& resources, const SvdJob& job);

  // Throws not_finite, with nothing written, if A or the right-hand sides B have a NaN or an
  // infinity. Otherwise it takes A's memory over. Returns the info of SquareSvd.
  Index factor(DeviceView<T> a, DeviceView<T> b = {});

  void copy_values(HostView<R> values) const;

  // Either may be the leading part of A.
  void form_vectors(DeviceView<T> u, DeviceView<T> vt);

  // B is as for gelsd. Returns the rank: the number of values above `rcond` times the largest.
  Index solve(R rcond, DeviceView<T> b);

 private:
  void form_long_vectors(DeviceView<T> z);

  Blas<T>& ops_;
  SvdJob job_;
  R a_factor_ = 1;
  R b_largest_ = 0;
  SquareSvd<T> square_;
  std::optional<InPlaceQr<T>> qr_;

  // These take turns in the same memory, each beside the work of square_ or qr_ that needs it.
  DeviceView<R> norm_work_;
  DeviceView<T> triangle_;
  DeviceView<T> product_;
};

}  // namespace tephra
