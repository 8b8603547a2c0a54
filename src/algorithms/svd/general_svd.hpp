// The SVD of a matrix of any shape, and least squares by it. A tall matrix is factored as Q R, and
// so is the adjoint of a wide one. That leaves the SVD of the square R.
#pragma once

#include <vector>

#include "algorithms/svd/square_svd.hpp"
#include "schedule/factorization.hpp"

namespace tephra {

struct SvdJob {
  Index rows;  // of A, which is not empty
  Index cols;
  Index u_cols = 0;  // these two are 0, the shorter side of A, or its own
  Index vt_rows = 0;
  bool u_overwrites_a = false;
  Index rhs = 0;  // the columns of B, for `solve` in place of form_vectors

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
  void overwrite_with_long_vectors();

  Context& context_;
  Blas<T>& ops_;
  SvdJob job_;
  Plan plan_;
  std::vector<T> tau_;
  R a_factor_ = 1;
  R b_largest_ = 0;
  DeviceView<R> norm_work_;
  DeviceView<T> tall_;  // A or a copy of its adjoint, and then their QR
  SquareSvd<T> square_;

  // These take turns in the same memory, with the work of square_ beside triangle_.
  std::unique_ptr<Factorization<T>> qr_;
  DeviceView<T> triangle_;
  Reflectors<T> q_;
  DeviceView<T> product_;  // beside q_
};

}  // namespace tephra
