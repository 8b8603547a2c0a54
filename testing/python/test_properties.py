"""Each function against NumPy or SciPy, over types, shapes, batches and layouts."""

import math
from dataclasses import dataclass, field

import numpy as np
import pytest
import scipy.linalg
from hypothesis import example, given
from hypothesis import strategies as st

import tephra


@dataclass
class Case:
    dtype: str
    batch: tuple[int, ...]
    n: int
    layout: str
    seed: int
    given: list = field(default_factory=list, repr=False)

    def start(self, kind):
        self.kind, self.random, self.given = kind, np.random.default_rng(self.seed), []

    def choose(self, *choices):
        return choices[self.random.integers(len(choices))]

    def normal(self, *shape):
        x = self.random.standard_normal(shape)
        if "complex" in self.dtype:
            x = x + 1j * self.random.standard_normal(shape)
        return x.astype(self.dtype)

    def general(self):
        """Well conditioned, and in need of row exchanges."""
        a = self.normal(*self.batch, self.n, self.n)
        a += (4 * math.sqrt(self.n) + 4) * np.eye(self.n)[self.random.permutation(self.n)]
        return a

    def definite(self):
        a = self.general()
        return a @ a.conj().mT / (16 * self.n + 1)

    def sides(self):
        """A vector, or matrices whose batch broadcasts against this one."""
        batch = self.choose(None, (), self.batch, (2, *self.batch), (1,) * len(self.batch))
        if batch is None:
            return self.normal(self.n)
        return self.normal(*batch, self.n, self.choose(0, 1, 3, 70))

    def one_triangle(self, a, lower):
        """Fills the other triangle, which must not be read."""
        kept = np.tri(self.n, dtype=bool)
        return np.where(kept if lower else kept.T, a, self.normal(*a.shape))

    def put(self, x):
        if self.layout == "columns" and x.ndim > 1:
            array = self.kind.put(x.mT.copy())
            array = array.swapaxes(-1, -2) if self.kind.name == "cupy" else array.mT
        elif self.layout == "strided":
            array = self.kind.put(np.repeat(x, 2, axis=-1))[..., ::2]
        else:
            array = self.kind.put(x)
        self.given.append((array, x))
        return array

    def check(self, result, expected):
        result, expected = self.kind.get(result), np.asarray(expected)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        self.close(result, expected)
        for array, before in self.given:
            assert np.array_equal(self.kind.get(array), before), "an input has changed"

    def close(self, x, expected):
        scale = np.abs(expected).max(initial=0)
        tolerance = 30 * np.finfo(self.dtype).eps * (self.n + 1) * scale
        assert np.abs(x - expected).max(initial=0) <= tolerance


cases = st.builds(
    Case,
    st.sampled_from(["float64", "complex64", "float32", "complex128"]),
    st.sampled_from([(), (3,), (), (2, 1, 2), (1,), (5,), (0,)]),
    st.sampled_from([3, 1, 2, 8, 17, 33, 0]),
    st.sampled_from(["rows", "columns", "strided"]),
    st.integers(0, 2**32),
    st.just([]),
)


def for_all_cases(test):
    """The examples are a blocked factorization, a batch, and large members that go one by one."""
    test = example(case=Case("float64", (), 530, "rows", 1))(test)
    test = example(case=Case("complex64", (4,), 48, "columns", 2))(test)
    test = example(case=Case("float32", (2,), 370, "rows", 3))(test)
    return given(case=cases)(test)


def adjoint(a):
    return a.conj().mT


def operator(a, trans):
    return (a, a.mT, adjoint(a))[trans]


@for_all_cases
def test_solve_and_inv(kind, case):
    case.start(kind)
    a, b = case.general(), case.sides()
    case.check(tephra.solve(case.put(a), case.put(b)), np.linalg.solve(a, b))
    case.check(tephra.inv(case.put(a)), np.linalg.inv(a))


@for_all_cases
def test_determinants(kind, case):
    case.start(kind)
    a = case.general() / (4 * math.sqrt(case.n) + 4)
    result, expected = tephra.slogdet(case.put(a)), np.linalg.slogdet(a)
    case.check(result.sign, expected.sign)
    logarithm = kind.get(result.logabsdet)
    assert (logarithm.shape, logarithm.dtype) == (case.batch, expected.logabsdet.dtype)
    case.close(np.exp(logarithm), np.exp(expected.logabsdet))
    case.check(tephra.det(case.put(a)), np.linalg.det(a))


@for_all_cases
def test_lu(kind, case):
    case.start(kind)
    a, b, trans = case.general(), case.sides(), case.choose(0, 1, 2)
    lu, pivots = tephra.lu_factor(case.put(a))
    if a.size:
        expected = scipy.linalg.lu_factor(a)
        case.check(lu, expected[0])
        assert np.array_equal(kind.get(pivots), expected[1])
    x = tephra.lu_solve((case.put(kind.get(lu)), pivots), case.put(b), trans)
    case.check(x, np.linalg.solve(operator(a, trans), b))


@for_all_cases
def test_cholesky(kind, case):
    case.start(kind)
    a, b, lower = case.definite(), case.sides(), case.choose(True, False)
    stored = case.put(case.one_triangle(a, lower))
    case.check(tephra.cholesky(stored, upper=not lower), np.linalg.cholesky(a, upper=not lower))
    factor, flag = tephra.cho_factor(stored, lower)
    x = tephra.cho_solve((case.put(kind.get(factor)), flag), case.put(b))
    case.check(x, np.linalg.solve(a, b))


