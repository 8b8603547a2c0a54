// The calls with which STRUMPACK factors the fronts of one level and solves with them, and
// compresses a tile of low rank by pivoted QR or by its SVD.
#include <magma_dvbatched.h>

#include <utility>

#include "client.hpp"

using namespace client;

namespace {

void factor_fronts(Session& session) {
  magma_queue_t queue = session.queue;
  const Ints separators{5, 0, 75, 33};
  const Ints updates{9, 4, 40, 0};
  const Ints ones(4, 1);
  magma_int_t* const d1 = session.upload(separators);
  magma_int_t* const d2 = session.upload(updates);
  magma_int_t* const increments = session.upload(ones);
  magma_int_t* const info = session.upload(Ints(4, -1));
  std::vector<magma_int_t*> pivots;
  for (const magma_int_t order : separators) pivots.push_back(session.upload(Ints(order)));
  const Batch f11(session, separators, separators, 1);
  Batch f12(session, separators, updates, 2);
  const Batch f21(session, updates, separators, 3);
  const Batch f22(session, updates, updates, 4);
  const Batch x(session, separators, ones, 5);
  const Batch y(session, updates, ones, 6);

  magma_int_t bytes = -1;
  require(magma_dgetrf_vbatched_max_nocheck_work(nullptr, nullptr, 75, 75, 75, 75 * 75, nullptr,
                                                 nullptr, nullptr, nullptr, nullptr, &bytes, 4,
                                                 queue) == 0 &&
              bytes >= 0,
          "the query");
  require(magma_dgetrf_vbatched_max_nocheck_work(
              d1, d1, 75, 75, 75, 75 * 75, f11.list, f11.ld, session.upload(pivots), info,
              session.upload(std::vector<char>(bytes)), &bytes, 4, queue) == 0,
          "getrf_vbatched_max_nocheck_work");
  require(session.download(info, 4) == Ints(4), "info");

  // STRUMPACK has a kernel of its own for these swaps.
  const std::vector<Matrix> unswapped = f12.given;
  for (std::size_t i = 0; i < pivots.size(); ++i) {
    const Ints rows = session.download(pivots[i], separators[i]);
    for (magma_int_t k = 0; k < separators[i]; ++k) {
      for (magma_int_t j = 0; j < updates[i]; ++j)
        std::swap(f12.given[i](k, j), f12.given[i](rows[k] - 1, j));
    }
  }
  f12.upload();
  for (const auto& [uplo, diag] : {std::pair{MagmaLower, MagmaUnit}, {MagmaUpper, MagmaNonUnit}}) {
    magmablas_dtrsm_vbatched_max_nocheck(MagmaLeft, uplo, MagmaNoTrans, diag, 75, 40, d1, d2, 1,
                                         f11.list, f11.ld, f12.list, f12.ld, 4, queue);
  }
  magmablas_dgemm_vbatched_max_nocheck(MagmaNoTrans, MagmaNoTrans, d2, d2, d1, -1, f21.list, f21.ld,
                                       f12.list, f12.ld, 1, f22.list, f22.ld, 4, 40, 40, 75, queue);
  magmablas_dgemv_vbatched_max_nocheck(MagmaNoTrans, d2, d1, -1, f21.list, f21.ld, x.list,
                                       increments, 1, y.list, increments, 4, 40, 75, queue);

  for (std::size_t i = 0; i < pivots.size(); ++i) {
    const Matrix solved = f12.result(i);
    require(is_near(add_product({solved.rows, solved.cols}, 1, f11.given[i], solved), unswapped[i]),
            "trsm_vbatched_max_nocheck");
    require(is_near(f22.result(i), add_product(f22.given[i], -1, f21.given[i], solved)),
            "gemm_vbatched_max_nocheck");
    require(is_near(y.result(i), add_product(y.given[i], -1, f21.given[i], x.given[i])),
            "gemv_vbatched_max_nocheck");
  }
}

constexpr magma_int_t kRows = 50;
constexpr magma_int_t kCols = 36;
constexpr magma_int_t kRank = 6;

void compress_by_qr(Session& session, const Matrix& tile) {
  const magma_int_t lwork = (kCols + 1) * magma_get_dgeqp3_nb(kRows, kCols) + 2 * kCols;
  double* const a = session.upload(tile.entries);
  Ints order(kCols);
  magma_int_t info = -1;
  magma_dgeqp3_gpu(kRows, kCols, a, kRows, order.data(), session.upload(std::vector<double>(kCols)),
                   session.upload(std::vector<double>(lwork)), lwork, &info);
  require(info == 0, "geqp3_gpu");
  Matrix r = tile;
  r.entries = session.download(a, kRows * kCols);
  r = upper_triangle(r);
  require(std::abs(r(kRank - 1, kRank - 1)) > 0.1 && std::abs(r(kRank, kRank)) < 1e-12,
          "the rank from QR");
  // Q keeps the products of columns.
  for (magma_int_t j = 0; j < kCols; ++j) {
    double difference = 0;
    for (magma_int_t i = 0; i < kRows; ++i) {
      difference += r(i, j / 2) * r(i, j) - tile(i, order[j / 2] - 1) * tile(i, order[j] - 1);
    }
    require(std::abs(difference) < 1e-10, "R");
  }
}

void compress_by_svd(const Matrix& tile) {
  const magma_int_t lwork = kCols * (2 * kCols + 3 + 2 * magma_get_dgesvd_nb(kRows, kCols));
  Matrix a = tile;
  Matrix u(kRows, kCols);
  Matrix vt(kCols, kCols);
  std::vector<double> values(kCols);
  std::vector<double> work(lwork);
  magma_int_t info = -1;
  magma_dgesvd(MagmaSomeVec, MagmaSomeVec, kRows, kCols, a.entries.data(), kRows, values.data(),
               u.entries.data(), kRows, vt.entries.data(), kCols, work.data(), lwork, &info);
  require(info == 0 && values[kRank - 1] > 0.1 && values[kRank] < 1e-12, "gesvd");
  for (magma_int_t j = 0; j < kCols; ++j) {
    for (magma_int_t i = 0; i < kRows; ++i) u(i, j) *= j < kRank ? values[j] : 0;
  }
  require(is_near(add_product({kRows, kCols}, 1, u, vt), tile), "the truncated SVD");
}

}  // namespace

int main() {
  Session session;
  factor_fronts(session);
  const Matrix tile = add_product({kRows, kCols}, 1, Matrix::sample(kRows, kRank, 7),
                                  Matrix::sample(kRank, kCols, 8));
  compress_by_qr(session, tile);
  compress_by_svd(tile);
}
