// One rank's part of a call, which either the stand-in or ScaLAPACK itself can serve.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "core/options.hpp"
#include "standin/scalapack/scalapack.hpp"

namespace tephra::test {

enum class Routine { lu, qr, cholesky };

using scalapack::Descriptor;
using scalapack::Grid;
using scalapack::OwnGrid;

inline constexpr int kCrossover = 8;  // MAGMA_LAPACK_MIN_N, but for the last rank
inline constexpr int kLastRanksCrossover = 12;
inline constexpr int kRanks = 4;

int world_rank();

// Called after each tile that pXgemr2d has moved.
extern std::function<void(const void* from)> after_tile;

extern int scalapack_calls;

enum class Server { stand_in, scalapack };

void* find_routine(Server server, char precision, const char* stem);

struct Shape {
  Routine routine = Routine::lu;
  int m = 30;
  int n = 30;
  int row_block = 4;
  int col_block = 4;
  int ia = 1;
  int ja = 1;
  char uplo = 'L';
  int first_process = 0;  // counted round the rows, and round the columns
  int ld_multiple = 1;
};

// The submatrix has a border, and every array has room to spare.
template <Scalar T>
struct Problem {
  Problem(const Grid& on, const Shape& of) : grid(on), shape(of) {
    desc = {1,
            grid.context,
            shape.ia + shape.m + 1,
            shape.ja + shape.n + 2,
            shape.row_block,
            shape.col_block,
            shape.first_process % grid.rows,
            shape.first_process % grid.cols};
    desc.ld = narrow(round_up(grid.down(desc).count(desc.rows) + 1, shape.ld_multiple));
    a.assign(desc.ld * (grid.across(desc).count(desc.cols) + 1), T{77});
    std::mt19937 random(shape.m + 100 * shape.n);
    std::uniform_real_distribution<Real<T>> uniform(-1, 1);
    for (int j = 0; j < desc.cols; ++j) {
      for (int i = 0; i < desc.rows; ++i) {
        T entry = uniform(random);
        if constexpr (ComplexScalar<T>) entry.imag(uniform(random));
        const bool dominates = shape.routine == Routine::cholesky && i - shape.ia == j - shape.ja;
        set(i, j, dominates ? T(2 * shape.n) : entry);
      }
    }
    pivots.assign(desc.ld + shape.row_block, -7);
    tau.assign(desc.cols, T{77});
    work.resize(shape.col_block *
                (desc.rows + desc.cols + 3 * shape.row_block + 3 * shape.col_block));
    lwork = narrow(std::ssize(work));
  }

  void set(int i, int j, T value) {
    const Range row = grid.down(desc).local({i, i + 1});
    const Range col = grid.across(desc).local({j, j + 1});
    if (!row.empty() && !col.empty()) a[row.begin + col.begin * desc.ld] = value;
  }

  // Returns the problem as the call leaves it, with `a` at `storage` if that is given.
  Problem served_by(Server server, T* storage = nullptr) const {
    Problem p = *this;
    T* const data = storage != nullptr ? storage : p.a.data();
    const auto call = [&]<class... Arguments>(const char* stem, Arguments... arguments) {
      reinterpret_cast<void (*)(Arguments...)>(find_routine(server, precision_letter<T>, stem))(
          arguments...);
    };
    const int earlier_calls = scalapack_calls;
    const auto others = std::exchange(after_tile, {});
    after_tile = [&](const void* from) {
      ++p.tiles;
      if (others) others(from);
    };
    const auto& [routine, m, n, row_block, col_block, ia, ja, uplo, first_process, ld_multiple] =
        shape;
    if (routine == Routine::lu) {
      call("getrf", &m, &n, data, &ia, &ja, &desc, p.pivots.data(), &p.info);
    } else if (routine == Routine::cholesky) {
      call("potrf", &uplo, &n, data, &ia, &ja, &desc, &p.info, sizeof(uplo));
    } else {
      call("geqrf", &m, &n, data, &ia, &ja, &desc, p.tau.data(), p.work.data(), &lwork, &p.info);
    }
    after_tile = others;
    p.by_tephra = scalapack_calls == earlier_calls;
    return p;
  }

  Grid grid;
  Shape shape;
  Descriptor desc;
  std::vector<T> a;
  std::vector<int> pivots;
  std::vector<T> tau;
  std::vector<T> work;
  int lwork = 0;
  int info = 999;
  int tiles = 0;
  bool by_tephra = false;
};

// Zeros, of which only the pages that are used take memory.
template <class T>
auto sparse_array(Index size) {
  const std::size_t bytes = sizeof(T) * size;
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return std::shared_ptr<T>(static_cast<T*>(pages), [bytes](T* data) { munmap(data, bytes); });
}

// What ScaLAPACK leaves as it was must be exactly so.
template <Scalar T>
void expect_alike(const Problem<T>& before, const Problem<T>& ours, const Problem<T>& theirs) {
  const auto differences = [&](std::vector<T> Problem<T>::*array) {
    const double tolerance =
        100.0 * (before.shape.m + before.shape.n) * std::numeric_limits<Real<T>>::epsilon();
    int count = 0;
    for (std::size_t i = 0; i < (before.*array).size(); ++i) {
      const T expected = (theirs.*array)[i];
      const double allowed = expected == (before.*array)[i] ? 0 : tolerance;
      count += std::abs((ours.*array)[i] - expected) <= allowed ? 0 : 1;
    }
    return count;
  };
  EXPECT_EQ(ours.info, theirs.info);
  EXPECT_EQ(differences(&Problem<T>::a), 0);
  EXPECT_EQ(differences(&Problem<T>::tau), 0);
  // ScaLAPACK takes the rest of the array for scratch.
  const Index end = before.shape.ia - 1 + std::min(before.shape.m, before.shape.n);
  const Index pivots = before.grid.down(before.desc).count(end);
  EXPECT_TRUE(std::equal(&ours.pivots[0], &ours.pivots[pivots], theirs.pivots.begin()));
  EXPECT_EQ(ours.work[0], theirs.work[0]);
}

// Returns the stand-in's result.
template <Scalar T>
Problem<T> expect_as_scalapack(const Problem<T>& problem) {
  Problem<T> ours = problem.served_by(Server::stand_in);
  expect_alike(problem, ours, problem.served_by(Server::scalapack));
  return ours;
}

inline const std::array kEveryForm{Shape{.routine = Routine::lu}, Shape{.routine = Routine::qr},
                                   Shape{.routine = Routine::cholesky},
                                   Shape{.routine = Routine::cholesky, .uplo = 'u'}};

}  // namespace tephra::test
