"""Ordinary uses of NumPy or SciPy or both, as the arguments say, with their results checked."""

import importlib
import sys
import unittest
from typing import Any

# By name, since neither is among the packages that mypy sees.
np: Any = importlib.import_module("numpy")
linalg: Any  # of the package whose turn it is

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


def expect_pairs(a: Any, values: Any, vectors: Any, b: Any = None) -> None:
    weighted = vectors if b is None else b @ vectors
    expect_product(a, vectors, weighted * values)
    expect_product(adjoint(vectors), weighted, np.eye(len(values)))


def expect_values(values: Any, expected: Any, spectrum: Any) -> None:
    CHECK.assertEqual(values.shape, expected.shape)
    scale = N * np.abs(spectrum).max() * np.finfo(values.dtype).eps
    CHECK.assertLess(np.abs(values - expected).max() / scale, 30)


def expect_svd(a: Any, u: Any, values: Any, vh: Any) -> None:
    expect_product(u[:, : len(values)] * values, vh[: len(values)], a)
    expect_product(adjoint(u), u, np.eye(u.shape[1]))
    expect_product(vh, adjoint(vh), np.eye(len(vh)))


def expect_least_norm(dtype: str, **options: object) -> None:
    """For a matrix of rank 5, in whose row space the solution lies."""
    rows = random(dtype, 5, N)
    a, x = random(dtype, N + 4, 5) @ rows, adjoint(rows) @ random(dtype, 5, 2)
    found, _, rank, _ = linalg.lstsq(a, a @ x, 1e-4, **options)
    CHECK.assertEqual(rank, 5)
    CHECK.assertLess(np.abs(found - x).max() / np.abs(x).max(), 30 * N * np.finfo(dtype).eps)


def hermitian(dtype: str) -> Any:
    half = random(dtype, N, N)
    return half + adjoint(half)


def use_either(dtype: str) -> None:
    a, b = random(dtype, N, N), random(dtype, N, 3)
    expect_product(a, linalg.solve(a, b), b)
    expect_product(linalg.inv(a), a, np.eye(N))
    for shape in (2 * N, N), (N, 2 * N):
        rectangle = random(dtype, *shape)
        q, r = linalg.qr(rectangle)
        expect_product(q, r, rectangle)
        expect_product(adjoint(q), q, np.eye(q.shape[1]))
        expect_svd(rectangle, *linalg.svd(rectangle, full_matrices=shape[0] == N))
    values, vectors = linalg.eig(a)
    expect_product(a, vectors, vectors * values)
    triangle = np.triu(a, 1) / N + np.diag(np.linspace(1, 2, N)).astype(dtype)
    CHECK.assertAlmostEqual(linalg.det(triangle[::-1]) / np.prod(np.diag(triangle)), 1, places=3)
    CHECK.assertRaises(linalg.LinAlgError, linalg.solve, np.ones((N, N), dtype), b)
    expect_least_norm(dtype)
    CHECK.assertRaises(linalg.LinAlgError, linalg.cholesky, -definite(dtype))


def use_numpy(dtype: str) -> None:
    a = definite(dtype)
    lower = linalg.cholesky(a)
    expect_product(lower, adjoint(lower), a)
    a = hermitian(dtype)
    for uplo, half in ("L", np.tril(a)), ("U", np.triu(a)):
        values, vectors = linalg.eigh(half, uplo)
        expect_pairs(a, values, vectors)
        expect_values(linalg.eigvalsh(half, uplo), values, values)
    a = np.ones((3, 3), dtype)
    a[0, 0] = np.inf  # on which LAPACK's gesdd never returns
    CHECK.assertRaises(linalg.LinAlgError, linalg.svd, a)
    CHECK.assertRaises(linalg.LinAlgError, linalg.lstsq, a, a[1], None)


def use_scipy_eigh(dtype: str, lower: bool) -> None:
    a, b = hermitian(dtype), definite(dtype)
    half = np.tril if lower else np.triu
    for drivers, second in (["ev", "evd", "evr", "evx"], None), (["gv", "gvd", "gvx"], b):
        matrices = half(a), None if second is None else half(second)
        spectrum = linalg.eigvalsh(*matrices, lower=lower)
        between = (spectrum[1:] + spectrum[:-1]) / 2
        subsets: list[tuple[dict[str, Any], Any]] = [
            ({}, spectrum),
            ({"subset_by_index": [0, N - 1]}, spectrum),
            ({"subset_by_index": [3, 9]}, spectrum[3:10]),
            ({"subset_by_value": [-np.inf, between[5]]}, spectrum[:6]),
        ]
        for driver in drivers:
            for subset, expected in subsets if driver[-1] in "rx" else subsets[:1]:
                options = {"lower": lower, "driver": driver, **subset}
                values, vectors = linalg.eigh(*matrices, **options)
                expect_pairs(a, values, vectors, second)
                expect_values(values, expected, spectrum)
                expect_values(linalg.eigvalsh(*matrices, **options), expected, spectrum)
    for itype, product in (2, a @ b), (3, b @ a):
        values, vectors = linalg.eigh(half(a), half(b), lower=lower, type=itype)
        expect_product(product, vectors, vectors * values)
    CHECK.assertRaises(linalg.LinAlgError, linalg.eigh, a, -b, lower=lower)


def use_scipy(dtype: str) -> None:
    a, b, positive = random(dtype, N, N), random(dtype, N, 3), definite(dtype)
    factors = linalg.lu_factor(a)
    for trans, matrix in enumerate([a, a.T, adjoint(a)]):
        expect_product(matrix, linalg.lu_solve(factors, b, trans), b)
    for lower in False, True:
        expect_product(positive, linalg.cho_solve(linalg.cho_factor(positive, lower), b), b)
        use_scipy_eigh(dtype, lower)
    expect_product(positive, linalg.solve(positive, b, assume_a="pos"), b)
    gesv, gels = linalg.get_lapack_funcs(["gesv", "gels"], [a])
    expect_product(a, gesv(a, b)[2], b)
    tall = random(dtype, 2 * N, N)
    expect_product(tall, gels(tall, tall @ b)[1][:N], tall @ b)

    expect_svd(tall, *linalg.svd(tall, lapack_driver="gesvd"))
    q, r, order = linalg.qr(tall, pivoting=True)
    expect_product(q, r, tall[:, order])
    expect_least_norm(dtype, lapack_driver="gelsy")
    indefinite = hermitian(dtype)
    (sysv,) = linalg.get_lapack_funcs(["hesv" if "complex" in dtype else "sysv"], [a])
    for lower in False, True:
        factor, d, _ = linalg.ldl(indefinite, lower)
        expect_product(factor @ d, adjoint(factor), indefinite)
        expect_product(indefinite, sysv(indefinite, b, lower=lower)[2], b)


for each in "float32", "float64", "complex64", "complex128":
    for package in sys.argv[1:]:
        linalg = importlib.import_module(f"{package}.linalg")
        use_either(each)
        {"numpy": use_numpy, "scipy": use_scipy}[package](each)
