"""What differs between array libraries.

The caller's library does all copying and conversion, with its own allocator and kernels. The native
module sees only *buffers*: C-contiguous arrays, which it reads as stacks of column-major matrices.
So the buffer of a matrix holds its transpose.
"""

import sys
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np

from . import _native

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy, JAX or another library that follows the array API standard."""

Result = TypeVar("Result")

ON_HOST = (1, 3)  # DLPack's device types for ordinary and pinned memory
LEGACY_STREAM = 1  # DLPack's name for the stream on which Tephra works
LARGE = 2**20  # entries, from which a copy on the device takes longer than its call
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

    def make_current(self) -> Any:
        """A context in which the library computes on this device, if it needs one."""
        return None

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

    def cut(self, x: Array, lower: bool) -> Array:
        """As `triangle`, for an array that may be destroyed."""
        return self.triangle(x, lower)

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

    def is_large_on_device(self, x: Array) -> bool:
        shape = x.shape
        return len(shape) == 2 and shape[0] * shape[1] >= LARGE and not self.on_host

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
        """Runs a native routine, unless a buffer is empty. NumPy's arrays serve as buffers too."""
        exported = []
        for buffer in buffers:
            if 0 in getattr(buffer, "shape", ()):
                return None
            is_ready = buffer is None or type(buffer) is np.ndarray
            exported.append(buffer if is_ready else self.export(buffer))
        return routine(*exported, *options)

    def columns(self, x: Array, dtype: Any, *, reuse: bool = False, written: bool = True) -> Array:
        """The buffer of the matrices x."""
        return self.buffer(self.transpose(x), dtype, reuse=reuse, written=written)

    def matrices(self, buffer: Array) -> Array:
        """The inverse of `columns`."""
        return self.transpose(self.array(buffer))


class Writable(Library):
    """A library like NumPy, whose own arrays serve as buffers."""

    promotions: ClassVar[dict[tuple[Any, ...], Any]] = {}

    def supported(self, name: str) -> Any:
        return np.dtype(name)

    def promote(self, *arrays: Array) -> Any:
        key = self.xp, *[x.dtype for x in arrays]
        if (dtype := self.promotions.get(key)) is None:
            dtype = self.promotions[key] = super().promote(*arrays)
        return dtype

    def is_complex(self, x: Array) -> bool:
        return bool(x.dtype.kind == "c")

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
        # The libraries' own copies are not made for transposing, and take twice as long.
        if self.is_large_on_device(x) and x.dtype == dtype and self.is_column_major(x):
            source = self.transpose(x)
            if self.can_be_buffer(source, written=False):
                copy = self.empty(x.shape, dtype)
                self.call(_native.transpose, [source, copy])
                return copy
        return self.copy(x, dtype)

    def copy(self, x: Array, dtype: Any) -> Array:
        return x.astype(dtype, order="C")

    def array(self, buffer: Array) -> Array:
        return buffer

    def export(self, buffer: Array) -> object:
        return self.capsule(buffer)


class NumPy(Writable):
    def __init__(self) -> None:
        self.xp, self.device, self.placement, self.on_host = np, "cpu", {}, True

    def name_of(self, dtype: Any) -> str:
        return str(dtype.type.__name__ if dtype.kind in "fc" else dtype.name)

    def copy(self, x: Array, dtype: Any) -> Array:
        if x.ndim < 2 or x.shape[-1] <= 512 or not self.is_column_major(x):
            return x.astype(dtype, order="C")
        # Strips stay in the cache, which makes a large transposition twice as fast.
        copy = np.empty(x.shape, dtype)
        for first in range(0, x.shape[-1], 128):
            copy[..., first : first + 128] = x[..., first : first + 128]
        return copy

    def can_be_buffer(self, x: Array, written: bool) -> bool:
        allowed = x.flags.writeable or not written
        return bool(allowed and x.flags.c_contiguous and x.ctypes.data % x.itemsize == 0)


class CuPy(Writable):
    def __init__(self, xp: Any, like: Array) -> None:
        self.xp, self.device, self.placement, self.on_host = xp, like.device, {}, False

    def make_current(self) -> Any:
        return self.xp.cuda.Device(self.device.id)


class PyTorch(Writable):
    def __init__(self, xp: Any, like: Array) -> None:
        if like.requires_grad or xp.autograd.forward_ad.unpack_dual(like).tangent is not None:
            raise TypeError(
                "the tensor requires gradients, which tephra does not compute; "
                "pass tensor.detach() if you do not need them"
            )
        self.xp, self.device, self.on_host = xp, like.device, like.is_cpu
        self.like, self.placement = like, {"device": self.device}
        # Ordering two streams takes as long as factoring a small matrix, and so does the public way
        # of asking which one is current.
        stream_of = getattr(xp._C, "_cuda_getCurrentRawStream", None)
        self.is_in_order = self.on_host or bool(
            like.is_cuda and stream_of and stream_of(self.device.index) == 0
        )

    def make_current(self) -> Any:
        return None if self.is_in_order else self.xp.cuda.device(self.device)

    def export(self, buffer: Array) -> object:
        return self.xp.to_dlpack(buffer) if self.is_in_order else self.capsule(buffer)

    def supported(self, name: str) -> Any:
        return getattr(self.xp, name)

    def is_complex(self, x: Array) -> bool:
        return bool(x.is_complex())

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return self.like.new_empty(shape, dtype=dtype)

    def copy(self, x: Array, dtype: Any) -> Array:
        return x.to(dtype, copy=True, memory_format=self.xp.contiguous_format)

    def transpose(self, x: Array) -> Array:
        return x.mT

    def cut(self, x: Array, lower: bool) -> Array:
        return x.tril_() if lower else x.triu_()

    def astype(self, x: Array, dtype: Any) -> Array:
        return x.to(dtype)

    def conjugate(self, x: Array) -> Array:
        return x.conj().resolve_conj()

    def is_column_major(self, x: Array) -> bool:
        strides = x.stride()
        return bool(strides[-2] < strides[-1])

    def can_be_buffer(self, x: Array, written: bool) -> bool:
        # DLPack cannot express a pending conjugation or negation.
        if not x.is_contiguous() or x.is_conj() or x.is_neg():
            return False
        if written:  # a backward pass that has saved x must notice
            self.xp.autograd.graph.increment_version(x)
        return True


NUMPY = NumPy()
NUMPY_TYPES = np.ndarray, np.generic


def library_of(x: object) -> tuple[Library, Array]:
    """The library of x, and x as one of its arrays."""
    if isinstance(x, NUMPY_TYPES):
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


class operands:
    """The common library of the arguments, and those as its arrays. Their device is current.

    It is a class because a generator would add microseconds to every call.
    """

    def __init__(self, first: object, *rest: object) -> None:
        library, array = library_of(first)
        arrays = [array]
        for x in rest:
            other, array = library_of(x)
            if other.xp is not library.xp or other.device != library.device:
                raise TypeError(
                    "the arrays must be of one kind and on one device, but they are of "
                    f"{library.xp.__name__} on {library.device} "
                    f"and of {other.xp.__name__} on {other.device}"
                )
            arrays.append(array)
        self.found = library, arrays
        self.device = library.make_current()

    def __enter__(self) -> tuple[Library, list[Array]]:
        if self.device is not None:
            self.device.__enter__()
        return self.found

    def __exit__(self, *exception: object) -> None:
        if self.device is not None:
            self.device.__exit__(*exception)
