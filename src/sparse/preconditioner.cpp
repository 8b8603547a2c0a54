#include "sparse/preconditioner.hpp"

#include "algorithms/batched/batched.hpp"
#include "sparse/failures.hpp"

namespace tephra::sparse {
namespace {

template <Scalar T>
bool is_finite_entry(T x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

[[noreturn]] void refuse_pivot(Index row) {
  throw Error(kBadPreconditioner, "the preconditioner has a zero pivot in row ", row,
              "; reorder the matrix, or choose another preconditioner");
}

template <Scalar T>
void require_finite(const Csr<T>& a, Status status, const char* name) {
  const auto bad = std::ranges::find_if_not(a.values, is_finite_entry<T>);
  if (bad == a.values.end()) return;
  throw Error(status, name, " has a NaN or an infinity in row ",
              expand(a.offsets)[bad - a.values.begin()]);
}

template <Scalar T>
int diagonal_place(const Csr<T>& a, Index i) {
  const auto end = a.columns.begin() + a.offsets[i + 1];
  const auto found = std::lower_bound(a.columns.begin() + a.offsets[i], end, i);
  if (found == end || *found != i) refuse_pivot(i);
  return narrow(found - a.columns.begin());
}

template <Scalar T>
Csr<T> inverse_diagonal(const Csr<T>& a) {
  Csr<T> inverse{a.rows, a.rows};
  for (Index i = 0; i < a.rows; ++i) {
    const T pivot = a.values[diagonal_place(a, i)];
    if (pivot == T{}) refuse_pivot(i);
    inverse.append(i, T{1} / pivot);
    inverse.end_row();
  }
  return inverse;
}

// The last block is padded with the identity.
template <Scalar T>
Csr<T> inverse_blocks(Queue& queue, const Csr<T>& a, Index order) {
  const Index count = ceil_div(a.rows, order);
  const auto place = [order](Index i, Index j) { return j * order + i % order; };
  std::vector<T> blocks(count * order * order);
  for (Index i = a.rows; i < count * order; ++i) blocks[place(i, i)] = 1;
  for (Index i = 0; i < a.rows; ++i) {
    for (int at = a.offsets[i]; at < a.offsets[i + 1]; ++at) {
      if (a.columns[at] / order == i / order) blocks[place(i, a.columns[at])] = a.values[at];
    }
  }

  const Owned<T> factors = duplicate(queue, Space::device, blocks);
  const Owned<T> inverses = duplicate(queue, Space::device, blocks);
  const auto pivots = duplicate(queue, Space::device, std::vector<BatchInt>(count * order));
  const auto info = duplicate(queue, Space::device, std::vector<BatchInt>(count));
  const auto batch = [&]<class Entry>(const Owned<Entry>& first, Index cols) {
    return Batch<Entry>::strided(first.get(), order * cols, order, cols, order, count);
  };
  Batched<T> batched(queue, read_overrides());
  batched.getrf(batch(factors, order), batch(pivots, 1), info.get());
  batched.getri(batch(factors, order), batch(pivots, 1), batch(inverses, order), info.get());
  const std::vector<BatchInt> failures = fetch(queue, info.get(), count);
  copy_now(queue, inverses.get(), blocks.data(), std::ssize(blocks));

  Csr<T> inverse{a.rows, a.rows};
  for (Index i = 0; i < a.rows; ++i) {
    const Range block = Range{0, a.rows}.piece(i - i % order, order);
    if (failures[i / order] != 0) refuse_pivot(block.begin + failures[i / order] - 1);
    for (Index j = block.begin; j < block.end; ++j) inverse.append(j, blocks[place(i, j)]);
    inverse.end_row();
  }
  return inverse;
}

// Gaussian elimination by rows, which drops whatever falls outside the pattern of A.
template <Scalar T>
std::pair<Csr<T>, Csr<T>> incomplete_lu(const Csr<T>& a) {
  Csr<T> lower{a.rows, a.rows};
  Csr<T> upper{a.rows, a.rows};
  std::vector<T> row(a.rows);  // only the places of the current row's pattern mean anything
  for (Index i = 0; i < a.rows; ++i) {
    const int diagonal = diagonal_place(a, i);
    for (int at = a.offsets[i]; at < a.offsets[i + 1]; ++at) row[a.columns[at]] = a.values[at];
    for (int at = a.offsets[i]; at < diagonal; ++at) {
      const int k = a.columns[at];
      const T multiplier = row[k] / upper.values[upper.offsets[k]];
      lower.append(k, multiplier);
      for (int other = upper.offsets[k] + 1; other < upper.offsets[k + 1]; ++other) {
        row[upper.columns[other]] -= multiplier * upper.values[other];
      }
    }
    if (row[i] == T{}) refuse_pivot(i);
    lower.append(i, 1);
    for (int at = diagonal; at < a.offsets[i + 1]; ++at) {
      upper.append(a.columns[at], row[a.columns[at]]);
    }
    lower.end_row();
    upper.end_row();
  }
  return {std::move(lower), std::move(upper)};
}

template <Scalar T>
std::pair<Csr<T>, Csr<T>> incomplete_cholesky(const Csr<T>& a) {
  Csr<T> lower{a.rows, a.rows};
  std::vector<T> row(a.rows);  // the current row of L so far, and zeros
  for (Index i = 0; i < a.rows; ++i) {
    const int diagonal = diagonal_place(a, i);
    Real<T> pivot = std::real(a.values[diagonal]);
    for (int at = a.offsets[i]; at < diagonal; ++at) {
      const int k = a.columns[at];
      const int last = lower.offsets[k + 1] - 1;
      T sum = a.values[at];
      for (int other = lower.offsets[k]; other < last; ++other) {
        sum -= row[lower.columns[other]] * conjugate(lower.values[other]);
      }
      row[k] = sum / std::real(lower.values[last]);
      lower.append(k, row[k]);
      pivot -= std::norm(row[k]);
    }
    if (!(pivot > 0)) {
      throw Error(kBadPreconditioner,
                  "incomplete Cholesky has a pivot that is not positive in row ", i,
                  "; choose Magma_JACOBI, or Magma_ILU with another solver than CG");
    }
    for (int at = a.offsets[i]; at < diagonal; ++at) row[a.columns[at]] = 0;
    lower.append(i, std::sqrt(pivot));
    lower.end_row();
  }
  Csr<T> upper = lower.transposed();
  for (T& value : upper.values) value = conjugate(value);
  return {std::move(lower), std::move(upper)};
}

}  // namespace

template <Scalar T>
Preconditioner<T>::Preconditioner(Queue& queue, const Csr<T>& a, PreconditionerKind wanted,
                                  Index block_order) {
  kind = wanted;
  order = a.rows;
  block = block_order;
  if (kind == PreconditionerKind::none || order == 0) return;
  require_finite(a, Status::not_finite, "A");
  const auto add = [&](SparseAction action, const Csr<T>& factor) {
    require_finite(factor, kBadPreconditioner, "the preconditioner");
    stages.emplace_back(action, DeviceCsr<T>(queue, factor));
  };
  if (kind == PreconditionerKind::jacobi) {
    add(SparseAction::multiply, inverse_diagonal(a));
  } else if (kind == PreconditionerKind::block_jacobi) {
    add(SparseAction::multiply, inverse_blocks(queue, a, std::min(block, order)));
  } else {
    const auto [lower, upper] =
        kind == PreconditionerKind::ilu ? incomplete_lu(a) : incomplete_cholesky(a);
    add(SparseAction::solve_lower, lower);
    add(SparseAction::solve_upper, upper);
  }
}

#define INSTANTIATE(T) template struct Preconditioner<T>;
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::sparse
