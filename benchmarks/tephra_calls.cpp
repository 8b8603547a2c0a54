#include "tephra_calls.hpp"

namespace tephra::bench {
namespace {

catalogue::Call call_for(const Case& task, const std::string& name) {
  catalogue::Call call = catalogue::call_of(name, task.precision, task.m, task.n);
  call.nrhs = task.columns;
  call.batch = task.members;
  call.uplo = part_of(task.triangle());
  return call;
}

}  // namespace

catalogue::Call factorization_of(const Case& task, const std::string& form) {
  if (task.is_qr()) return call_for(task, (form.ends_with("gpu") ? "geqrf2" : "geqrf") + form);
  return call_for(task, (task.is_cholesky() ? "potrf" : "getrf") + form);
}

catalogue::Call solve_of(const Case& task) {
  std::string name = task.solve == Solve::inverse ? "getri" : name_of(task.solve);
  if (task.solve == Solve::getri) name += "_outofplace";
  catalogue::Call call = call_for(task, name + (task.members > 0 ? "_batched" : "_gpu"));
  if (task.solve == Solve::ormqr) {
    call.n = task.columns;
    call.trans = Op::transpose;
  }
  return call;
}

}  // namespace tephra::bench
