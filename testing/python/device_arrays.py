"""An array library of the array API standard, on the host back end's device.

NumPy does the arithmetic. An exported array lies in memory from magma_malloc, and the library
refuses that where it wants host memory, and the reverse. So these arrays take the path of a GPU's.
"""

import ctypes
import types
import weakref

import numpy as np

from tephra import _native

CPU, EXTENSION = 1, 12  # DLPack's device types

magma = ctypes.CDLL(_native.__file__)
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def relabel(capsule, before, after):
    """Changes the device type, which follows the data pointer in a DLTensor."""
    address = capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
    device_type = ctypes.c_int.from_address(address)
    assert device_type.value == before
    device_type.value = after
    return capsule


def wrap(x):
    return Array(x) if isinstance(x, np.ndarray | np.generic) else x


def unwrap(x):
    if isinstance(x, list):
        return list(map(unwrap, x))
    return x.entries if isinstance(x, Array) else x


def lifted(function):
    def call(*arguments, device=None, **options):
        return wrap(function(*map(unwrap, arguments), **options))

    return call


class Array(np.lib.mixins.NDArrayOperatorsMixin):
    device = "the host back end"
    device_type = EXTENSION

    def __init__(self, entries):
        self.entries = np.asarray(entries)
        self.shape, self.ndim, self.dtype = entries.shape, entries.ndim, entries.dtype

    @property
    def mT(self):
        return Array(self.entries.mT)

    def __getitem__(self, index):
        return Array(self.entries[index])

    def __bool__(self):
        return bool(self.entries)

    def __int__(self):
        return int(self.entries)

    def __array_ufunc__(self, ufunc, method, *arguments):
        return lifted(ufunc)(*arguments)

    def __array_namespace__(self):
        return xp

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self, *, stream=None):
        assert stream == 1, "the consumer must name the stream on which it works"
        assert self.entries.flags.c_contiguous
        pointer, size = ctypes.c_void_p(), self.entries.nbytes
        assert magma.magma_malloc(ctypes.byref(pointer), ctypes.c_size_t(size)) == 0
        memory = (ctypes.c_char * size).from_address(pointer.value)
        weakref.finalize(memory, magma.magma_free, pointer)
        copy = np.frombuffer(memory, self.dtype).reshape(self.shape)
        copy[...] = self.entries
        return relabel(copy.__dlpack__(), CPU, self.device_type)


class Namespace(types.ModuleType):
    linalg = types.SimpleNamespace(diagonal=lifted(np.linalg.diagonal))

    def __getattr__(self, name):
        found = getattr(np, name)
        return found if isinstance(found, type) else lifted(found)

    def from_dlpack(self, producer):
        capsule = relabel(producer.__dlpack__(), EXTENSION, CPU)
        entries = np.from_dlpack(types.SimpleNamespace(__dlpack__=lambda **_: capsule))
        assert magma.magma_is_devptr(ctypes.c_void_p(entries.ctypes.data)) == 1
        return Array(entries)


xp = Namespace("device_arrays")
assert magma.magma_init() == 0
ON_GPU = magma.magma_getdevice_arch() != 0
