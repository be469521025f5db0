"""What the compiler says, and the exceptions that carry it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, cast

Severity = Literal["error", "warning", "note", "remark"]


@dataclass(frozen=True)
class Location:
    """A place in a source file. What is unknown is empty or 0."""

    file: str = ""
    line: int = 0
    column: int = 0
    spelling: str = ""
    """How the source writes the counter, array or access there; only in MLIR."""

    def __str__(self) -> str:
        parts = (self.file, self.line, self.column)
        return ":".join(str(part) for part in parts if part)


@dataclass(frozen=True)
class Diagnostic:
    """One message of the compiler or of a timing tool."""

    severity: Severity
    message: str
    location: Location = Location()

    def __str__(self) -> str:
        return f"{str(self.location) or 'dspc'}: {self.severity}: {self.message}"


@dataclass(frozen=True)
class Remark(Diagnostic):
    """One of dspc's decisions."""

    missed: bool = False
    """Whether it says why something was not done."""


class Error(Exception):
    """The base of dspc's exceptions, with the messages in `diagnostics`."""

    def __init__(self, text: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(text.rstrip())
        self.diagnostics = tuple(diagnostics)

    def _render_traceback_(self) -> list[str]:
        # In IPython, the frames inside this package would only bury the message.
        return [f"{type(self).__name__}:", *str(self).splitlines()]


class CompileError(Error):
    """C, MLIR or a pass pipeline was rejected."""


class CrashError(CompileError):
    """The process that did the work has crashed. The interpreter is unharmed."""


class MachineError(Error, ValueError):
    """A machine cannot be found, or its description is invalid."""


class ToolchainError(Error):
    """LLVM or another library is missing. The message names the packages."""


# Quoted source lines start with a gutter, and may themselves look like messages.
_MESSAGE = re.compile(
    r"^(?!\s*\d* \|)(?:(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): |[^\s:]+: )?"
    r"(?:fatal )?(?P<severity>error|warning|note|remark): (?P<message>.*?)"
    r"(?: \[-Rpass(?P<kind>=|-missed=)dspc\])?$",
    re.MULTILINE,
)


def parse_diagnostics(text: str) -> tuple[Diagnostic, ...]:
    """Reads the messages that `dspc` has printed."""
    found: list[Diagnostic] = []
    for match in _MESSAGE.finditer(text):
        place = Location(
            match["file"] or "", int(match["line"] or 0), int(match["column"] or 0)
        )
        severity = cast(Severity, match["severity"])
        if match["kind"]:
            missed = match["kind"] != "="
            found.append(Remark(severity, match["message"], place, missed))
        else:
            found.append(Diagnostic(severity, match["message"], place))
    return tuple(found)
