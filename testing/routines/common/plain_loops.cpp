#include "routines/common/plain_loops.hpp"

#include <cmath>
#include <random>

#include "routines/common/catalogue.hpp"

namespace tephra::catalogue {

Routine as_blas(Routine routine) {
  routine.role = Role::blas;
  routine.ratios = [](const Call&) { return std::vector<Ratio>{{"error", "error"}}; };
  return routine;
}

Operand as_vector(Operand column, Index increment) {
  column.cols = increment == 0 ? std::min<Index>(column.rows, 1) : column.rows;
  column.rows = 1;
  column.increment = increment;
  return column;
}

Number vector_entry(const Array& x, Index i, Index increment) {
  if (increment == 0) return x.at(0, 0);
  return x.at(0, increment < 0 ? x.cols() - 1 - i : i);
}

double magnitude(Number x) { return std::abs(x.real()) + std::abs(x.imag()); }

Sum& Sum::add(Number factor, Number entry) {
  if (factor == 0.0) return *this;
  value_ += factor * entry;
  bound_ += magnitude(factor) * magnitude(entry);
  ++terms_;
  return *this;
}

// Rounding errors grow with the number of terms only where the terms do not cancel.
double Sum::error_of(Number result) const {
  if (result == value_) return 0;
  return magnitude(result - value_) / (bound_ + magnitude(value_) * std::sqrt(terms_));
}

Operand factor(const Call& call, const char* name, Op op, Index rows, Index cols, Entries entries) {
  if (op != Op::none) std::swap(rows, cols);
  return read_if(call.alpha != 0.0, reads(name, rows, cols, entries));
}

Entry2d with_op(Op op, const Array& a) {
  return [op, a](Index row, Index col) {
    if (op == Op::none) return a.at(row, col);
    return op == Op::adjoint ? std::conj(a.at(col, row)) : a.at(col, row);
  };
}

Entry2d as_column(const Array& x, Index increment) {
  return [x, increment](Index i, Index) { return vector_entry(x, i, increment); };
}

Entry2d mirrored(Op mirror, Part uplo, const Array& a) {
  return [mirror, uplo, a, other = with_op(mirror, a)](Index i, Index j) -> Number {
    if (i == j && mirror == Op::adjoint) return a.at(i, i).real();
    return (uplo == Part::lower) == (i > j) ? a.at(i, j) : other(i, j);
  };
}

Sum product(Number alpha, const Entry2d& a, const Entry2d& b, Index depth, Index i, Index j,
            Sum sum) {
  for (Index l = 0; l < depth && alpha != 0.0; ++l) sum.add(alpha * a(i, l), b(l, j));
  return sum;
}

double copy_error(Number result, Number expected) { return result == expected ? 0 : kWrong; }

double norm_error(Norm kind, Size size, const std::function<Number(Index, Index)>& entry,
                  Number result) {
  const bool by_rows = kind == Norm::infinity;
  const Index lines = by_rows ? size.rows : size.cols;
  const Index length = by_rows ? size.cols : size.rows;
  double norm = 0;
  for (Index line = 0; line < lines; ++line) {
    double total = 0;
    for (Index at = 0; at < length; ++at) {
      const double modulus = std::abs(by_rows ? entry(line, at) : entry(at, line));
      total = kind == Norm::max ? support::worst(total, modulus)
                                : total + (kind == Norm::frobenius ? modulus * modulus : modulus);
    }
    norm = kind == Norm::frobenius ? norm + total : support::worst(norm, total);
  }
  if (kind == Norm::frobenius) norm = std::sqrt(norm);
  if (result == norm) return 0;
  const Index terms = kind == Norm::max ? 1 : length + (kind == Norm::frobenius ? lines : 0);
  return magnitude(result - norm) / (norm * std::sqrt(terms + 2));
}

Ratios in_eps(const Call& call, double error) {
  const bool single = real_type(call.precision) == 's';
  return {error / (single ? support::epsilon<float> : support::epsilon<double>)};
}

Ratios worst_entry(const Call& call, std::string_view operand, Index depth,
                   const std::function<double(Index, Index)>& error) {
  const std::vector<Operand> operands = operands_of(call);
  const Operand& result = *std::ranges::find(operands, operand, &Operand::name);
  const Index entries = result.rows * result.cols;
  const Index affordable = ceil_div(Index{1} << 25, std::max<Index>(depth * call.members(), 1));
  std::optional<std::mt19937_64> random;  // seeding it costs more than a small member's check
  if (entries > affordable) random.emplace(1);
  double worst = 0;
  for (Index turn = 0; turn < std::min(entries, affordable); ++turn) {
    const Index at = random ? static_cast<Index>((*random)() % entries) : turn;
    const Index i = at % result.rows;
    const Index j = at / result.rows;
    const Range written = result.written.rows(j, result.rows);
    if (i >= written.begin && i < written.end) worst = support::worst(worst, error(i, j));
  }
  return in_eps(call, worst);
}

}  // namespace tephra::catalogue
