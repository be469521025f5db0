"""The polyhedral model of a loop nest, in isl's notation and the source's names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from operator import index
from typing import Any

from dspc._records import load
from dspc._tools import ask
from dspc.diagnostics import Error, Location

TILES_SHOWN = 4
_ISL_WORDS = {
    "and", "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infty",
    "infinity", "max", "min", "mod", "nan", "not", "or", "rat", "true",
}  # fmt: skip


@dataclass(frozen=True)
class Statement:
    """Operations that the scheduler moves as one.

    Counters run from 0 in steps of 1, whatever the source's do. A loop that hands
    a value on, as a sum does, may lie inside a statement.
    """

    name: str
    location: Location
    counters: tuple[str, ...]
    domain: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]


@dataclass(frozen=True)
class Schedule:
    """An order of the statements' instances."""

    plan: str
    """As in `i/64 (i*4 (j<8> (S0)))`: `/` tiles, `*` jams, `<>` vectorizes."""
    map: str
    """From each instance to its time."""
    tiles: str
    """From each instance to the numbers of its tiles."""
    tile_sizes: dict[str, int]
    """For each tiled counter."""
    cycles: float
    """The cost model's estimate, with a guess for each unknown size."""


Place = tuple[int, int, int]
"""The number of a statement, and the values of two of its counters."""


@dataclass(frozen=True)
class Plane:
    """A cut through the iteration space, along two counters."""

    corner: tuple[Place, ...]
    """The first few instances along both."""
    arrows: tuple[tuple[Place, Place], ...]
    """The dependences among those that no two others imply."""
    tiles: dict[Place, tuple[int, ...]]
    """The tile of each instance, on a grid that spans the first few tiles."""
    step: tuple[int, int]
    """Of that grid."""


@dataclass(frozen=True)
class Nest:
    """A loop nest that dspc models. islpy and iscc read its sets and maps."""

    function: str
    """The copy that holds it, such as `f.nest` for a nest of `f`."""
    location: Location
    parameters: tuple[str, ...]
    statements: tuple[Statement, ...]
    domain: str
    dependences: str
    """Each pair of instances that touch one element, at least one by writing it."""
    original: Schedule
    best: Schedule
    """What the search finds. The remarks say whether it gains enough to be used."""

    def plane(self, x: str, y: str | None, sizes: Mapping[str, int]) -> Plane:
        """The instances along the counters `x` and `y`, of statements with both.

        Without `y` they lie on a line.

        `sizes` has a value for each parameter, and may fix other counters; those
        that it does not fix are at their first value.
        """
        inside = [one for one in self.statements if {x, y or x} <= set(one.counters)]
        if x == y or not inside:
            loops = "; ".join(", ".join(one.counters) for one in self.statements)
            raise ValueError(f"no statement has both {x} and {y}; they have: {loops}")
        known = {*self.parameters, *(name for one in inside for name in one.counters)}
        if not set(self.parameters) <= set(sizes) <= known:
            raise ValueError(
                f"give a value to each of {list(self.parameters)}, "
                f"and to no name outside {sorted(known)}"
            )
        pieces = []
        for one in inside:
            names = [
                name for name in (*self.parameters, *one.counters) if name in sizes
            ]
            fixed = " and ".join(
                [f"{name} = {index(sizes[name])}" for name in names]
                + [
                    f"{name} < {TILES_SHOWN * size}"
                    for name, size in self.best.tile_sizes.items()
                    if name in (x, y)
                ]
            )
            pieces.append(
                f"{one.name}[{', '.join(one.counters)}] -> "
                f"[{self.statements.index(one)}, {x}, {y or 0}] : {fixed or 'true'}"
            )
        answer = ask(
            "sample_plane",
            Error,
            domain=self.domain,
            plane=f"[{', '.join(self.parameters)}] -> {{ {'; '.join(pieces)} }}",
            dependences=self.dependences,
            tiles=self.best.tiles,
        )
        return Plane(
            tuple(sorted(map(tuple, answer["corner"]))),
            tuple(sorted((tuple(one[:3]), tuple(one[3:])) for one in answer["arrows"])),
            {tuple(one[:3]): tuple(one[3:]) for one in answer["grid"]},
            tuple(answer["step"]),
        )


def read_nest(entry: dict[str, Any]) -> Nest:
    """Makes a `Nest`, with the source's names in place of isl's `v0`, `v1`, ..."""
    names: dict[str, str] = {}

    def name(values: list[str], taken: set[str]) -> None:
        taken |= {names[value] for value in values if value in names}
        for value in values:
            if value not in names:
                wanted = re.sub(r"\W+", "_", entry["names"][value], flags=re.ASCII)
                wanted = re.sub(r"^[\d_]+|_+$", "", wanted) or value
                while wanted in taken or wanted.lower() in _ISL_WORDS:
                    wanted += "_"
                names[value] = wanted
                taken.add(wanted)

    # Loops that follow each other may share a name; those around a statement not.
    name(entry["parameters"], set())
    parameters = tuple(names.values())
    for statement in entry["statements"]:
        name(statement["counters"], set(parameters))

    def spell(text: str) -> str:
        return re.sub(r"v\d+\b", lambda found: names.get(found[0], found[0]), text)

    def spell_pairs(text: str) -> str:
        # Two statements' counters may now be alike, so the target's get primes.
        def prime(piece: re.Match[str]) -> str:
            source = set(re.findall(r"v\d+\b", piece[1]))
            spelt = {names[value] for value in source if value in names}
            return re.sub(
                r"(v\d+)\b'*",
                lambda found: (
                    found[0]
                    + "'" * (found[1] not in source and names.get(found[1]) in spelt)
                ),
                piece[0],
            )

        return spell(re.sub(r"S\d+(\[[^;]*?\]) ->[^;]*", prime, text))

    def schedule(listed: dict[str, Any]) -> Schedule:
        sizes = {names[value]: size for value, size in listed["tile_sizes"].items()}
        times, tiles = spell(listed["map"]), spell(listed["tiles"])
        return load(Schedule, listed, map=times, tiles=tiles, tile_sizes=sizes)

    return Nest(
        entry["function"],
        Location(**entry["location"]),
        parameters,
        tuple(
            load(
                Statement,
                one,
                counters=tuple(names[value] for value in one["counters"]),
                domain=spell(one["domain"]),
            )
            for one in entry["statements"]
        ),
        spell(entry["domain"]),
        spell_pairs(entry["dependences"]),
        schedule(entry["original"]),
        schedule(entry["best"]),
    )
