// What is behind the entry points for sparse matrices. magmasparse_X.h.in describes each.
#pragma once

#include <cstdio>

#include "api/precisions.hpp"
#include "library/handles.hpp"
#include "sparse/operands.hpp"
#include "sparse/product.hpp"

namespace tephra::sparse {

template <Scalar T, class M>
struct MatrixRoutines {
  using C = std::remove_pointer_t<decltype(M::val)>;
  using In = Operand<T, M>;

  static Space locate(const Queue& queue, const void* array) {
    const bool on_device = array != nullptr && queue.device().locate(array) == Residence::device;
    return on_device ? Space::device : Space::host;
  }

  static void csrset(Index m, Index n, int* row, int* col, C* val, M* result,
                     magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    require_size("m", m);
    require_size("n", n);
    api::require_not_null("row", row);
    api::require_not_null("A", result);
    M a = describe<M>(Magma_CSR, locate(queue, row), m, n, fetch(queue, row + m, 1)[0]);
    a.row = row;
    a.col = col;
    a.val = val;
    const In in(queue, "A", a);
    // A matrix without rows has an offset that no row checks.
    const bool is_canonical =
        m > 0 && (in.space() == Space::host
                      ? in.pattern().longest_row()
                      : longest_row<T>(queue, in.pattern())) != CsrPattern::kNotCanonical;
    if (!is_canonical) in.places();  // names an index that is out of range
    a.canonical = is_canonical || m == 0 ? MagmaTrue : MagmaFalse;
    *result = a;
  }

  static void vset(Index m, Index n, C* val, M* result, magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    require_size("m", m);
    require_size("n", n);
    api::require_not_null("v", result);
    if (m * n > 0) api::require_not_null("val", val);
    *result = describe<M>(Magma_DENSE, locate(queue, val), m, n, m * n);
    result->val = val;
  }

  static void give_shape(const M& a, magma_int_t* m, magma_int_t* n) {
    api::cleared("m", m) = a.num_rows;
    api::cleared("n", n) = a.num_cols;
  }

  static void csrget(M a, magma_int_t* m, magma_int_t* n, int** row, int** col, C** val,
                     magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    api::cleared("row", row) = api::cleared("col", col);
    api::cleared("val", val);
    give_shape(a, m, n);
    const M copy = make_matrix<M>(queue, Magma_CSR, Space::host, In(queue, "A", a).on_host());
    *row = copy.row;
    *col = copy.col;
    *val = copy.val;
  }

  static void vget(M v, magma_int_t* m, magma_int_t* n, C** val, magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    api::cleared("val", val);
    give_shape(v, m, n);
    const In in = In(queue, "v", v).dense();
    *val = make_dense<M>(queue, Space::host, in.rows(), in.cols(), in.values()).val;
  }

  static void vcopy(M v, magma_int_t* m, magma_int_t* n, C* val, magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    const In in = In(queue, "v", v).dense();
    if (in.entries() > 0) api::require_on_host(queue.device(), "val", val);
    give_shape(v, m, n);
    if (val != v.val) copy_now(queue, in.values(), api::inside<T>(val), in.entries());
  }

  static void vinit(M* x, const magma_location_t& location, Index rows, Index cols, C value,
                    magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    api::require_not_null("x", x);
    const Space space = space_of("location", number_of(location));
    require_size("rows", rows);
    require_size("cols", cols);
    if (rows * cols > PTRDIFF_MAX / Index{sizeof(T)}) throw std::bad_alloc();
    const std::vector<T> values(rows * cols, api::inside<T>(value));
    *x = make_dense<M>(queue, space, rows, cols, values.data());
  }

  static void mfree(M* a, magma_queue_t /*handle*/) {
    api::require_not_null("A", a);
    if (a->ownership == MagmaTrue) {
      const Release release{space_of("A.memory_location", number_of(a->memory_location))};
      for (void* const array : std::initializer_list<void*>{a->val, a->row, a->col}) {
        if (array != nullptr) release(array);
      }
    }
    a->val = nullptr;
    a->row = a->col = nullptr;
    a->num_rows = a->num_cols = a->nnz = 0;
    a->ownership = a->canonical = MagmaFalse;
  }

  static void remake(Queue& queue, const In& a, magma_storage_t format, Space space, M* b) {
    api::require_not_null("B", b);
    if (a.is_dense() && format == Magma_DENSE) {
      *b = make_dense<M>(queue, space, a.rows(), a.cols(), a.values());
    } else if (a.is_canonical() && format == Magma_CSR) {
      *b = make_copy<M>(queue, format, space, a.pattern(), a.values());
    } else {
      *b = make_matrix<M>(queue, format, space, a.on_host());
    }
  }

  static void mtransfer(M a, M* b, const magma_location_t& from, const magma_location_t& to,
                        magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    const In in(queue, "A", a);
    require_field(number_of(from) == a.memory_location, "from", number_of(from),
                  "A.memory_location");
    remake(queue, in, a.storage_type, space_of("to", number_of(to)), b);
  }

  static void mconvert(M a, M* b, const magma_storage_t& from, const magma_storage_t& to,
                       magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    const In in(queue, "A", a);
    require_field(number_of(from) == a.storage_type, "old_format", number_of(from),
                  "A.storage_type");
    require_format("new_format", number_of(to));
    remake(queue, in, to, in.space(), b);
  }

  static void mtranspose(M a, M* b, magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    const In in(queue, "A", a);
    api::require_not_null("B", b);
    *b = make_matrix<M>(queue, a.storage_type, in.space(), in.on_host().transposed());
  }

  static void print(M given, magma_queue_t handle) {
    const Csr<T> a = In(api::queue_of(handle), "A", given).on_host();
    std::printf("%d x %d, with %d entries\n", narrow(a.rows), narrow(a.cols), a.offsets.back());
    for (int i = 0; i < a.rows; ++i) {
      for (int at = a.offsets[i]; at < a.offsets[i + 1]; ++at) {
        std::printf("(%d, %d) %s\n", i, a.columns[at], concat(a.values[at]).c_str());
      }
    }
    std::fflush(stdout);
  }

  static void spmv(C alpha, M given_a, M given_x, C beta, M given_y, magma_queue_t handle) {
    Queue& queue = api::queue_of(handle);
    const In a(queue, "A", given_a);
    const In x = In(queue, "x", given_x).dense();
    const In y = In(queue, "y", given_y).dense();
    x.require_shape(a.cols(), x.cols());
    y.require_shape(a.rows(), x.cols());
    if (y.entries() == 0) return;
    if (std::less()(x.values(), y.values() + y.entries()) &&
        std::less()(y.values(), x.values() + x.entries())) {
      throw Error(Status::illegal_value, "x and y overlap, but a sparse product needs them apart");
    }

    // Releasing a copy waits for the work that uses it.
    const DeviceCsr<T> matrix = a.on_device();
    const auto stage = [&](const In& v) {
      return v.space() == Space::host ? duplicate(queue, Space::device, v.values(), v.entries())
                                      : Owned<T>();
    };
    const Owned<T> x_copy = stage(x);
    const Owned<T> y_copy = stage(y);
    const T* const dx = x_copy ? x_copy.get() : x.values();
    T* const dy = y_copy ? y_copy.get() : y.values();
    const Product<T> product(queue, matrix.view());
    if (api::inside<T>(beta) == T{}) clear(queue, dy, y.entries());
    product(dx, dy, api::inside<T>(alpha), api::inside<T>(beta), x.cols());
    if (y_copy) copy_now(queue, dy, y.values(), y.entries());
  }
};

}  // namespace tephra::sparse
