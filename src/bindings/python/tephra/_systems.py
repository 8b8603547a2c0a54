"""The shapes of a stack of linear systems, and the products, which the solvers share."""

import math
from typing import Any

import numpy as np

from . import _native
from ._checks import require_square
from ._libraries import Array, Library


class Systems:
    """The right-hand sides b of A x = b, in a buffer that the solutions overwrite.

    As in NumPy, b is one vector if it has one dimension, and otherwise a stack of matrices.
    """

    def __init__(self, library: Library, a: Array, b: Array, dtype: Any, overwrite: bool) -> None:
        require_square(a)
        self.library = library
        left, right = tuple(a.shape), tuple(b.shape)
        self.is_vector = len(right) == 1
        if not right or right[0 if self.is_vector else -2] != left[-1]:
            raise ValueError(
                f"a has the shape {left}, so b must have the shape ({left[-1]},) or "
                f"(..., {left[-1]}, k), but has {right}"
            )
        self.batch = left[:-2]
        if self.batch != right[:-2]:
            self.batch = np.broadcast_shapes(self.batch, right[:-2])
            b = broadcast(library, b[:, None] if self.is_vector else b, self.batch)
        self.is_column = self.is_vector and not self.batch  # which needs no second dimension
        prepare = library.buffer if self.is_column else library.columns
        self.buffer = prepare(b, dtype, reuse=overwrite)

    def factor(self, x: Array, dtype: Any, dimensions: int = 2) -> Array:
        """A read-only buffer of x with a member for each system, or one that they all share."""
        if math.prod(x.shape[:-dimensions]) != 1:
            x = broadcast(self.library, x, self.batch, dimensions)
        return self.library.buffer(x, dtype, reuse=True, written=False)

    def solutions(self) -> Array:
        if self.is_column:
            return self.library.array(self.buffer)
        x = self.library.matrices(self.buffer)
        return x[..., 0] if self.is_vector else x


def broadcast(library: Library, x: Array, batch: tuple[int, ...], dimensions: int = 2) -> Array:
    """Gives x those leading dimensions."""
    if x.shape[:-dimensions] == batch:
        return x
    return library.xp.broadcast_to(x, (*batch, *x.shape[-dimensions:]))


def product(library: Library, left: Array, right: Array, trans: str = "N") -> Array:
    """op(left) @ right, by Tephra, since the array library may multiply in reduced precision."""
    batch = np.broadcast_shapes(tuple(left.shape[:-2]), tuple(right.shape[:-2]))
    shape = (*batch, right.shape[-1], left.shape[-2 if trans == "N" else -1])
    dtype = right.dtype
    result = library.buffer(library.zeros(shape, dtype), dtype, reuse=True)
    # A single matrix serves every member.
    factors = [x if x.ndim == 2 else broadcast(library, x, batch) for x in (left, right)]
    buffers = [library.columns(x, dtype, reuse=True, written=False) for x in factors]
    library.call(_native.gemm, [*buffers, result], trans, 1.0)
    return library.matrices(result)
