#include "algorithms/eigen/cpu_eigen.hpp"

#include <cmath>
#include <vector>

#include "lapack/eigen.hpp"
#include "lapack/lapack.hpp"
#include "runtime/write_record.hpp"

namespace tephra {
namespace {

// A copy of one triangle, with a real diagonal and zeros in the other.
template <Scalar T>
class TriangleCopy {
 public:
  TriangleCopy(Uplo uplo, HostView<const T> a) : entries_(a.rows() * a.cols()), order_(a.rows()) {
    Lapack<T>::copy(part_of(uplo), a, view());
    for (Index j = 0; j < order_; ++j) view()(j, j) = std::real(a(j, j));
  }

  HostView<T> view() { return {entries_.data(), order_, order_, std::max<Index>(order_, 1)}; }

  bool is_finite() const {
    return std::ranges::all_of(
        entries_, [](T x) { return std::isfinite(std::real(x)) && std::isfinite(std::imag(x)); });
  }

 private:
  std::vector<T> entries_;
  Index order_;
};

template <Scalar T>
void hand_back(Part part, HostView<T> result, HostView<T> callers) {
  WriteRecord::note_write(callers.region());
  Lapack<T>::copy(part, result, callers);
}

}  // namespace

template <Scalar T>
EigenResult solve_on_cpu(const Eigenproblem<T, Space::host>& problem, const EigenJob& job,
                         HostView<Real<T>> values) {
  const auto& [uplo, callers_a, callers_b, pencil] = problem;
  const Index n = job.order;
  const bool has_b = !callers_b.empty();
  TriangleCopy<T> a(uplo, callers_a);
  TriangleCopy<T> b(uplo, callers_b);
  if (!a.is_finite()) reject_not_finite(has_b ? "A" : "the matrix");
  if (!b.is_finite()) reject_not_finite("B");
  if (has_b) {
    if (const Index minor = Lapack<T>::potrf(uplo, b.view())) {
      hand_back(part_of(uplo), b.view(), callers_b);
      return {n + minor, 0};
    }
    LapackEigen<T>::hegst(static_cast<int>(pencil), uplo, a.view(), b.view());
    if (!a.is_finite()) reject_overflow();
  }
  std::vector<Real<T>> all(n);
  if (const Index info = LapackEigen<T>::heevd(job.vectors, uplo, a.view(), {all.data(), n})) {
    return {std::min(info, n), 0};
  }
  const Range found = job.found_among<Real<T>>({all.data(), n});
  std::copy_n(all.begin() + found.begin, found.size(), values.data());
  if (job.vectors && !found.empty()) {
    const HostView<T> z = a.view().cols(found);
    if (has_b) to_pencil_vectors<T, Space::host>(Lapack<T>(), pencil, uplo, b.view(), z);
    hand_back(Part::all, z, callers_a.cols({0, found.size()}));
  }
  if (has_b) hand_back(part_of(uplo), b.view(), callers_b);
  return {0, found.size()};
}

// LAPACK writes to a complex factor and restores it, so it gets a copy.
template <Scalar T>
void sygst_on_cpu(const Eigenproblem<T, Space::host>& problem) {
  TriangleCopy<T> a(problem.uplo, problem.a);
  TriangleCopy<T> b(problem.uplo, problem.b);
  LapackEigen<T>::hegst(static_cast<int>(problem.pencil), problem.uplo, a.view(), b.view());
  hand_back(part_of(problem.uplo), a.view(), problem.a);
}

#define TEPHRA_INSTANTIATE(T)                                                             \
  template EigenResult solve_on_cpu(const Eigenproblem<T, Space::host>&, const EigenJob&, \
                                    HostView<Real<T>>);                                   \
  template void sygst_on_cpu(const Eigenproblem<T, Space::host>&);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
