"""C that is linked for a machine, and the timing tools on it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from dspc._records import load
from dspc._tools import ask, tool
from dspc.build import Build, Source
from dspc.diagnostics import Error
from dspc.machine import Machine, as_machine
from dspc.simulation import (
    Issue,
    Simulation,
    SimulationError,
    read_simulation,
    read_trace,
)
from dspc.wcet import Wcet, read_wcet


@dataclass(frozen=True)
class Area:
    """A part of one core's banks. `offset` counts from the start of the first."""

    core: int
    kind: Literal["buffers", "piece", "data", "stack", "runtime"]
    name: str
    offset: int
    size: int


class Program(Build):
    """A bare-metal program. Ctrl-C stops each of its methods."""

    machine: Machine

    def __init__(
        self,
        source: Source,
        flags: str | Sequence[str],
        machine: Machine | str | os.PathLike[str],
    ) -> None:
        self.machine = as_machine(machine)
        super().__init__(source, flags)
        self._machine_file = self._folder / self.machine._file_name
        self._machine_file.write_text(self.machine.yaml)
        self._flags.append(f"--machine={self._machine_file}")
        self._compile("program.elf")

    def _ask(
        self, query: str, failure: type[Error], machine: Machine, **arguments: object
    ) -> Any:
        target = (str(self.path), machine.name, machine.yaml)
        try:
            answer = ask(query, failure, target=target, **arguments)
        except Error as problem:
            problem.args = (self._shorten(str(problem)),)
            raise
        return json.loads(self._shorten(json.dumps(answer, ensure_ascii=False)))

    def simulate(
        self,
        measure: str | None = None,
        *,
        arguments: Sequence[str] = (),
        stdin: str | bytes = b"",
        machine: Machine | str | os.PathLike[str] | None = None,
        max_cycles: int | None = None,
        profile: bool = False,
        timeline: bool = False,
        keep_going: bool = False,
        check_races: bool = True,
        allow_write: Sequence[str | os.PathLike[str]] = (),
    ) -> Simulation:
        """Runs the program cycle by cycle. Its exit status may be any.

        Args:
            measure: A function whose calls to time; it must not be inlined.
            arguments: Those of `main`, without the program's name.
            stdin: The program's standard input.
            machine: Another than the one that it was compiled for.
            max_cycles: Fail if it has not ended by then.
            profile: Count the cycles of each function.
            timeline: Record what each core and DMA engine does when.
            keep_going: Go on past hazards, with the stale values, and fail at the end.
            check_races: Fail on a data race, or a buffer touched before its wait.
            allow_write: Folders below which the program may change files, beside the
                working and the temporary one.

        Raises:
            SimulationError: With the run so far in `simulation`.
        """
        if isinstance(arguments, str):
            raise TypeError("'arguments' must be a list of strings")
        if isinstance(allow_write, str | os.PathLike):
            raise TypeError("'allow_write' must be a list of folders")
        chip = self.machine if machine is None else as_machine(machine)
        with tempfile.NamedTemporaryFile(dir=self._folder) as console:
            console.write(stdin.encode() if isinstance(stdin, str) else stdin)
            console.flush()
            answer = self._ask(
                "simulate",
                SimulationError,
                chip,
                arguments=[self.path.name, *arguments],
                measure=measure,
                max_cycles=None if max_cycles is None else int(max_cycles),
                input=console.name,
                keep_going=bool(keep_going),
                check_races=bool(check_races),
                profile=bool(profile),
                timeline=bool(timeline),
                allow_write=[os.fspath(folder) for folder in allow_write],
            )
        return read_simulation(answer, chip)

    def trace(self, function: str, count: int = 40, skip: int = 0) -> tuple[Issue, ...]:
        """What core 0 executes: `count` instructions, from the `skip`th of `function`.

        The program gets no arguments and no input, and stops there.
        """
        command: list[Any] = [
            tool("dspc-sim"),
            f"--machine={self._machine_file}",
            self.path,
        ]
        reader, writer = os.pipe()
        with (
            open(reader, errors="replace") as lines,
            open(writer, "wb") as pipe,
            tempfile.TemporaryFile("w+", errors="replace") as messages,
            subprocess.Popen(
                [*command, f"--measure={function}", f"--trace=/dev/fd/{writer}"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=messages,
                pass_fds=[writer],
            ) as simulator,
        ):
            try:
                pipe.close()
                issues = read_trace(lines, function)
                found = tuple(islice(issues, skip, skip + count))
            finally:
                simulator.kill()
            if found or count == 0:
                return found
            messages.seek(0)
            raise SimulationError(
                f"the run does not get that far into '{function}'\n"
                + self._shorten(messages.read())
            )

    def wcet(
        self, entry: str = "", *, annotations: str = "", contexts: bool = True
    ) -> Wcet:
        """Bounds the cycles of one call of `entry`, without running it.

        Args:
            entry: By default the function with an `entrypoint` pragma.
            annotations: The text of an annotation file.
            contexts: If false, each loop has one bound for all calls of its function.

        Raises:
            UnboundedError: With each cause, and the annotation that would help.
        """
        with tempfile.NamedTemporaryFile(
            "w", dir=self._folder, prefix="annotations-"
        ) as file:
            file.write(annotations)
            file.flush()
            answer = self._ask(
                "bound_cycles",
                Error,
                self.machine,
                entry=entry,
                annotations=file.name if annotations else "",
                contexts=bool(contexts),
            )
        return read_wcet(answer)

    @cached_property
    def banks(self) -> tuple[Area, ...]:
        """What lies in the local banks. Pieces lie on top of an area of buffers."""
        return tuple(
            load(Area, one) for one in self._ask("bank_map", Error, self.machine)
        )

    def __repr__(self) -> str:
        return f"<Program for {self.machine.name}>"
