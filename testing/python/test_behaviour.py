"""Promotion, errors, overwriting and threads."""

import os
import subprocess
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg

import device_arrays
import tephra

A = np.array([[4.0, 1.0], [1.0, 3.0]])
B = np.array([[1.0, 2.0], [0.0, 5.0]])


def batch_with(member):
    a = np.tile(A, (2, 3, 1, 1))
    a[1, 1] = a[1, 2] = member
    return a


@pytest.mark.parametrize(
    "types", ["i4 i8", "i1 f4", "f4 ?", "f4 f8", "f4 c8", "c8 f8", "u1 c8"], ids=str
)
def test_promotion(kind, types):
    a, b = (x.astype(dtype) for x, dtype in zip((A, B), types.split(), strict=True))
    x, expected = kind.get(tephra.solve(kind.put(a), kind.put(b))), np.linalg.solve(a, b)
    assert x.dtype == expected.dtype
    assert np.allclose(x, expected)


def test_host_inputs_of_every_form():
    read_only = A.copy(order="F")
    read_only.flags.writeable = False
    misaligned = np.zeros(33, "u1")[1:].view("f8").reshape(2, 2).T
    misaligned[...] = A
    bare = types.SimpleNamespace(__dlpack__=A.__dlpack__, __dlpack_device__=A.__dlpack_device__)
    for a in A.tolist(), A.astype(">f8"), A[::-1].copy()[::-1], read_only, misaligned, bare:
        assert np.allclose(tephra.solve(a, [5, 4], overwrite_a=a is not bare), 1)
    assert np.array_equal(read_only, A)
    assert type(tephra.det(A)) is np.float64


@pytest.mark.parametrize("dtype", ["float16", "longdouble", "object", "U1", "m8[s]"])
def test_other_types_are_refused(dtype):
    with pytest.raises(TypeError, match="not supported"):
        tephra.inv(np.ones((1, 1), dtype))


@pytest.mark.parametrize(
    ("function", "member", "cause"),
    [
        (tephra.inv, [[1, 2], [2, 4]], "singular: pivot 1"),
        (tephra.cholesky, [[1, 2], [2, 1]], "not positive definite.*order 2"),
        (tephra.eigh, [[1, 0], [np.nan, 1]], "NaN"),
        (lambda b: tephra.eigh(b, b), [[1, 2], [2, 1]], "b that is not positive definite.*order 2"),
        (lambda a: tephra.solve_triangular(a, a), [[0, 1], [1, 1]], "singular: pivot 0"),
        (tephra.svd, [[1, np.inf], [0, 1]], "NaN or an infinity"),
        (lambda a: tephra.lstsq(a, a[..., 1:, :].mT), [[np.nan, 0], [0, 1]], "NaN or an infinity"),
    ],
    ids=["inv", "cholesky", "eigh", "generalized", "triangular", "svd", "lstsq"],
)
def test_a_failure_names_the_member(kind, function, member, cause):
    with pytest.raises(np.linalg.LinAlgError, match=rf"matrix \[1, 1\] of .*{cause}") as caught:
        function(kind.put(batch_with(member)))
    assert caught.value.member == (1, 1)
    with pytest.raises(tephra.LinAlgError, match=f"the matrix .*{cause}"):
        function(kind.put(np.array(member, float)))


def test_singular_members_have_determinants_and_factors(kind):
    a = batch_with([[1, 2], [2, 4]])
    for result, expected in zip(tephra.slogdet(kind.put(a)), np.linalg.slogdet(a), strict=True):
        assert np.allclose(kind.get(result), expected)
    assert np.allclose(kind.get(tephra.det(kind.put(a))), np.linalg.det(a), atol=0)
    with pytest.warns(RuntimeWarning, match=r"\[1, 1\].*singular"):
        lu, _ = tephra.lu_factor(kind.put(a))
    assert np.array_equal(kind.get(lu)[1, 1], [[2, 4], [0.5, 0]])


def test_a_nan_stays_in_its_member(kind):
    a = batch_with(np.nan)
    assert np.allclose(kind.get(tephra.inv(kind.put(a))), np.linalg.inv(a), equal_nan=True)
    assert np.allclose(kind.get(tephra.qr(kind.put(a)).Q)[0], np.linalg.qr(A).Q)
    assert np.isnan(kind.get(tephra.inv(kind.put(a[1, 1])))).all()


def test_rows_are_exchanged_in_either_order(kind):
    """The LU of this matrix's transpose grows by 2^59."""
    a = np.eye(60) - np.tri(60, k=-1).T
    a[-1] = 1
    x = np.random.default_rng(0).standard_normal(60)
    assert np.allclose(kind.get(tephra.solve(kind.put(a), kind.put(a @ x))), x, atol=1e-10)


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (2, 5, 3), (2, 3, 5)], ids=str)
def test_rectangular_lu(kind, shape):
    a = np.random.default_rng(0).standard_normal(shape)
    for x, expected in zip(tephra.lu_factor(kind.put(a)), scipy.linalg.lu_factor(a), strict=True):
        assert np.allclose(kind.get(x), expected)


