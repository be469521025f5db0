"""What the scripts that compare dspc's build with clang's have in common."""

import difflib
import itertools
import shlex
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

CLANG = "clang-22"
DSPC = "dspc"
OWN_FLAGS = ("-fdspc", "-fno-dspc-", "--dspc", "-mllvm=-dspc", "-fparallelize")

# Only there to end a hang, so far above anything a loaded machine needs.
TIMEOUT_SECONDS = 300


class CheckError(Exception):
    """A failed check, with a message for the test log."""


def run(*command: str | Path) -> bytes:
    """Returns the stdout of a command that has to succeed."""
    return finish(*command).stdout


def finish(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CheckError(f"no end after {TIMEOUT_SECONDS} s: {shown}") from None
    except OSError as error:
        raise CheckError(f"{error.strerror}: {shown}") from None
    if status := done.returncode:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        said = (done.stderr or done.stdout[-2000:]).decode(errors="replace")
        raise CheckError(f"{cause}: {shown}\n{said}")
    return done


def clang_flags(flags: Sequence[str]) -> list[str]:
    return [flag for flag in flags if not flag.startswith(OWN_FLAGS)]


def require_same_output(expected: bytes, actual: bytes) -> None:
    if not expected:
        raise CheckError("clang's build prints nothing, so there is nothing to compare")
    if actual != expected:
        old, new = (
            text.decode(errors="backslashreplace").split("\n")
            for text in (expected, actual)
        )
        diff = difflib.unified_diff(old, new, "clang", "dspc", lineterm="")
        raise CheckError("\n".join(["the outputs differ", *itertools.islice(diff, 40)]))
