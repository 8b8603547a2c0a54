// The checks that the solvers' entry points share.
#pragma once

#include <vector>

#include "api/job.hpp"
#include "api/results.hpp"
#include "core/error.hpp"
#include "solve/solve.hpp"

namespace tephra::api {

// A caller's array and its leading dimension.
struct Array {
  Array(const void* data, Index ld) : data(const_cast<void*>(data)), ld(ld) {}

  void* data;
  Index ld;
};

inline void require_sizes(std::initializer_list<Argument> sizes) {
  for (const Argument& size : sizes) require_at_least(size, 0);
}

inline void require_stride(int position, const char* name, Array array, Index rows) {
  require_at_least({position, name, array.ld}, std::max<Index>(rows, 1));
}

// For products with Q and least squares, where a complex matrix has no plain transpose.
template <Scalar T>
Op require_none_or_adjoint(const Argument& trans) {
  if (trans.value == MagmaNoTrans) return Op::none;
  if (trans.value == MagmaConjTrans || (trans.value == MagmaTrans && !ComplexScalar<T>))
    return Op::adjoint;
  reject(trans, ComplexScalar<T> ? "MagmaNoTrans or MagmaConjTrans" : "MagmaNoTrans or MagmaTrans");
}

// Answers a query for hwork, which no routine needs. Returns whether it was one.
template <Scalar T>
bool answered_query(void* hwork, const Argument& lwork) {
  if (lwork.value != -1) {
    require_length(lwork, 0);
    return false;
  }
  require_on_host(Library::get().current(), "hwork", hwork);
  *static_cast<T*>(hwork) = T{1};
  return true;
}

// A call on the calling thread's device that factors nothing.
template <Scalar T>
class DeviceCall {
 public:
  DeviceView<T> matrix(const char* name, Array array, Index rows, Index cols) const {
    require_on_device(device_, name, array.data, sizeof(T));
    return {static_cast<T*>(array.data), rows, cols, array.ld};
  }

  HostView<const T> tau(const void* data, Index count) const {
    if (count > 0) require_on_host(device_, "tau", data);
    return {static_cast<const T*>(data), count};
  }

  // A pivot out of range would lead a kernel out of the matrix.
  std::vector<int> pivots(int position, const magma_int_t* ipiv, Index n) const {
    require_on_host(device_, "ipiv", ipiv);
    const magma_int_t* bad = std::find_if(ipiv, ipiv + n, [&](Index p) { return p < 1 || p > n; });
    if (bad != ipiv + n) {
      reject({position, concat("ipiv[", bad - ipiv, "]").c_str(), *bad}, concat("from 1 to ", n));
    }
    return {ipiv, ipiv + n};
  }

  Device& device() const { return device_; }
  const Overrides& overrides() const { return overrides_; }

  // Returns what `work(team)` returns, or 0.
  template <class Work>
  Index run(Work&& work) const {
    Index info = 0;
    Team::run(std::array{&library_.pool(device_)}, choose_transport(overrides_), [&](Team& team) {
      if constexpr (std::is_void_v<decltype(work(team))>) {
        work(team);
      } else {
        info = work(team);
      }
    });
    return info;
  }

 private:
  Library& library_ = Library::get();
  Device& device_ = library_.current();
  Overrides overrides_ = read_overrides();
};

// B of a call that factors its A, and so has B in the same kind of memory.
template <Scalar T>
Sides<T> checked_sides(const Device& device, Space space, Array b, Index rows, Index cols) {
  T* const data = static_cast<T*>(b.data);
  if (cols == 0) return {};
  if (space == Space::host) {
    require_on_host(device, "B", data);
    return {.host = {data, rows, cols, b.ld}};
  }
  require_on_device(device, "dB", data, sizeof(T));
  return {.device = {data, rows, cols, b.ld}};
}

inline Matrix matrix_in(Space space, Array a) {
  return space == Space::host ? Matrix::on_host(a.data, a.ld) : Matrix::on_device(a.data, a.ld);
}

inline const char* lda_name(Space space) { return space == Space::host ? "lda" : "ldda"; }
inline const char* ldb_name(Space space) { return space == Space::host ? "ldb" : "lddb"; }

}  // namespace tephra::api
