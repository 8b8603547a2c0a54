"""`python -m tephra` shows the build and the devices, and factors a matrix on each device."""

import argparse
import os
from pathlib import Path

argparse.ArgumentParser(prog="python -m tephra", description=__doc__).parse_args()
program = Path(__file__).with_name("magma_machine_display")
os.execv(program, [program.name, "--check"])
