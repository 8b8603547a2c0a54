"""Runs clang-tidy on the given sources, with the commands of a configured build folder.

Most of clang-tidy's time goes to headers, so the sources of a target are joined and read as one.
If that finds anything, they are read again one by one, and only that verdict counts.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG = "clang++-22"
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]

# A precompiled header must agree with its users on these, so they override the build's.
COMMON = ["-O0", "-fPIC", "-pthread", "-fvisibility=hidden", "-fvisibility-inlines-hidden"]
COMMON += ["-DGTEST_HAS_PTHREAD=1"]
STANDARD = "algorithm complex functional memory mutex optional span sstream thread vector"
HEADERS = {
    "core": "algorithm complex",  # what core/view.hpp includes, so it hides no missing #include
    "library": STANDARD,
    "tests": f"{STANDARD} chrono gtest/gtest.h random",
    "kernels": "algorithm atomic complex cuda_runtime.h sstream",
}

# Kernels index tiles in 32 bits, unroll counted loops and poll through inline assembly.
KERNEL_CHECKS = "--checks=-*-implicit-widening-*,-modernize-loop-convert,-bugprone-infinite-loop"


@dataclass
class Unit:
    flags: list[str]
    sources: list[Path]

    @cached_property
    def name(self) -> str:
        return str(self.sources[0].relative_to(ROOT))

    @property
    def header(self) -> str | None:
        """The precompiled one that suits it."""
        if self.name.endswith(".cu"):
            return "kernels"
        if "-std=c++20" not in self.flags or "-fno-exceptions" in self.flags:
            return None
        if self.name.startswith("src/"):
            return "library"
        return "tests" if re.match("testing/(unit|suites|system)/", self.name) else "core"


def run(command: list[str]) -> str | None:
    """What a command that fails has printed."""
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    return result.stdout if result.returncode != 0 else None


def cuda_flags(build: Path) -> list[str]:
    """Clang cannot read nvcc's command lines. The newest architecture reaches the most code."""
    cache = (build / "CMakeCache.txt").read_text()
    toolkit = re.findall(r"^CMAKE_CUDA_COMPILER:\w*=(.*)/bin/nvcc", cache, re.M)[0]
    return [
        *["-x", "cuda", "-std=c++20", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudalib"],
        *[f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version"],
        *[f"-isystem{toolkit}/include/cccl", f"-I{build}/layers/core"],
        f"-I{build}/layers/magmablas",
    ]


def kernel_groups(build: Path, sources: set[Path]) -> list[list[Path]]:
    """Those of MAGMA_UNITY_KERNELS, whose private names do not clash, and the rest one by one."""
    kernels = {source for source in sources if source.suffix == ".cu"}
    units = [re.findall('#include "(.*)"', unit.read_text()) for unit in build.glob("*/unit_*.cu")]
    groups = [[path for path in map(Path, unit) if path in kernels] for unit in units]
    return [*filter(None, groups), *([source] for source in kernels.difference(*groups))]


def units_of(build: Path, sources: set[Path]) -> list[Unit]:
    alone = set(map(Path, (build / "compiled_alone.txt").read_text().splitlines()))
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source not in sources or source.suffix == ".cu":
            continue
        flags, _, output = entry["command"].partition(" -o ")
        # Clang cannot use the header that GCC has precompiled for the tests.
        flags = re.sub(r"-Winvalid-pch -include \S+", "", flags)
        is_joined = source.suffix == ".cpp" and source not in alone
        target = output.partition(".dir/")[0] if is_joined else output
        groups[(target, *shlex.split(flags)[1:])].append(source)
    units = [Unit(list(key[1:]), group) for key, group in groups.items()]
    units += [Unit(cuda_flags(build), group) for group in kernel_groups(build, sources)]
    if unknown := sources.difference(*(unit.sources for unit in units)):
        units += [Unit([], [source]) for source in unknown]
    return sorted(units, key=lambda unit: -len(unit.sources))


def joinable_text(source: Path) -> str:
    def located(include: re.Match[str]) -> str:
        beside = source.parent / include[1]
        return f'#include "{beside}"' if beside.exists() else include[0]

    text = re.sub(r'^#include "(.*)"', located, source.read_text(), flags=re.M)
    # An #undef also makes readability-duplicate-include start afresh.
    macros = ["END_OF_SOURCE", *re.findall(r"^#define (\w+)", text, re.M)]
    return text + "".join(f"#undef {macro}\n" for macro in macros)


@dataclass
class Linter:
    build: Path
    folder: Path

    def precompile(self, header: str) -> None:
        source = self.folder / f"{header}.hpp"
        source.write_text("".join(f"#include <{name}>\n" for name in HEADERS[header].split()))
        flags = ["-std=c++20", *COMMON, "-fpch-instantiate-templates"]
        if header == "kernels":
            flags = [*cuda_flags(self.build), "-S", "-Xclang", "-emit-pch"]
        subprocess.run([CLANG, *flags, source, "-o", self.folder / f"{header}.pch"], check=True)

    def flags(self, unit: Unit) -> list[str]:
        if unit.header is None:
            return unit.flags
        included = ["-Xclang", "-include-pch", "-Xclang", str(self.folder / f"{unit.header}.pch")]
        return [*unit.flags, *([] if unit.header == "kernels" else COMMON), *included]

    def tidy(self, unit: Unit, source: Path) -> str | None:
        checks = [] if unit.name.startswith("src/") else ["--checks=-clang-analyzer-*"]
        if unit.header == "kernels":
            checks = [KERNEL_CHECKS]
        if not unit.flags:  # no target has it, so clang-tidy takes a neighbour's command
            return run([*TIDY, *checks, str(source), f"-p={self.build}"])
        return run([*TIDY, *checks, str(source), "--", *self.flags(unit)])

    def includes_enough(self, unit: Unit, scratch: Path) -> bool:
        """Whether each source compiles alone. In CI only the library is built that way."""
        if unit.name.startswith("src/"):
            return True
        # Compiling a source as a header leaves most templates uninstantiated, and halves the time.
        mode = ["-xc++-header", "-fno-pch-instantiate-templates", f"-o{scratch}"]
        if unit.header == "kernels":
            mode = ["-fsyntax-only"]
        command = [CLANG, *self.flags(unit), "-w", *mode]
        return all(run([*command, str(source)]) is None for source in unit.sources)

    def check(self, unit: Unit) -> bool:
        if len(unit.sources) > 2:
            joined = Path(tempfile.mkdtemp(dir=self.folder), "joined.cpp")
            joined.write_text("".join(map(joinable_text, unit.sources)))
            scratch = joined.with_suffix(".pch")
            if self.tidy(unit, joined) is None and self.includes_enough(unit, scratch):
                return True
            print(f"Reading {unit.name} and the rest of its target one by one.", flush=True)
        findings = [text for s in unit.sources if (text := self.tidy(unit, s)) is not None]
        print("".join(findings), end="", flush=True)
        return not findings


def main() -> int:
    build, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    units = units_of(build, set(sources))
    # Huge pages save clang most of its page faults.
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores) as pool:
        linter = Linter(build, Path(folder))
        list(pool.map(linter.precompile, {unit.header for unit in units if unit.header}))
        passed = list(pool.map(linter.check, units))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
