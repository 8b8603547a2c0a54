// The arguments of the batched entry points, from C's types to checked batches.
#pragma once

#include <optional>

#include "api/arguments.hpp"
#include "api/precisions.hpp"
#include "kernels/batched_blas.hpp"

namespace tephra::api::batch {

static_assert(std::same_as<BatchInt, magma_int_t>);

// What a caller passes for one operand.
struct Members {
  const void* address;  // of the list, or of the first member
  std::optional<Index> ld;
  std::optional<Index> stride;
};

inline Members listed(const void* list, std::optional<Index> ld = {}) { return {list, ld, {}}; }
inline Members strided(const void* first, std::optional<Index> ld, Index stride) {
  return {first, ld, stride};
}

struct BatchNames {
  const char* list;
  const char* first;
  const char* ld;
  const char* stride;
};

inline constexpr BatchNames kA{"dA_array", "dA", "ldda", "strideA"};
inline constexpr BatchNames kB{"dB_array", "dB", "lddb", "strideB"};
inline constexpr BatchNames kC{"dC_array", "dC", "lddc", "strideC"};
inline constexpr BatchNames kX{"dx_array", "dx", "incx", ""};
inline constexpr BatchNames kY{"dy_array", "dy", "incy", ""};
inline constexpr BatchNames kInverse{"dinvA_array", "dinvA", "lddia", "strideinvA"};
inline constexpr BatchNames kPivots{"dipiv_array", "dipiv", "", "stride_ipiv"};
inline constexpr BatchNames kTau{"dtau_array", "dtau", "", "stride_tau"};

class BatchArguments : public Arguments {
 public:
  explicit BatchArguments(Index count) : count_(count) {}

  // Members that are written, which a T that is not const says, may not overlap.
  template <class T>
  Batch<T> members(const BatchNames& names, Members given, Index rows, Index cols = 1) {
    const bool is_used = rows > 0 && cols > 0 && count_ > 0;
    const Index least = std::max<Index>(rows, 1);
    if (!given.stride) {
      T* const* const list = array<T* const>({names.list}, given.address, is_used);
      return Batch<T>::listed(list, rows, cols, given.ld ? size(names.ld, *given.ld, least) : least,
                              count_);
    }
    T* const first = array<T>({names.first}, given.address, is_used);
    const Index ld = given.ld ? size(names.ld, *given.ld, least) : least;
    const Index step = *given.stride;
    const bool may_overlap = std::is_const_v<T> || !is_used || count_ == 1 || step < 0;
    const bool is_apart = may_overlap || (step >= rows && step <= (ld - rows) / (count_ - 1));
    length(names.stride, step, is_apart ? 0 : ld * (cols - 1) + rows);
    return Batch<T>::strided(first, step, rows, cols, ld, count_);
  }

  template <class T>
  VectorBatch<T> vectors(const BatchNames& names, Members list, Index entries, Index increment,
                         bool is_used) {
    const auto rows = members<T>(names, list, 1, is_used ? entries : 0);
    require_short_way_back(names.list, VectorView<T>{nullptr, rows.cols(),
                                                     stride(names.ld, increment, Stride::nonzero)});
    return {rows.list(), count_, entries, increment};
  }

  void info(BatchInt* values) { array<BatchInt>({"info_array"}, values, count_ > 0); }

  // The count comes just before the queue.
  Queue& count_and_queue(magma_queue_t handle) {
    size("batchCount", count_);
    return queue(handle);
  }

 private:
  Index count_;
};

}  // namespace tephra::api::batch
