#include "driver/operand.hpp"

#include <algorithm>

namespace tephra::tester {
namespace {

using support::DistributedMatrix;
using support::Magma;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

template <Scalar T>
Operand<T>::Operand(const Options& options, Size size, const support::Distribution& distribution)
    : storage_(allocate(options, size, distribution)) {}

template <Scalar T>
typename Operand<T>::Storage Operand<T>::allocate(const Options& options, Size size,
                                                  support::Distribution distribution) {
  if (options.placement == Placement::device) {
    return support::DeviceMatrix<T>(size.rows, size.cols, options.alignment);
  }
  if (options.placement == Placement::devices) {
    distribution.alignment = options.alignment;
    return DistributedMatrix<T>(size.rows, size.cols, distribution);
  }
  const Index least_ld = std::max<Index>(size.rows, 1);
  return support::HostMatrix<T>(size.rows, size.cols, options.memory,
                                round_up(least_ld, options.alignment) - least_ld);
}

template <Scalar T>
void Operand<T>::write(HostView<const T> a) const {
  std::visit(Overloaded{[&](DeviceView<T> to) { Magma<T>::upload(a, to); },
                        [&](const DistributedMatrix<T>& to) { to.upload(a); },
                        [&](HostView<T> to) { support::copy<T>(a, to); }},
             storage_);
}

template <Scalar T>
void Operand<T>::read(HostView<T> a) const {
  std::visit(Overloaded{[&](DeviceView<T> from) { Magma<T>::download(from, a); },
                        [&](const DistributedMatrix<T>& from) { from.download(a); },
                        [&](HostView<T> from) { support::copy<T>(from, a); }},
             storage_);
}

template <Scalar T>
Index Operand<T>::factor(Trial<T>& trial, support::HostCall how) const {
  return std::visit(Overloaded{[&](DeviceView<T> a) { return trial.factor(a); },
                               [&](const DistributedMatrix<T>& a) { return trial.factor(a); },
                               [&](HostView<T> a) { return trial.factor(how, a); }},
                    storage_);
}

template <Scalar T>
std::pair<T*, Index> Operand<T>::array() const {
  if (const auto* a = std::get_if<support::HostMatrix<T>>(&storage_)) return {a->data(), a->ld()};
  return {on_device().data(), on_device().ld()};
}

template <Scalar T>
DeviceView<T> Operand<T>::on_device() const {
  const DeviceView<T>* matrix = std::get_if<support::DeviceMatrix<T>>(&storage_);
  return matrix != nullptr ? *matrix : DeviceView<T>();
}

#define TEPHRA_INSTANTIATE(T) template class Operand<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::tester
