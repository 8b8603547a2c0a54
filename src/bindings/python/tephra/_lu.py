"""What follows from the LU factorization: solves, inverses and determinants."""

import math
import warnings
from typing import Any, NamedTuple

from . import _native, _small
from ._checks import (
    LinAlgError,
    find_singular,
    member_error,
    require_finite,
    require_matrices,
    require_square,
    trans_letter,
)
from ._libraries import Array, Library, operands
from ._systems import Systems


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def solve(a: Array, b: Array, *, overwrite_a: bool = False, overwrite_b: bool = False) -> Array:
    """Solves a @ x = b, as `numpy.linalg.solve` does.

    `a` has the shape (..., n, n), and `b` has (n,) or (..., n, k). An overwrite flag allows that
    array to be destroyed, which may save a copy. A singular matrix raises `LinAlgError`.
    """
    if not overwrite_a and not overwrite_b and (x := _small.solve(a, b)) is not None:
        return x
    with operands(a, b) as (library, (a, b)):
        return _solve(library, a, b, overwrite_a, overwrite_b)


def inv(a: Array, *, overwrite_a: bool = False) -> Array:
    """Inverts the matrices `a`, of shape (..., n, n). A singular one raises `LinAlgError`."""
    if not overwrite_a and (x := _small.inv(a)) is not None:
        return x
    with operands(a) as (library, (a,)):
        require_square(a)
        dtype = library.promote(a)
        if a.ndim == 2:
            inverse = library.empty(a.shape, dtype)
            _solve_one(library, a, inverse, dtype, overwrite_a, inverts=True)
            return library.matrices(inverse)
        identity = library.eye(a.shape[-1], a.shape[-1], dtype)
        # Its transpose is column-major already.
        return _solve(library, a, library.transpose(identity), overwrite_a, True)


def slogdet(a: Array, *, overwrite_a: bool = False) -> SlogdetResult:
    """The sign and the logarithm of the modulus of each determinant, which cannot overflow.

    For a complex matrix the sign has modulus 1. A singular matrix gives (0, -inf).
    """
    with operands(a) as (library, (a,)):
        sign, logarithm = _slogdet(library, a, overwrite_a)
        dtype = library.promote(a)
        logarithm = library.astype(logarithm, library.real_type(dtype))
        return SlogdetResult(library.astype(sign, dtype)[()], logarithm[()])


def det(a: Array, *, overwrite_a: bool = False) -> Array:
    """The determinants of the matrices `a`, of shape (..., n, n)."""
    with operands(a) as (library, (a,)):
        sign, logarithm = _slogdet(library, a, overwrite_a)
        return library.astype(sign * library.xp.exp(logarithm), library.promote(a))[()]


def lu_factor(
    a: Array, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array]:
    """Factors `a`, of shape (..., m, n), with row exchanges, as `scipy.linalg.lu_factor` does.

    It returns (lu, piv). `lu` holds U, and below the diagonal L, whose diagonal of ones is not
    stored. Row i was exchanged with row `piv[i]`. A singular matrix gives a `RuntimeWarning`.
    """
    with operands(a) as (library, (a,)):
        require_matrices(a)
        if check_finite:
            require_finite(library, a=a)
        lu, pivots, singular = _factor(library, a, library.promote(a), overwrite_a)
        if singular:
            warnings.warn(str(singular), RuntimeWarning, stacklevel=2)
        return library.transpose(lu), pivots - 1


def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int | str = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves a @ x = b from the result of `lu_factor`, as `scipy.linalg.lu_solve` does.

    With `trans` 1 the system has the transpose of a, and with 2 its conjugate transpose.
    """
    with operands(*lu_and_piv, b) as (library, (lu, pivots, b)):
        xp, dtype = library.xp, library.promote(lu, b)
        systems = Systems(library, lu, b, dtype, overwrite_b)
        if pivots.shape != lu.shape[:-1] or "int" not in library.name_of(pivots.dtype):
            raise ValueError(f"piv must hold integers, and have the shape {tuple(lu.shape[:-1])}")
        if xp.any((pivots < 0) | (pivots >= lu.shape[-1])):
            raise ValueError(f"piv must hold row numbers from 0 to {lu.shape[-1] - 1}")
        if check_finite:
            require_finite(library, b=b)
        pivots = library.astype(pivots, xp.int32) + 1
        return _substitute(systems, library.transpose(lu), pivots, dtype, trans_letter(trans))


def _factor(
    library: Library, a: Array, dtype: Any, overwrite: bool
) -> tuple[Array, Array, LinAlgError | None]:
    """The transposed factors, the pivots counted from 1, and the error if a matrix is singular."""
    # Factoring the transpose of a row-major matrix would exchange columns, not rows, and so would
    # be unstable on some matrices that LAPACK solves well.
    lu = library.columns(a, dtype, reuse=overwrite)
    pivots = library.empty((*a.shape[:-2], min(a.shape[-2:])), library.xp.int32)
    failure = library.call(_native.getrf, [lu, pivots])
    lu = library.array(lu)
    # A batch also reports NaNs, which NumPy passes on.
    return lu, library.array(pivots), find_singular(library, lu) if failure else None


def _substitute(systems: Systems, lu: Array, pivots: Array, dtype: Any, trans: str) -> Array:
    library = systems.library
    factors = [systems.factor(lu, dtype), systems.factor(pivots, library.xp.int32, dimensions=1)]
    library.call(_native.getrs, [*factors, systems.buffer], trans)
    return systems.solutions()


def _solve_one(
    library: Library, a: Array, sides: Array, dtype: Any, overwrite: bool, inverts: bool
) -> None:
    """In one call, so that the pivots need not travel."""
    lu = library.columns(a, dtype, reuse=overwrite)
    if column := library.call(_native.gesv, [lu, sides], inverts):
        raise member_error(f"is singular: pivot {column - 1} is zero", (), 0)


def _solve(library: Library, a: Array, b: Array, overwrite_a: bool, overwrite_b: bool) -> Array:
    dtype = library.promote(a, b)
    systems = Systems(library, a, b, dtype, overwrite_b)
    if not systems.batch and 0 not in b.shape:
        _solve_one(library, a, systems.buffer, dtype, overwrite_a, inverts=False)
        return systems.solutions()
    lu, pivots, singular = _factor(library, a, dtype, overwrite_a)
    if singular:
        raise singular
    return _substitute(systems, lu, pivots, dtype, "N")


def _slogdet(library: Library, a: Array, overwrite: bool) -> tuple[Array, Array]:
    """In double precision, since an error in the logarithm is a relative one in the determinant."""
    require_square(a)
    xp, is_complex = library.xp, library.is_complex(a)
    lu, pivots, _ = _factor(library, a, library.promote(a), overwrite)
    wide = library.supported("complex128" if is_complex else "float64")
    diagonal = library.astype(library.diagonal(lu), wide)
    is_zero = diagonal == 0
    moduli = xp.where(is_zero, 1.0, xp.abs(diagonal))
    if is_complex:  # a complex division would overflow with a subnormal modulus
        signs = xp.real(diagonal) / moduli + 1j * (xp.imag(diagonal) / moduli)
    else:
        signs = xp.where(diagonal < 0, -1.0, xp.ones_like(diagonal))
    rows = xp.arange(1, a.shape[-1] + 1, dtype=xp.int32, **library.placement)
    sign = xp.prod(xp.where(pivots == rows, signs, -signs), axis=-1)
    singular = xp.any(is_zero, axis=-1)
    logarithm = xp.sum(xp.log(moduli), axis=-1)
    return xp.where(singular, 0.0, sign), xp.where(singular, -math.inf, logarithm)
