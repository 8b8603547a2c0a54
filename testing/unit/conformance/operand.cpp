#include "unit/conformance/operand.hpp"

#include <cstring>

namespace tephra::test {
namespace {

template <class T>
std::remove_const_t<T> sentinel() {
  using Element = std::remove_const_t<T>;
  return narrow<Element>(std::is_const_v<T> && Scalar<Element> ? kPoison : Wide{-777, 555});
}

}  // namespace

template <class T>
Operand<T>::Operand(Queue& queue, Layout layout, const Dense& values)
    : queue_(queue),
      offset_(layout == Layout::odd ? 67 : 64),
      ld_(layout == Layout::odd ? (values.rows() + 2) | 1 : round_up(values.rows() + 1, 32)),
      storage_(queue.device(), 2 * offset_ + ld_ * (values.cols() + 1)),
      view_(storage_.view().data() + offset_, values.rows(), values.cols(), ld_) {
  std::vector<Element> image(storage_.view().rows(), sentinel<T>());
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      image[offset_ + i + j * ld_] = narrow<Element>(values(i, j));
    }
  }
  queue.copy(HostView<Element>(image.data(), std::ssize(image)), storage_.view());
  queue.sync();
}

template <class T>
Dense Operand<T>::download() const {
  std::vector<Element> image(storage_.view().rows());
  queue_.copy(storage_.view(), HostView<Element>(image.data(), std::ssize(image)));
  queue_.sync();
  const Element untouched = sentinel<T>();
  Dense values(view_.rows(), view_.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      values(i, j) = static_cast<Wide>(std::exchange(image[offset_ + i + j * ld_], untouched));
    }
  }
  const auto changed = std::ranges::find_if(image, [&](const Element& entry) {
    return std::memcmp(&entry, &untouched, sizeof entry) != 0;  // NOLINT(bugprone-*,cert-*)
  });
  if (changed != image.end()) {
    ADD_FAILURE() << "element " << changed - image.begin() - offset_ << " lies outside the "
                  << values.rows() << " x " << values.cols() << " matrix of leading dimension "
                  << ld_ << ", and was written";
  }
  return values;
}

#define TEPHRA_INSTANTIATE(T) \
  template class Operand<T>;  \
  template class Operand<const T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)
TEPHRA_INSTANTIATE(int)

Queue& kernel_queue() {
  static Queue* const queue = test_device().create_queue(QueueRole::panel).release();
  return *queue;
}

}  // namespace tephra::test
