"""With no command, shows the build and the devices, and factors a matrix on each device."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).absolute().parent
RUN_USAGE = "python -m tephra run (script.py | -m module | -c code) [arguments]"
RUN_HELP = """\
Runs a Python program whose large calls of numpy.linalg and scipy.linalg go to Tephra.
MAGMA_LAPACK_MIN_N sets the order from which they do, and MAGMA_LAPACK_STATS=1 counts them."""


def interpreter_options() -> list[str]:
    """Those that came before `-m tephra`, which may also be spelled `-mtephra` or `-um tephra`."""
    *options, last = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    if not last.startswith("-"):
        last = options.pop() if options else "-m"
    joined = last.partition("m")[0]
    return options if joined == "-" else [*options, joined]


def prepend(variable: str, entry: object) -> None:
    os.environ[variable] = ":".join(filter(None, [str(entry), os.environ.get(variable)]))


def run(arguments: list[str]) -> NoReturn:
    """Starts the interpreter again, since only the loader can put a library ahead of OpenBLAS."""
    library = PACKAGE / "libmagma_lapack.so"
    if re.search("[:;]", str(PACKAGE)):
        sys.exit(f"tephra run: cannot preload from {PACKAGE}, whose name has a colon or semicolon")
    if " " in str(PACKAGE):  # LD_PRELOAD is split at spaces too
        prepend("LD_LIBRARY_PATH", PACKAGE)
        prepend("LD_PRELOAD", library.name)
    else:
        prepend("LD_PRELOAD", library)
    os.execv(sys.executable, [sys.executable, *interpreter_options(), *arguments])


def main() -> None:
    # The program's own options must not be parsed.
    if sys.argv[1:2] == ["run"] and sys.argv[2:3] not in ([], ["-h"], ["--help"]):
        run(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="python -m tephra", description=__doc__)
    commands = parser.add_subparsers(dest="command")
    runner = commands.add_parser(
        "run", usage=RUN_USAGE, description=RUN_HELP, help="run a NumPy or SciPy program on Tephra"
    )
    if parser.parse_args().command:
        runner.error("name a script, or give -m or -c")
    program = PACKAGE / "magma_machine_display"
    os.execv(program, [program.name, "--check"])


main()
