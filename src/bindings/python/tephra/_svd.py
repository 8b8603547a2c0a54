"""The singular value decomposition, and what follows from it: ranks and least squares."""

import math
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from . import _native, _small
from ._checks import LinAlgError, member_error, require_finite, require_matrices
from ._eigen import eigh, eigvalsh
from ._libraries import Array, Library, operands
from ._qr import qr
from ._systems import product

UNSET: Any = object()  # for NumPy's pinv, in which rtol=None has a meaning of its own


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


@overload
def svd(
    a: Array,
    full_matrices: bool = ...,
    compute_uv: Literal[True] = ...,
    hermitian: bool = ...,
    *,
    overwrite_a: bool = ...,
    check_finite: bool = ...,
) -> SVDResult: ...
@overload
def svd(
    a: Array,
    full_matrices: bool = ...,
    compute_uv: bool = ...,
    hermitian: bool = ...,
    *,
    overwrite_a: bool = ...,
    check_finite: bool = ...,
) -> Array: ...
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    overwrite_a: bool = False,
    check_finite: bool = False,
) -> Array:
    """Factors `a`, of shape (..., m, n), into U diag(S) Vh, as `numpy.linalg.svd` does.

    S holds the k = min(m, n) singular values in descending order. U and Vh are square, or without
    `full_matrices` have the shapes (..., m, k) and (..., k, n). Without `compute_uv` the result is
    S alone. `hermitian` changes nothing, and `overwrite_a` allows `a` to be destroyed.

    A NaN or an infinity raises `LinAlgError`, or with `check_finite` SciPy's `ValueError`.
    """
    if compute_uv and not overwrite_a and (factors := _small.svd(a)):
        return SVDResult(*factors)
    with operands(a) as (library, (a,)):
        require_matrices(a)
        dtype = library.promote(a)
        if check_finite:
            require_finite(library, a=a)
        job = "N" if not compute_uv else "A" if full_matrices else "S"
        result = _svd(library, a, dtype, job, overwrite_a)
        return result if compute_uv else result.S


def svdvals(a: Array, overwrite_a: bool = False, check_finite: bool = False) -> Array:
    """The singular values alone, in descending order. The arguments are those of `svd`."""
    return svd(a, compute_uv=False, overwrite_a=overwrite_a, check_finite=check_finite)


def matrix_rank(
    a: Array, tol: Array = None, hermitian: bool = False, *, rtol: Array = None
) -> Array:
    """How many singular values exceed a threshold, as `numpy.linalg.matrix_rank` counts them.

    The threshold is `tol`, or `rtol` times the largest value, by default max(m, n) eps times it.
    Either may be an array that broadcasts against the batch. With `hermitian`, it reads only the
    lower triangle and finds eigenvalues, which is faster.
    """
    if tol is not None and rtol is not None:
        raise ValueError("give tol or rtol, but not both")
    with operands(a) as (library, (a,)):
        xp, integer = library.xp, library.supported("int64")
        if a.ndim < 2:
            return library.astype(xp.any(a != 0), integer)[()]
        values = eigvalsh(a) if hermitian else svdvals(a)
        if tol is not None:
            threshold = _per_member(library, tol, values)
        else:
            threshold = _threshold(library, values, _noise(library, a) if rtol is None else rtol)
        return _count(library, xp.abs(values) > threshold, integer)


def pinv(a: Array, rcond: Array = None, hermitian: bool = False, *, rtol: Array = UNSET) -> Array:
    """The pseudo-inverses of the matrices `a`, of shape (..., m, n), as in `numpy.linalg.pinv`.

    Singular values up to `rcond` or `rtol` times the largest count as zero. Either may be an array
    that broadcasts against the batch. The default is 1e-15 in double precision. In single
    precision, and with `rtol=None`, it is max(m, n) eps. With `hermitian`, it reads only the lower
    triangle and finds eigenvectors, which is faster.
    """
    if rcond is not None and rtol is not UNSET:
        raise ValueError("give rcond or rtol, but not both")
    with operands(a) as (library, (a,)):
        require_matrices(a)
        dtype = library.promote(a)
        if rcond is None and rtol is UNSET:
            # NumPy computes in double precision, and its default would invert our rounding errors.
            rcond = 1e-15 if library.real_type(dtype) == library.xp.float64 else None
        elif rcond is None:
            rcond = rtol
        if hermitian:
            values, u = eigh(a)
            vh = _adjoint(library, u)
        else:
            u, values, vh = _svd(library, a, dtype, "S")
        threshold = _threshold(library, values, _noise(library, a) if rcond is None else rcond)
        kept = library.xp.abs(values) > threshold
        return product(library, vh, _divide(library, _adjoint(library, u), values, kept), "C")


