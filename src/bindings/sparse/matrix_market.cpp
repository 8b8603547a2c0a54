// The sparse library's entry points for Matrix Market files.
#include <bit>
#include <limits>
#include <memory>
#include <new>
#include <vector>

#include "core/error.hpp"
#include "magmasparse.h"
#include "matrix_market/reader.hpp"
#include "matrix_market/writer.hpp"

extern "C" magma_int_t magma_private_report(const char* routine, magma_int_t code,
                                            const char* message);

namespace tephra::matrix_market {
namespace {

template <class Body>
magma_int_t reporting(const char* routine, bool has_arguments, Body body) noexcept {
  try {
    if (!has_arguments) {
      throw Error(Status::invalid_pointer, "the matrix and the file name must not be null");
    }
    return body();
  } catch (const Error& error) {
    return magma_private_report(routine, static_cast<magma_int_t>(error.status()), error.what());
  } catch (const std::bad_alloc&) {
    return magma_private_report(routine, MAGMA_ERR_HOST_ALLOC, "out of host memory");
  } catch (const std::exception& error) {
    return magma_private_report(routine, MAGMA_ERR_UNKNOWN, error.what());
  }
}

template <Scalar T, class Matrix, class Convert>
magma_int_t read_csr(Matrix* a, const char* path, Convert convert, magma_queue_t queue) {
  std::ifstream file = open(path);
  Target target = Target::of<T>();
  target.sums_repeats = true;
  Contents contents = read(file, path, target);
  std::vector<magma_index_t> rows;
  std::vector<magma_index_t> cols;
  std::vector<std::remove_pointer_t<decltype(a->val)>> values;
  for (const Entry& entry : contents.entries) {
    if (contents.dense && entry.value == 0.0) continue;
    rows.push_back(entry.row);
    cols.push_back(entry.col);
    values.push_back(std::bit_cast<typename decltype(values)::value_type>(entry.as<T>()));
  }
  contents.entries = std::vector<Entry>();
  if (std::ssize(values) > std::numeric_limits<magma_index_t>::max()) {
    throw Error(Status::not_supported, path, " has ", values.size(),
                " entries, but a sparse matrix holds at most 2^31 - 1");
  }
  Matrix coo{};
  coo.storage_type = Magma_COO;
  coo.memory_location = Magma_CPU;
  coo.num_rows = static_cast<magma_int_t>(contents.rows);
  coo.num_cols = static_cast<magma_int_t>(contents.cols);
  coo.nnz = static_cast<magma_int_t>(values.size());
  coo.val = values.data();
  coo.row = rows.data();
  coo.col = cols.data();
  return convert(coo, a, Magma_COO, Magma_CSR, queue);
}

template <Scalar T, class Matrix, class Get>
magma_int_t write_csr(const Matrix& a, const char* path, Get get, magma_queue_t queue) {
  magma_int_t m = 0;
  magma_int_t n = 0;
  magma_index_t* row = nullptr;
  magma_index_t* col = nullptr;
  decltype(a.val) val = nullptr;
  if (const magma_int_t code = get(a, &m, &n, &row, &col, &val, queue)) return code;
  using Owner = std::unique_ptr<void, decltype(&magma_free_cpu)>;
  const Owner row_owner(row, magma_free_cpu);
  const Owner col_owner(col, magma_free_cpu);
  const Owner val_owner(val, magma_free_cpu);

  Contents contents{m, n, false, {}};
  contents.entries.reserve(row[m]);
  for (int i = 0; i < m; ++i) {
    for (magma_index_t k = row[i]; k < row[i + 1]; ++k) {
      contents.entries.push_back({i, col[k], 0, std::bit_cast<T>(val[k])});
    }
  }
  write(path, contents, ComplexScalar<T>, std::same_as<Real<T>, float>);
  return MAGMA_SUCCESS;
}

}  // namespace
}  // namespace tephra::matrix_market

#define TEPHRA_FILE_ROUTINES(x, T)                                                          \
  magma_int_t magma_##x##_csr_mtx(magma_##x##_matrix* A, const char* filename,              \
                                  magma_queue_t queue) {                                    \
    using namespace tephra::matrix_market;                                                  \
    return reporting(__func__, A != nullptr && filename != nullptr,                         \
                     [&] { return read_csr<T>(A, filename, magma_##x##mconvert, queue); }); \
  }                                                                                         \
  magma_int_t magma_##x##write_csrtomtx(magma_##x##_matrix A, const char* filename,         \
                                        magma_queue_t queue) {                              \
    using namespace tephra::matrix_market;                                                  \
    return reporting(__func__, filename != nullptr,                                         \
                     [&] { return write_csr<T>(A, filename, magma_##x##csrget, queue); });  \
  }
TEPHRA_FILE_ROUTINES(s, float)
TEPHRA_FILE_ROUTINES(d, double)
TEPHRA_FILE_ROUTINES(c, std::complex<float>)
TEPHRA_FILE_ROUTINES(z, std::complex<double>)
