/* The enumerators that routines take as options, and their conversions. */
#ifndef MAGMA_OPTIONS_H
#define MAGMA_OPTIONS_H

#include "magma_config.h"

#ifdef MAGMA_HAVE_CUDA
#include <cublas_v2.h>
#endif

typedef enum { MagmaFalse = 0, MagmaTrue = 1 } magma_bool_t;
typedef enum { MagmaRowMajor = 101, MagmaColMajor = 102 } magma_order_t;
typedef enum {
  MagmaNoTrans = 111,
  MagmaTrans = 112,
  MagmaConjTrans = 113,
  Magma_ConjTrans = MagmaConjTrans
} magma_trans_t;
typedef enum { MagmaUpper = 121, MagmaLower = 122, MagmaFull = 123 } magma_uplo_t;
typedef enum { MagmaNonUnit = 131, MagmaUnit = 132 } magma_diag_t;
typedef enum { MagmaLeft = 141, MagmaRight = 142 } magma_side_t;
typedef enum {
  MagmaOneNorm = 171,
  MagmaTwoNorm = 173,
  MagmaFrobeniusNorm = 174,
  MagmaInfNorm = 175,
  MagmaMaxNorm = 177
} magma_norm_t;
typedef enum {
  MagmaDistUniform = 201,
  MagmaDistSymmetric = 202,
  MagmaDistNormal = 203
} magma_dist_t;
typedef enum {
  MagmaHermGeev = 241,
  MagmaHermPoev = 242,
  MagmaNonsymPosv = 243,
  MagmaSymPosv = 244
} magma_sym_t;
typedef enum {
  MagmaNoPacking = 291,
  MagmaPackSubdiag = 292,
  MagmaPackSupdiag = 293,
  MagmaPackColumn = 294,
  MagmaPackRow = 295,
  MagmaPackLowerBand = 296,
  MagmaPackUpeprBand = 297, /* MAGMA's spelling */
  MagmaPackAll = 298
} magma_pack_t;
typedef enum {
  MagmaNoVec = 301,
  MagmaVec = 302,
  MagmaIVec = 303,
  MagmaAllVec = 304,
  MagmaSomeVec = 305,
  MagmaOverwriteVec = 306,
  MagmaBacktransVec = 307
} magma_vec_t;
typedef enum { MagmaRangeAll = 311, MagmaRangeV = 312, MagmaRangeI = 313 } magma_range_t;
typedef enum { MagmaQ = 322, MagmaP = 323 } magma_vect_t;
typedef enum { MagmaForward = 391, MagmaBackward = 392 } magma_direct_t;
typedef enum { MagmaColumnwise = 401, MagmaRowwise = 402 } magma_storev_t;
typedef enum { MagmaHybrid = 701, MagmaNative = 702 } magma_mode_t;

/* The same options as LAPACK spells them. */
#define MagmaNoTransStr "NoTrans"
#define MagmaTransStr "Trans"
#define MagmaConjTransStr "ConjTrans"
#define Magma_ConjTransStr MagmaConjTransStr
#define MagmaUpperStr "Upper"
#define MagmaLowerStr "Lower"
#define MagmaFullStr "Full"
#define MagmaNonUnitStr "NonUnit"
#define MagmaUnitStr "Unit"
#define MagmaLeftStr "Left"
#define MagmaRightStr "Right"
#define MagmaNoVecStr "NoVec"
#define MagmaVecStr "Vec"
#define MagmaIVecStr "IVec"
#define MagmaAllVecStr "AllVec"
#define MagmaSomeVecStr "SomeVec"
#define MagmaOverwriteVecStr "OverwriteVec"
#define MagmaBacktransVecStr "BacktransVec"
#define MagmaForwardStr "Forward"
#define MagmaBackwardStr "Backward"
#define MagmaColumnwiseStr "Columnwise"
#define MagmaRowwiseStr "Rowwise"

MAGMA_BEGIN_API

/* From LAPACK's letters. An unknown letter is reported as an error, and gives 0. */

