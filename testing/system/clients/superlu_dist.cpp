// The calls with which SuperLU_DIST factors the supernodes of one level: the diagonal blocks with
// static pivoting, then the panels of U and L, and the products for the Schur complement.
#include <magma.h>

#include "client.hpp"

// SuperLU_DIST declares this itself, so the header's types must agree.
// NOLINTNEXTLINE(readability-redundant-declaration)
extern "C" void magmablas_dtrsm_vbatched_nocheck(magma_side_t side, magma_uplo_t uplo,
                                                 magma_trans_t trans, magma_diag_t diag,
                                                 magma_int_t* m, magma_int_t* n, double alpha,
                                                 double** dA_array, magma_int_t* ldda,
                                                 double** dB_array, magma_int_t* lddb,
                                                 magma_int_t batchCount, magma_queue_t queue);

using namespace client;

int main() {
  constexpr double kTolerance = 0.25;
  Session session;
  const Ints widths{3, 70, 1, 34};
  const Ints below{10, 45, 0, 80};
  const Ints beside{12, 66, 0, 0};
  magma_int_t* const k = session.upload(widths);
  magma_int_t* const m = session.upload(below);
  magma_int_t* const n = session.upload(beside);
  magma_int_t* const info = session.upload(Ints(4, -1));
  Batch diagonal(session, widths, widths, 1, 40);
  diagonal.given[0](0, 0) = -1e-9;
  diagonal.upload();
  diagonal.given[0](0, 0) = -kTolerance;
  const Batch u(session, widths, beside, 2);
  const Batch l(session, below, widths, 3);
  const Batch schur(session, below, beside, 4);

  require(magma_dgetrf_nopiv_expert_vbatched(k, k, diagonal.list, diagonal.ld, nullptr, kTolerance,
                                             info, 4, session.queue) == 0,
          "getrf_nopiv_expert_vbatched");
  magmablas_dtrsm_vbatched_nocheck(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaUnit, k, n, 1,
                                   diagonal.list, diagonal.ld, u.list, u.ld, 4, session.queue);
  magmablas_dtrsm_vbatched_nocheck(MagmaRight, MagmaUpper, MagmaNoTrans, MagmaNonUnit, m, k, 1,
                                   diagonal.list, diagonal.ld, l.list, l.ld, 4, session.queue);
  magmablas_dgemm_vbatched_max_nocheck(MagmaNoTrans, MagmaNoTrans, m, n, k, 1, l.list, l.ld, u.list,
                                       u.ld, 0, schur.list, schur.ld, 4, 80, 66, 70, session.queue);

  require(session.download(info, 4) == Ints{1, 0, 0, 0}, "the count of replaced pivots");
  for (std::size_t i = 0; i < widths.size(); ++i) {
    Matrix l11 = diagonal.result(i);
    const Matrix u11 = upper_triangle(l11);
    for (magma_int_t j = 0; j < l11.cols; ++j) {
      std::fill_n(&l11(0, j), j, 0);
      l11(j, j) = 1;
    }
    const auto is_product = [](const Matrix& c, const Matrix& a, const Matrix& b) {
      return is_near(c, add_product({a.rows, b.cols}, 1, a, b));
    };
    require(is_product(diagonal.given[i], l11, u11), "the diagonal block");
    require(is_product(u.given[i], l11, u.result(i)), "the panel of U");
    require(is_product(l.given[i], l.result(i), u11), "the panel of L");
    require(is_product(schur.result(i), l.result(i), u.result(i)), "the Schur complement");
  }
}
