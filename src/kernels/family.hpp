// What all families of kernels share. A family is an interface: its public members declare their
// operands to the observers and drop empty work, and a back end overrides the private ones. Every
// call is asynchronous on the queue that owns the object.
#pragma once

#include <complex>
#include <memory>

#include "core/flops.hpp"
#include "core/limits.hpp"
#include "core/options.hpp"
#include "runtime/queue.hpp"
#include "runtime/write_record.hpp"

namespace tephra {

using IntsIn = DeviceView<const int>;
using IntsOut = DeviceView<int>;

// Of results that each sum `depth` products.
template <Scalar T>
double flops(double results, Index depth = 1) {
  return multiply_adds<T>(results * static_cast<double>(depth));
}

template <class Interface>
class KernelFamily : public Queue::Family {
 public:
  // Throws not_supported if the queue's back end lacks the family, so ask before the first write.
  static Interface& on(Queue& queue) {
    return static_cast<Interface&>(queue.family(&kKey, Interface::kName));
  }

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): families inherit it
  explicit KernelFamily(Queue& queue) : Family(&kKey), queue_(queue) {}

  Queue& queue() const { return queue_; }

 protected:
  // Does nothing if `subject` is empty.
  template <class Subject, class Work>
  void run(Subject subject, const Operation& operation, Work&& work) {
    if (subject.empty()) return;
    observed(&queue_, operation, [&] {
      WriteRecord::note_writes(operation);  // beforehand, since `work` may fail between launches
      work();
    });
  }

 private:
  static constexpr char kKey = 0;  // only its address matters

  Queue& queue_;
};

// Gives a back end's queue its implementation of a family, in every precision.
// With `Scalar` for the inner `class`, GCC 12 gives ComplexScalar one value for every type.
template <template <class> class Implementation, class BackendQueue>
void provide(BackendQueue& queue) {
  queue.add(std::make_unique<Implementation<float>>(queue));
  queue.add(std::make_unique<Implementation<double>>(queue));
  queue.add(std::make_unique<Implementation<std::complex<float>>>(queue));
  queue.add(std::make_unique<Implementation<std::complex<double>>>(queue));
}

}  // namespace tephra
