// The arguments of the entry points for members of varying size. Only the device can read their
// sizes, so those are checked last, by one kernel that also finds the largest.
#pragma once

#include "api/batch_arguments.hpp"
#include "kernels/varying_batches.hpp"

namespace tephra::api::varying {

// What an entry point knows of the sizes.
struct Form {
  enum Kind { checked, unchecked, given } kind = checked;
  Index max_m = 0;
  Index max_n = 0;
};

// A caller's array of pointers, of any type.
struct Pointers {
  template <class Entry>
  Pointers(Entry* const* list)  // NOLINT(google-explicit-constructor)
      : address(static_cast<const void*>(list)) {}

  const void* address;
};

class VaryingArguments : public batch::BatchArguments {
 public:
  VaryingArguments(Index count, Form::Kind kind)
      : BatchArguments(count), count_(count), kind_(kind) {}

  // The result has its bound once `surveyed` has returned.
  const Sizes& sizes(const char* name, const BatchInt* list, Index given_most = kMaxDimension) {
    return sizes_.at(take(name, {list})) = {list, given_most};
  }

  void maximum(const char* name, Index value) {
    if (kind_ == Form::given) size(name, value);
  }

  // A list and its leading dimensions. Call the result, for the batch, after `surveyed`.
  template <class T>
  auto matrices(const batch::BatchNames& names, Pointers list, const BatchInt* lds,
                const Sizes& rows, const Sizes& cols, bool is_used = true) {
    T* const* const members = addresses<T>(names, list, is_used);
    take(names.ld, {lds, 1, rows.list});
    return [this, members, lds, &rows, &cols] {
      return VaryingBatch<T>(members, rows, cols, lds, count_);
    };
  }

  template <class T>
  auto vectors(const batch::BatchNames& names, Pointers list, const BatchInt* increments,
               const Sizes& entries, bool is_used = true) {
    T* const* const members = addresses<T>(names, list, is_used);
    take(names.ld, {increments, -kMaxDimension});
    return [this, members, increments, &entries] {
      return VaryingBatch<T>(members, {.most = 1}, entries, increments, count_);
    };
  }

  template <class T>
  T* const* addresses(const batch::BatchNames& names, Pointers list, bool is_used = true) {
    return array<T* const>({names.list}, list.address, is_used && count_ > 0);
  }

  void count() { size("batchCount", count_); }

  // Follows all others. Unless the maxima are given, it waits for the queue.
  Queue& surveyed(magma_queue_t handle) {
    Queue& result = queue(handle);
    if (kind_ == Form::given || count_ == 0) return result;
    std::array<SizeFindings, SizeRules::kMost> findings{};
    const QueuedMemory memory = result.allocate(sizeof(findings));
    const DeviceView<SizeFindings> on_device(reinterpret_cast<SizeFindings*>(memory.get()),
                                             rules_.count);
    VaryingKernels<float>::on(result).survey(rules_, count_, on_device);
    result.copy(on_device, HostView<SizeFindings>(findings.data(), rules_.count));
    result.sync();
    for (int i = 0; i < rules_.count; ++i) {
      if (kind_ == Form::checked && findings[i].first_bad < count_) refuse(lists_[i], findings[i]);
      sizes_[i].most = std::min(findings[i].largest, kMaxDimension);
    }
    return result;
  }

 private:
  int take(const char* name, const SizeRule& rule) {
    array<BatchInt>({name}, rule.values, count_ > 0);
    skip(-1);
    lists_.at(rules_.count) = next(name, 0);
    rules_.rules[rules_.count] = rule;
    return rules_.count++;
  }

  [[noreturn]] static void refuse(const Argument& list, const SizeFindings& found) {
    const std::string entry = concat(list.name, "[", found.first_bad, "]");
    reject({list.position, entry.c_str(), found.bad_value},
           found.bad_value < found.its_least ? concat("at least ", found.its_least)
           : found.bad_value == 0            ? "nonzero"
                                             : concat("at most ", kMaxDimension));
  }

  Index count_;
  Form::Kind kind_;
  SizeRules rules_;
  std::array<Argument, SizeRules::kMost> lists_{};
  std::array<Sizes, SizeRules::kMost> sizes_{};
};

}  // namespace tephra::api::varying
