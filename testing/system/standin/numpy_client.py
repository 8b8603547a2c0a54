"""Ordinary uses of NumPy or SciPy, as the argument says, with their results checked."""

import importlib
import sys
import unittest
from typing import Any

# By name, since neither is among the packages that mypy sees.
np: Any = importlib.import_module("numpy")
linalg: Any = importlib.import_module(f"{sys.argv[1]}.linalg")

N = 45
RANDOM = np.random.default_rng(6)
CHECK = unittest.TestCase()


def random(dtype: str, rows: int, cols: int) -> Any:
    real, imaginary = RANDOM.standard_normal((2, rows, cols))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def adjoint(a: Any) -> Any:
    return a.conj().T


def definite(dtype: str) -> Any:
    half = random(dtype, N, 2 * N)
    return half @ adjoint(half)


def expect_product(left: Any, right: Any, product: Any) -> None:
    scale = np.linalg.norm(left, 1) * np.linalg.norm(right, 1) * np.finfo(left.dtype).eps
    CHECK.assertLess(np.linalg.norm(left @ right - product, 1) / (max(left.shape) * scale), 30)


def use_either(dtype: str) -> None:
    a, b = random(dtype, N, N), random(dtype, N, 3)
    expect_product(a, linalg.solve(a, b), b)
    expect_product(linalg.inv(a), a, np.eye(N))
    for shape in (2 * N, N), (N, 2 * N):
        rectangle = random(dtype, *shape)
        q, r = linalg.qr(rectangle)
        expect_product(q, r, rectangle)
        expect_product(adjoint(q), q, np.eye(q.shape[1]))
    triangle = np.triu(a, 1) / N + np.diag(np.linspace(1, 2, N)).astype(dtype)
    CHECK.assertAlmostEqual(linalg.det(triangle[::-1]) / np.prod(np.diag(triangle)), 1, places=3)
    CHECK.assertRaises(linalg.LinAlgError, linalg.solve, np.ones((N, N), dtype), b)
    CHECK.assertRaises(linalg.LinAlgError, linalg.cholesky, -definite(dtype))


def use_numpy(dtype: str) -> None:
    a = definite(dtype)
    lower = linalg.cholesky(a)
    expect_product(lower, adjoint(lower), a)


def use_scipy(dtype: str) -> None:
    a, b, positive = random(dtype, N, N), random(dtype, N, 3), definite(dtype)
    factors = linalg.lu_factor(a)
    for trans, matrix in enumerate([a, a.T, adjoint(a)]):
        expect_product(matrix, linalg.lu_solve(factors, b, trans), b)
    for lower in False, True:
        expect_product(positive, linalg.cho_solve(linalg.cho_factor(positive, lower), b), b)
    expect_product(positive, linalg.solve(positive, b, assume_a="pos"), b)
    gesv, gels = linalg.get_lapack_funcs(["gesv", "gels"], [a])
    expect_product(a, gesv(a, b)[2], b)
    tall = random(dtype, 2 * N, N)
    expect_product(tall, gels(tall, tall @ b)[1][:N], tall @ b)


for each in "float32", "float64", "complex64", "complex128":
    use_either(each)
    {"numpy": use_numpy, "scipy": use_scipy}[sys.argv[1]](each)
