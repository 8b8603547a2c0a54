// Loops over the members of a batch, and searches within one.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "backend/host/host_queue.hpp"
#include "core/batch.hpp"
#include "core/options.hpp"

namespace tephra::host {

// Calls work(member, its result) in the queue's order, for those that are not empty.
template <class Results, class Work>
void for_each_member(HostQueue& queue, Results results, Work work) {
  queue.submit([results, work] {
    for (Index member = 0; member < results.count(); ++member) {
      const auto result = in_host(results[member]);
      if (!result.empty() && !results.has_failed(member)) work(member, result);
    }
  });
}

template <class T>
void swap_lines_of(HostView<T> a, Side side, Index one, Index other) {
  const bool rows = side == Side::left;
  if (other < 0 || other >= (rows ? a.rows() : a.cols())) return;
  for (Index i = 0; i < (rows ? a.cols() : a.rows()); ++i) {
    rows ? std::swap(a(one, i), a(other, i)) : std::swap(a(i, one), a(i, other));
  }
}

template <Scalar T>
bool is_nan(T x) {
  return std::isnan(std::real(x)) || std::isnan(std::imag(x));
}

// The first of the leading min(m, n) columns that has failed, from 1; or 0.
template <class T, class Test>
int first_column(HostView<T> a, Test has_failed) {
  for (int j = 0; j < std::min(a.rows(), a.cols()); ++j) {
    if (has_failed(std::span(&a(0, j), a.rows()), j)) return j + 1;
  }
  return 0;
}

inline constexpr auto kBadDiagonal = [](auto column, int j) {
  return std::abs(column[j]) == 0 || is_nan(column[j]);
};

}  // namespace tephra::host
