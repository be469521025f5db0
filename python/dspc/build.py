"""One run of the compiler, and what can be learnt of it."""

import json
import os
import re
import shlex
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from dspc import _tools
from dspc._records import load
from dspc.diagnostics import (
    CompileError,
    Diagnostic,
    Location,
    Remark,
    parse_diagnostics,
)
from dspc.ir import Module
from dspc.polyhedral import Nest

Source = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""C text, the path of a file, or a list of file names."""

Stage = Literal["mapped", "imported", "specialized", "affine", "scheduled", "lowered"]

_PREFIX, _TEXT_FILE = "dspc-build-", "source.c"
_JOB_CRASHED = re.compile(r"^dspc: error: .* failed due to signal", re.MULTILINE)
_CLONED = re.compile(
    r"cloned '(?P<original>[^(]+)\((?P<arguments>.*)\)' as '(?P<name>.+)' "
    r"for (?P<calls>\d+) calls?: (?P<size>\d+) operations?, "
    r"where the original has (?P<original_size>\d+)"
)


@dataclass(frozen=True)
class Loop:
    """A loop of the source, with what dspc and Polly make of it."""

    location: Location
    function: str
    status: Literal["exact", "approximated", "rejected"]
    versioned: bool
    """Whether the modelled loop stands behind a run-time check."""
    polly: bool
    reasons: tuple[str, ...]
    """Why it is not exact, and what would help."""
    blockers: tuple[str, ...]
    """The kind of each reason."""


@dataclass(frozen=True)
class ScopReport:
    """The verdict on each loop. Jupyter shows it as annotated source."""

    loops: tuple[Loop, ...]
    html: str
    """The page that `dspc --report` writes."""

    def __repr__(self) -> str:
        exact = sum(loop.status == "exact" for loop in self.loops)
        polly = sum(loop.polly for loop in self.loops)
        return f"<ScopReport: {len(self.loops)} loops, {exact} exact, Polly {polly}>"

    def _repr_html_(self) -> str:
        return self.html[self.html.find("<style>") :]


@dataclass(frozen=True)
class Clone:
    """A copy of a function for constant arguments. Sizes count operations."""

    name: str
    original: str
    arguments: tuple[str | None, ...]
    """The constant in each position, or None."""
    calls: int
    size: int
    original_size: int
    location: Location
    """Of its first call."""


class Build:
    """What a `Library` and a `Program` have in common.

    Its files lie in a temporary folder that goes when the object does.
    """

    diagnostics: tuple[Diagnostic, ...]
    """All that the compiler has said: warnings, notes and remarks."""
    report: ScopReport
    files: list[Path]
    """The inputs. Text has become a temporary `source.c`."""
    path: Path
    """The shared object or the ELF file."""

    def __init__(self, source: Source, flags: str | Sequence[str]) -> None:
        self._files = _TemporaryFolder()
        self._folder = self._files.path
        self._flags = shlex.split(flags) if isinstance(flags, str) else list(flags)
        self._modules: dict[tuple[Stage, Path], Module] = {}
        self._directory = Path.cwd()
        if isinstance(source, str):
            self.files = [self._folder / _TEXT_FILE]
            self.files[0].write_text(source, "utf-8", "surrogateescape")
            self._flags += ["-iquote", "."]
        elif isinstance(source, os.PathLike):
            self.files = [Path(source)]
        else:
            self.files = [Path(name) for name in source]
        if not self.files:
            raise CompileError("no input files")

    def _compile(self, output: str, *link_flags: str) -> None:
        self.path = self._folder / output
        loops, page = self._folder / "loops.json", self._folder / "report.html"
        self.diagnostics = self._run(
            self.files,
            *link_flags,
            "-Rpass=dspc",
            "-Rpass-missed=dspc",
            f"--scop-report={loops}",
            f"--report={page}",
            f"--output={self.path}",
        )
        if not self.path.exists():
            raise CompileError("these flags make dspc stop before it links")
        # Objects and assembly files have no loops to report.
        self.report = ScopReport((), "")
        if loops.exists():
            entries = json.loads(self._read(loops))["loops"]
            found = tuple(load(Loop, entry) for entry in entries)
            self.report = ScopReport(found, self._read(page))

    def _run(self, files: list[Path], *flags: str) -> tuple[Diagnostic, ...]:
        done = _tools.run(
            "dspc",
            "-O3",
            # Otherwise file names lose the folders that they share with this one.
            "-fdebug-compilation-dir=.",
            *(f"./{file}" if str(file).startswith("-") else file for file in files),
            *self._flags,
            *flags,
            "-fno-color-diagnostics",
            directory=self._directory,
        )
        messages = self._shorten(done.stderr)
        # The driver survives the crash of a job that is a process of its own.
        if done.returncode not in (0, 1) or _JOB_CRASHED.search(messages):
            raise _tools.crash(done.returncode, messages)
        if done.returncode != 0:
            raise CompileError(messages, parse_diagnostics(messages))
        return parse_diagnostics(messages)

    def _shorten(self, text: str, before: str = "") -> str:
        """Drops temporary folders, which may be another build's, from paths."""
        start = re.escape(f"{self._folder.parent}/{_PREFIX}")
        return re.sub(rf"{start}\w+/(?={re.escape(before)})", "", text)

    def _read(self, file: Path) -> str:
        return self._shorten(file.read_text("utf-8"))

    @property
    def remarks(self) -> tuple[Remark, ...]:
        """What dspc did, and what it did not do and why; each once."""
        found = (one for one in self.diagnostics if isinstance(one, Remark))
        return tuple(dict.fromkeys(found))

    @property
    def clones(self) -> tuple[Clone, ...]:
        """The copies that were made of functions."""
        return tuple(
            Clone(
                match["name"],
                match["original"],
                tuple(
                    None if one == "_" else one
                    for one in match["arguments"].split(", ")
                ),
                int(match["calls"]),
                int(match["size"]),
                int(match["original_size"]),
                remark.location,
            )
            for remark in self.remarks
            if (match := _CLONED.match(remark.message))
        )

    def module(
        self, stage: Stage, file: str | os.PathLike[str] | None = None
    ) -> Module:
        """The MLIR after `stage`. Of several files, name one.

        This compiles the file again, as it is now.
        """
        if stage not in get_args(Stage):
            stages = ", ".join(get_args(Stage))
            raise ValueError(f"unknown stage {stage!r}; the stages are: {stages}")
        path = self.files[0] if file is None else Path(file)
        if path not in self.files or (file is None and len(self.files) > 1):
            raise ValueError(f"name one file of: {', '.join(map(str, self.files))}")
        if (stage, path) not in self._modules:
            with tempfile.NamedTemporaryFile(dir=self._folder) as output:
                self._run([path], "-w", f"--emit={stage}", f"--output={output.name}")
                text = Path(output.name).read_text("utf-8")
            module = Module.parse(self._shorten(text, before=_TEXT_FILE))
            self._modules[stage, path] = module
        return self._modules[stage, path]

    @cached_property
    def nests(self) -> tuple[Nest, ...]:
        """The polyhedral model of each loop nest, as the scheduler gets it."""
        before = (
            "dspc-forward-copies, dspc-join-tiles, "
            "dspc-split-borders, dspc-unroll-short-loops, dspc-expand-scalars"
        )
        return tuple(
            nest
            for file in self.files
            if file.suffix not in (".o", ".a", ".so", ".s", ".S")
            for nest in self.module("affine", file).run(before).nests
        )

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class _TemporaryFolder:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).absolute()
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(folder: Path, owner: int) -> None:
    # A forked child that ends must leave its parent's files alone.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
