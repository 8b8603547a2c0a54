// Products and solves on members of varying size, against the host's BLAS, and what they refuse.
#include "lapack/lapack.hpp"
#include "members.hpp"

namespace tephra::test {
namespace {

using support::to_c;

template <Scalar T>
class VaryingBlas : public WithLibrary {
 protected:
  // The kernel for products has one way for the first pair, and another for all others.
  static std::array<std::pair<T, T>, 4> coefficients() {
    T odd = 0.75;
    if constexpr (ComplexScalar<T>) odd.imag(-0.5);
    return {{{-1, 2}, {odd, T{1} - odd}, {odd, 0}, {0, odd}}};
  }

  // A beta of 0 must not read them.
  static Matrices<T> results(const Ints& rows, const Ints& cols, T beta) {
    Matrices<T> c = generate_members<T>(rows, cols, {.seed = 300});
    for (auto& member : c) {
      if (beta == T{0} && !member.empty()) member(0, 0) = std::numeric_limits<Real<T>>::quiet_NaN();
    }
    return c;
  }

  // `found` is alpha op(A) op(B) + beta C on the part, and C elsewhere.
  static void expect_product(Part part, Op op_a, Op op_b, T alpha, HostView<const T> a,
                             HostView<const T> b, T beta, HostView<const T> c,
                             HostView<const T> found) {
    support::Matrix<T> product(c.rows(), c.cols());
    if (!a.empty()) Lapack<T>::gemm(op_a, op_b, alpha, a, b, T{0}, product);
    const double tolerance =
        30 * support::epsilon<T> * static_cast<double>(a.rows() + a.cols() + 1);
    double error = 0;
    for (Index j = 0; j < c.cols(); ++j) {
      for (Index i = 0; i < c.rows(); ++i) {
        const bool is_written = part == Part::all || (part == Part::lower ? i >= j : i <= j);
        const T expected =
            is_written ? product(i, j) + (beta == T{0} ? T{0} : beta * c(i, j)) : c(i, j);
        error = support::worst(std::abs(found(i, j) - expected), error);
      }
    }
    EXPECT_LT(error, tolerance) << c.rows() << " x " << c.cols() << ", alpha " << alpha << ", ops "
                                << static_cast<char>(op_a) << static_cast<char>(op_b);
  }

