// Some rows of 16 eigenvectors in a warp's registers, and the reflectors of bulge chasing on them.
// The window holds the transpose, laid out as double_mma leaves its result. Such a result is also a
// valid left operand, with its columns in another order, so no product needs a shuffle.
#pragma once

#include "core/eigen_limits.hpp"
#include "magmablas/device/reduce.cuh"
#include "magmablas/device/warp_tile.cuh"

namespace tephra::magmablas {

inline constexpr int kWindowCols = 16;
inline constexpr int kGroup = ChaseTiles::kGroup;

template <class N>
struct alignas(sizeof(N) == 4 ? 8 : 16) Pair {
  N first;
  N second;
};

// One of the ChaseTiles in shared memory. Zeros lie between the vectors, so that it reads as a
// matrix in which vector j starts at row j.
template <class N>
struct alignas(16) SharedReflectors {
  static constexpr int kLd = 44;  // with which neither product has a bank conflict

  TEPHRA_DEVICE N& v(int row, int j) { return vectors[kGroup + j * kLd + row]; }
  TEPHRA_DEVICE N t(int row, int j) const { return triangles[j * kGroup + row]; }

  N vectors[2 * kGroup + kBand * (kLd + 1)];
  N triangles[kBand * kGroup];
};

// Chunks of kBand rows. Tensor cores take single precision as double.
template <class N, int Chunks, bool Mma>
class ChaseWindow {
 public:
  static constexpr int kChunkTiles = kBand / kGroup;

  // Moves down by a chunk, which starts as zeros.
  TEPHRA_DEVICE void slide() {
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) {
#pragma unroll
      for (int i = 0; i < 4; ++i)
        z_[tile][i] = tile + kChunkTiles < kTiles ? z_[(tile + kChunkTiles) % kTiles][i] : Wide{};
    }
  }

  // A thread has two neighbouring rows of each tile of 8, in two columns that lie 8 apart.
  TEPHRA_DEVICE void set_bottom(int tile, int col, Pair<N> pair) {
    z_[kTiles - kChunkTiles + tile][2 * col] = convert<Wide>(pair.first);
    z_[kTiles - kChunkTiles + tile][2 * col + 1] = convert<Wide>(pair.second);
  }

  TEPHRA_DEVICE Pair<N> top(int tile, int col) const {
    return {convert<N>(z_[tile][2 * col]), convert<N>(z_[tile][2 * col + 1])};
  }

  // The reflectors start in this chunk, which must be known at compile time.
  TEPHRA_DEVICE void reflect(int chunk, SharedReflectors<N>& reflectors) {
#pragma unroll
    for (int group = kChunkTiles - 1; group >= 0; --group) {
      Wide(*const z)[4] = z_ + chunk * kChunkTiles + group;
      if constexpr (Mma) {
        reflect_at_once(z, reflectors, group * kGroup);
      } else {
        reflect_in_turn(z, reflectors, group * kGroup);
      }
    }
  }

 private:
  using Wide = std::conditional_t<Mma, DoubleOf<N>, N>;

  static constexpr int kTiles = Chunks * kChunkTiles;
  static constexpr int kReach = kChunkTiles + 1;  // the tiles that a group of reflectors touches

  TEPHRA_DEVICE static void add_product(Wide (&sum)[4], const Wide (&left)[4], N upper, N lower) {
    mma(sum[0], sum[1], sum[2], sum[3], {left[0], left[2], left[1], left[3]},
        {convert<Wide>(upper), convert<Wide>(lower)});
  }

  // Z <- Z - V T V' Z. The rows of V' Z come in the order `spread`, for the banks' sake, and T puts
  // them in the order that the last product wants.
  TEPHRA_DEVICE static void reflect_at_once(Wide (*z)[4], SharedReflectors<N>& tile, int first) {
    const int g = lane_index() / 4;
    const int t = lane_index() % 4;
    const auto spread = [&](int j) { return first + (j & 4) + j % 2 * 2 + j / 2 % 2; };
    Wide products[4] = {};
#pragma unroll
    for (int i = 0; i < kReach; ++i) {
      const auto v =
          reinterpret_cast<const Pair<N>&>(tile.v(first + i * kGroup + 2 * t, spread(g)));
      add_product(products, z[i], conjugated(v.first), conjugated(v.second));
    }
    const int row = g / 2 + g % 2 * 4;
    Wide weights[4] = {};
    add_product(weights, products, -tile.t(row, spread(2 * t)), -tile.t(row, spread(2 * t + 1)));
#pragma unroll
    for (int i = 0; i < kReach; ++i) {
      const int at = first + i * kGroup + g;
      add_product(z[i], weights, tile.v(at, first + t), tile.v(at, first + t + 4));
    }
  }

  TEPHRA_DEVICE static void reflect_in_turn(N (*z)[4], SharedReflectors<N>& tile, int first) {
    const int top = first + lane_index() % 4 * 2;
#pragma unroll 1
    for (int j = first + kGroup - 1; j >= first; --j) {
      Pair<N> v[kReach];
#pragma unroll
      for (int i = 0; i < kReach; ++i)
        v[i] = reinterpret_cast<const Pair<N>&>(tile.v(top + i * kGroup, j));
#pragma unroll
      for (int col = 0; col < 4; col += 2) {
        N product{};
#pragma unroll
        for (int i = 0; i < kReach; ++i) {
          product = multiply_add(conjugated(v[i].first), z[i][col], product);
          product = multiply_add(conjugated(v[i].second), z[i][col + 1], product);
        }
        product = -tile.t(j - first, j) * warp_reduce(product, Sum{}, 4);
#pragma unroll
        for (int i = 0; i < kReach; ++i) {
          z[i][col] = multiply_add(v[i].first, product, z[i][col]);
          z[i][col + 1] = multiply_add(v[i].second, product, z[i][col + 1]);
        }
      }
    }
  }

  Wide z_[kTiles][4] = {};
};

}  // namespace tephra::magmablas