/** The option for `letter`, which is N or Y, in either case. */
magma_bool_t magma_bool_const(char letter);
/** The option for `letter`, which is R or C, in either case. */
magma_order_t magma_order_const(char letter);
/** The option for `letter`, which is N, T or C, in either case. */
magma_trans_t magma_trans_const(char letter);
/** The option for `letter`, which is U or L, or F, A or G for MagmaFull, in either case. */
magma_uplo_t magma_uplo_const(char letter);
/** The option for `letter`, which is N or U, in either case. */
magma_diag_t magma_diag_const(char letter);
/** The option for `letter`, which is L or R, in either case. */
magma_side_t magma_side_const(char letter);
/** The option for `letter`, which is 1 or O, 2, F or E, I, or M, in either case. */
magma_norm_t magma_norm_const(char letter);
/** The option for `letter`, which is U, S or N, in either case. */
magma_dist_t magma_dist_const(char letter);
/** The option for `letter`, which is H, P, N or S, in either case. */
magma_sym_t magma_sym_const(char letter);
/** The option for `letter`, which is N, U, L, C, R, B, Q or Z, in either case. */
magma_pack_t magma_pack_const(char letter);
/** The option for `letter`, which is N, V, I, A, S, O or B, in either case. */
magma_vec_t magma_vec_const(char letter);
/** The option for `letter`, which is A, V or I, in either case. */
magma_range_t magma_range_const(char letter);
/** The option for `letter`, which is Q or P, in either case. */
magma_vect_t magma_vect_const(char letter);
/** The option for `letter`, which is F or B, in either case. */
magma_direct_t magma_direct_const(char letter);
/** The option for `letter`, which is C or R, in either case. */
magma_storev_t magma_storev_const(char letter);

/* To LAPACK's words. An unknown value is reported as an error, and gives "?". */

/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_bool_const(magma_bool_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_order_const(magma_order_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_trans_const(magma_trans_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_uplo_const(magma_uplo_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_diag_const(magma_diag_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_side_const(magma_side_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_norm_const(magma_norm_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_dist_const(magma_dist_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_sym_const(magma_sym_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_pack_const(magma_pack_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_vec_const(magma_vec_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_range_const(magma_range_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_vect_const(magma_vect_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_direct_const(magma_direct_t value);
/** A word for `value` that starts with LAPACK's letter. */
const char* lapack_storev_const(magma_storev_t value);

#ifdef MAGMA_HAVE_CUDA
/* To cuBLAS's options. An unknown value is reported as an error, and gives one that cuBLAS refuses.
 */

/** cuBLAS's name for `value`. */
cublasOperation_t cublas_trans_const(magma_trans_t value);
/** cuBLAS's name for `value`. */
cublasFillMode_t cublas_uplo_const(magma_uplo_t value);
/** cuBLAS's name for `value`. */
cublasDiagType_t cublas_diag_const(magma_diag_t value);
/** cuBLAS's name for `value`. */
cublasSideMode_t cublas_side_const(magma_side_t value);
#endif

MAGMA_END_API

/* To LAPACKE's letters. */
#define lapacke_bool_const(value) (*lapack_bool_const(value))
#define lapacke_order_const(value) (*lapack_order_const(value))
#define lapacke_trans_const(value) (*lapack_trans_const(value))
#define lapacke_uplo_const(value) (*lapack_uplo_const(value))
#define lapacke_diag_const(value) (*lapack_diag_const(value))
#define lapacke_side_const(value) (*lapack_side_const(value))
#define lapacke_norm_const(value) (*lapack_norm_const(value))
#define lapacke_dist_const(value) (*lapack_dist_const(value))
#define lapacke_sym_const(value) (*lapack_sym_const(value))
#define lapacke_pack_const(value) (*lapack_pack_const(value))
#define lapacke_vec_const(value) (*lapack_vec_const(value))
#define lapacke_range_const(value) (*lapack_range_const(value))
#define lapacke_vect_const(value) (*lapack_vect_const(value))
#define lapacke_direct_const(value) (*lapack_direct_const(value))
#define lapacke_storev_const(value) (*lapack_storev_const(value))

#endif
