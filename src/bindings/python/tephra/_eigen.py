"""Eigenvalues and eigenvectors of symmetric and Hermitian matrices."""

import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict, Unpack, overload

import numpy as np

from . import _native, _small
from ._checks import member_error, require_finite, require_square
from ._libraries import Array, operands
from ._systems import broadcast


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class Options(TypedDict, total=False):
    UPLO: str
    lower: bool
    type: int
    subset_by_index: Sequence[int] | None
    subset_by_value: Sequence[float] | None
    overwrite_a: bool
    overwrite_b: bool
    check_finite: bool


@overload
def eigh(
    a: Array, b: Array = ..., *, eigvals_only: Literal[False] = ..., **options: Unpack[Options]
) -> EighResult: ...
@overload
def eigh(a: Array, b: Array = ..., *, eigvals_only: bool, **options: Unpack[Options]) -> Array: ...
def eigh(
    a: Array, b: Array = None, *, eigvals_only: bool = False, **options: Unpack[Options]
) -> Array:
    """The eigenvalues, in ascending order, and the eigenvectors of symmetric or Hermitian matrices.

    It takes the arguments of `numpy.linalg.eigh`, and those of `scipy.linalg.eigh` except `driver`:

    - `a`: the matrices, of shape (..., n, n)
    - `b`: positive definite matrices, for a generalized problem; or NumPy's second argument, `UPLO`
    - `UPLO="U"` or `lower=False`: read the upper triangles, not the lower ones
    - `type`: 1 for A v = w B v (the default), 2 for A B v = w v, or 3 for B A v = w v
    - `subset_by_index=(first, last)`: only those eigenvalues, counted from 0 and including both
    - `subset_by_value=(low, high)`: only those with low < w <= high, of a single matrix
    - `eigvals_only`: return the eigenvalues alone
    - `overwrite_a`, `overwrite_b`: allow that array to be destroyed, which may save a copy
    - `check_finite`: refuse NaNs and infinities also in the triangles that are not read

    Column j of the eigenvectors belongs to eigenvalue j. `LinAlgError` is raised for a triangle
    that is not finite, and for a `b` that is not positive definite.
    """
    if b is None and not eigvals_only and not options and (pairs := _small.eigh(a)):
        return EighResult(*pairs)
    result = _eigh(a, b, not eigvals_only, **options)
    return result.eigenvalues if eigvals_only else result


def eigvalsh(a: Array, b: Array = None, **options: Unpack[Options]) -> Array:
    """The eigenvalues alone, in ascending order. The arguments are those of `eigh`."""
    return _eigh(a, b, False, **options).eigenvalues


def _eigh(
    a: Array,
    b: Array,
    vectors: bool,
    /,
    UPLO: str = "L",
    lower: bool = True,
    type: int = 1,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
) -> EighResult:
    if isinstance(b, str):
        UPLO, b = b, None
    if UPLO.upper() not in ("L", "U"):
        raise ValueError(f"UPLO is {UPLO!r}, but must be 'L' or 'U'")
    if type not in (1, 2, 3):
        raise ValueError(f"type is {type!r}, but must be 1, 2 or 3")
    lower = bool(lower) and UPLO.upper() == "L"

    with operands(*([a] if b is None else [a, b])) as (library, given):
        a, b = given[0], given[-1]
        require_square(a)
        batch, n = tuple(a.shape[:-2]), a.shape[-1]
        if len(given) == 2:
            require_square(b, "b")
            if b.shape[-1] != n:
                raise ValueError(f"a has order {n}, but b has order {b.shape[-1]}")
            batch = np.broadcast_shapes(batch, tuple(b.shape[:-2]))
        if check_finite:
            require_finite(library, **dict(zip("ab", given, strict=False)))
        kind, low, high = _range(n, batch, subset_by_index, subset_by_value)

        # A real matrix is its own transpose, with the triangles exchanged.
        as_is = not library.is_column_major(a) and not any(map(library.is_complex, given))
        prepare, dtype = library.buffer if as_is else library.columns, library.promote(*given)
        v = prepare(broadcast(library, a, batch), dtype, reuse=overwrite_a)
        metric = None
        if len(given) == 2:
            metric = prepare(broadcast(library, b, batch), dtype, reuse=overwrite_b)
        w = library.empty((*batch, n), library.real_type(dtype))
        options = int(type), vectors, lower != as_is, "A" if batch else kind, low, high
        failure, found = library.call(_native.syevdx, [v, w, metric], *options) or (None, n)
        if failure:
            raise member_error(_describe(failure[1], n, metric is not None), batch, failure[0])

        # The batched routine finds all the eigenvalues.
        wanted = slice(int(low) - 1, int(high)) if batch and kind == "I" else slice(found)
        w = library.array(w) if kind == "A" else library.array(w)[..., wanted]
        if not vectors:
            return EighResult(w, None)
        v = library.array(v)
        if w.shape[-1] < n:  # a view would keep the memory of all n vectors
            v = library.array(library.buffer(v[..., wanted, :], dtype))
        return EighResult(w, library.transpose(v))


def _range(
    n: int, batch: tuple[int, ...], by_index: Sequence[int] | None, by_value: Sequence[float] | None
) -> tuple[str, float, float]:
    """A subset as LAPACK states it."""
    if by_index is not None and by_value is not None:
        raise ValueError("give subset_by_index or subset_by_value, but not both")
    if by_index is not None:
        first, last = map(operator.index, by_index)
        if not 0 <= first <= last < n:
            raise ValueError(
                f"subset_by_index is {first, last}, but needs 0 <= first <= last < {n}"
            )
        return "I", first + 1, last + 1
    if by_value is not None:
        low, high = map(float, by_value)
        if not low < high:
            raise ValueError(f"subset_by_value is {low, high}, but needs low < high")
        if batch:
            raise ValueError(
                "subset_by_value needs a single matrix, as counts in a batch may differ"
            )
        return "V", low, high
    return "A", 0, 0


def _describe(info: int, n: int, generalized: bool) -> str:
    if info == _native.NOT_FINITE:
        return "holds a NaN or an infinity" + (", or its b does, or they overflow" * generalized)
    if info > n:
        return f"has a b that is not positive definite, from its leading minor of order {info - n}"
    return "has eigenvalues that did not converge"
