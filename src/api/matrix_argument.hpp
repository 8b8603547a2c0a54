// A matrix that a routine factors, which may be on one device, dealt to several, or on the host.
#pragma once

#include <optional>

#include "api/arguments.hpp"
#include "schedule/job.hpp"

namespace tephra::api {

// How an entry point takes its matrix.
struct Matrix {
  enum class Kind { on_device, dealt, on_host };

  static Matrix on_device(const void* da, Index ldda) { return {Kind::on_device, da, ldda, {}}; }
  static Matrix dealt(Index ngpu, const void* parts, Index ldda) {
    return {Kind::dealt, parts, ldda, ngpu};
  }
  static Matrix on_host(const void* a, Index lda, std::optional<Index> ngpu = {}) {
    return {Kind::on_host, a, lda, ngpu};
  }

  static Matrix in(Space space, Array a) {
    return space == Space::host ? on_host(a.data, a.ld) : on_device(a.data, a.ld);
  }

  Kind kind;
  const void* data;
  Index ld;
  std::optional<Index> ngpu;
};

// The _native routines keep their panels on the device whatever MAGMA_PANEL says.
enum class Panels { as_set, native };

template <Scalar T>
class MatrixArgument {
 public:
  // Takes `ngpu`, if the routine has it.
  MatrixArgument(Arguments& in, const Matrix& given) : in_(in), given_(given) {
    if (given.ngpu) in.device_count(*given.ngpu);
  }

  // Takes the array and its leading dimension.
  void take(Part form, Index rows, Index cols) {
    layout_ = {form, rows, cols};
    in_.skip();
    // The least for rows that are dealt depends on the block size, and so has to wait.
    ld_ = Arguments(in_).next(is_on_host() ? "lda" : "ldda", given_.ld);
    in_.size(ld_.name, ld_.value, deals_rows() ? 1 : std::max<Index>(rows, 1));
  }

  // Follows all other arguments. Unless the matrix is empty, it checks all of their arrays.
  Job<T> job(const char* routine, const Tuning& tuning, Panels panels = Panels::as_set) const {
    const int devices = given_.ngpu ? narrow(*given_.ngpu)
                                    : (is_on_host() ? devices_for_host_matrices(routine) : 1);
    Resources resources = devices == 1 && given_.kind != Matrix::Kind::dealt
                              ? current_resources()
                              : first_resources(devices);
    if (panels == Panels::native) resources.overrides.panel = PanelKind::gpu;
    Job<T> job(tuning, resources, layout_, is_on_host() ? Space::host : Space::device);
    const Index first_rows = job.operand().layout.cyclic.count(0, layout_.rows);
    if (deals_rows() && given_.ld < first_rows) reject(ld_, concat("at least ", first_rows));
    if (job.empty()) return job;
    bind(job);
    in_.check_arrays(resources.device());
    return job;
  }

  // The same for a routine that also solves.
  Job<T> job(const char* routine, const Tuning& tuning, const Rhs<T>& b) const {
    Job<T> checked = job(routine, tuning);
    if (!b.host.empty() && !checked.empty() && !checked.stays_on_cpu()) {
      require_on_host_throughout(checked.resources().device(), "B", b.host.data());
    }
    return checked;
  }

 private:
  bool is_on_host() const { return given_.kind == Matrix::Kind::on_host; }
  bool deals_rows() const {
    return given_.kind == Matrix::Kind::dealt && layout_.form == Part::lower;
  }

  void bind(Job<T>& job) const {
    const Layout& layout = job.operand().layout;
    const Resources& resources = job.resources();
    T* const data = static_cast<T*>(const_cast<void*>(given_.data));
    if (is_on_host()) {
      require_on_host(resources.device(), "A", data);
      job.bind({data, layout.rows, layout.cols, given_.ld});
      if (!job.stays_on_cpu()) require_on_host_throughout(resources.device(), "A", data);
    } else if (given_.kind == Matrix::Kind::on_device) {
      require_on_device(resources.device(), "dA", data, sizeof(T));
      job.bind(0, {data, layout.rows, layout.cols, given_.ld});
    } else {
      for (int index = 0; index < layout.cyclic.devices; ++index) {
        void* part =
            require_part(resources.pools.at(index)->device(), given_.data, index, sizeof(T));
        const auto [rows, cols] = layout.stored_size(index);
        job.bind(index, {static_cast<T*>(part), rows, cols, given_.ld});
      }
    }
  }

  Arguments& in_;
  Matrix given_;
  Layout layout_;
  Argument ld_{};
};

// Square factors that a routine only reads, on the calling thread's device or on the host.
template <Scalar T>
class Factors {
 public:
  Factors(Arguments& in, Space space, Array given, Part form, Index n)
      : layout_{form, n, n},
        view_(in.matrix<T>(space == Space::host ? Names{"A", "lda", space} : kDeviceA, given, n,
                           n)) {}

  DeviceView<const T> on_device() const { return view_; }

  // For factors on the host, once the arrays are checked.
  Job<T> job(const Tuning& tuning, const Resources& resources, HostView<T> b) const {
    Job<T> job(tuning, resources, layout_, Space::host);
    job.bind(in_host(view_));
    if (job.stays_on_cpu() || too_few_rhs_to_move(b.cols(), resources.overrides)) return job;
    require_on_host_throughout(resources.device(), "A", view_.data());
    require_on_host_throughout(resources.device(), "B", b.data());
    return job;
  }

 private:
  Layout layout_;
  DeviceView<T> view_;
};

// Takes B, of a routine that has it in the same kind of memory as A.
template <Scalar T>
Rhs<T> take_rhs(Arguments& in, Space space, Array b, Index rows, Index cols) {
  if (space == Space::device) return {.device = in.matrix<T>(kDeviceB, b, rows, cols)};
  return {.host = in_host(in.matrix<T>({"B", "ldb", Space::host}, b, rows, cols))};
}

// What the magma_get_X..._nb routines return. The routine that follows refuses a negative size.
template <Scalar T>
magma_int_t block_size_of(const char* routine, const Tuning& tuning, Index m, Index n) {
  return guarded(routine, [&] {
    return tuning.block_size({precision_letter<T>, std::max<Index>(m, 1), std::max<Index>(n, 1)},
                             read_overrides());
  });
}

}  // namespace tephra::api
