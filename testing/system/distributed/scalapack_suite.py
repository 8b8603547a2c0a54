"""Runs ScaLAPACK's own test programs (Debian's scalapack-mpi-test) through libmagma_scalapack.so.

MAGMA_DEVICES chooses the back end, and MAGMA_PANEL the panels.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RANKS = 4

# The program, its input file, the routine that it must reach, and Cholesky's triangle.
RUNS = [
    ("lu", "LU.dat", "getrf", ""),
    ("llt", "LLT.dat", "potrf", "U"),
    ("llt", "LLT.dat", "potrf", "L"),
    ("qr", "QR.dat", "geqrf", ""),
]


def derive_input(text: str, triangle: str) -> str:
    """The package's input with every size that it lists, and of its factorizations only QR."""
    text = re.sub(r"^\d+(\s+number of problems sizes)", r"7\1", text, flags=re.M)
    text = re.sub(r"^\d+(\s+number of factorizations)", r"1\1", text, flags=re.M)
    if triangle:
        # With iterative refinement, xsllt and xdllt hang in pXporfs on ScaLAPACK 2.2.1 alone.
        text = re.sub(r"^T\b", "F", text, flags=re.M)
    return re.sub(r"^'U'", f"'{triangle}'", text, flags=re.M)


def judge(result: subprocess.CompletedProcess[str], routine: str) -> tuple[str, list[str]]:
    """A summary and the problems. The programs exit with 0 whatever they find."""
    totals = re.search(
        r"Finished +(\d+) tests.*?(\d+) tests completed and passed", result.stdout, re.S
    )
    counts = re.findall(rf"{routine}: (\d+) to Tephra, (\d+) to ScaLAPACK", result.stderr)
    lines = (result.stdout + result.stderr).splitlines()
    problems = [line for line in lines if re.search("FAILED|overwrite|the usual", line)]
    if result.returncode != 0 or totals is None:
        return "unfinished", [f"exit status {result.returncode}", *lines[-10:]]
    if totals[1] != totals[2] or int(totals[1]) == 0:
        problems.append("not every test passed")
    if len(counts) != RANKS or any(int(ours) == 0 or int(usual) > 0 for ours, usual in counts):
        problems.append(f"calls to Tephra and to ScaLAPACK, by rank: {counts}")
    calls = max((int(ours) for ours, _ in counts), default=0)
    return f"{totals[2]} of {totals[1]} tests, {calls} calls to Tephra", problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", type=Path, required=True, help="the folder of xdlu and LU.dat")
    add("--library", type=Path, required=True, help="libmagma_scalapack.so")
    add("--precisions", nargs="+", choices=list("sdcz"), default=list("sdcz"))
    add("--nb", type=int, default=6, help="MAGMA_NB (default: %(default)s)")
    options = parser.parse_args()
    for file in options.library, options.programs / "xdlu":
        if not file.is_file():
            parser.error(f"{file} does not exist")

    settings = {"MAGMA_LAPACK_MIN_N": "0", "MAGMA_LAPACK_STATS": "1", "MAGMA_NB": str(options.nb)}
    launch = ["mpirun", "--oversubscribe", "--timeout", "60", "-n", str(RANKS)]
    launch += ["-x", f"LD_PRELOAD={options.library.absolute()}"]
    failed = 0
    for x in options.precisions:
        for program, data, stem, triangle in RUNS:
            with tempfile.TemporaryDirectory() as folder:
                text = derive_input((options.programs / data).read_text(), triangle)
                Path(folder, data).write_text(text)
                result = subprocess.run(
                    [*launch, options.programs.absolute() / f"x{x}{program}"],
                    cwd=folder,
                    env={**os.environ, **settings},
                    capture_output=True,
                    text=True,
                    check=False,
                )
            summary, problems = judge(result, f"p{x}{stem}")
            verdict = f"x{x}{program} {triangle}".strip() + (": FAILED" if problems else ": ok")
            print(f"{verdict}, {summary}", *problems[:20], sep="\n    ", flush=True)
            failed += bool(problems)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
