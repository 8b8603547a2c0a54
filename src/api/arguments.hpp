// The one way in which entry points check what callers pass. A cursor takes the arguments in their
// order, and so knows each one's position. A bad value at position i throws -i at once. Arrays are
// only noted, and their memory is checked once the values are right and the problem is not empty.
#pragma once

#include <array>
#include <limits>
#include <string_view>

#include "core/norm.hpp"
#include "core/options.hpp"
#include "core/vector_view.hpp"
#include "library/handles.hpp"
#include "library/pointers.hpp"

namespace tephra::api {

struct Argument {
  int position;  // from 1
  const char* name;
  Index value;
};

[[noreturn]] void reject(const Argument& argument, std::string_view requirement);

// Kernels, pivots and cuBLAS's interface count in 32 bits, even where magma_int_t is wider.
inline constexpr Index kMaxDimension = std::numeric_limits<int>::max();

// What the headers call an array and its leading dimension or stride, and where it must be.
struct Names {
  const char* array;
  const char* ld = "";
  Space space = Space::device;
};

inline constexpr Names kDeviceA{"dA", "ldda"};
inline constexpr Names kDeviceB{"dB", "lddb"};
inline constexpr Names kDeviceC{"dC", "lddc"};

// A caller's array, and its leading dimension or stride.
struct Array {
  Array(const void* data, Index ld) : data(const_cast<void*>(data)), ld(ld) {}

  void* data;
  Index ld;
};

// Which strides a vector may have. An undirected one is read forwards whatever the sign.
enum class Stride { any, nonzero, undirected };

class Arguments {
 public:
  Argument next(const char* name, Index value) { return {++position_, name, value}; }
  void skip(int count = 1) { position_ += count; }

  // Each returns the value. A length, unlike a size or a stride, may exceed kMaxDimension.
  Index size(const char* name, Index value, Index least = 0);
  Index size_up_to(const char* name, Index value, Index most, Index least = 0);
  Index length(const char* name, Index value, Index least = 0);
  Index stride(const char* name, Index value, Stride allowed);

  void real(const char* name, double value, bool is_right, std::string_view requirement);

  Uplo triangle(Index uplo);
  Part trapezoid(Index uplo);
  Op op(Index trans, const char* name = "trans");
  Side side(Index side);
  Diag diag(Index diag);
  Norm norm(Index norm);

  // None, or `other`. For a real T, the transpose and the adjoint both give `other`.
  template <Scalar T>
  Op none_or(Op other, Index trans) {
    return none_or(other, trans, ComplexScalar<T>);
  }

  int device_count(Index ngpu);
  const std::shared_ptr<Device>& device(Index index);

  // The array and its leading dimension. An array that is empty or not used may be null.
  template <class T>
  DeviceView<T> matrix(const Names& names, Array given, Index rows, Index cols,
                       bool is_used = true) {
    array<T>(names, given.data, is_used && rows > 0 && cols > 0);
    return {static_cast<T*>(given.data), rows, cols,
            size(names.ld, given.ld, std::max<Index>(rows, 1))};
  }

  // The same for the matrix that `op` turns into one of `rows` by `cols`.
  template <class T>
  DeviceView<T> matrix(const Names& names, Array given, Op op, Index rows, Index cols,
                       bool is_used) {
    if (op != Op::none) std::swap(rows, cols);
    return matrix<T>(names, given, rows, cols, is_used);
  }

  template <class T>
  VectorView<T> vector(const Names& names, Array given, Index count, Stride allowed,
                       bool is_used = true) {
    array<T>(names, given.data, is_used && count > 0);
    const VectorView<T> x{static_cast<T*>(given.data), count, stride(names.ld, given.ld, allowed)};
    if (is_used) require_short_way_back(names.array, x);
    return x;
  }

  // An array with no leading dimension.
  template <class T>
  T* array(const Names& names, const void* data, bool is_used = true) {
    skip();
    if (is_used) arrays_.at(noted_++) = {names, data, sizeof(T)};
    return static_cast<T*>(const_cast<void*>(data));
  }

  // One of these follows all others, and checks the arrays. `resources` is for a routine that runs
  // on the calling thread's device.
  void check_arrays(const Device& device) const;
  Resources resources() const;
  Queue& queue(magma_queue_t handle) const;

 protected:
  // A 32-bit BLAS finds the first entry of a vector that runs backwards in 32-bit arithmetic.
  template <class T>
  static void require_short_way_back(const char* name, VectorView<T> x) {
    const Index reals = (1 - x.size) * x.stride * (ComplexScalar<std::remove_const_t<T>> ? 2 : 1);
    if (x.size == 0 || x.stride >= 0 || reals <= kMaxDimension) return;
    throw Error(Status::not_supported, name, " runs backwards over ", reals,
                " real numbers, but that must fit in 32 bits");
  }

 private:
  struct Noted {
    Names names{""};
    const void* data = nullptr;
    std::size_t alignment = 1;
  };

  Op none_or(Op other, Index trans, bool is_complex);

  int position_ = 0;
  std::array<Noted, 12> arrays_{};
  std::size_t noted_ = 0;
};

}  // namespace tephra::api
