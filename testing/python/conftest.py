"""The fixture `kind` runs a test on the arrays of each library that is installed."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass

import hypothesis
import numpy as np
import pytest

import device_arrays
from device_arrays import ON_GPU

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["JAX_ENABLE_X64"] = "1"

common = {"derandomize": True, "deadline": None, "database": None}
common["suppress_health_check"] = [hypothesis.HealthCheck.too_slow]
hypothesis.settings.register_profile("usual", max_examples=150, **common)
# JAX and CuPy compile kernels for each new shape or type, so this has only the listed examples.
hypothesis.settings.register_profile("brief", phases=[hypothesis.Phase.explicit], **common)
hypothesis.settings.load_profile("usual")


@dataclass(frozen=True)
class Kind:
    name: str
    put: Callable
    to_numpy: Callable

    def get(self, x):
        """A result as a NumPy array. It must be of this kind, and on this kind's device."""
        if self.name == "numpy":
            assert isinstance(x, np.ndarray | np.generic)
        else:
            model = self.put(np.zeros(1))
            assert type(x) is type(model)
            assert x.device == model.device
        return self.to_numpy(x)


def library(name):
    """A run that asks for a GPU must not pass by skipping."""
    if os.environ.get("MAGMA_DEVICES", "").startswith("cuda"):
        return importlib.import_module(name)
    if name == "cupy" and not ON_GPU:
        pytest.skip("CuPy needs a GPU")
    return pytest.importorskip(name)


def make_kind(name):
    if name == "numpy":
        return Kind(name, np.array, np.asarray)
    if name == "standard":
        if ON_GPU:
            pytest.skip("these arrays are for the host back end")
        return Kind(name, lambda x: device_arrays.Array(np.array(x)), lambda x: x.entries)
    module = library(name)
    if name == "torch":
        device = "cuda" if ON_GPU else "cpu"
        return Kind(name, lambda x: module.tensor(x, device=device), lambda x: x.numpy(force=True))
    if name == "cupy":
        return Kind(name, module.array, module.asnumpy)
    device = module.devices("gpu" if ON_GPU else "cpu")[0]
    return Kind(name, lambda x: module.device_put(np.array(x), device), np.asarray)


@pytest.fixture(scope="session", params=["numpy", "standard", "torch", "cupy", "jax"])
def kind(request):
    return make_kind(request.param)


@pytest.fixture(scope="session", params=["numpy", "torch", "cupy"])
def writable(request):
    return make_kind(request.param)


@pytest.fixture(scope="session")
def torch():
    return library("torch")


@pytest.fixture(scope="session")
def cupy():
    return library("cupy")


@pytest.fixture(scope="session")
def jax():
    return library("jax")
