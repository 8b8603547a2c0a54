// The operands of A = U S V' in economy size, for each member of a batch.
#pragma once

#include "core/batch.hpp"
#include "core/eigen_limits.hpp"
#include "core/scalar.hpp"

namespace tephra {

template <Scalar T>
struct BatchedSvd {
  BatchedSvd members(Range range) const {
    return {a.members(range), values.members(range), u.members(range), v.members(range),
            info + range.begin};
  }

  Batch<const T> a;
  Batch<Real<T>> values;
  Batch<T> u;  // these two are empty if they are not wanted
  Batch<T> v;
  BatchInt* info;
};

}  // namespace tephra
