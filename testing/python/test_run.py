"""`python -m tephra run`, which sends the calls of pip's NumPy and SciPy to the stand-in."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tephra

CLIENT = Path(__file__).parents[1] / "system/standin/numpy_client.py"
EVERYTHING = {"MAGMA_LAPACK_MIN_N": "0", "MAGMA_NB": "8"}
SOLVE_TWICE = """
import numpy, scipy.linalg
a = numpy.eye(30)[::-1] + 0.01
assert numpy.allclose(a @ numpy.linalg.solve(a, a), a)
assert numpy.allclose(a @ scipy.linalg.lapack.dgesv(a, a)[2], a)
print(open("/proc/self/maps").read())
"""


def run(*arguments, before=("-m", "tephra"), status=0, folder=None, **settings):
    """The output, and how many calls of each routine went to Tephra and to LAPACK."""
    result = subprocess.run(
        [sys.executable, *before, "run", *map(str, arguments)],
        env={**os.environ, "MAGMA_LAPACK_STATS": "1", **settings},
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == status, result.stdout + result.stderr
    lines = re.findall(r": ([\w ]+): (\d+) to Tephra, (\d+) to LAPACK", result.stderr)
    return result.stdout, {name: (int(ours), int(theirs)) for name, ours, theirs in lines}


def test_small_calls_stay_with_the_callers_own_openblas():
    maps, counts = run("-c", SOLVE_TWICE)
    assert counts["dgesv"] == (0, 2)
    assert not re.search(r"/lib(magma\.so|openblas|cublas)", maps)


def test_both_widths_in_one_process():
    _, counts = run(CLIENT, "numpy", "scipy", **EVERYTHING)
    assert counts["all calls"][1] == 0
    assert counts["sgetrs"][0] > 0 and counts["cheevr"][0] > 0
    # NumPy computes in double precision whatever it is given, so it adds to those counts alone.
    assert counts["dsyevd"][0] > counts["ssyevd"][0] > 0


def test_numpys_own_tests(tmp_path):
    """A selection. CONTRIBUTING.md has the command for them all."""
    chosen = "(TestSolve or TestEigh or TestQR or TestCholesky or TestSVD) and not generalized"
    options = "-q", "-p", "no:cacheprovider", "--assert=plain", "-m", "not slow", "-k", chosen
    module = "numpy.linalg.tests.test_linalg"
    _, counts = run("-m", "pytest", "--pyargs", module, *options, folder=tmp_path, **EVERYTHING)
    assert counts["all calls"][1] == 0
    for routine in "dgesv", "zheevd", "dgeqrf", "zungqr", "zpotrf", "dgesdd":
        assert counts[routine][0] > 0, routine


@pytest.mark.parametrize("before", [("-O", "-m", "tephra"), ("-Omtephra",), ("-Om", "tephra")])
def test_the_program_gets_its_arguments_and_gives_its_status(tmp_path, before):
    script = tmp_path / "script.py"
    script.write_text("import sys; print(__name__, __debug__, sys.argv[1:]); sys.exit(3)")
    output, _ = run(script, "--help", "a b", before=before, status=3)
    assert output == "__main__ False ['--help', 'a b']\n"


def test_a_program_must_be_named():
    run(status=2)
    assert "-m module" in run("--help")[0]


def test_a_folder_with_a_space_and_an_earlier_preload(tmp_path):
    folder = tmp_path / "my packages"
    folder.symlink_to(Path(tephra.__file__).parents[1])
    settings = {"PYTHONPATH": str(folder), "LD_PRELOAD": "libresolv.so.2", **EVERYTHING}
    maps, counts = run("-c", SOLVE_TWICE, **settings)
    assert counts["dgesv"] == (2, 0)
    assert "/libresolv" in maps


def test_mixed_precision_and_gelsy_under_the_other_names():
    """SciPy does not wrap dsgesv, but lends it to compiled extensions."""
    script = """
import ctypes, numpy as np, scipy.linalg
a = np.asfortranarray(np.eye(30)[::-1] + 0.01)
assert np.allclose(scipy.linalg.lstsq(a, a, lapack_driver="gelsy")[0], np.eye(30))
for name, integer in ("scipy_dsgesv_", np.int32), ("scipy_dsgesv_64_", np.int64):
    n, one, steps, info = (np.array([k], integer) for k in (30, 1, -9, -9))
    pivots, b, x, work = np.full(31, -9, integer), a.sum(1), np.zeros(30), np.zeros(1000)
    arguments = n, one, a, n, pivots, b, n, x, n, work, work[30:], steps, info
    getattr(ctypes.CDLL(None), name)(*(array.ctypes for array in arguments))
    assert np.allclose(x, 1) and steps >= 0 and info == 0 and list(pivots[::30]) == [30, -9]
"""
    _, counts = run("-c", script, **EVERYTHING)
    assert (counts["dgelsy"], counts["dsgesv"]) == ((1, 0), (2, 0))
