"""Dense linear algebra on GPUs and multicore CPUs, for NumPy, PyTorch, CuPy and JAX arrays.

The functions have the names, arguments and results of `numpy.linalg` and `scipy.linalg`. They take
stacks of matrices, whose leading dimensions broadcast, and return the kind of array that they are
given, on the same device. Integers are promoted to float64.
"""

from . import sparse
from ._checks import LinAlgError
from ._cholesky import cho_factor, cho_solve, cholesky, solve_triangular
from ._eigen import EighResult, eigh, eigvalsh
from ._ldl import ldl
from ._lu import SlogdetResult, det, inv, lu_factor, lu_solve, slogdet, solve
from ._native import VERSION
from ._nonsymmetric import EigResult, eig, eigvals, schur
from ._qr import QRResult, qr
from ._svd import SVDResult, lstsq, matrix_rank, pinv, svd, svdvals

__version__ = VERSION
__all__ = [
    "EigResult",
    "EighResult",
    "LinAlgError",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "det",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "ldl",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matrix_rank",
    "pinv",
    "qr",
    "schur",
    "slogdet",
    "solve",
    "solve_triangular",
    "sparse",
    "svd",
    "svdvals",
]
