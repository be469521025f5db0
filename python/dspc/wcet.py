"""A bound on the cycles of one call, and the path that takes them."""

import json
from dataclasses import dataclass, field
from typing import Any

from dspc._records import load
from dspc.diagnostics import Diagnostic, Error, Location


@dataclass(frozen=True)
class FunctionCost:
    """`cycles` are without those of its callees."""

    name: str
    calls: int
    cycles: int


@dataclass(frozen=True)
class LoopCost:
    """`cycles` include inner loops, but not callees."""

    function: str
    location: Location
    position: str
    """Of its header, as an annotation file names it."""
    bound: int | None
    """The most runs of its header for one entry; None if only a total is known."""
    origin: str
    """Where the bound comes from."""
    entries: int
    iterations: int
    cycles: int


@dataclass(frozen=True)
class LineCost:
    location: Location
    cycles: int


@dataclass(frozen=True)
class BlockCost:
    function: str
    address: int
    location: Location
    count: int
    cycles: int


@dataclass(frozen=True)
class Edge:
    """Between two of `Wcet.blocks`. One that the worst path avoids has count 0."""

    source: int
    target: int
    call: bool
    count: int


@dataclass(frozen=True)
class CacheCost:
    """The misses of the worst path, and the accesses by what is known of them."""

    misses: int
    always_hit: int
    always_miss: int
    persistent: int
    unclassified: int


@dataclass(frozen=True, repr=False)
class Wcet:
    """All counts and cycles are those of the worst path; the costliest come first."""

    entry: str
    cycles: int
    functions: tuple[FunctionCost, ...]
    loops: tuple[LoopCost, ...]
    lines: tuple[LineCost, ...]
    blocks: tuple[BlockCost, ...]
    edges: tuple[Edge, ...]
    icache: CacheCost | None
    dcache: CacheCost | None
    warnings: tuple[Diagnostic, ...]
    text: str = field(compare=False)
    """What `dspc-wcet` prints."""
    dot: str = field(compare=False)
    """The control-flow graph with the worst path, for Graphviz."""

    def __repr__(self) -> str:
        return self.text.rstrip()


class UnboundedError(Error):
    """There is no bound. The diagnostics give each cause, and what to annotate."""


def read_wcet(answer: dict[str, Any]) -> Wcet:
    if "problems" in answer:
        said = []
        for problem in answer["problems"]:
            said.append(load(Diagnostic, problem, severity="error"))
            if problem["annotation"]:
                advice = f"add to the annotations: {problem['annotation']}"
                said.append(Diagnostic("note", advice, said[-1].location))
        raise UnboundedError("\n".join(map(str, said)), said)
    result = json.loads(answer["result"])
    return load(
        Wcet,
        result | answer,
        edges=tuple(
            load(Edge, one, source=one["from"], target=one["to"])
            for one in result["edges"]
        ),
        warnings=tuple(
            load(Diagnostic, one, severity="warning") for one in result["warnings"]
        ),
    )
