"""The Cholesky factorization, and solves with triangular matrices."""

from . import _native, _small
from ._checks import find_singular, member_error, require_finite, require_square, trans_letter
from ._libraries import Array, Library, operands
from ._systems import Systems


def cholesky(a: Array, /, *, upper: bool = False, overwrite_a: bool = False) -> Array:
    """The lower triangular L with L @ L.conj().mT == a, as `numpy.linalg.cholesky` gives it.

    `a` has the shape (..., n, n), and only its lower triangle is read. With `upper`, the upper one
    is read and the result is L.conj().mT. A matrix that is not positive definite raises
    `LinAlgError`.
    """
    if not overwrite_a and (factor := _small.cholesky(a, not upper)) is not None:
        return factor
    with operands(a) as (library, (a,)):
        return _factor(library, a, not upper, overwrite_a, cut=True)


def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The Cholesky factor for `cho_solve`, as `scipy.linalg.cho_factor` gives it.

    It returns (c, lower). The factor is in the triangle of `c` that was read from `a`, and the
    other triangle has no meaning. A matrix that is not positive definite raises `LinAlgError`.
    """
    with operands(a) as (library, (a,)):
        if check_finite:
            require_finite(library, a=a)
        return _factor(library, a, bool(lower), overwrite_a), lower


def cho_solve(
    c_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves a @ x = b from the result of `cho_factor`, as `scipy.linalg.cho_solve` does."""
    c, lower = c_and_lower
    with operands(c, b) as (library, (c, b)):
        dtype = library.promote(c, b)
        systems = Systems(library, c, b, dtype, overwrite_b)
        if check_finite:
            require_finite(library, c=c, b=b)
        as_is = not library.is_column_major(c) and not library.is_complex(c)
        factor = systems.factor(c if as_is else library.transpose(c), dtype)
        library.call(_native.potrs, [factor, systems.buffer], bool(lower) != as_is)
        return systems.solutions()


def solve_triangular(
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves a @ x = b for a triangular `a`, as `scipy.linalg.solve_triangular` does.

    With `trans` 1 or "T" the system has the transpose of a, and with 2 or "C" its conjugate
    transpose. With `unit_diagonal` the diagonal counts as ones. Otherwise a zero on it raises
    `LinAlgError`.
    """
    letter = trans_letter(trans)
    with operands(a, b) as (library, (a, b)):
        dtype = library.promote(a, b)
        systems = Systems(library, a, b, dtype, overwrite_b)
        if check_finite:
            require_finite(library, a=a, b=b)
        if not unit_diagonal and (singular := find_singular(library, a)):
            raise singular
        as_is = not library.is_column_major(a) and not (letter == "C" and library.is_complex(a))
        if as_is:  # the routine then sees the transpose
            lower, letter = not lower, "T" if letter == "N" else "N"
        triangles = systems.factor(a if as_is else library.transpose(a), dtype)
        options = bool(lower), letter, bool(unit_diagonal)
        library.call(_native.trsm, [triangles, systems.buffer], *options)
        return systems.solutions()


def _factor(library: Library, a: Array, lower: bool, overwrite: bool, cut: bool = False) -> Array:
    require_square(a)
    # The factor of the transpose, from the other triangle, is the transpose of the factor.
    as_is = not library.is_column_major(a)
    if not overwrite and library.is_large_on_device(a):
        as_is = not lower  # the lower factorization is the faster, and either way needs one copy
    factor = (library.buffer if as_is else library.columns)(a, library.promote(a), reuse=overwrite)
    if failure := library.call(_native.potrf, [factor], lower != as_is):
        number, order = failure
        problem = f"is not positive definite: its leading minor of order {order} is not positive"
        raise member_error(problem, tuple(a.shape[:-2]), number)
    factor = library.array(factor)
    if cut:
        factor = library.cut(factor, lower == as_is)
    return factor if as_is else library.transpose(factor)
