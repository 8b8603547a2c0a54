"""The factorization of symmetric and Hermitian matrices that need not be definite."""

from . import _native
from ._checks import require_finite, require_square
from ._libraries import Array, operands


def ldl(
    a: Array,
    lower: bool = True,
    hermitian: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
) -> tuple[Array, Array, Array]:
    """Factors `a`, of shape (..., n, n), with Bunch-Kaufman pivots, as `scipy.linalg.ldl` does.

    It returns (lu, d, perm), where `a` is `lu @ d @ lu.conj().T`. `d` has blocks of order 1 and 2
    on its diagonal, and `lu[perm]` is triangular with a diagonal of ones. `lower` chooses both that
    triangle and the one of `a` that is read. A singular matrix gives a singular `d`.

    A complex `a` must be Hermitian, and the imaginary parts of its diagonal are not read.
    """
    with operands(a) as (library, (a,)):
        require_square(a)
        xp, dtype = library.xp, library.promote(a)
        if library.is_complex(a) and not hermitian:
            raise ValueError("hermitian is False, but complex symmetric matrices are not supported")
        if check_finite:
            require_finite(library, a=a)
        lu = library.columns(a, dtype, reuse=overwrite_a)
        d = library.empty(tuple(a.shape), dtype)
        order = library.empty(tuple(a.shape[:-1]), xp.int32)
        library.call(_native.ldl, [lu, d, order], bool(lower))
        perm = library.astype(library.array(order), library.supported("int64"))
        return library.matrices(lu), library.matrices(d), perm
