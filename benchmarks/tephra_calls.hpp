// Tephra's side of a case: the catalogue's entry points, bound to the benchmark's own arrays.
#pragma once

#include "cases.hpp"
#include "routines/common/catalogue.hpp"

namespace tephra::bench {

// `form` ends the entry point's name: "_gpu", "_mgpu", "_batched", or "" for a host matrix. QR is
// in LAPACK's form.
catalogue::Call factorization_of(const Case& task, const std::string& form);

// What the case does with the factors, on a device.
catalogue::Call solve_of(const Case& task);

// Its arguments are laid out beforehand, so that only the routine is timed.
class BoundCall {
 public:
  BoundCall() = default;
  BoundCall(const catalogue::Call& call, const catalogue::Places& places)
      : function_(&call.entry->in(call.precision)),
        arguments_(call.entry->arguments(call, places)) {}

  explicit operator bool() const { return function_ != nullptr; }

  // Returns the routine's code. A negative one becomes an Error.
  Index operator()() const {
    return support::require_success(function_->name,
                                    static_cast<Index>((*function_)(arguments_).real()));
  }

 private:
  const catalogue::Function* function_ = nullptr;
  std::vector<catalogue::Argument> arguments_;
};

}  // namespace tephra::bench
