"""eig, eigvals and schur, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.linalg
from hypothesis import example, given, settings

import tephra
from test_properties import Case, adjoint, cases
from test_rank_revealing import forms


def for_all_cases(test):
    test = example(case=Case("float64", (), 140, "rows", 1))(test)
    test = example(case=Case("float32", (4,), 24, "columns", 2))(test)
    return settings(max_examples=40)(given(case=cases)(test))


def mostly_nonsymmetric(case):
    """A triangle has only real eigenvalues, if it is real."""
    a = case.normal(*case.batch, case.n, case.n)
    return case.choose(a, a, np.tril(a))


@for_all_cases
def test_eig(kind, case):
    case.start(kind)
    a = mostly_nonsymmetric(case)
    w, vl, vr = map(kind.get, tephra.eig(case.put(a), left=True))
    expected = np.linalg.eig(a)
    if (
        not np.iscomplexobj(a) and not expected.eigenvalues.imag.any()
    ):  # NumPy 2.5 keeps them complex
        expected = expected._make(x.real for x in expected)
    assert forms([w, vl, vr]) == forms([*expected, expected.eigenvectors])
    case.close(a @ vr, vr * w[..., None, :])
    case.close(adjoint(vl) @ a, w[..., None] * adjoint(vl))
    case.close(np.linalg.norm([vl, vr], axis=-2), 1)
    for values in w, kind.get(tephra.eigvals(case.put(a))):
        assert forms([values]) == forms([w])
        distances = np.abs(values[..., None] - expected.eigenvalues[..., None, :])
        for axis in -1, -2:
            assert np.all(distances.min(axis, initial=np.inf) < np.finfo(a.dtype).eps ** 0.4)
    case.check(tephra.eig(case.put(a)).eigenvectors, vr)
    case.check(tephra.eig(case.put(a), left=True, right=False)[1], vl)


@for_all_cases
def test_schur(kind, case):
    case.start(kind)
    a, output = mostly_nonsymmetric(case), case.choose("real", "complex")
    result = tephra.schur(case.put(a), output)
    t, z = map(kind.get, result)
    dtype = scipy.linalg.schur(np.eye(2, dtype=a.dtype), output)[0].dtype
    assert forms([t, z]) == [(a.shape, dtype)] * 2
    case.check(result[0], np.triu(t, 0 if dtype.kind == "c" else -1))
    below = np.diagonal(t, -1, -2, -1) != 0
    assert not np.any(below[..., 1:] & below[..., :-1])
    case.close(z @ t @ adjoint(z), a)
    case.close(adjoint(z) @ z, np.eye(case.n))


def test_a_rotation_has_a_conjugate_pair(kind):
    w, v = map(kind.get, tephra.eig(kind.put(np.array([[0, -1], [1, 0]]))))
    assert np.allclose(w, [1j, -1j])
    assert np.array_equal(v[:, 0], v[:, 1].conj())


@pytest.mark.parametrize("function", [tephra.eig, tephra.eigvals, tephra.schur])
def test_bad_matrices_are_named(kind, function):
    with pytest.raises(tephra.LinAlgError, match="must be square"):
        function(kind.put(np.ones((2, 3))))
    for entry in np.nan, np.inf:
        a = np.ones((3, 4, 4))
        a[1, 2, 0] = entry
        with pytest.raises(tephra.LinAlgError, match=r"\[1\] of the batch holds a NaN"):
            function(kind.put(a), check_finite=False)
        with pytest.raises(ValueError, match="must not contain"):
            function(kind.put(a), check_finite=True)


def test_schur_refuses_another_output():
    with pytest.raises(ValueError, match="output is 'upper'"):
        tephra.schur(np.eye(2), "upper")
