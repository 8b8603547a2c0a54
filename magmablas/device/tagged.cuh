// A value that one block leaves in global memory for others that are running beside it.
#pragma once

#include "magmablas/device/exchange_intrinsics.cuh"
#include "magmablas/device/number.cuh"

namespace tephra::magmablas {

template <class Value>
class Tagged {
 public:
  TEPHRA_DEVICE void store(Value value, unsigned tag) {
    std::uint64_t data[kWords] = {};
    memcpy(data, &value, sizeof(Value));
#pragma unroll
    for (int i = 0; i < kWords; ++i) store_tagged(&words_[i], data[i], tag);
  }

  // Returns whether `value` is what was stored with `tag`.
  TEPHRA_DEVICE bool load(Value& value, unsigned tag) const {
    std::uint64_t data[kWords];
    bool arrived = true;
#pragma unroll
    for (int i = 0; i < kWords; ++i) arrived &= load_tagged(&words_[i], tag, data[i]);
    memcpy(&value, data, sizeof(Value));
    return arrived;
  }

 private:
  static constexpr int kWords = (sizeof(Value) + 7) / 8;

  TaggedWords words_[kWords];
};

}  // namespace tephra::magmablas
