// Single-precision numbers as pairs of halves, in the blocks that tensor cores read.
//
// A line is a row of op(A) or a column of op(B). In each block it has its own power of two, and an
// entry is scale * (high + low / 2048), to within one unit in its last place. A block in which some
// entry cannot be held that well keeps its entries as they are.
#pragma once

#include <cuda_fp16.h>

#include <array>

#include "magmablas/device/matrix.cuh"
#include "magmablas/device/reduce.cuh"

namespace tephra::magmablas {

struct alignas(1024) SplitBlock {
  static constexpr int kLines = 128;
  static constexpr int kDepth = 64;
  static constexpr int kChunk = 8;  // consecutive entries of a line
  static constexpr int kChunks = kDepth / kChunk;
  static constexpr int kThreads = 256;  // that pack or restore one
  static constexpr float kLowScale = 2048;

  // Where tensor cores expect a chunk, so that eight lines lie in different banks.
  TEPHRA_DEVICE static int place(int line, int chunk) {
    return line * kChunks + (chunk ^ line % 8);
  }

  // In a plain block, a chunk's first four entries lie in `high`, and its others in `low`.
  float4 high[kLines * kChunks];
  float4 low[kLines * kChunks];
  float scales[kLines];  // all zero in a plain block
};

using Chunk = std::array<float, SplitBlock::kChunk>;

TEPHRA_DEVICE Chunk load_plain(const SplitBlock& block, int place) {
  const float4 x = block.high[place];
  const float4 y = block.low[place];
  return {x.x, x.y, x.z, x.w, y.x, y.y, y.z, y.w};
}

TEPHRA_DEVICE void store_plain(const Chunk& x, SplitBlock& block, int place) {
  block.high[place] = {x[0], x[1], x[2], x[3]};
  block.low[place] = {x[4], x[5], x[6], x[7]};
}

TEPHRA_DEVICE void store_split(const Chunk& chunk, float scale, SplitBlock& block, int place) {
  const float inverse = 1 / scale;
  __half2_raw high[SplitBlock::kChunk / 2];
  __half2_raw low[SplitBlock::kChunk / 2];
#pragma unroll
  for (int pair = 0; pair < SplitBlock::kChunk / 2; ++pair) {
    const float x = chunk[2 * pair] * inverse;
    const float y = chunk[2 * pair + 1] * inverse;
    const __half2 leading = __floats2half2_rn(x, y);
    high[pair] = leading;
    low[pair] = __floats2half2_rn((x - __low2float(leading)) * SplitBlock::kLowScale,
                                  (y - __high2float(leading)) * SplitBlock::kLowScale);
  }
  float4 words[2];
  memcpy(&words[0], high, sizeof(float4));
  memcpy(&words[1], low, sizeof(float4));
  block.high[place] = words[0];
  block.low[place] = words[1];
}

// Turns a split block's entries into a plain one's. The scales stay.
TEPHRA_DEVICE void restore(SplitBlock& block, int thread) {
  for (int place = thread; place < SplitBlock::kLines * SplitBlock::kChunks;
       place += SplitBlock::kThreads) {
    const float4 words[2]{block.high[place], block.low[place]};
    __half_raw halves[2][SplitBlock::kChunk];
    memcpy(halves, words, sizeof(words));
    const float scale = block.scales[place / SplitBlock::kChunks];
    Chunk chunk;
#pragma unroll
    for (int k = 0; k < SplitBlock::kChunk; ++k) {
      chunk[k] =
          scale * (__half2float(halves[0][k]) + __half2float(halves[1][k]) / SplitBlock::kLowScale);
    }
    store_plain(chunk, block, place);
  }
}

// The power of two that brings a line's largest entry to [2^14, 2^15), or 0 if this chunk of it
// does not fit. The lanes that hold the line call it together.
TEPHRA_DEVICE float scale_of_line(const Chunk& chunk) {
  constexpr int kBias = 127;
  constexpr int kFraction = 23;
  constexpr int kRange = 27;  // of exponents within which the low half keeps all its bits
  // Beyond these, a partial sum times the scale could leave the range.
  constexpr int kLeast = kBias - 80;
  constexpr int kMost = kBias + 100;

  unsigned largest = 0;
  unsigned below_smallest = ~0U;  // zeros wrap round, and so do not count
#pragma unroll
  for (const float entry : chunk) {
    largest = max(largest, magnitude_word(entry));
    below_smallest = min(below_smallest, magnitude_word(entry) - 1);
  }
  largest = warp_max<SplitBlock::kChunks>(largest);
  if (largest == 0) return 1;
  const int exponent = static_cast<int>(largest >> kFraction);
  const bool fits = exponent >= kLeast && exponent <= kMost &&
                    static_cast<int>(below_smallest >> kFraction) >= exponent - kRange;
  return fits ? from_high_word<float>((exponent - 14) << kFraction) : 0;
}

// An operand of a real product. A complex entry takes two places in its line: (re, im) in B. In A
// it also takes two lines, (re, -im) and (im, re), which give the two parts of C.
template <class N>
struct SplitOperand {
  Strided<const N> lines;
  bool conjugate;
  bool doubles_lines;
  SplitBlock* blocks;  // those of the first 128 lines come first
};

using PackingTile = float[SplitBlock::kLines][SplitBlock::kDepth + 1];

template <class N>
TEPHRA_DEVICE void load_block(const SplitOperand<N>& operand, int line_block, int depth_block,
                              PackingTile& tile) {
  constexpr int kDepth = SplitBlock::kDepth * sizeof(float) / sizeof(N);
  constexpr int kLoads = SplitBlock::kLines * kDepth / SplitBlock::kThreads;
  const int lines = SplitBlock::kLines / (operand.doubles_lines ? 2 : 1);
  const int thread = static_cast<int>(threadIdx.x);

  // A warp reads consecutive addresses, and each thread walks along the other dimension.
  const bool across = operand.lines.columns_are_contiguous();
  const int line = across ? thread % lines : thread / kDepth;
  const int k = across ? thread / lines : thread % kDepth;
  const int line_step = across ? 0 : SplitBlock::kThreads / kDepth;
  const int k_step = across ? SplitBlock::kThreads / lines : 0;
  const int loads = lines * kDepth / SplitBlock::kThreads;

  const Index first_line = Index{line_block} * lines + line;
  const Index first_k = Index{depth_block} * kDepth + k;
  const Index inside = !operand.lines.contains(first_line, first_k) ? 0
                       : across ? ceil_div(operand.lines.cols - first_k, k_step)
                                : ceil_div(operand.lines.rows - first_line, line_step);
  N loaded[kLoads];
  load_line(loaded, &operand.lines(first_line, first_k),
            line_step * operand.lines.row_stride + k_step * operand.lines.col_stride,
            static_cast<int>(std::min<Index>(inside, loads)));

#pragma unroll
  for (int i = 0; i < kLoads; ++i) {
    const int row = line + i * line_step;
    const int col = k + i * k_step;
    if constexpr (kIsComplex<N>) {
      const N x = conj_if(operand.conjugate, loaded[i]);
      if (!operand.doubles_lines) {
        tile[row][2 * col] = x.re;
        tile[row][2 * col + 1] = x.im;
      } else if (i < loads) {
        tile[2 * row][2 * col] = tile[2 * row + 1][2 * col + 1] = x.re;
        tile[2 * row][2 * col + 1] = -x.im;
        tile[2 * row + 1][2 * col] = x.im;
      }
    } else {
      tile[row][col] = loaded[i];
    }
  }
}

// All kThreads threads call it.
TEPHRA_DEVICE void pack_block(const PackingTile& tile, SplitBlock& block) {
  constexpr int kLineStep = SplitBlock::kThreads / SplitBlock::kChunks;
  constexpr int kLines = SplitBlock::kLines / kLineStep;
  const int first_line = static_cast<int>(threadIdx.x) / SplitBlock::kChunks;
  const int part = static_cast<int>(threadIdx.x) % SplitBlock::kChunks;
  Chunk chunks[kLines];
  float scales[kLines];
  bool fits = true;
#pragma unroll
  for (int i = 0; i < kLines; ++i) {
    memcpy(&chunks[i], &tile[first_line + i * kLineStep][part * SplitBlock::kChunk], sizeof(Chunk));
    scales[i] = scale_of_line(chunks[i]);
    fits &= scales[i] != 0;
  }
  fits = __syncthreads_and(fits) != 0;
#pragma unroll
  for (int i = 0; i < kLines; ++i) {
    const int line = first_line + i * kLineStep;
    const int place = SplitBlock::place(line, part);
    fits ? store_split(chunks[i], scales[i], block, place) : store_plain(chunks[i], block, place);
    if (part == 0) block.scales[line] = fits ? scales[i] : 0;
  }
}

}  // namespace tephra::magmablas
