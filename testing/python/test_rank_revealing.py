"""The SVD, what follows from it, pivoted QR and LDL, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.linalg
from hypothesis import example, given, settings

import tephra
from test_properties import Case, adjoint, cases


def for_all_cases(test):
    """The examples are a matrix of several panels, a batch, and members that go one by one."""
    test = example(case=Case("float64", (), 140, "rows", 1))(test)
    test = example(case=Case("complex64", (4,), 24, "columns", 2))(test)
    test = example(case=Case("float32", (2,), 110, "columns", 5))(test)
    return settings(max_examples=60)(given(case=cases)(test))


def of_known_rank(case):
    """Matrices of any shape whose nonzero singular values are from 1 to 2, and their rank."""
    other = case.choose(case.n, case.n // 2, case.n - case.n // 8)
    m, n = case.choose((case.n, other), (other, case.n))
    rank = case.choose(other, other, other // 2)
    u, v = (np.linalg.qr(case.normal(*case.batch, rows, rank)).Q for rows in (m, n))
    return (u * np.linspace(2, 1, rank) @ adjoint(v)).astype(case.dtype), rank


def forms(arrays):
    return [(x.shape, x.dtype) for x in arrays]


@for_all_cases
def test_svd(kind, case):
    case.start(kind)
    (a, _), full = of_known_rank(case), case.choose(True, False)
    result, expected = tephra.svd(case.put(a), full), np.linalg.svd(a, full)
    case.check(result.S, expected.S)
    case.check(tephra.svdvals(case.put(a)), expected.S)
    u, s, vh = map(kind.get, result)
    assert forms([u, s, vh]) == forms(expected)
    k = s.shape[-1]
    case.close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)
    case.close(adjoint(u) @ u, np.eye(u.shape[-1]))
    case.close(vh @ adjoint(vh), np.eye(vh.shape[-2]))


@for_all_cases
def test_pinv_and_rank(kind, case):
    case.start(kind)
    (a, rank), hermitian = of_known_rank(case), case.choose(False, False, True)
    if hermitian:
        a = case.choose(1, -1) * a @ adjoint(a)
    rtol = case.choose(1e-3, np.full(case.batch, 1e-3))
    expected = np.linalg.pinv(a, rtol, hermitian)
    case.check(tephra.pinv(case.put(a), hermitian=hermitian, rtol=rtol), expected)
    for options in {"rtol": rtol}, {"tol": 0.5}:
        found = tephra.matrix_rank(case.put(a), hermitian=hermitian, **options)
        case.check(found, np.full(case.batch, rank))


@for_all_cases
def test_lstsq(kind, case):
    case.start(kind)
    a, rank = of_known_rank(case)
    m, n = a.shape[-2:]
    sides = case.choose(None, (), case.batch, (2, *case.batch))
    b = case.normal(m) if sides is None else case.normal(*sides, m, case.choose(1, 3, 40, 0))
    x, residuals, found, s = tephra.lstsq(case.put(a), case.put(b), 1e-3)
    case.check(found, np.full(case.batch, rank, np.int32))
    case.check(s, np.linalg.svdvals(a))
    expected = np.linalg.pinv(a, 1e-3) @ b
    x, residuals = kind.get(x), kind.get(residuals)
    assert forms([x]) == forms([expected])
    case.close(1 + x - expected, 1)
    if m > n and (rank == n or 0 in case.batch):
        b = b[:, None] if sides is None else b
        squares = (np.abs(b - a @ np.linalg.pinv(a) @ b) ** 2).sum(axis=-2)
        assert forms([residuals]) == forms([squares])
        case.close(m + residuals - squares, m)
    else:
        assert residuals.shape[-1] == 0


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (3, 3), (4, 0), (0, 2)], ids=str)
@pytest.mark.parametrize("columns", [(), (2,)], ids=str)
def test_lstsq_has_numpys_results(kind, shape, columns):
    random = np.random.default_rng(0)
    a, b = random.standard_normal(shape), random.standard_normal((shape[0], *columns))
    results = [kind.get(x) for x in tephra.lstsq(kind.put(a), kind.put(b))]
    expected = np.linalg.lstsq(a, b)
    assert forms(results) == forms(expected)
    assert all(map(np.allclose, results, expected))


@pytest.mark.parametrize("dtype", ["float32", "complex64", "float64"])
@pytest.mark.parametrize("batch", [(), (3,)], ids=str)
def test_the_default_thresholds_see_collinear_columns(kind, dtype, batch):
    steps = np.arange(12.0)
    a = np.tile(np.stack([steps, steps**0, 2 * steps + 1], axis=-1), (*batch, 1, 1)).astype(dtype)
    inverse, b = np.linalg.pinv(a.astype(complex)), steps.astype(dtype)
    assert np.all(kind.get(tephra.matrix_rank(kind.put(a))) == 2)
    assert np.allclose(kind.get(tephra.pinv(kind.put(a))), inverse, atol=1e-5)
    assert np.allclose(kind.get(tephra.lstsq(kind.put(a), kind.put(b))[0]), inverse @ b, atol=1e-5)


def test_the_rank_of_a_vector(kind):
    assert [int(tephra.matrix_rank(kind.put(np.array(x)))) for x in ([0, 0], [0, 3])] == [0, 1]


def test_a_nan_in_b_stays_in_its_column(kind):
    a, b = np.tri(3, 2), np.array([[1, np.nan], [2, 0], [2, 0]])
    x = kind.get(tephra.lstsq(kind.put(a), kind.put(b))[0])
    assert np.allclose(x, [[1, np.nan], [1, np.nan]], equal_nan=True)


@for_all_cases
def test_pivoted_qr(kind, case):
    case.start(kind)
    (a, _), mode = of_known_rank(case), case.choose((), ("full",), ("economic",))
    q, r, order = map(kind.get, tephra.qr(case.put(a), *mode, pivoting=True))
    assert forms([q, r]) == forms(np.linalg.qr(a, "reduced" if "economic" in mode else "complete"))
    assert order.dtype == np.int32
    assert np.all(np.sort(order) == np.arange(a.shape[-1]))
    assert np.array_equal(r, np.triu(r))
    case.close(q @ r, np.take_along_axis(a, order[..., None, :], -1))
    case.close(adjoint(q) @ q, np.eye(q.shape[-1]))
    moduli = np.abs(np.linalg.diagonal(r))
    assert np.all(moduli[..., 1:] <= moduli[..., :-1] + 1e-3)


@pytest.mark.parametrize("shape", [(6, 4), (4, 6)], ids=str)
@pytest.mark.parametrize("mode", ["full", "economic", "r", "raw"])
def test_pivoted_qr_has_scipys_results(kind, shape, mode):
    def flat(result):
        return [*result[0], *result[1:]] if mode == "raw" else list(result)

    a = np.random.default_rng(0).standard_normal(shape)
    results = [kind.get(x) for x in flat(tephra.qr(kind.put(a), mode, pivoting=True))]
    expected = flat(scipy.linalg.qr(a, mode=mode, pivoting=True))
    assert forms(results) == forms(expected)
    assert all(map(np.allclose, results, expected))


@for_all_cases
def test_ldl(kind, case):
    case.start(kind)
    a, lower = case.normal(*case.batch, case.n, case.n), case.choose(True, False)
    a += adjoint(a)
    # A zero diagonal calls for blocks of order 2, and zero rows make it singular.
    kept = np.arange(case.n) % 3 != 1
    a = case.choose(a, np.where(np.eye(case.n), 0, a), a * kept * kept[:, None])
    lu, d, perm = map(kind.get, tephra.ldl(case.put(case.one_triangle(a, lower)), lower))
    assert forms([lu, d, perm]) == [*forms([a, a]), (a.shape[:-1], np.int64)]
    case.close(lu @ d @ adjoint(lu), a)
    assert np.array_equal(d, adjoint(d))
    assert np.array_equal(d, np.tril(d, 1))
    triangle = np.take_along_axis(lu, perm[..., None], -2)
    assert np.all(np.tril(triangle.mT if lower else triangle) == np.eye(case.n))
    if a.size and case.dtype in ("float64", "complex128") and np.all(a != 0):
        expected = scipy.linalg.ldl(a, lower)
        assert all(map(np.allclose, (lu, d, perm), expected))
