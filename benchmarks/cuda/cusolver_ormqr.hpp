// C <- op(Q) C by cuSOLVER, with its workspace allocated beforehand. That workspace's size is an
// int, which 32768 reflectors overflow, so they are applied in groups, halved until it fits.
#pragma once

#include "cuda/vendor.hpp"

namespace tephra::bench {

template <Scalar T>
class CusolverOrmqr {
 public:
  CusolverOrmqr(Op op, DeviceView<const T> reflectors, const T* tau, DeviceView<T> c,
                Index largest_group)
      : op_(op), reflectors_(reflectors), tau_(tau), c_(c), group_size_(largest_group) {
    int size = 0;
    while (group_size_ > 1 && (call(query, 0, &size) != CUSOLVER_STATUS_SUCCESS || size < 0)) {
      group_size_ = ceil_div(group_size_, 2);
    }
    int largest = 0;
    for (Index group = 0; group < groups(); ++group) {
      CHECKED(call(query, group, &size));
      largest = std::max(largest, size);
    }
    scratch_ = DeviceArray<T>(largest);
  }

  Index groups() const { return ceil_div(reflectors_.cols(), group_size_); }

  void run(int* info) const {
    for (Index step = 0; step < groups(); ++step) {
      const Index group = op_ == Op::none ? groups() - 1 - step : step;
      CHECKED(call(ormqr, group, native(scratch_.data()), static_cast<int>(scratch_.size()), info));
    }
  }

 private:
  static constexpr auto ormqr = CUSOLVER_EITHER(T, ormqr, unmqr);
  static constexpr auto query = CUSOLVER_EITHER(T, ormqr_bufferSize, unmqr_bufferSize);

  cusolverStatus_t call(auto routine, Index group, auto... workspace) const {
    const Range columns = Range{0, reflectors_.cols()}.piece(group * group_size_, group_size_);
    const DeviceView<const T> v = reflectors_.block({columns.begin, reflectors_.rows()}, columns);
    const DeviceView<T> c = c_.rows_from(columns.begin);
    return routine(with_.solver, CUBLAS_SIDE_LEFT, operation<T>(op_), narrow(c.rows()),
                   narrow(c.cols()), narrow(v.cols()), native(v.data()), narrow(v.ld()),
                   native(tau_ + columns.begin), native(c.data()), narrow(c.ld()), workspace...);
  }

  Handles with_ = handles();
  Op op_;
  DeviceView<const T> reflectors_;
  const T* tau_;
  DeviceView<T> c_;
  Index group_size_;
  DeviceArray<T> scratch_{0};
};

}  // namespace tephra::bench
