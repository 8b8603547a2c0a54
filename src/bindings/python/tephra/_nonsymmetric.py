"""Eigenvalues, eigenvectors and Schur forms of matrices that need not be Hermitian."""

from typing import Any, Literal, NamedTuple, overload

from . import _native
from ._checks import member_error, require_finite, require_square
from ._libraries import Array, Library, operands


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


@overload
def eig(
    a: Array,
    *,
    left: Literal[False] = ...,
    right: Literal[True] = ...,
    overwrite_a: bool = ...,
    check_finite: bool = ...,
) -> EigResult: ...
@overload
def eig(
    a: Array,
    *,
    left: bool = ...,
    right: bool = ...,
    overwrite_a: bool = ...,
    check_finite: bool = ...,
) -> Array: ...
def eig(
    a: Array,
    *,
    left: bool = False,
    right: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = False,
) -> Array:
    """The eigenvalues and eigenvectors of `a`, of shape (..., n, n), as in `numpy.linalg.eig`.

    The values are not sorted. Column j of the vectors belongs to value j, and has norm 1. The
    results are complex, unless `a` and all the eigenvalues of its batch are real.

    `left` and `right` are SciPy's. With both the result is (w, vl, vr), and with neither it is w.
    `overwrite_a` allows `a` to be destroyed. A NaN or an infinity raises `LinAlgError`, or with
    `check_finite` SciPy's `ValueError`.
    """
    with operands(a) as (library, (a,)):
        dtype = _checked_type(library, a, check_finite)
        matrices, w = library.columns(a, dtype, reuse=overwrite_a), _values(library, a, dtype)
        sides = [library.empty(a.shape, dtype) if wanted else None for wanted in (left, right)]
        _raise_for(library.call(_native.geev, [matrices, w, *sides]), a)
        w, vectors = library.array(w), [library.array(v) for v in sides if v is not None]
        if not library.is_complex(w):
            w, imaginary = w[..., 0, :], w[..., 1, :]
            if library.xp.any(imaginary != 0):
                w = _complex(library, w, imaginary)
                vectors = [_unpack(library, v, imaginary[..., None]) for v in vectors]
        vectors = [library.transpose(v) for v in vectors]
        if len(vectors) == 1:
            return EigResult(w, *vectors)
        return (w, *vectors) if vectors else w


def eigvals(a: Array, *, overwrite_a: bool = False, check_finite: bool = False) -> Array:
    """The eigenvalues alone. The arguments are those of `eig`."""
    return eig(a, right=False, overwrite_a=overwrite_a, check_finite=check_finite)


def schur(
    a: Array, output: str = "real", *, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array]:
    """Factors `a`, of shape (..., n, n), into Z T Z', as `scipy.linalg.schur` does without `sort`.

    It returns (T, Z), where Z is unitary. If `a` is complex or `output` is "complex", T is upper
    triangular. Otherwise T is real, and has a 2 x 2 block on its diagonal for each conjugate pair.

    `overwrite_a` allows `a` to be destroyed. A NaN or an infinity raises `ValueError`, or without
    `check_finite` a `LinAlgError`.
    """
    if output not in ("real", "complex", "r", "c"):
        raise ValueError(f"output is {output!r}, but must be 'real' or 'complex'")
    with operands(a) as (library, (a,)):
        dtype = _checked_type(library, a, check_finite)
        if output.startswith("c"):
            dtype = _complex_type(library, dtype)
        t, z = library.columns(a, dtype, reuse=overwrite_a), library.empty(a.shape, dtype)
        _raise_for(library.call(_native.gees, [t, _values(library, a, dtype), z]), a)
        return library.matrices(t), library.matrices(z)


def _checked_type(library: Library, a: Array, check_finite: bool) -> Any:
    require_square(a)
    dtype = library.promote(a)
    if check_finite:
        require_finite(library, a=a)
    return dtype


def _values(library: Library, a: Array, dtype: Any) -> Array:
    """A buffer for the eigenvalues, whose real and imaginary parts are apart if `dtype` is real."""
    parts = (2,) if dtype == library.real_type(dtype) else ()
    return library.empty((*a.shape[:-2], *parts, a.shape[-1]), dtype)


def _complex_type(library: Library, dtype: Any) -> Any:
    single = library.real_type(dtype) == library.xp.float32
    return library.supported("complex64" if single else "complex128")


def _complex(library: Library, real: Array, imaginary: Array) -> Array:
    dtype = _complex_type(library, real.dtype)
    return library.astype(real, dtype) + 1j * library.astype(imaginary, dtype)


def _unpack(library: Library, rows: Array, imaginary: Array) -> Array:
    """The rows of a conjugate pair hold the real and imaginary parts of its first vector."""
    where = library.xp.where
    before = library.join(rows[..., -1:, :], rows[..., :-1, :], -2)
    after = library.join(rows[..., 1:, :], rows[..., :1, :], -2)
    first, second = imaginary > 0, imaginary < 0
    return _complex(
        library, where(second, before, rows), where(first, after, where(second, -rows, 0.0))
    )


def _raise_for(failure: tuple[int, int] | None, a: Array) -> None:
    if failure is None:
        return
    member, info = failure
    if info == _native.NOT_FINITE:
        raise member_error("holds a NaN or an infinity", tuple(a.shape[:-2]), member)
    raise member_error("has eigenvalues that did not converge", tuple(a.shape[:-2]), member)
