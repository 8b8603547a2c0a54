"""Runs testers side by side, and ends them at a time limit or a signal."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

from validation.console import show_progress
from validation.jobs import Job, Result, Verdict, judge


class Runner:
    """Runs jobs from any thread, until it is stopped."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.stopped = threading.Event()

    def run(self, job: Job) -> Result:
        if self.stopped.is_set():
            return Result(job, Verdict.NOT_RUN, "interrupted")
        start = time.monotonic()
        try:
            # In a session of its own, so that Ctrl-C does not look like a crash.
            process = subprocess.Popen(
                [*job.arguments(job.sizes), "--json"],
                env=os.environ | job.settings,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            return Result(job, Verdict.ERROR, f"could not be started: {error.strerror}")
        while not self.stopped.is_set() and time.monotonic() - start < self.timeout:
            try:
                output, errors = process.communicate(timeout=0.1)
            except subprocess.TimeoutExpired:
                continue
            return judge(job, process.returncode, output, errors, time.monotonic() - start)
        os.killpg(process.pid, signal.SIGKILL)
        _, errors = process.communicate()
        if self.stopped.is_set():
            return Result(job, Verdict.NOT_RUN, "interrupted")
        cause = f"timed out after {self.timeout:g} s"
        return Result(job, Verdict.ERROR, cause, errors, seconds=self.timeout)


def run_all(jobs: list[Job], workers: int, timeout: float) -> list[Result]:
    runner = Runner(timeout)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: runner.stopped.set())
    with ThreadPoolExecutor(workers) as pool:
        futures = [pool.submit(runner.run, job) for job in jobs]
        try:
            for done, future in enumerate(as_completed(futures), 1):
                show_progress(future.result(), done, len(jobs))
        finally:
            runner.stopped.set()
    return [future.result() for future in futures]
