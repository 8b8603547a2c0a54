"""What differs between array libraries.

The caller's library does all copying and conversion, with its own allocator and kernels. The native
module sees only *buffers*: C-contiguous arrays, which it reads as stacks of column-major matrices.
So the buffer of a matrix holds its transpose.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _native

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy, JAX or another library that follows the array API standard."""

Result = TypeVar("Result")

ON_HOST = (1, 3)  # DLPack's device types for ordinary and pinned memory
LEGACY_STREAM = 1  # DLPack's name for the stream on which Tephra works
FLOATING = ("float32", "float64", "complex64", "complex128")


class Library:
    """A library of the array API standard, such as JAX, whose arrays need not be writable.

    Its buffers are in Tephra's memory, and become arrays only after they have been written.
    """

    def __init__(self, xp: Any, like: Array) -> None:
        self.xp = xp
        self.device = like.device
        self.placement = {"device": like.device}
        self.on_host = like.__dlpack_device__()[0] in ON_HOST

    def make_current(self) -> AbstractContextManager[object]:
        return nullcontext()

    def supported(self, name: str) -> Any:
        """The dtype of that name, which JAX narrows unless 64-bit numbers are enabled."""
        return self.xp.result_type(getattr(self.xp, name))

    def name_of(self, dtype: Any) -> str:
        return str(dtype).rpartition(".")[2]

    def is_complex(self, x: Array) -> bool:
        return self.name_of(x.dtype).startswith("complex")

    def real_type(self, dtype: Any) -> Any:
        return self.xp.float32 if dtype in (self.xp.float32, self.xp.complex64) else self.xp.float64

    def promote(self, *arrays: Array) -> Any:
        """The dtype that numpy.linalg would return."""
        names = [self.name_of(x.dtype) for x in arrays]
        for name in names:
            if name not in FLOATING and not name.startswith(("int", "uint", "bool")):
                raise TypeError(f"arrays of {name} are not supported; convert them to float32")
        single = all(name in ("float32", "complex64") for name in names)
        if any(name.startswith("complex") for name in names):
            return self.supported("complex64" if single else "complex128")
        return self.supported("float32" if single else "float64")

    def astype(self, x: Array, dtype: Any) -> Array:
        return self.xp.astype(x, dtype)

    def transpose(self, x: Array) -> Array:
        return x.mT

    def diagonal(self, x: Array) -> Array:
        return self.xp.linalg.diagonal(x)

    def triangle(self, x: Array, lower: bool, offset: int = 0) -> Array:
        return (self.xp.tril if lower else self.xp.triu)(x, k=offset)

    def conjugate(self, x: Array) -> Array:
        return self.xp.conj(x) if self.is_complex(x) else x

    def join(self, first: Array, second: Array, axis: int) -> Array:
        return self.xp.concat([first, second], axis=axis)

    def zeros(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return self.xp.zeros(shape, dtype=dtype, **self.placement)

    def eye(self, rows: int, columns: int, dtype: Any) -> Array:
        return self.xp.eye(rows, columns, dtype=dtype, **self.placement)

    def is_column_major(self, x: Array) -> bool:
        return False

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """A buffer for a result."""
        return self.buffer(self.xp.empty(shape, dtype=dtype, **self.placement), dtype)

    def buffer(self, x: Array, dtype: Any, *, reuse: bool = False, written: bool = True) -> Array:
        """A buffer with the entries of x. With `reuse` it may be x itself."""
        x = self.astype(x, dtype)
        if 0 in x.shape:
            return x
        flat = self.xp.asarray(self.xp.reshape(x, (-1,)), copy=True)  # so that it has no strides
        return _native.clone(self.capsule(flat), tuple(x.shape))

    def array(self, buffer: Array) -> Array:
        """The array that a buffer holds, which must not be written again."""
        return buffer if hasattr(buffer, "shape") else self.xp.from_dlpack(buffer)

    def capsule(self, x: Array) -> object:
        """Exports x. The producer makes Tephra's stream wait for the work that fills it."""
        return x.__dlpack__() if self.on_host else x.__dlpack__(stream=LEGACY_STREAM)

    def export(self, buffer: Array) -> object:
        return buffer

    def call(
        self, routine: Callable[..., Result], buffers: list[Array], *options: object
    ) -> Result | None:
        """Runs a native routine, unless a buffer is empty."""
        if any(0 in getattr(buffer, "shape", ()) for buffer in buffers):
            return None
        exported = [None if buffer is None else self.export(buffer) for buffer in buffers]
        return routine(*exported, *options)

    def columns(self, x: Array, dtype: Any, *, reuse: bool = False, written: bool = True) -> Array:
        """The buffer of the matrices x."""
        return self.buffer(self.transpose(x), dtype, reuse=reuse, written=written)

    def matrices(self, buffer: Array) -> Array:
        """The inverse of `columns`."""
        return self.transpose(self.array(buffer))


class Writable(Library):
    """A library like NumPy, whose own arrays serve as buffers."""

    def supported(self, name: str) -> Any:
        return getattr(self.xp, name)

    def astype(self, x: Array, dtype: Any) -> Array:
        return x.astype(dtype, copy=False)

    def transpose(self, x: Array) -> Array:
        return x.swapaxes(-1, -2)

    def diagonal(self, x: Array) -> Array:
        return x.diagonal(0, -2, -1)

    def triangle(self, x: Array, lower: bool, offset: int = 0) -> Array:
        return (self.xp.tril if lower else self.xp.triu)(x, offset)

    def join(self, first: Array, second: Array, axis: int) -> Array:
        return self.xp.concatenate([first, second], axis)

    def is_column_major(self, x: Array) -> bool:
        return bool(x.strides[-2] < x.strides[-1])

    def can_be_buffer(self, x: Array, written: bool) -> bool:
        return bool(x.flags.c_contiguous)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return self.xp.empty(shape, dtype=dtype, **self.placement)

    def buffer(self, x: Array, dtype: Any, *, reuse: bool = False, written: bool = True) -> Array:
        if reuse and x.dtype == dtype and self.can_be_buffer(x, written):
            return x
        copy = self.empty(x.shape, dtype)
        self.assign(copy, x)
        return copy

    def assign(self, copy: Array, x: Array) -> None:
        copy[...] = x

    def export(self, buffer: Array) -> object:
        return self.capsule(buffer)


class NumPy(Writable):
    def __init__(self) -> None:
        self.xp, self.device, self.placement, self.on_host = np, "cpu", {}, True

    def name_of(self, dtype: Any) -> str:
        return str(dtype.type.__name__ if dtype.kind in "fc" else dtype.name)

    def assign(self, copy: Array, x: Array) -> None:
        if x.ndim < 2 or x.shape[-1] <= 512 or not self.is_column_major(x):
            copy[...] = x
            return
        # Strips stay in the cache, which makes a large transposition twice as fast.
        for first in range(0, x.shape[-1], 128):
            copy[..., first : first + 128] = x[..., first : first + 128]

    def can_be_buffer(self, x: Array, written: bool) -> bool:
        allowed = x.flags.writeable or not written
        return bool(allowed and x.flags.c_contiguous and x.ctypes.data % x.itemsize == 0)

    def export(self, buffer: Array) -> object:
        return buffer


class CuPy(Writable):
    def __init__(self, xp: Any, like: Array) -> None:
        self.xp, self.device, self.placement, self.on_host = xp, like.device, {}, False

    def make_current(self) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.xp.cuda.Device(self.device.id)
        return context


class PyTorch(Writable):
    def __init__(self, xp: Any, like: Array) -> None:
        if like.requires_grad or xp.autograd.forward_ad.unpack_dual(like).tangent is not None:
            raise TypeError(
                "the tensor requires gradients, which tephra does not compute; "
                "pass tensor.detach() if you do not need them"
            )
        self.xp, self.device, self.on_host = xp, like.device, like.is_cpu
        self.placement = {"device": like.device}

    def make_current(self) -> AbstractContextManager[object]:
        return nullcontext() if self.on_host else self.xp.cuda.device(self.device)

    def astype(self, x: Array, dtype: Any) -> Array:
        return x.to(dtype)

    def conjugate(self, x: Array) -> Array:
        return x.conj().resolve_conj()

    def is_column_major(self, x: Array) -> bool:
        return bool(x.stride(-2) < x.stride(-1))

    def can_be_buffer(self, x: Array, written: bool) -> bool:
        # DLPack cannot express a pending conjugation or negation.
        if not x.is_contiguous() or x.is_conj() or x.is_neg():
            return False
        if written:  # a backward pass that has saved x must notice
            self.xp.autograd.graph.increment_version(x)
        return True


NUMPY = NumPy()


def library_of(x: object) -> tuple[Library, Array]:
    """The library of x, and x as one of its arrays."""
    if isinstance(x, np.ndarray | np.generic):
        return NUMPY, np.asarray(x)
    # A library that has not been imported has no arrays.
    if (torch := sys.modules.get("torch")) and isinstance(x, torch.Tensor):
        return PyTorch(torch, x), x
    if (cupy := sys.modules.get("cupy")) and isinstance(x, cupy.ndarray):
        return CuPy(cupy, x), x
    if (jax := sys.modules.get("jax")) and isinstance(x, jax.core.Tracer):
        raise TypeError("tephra cannot be called under jax.jit, jax.grad or jax.vmap")
    if not hasattr(x, "__dlpack__") or not hasattr(x, "__dlpack_device__"):
        return NUMPY, np.asarray(x)
    if hasattr(x, "__array_namespace__"):
        return Library(x.__array_namespace__(), x), x
    if x.__dlpack_device__()[0] not in ON_HOST:
        raise TypeError(
            f"{type(x).__name__} has no __array_namespace__ in which to make the result; "
            "convert it with the from_dlpack of PyTorch, CuPy or JAX"
        )
    return NUMPY, np.from_dlpack(x)


@contextmanager
def operands(*given: object) -> Iterator[tuple[Library, list[Array]]]:
    """The common library of the arguments, and those as its arrays. Their device is current."""
    found = [library_of(x) for x in given]
    library = found[0][0]
    for other, _ in found[1:]:
        if other.xp is not library.xp or other.device != library.device:
            raise TypeError(
                "the arrays must be of one kind and on one device, but they are of "
                f"{library.xp.__name__} on {library.device} "
                f"and of {other.xp.__name__} on {other.device}"
            )
    with library.make_current():
        yield library, [x for _, x in found]
