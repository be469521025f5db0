"""Builds one program with every compiler, runs the builds and checks them."""

import contextlib
import hashlib
import math
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .compilers import REFERENCE, Compiler
from .process import ProcessError, execute
from .programs import Program

Status = Literal["ok", "mismatch", "unchecked", "build-failed", "run-failed"]


@dataclass
class Result:
    """One compiler's figures for one program."""

    status: Status = "ok"
    detail: str = ""
    compile_seconds: float | None = None
    compile_peak_kib: int | None = None
    run_seconds: list[float] = field(default_factory=list)
    run_peak_kib: int | None = None
    clock: Literal["program", "wall"] | None = None
    # One hash for each distinct output, so more than one if the runs disagree.
    output_sha256: list[str] = field(default_factory=list)

    @property
    def best_seconds(self) -> float | None:
        return min(self.run_seconds, default=None)


EMPTY_SHA256 = hashlib.sha256().hexdigest()


def measure(
    program: Program, compilers: Sequence[Compiler], runs: int, timeout: float
) -> dict[str, Result]:
    with tempfile.TemporaryDirectory(prefix="dspc-bench-") as folder:
        # Names of one length give every build the same stack alignment.
        executables = {c.name: Path(folder, str(i)) for i, c in enumerate(compilers)}
        results = {
            c.name: _build(program, c, executables[c.name], timeout) for c in compilers
        }
        # Interleaving spreads a slow spell of the machine over all compilers,
        # and rotating keeps any one of them from always going first.
        order = list(results)
        for _ in range(runs):
            for name in order:
                if results[name].status == "ok":
                    _run(program, executables[name], timeout, results[name])
            order.append(order.pop(0))
    _check_outputs(results)
    return results


def _build(
    program: Program, compiler: Compiler, executable: Path, timeout: float
) -> Result:
    # The flags follow the sources so that they can name libraries.
    command = [*compiler.command, *program.sources, *program.flags]
    command += ["-lm", "-o", str(executable)]
    try:
        done = execute(command, program.directory, executable.parent, timeout)
    except ProcessError as error:
        return Result("build-failed", str(error))
    return Result(compile_seconds=done.wall_seconds, compile_peak_kib=done.peak_kib)


def _run(program: Program, executable: Path, timeout: float, result: Result) -> None:
    command = [str(executable), *program.args]
    try:
        done = execute(command, program.directory, executable.parent, timeout)
    except ProcessError as error:
        result.status, result.detail = "run-failed", str(error)
        return
    pattern = re.compile(program.time_regex.encode())
    seconds = _printed_time(done.streams[program.time_stream], pattern)
    result.clock = "wall" if seconds is None else "program"
    result.run_seconds.append(done.wall_seconds if seconds is None else seconds)
    result.run_peak_kib = max(result.run_peak_kib or 0, done.peak_kib)

    shared = program.time_stream == program.output_stream
    digest = _hash(done.streams[program.output_stream], pattern if shared else None)
    if digest not in result.output_sha256:
        result.output_sha256.append(digest)


def _printed_time(path: Path, pattern: re.Pattern[bytes]) -> float | None:
    """The last time that the program printed."""
    seconds = None
    with path.open("rb") as file:
        for match in filter(None, map(pattern.search, file)):
            with contextlib.suppress(ValueError):
                if 0 <= (value := float(match[1] or b"")) < math.inf:
                    seconds = value
    return seconds


def _hash(path: Path, time_pattern: re.Pattern[bytes] | None) -> str:
    """Leaves out what `time_pattern` matches, which differs in every run."""
    with path.open("rb") as file:
        if time_pattern is None:
            return hashlib.file_digest(file, "sha256").hexdigest()
        digest = hashlib.sha256()
        for line in file:
            digest.update(time_pattern.sub(b"", line))
        return digest.hexdigest()


def _check_outputs(results: dict[str, Result]) -> None:
    reference = results[REFERENCE]
    if reference.status == "ok" and len(reference.output_sha256) > 1:
        reference.status = "mismatch"
        reference.detail = "the output changes from run to run"
    for result in results.values():
        if result.status != "ok":
            continue
        if reference.status != "ok":
            result.status = "unchecked"
            result.detail = "clang's build gave no output to compare with"
        elif result.output_sha256 != reference.output_sha256:
            result.status = "mismatch"
            result.detail = "the output differs from clang's"
