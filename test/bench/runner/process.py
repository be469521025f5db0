"""Runs one command and measures it."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Linux carries a process's peak memory across exec, so a direct child would
# report at least this interpreter's. GNU time is small enough not to matter.
GNU_TIME = "/usr/bin/time"


class ProcessError(Exception):
    """The command failed or did not end in time."""


@dataclass(frozen=True)
class Finished:
    wall_seconds: float
    peak_kib: int
    # The files that hold stdout and stderr, until the next command runs.
    streams: dict[str, Path]


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def _last_lines(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2000))
        return file.read().decode(errors="replace")


def execute(
    command: Sequence[str], directory: Path, scratch: Path, timeout: float
) -> Finished:
    out, err, usage = scratch / "stdout", scratch / "stderr", scratch / "usage"
    with out.open("wb") as stdout, err.open("wb") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            [GNU_TIME, "--format=%M", f"--output={usage}", *command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            process_group=0,
        )
    # Popen.wait(timeout) polls, which would add up to 50 ms to the time.
    watchdog = threading.Timer(timeout, _kill_group, [process.pid])
    watchdog.start()
    try:
        status = process.wait()
        seconds = time.perf_counter() - start
    except KeyboardInterrupt:
        _kill_group(process.pid)
        raise
    finally:
        watchdog.cancel()

    if status < 0 and seconds >= timeout:
        raise ProcessError(f"timed out after {timeout:g} s")
    # On a failure, GNU time's first line gives the exit status or the signal.
    report = usage.read_text().splitlines()
    if status != 0:
        cause = report[0].removeprefix("Command ") if report else "killed"
        raise ProcessError(f"{cause}\n{_last_lines(err)}".rstrip())
    return Finished(seconds, int(report[-1]), {"stdout": out, "stderr": err})
