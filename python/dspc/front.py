"""`dspc.compile`."""

import os
from collections.abc import Sequence
from typing import overload

from dspc.build import Source
from dspc.library import Library
from dspc.machine import Machine
from dspc.program import Program


@overload
def compile(
    source: Source, flags: str | Sequence[str] = (), *, machine: None = None
) -> Library: ...
@overload
def compile(
    source: Source,
    flags: str | Sequence[str] = (),
    *,
    machine: Machine | str | os.PathLike[str],
) -> Program: ...
def compile(
    source: Source,
    flags: str | Sequence[str] = (),
    *,
    machine: Machine | str | os.PathLike[str] | None = None,
) -> Library | Program:
    """Compiles C, for this computer or for a machine.

    Args:
        source: C text, a `pathlib.Path`, or a list of file names.
        flags: Those of the `dspc` command, as a list or as a shell would split
            them. They follow `-O3`, and for this computer `-march=native`.
        machine: A `Machine`, the name of a shipped one, or a machine file.

    Returns:
        A `Library` of functions to call; for a machine, a `Program` to simulate.

    Raises:
        CompileError: With the compiler's messages in `diagnostics`.
    """
    if machine is None:
        return Library(source, flags)
    return Program(source, flags, machine)
