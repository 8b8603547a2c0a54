"""Runs numpy_client.py through libmagma_lapack.so, and checks that its calls reached Tephra."""

import argparse
import subprocess
import sys
from pathlib import Path

from stand_in import STEMS, TOTAL, Counts, everything_to_tephra, read_statistics, routine_name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, required=True, help="libmagma_lapack.so")
    parser.add_argument("--packages", nargs="+", choices=["numpy", "scipy"])
    options = parser.parse_args()
    numpy = "gesv", "getrf", "potrf", "geqrf", "orgqr", "syevd", "gesdd", "gelsd", "geev"
    reached = {"numpy": numpy, "scipy": STEMS}
    # NumPy computes in double precision whatever it is given.
    precisions = {"numpy": "dz", "scipy": "sdcz"}

    for package in options.packages or reached:
        result = subprocess.run(
            [sys.executable, Path(__file__).with_name("numpy_client.py"), package],
            env=everything_to_tephra(options.library, 8),
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        print(f"{package}:\n{result.stderr}")
        counts = dict(read_statistics(result.stderr))
        routines = [routine_name(x, stem) for x in precisions[package] for stem in reached[package]]
        missed = [name for name in routines if counts.get(name, Counts()).tephra == 0]
        if result.returncode != 0 or missed or counts[TOTAL].lapack > 0:
            print(f"FAILED with exit status {result.returncode}; never sent to Tephra: {missed}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
