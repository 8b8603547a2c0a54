// Values that one block leaves in global memory for others that are running beside it.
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

inline constexpr int kUnwrittenByte = 0xff;

// Half the size of a Tagged value, for memory that starts as kUnwrittenByte. The value must be
// floating-point numbers, among which those bytes are a NaN like any other.
template <class Value>
class alignas(sizeof(Value) < 16 ? 8 : 16) WriteOnce {
 public:
  TEPHRA_DEVICE void store(Value value) {
    std::uint64_t data[kWords];
    memcpy(data, &value, sizeof(Value));
#pragma unroll
    for (std::uint64_t& word : data) word = min(word, kUnwritten - 1);
    if constexpr (kWords == 1) store_relaxed(words_, data[0]);
#pragma unroll
    for (int i = 0; i + 1 < kWords; i += 2) store_relaxed(words_ + i, data[i], data[i + 1]);
  }

  // Returns whether `value` has been stored.
  TEPHRA_DEVICE bool load(Value& value) const {
    std::uint64_t data[kWords];
    if constexpr (kWords == 1) load_relaxed(words_, data[0]);
#pragma unroll
    for (int i = 0; i + 1 < kWords; i += 2) load_relaxed(words_ + i, data[i], data[i + 1]);
    memcpy(&value, data, sizeof(Value));
    bool arrived = true;
#pragma unroll
    for (const std::uint64_t word : data) arrived &= word != kUnwritten;
    return arrived;
  }

 private:
  static constexpr int kWords = sizeof(Value) / 8;
  static constexpr std::uint64_t kUnwritten = ~std::uint64_t{0};

  std::uint64_t words_[kWords];
};

}  // namespace tephra::magmablas
