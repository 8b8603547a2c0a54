"""Shortcuts for one small square PyTorch tensor on a GPU.

Each of PyTorch's operations takes a fair part of the time of such a factorization, so these only
allocate the results, and leave the rest to one native call. They give None for any other argument
and after any failure, and the caller then takes the general path.
"""

import sys
from collections.abc import Callable

from . import _native
from ._libraries import Array, PyTorch

LARGEST_ORDER = 256  # whose copy fits in a block of the native module's scratch memory


def cholesky(a: Array, lower: bool) -> Array:
    if not (export := _exporter_of_matrix(a)):
        return None
    factor = a.new_empty(a.shape)
    return factor if _native.small_cholesky(export(a), export(factor), lower) else None


def solve(a: Array, b: Array) -> Array:
    if not (export := _exporter_of_matrix(a)) or not _exporter(b):
        return None
    shape, n = b.shape, a.shape[0]
    if len(shape) not in (1, 2) or shape[0] != n or 0 in shape:
        return None
    if b.dtype != a.dtype or b.get_device() != a.get_device():
        return None
    x = a.new_empty_strided(shape, (1, n)[: len(shape)])
    return x if _native.small_solve(export(a), export(b), export(x)) else None


def inv(a: Array) -> Array:
    if not (export := _exporter_of_matrix(a)):
        return None
    x = _column_major(a)
    return x if _native.small_inv(export(a), export(x)) else None


def qr(a: Array) -> tuple[Array, Array] | None:
    if not (export := _exporter_of_matrix(a)):
        return None
    q, r = _column_major(a), _column_major(a)
    return (q, r) if _native.small_qr(export(a), export(q), export(r)) else None


def eigh(a: Array) -> tuple[Array, Array] | None:
    if not (export := _exporter_of_matrix(a)):
        return None
    w, v = _values(a), _column_major(a)
    return (w, v) if _native.small_eigh(export(a), export(w), export(v)) else None


def svd(a: Array) -> tuple[Array, Array, Array] | None:
    if not (export := _exporter_of_matrix(a)):
        return None
    empty_like = sys.modules["torch"].empty_like  # which has no sizes to parse
    u, s, vh = empty_like(a), _values(a), empty_like(a)
    return (u, s, vh) if _native.small_svd(export(a), export(u), export(s), export(vh)) else None


def _exporter(x: Array) -> Callable[[Array], object] | None:
    """If the native module can read x as it is, and need not wait for a stream."""
    torch = sys.modules.get("torch")
    if torch is None or type(x) is not torch.Tensor or not x.is_cuda:
        return None
    library = PyTorch(torch, x)
    if not library.is_in_order or not library.can_be_buffer(x, False):
        return None
    floating = torch.float64, torch.float32, torch.complex128, torch.complex64
    return torch.to_dlpack if x.dtype in floating else None


def _exporter_of_matrix(a: Array) -> Callable[[Array], object] | None:
    export = _exporter(a)
    if export and len(shape := a.shape) == 2 and 0 < shape[0] == shape[1] <= LARGEST_ORDER:
        return export
    return None


def _column_major(a: Array) -> Array:
    shape = a.shape
    return a.new_empty_strided(shape, (1, shape[0]))


def _values(a: Array) -> Array:
    n = a.shape[0]
    return a.new_empty(n, dtype=a.dtype.to_real()) if a.is_complex() else a.new_empty(n)
