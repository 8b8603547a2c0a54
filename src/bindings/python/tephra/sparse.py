"""Krylov solvers for the sparse matrices of SciPy and CuPy.

They follow `scipy.sparse.linalg`, except that the preconditioner `M` is a name, and that they take
no callback or LinearOperator. A SciPy matrix goes with NumPy's vectors, and a CuPy matrix with
CuPy's, which are used where they lie.
"""

from typing import Any, Literal, TypeAlias

from . import _native
from ._checks import LinAlgError
from ._libraries import Array, Library, operands

__all__ = ["bicgstab", "cg", "gmres", "idr"]

Preconditioner: TypeAlias = Literal["jacobi", "block_jacobi", "ilu", "ic"] | None
SparseMatrix: TypeAlias = Any
"""A sparse matrix or array of SciPy or CuPy, in any format."""

# The constants of magmasparse.h.
_CG, _GMRES, _BICGSTAB, _IDR = 441, 442, 443, 454
_PRECONDITIONERS = {None: 451, "jacobi": 437, "block_jacobi": 508, "ilu": 445, "ic": 446}
_STAGNATION, _BREAKDOWN, _NOT_CONVERGED = -201, -202, -205
_LARGEST = 2**31 - 1


def _indices(library: Library, x: Array) -> Array:
    """A buffer of 32-bit indices. One that does not fit must not wrap round into the matrix."""
    xp = library.xp
    if x.dtype != xp.int32 and not 0 <= int(xp.min(x)) <= int(xp.max(x)) <= _LARGEST:
        raise ValueError("the indices of A must be from 0 to 2^31 - 1")
    return library.buffer(x, xp.int32, reuse=True, written=False)


def _solve(
    method: int,
    a: SparseMatrix,
    b: Array,
    x0: Array | None,
    rtol: float,
    atol: float,
    maxiter: int | None,
    preconditioner: Preconditioner,
    block_size: int,
    restart: int = 1,
) -> tuple[Array, int]:
    if not hasattr(a, "tocsr"):
        raise TypeError(f"A must be a sparse matrix of SciPy or CuPy, not {type(a).__name__}")
    if len(a.shape) != 2 or a.shape[0] != a.shape[1]:
        raise ValueError(f"A has the shape {tuple(a.shape)}, but must be square")
    if not isinstance(preconditioner, str | None) or preconditioner not in _PRECONDITIONERS:
        raise ValueError(f"M is {preconditioner!r}, but must be one of {list(_PRECONDITIONERS)}")
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol and atol are {rtol} and {atol}, but must not be negative")
    n = a.shape[0]
    maxiter = max(10 * n, 1) if maxiter is None else maxiter
    if min(maxiter, restart, block_size) < 1:
        raise ValueError("maxiter, restart, s and block_size must be at least 1")
    steps_per_iteration = min(restart, max(n, 1)) if method == _GMRES else 1

    a = a.tocsr()
    given = (a.indptr, a.indices, a.data, b, *(() if x0 is None else (x0,)))
    with operands(*given) as (library, (offsets, columns, values, *vectors)):
        for name, vector in zip(("b", "x0"), vectors, strict=False):
            if tuple(vector.shape) not in ((n,), (n, 1)):
                raise ValueError(f"{name} has the shape {tuple(vector.shape)}, but needs ({n},)")
        dtype = library.promote(values, *vectors)
        b, *guess = (library.xp.reshape(vector, (n,)) for vector in vectors)
        if n == 0:
            return library.zeros((0,), dtype), 0
        if offsets.shape[0] != n + 1 or int(offsets[n]) > min(columns.shape[0], values.shape[0]):
            raise ValueError("the indptr of A does not match its shape, indices and data")
        if 0 in (columns.shape[0], values.shape[0]):  # an empty array has no address
            columns, values = library.zeros((1,), library.xp.int32), library.zeros((1,), dtype)
        x = library.buffer(guess[0] if guess else library.zeros((n,), dtype), dtype)
        offsets, columns = _indices(library, offsets), _indices(library, columns)
        values, b = (library.buffer(v, dtype, reuse=True, written=False) for v in (values, b))
        code, steps, message = _native.iterate(
            library.export(offsets),
            library.export(columns),
            library.export(values),
            library.export(b),
            library.export(x),
            method,
            _PRECONDITIONERS[preconditioner],
            block_size,
            rtol,
            atol,
            min(maxiter * steps_per_iteration, _LARGEST),
            min(restart, n),
        )
        if code in (_NOT_CONVERGED, _STAGNATION):
            return library.array(x), max(-(-steps // steps_per_iteration), 1)
        if code not in (0, _BREAKDOWN):
            raise LinAlgError(message)
        return library.array(x), code


def cg(
    A: SparseMatrix,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Preconditioner = None,
    block_size: int = 8,
) -> tuple[Array, int]:
    """Solves A x = b by conjugate gradients, for a Hermitian positive definite A.

    It starts from `x0`, or zero, and takes at most `maxiter` iterations, by default 10 n. `M` is
    "jacobi", "block_jacobi" with blocks of order `block_size`, "ilu", "ic" or None.

    Returns x and info. An info of 0 means that norm(b - A x), computed afresh, is at most
    max(rtol norm(b), atol). A positive one is the number of iterations that did not reach that, and
    a negative one means a breakdown.

    Raises LinAlgError if A proves not to be positive definite or the preconditioner has a bad
    pivot, and ValueError for an entry that is not finite.
    """
    return _solve(_CG, A, b, x0, rtol, atol, maxiter, M, block_size)


def bicgstab(
    A: SparseMatrix,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Preconditioner = None,
    block_size: int = 8,
) -> tuple[Array, int]:
    """Solves A x = b by BiCGSTAB, for any square A. The rest is as for `cg`."""
    return _solve(_BICGSTAB, A, b, x0, rtol, atol, maxiter, M, block_size)


def gmres(
    A: SparseMatrix,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int = 20,
    maxiter: int | None = None,
    M: Preconditioner = None,
    block_size: int = 8,
) -> tuple[Array, int]:
    """Solves A x = b by GMRES, for any square A, with `restart` steps in a cycle.

    As in SciPy, `maxiter` and a positive info count cycles. The rest is as for `cg`.
    """
    return _solve(_GMRES, A, b, x0, rtol, atol, maxiter, M, block_size, restart)


def idr(
    A: SparseMatrix,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    s: int = 4,
    maxiter: int | None = None,
    M: Preconditioner = None,
    block_size: int = 8,
) -> tuple[Array, int]:
    """Solves A x = b by IDR(s), for any square A, with `s` shadow vectors.

    A larger s takes fewer iterations and more memory. The rest is as for `cg`.
    """
    return _solve(_IDR, A, b, x0, rtol, atol, maxiter, M, block_size, s)
