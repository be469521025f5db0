"""What a run of the simulator has counted."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from dspc._records import load
from dspc.diagnostics import Diagnostic, Error
from dspc.machine import Machine


@dataclass(frozen=True)
class Counters:
    """`cycles` is the sum of `instructions`, which include `nops`, and the rest."""

    cycles: int
    instructions: int
    nops: int
    stall_cycles: int
    wait_cycles: int
    penalty_cycles: int


@dataclass(frozen=True)
class Activities:
    """How one core has spent its cycles."""

    compute_cycles: int
    bus_cycles: int
    dma_wait_cycles: int
    barrier_cycles: int
    idle_cycles: int


@dataclass(frozen=True)
class Span(Counters):
    bus_busy_cycles: int
    cores: tuple[Activities, ...] = field(repr=False)


@dataclass(frozen=True)
class Measurement(Span):
    """The sum over the calls of the measured function."""

    calls: int
    max_cycles: int


@dataclass(frozen=True)
class FunctionProfile(Counters):
    """A function's own cycles, without its callees' and summed over the cores."""

    name: str
    calls: int


@dataclass(frozen=True)
class Slice:
    """A stretch of the timeline."""

    track: str
    """`core 0`, `core 0 DMA`, and so on, or `measured`."""
    name: str
    """The activity, or the source and the target of a transfer."""
    start: int
    cycles: int
    activities: dict[str, int] = field(repr=False, compare=False)
    """For a core, the cycles of each. In a long run, short slices are merged."""


@dataclass(frozen=True)
class Simulation(Span):
    """One run. The counters are those of the core that ends it."""

    machine: Machine = field(repr=False)
    exit_status: int | None
    """None if the program did not reach its end."""
    stdout: str
    """Bytes that are not UTF-8 are kept as with `errors="surrogateescape"`."""
    stderr: str
    hazards: int
    icache_misses: int | None
    dcache_misses: int | None
    measure: Measurement | None
    profile: tuple[FunctionProfile, ...] = field(repr=False)
    timeline: tuple[Slice, ...] = field(repr=False)


class SimulationError(Error):
    """A hazard, race, trap or limit has failed the run, or it could not start."""

    simulation: Simulation | None = None
    """The run as far as it got."""


@dataclass(frozen=True)
class Issue:
    """An executed instruction, with the cycles that it has lost."""

    cycle: int
    address: int
    text: str
    function: str
    stall: int = 0
    wait: int = 0
    penalty: int = 0


def read_simulation(answer: dict[str, Any], machine: Machine) -> Simulation:
    stdout, stderr = (
        bytes.fromhex(answer[stream]).decode(errors="surrogateescape")
        for stream in ("stdout", "stderr")
    )
    simulation = load(
        Simulation,
        json.loads(answer["stats"]) | {"profile": answer["profile"]},
        machine=machine,
        stdout=stdout,
        stderr=stderr,
        timeline=tuple(_slices(answer["timeline"])),
    )
    if answer["errors"]:
        messages = [Diagnostic("error", text) for text in answer["errors"]]
        problem = SimulationError("\n".join(answer["errors"]), messages)
        problem.simulation = simulation
        raise problem
    return simulation


def _slices(trace: str) -> Iterator[Slice]:
    tracks = {}
    for event in json.loads(trace)["traceEvents"] if trace else ():
        if event["ph"] == "M":
            tracks[event["tid"]] = event["args"]["name"]
        else:
            track = tracks[event["tid"]]
            activities = event["args"] if track[-1].isdigit() else {}
            yield Slice(track, event["name"], event["ts"], event["dur"], activities)


_TRACE_LINE = re.compile(
    r"(?:core 0  )?(?: *(?P<cycle>\d+)  (?P<address>[0-9a-f]{8,})  "
    r"(?P<text>\S+(?: \S+)*)(?P<costs>.*)|(?!core )(?P<function>[^ +]+).*:)$"
)


def read_trace(lines: Iterable[str], function: str) -> Iterator[Issue]:
    """The instructions of core 0, from the first of `function` on."""
    current = ""
    for line in lines:
        # Most lines are not wanted, and this test is the cheapest.
        if not current and not line.endswith(":\n"):
            continue
        match = _TRACE_LINE.match(line)
        if not match:
            continue
        if not match["function"]:
            costs = re.findall(r"(stall|wait|penalty)=(\d+)", match["costs"])
            yield Issue(
                int(match["cycle"]),
                int(match["address"], 16),
                match["text"],
                current,
                **{name: int(cycles) for name, cycles in costs},
            )
        elif current or match["function"] == function:
            current = match["function"]
