"""The QR factorization, with and without column pivoting."""

import math
from typing import Literal, NamedTuple, TypedDict, Unpack, overload

from . import _native, _small
from ._checks import require_finite, require_matrices
from ._libraries import NUMPY, Array, Library, operands
from ._systems import broadcast

MODES = "reduced", "economic", "complete", "full", "r", "raw"
BLOCK = 48  # wider blocks of nearly parallel reflectors would cost Q its orthogonality


class QRResult(NamedTuple):
    Q: Array
    R: Array


class Options(TypedDict, total=False):
    overwrite_a: bool
    check_finite: bool


@overload
def qr(
    a: Array,
    mode: Literal["reduced", "complete", "economic", "full"] = ...,
    *,
    pivoting: Literal[False] = ...,
    **options: Unpack[Options],
) -> QRResult: ...
@overload
def qr(
    a: Array, mode: Literal["r"], *, pivoting: Literal[False] = ..., **options: Unpack[Options]
) -> Array: ...
@overload
def qr(
    a: Array, mode: str = ..., *, pivoting: bool = ..., **options: Unpack[Options]
) -> tuple[Array, ...]: ...
def qr(
    a: Array, mode: str | None = None, *, pivoting: bool = False, **options: Unpack[Options]
) -> Array:
    """Factors `a` into an orthonormal Q and an upper triangular R, as `numpy.linalg.qr` does.

    If `a` has the shape (..., m, n) and k = min(m, n), then `mode` chooses the result:

    - "reduced" (the default) or "economic": (Q, R), of shapes (..., m, k) and (..., k, n)
    - "complete" or "full": (Q, R), of shapes (..., m, m) and (..., m, n)
    - "r": R alone, of shape (..., k, n)
    - "raw": (h, tau), where h is the transpose of LAPACK's packed factors

    With `pivoting`, it factors `a[:, P]`, so that the moduli on R's diagonal fall. The defaults and
    results are then those of `scipy.linalg.qr`:

    - "full" (the default) or "economic": (Q, R, P)
    - "r": (R, P), where R has the shape (..., m, n)
    - "raw": ((h, tau), R, P), where h is LAPACK's packed factors and R has the shape (..., k, n)

    `overwrite_a` allows `a` to be destroyed. `check_finite` is on only with `pivoting`.
    """
    mode = ("full" if pivoting else "reduced") if mode is None else mode
    if mode not in MODES:
        raise ValueError(f"mode is {mode!r}, but must be one of {MODES}")
    if mode == "reduced" and not pivoting and not options and (factors := _small.qr(a)):
        return QRResult(*factors)
    return _qr(a, mode, pivoting, **options)


def _qr(
    a: Array,
    mode: str,
    pivoting: bool,
    /,
    overwrite_a: bool = False,
    check_finite: bool | None = None,
) -> Array:
    with operands(a) as (library, (a,)):
        require_matrices(a)
        xp, dtype = library.xp, library.promote(a)
        if pivoting if check_finite is None else check_finite:
            require_finite(library, a=a)
        *batch, m, n = a.shape
        h = library.columns(a, dtype, reuse=overwrite_a)
        width = m if mode in ("complete", "full") or (pivoting and mode == "r") else min(m, n)
        as_batch = n == 0 or _native.is_batched(math.prod(batch), m * max(n, width))
        if as_batch or pivoting or mode == "raw":
            tau = library.empty((*batch, min(m, n)), dtype)
        else:  # where the routines for one matrix want it
            tau = NUMPY.empty((*batch, min(m, n)), library.name_of(dtype))
        if pivoting:
            # Without rows, the columns stay in this order.
            numbers = xp.arange(n, dtype=xp.int32, **library.placement)
            order = library.buffer(broadcast(library, numbers, tuple(batch), 1), xp.int32)
            library.call(_native.geqp3, [h, tau, order])
        else:
            library.call(_native.geqrf, [h, tau])
        if mode == "raw" and not pivoting:
            return library.array(h), library.array(tau)

        factors = library.matrices(h)
        r = library.triangle(factors if width == m else factors[..., :width, :], lower=False)
        if mode == "r":
            return (r, library.array(order)) if pivoting else r
        if mode == "raw":
            return (factors, library.array(tau)), r, library.array(order)
        if as_batch:
            q = _batched_q(library, factors, library.array(tau), width)
        else:
            if width == n:  # Q can take the place of the factors
                buffer = library.buffer(library.array(h), dtype, reuse=True)
            else:
                buffer = library.empty((*batch, width, m), dtype)
            library.call(_native.orgqr, [h, tau, buffer])
            q = library.matrices(buffer)
        return (q, r, library.array(order)) if pivoting else QRResult(q, r)


def _batched_q(library: Library, factors: Array, tau: Array, width: int) -> Array:
    """The first `width` columns of each Q: the identity's, with the reflectors applied by blocks.

    The product of a block is I - V inv(S) V', where S is the strict upper triangle of V' V with
    1 / tau on the diagonal. The matrix products are Tephra's own, since the array library's may be
    in reduced precision.
    """
    xp, dtype = library.xp, factors.dtype
    batch, m, k = tuple(tau.shape[:-1]), factors.shape[-2], tau.shape[-1]

    def adjoint_times(left: Array, right: Array, rows: int, columns: int) -> Array:
        product = library.buffer(library.zeros((*batch, columns, rows), dtype), dtype, reuse=True)
        library.call(_native.gemm, [left, right, product], "C", 1.0)
        return product

    # A reflector whose tau is 0 is the identity, and so is one whose vector is 0.
    is_identity = (tau == 0)[..., None, :]
    reciprocals = 1 / xp.where(is_identity, 1.0, tau[..., None, :])
    vectors = library.triangle(factors[..., :k], lower=True, offset=-1) + library.eye(m, k, dtype)
    vectors = xp.where(is_identity, 0.0, vectors)

    q = library.buffer(broadcast(library, library.eye(width, m, dtype), batch), dtype)
    for first in reversed(range(0, k, BLOCK)):
        size = min(BLOCK, k - first)
        block = slice(first, first + size)
        v = library.columns(vectors[..., block], dtype, reuse=True, written=False)
        gram = library.array(adjoint_times(v, v, size, size))
        s = xp.where(library.eye(size, size, dtype) == 1, reciprocals[..., block], gram)
        s = library.buffer(s, dtype, reuse=True, written=False)
        w = adjoint_times(v, q, size, width)
        library.call(_native.trsm, [s, w], False, "N", False)
        library.call(_native.gemm, [v, w, q], "N", -1.0)
    return library.matrices(q)
