// The calls with which DCA++ transforms many matrices of different orders, as T M T'.
#include "client.hpp"

using namespace client;

int main() {
  Session session;
  const Ints frequencies(4, 24);
  const Ints orders{37, 0, 70, 5};
  magma_int_t* const m = session.upload(frequencies);
  magma_int_t* const n = session.upload(orders);
  const Batch t(session, frequencies, orders, 1);
  const Batch vertices(session, orders, orders, 2);
  const Batch half(session, frequencies, orders, 3);
  const Batch whole(session, frequencies, frequencies, 4);

  magmablas_dgemm_vbatched_max_nocheck(MagmaNoTrans, MagmaNoTrans, m, n, n, 1, t.list, t.ld,
                                       vertices.list, vertices.ld, 0, half.list, half.ld, 4, 24, 70,
                                       70, session.queue);
  magmablas_dgemm_vbatched(MagmaNoTrans, MagmaConjTrans, m, m, n, 1, half.list, half.ld, t.list,
                           t.ld, 0, whole.list, whole.ld, 4, session.queue);

  for (std::size_t i = 0; i < orders.size(); ++i) {
    const Matrix left = add_product({24, orders[i]}, 1, t.given[i], vertices.given[i]);
    require(is_near(half.result(i), left), "gemm_vbatched_max_nocheck");
    require(is_near(whole.result(i), add_product({24, 24}, 1, left, t.given[i], true)),
            "gemm_vbatched");
  }
}
