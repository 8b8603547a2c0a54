"""The QR factorization."""

import math
from typing import Literal, NamedTuple, overload

from . import _native
from ._checks import require_matrices
from ._libraries import Array, Library, operands
from ._systems import broadcast

BLOCK = 48  # wider blocks of nearly parallel reflectors would cost Q its orthogonality


class QRResult(NamedTuple):
    Q: Array
    R: Array


@overload
def qr(
    a: Array, mode: Literal["reduced", "complete"] = ..., *, overwrite_a: bool = ...
) -> QRResult: ...
@overload
def qr(a: Array, mode: Literal["r"], *, overwrite_a: bool = ...) -> Array: ...
@overload
def qr(a: Array, mode: Literal["raw"], *, overwrite_a: bool = ...) -> tuple[Array, Array]: ...
def qr(a: Array, mode: str = "reduced", *, overwrite_a: bool = False) -> Array:
    """Factors `a` into an orthonormal Q and an upper triangular R, as `numpy.linalg.qr` does.

    If `a` has the shape (..., m, n) and k = min(m, n), then `mode` chooses the result:

    - "reduced": (Q, R), of shapes (..., m, k) and (..., k, n)
    - "complete": (Q, R), of shapes (..., m, m) and (..., m, n)
    - "r": R alone, of shape (..., k, n)
    - "raw": (h, tau), where h is the transpose of LAPACK's packed factors
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode is {mode!r}, but must be 'reduced', 'complete', 'r' or 'raw'")
    with operands(a) as (library, (a,)):
        require_matrices(a)
        dtype = library.promote(a)
        *batch, m, n = a.shape
        h = library.columns(a, dtype, reuse=overwrite_a)
        tau = library.empty((*batch, min(m, n)), dtype)
        library.call(_native.geqrf, [h, tau])
        if mode == "raw":
            return library.array(h), library.array(tau)

        width = m if mode == "complete" else min(m, n)
        factors = library.matrices(h)
        r = library.triangle(factors[..., :width, :], lower=False)
        if mode == "r":
            return r
        if n == 0 or _native.is_batched(math.prod(batch), m * max(n, width)):
            return QRResult(_batched_q(library, factors, library.array(tau), width), r)
        q = library.empty((*batch, width, m), dtype)
        library.call(_native.orgqr, [h, tau, q])
        return QRResult(library.matrices(q), r)


def _batched_q(library: Library, factors: Array, tau: Array, width: int) -> Array:
    """The first `width` columns of each Q: the identity's, with the reflectors applied by blocks.

    The product of a block is I - V inv(S) V', where S is the strict upper triangle of V' V with
    1 / tau on the diagonal. The matrix products are Tephra's own, since the array library's may be
    in reduced precision.
    """
    xp, dtype = library.xp, factors.dtype
    batch, m, k = tuple(tau.shape[:-1]), factors.shape[-2], tau.shape[-1]

    def adjoint_times(left: Array, right: Array, rows: int, columns: int) -> Array:
        zeros = xp.zeros((*batch, columns, rows), dtype=dtype, **library.placement)
        product = library.buffer(zeros, dtype, reuse=True)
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
