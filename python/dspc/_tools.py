"""Runs the tools and the worker.

LLVM aborts or crashes on some input, and cannot be interrupted. So all that uses
it runs in a child process, which `subprocess` kills on Ctrl-C.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

from dspc.diagnostics import CrashError, Error, ToolchainError, parse_diagnostics

# Not resolved: in the build tree this file is a link to the sources.
PACKAGE = Path(__file__).absolute().parent
_MISSING_LIBRARY = 127


def tool(name: str) -> Path:
    return PACKAGE / "bin" / name


def run(
    name: str, *arguments: str | Path, directory: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a tool, whose failure is left to the caller."""
    done = subprocess.run(
        [tool(name), *arguments],
        cwd=directory,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode == _MISSING_LIBRARY:
        raise ToolchainError(done.stderr)
    return done


def crash(status: int, messages: str) -> CrashError:
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return CrashError(f"dspc crashed ({how})\n{messages}", parse_diagnostics(messages))


def ask(query: str, failure: type[Error], /, **arguments: object) -> Any:
    """Calls a function of `dspc._native`, and raises `failure` if that declines."""
    done = subprocess.run(
        [sys.executable, "-I", "-S", PACKAGE / "_worker.py", PACKAGE, query],
        input=json.dumps(arguments).encode(),
        capture_output=True,
    )
    messages = done.stderr.decode(errors="replace")
    if done.returncode == _MISSING_LIBRARY:
        # Between them these need the same libraries, and they name the packages.
        for name in ("dspc", "dspc-opt", "dspc-wcet"):
            run(name, "--version")
        raise ToolchainError(messages)
    if done.returncode != 0:
        raise crash(done.returncode, messages)
    # Some passes print, as `dspc-schedule{explain}` does.
    sys.stderr.write(messages)
    reply = json.loads(done.stdout)
    if "invalid" in reply:
        raise ValueError(reply["invalid"])
    if "error" in reply:
        raise failure(reply["error"])
    return reply["answer"]


def main() -> NoReturn:
    """The commands that a wheel installs: becomes the tool of the same name."""
    # Python ignores these, and an ignored signal stays so across exec.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    path = tool(Path(sys.argv[0]).resolve().name)
    os.execv(path, [str(path), *sys.argv[1:]])
