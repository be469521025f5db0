"""Machine descriptions, copies of them with changes, and sweeps."""

import itertools
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from numbers import Integral, Real
from typing import Any, Generic, TypeVar, get_args

from dspc._records import load
from dspc._tools import ask
from dspc.diagnostics import MachineError

T = TypeVar("T")


@dataclass(frozen=True)
class Latency:
    """For each class of instructions, the distance at which a reader may follow."""

    alu: int
    load: int
    mul: int
    div: int
    fp: int
    fp_div: int


@dataclass(frozen=True)
class Pipeline:
    interlocks: bool
    latency: Latency
    branch_operand_delay: int
    branch_delay_slots: int
    taken_branch_penalty: int


@dataclass(frozen=True)
class External:
    base: int
    size: int
    wait: int


@dataclass(frozen=True)
class Rom:
    base: int
    size: int


@dataclass(frozen=True)
class Local:
    """Core n has `banks` of `bank_size` bytes at `base + n * stride`."""

    base: int
    stride: int
    banks: int
    bank_size: int
    remote_wait: int


@dataclass(frozen=True)
class Dma:
    channels: int
    setup: int
    bytes_per_cycle: float


@dataclass(frozen=True)
class Cache:
    size: int
    ways: int
    line: int


@dataclass(frozen=True)
class Machine:
    """A chip. The fields are the keys of a machine file, with `_` for `-`."""

    name: str = field(compare=False)
    isa: str
    abi: str
    cores: int
    pipeline: Pipeline
    external: External
    rom: Rom | None
    stack_size: int | None
    local: Local | None
    dma: Dma | None
    icache: Cache | None
    dcache: Cache | None

    @staticmethod
    def load(name: str | os.PathLike[str]) -> "Machine":
        """The shipped machine of that name, or else that file."""
        return load(
            Machine, ask("machine", MachineError, name=os.fspath(name), text="")
        )

    @staticmethod
    def parse(text: str, name: str = "machine") -> "Machine":
        """Reads the text of a machine file."""
        return load(Machine, ask("machine", MachineError, name=name, text=text or "\n"))

    @property
    def yaml(self) -> str:
        """The text of a machine file for it."""
        return "".join(_lines(self._settings()))

    def replace(self, **changes: object) -> "Machine":
        """A copy with changes, which is checked like a machine file.

        A keyword is a key with `_` for `.` and `-`, or an end of it that no other
        key has: `cores=2`, `bank_size="64K"`, `latency_load=4`, `icache_ways=2`.
        None removes a key or a group, as in `dma=None`.
        """
        settings = self._settings()
        for keyword, value in changes.items():
            *groups, key = _find_key(keyword)
            group = settings
            for name in groups:
                group[name] = group[name] or {}
                group = group[name]
            group[key] = value
        said = ", ".join(f"{keyword}={value}" for keyword, value in changes.items())
        name = f"{self.name} ({said})" if changes else self.name
        return Machine.parse("".join(_lines(settings)), name)

    def _settings(self) -> dict[str, Any]:
        settings = asdict(self)
        del settings["name"]
        return settings

    @property
    def _file_name(self) -> str:
        return re.sub(r"[^\w=-]+", "_", self.name).strip("_")[-100:] + ".yaml"


def as_machine(machine: Machine | str | os.PathLike[str]) -> Machine:
    return machine if isinstance(machine, Machine) else Machine.load(machine)


def machines() -> tuple[str, ...]:
    """The names of the shipped machines."""
    return tuple(ask("shipped_machines", MachineError))


def _lines(settings: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in settings.items():
        start = f"{indent}{key.replace('_', '-')}:"
        if is_dataclass(value) and not isinstance(value, type):
            value = asdict(value)
        if isinstance(value, dict):
            yield f"{start}\n"
            yield from _lines(value, indent + "  ")
        elif isinstance(value, Integral) and key == "base":
            yield f"{start} {value:#x}\n"
        elif value is not None:
            text = str(value) if isinstance(value, Real) else json.dumps(str(value))
            yield f"{start} {text.lower()}\n"


def _keys(kind: Any) -> Iterator[tuple[str, ...]]:
    for one in fields(kind):
        yield (one.name,)
        for inner in filter(is_dataclass, (one.type, *get_args(one.type))):
            yield from ((one.name, *rest) for rest in _keys(inner))


def _find_key(keyword: str) -> tuple[str, ...]:
    keys = {"_".join(path): path for path in _keys(Machine) if path != ("name",)}
    found = [
        name
        for name, path in keys.items()
        if any("_".join(path[start:]) == keyword for start in range(len(path)))
    ]
    if len(found) != 1:
        problem = "ambiguous" if found else "unknown"
        raise MachineError(
            f"{problem} key '{keyword}'; write one of: {', '.join(found or keys)}"
        )
    return keys[found[0]]


@dataclass(frozen=True)
class SweepPoint(Generic[T]):
    """One machine of a sweep, and what the experiment gave for it."""

    changes: dict[str, Any]
    machine: Machine = field(repr=False)
    value: T


def sweep(
    experiment: Callable[[Machine], T],
    machine: Machine | str | os.PathLike[str],
    *,
    progress: bool = True,
    **axes: Iterable[object],
) -> list[SweepPoint[T]]:
    """Calls `experiment` on a copy of `machine` for each combination of `axes`.

    Their keywords are those of `Machine.replace`, and the last varies fastest. All
    copies are checked before the first call. The progress bar goes to stderr.
    """
    from tqdm import tqdm

    base = as_machine(machine)
    grid = [
        dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())
    ]
    copies = [(changes, base.replace(**changes)) for changes in grid]
    return [
        SweepPoint(changes, copy, experiment(copy))
        for changes, copy in tqdm(
            copies, base.name, unit="machine", disable=not progress
        )
    ]
