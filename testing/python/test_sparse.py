"""tephra.sparse, judged by residuals that SciPy computes."""

import types

import numpy as np
import pytest
import scipy.sparse
from hypothesis import example, given, settings
from hypothesis import strategies as st

import device_arrays
import tephra
from tephra.sparse import bicgstab, cg, gmres, idr

SOLVERS = [cg, bicgstab, gmres, idr]
DTYPES = [np.float32, np.float64, np.complex64, np.complex128]


def system(n, dtype, seed, hermitian=True):
    """Diagonally dominant, so every method and preconditioner suits it."""
    rng = np.random.default_rng(seed)
    a = scipy.sparse.random_array((n, n), density=0.2, dtype=dtype, rng=rng)
    a = a + a.conj().T if hermitian else a
    a = a + scipy.sparse.diags_array(abs(a).sum(axis=1) + 1)
    return a.astype(dtype).tocsr(), rng.standard_normal(n).astype(dtype)


def residual(a, b, x):
    return np.linalg.norm(b - a.astype(np.complex128) @ x) / np.linalg.norm(b)


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=25)
@given(
    n=st.integers(1, 40),
    dtype=st.sampled_from(DTYPES),
    form=st.sampled_from(["csr", "csc", "coo", "lil"]),
    m=st.sampled_from([None, "jacobi", "block_jacobi", "ilu", "ic"]),
    seed=st.integers(0, 1000),
)
@example(n=30, dtype=np.float64, form="csr", m="ilu", seed=0)
def test_success_means_a_small_residual(solver, n, dtype, form, m, seed):
    a, b = system(n, dtype, seed, hermitian=solver is cg or m == "ic")
    rtol = 1000 * float(np.finfo(dtype).eps)
    guess = np.ones_like(b)
    x, info = solver(a.asformat(form), b, guess, rtol=rtol, M=m)
    assert (info, x.dtype, x.shape) == (0, dtype, (n,))
    assert residual(a, b, x) <= 1.05 * rtol
    assert (guess == 1).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_untidy_and_empty_systems(solver):
    indices, offsets = np.array([1, 0, 0, 1, 0]), np.array([0, 3, 5])
    a = scipy.sparse.csr_array((np.array([1, 3, 1, 3, 1]), indices, offsets))
    x, info = solver(a, [[6], [7]], rtol=1e-12)
    assert info == 0
    np.testing.assert_allclose(x, [1, 2])
    assert a.indices.tolist() == [1, 0, 0, 1, 0]
    x, info = solver(scipy.sparse.csr_array((3, 3)), np.zeros(3))
    assert (x.tolist(), info) == ([0, 0, 0], 0)
    assert solver(scipy.sparse.csr_array((0, 0)), np.zeros(0))[0].shape == (0,)


def test_failures_are_told_apart():
    a, b = system(30, np.float64, 1)
    assert cg(a, b, rtol=1e-14, maxiter=2)[1] == 2
    assert gmres(a, b, rtol=1e-14, restart=2, maxiter=3)[1] == 3
    with pytest.raises(tephra.LinAlgError, match="positive definite"):
        cg(-a, b)
    with pytest.raises(tephra.LinAlgError):
        gmres(scipy.sparse.csr_array([[0, 1], [1, 0]]), [1, 2], M="ilu")
    with pytest.raises(ValueError, match=r"NaN|finite"):
        idr(a, b * np.nan)
    with pytest.raises(ValueError, match="b has the shape"):
        cg(a, b[1:])
    with pytest.raises(ValueError, match="M is"):
        cg(a, b, M=a)
    with pytest.raises(TypeError, match="sparse matrix"):
        cg(a.toarray(), b)
    a.indices = a.indices.astype(np.int64)
    a.indices[0] += 2**32
    with pytest.raises(ValueError, match="indices"):
        cg(a, b)


@pytest.mark.skipif(device_arrays.ON_GPU, reason="these arrays are for the host back end")
def test_a_matrix_in_device_memory():
    a, b = system(20, np.float64, 2)
    arrays = {name: device_arrays.Array(getattr(a, name)) for name in ("data", "indices", "indptr")}
    there = types.SimpleNamespace(shape=a.shape, tocsr=lambda: there, **arrays)
    x, info = cg(there, device_arrays.Array(b), rtol=1e-10, M="ic")
    assert info == 0
    assert residual(a, b, x.entries) <= 1.05e-10


@pytest.mark.parametrize("solver", SOLVERS)
def test_cupy(solver, cupy):
    import cupyx.scipy.sparse

    a, b = system(50, np.float64, 3)
    x, info = solver(cupyx.scipy.sparse.csr_matrix(a), cupy.array(b), rtol=1e-10, M="jacobi")
    assert info == 0
    assert residual(a, b, cupy.asnumpy(x)) <= 1.05e-10
