// The window's Schur vectors turn the link into a column, the spike. An eigenvalue at the bottom
// deflates if its part of the spike is negligible. Those that do tend to converge first, so the
// search ends at the first that does not, and the Schur form is neither finished nor reordered.
#include "algorithms/schur/early_deflation.hpp"

#include <optional>

#include "algorithms/schur/splitting.hpp"

namespace tephra {

template <Scalar T>
EarlyDeflation<T>::EarlyDeflation(HostView<const T> h, T link, R tiny, Values values)
    : qr_(h, tiny), link_(link), tiny_(tiny), values_(values), end_(h.rows()) {
  while (end_ > 0) {
    const Range block = qr_.converge(end_, values);
    if (block.empty()) return;
    const R size = entry_size(values(block.begin));
    const R spike = entry_size(link) *
                    std::max(entry_size(qr_.v()(0, block.begin)), entry_size(qr_.v()(0, end_ - 1)));
    const R beside = size > 0 ? size : entry_size(link);
    if (!(spike <= std::max(tiny, std::numeric_limits<R>::epsilon() * beside))) return;
    end_ = block.begin;
  }
}

template <Scalar T>
auto EarlyDeflation<T>::shifts() const -> Shifts<R> {
  WindowQr<T> rest(qr_.t().block(0, 0, end_, end_), tiny_);
  rest.give_up_vectors();
  Shifts<R> shifts;
  const auto add = [&](std::complex<R> x, std::complex<R> y) {
    shifts.pairs.at(shifts.count++) = {x.real(), x.imag(), y.real(), y.imag()};
  };
  std::optional<std::complex<R>> single;
  for (Index end = end_; end > 0;) {
    const Range block = rest.converge(end, values_);
    if (block.empty()) break;
    end = block.begin;
    if (block.size() == 2) {
      add(values_(end), values_(end + 1));
    } else if (single) {
      add(*single, values_(end));
      single.reset();
    } else {
      single = values_(end);
    }
  }
  if (single) add(*single, *single);
  return shifts;
}

template <Scalar T>
void EarlyDeflation<T>::store(HostView<T> h, HostView<T> v) {
  const Index n = v.rows();
  for (Index i = 0; i < end_; ++i) qr_.t()(i, -1) = link_ * conjugate(qr_.v()(0, i));
  qr_.to_hessenberg(end_);
  for (Index j = 0; j < h.cols(); ++j) std::copy_n(&qr_.t()(0, j + n - h.cols()), n, &h(0, j));
  for (Index j = 0; j < n; ++j) std::copy_n(&qr_.v()(0, j), n, &v(0, j));
}

#define TEPHRA_INSTANTIATE(T) template class EarlyDeflation<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