def lstsq(
    a: Array,
    b: Array,
    rcond: float | None = None,
    *,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
) -> tuple[Array, Array, Array, Array]:
    """The x of least norm that minimises the norm of a @ x - b, as `numpy.linalg.lstsq` finds it.

    `a` has the shape (..., m, n) and any rank, and `b` has (m,) or (..., m, k). Singular values up
    to `rcond` times the largest count as zero. The default is max(m, n) eps, and a number that is
    not between 0 and 1 stands for the unit roundoff.

    It returns (x, residuals, rank, s), where s holds the singular values. `residuals` holds the
    squared norm of each column's residual, but is empty unless m > n and every matrix has rank n.
    """
    with operands(a, b) as (library, (a, b)):
        require_matrices(a)
        xp, dtype = library.xp, library.promote(a, b)
        m, n = a.shape[-2:]
        if b.ndim == 0 or b.shape[0 if b.ndim == 1 else -2] != m:
            raise LinAlgError(
                f"a has the shape {tuple(a.shape)}, so b must have the shape ({m},) or "
                f"(..., {m}, k), but has {tuple(b.shape)}"
            )
        sides = b[:, None] if b.ndim == 1 else b
        batch = np.broadcast_shapes(tuple(a.shape[:-2]), tuple(sides.shape[:-2]))
        eps = float(xp.finfo(dtype).eps)
        rcond = max(m, n) * eps if rcond is None else float(rcond)
        rcond = rcond if 0 < rcond < 1 else eps / 2
        # gelsd refuses a NaN in b, which NumPy passes on in that column alone.
        if not batch and 0 not in (*a.shape, *b.shape) and xp.all(xp.isfinite(b)):
            x, rest, rank, s = _gelsd(library, a, sides, dtype, rcond, overwrite_a, overwrite_b)
        else:
            x, rest, rank, s = _solve_by_svd(library, a, library.astype(sides, dtype), rcond)
        if m > n and xp.all(rank == n):
            residuals = xp.sum(xp.abs(rest) ** 2, axis=-2)
        else:
            residuals = library.zeros((*batch, 0), s.dtype)
        return x[..., 0] if b.ndim == 1 else x, residuals, rank, s


def _gelsd(
    library: Library,
    a: Array,
    b: Array,
    dtype: Any,
    rcond: float,
    overwrite_a: bool,
    overwrite_b: bool,
) -> tuple[Array, Array, Array, Array]:
    """x, columns with the norms of the residuals, the rank and the values, for one matrix."""
    xp, (m, n) = library.xp, a.shape
    if m < n:  # room for the solutions
        b = library.join(library.astype(b, dtype), library.zeros((n - m, b.shape[-1]), dtype), 0)
    sides = library.columns(b, dtype, reuse=overwrite_b or m < n)
    s = library.empty((min(m, n),), library.real_type(dtype))
    buffers = [library.columns(a, dtype, reuse=overwrite_a), sides, s]
    failure, rank = library.call(_native.gelsd, buffers, rcond) or (None, 0)
    _raise_for(failure, ())
    sides = library.matrices(sides)
    x = sides if m <= n else library.matrices(library.columns(sides[:n], dtype))  # not a view of b
    return x, sides[n:], xp.asarray(rank, dtype=xp.int32, **library.placement)[()], library.array(s)