@for_all_cases
def test_solve_triangular(kind, case):
    case.start(kind)
    lower, unit, trans = case.choose(True, False), case.choose(True, False), case.choose(0, 1, 2)
    identity, b = np.eye(case.n, dtype=case.dtype), case.sides()
    stored = case.normal(*case.batch, case.n, case.n) / (case.n + 8) + 2 * identity
    a = np.tril(stored) if lower else np.triu(stored)
    if unit:
        a = np.where(identity == 1, identity, a)
    x = tephra.solve_triangular(case.put(stored), case.put(b), trans, lower, unit)
    case.check(x, np.linalg.solve(operator(a, trans), b))


@for_all_cases
def test_qr(kind, case):
    case.start(kind)
    other = case.choose(case.n, case.n // 2, case.n // 4)
    a = case.normal(*case.batch, *case.choose((case.n, other), (other, case.n)))
    # Zero columns and triangular matrices give reflectors that are the identity.
    a = case.choose(a, a, np.triu(a), a * (np.arange(a.shape[-1]) % 3 != 1))
    mode = case.choose("reduced", "complete")
    result, expected = tephra.qr(case.put(a), mode), np.linalg.qr(a, mode)
    q, r = kind.get(result.Q), kind.get(result.R)
    assert [(x.shape, x.dtype) for x in (q, r)] == [(x.shape, x.dtype) for x in expected]
    assert np.array_equal(r, np.triu(r))
    case.close(q @ r, a)
    case.close(adjoint(q) @ q, np.eye(q.shape[-1]))

    k = min(a.shape[-2:])
    case.check(tephra.qr(case.put(a), "r"), r[..., :k, :])
    h, tau = map(kind.get, tephra.qr(case.put(a), "raw"))
    assert (h.shape, tau.shape) == (a.mT.shape, (*case.batch, k))
    if a.size:
        first = (0,) * len(case.batch)
        (orgqr,) = scipy.linalg.get_lapack_funcs(["orgqr"], [h])
        case.close(orgqr(h[first].T[:, :k], tau[first])[0], q[first][:, :k])


@for_all_cases
def test_eigh(kind, case):
    case.start(kind)
    a, uplo = case.normal(*case.batch, case.n, case.n), case.choose("L", "U")
    a += adjoint(a)
    stored = case.put(case.one_triangle(a, uplo == "L"))
    result = tephra.eigh(stored, uplo)
    case.check(result.eigenvalues, np.linalg.eigvalsh(a))
    case.check(tephra.eigvalsh(stored, UPLO=uplo), np.linalg.eigvalsh(a))
    w, v = map(kind.get, result)
    assert (v.shape, v.dtype) == (a.shape, a.dtype)
    case.close(v * w[..., None, :] @ adjoint(v), a)
    case.close(adjoint(v) @ v, np.eye(case.n))


@for_all_cases
def test_generalized_and_subsets(kind, case):
    case.start(kind)
    case.n, case.batch = max(case.n, 1), tuple(max(size, 1) for size in case.batch)
    a, lower = case.normal(*case.batch, case.n, case.n), case.choose(True, False)
    a += adjoint(a)
    metrics = case.definite()
    b = case.choose(None, metrics, metrics[(0,) * len(case.batch)])
    problem = 1 if b is None else case.choose(1, 2, 3)
    spectrum = scipy.linalg.eigh(a, b, type=problem, eigvals_only=True)
    first, last = sorted(case.random.integers(case.n, size=2))
    subset = {"subset_by_index": (first, last)}
    if not case.batch and case.choose(True, False):
        bounds = [-np.inf, *(spectrum[1:] + spectrum[:-1]) / 2, np.inf]
        subset = {"subset_by_value": (bounds[first], bounds[last + 1])}

    stored = [case.put(case.one_triangle(x, lower)) for x in (a, b) if x is not None]
    w, v = map(kind.get, tephra.eigh(*stored, lower=lower, type=problem, **subset))
    assert (w.shape, w.dtype) == ((*case.batch, last - first + 1), spectrum.dtype)
    whole = spectrum.copy()  # errors are relative to the largest eigenvalue
    whole[..., first : last + 1] = w
    case.close(whole, spectrum)
    b = np.eye(case.n) if b is None else b
    left, right = {1: (a @ v, b @ v), 2: (a @ b @ v, v), 3: (b @ a @ v, v)}[problem]
    scale = np.abs(spectrum).max()
    case.close(scale + left - right * w[..., None, :], scale)
    case.close(adjoint(v) @ (np.linalg.inv(b) if problem == 3 else b) @ v, np.eye(w.shape[-1]))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_batched_q_of_hard_matrices(kind, dtype):
    case = Case(dtype, (), 48, "rows", 0)
    case.start(kind)
    x, steps = case.normal(48, 48), np.arange(48)
    hard = [np.ones((48, 48)), 1 / (1 + steps + steps[:, None]), np.tri(48), np.zeros((48, 48))]
    hard += [x * 0.5**steps, x * 0.5 ** steps[:, None], np.eye(48) + 1e-6 * x, x * 1e30, x * 1e-30]
    hard += [np.eye(48) - np.tri(48, k=-1), np.eye(48, k=-1) + 1e-3 * np.tri(48)]
    a = np.array(hard, dtype)
    for member, q, r in zip(a, *map(kind.get, tephra.qr(kind.put(a))), strict=True):
        assert np.abs(adjoint(q) @ q - np.eye(48)).sum(axis=0).max() < 10 * 48 * np.finfo(dtype).eps
        case.close(q @ r, member)


def test_batched_q_of_nearly_parallel_reflectors(kind):
    a = np.array([np.tri(256), np.ones((256, 256))])
    q = kind.get(tephra.qr(kind.put(a)).Q)
    assert np.abs(q.mT @ q - np.eye(256)).sum(axis=-2).max() < 10 * 256 * np.finfo(float).eps