  const Ints m_ = draw_sizes({0, 4, 4, 70, 1, 33}, 34, 12, 1);
  const Ints n_ = draw_sizes({3, 0, 5, 66, 130, 2}, 34, 12, 2);
  const Ints k_ = draw_sizes({3, 4, 0, 50, 1, 70}, 34, 12, 3);
  const DeviceInts dm_{m_};
  const DeviceInts dn_{n_};
  const DeviceInts dk_{k_};
  const magma_int_t count_ = count_of(m_);
};
TYPED_TEST_SUITE(VaryingBlas, BatchScalars, ScalarLetters);

constexpr std::array kOps{Op::none, Op::transpose, Op::adjoint};

template <Scalar T>
Matrices<T> factors_for(Op op, const Ints& rows, const Ints& cols, std::uint64_t seed = 1) {
  return op == Op::none ? generate_members<T>(rows, cols, {.seed = seed})
                        : generate_members<T>(cols, rows, {.seed = seed});
}

TYPED_TEST(VaryingBlas, Gemm) {
  using T = TypeParam;
  for (int turn = 0; turn < 9; ++turn) {
    const auto [op_a, op_b] = std::pair{kOps.at(turn / 3), kOps.at(turn % 3)};
    const auto [alpha, beta] = this->coefficients().at(turn % 7 % 4);
    const auto a = factors_for<T>(op_a, this->m_, this->k_);
    const auto b = factors_for<T>(op_b, this->k_, this->n_, 100);
    const auto c = this->results(this->m_, this->n_, beta);
    const Members<T> da(a);
    const Members<T> db(b);
    const Members<T> dc(c);
    const auto call = [&](auto routine, auto... maxima) {
      EXPECT_ACCEPTED(routine(to_c(op_a), to_c(op_b), this->dm_, this->dn_, this->dk_, in_c(alpha),
                              alpha == T{0} ? nullptr : da.list.data(), da.ld, db.list, db.ld,
                              in_c(beta), dc.list, dc.ld, this->count_, maxima..., nullptr));
    };
    turn % 2 == 0 ? call(TEPHRA_MAGMA(magmablas_, gemm_vbatched))
                  : call(TEPHRA_MAGMA(magmablas_, gemm_vbatched_max_nocheck), 70, 200, 0);
    for (int i = 0; i < this->count_; ++i) {
      this->expect_product(Part::all, op_a, op_b, alpha, a[i], b[i], beta, c[i], dc[i]);
    }
  }
}

TYPED_TEST(VaryingBlas, SyrkAndHerk) {
  using T = TypeParam;
  for (int turn = 0; turn < (ComplexScalar<T> ? 8 : 4); ++turn) {
    const Op mirror = turn < 4 ? Op::transpose : Op::adjoint;
    const Op op = turn % 2 == 0 ? Op::none : mirror;
    const Uplo uplo = turn / 2 % 2 == 0 ? Uplo::lower : Uplo::upper;
    auto [alpha, beta] = this->coefficients().at(turn % 4);
    const auto a = factors_for<T>(op, this->m_, this->k_);
    auto c = this->results(this->m_, this->m_, beta);
    const Members<T> da(a);
    const Members<T> dc(c);
    const auto call = [&](auto routine, auto factor, auto of_c, auto... maxima) {
      EXPECT_ACCEPTED(routine(to_c(uplo), to_c(op), this->dm_, this->dk_, factor, da.list, da.ld,
                              of_c, dc.list, dc.ld, this->count_, maxima..., nullptr));
    };
    if (turn < 4) {
      call(TEPHRA_MAGMA(magmablas_, syrk_vbatched), in_c(alpha), in_c(beta));
    } else if constexpr (ComplexScalar<T>) {
      alpha.imag(0);
      beta.imag(0);
      call(by_scalar<T>(0, 0, magmablas_cherk_vbatched_max_nocheck,
                        magmablas_zherk_vbatched_max_nocheck),
           alpha.real(), beta.real(), 70, 70);
    }
    for (int i = 0; i < this->count_; ++i) {
      const auto found = dc[i];
      for (Index j = 0; j < c[i].cols() && mirror == Op::adjoint; ++j) {
        c[i](j, j) = std::real(c[i](j, j));
        EXPECT_EQ(std::imag(found(j, j)), 0);
      }
      this->expect_product(part_of(uplo), op, op == Op::none ? mirror : Op::none, alpha, a[i], a[i],
                           beta, c[i], found);
    }
  }
}

template <Scalar T>
support::Matrix<T> column_from(HostView<const T> row, bool backward) {
  support::Matrix<T> column(row.cols(), 1);
  for (Index i = 0; i < row.cols(); ++i) column(i) = row(0, backward ? row.cols() - 1 - i : i);
  return column;
}

TYPED_TEST(VaryingBlas, GemvWithIncrementsOfEitherSign) {
  using T = TypeParam;
  const Ints ones(this->count_, 1);
  const auto a = generate_members<T>(this->m_, this->n_);
  const Members<T> da(a);
  for (int turn = 0; turn < 4; ++turn) {
    const Op op = kOps.at(turn % 3);
    const auto [alpha, beta] = this->coefficients().at(turn);
    const auto x = generate_members<T>(ones, op == Op::none ? this->n_ : this->m_, {.seed = 100});
    const auto y = this->results(ones, op == Op::none ? this->m_ : this->n_, beta);
    const Members<T> dx(x);
    const Members<T> dy(y);
    Ints incx = dx.ld.entries();
    Ints incy = dy.ld.entries();
    for (int i = 0; i < this->count_; ++i) ((i + turn) % 2 == 0 ? incx : incy)[i] *= -1;
    const DeviceInts dincx(incx);
    const DeviceInts dincy(incy);
    EXPECT_ACCEPTED(TEPHRA_MAGMA(magmablas_, gemv_vbatched)(
        to_c(op), this->dm_, this->dn_, in_c(alpha), da.list, da.ld, dx.list, dincx, in_c(beta),
        dy.list, dincy, this->count_, nullptr));
    for (int i = 0; i < this->count_; ++i) {
      if (a[i].empty()) {
        EXPECT_TRUE(y[i].empty() || support::identical<T>(y[i], dy[i]));
        continue;
      }
      this->expect_product(Part::all, op, Op::none, alpha, a[i], column_from<T>(x[i], incx[i] < 0),
                           beta, column_from<T>(y[i], incy[i] < 0),
                           column_from<T>(dy[i], incy[i] < 0));
    }
  }
}

TYPED_TEST(VaryingBlas, TrsmWithFewOrManyRightHandSides) {
  using T = TypeParam;
  const Ints orders{0, 4, 70, 1, 33, 64, 17};
  const auto a = generate_members<T>(orders, orders, {support::Kind::dominant});
  const Members<T> da(a);
  for (int turn = 0; turn < 12; ++turn) {
    const Side side = turn / 6 == 0 ? Side::left : Side::right;
    const Uplo uplo = turn / 3 % 2 == 0 ? Uplo::lower : Uplo::upper;
    const Op op = kOps.at(turn % 3);
    const T alpha = this->coefficients().at(turn % 5 % 4).first;
    for (const Ints& nrhs : {Ints{2, 0, 3, 1, 4, 1, 2}, Ints{2, 0, 7, 40, 1, 5, 33}}) {
      const Ints& m = side == Side::left ? orders : nrhs;
      const Ints& n = side == Side::left ? nrhs : orders;
      const auto b = this->results(m, n, alpha);
      const Members<T> db(b);
      const DeviceInts dm(m);
      const DeviceInts dn(n);
      EXPECT_ACCEPTED(TEPHRA_MAGMA(magmablas_, trsm_vbatched_nocheck)(
          to_c(side), to_c(uplo), to_c(op), MagmaNonUnit, dm, dn, in_c(alpha), da.list, da.ld,
          db.list, db.ld, count_of(m), nullptr));
      for (std::size_t i = 0; i < m.size(); ++i) {
        const auto x = db[i];
        Lapack<T>::trmm(side, uplo, op, Diag::non_unit, T{1}, a[i], x);
        this->expect_product(Part::all, op, op, T{0}, {nullptr, orders[i], 0, 1}, {}, alpha, b[i],
                             x);
      }
    }
  }
}

class VaryingArguments : public WithLibrary {
 protected:
  const Ints n_{2, 3, 0};
  const DeviceInts dn_{n_};
  const Matrices<double> a_ = generate_members<double>(n_, n_);
  const Members<double> da_{a_};
  const DeviceInts info_{{7, 7, 7}};
};

TEST_F(VaryingArguments, ABadEntryIsNamedAndNothingIsWritten) {
  const DeviceInts negative({2, -1, -5});
  const DeviceInts short_ld({2, 2, 0});
  const DeviceInts increments({-1, 1, 0});
  EXPECT_REPORTS(magma_dpotrf_vbatched(MagmaLower, negative, da_.list, da_.ld, info_, 3, nullptr),
                 -2, "argument 2 (n[1]) is -1, but must be at least 0");
  EXPECT_REPORTS(magma_dgetrf_nopiv_vbatched(dn_, dn_, da_.list, short_ld, info_, 3, nullptr), -4,
                 "(ldda[1]) is 2, but must be at least 3");
  EXPECT_REFUSED(magmablas_dgemv_vbatched(MagmaNoTrans, dn_, dn_, 1, da_.list, da_.ld, da_.list,
                                          da_.ld, 0, da_.list, increments, 3, nullptr),
                 -11, "(incy[2]) is 0", "nonzero");
  EXPECT_REPORTS(
      magma_dpotrf_vbatched_max_nocheck(MagmaLower, dn_, da_.list, da_.ld, info_, 3, -1, nullptr),
      -7, "max_n");
  EXPECT_REPORTS(magma_dpotrf_vbatched(MagmaLower, nullptr, da_.list, da_.ld, info_, 3, nullptr),
                 MAGMA_ERR_INVALID_PTR, "n is null");
  EXPECT_EQ(info_.entries(), Ints(3, 7));
  for (const int i : {0, 1}) EXPECT_TRUE(support::identical<double>(a_[i], da_[i]));
}

TEST_F(VaryingArguments, QueriesAndEmptyBatchesNeedNoArrays) {
  magma_int_t bytes = -1;
  EXPECT_EQ(magma_dgetrf_vbatched_max_nocheck_work(nullptr, nullptr, 9, 9, 9, 81, nullptr, nullptr,
                                                   nullptr, nullptr, nullptr, &bytes, 3, nullptr),
            0);
  EXPECT_GT(bytes, 0);
  EXPECT_EQ(magma_dgetrf_vbatched(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, 0, nullptr),
            0);
  const DeviceInts zeros(Ints(3));
  EXPECT_EQ(magma_dpotrf_vbatched(MagmaLower, zeros, da_.list, da_.ld, info_, 3, nullptr), 0);
  EXPECT_EQ(info_.entries(), Ints(3));
}

TEST_F(VaryingArguments, SizesAreReadInTheQueuesOrder) {
  magma_queue_t queue = nullptr;
  magma_queue_create(current_device(), &queue);
  const DeviceInts late({-1, -1, -1});
  {
    const Backlog backlog(queue);
    magma_icopyvector_async(3, dn_, 1, late, 1, queue);
    EXPECT_EQ(magma_dgetrf_nopiv_vbatched(late, late, da_.list, da_.ld, info_, 3, queue), 0);
    magma_queue_sync(queue);
  }
  magma_queue_destroy(queue);
  EXPECT_DOUBLE_EQ(da_[1](1, 0), a_[1](1, 0) / a_[1](0, 0));
}

}  // namespace
}  // namespace tephra::test
