// The driver geev, with the members that calls.hpp describes.
#pragma once

#include "standin/lapack/workspace.hpp"

namespace tephra::standin {

template <char Precision>
struct Geev {
  static constexpr const char* kStem = "geev";
  static constexpr Int kNotFinite = -4;  // A's position; LAPACK would fail in its balancing
  static constexpr int kValueArrays = is_complex(Precision) ? 1 : 2;
  Option jobvl, jobvr;
  In n;
  void* a;
  In lda;
  void *w, *wi;  // w is wr if the matrix is real, and otherwise wi is null
  void* vl;
  In ldvl;
  void* vr;
  In ldvr;
  Workspace space;
  Out info;

  bool has_vectors() const { return is(jobvl, 'V') || is(jobvr, 'V'); }

  int bad_argument(char /*precision*/) const {
    if (!is(jobvl, 'V') && !is(jobvl, 'N')) return 1;
    if (!is(jobvr, 'V') && !is(jobvr, 'N')) return 2;
    if (*n < 0) return 3;
    if (is_too_short(lda, *n)) return 5;
    if (is_too_short(ldvl, is(jobvl, 'V') ? *n : 1)) return 7 + kValueArrays;
    if (is_too_short(ldvr, is(jobvr, 'V') ? *n : 1)) return 9 + kValueArrays;
    const double columns = is_complex(Precision) ? 2 : has_vectors() ? 4 : 3;
    return space.bad_argument(11 + kValueArrays, {columns * static_cast<double>(*n)});
  }
  Problem problem() const {
    if (space.is_query()) return {};
    const Int reals = is_complex(Precision) ? 2 * *n : *n;
    return {{a, *n, *n, *lda}, {}, {w, reals, 1, reals}, Goal::nonsymmetric};
  }
  auto arrays() const {
    if constexpr (is_complex(Precision)) {
      return std::tuple(n, a, lda, w, vl, ldvl, vr, ldvr);
    } else {
      return std::tuple(n, a, lda, w, wi, vl, ldvl, vr, ldvr);
    }
  }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(jobvl, jobvr), arrays(), space.arguments<Precision, false>(),
                  std::tuple(info, kOptionLength, kOptionLength));
  }
  magma_int_t on_tephra(void* routine) const {
    const auto job = [](Option option) { return is(option, 'V') ? MagmaVec : MagmaNoVec; };
    return call_tephra_with_all(routine, info, std::tuple(job(jobvl), job(jobvr)), arrays(),
                                space.unused<Precision>());
  }
};

}  // namespace tephra::standin