def test_an_interval_may_hold_no_eigenvalue(kind):
    w, v = tephra.eigh(kind.put(A), subset_by_value=(10, 11))
    assert (kind.get(w).shape, kind.get(v).shape) == ((0,), (2, 0))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: tephra.inv(np.ones(3)), tephra.LinAlgError, "two dimensions"),
        (lambda: tephra.det(np.ones((2, 3))), tephra.LinAlgError, "square"),
        (lambda: tephra.solve(A, np.ones(3)), ValueError, "b must have the shape"),
        (lambda: tephra.solve(A, 1), ValueError, "b must have the shape"),
        (lambda: tephra.solve([A, A], [B, B, B]), ValueError, "broadcast"),
        (lambda: tephra.solve(A, device_arrays.Array(B)), TypeError, "of one kind"),
        (lambda: tephra.qr(A, "thin"), ValueError, "mode"),
        (lambda: tephra.qr(A * np.inf, pivoting=True), ValueError, "a must not contain"),
        (lambda: tephra.svd([1, 2]), tephra.LinAlgError, "two dimensions"),
        (lambda: tephra.svdvals(A * np.inf, check_finite=True), ValueError, "a must not contain"),
        (lambda: tephra.lstsq(A, np.ones(3)), tephra.LinAlgError, "b must have the shape"),
        (lambda: tephra.pinv(A, 0.1, rtol=0.1), ValueError, "not both"),
        (lambda: tephra.matrix_rank(A, 0.1, rtol=0.1), ValueError, "not both"),
        (lambda: tephra.ldl(A * 1j, hermitian=False), ValueError, "complex symmetric"),
        (lambda: tephra.lu_factor(A * np.inf), ValueError, "a must not contain"),
        (lambda: tephra.lu_solve((A, [0, 2]), B), ValueError, "from 0 to 1"),
        (lambda: tephra.lu_solve((A, [0]), B), ValueError, "piv must"),
        (lambda: tephra.lu_solve((A, [0.0, 1.0]), B), ValueError, "integers"),
        (lambda: tephra.solve_triangular(A, B, trans=3), ValueError, "trans"),
        (lambda: tephra.eigh(A, "X"), ValueError, "UPLO"),
        (lambda: tephra.eigh(A, np.eye(3)), ValueError, "order"),
        (lambda: tephra.eigh(A, A, type=4), ValueError, "type"),
        (lambda: tephra.eigh(A, subset_by_index=(0, 2)), ValueError, "subset_by_index"),
        (lambda: tephra.eigh(A, subset_by_value=(1, 1)), ValueError, "low < high"),
        (lambda: tephra.eigh([A, A], subset_by_value=(0, 1)), ValueError, "single matrix"),
    ],
)
def test_bad_arguments(call, error, text):
    with pytest.raises(error, match=text):
        call()


@pytest.mark.skipif(device_arrays.ON_GPU, reason="it needs the host back end")
@pytest.mark.parametrize(("device_type", "text"), [(2, "host back end"), (10, "NVIDIA GPU")])
def test_an_unusable_device_is_named(monkeypatch, device_type, text):
    monkeypatch.setattr(device_arrays.Array, "device_type", device_type)
    with pytest.raises(RuntimeError, match=text):
        tephra.inv(device_arrays.Array(A))


def test_overwriting_saves_the_copy(writable):
    def columns(x):
        return writable.put(x.T.copy()).T

    a, b = columns(A), columns(B)
    x = tephra.solve(a, b, overwrite_a=True, overwrite_b=True)
    assert np.allclose(writable.get(a), scipy.linalg.lu_factor(A)[0])
    assert np.allclose(writable.get(b), np.linalg.solve(A, B))
    assert np.array_equal(writable.get(x), writable.get(b))
    for a in columns(A), writable.put(A):
        tephra.cholesky(a, overwrite_a=True)
        assert np.allclose(np.tril(writable.get(a)), np.linalg.cholesky(A))
    a = columns(A)
    assert np.allclose(writable.get(tephra.solve(a, a, overwrite_a=True)), np.eye(2))


def test_threads_share_the_library(kind):
    a = np.random.default_rng(0).standard_normal((16, 3, 20, 20))
    with ThreadPoolExecutor(4) as pool:
        inverses = list(pool.map(lambda x: kind.get(tephra.inv(kind.put(x))), a))
    assert np.allclose(inverses, np.linalg.inv(a))


def test_the_gil_is_released():
    """With so long an interval, another thread runs only when this one lets go of the GIL."""
    a, pivots = np.eye(300), np.empty(300, np.int32)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(tephra._native.getrf(a, pivots) or ran.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.skipif(device_arrays.ON_GPU, reason="it needs the host back end")
def test_a_full_device_raises_memory_error():
    script = "import numpy, tephra; tephra.eigh(numpy.eye(500))"
    settings = {**os.environ, "MAGMA_DEVICE_MEMORY": "1M"}
    run = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True)
    assert b"\nMemoryError: " in run.stderr


def test_the_command_checks_the_devices():
    run = subprocess.run([sys.executable, "-m", "tephra"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert tephra.__version__ in run.stdout


@pytest.mark.parametrize("order", ["C", "F"])
def test_large_matrices_whose_copies_transpose(writable, order):
    tall = np.random.default_rng(0).standard_normal((1100, 1030, 2)) @ [1, 1j]
    a, x = tall.conj().T @ tall, np.ones(1030)

    def put(matrix):
        return writable.put(matrix) if order == "C" else writable.put(matrix.T.copy()).T

    lower = writable.get(tephra.cholesky(put(np.tril(a))))
    upper = writable.get(tephra.cholesky(put(np.triu(a)), upper=True))
    r = writable.get(tephra.qr(put(tall), "r"))
    for factor in lower.conj().T, upper, r:
        assert np.allclose(factor.conj().T @ (factor @ x), a @ x)
