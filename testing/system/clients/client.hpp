// What the programs for batches of varying size share. It uses only the public interface.
#pragma once

#include <magma_v2.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace client {

using Ints = std::vector<magma_int_t>;

inline void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "%s failed. %s\n", what, magma_last_error());
  std::_Exit(EXIT_FAILURE);
}

// The library, a queue, and device memory that lives as long as they do.
class Session {
 public:
  Session() {
    require(magma_init() == MAGMA_SUCCESS, "magma_init");
    magma_queue_create(0, &queue);
    magma_hold_errors();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    magma_queue_sync(queue);
    for (void* memory : memory_) magma_free(memory);
    require(magma_release_errors() == MAGMA_SUCCESS, "a call");
    magma_queue_destroy(queue);
    magma_finalize();
  }

  template <class Entry>
  Entry* upload(const std::vector<Entry>& entries) {
    if (entries.empty()) return nullptr;
    void*& memory = memory_.emplace_back();
    require(magma_malloc(&memory, entries.size() * sizeof(Entry)) == MAGMA_SUCCESS, "magma_malloc");
    magma_setvector(static_cast<magma_int_t>(entries.size()), sizeof(Entry),
                    static_cast<const void*>(entries.data()), 1, memory, 1, queue);
    return static_cast<Entry*>(memory);
  }

  template <class Entry>
  std::vector<Entry> download(const Entry* from, magma_int_t count) {
    std::vector<Entry> entries(count);
    magma_getvector(count, sizeof(Entry), from, 1, entries.data(), 1, queue);
    return entries;
  }

  magma_queue_t queue = nullptr;

 private:
  std::vector<void*> memory_;
};

struct Matrix {
  Matrix(magma_int_t rows, magma_int_t cols)
      : rows(rows), cols(cols), entries(static_cast<std::size_t>(rows) * cols) {}

  // Entries in [-1, 1], with `shift` added on the diagonal.
  static Matrix sample(magma_int_t rows, magma_int_t cols, double seed, double shift = 0) {
    Matrix a(rows, cols);
    for (double& entry : a.entries) entry = std::sin(seed += 1 + std::fmod(seed * 0.618, 5));
    for (magma_int_t i = 0; i < std::min(rows, cols); ++i) a(i, i) += shift;
    return a;
  }

  double& operator()(magma_int_t i, magma_int_t j) { return entries[i + j * rows]; }
  double operator()(magma_int_t i, magma_int_t j) const { return entries[i + j * rows]; }

  magma_int_t rows;
  magma_int_t cols;
  std::vector<double> entries;
};

// C + alpha A B, or with `transposes` C + alpha A B'.
inline Matrix add_product(Matrix c, double alpha, const Matrix& a, const Matrix& b,
                          bool transposes = false) {
  for (magma_int_t j = 0; j < c.cols; ++j) {
    for (magma_int_t k = 0; k < a.cols; ++k) {
      const double factor = alpha * (transposes ? b(j, k) : b(k, j));
      for (magma_int_t i = 0; i < c.rows; ++i) c(i, j) += a(i, k) * factor;
    }
  }
  return c;
}

inline bool is_near(const Matrix& a, const Matrix& b) {
  return std::equal(a.entries.begin(), a.entries.end(), b.entries.begin(), b.entries.end(),
                    [](double x, double y) { return std::abs(x - y) < 1e-10; });
}

inline Matrix upper_triangle(Matrix a) {
  for (magma_int_t j = 0; j < a.cols; ++j) {
    for (magma_int_t i = j + 1; i < a.rows; ++i) a(i, j) = 0;
  }
  return a;
}

// Matrices on the device, with their list and leading dimensions.
class Batch {
 public:
  Batch(Session& session, const Ints& rows, const Ints& cols, double seed, double shift = 0)
      : session_(session) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      given.push_back(
          Matrix::sample(rows[i], cols[i], seed + 100.0 * static_cast<double>(i), shift));
    }
    upload();
  }

  // After a change to `given`.
  void upload() {
    Ints lds;
    members_.clear();
    for (const Matrix& a : given) {
      members_.push_back(session_.upload(a.entries));
      lds.push_back(std::max<magma_int_t>(a.rows, 1));
    }
    list = session_.upload(members_);
    ld = session_.upload(lds);
  }

  Matrix result(std::size_t member) const {
    Matrix a = given[member];
    a.entries = session_.download(members_[member], a.rows * a.cols);
    return a;
  }

  std::vector<Matrix> given;
  double** list = nullptr;
  magma_int_t* ld = nullptr;

 private:
  Session& session_;
  std::vector<double*> members_;
};

}  // namespace client
