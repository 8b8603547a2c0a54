"""The devices that the testers will run on."""

import os
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from validation import CannotRunError
from validation.sweeps import Sweep, parse_sweeps


@dataclass(frozen=True)
class Machine:
    devices: list[str]  # such as "cuda:0, NVIDIA T4, sm_75, 40 multiprocessors, 14913 MiB"
    why_host: str

    @property
    def places(self) -> list[str]:
        return [device.partition(",")[0] for device in self.devices]

    @property
    def is_host(self) -> bool:
        return self.places[0] == "host"

    def places_for(self, sweep: Sweep) -> list[str]:
        """The routines for several devices get two logical ones if there is only one."""
        if "mgpu" not in sweep.groups:
            return self.places[:1]
        return self.places[:8] if len(self.places) > 1 else self.places * 2

    def caveat(self, sweep: Sweep) -> str:
        places = self.places_for(sweep)
        if self.is_host:
            return "host back end, no GPU"
        cards = len(set(places))
        if cards == len(places):
            return ""
        return f"{len(places)} logical devices on {cards} card{'s' if cards > 1 else ''}"

    def setting(self, sweep: Sweep) -> str:
        """MAGMA_DEVICES in full, so that no tester can fall back to the host unnoticed."""
        places = self.places_for(sweep)
        if self.is_host:
            return f"host:{len(places)}"
        return "cuda:" + ",".join(place.removeprefix("cuda:") for place in places)

    def default_jobs(self, large: bool) -> int:
        """Each process holds a CUDA context, cuBLAS and its matrices."""
        mebibytes = min(int(device.split()[-2]) for device in self.devices)
        most = min(2, mebibytes // 8192) if large else min(16, mebibytes // 1536)
        return max(1, min(most, len(os.sched_getaffinity(0))))


def ending(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def ask_tester(folder: Path, arguments: str, timeout: float) -> subprocess.CompletedProcess[str]:
    command = [str(folder / "magma_tester"), *arguments.split()]
    try:
        probe = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise CannotRunError(
            f"{shlex.join(command)} did not end within {timeout:g} s; give a longer --timeout, "
            "or see whether nvidia-smi hangs too"
        ) from None
    except OSError as error:
        raise CannotRunError(
            f"{error}; build the testers, or give their folder with --dir"
        ) from None
    if probe.returncode != 0:
        raise unusable(probe)
    return probe


def unusable(probe: subprocess.CompletedProcess[str]) -> CannotRunError:
    return CannotRunError(
        f"{shlex.join(probe.args)} {ending(probe.returncode)}\n{probe.stderr}"
        "magma_machine_display --check looks for the cause"
    )


def list_sweeps(folder: Path, timeout: float) -> list[Sweep]:
    return parse_sweeps(ask_tester(folder, "--sweeps", timeout).stdout)


def survey(folder: Path, timeout: float) -> Machine:
    probe = ask_tester(folder, "dlaset -n 1 --no-check", timeout)
    devices = re.findall(r"^% Device \d+ +(.* \d+ MiB)$", probe.stdout, re.MULTILINE)
    if not devices:
        raise unusable(probe)
    fallback = re.search(r"host back end, because (.*)", probe.stderr)
    return Machine(devices, fallback[1] if fallback else "MAGMA_DEVICES asks for it")
