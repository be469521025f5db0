"""The compilers under comparison."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .programs import InputError

SUBJECT = "dspc"
REFERENCE = "clang"
POLLY_MODES = ("polly", "polly-stripmine")

_POLLY = ("clang-22", "-mllvm", "-polly")
# These stand before the sources, where the linker would drop an unused library.
_OPENMP = ("-Wl,--no-as-needed", "-lomp")
_PEERS = {
    REFERENCE: ("clang-22",),
    "polly": _POLLY,
    "polly-stripmine": (*_POLLY, "-mllvm", "-polly-vectorizer=stripmine"),
    "gcc": ("gcc",),
    "polly-parallel": (*_POLLY, "-mllvm", "-polly-parallel", *_OPENMP),
}
NAMES = (SUBJECT, *_PEERS)
ONE_THREAD = (SUBJECT, REFERENCE, *POLLY_MODES, "gcc")


@dataclass(frozen=True)
class Compiler:
    name: str
    command: tuple[str, ...]

    def version(self) -> str:
        done = subprocess.run(
            [self.command[0], "--version"], capture_output=True, text=True
        )
        return done.stdout.partition("\n")[0]


def default_dspc() -> str:
    """The one built in this source tree, else the one on PATH."""
    built = Path(__file__).resolve().parents[3] / "build/bin/dspc"
    return str(built) if built.exists() else "dspc"


def select(names: Sequence[str], dspc: Sequence[str]) -> list[Compiler]:
    """Always includes the reference, without which nothing could be checked."""
    for name in names:
        if name not in NAMES:
            known = ", ".join(NAMES)
            raise InputError(f"unknown compiler {name!r}; choose from {known}")
    compilers = []
    for name, (program, *flags) in {SUBJECT: dspc, **_PEERS}.items():
        if name in (*names, REFERENCE):
            if not (path := shutil.which(program)):
                raise InputError(f"cannot find {program}; ./build.sh provides it")
            # Absolute, because each program is built in its own directory.
            compilers.append(Compiler(name, (str(Path(path).absolute()), *flags)))
    return compilers
