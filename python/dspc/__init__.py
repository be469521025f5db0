"""Compile C with dspc, call it on NumPy arrays, and look at what the compiler did.

    >>> library = dspc.compile("void twice(int n, float x[n]) { ... }")
    >>> library.twice(len(x), x)

`compile` is the way in. With a `Machine` it gives a `Program` to simulate and to
bound. `Module` holds MLIR, `dspc.plot` draws, and `%load_ext dspc` adds the cell
magic `%%dspc` to Jupyter.
"""

from typing import TYPE_CHECKING

from dspc.build import Build, Clone, Loop, ScopReport, Source, Stage
from dspc.diagnostics import (
    CompileError,
    CrashError,
    Diagnostic,
    Error,
    Location,
    MachineError,
    Remark,
    ToolchainError,
)
from dspc.front import compile
from dspc.ir import Block, Diff, Module, Operation, Step, Value
from dspc.library import Function, Library, Parameter
from dspc.machine import Machine, SweepPoint, machines, sweep
from dspc.polyhedral import Nest, Schedule, Statement
from dspc.program import Area, Program
from dspc.simulation import Issue, Simulation, SimulationError, Slice
from dspc.wcet import UnboundedError, Wcet

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = [
    "Area", "Block", "Build", "Clone", "CompileError", "CrashError", "Diagnostic",
    "Diff", "Error", "Function", "Issue", "Library", "Location", "Loop", "Machine",
    "MachineError", "Module", "Nest", "Operation", "Parameter", "Program", "Remark",
    "Schedule", "ScopReport", "Simulation", "SimulationError", "Slice", "Source",
    "Stage", "Statement", "Step", "SweepPoint", "ToolchainError", "UnboundedError",
    "Value", "Wcet", "compile", "machines", "sweep",
]  # fmt: skip


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Registers `%%dspc`; IPython calls this for `%load_ext dspc`."""
    from dspc.magic import DspcMagics

    shell.register_magics(DspcMagics)
