"""What is particular to PyTorch, CuPy and JAX: gradients, lazy views and streams."""

import numpy as np
import pytest

import tephra
from device_arrays import ON_GPU

needs_gpu = pytest.mark.skipif(not ON_GPU, reason="streams need a GPU")
DEVICE = "cuda" if ON_GPU else "cpu"
CYCLES = 200_000_000  # about a tenth of a second on a GPU
A = np.random.default_rng(0).standard_normal((200, 200)) + 30 * np.eye(200)


def test_torch_gradients_are_refused(torch):
    a = torch.eye(2, device=DEVICE)
    with pytest.raises(TypeError, match="requires gradients"):
        tephra.solve(a, a.clone().requires_grad_())
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(TypeError, match="requires gradients"):
        tephra.inv(forward.make_dual(a, a.clone()))


def test_torch_notices_an_overwritten_tensor(torch):
    a = 4 * torch.eye(2, device=DEVICE)
    total = (a * torch.ones(2, device=DEVICE, requires_grad=True)).sum()
    tephra.cholesky(a, overwrite_a=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()


def test_torch_lazy_conjugates(torch):
    a = np.triu(A) * (1 + 2j)
    x = tephra.solve_triangular(torch.tensor(a, device=DEVICE).conj(), torch.tensor(A).to(DEVICE))
    assert np.allclose(a.conj() @ x.cpu().numpy(), A)


@pytest.mark.parametrize("batch", [(), (3,)], ids=str)
def test_torch_results_have_no_pending_conjugation(torch, batch):
    a = torch.tensor(np.tile(A[:6, :4] + 1j * A[6:12, :4], (*batch, 1, 1)), device=DEVICE).conj()
    u, s, vh = tephra.svd(a, full_matrices=False)
    inverse = tephra.pinv(a)
    assert not any(x.is_conj() for x in (u, vh, inverse))
    assert torch.allclose(u * s[..., None, :] @ vh, a)
    assert torch.allclose(inverse, torch.linalg.pinv(a))


@needs_gpu
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("n", [1, 9, 200])
def test_torch_shortcuts_for_one_small_matrix(torch, monkeypatch, dtype, n):
    general = (A + 1j * A[::-1] if "complex" in dtype else A)[:n, :n].astype(dtype)
    definite, identity = general @ general.conj().T, np.eye(n)

    def run(name, *arrays, **options):
        tensors = [torch.tensor(np.ascontiguousarray(x), device="cuda") for x in arrays]
        with monkeypatch.context() as patch:
            patch.setattr(tephra._libraries.operands, "__init__", None)  # the general path
            result = getattr(tephra, name)(*tensors, **options)
        assert all(np.array_equal(x.cpu(), y) for x, y in zip(tensors, arrays, strict=True))
        return [x.cpu().numpy() for x in (result if isinstance(result, tuple) else [result])]

    def close(x, y):
        assert np.linalg.norm(x - y) <= 30 * n * np.finfo(dtype).eps * np.linalg.norm(y)

    close(*run("cholesky", np.tril(definite)), np.linalg.cholesky(definite))
    close(*run("cholesky", np.triu(definite), upper=True), np.linalg.cholesky(definite).conj().T)
    for b in definite[0], definite[:, :3]:
        close(general @ run("solve", general, b)[0], b)
    close(general @ run("inv", general)[0], identity)
    q, r = run("qr", general)
    close(q @ r, general)
    assert np.array_equal(r, np.triu(r))
    w, v = run("eigh", np.tril(definite))
    close(v * w @ v.conj().T, definite)
    u, s, vh = run("svd", general)
    close(u * s @ vh, general)
    for vectors in q, v, u, vh:
        close(vectors.conj().T @ vectors, identity)


@needs_gpu
def test_torch_shortcuts_leave_failures_to_the_general_path(torch):
    zeros = torch.zeros(3, 3, device="cuda")
    for function in tephra.cholesky, tephra.inv, lambda a: tephra.solve(a, a):
        with pytest.raises(tephra.LinAlgError, match="the matrix is"):
            function(zeros)
    for function in tephra.eigh, tephra.svd:
        with pytest.raises(tephra.LinAlgError, match="holds a NaN"):
            function(zeros / 0)


@needs_gpu
@pytest.mark.parametrize("overwrite", [False, True])
def test_torch_slow_producer_on_a_side_stream(torch, overwrite):
    source, stream = torch.tensor(A, device="cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    for scale in 1, 2:  # the first round may wait for the card, as it loads kernels and allocates
        with torch.cuda.stream(stream):
            a = torch.zeros_like(source).T
            torch.cuda._sleep(CYCLES)
            a += scale * source
            assert scale == 1 or not stream.query()
            inverse = tephra.inv(a, overwrite_a=overwrite).cpu().numpy()
        assert np.allclose(inverse, np.linalg.inv(scale * A))


@needs_gpu
def test_torch_batched_svd_waits_for_the_tensor_that_it_reads_in_place(torch):
    source, stream = torch.tensor(A, device="cuda").reshape(-1, 10, 10), torch.cuda.Stream()
    torch.cuda.synchronize()
    for scale in 1, 2:
        with torch.cuda.stream(stream):
            a = torch.zeros_like(source)
            torch.cuda._sleep(CYCLES)
            a += scale * source
            values = tephra.svdvals(a).cpu().numpy()
        assert np.allclose(values, np.linalg.svdvals(scale * A.reshape(-1, 10, 10)))


@needs_gpu
@pytest.mark.parametrize("overwrite", [False, True])
def test_cupy_slow_producer_on_a_side_stream(cupy, overwrite):
    sleep = cupy.RawKernel(
        'extern "C" __global__ void pause() {'
        f"  for (long long start = clock64(); clock64() - start < {CYCLES};) {{}} }}",
        "pause",
    )
    source, stream = cupy.array(A), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.Device().synchronize()
    for scale in 1, 2:
        with stream:
            a = cupy.zeros_like(source).T
            sleep((1,), (1,), ())
            a += scale * source
            assert scale == 1 or not stream.done
            inverse = tephra.inv(a, overwrite_a=overwrite).get()
        assert np.allclose(inverse, np.linalg.inv(scale * A))


@needs_gpu
def test_jax_slow_producer(jax):
    """JAX computes on a stream of its own, and returns before it has finished."""

    @jax.jit
    def slowly(a):
        x = jax.numpy.eye(4096) + a[0, 0] * 0
        for _ in range(20):
            x = x @ x
        return a * x[0, 0]

    for scale in 1, 2:
        a = slowly(jax.numpy.asarray(scale * A))
        assert scale == 1 or not a.is_ready()
        assert np.allclose(tephra.inv(a), np.linalg.inv(scale * A))


def test_jax_transformations_are_refused(jax):
    for transform in jax.jit, jax.grad:
        with pytest.raises(TypeError, match="cannot be called under"):
            transform(tephra.det)(jax.numpy.eye(2))


def test_jax_without_64_bit_numbers(jax):
    with jax.enable_x64(False):
        result = tephra.det(jax.numpy.array([[1, 2], [3, 4]]))
    assert result.dtype == np.float32
    assert np.isclose(result, -2)
    with jax.enable_x64(False):
        a = jax.numpy.array([[1, 2], [2, 4]])
        rank, inverse, (_, _, perm) = tephra.matrix_rank(a), tephra.pinv(a), tephra.ldl(a)
    assert (rank, rank.dtype, perm.dtype) == (1, np.int32, np.int32)
    assert np.allclose(inverse, np.array(a) / 25)