def _solve_by_svd(
    library: Library, a: Array, b: Array, rcond: float
) -> tuple[Array, Array, Array, Array]:
    """The same for any stacks."""
    u, s, vh = _svd(library, a, b.dtype, "S")
    kept = s > _threshold(library, s, rcond)
    parts = product(library, u, b, "C")
    x = product(library, vh, _divide(library, parts, s, kept), "C")
    rest = b - product(library, u, parts) if a.shape[-2] > a.shape[-1] else None
    return x, rest, _count(library, kept, library.xp.int32), s


def _svd(library: Library, a: Array, dtype: Any, job: str, overwrite: bool = False) -> SVDResult:
    """`job` is LAPACK's letter."""
    if not library.is_column_major(a):
        return _decompose(library, a, dtype, job, overwrite)
    u, s, vh = _decompose(library, library.transpose(a), dtype, job, overwrite)
    if job == "N":
        return SVDResult(None, s, None)
    return SVDResult(library.transpose(vh), s, library.transpose(u))


def _decompose(library: Library, a: Array, dtype: Any, job: str, overwrite: bool) -> SVDResult:
    """The native routines see the transpose of `a`, so its two sides change places."""
    batch, (m, n) = tuple(a.shape[:-2]), a.shape[-2:]
    k = min(m, n)
    s = library.empty((*batch, k), library.real_type(dtype))
    by_jacobi = _native.suits_jacobi(math.prod(batch), m, n)
    u = vh = None
    if job != "N":
        rows, columns = (m, n) if job == "A" and k > 0 and not by_jacobi else (k, k)
        u = library.empty((*batch, k, m) if by_jacobi else (*batch, m, rows), dtype)
        vh = library.empty((*batch, columns, n), dtype)
    if by_jacobi:
        matrices = library.buffer(a, dtype, reuse=True, written=False)
        _raise_for(library.call(_native.gesvj, [matrices, s, vh, u]), batch)
    else:
        matrices = library.buffer(a, dtype, reuse=overwrite)
        _raise_for(library.call(_native.gesvd, [matrices, s, vh, u], job), batch)
    if job == "N":
        return SVDResult(None, library.array(s), None)

    u, vh = library.array(u), library.array(vh)
    if by_jacobi:
        u = _adjoint(library, u)
    if job == "A":
        u = _complete(library, u)
        vh = library.transpose(_complete(library, library.transpose(vh)))
    return SVDResult(u, library.array(s), vh)


def _complete(library: Library, vectors: Array) -> Array:
    """Adds orthonormal columns until the matrices are square."""
    rows, columns = vectors.shape[-2:]
    if rows == columns:
        return vectors
    return library.join(vectors, qr(vectors, "complete").Q[..., columns:], -1)


def _raise_for(failure: tuple[int, int] | None, batch: tuple[int, ...]) -> None:
    if failure and failure[1] == _native.NOT_FINITE:
        raise member_error("holds a NaN or an infinity", batch, failure[0])
    if failure:
        raise member_error("has singular values that did not converge", batch, failure[0])


def _adjoint(library: Library, x: Array) -> Array:
    return library.transpose(library.conjugate(x))


def _noise(library: Library, a: Array) -> float:
    """Relative to the largest singular value, the size of those that rounding alone can make."""
    return float(max(a.shape[-2:]) * library.xp.finfo(library.promote(a)).eps)


def _per_member(library: Library, numbers: Array, values: Array) -> Array:
    return library.xp.asarray(numbers, dtype=values.dtype, **library.placement)[..., None]


def _threshold(library: Library, values: Array, relative: Array) -> Array:
    """The values are sorted, so the largest modulus is at one end."""
    largest = library.xp.maximum(library.xp.abs(values[..., :1]), library.xp.abs(values[..., -1:]))
    return _per_member(library, relative, values) * largest


def _count(library: Library, kept: Array, integer: Any) -> Array:
    return library.astype(library.xp.sum(library.astype(kept, integer), axis=-1), integer)[()]


def _divide(library: Library, rows: Array, values: Array, kept: Array) -> Array:
    """Divides each row by its value, or clears it if that is not kept."""
    where = library.xp.where
    return where(kept[..., None], rows / where(kept, values, 1.0)[..., None], 0.0)
