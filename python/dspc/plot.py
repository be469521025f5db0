"""Pictures. They need matplotlib, and `worst_path` needs Graphviz.

Jupyter shows each result by itself, and `savefig` writes it to a file.
"""

import io
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.colors
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from dspc.diagnostics import ToolchainError
from dspc.machine import Latency
from dspc.polyhedral import TILES_SHOWN, Nest, Plane
from dspc.program import Program
from dspc.simulation import Simulation, Slice
from dspc.wcet import Wcet

# Okabe and Ito's colors, which the color-blind can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
SKY, PINK, YELLOW, GRAY = "#56b4e9", "#cc79a7", "#f0e442", "#d9d9d9"
_CYCLE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)


class Figure(matplotlib.figure.Figure):
    """A figure that Jupyter shows without pyplot."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def _canvas(height: float, title: str, panels: int = 1) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    figure.suptitle(title, parse_math=False, wrap=True)
    return figure, list(figure.subplots(1, panels, squeeze=False)[0])


def _legend(axes: Axes, colors: Mapping[str, str]) -> None:
    patches = [Patch(color=color, label=name) for name, color in colors.items()]
    axes.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def iteration_space(
    nest: Nest,
    x: str | None = None,
    y: str | None = None,
    sizes: Mapping[str, int] | None = None,
) -> Figure:
    """The dependences among the first iterations, and the best schedule's tiles.

    Args:
        nest: One of `Build.nests`.
        x: The counter to the right; by default the innermost.
        y: The counter upwards; by default the outermost, if there are two.
        sizes: Values of parameters, which default to a few tiles, and of other
            counters, which default to their first.
    """
    counters = max((one.counters for one in nest.statements), key=len)
    x = x or next((name for name in reversed(counters) if name != y), None)
    y = y or next((name for name in counters if name != x), None)
    if x is None:
        raise ValueError("no statement of this nest has a loop to draw along")
    default = TILES_SHOWN * max(nest.best.tile_sizes.values(), default=4)
    sizes = dict.fromkeys(nest.parameters, default) | dict(sizes or {})
    plane = nest.plane(x, y, sizes)

    given = "".join(f", {name} = {value}" for name, value in sizes.items())
    is_tiled = any(plane.tiles.values())
    title = f"{nest.location}{given}\nbest order: {nest.best.plan}"
    figure, panels = _canvas(5.2 if y else 2.8, title, 1 + is_tiled)
    _draw_dependences(panels[0], nest, plane)
    if is_tiled:
        _draw_tiles(panels[1], plane)
    for axes in panels:
        axes.set(xlabel=x, ylabel=y or "", box_aspect=1 if y else None)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        axes.yaxis.set_major_locator(
            MaxNLocator(8, integer=True) if y else NullLocator()
        )
    return figure


def _draw_dependences(axes: Axes, nest: Nest, plane: Plane) -> None:
    numbers = sorted({number for number, _, _ in plane.corner})
    # Statements of one iteration stand one above the other.
    lift = {number: rank / max(len(numbers), 2) for rank, number in enumerate(numbers)}
    for rank, number in enumerate(numbers):
        statement = nest.statements[number]
        points = [(x, y + lift[number]) for one, x, y in plane.corner if one == number]
        label = (
            f"{statement.name}: {', '.join(statement.writes[:1]) or statement.location}"
        )
        xs, ys = zip(*points, strict=True)
        color = _CYCLE[rank % len(_CYCLE)]
        axes.scatter(xs, ys, s=22, color=color, label=label, zorder=3)
    for (source, x, y), (target, to_x, to_y) in plane.arrows:
        style = {"arrowstyle": "-|>", "color": "#555555", "linewidth": 0.7}
        # A straight arrow would run through the points in between.
        if max(abs(to_x - x), abs(to_y - y)) > 1:
            style["connectionstyle"] = "arc3,rad=-0.25"
        axes.annotate(
            "",
            (to_x, to_y + lift[target]),
            (x, y + lift[source]),
            arrowprops=style | {"shrinkA": 3, "shrinkB": 3, "mutation_scale": 8},
        )
    axes.set_title("The first dependences" if plane.arrows else "No dependences here")
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=3.5,
        ncols=2,
        frameon=False,
    )


def _draw_tiles(axes: Axes, plane: Plane) -> None:
    # Where statements share a place, the last one that is tiled shows.
    tiles = {(x, y): tile for (_, x, y), tile in sorted(plane.tiles.items()) if tile}
    places = np.array(list(tiles))
    low, step = places.min(axis=0), np.array(plane.step)
    cells = (places - low) // step
    image = np.full(cells.max(axis=0)[::-1] + 1, np.nan)
    # A step along any one row changes the color, so neighbours always differ.
    image[cells[:, 1], cells[:, 0]] = [
        sum(number * (2 * row % 6 + 1) for row, number in enumerate(tile)) % len(_CYCLE)
        for tile in tiles.values()
    ]
    high = places.max(axis=0) + step
    axes.imshow(
        image,
        cmap=matplotlib.colors.ListedColormap(_CYCLE),
        vmin=-0.5,
        vmax=len(_CYCLE) - 0.5,
        origin="lower",
        extent=(low[0], high[0], low[1], high[1]),
        aspect="auto",
        interpolation="nearest",
        alpha=0.75,
    )
    axes.set_title("The first tiles")


def banks(program: Program) -> Figure:
    """What lies in each bank of each core."""
    machine = program.machine
    if machine.local is None:
        raise ValueError(f"{machine.name} has no local banks")
    count, size = machine.local.banks, machine.local.bank_size
    colors = {
        "piece": GREEN,
        "buffers": ORANGE,
        "data": SKY,
        "stack": GRAY,
        "runtime": PINK,
    }
    rows = machine.cores * (count + 0.5)
    figure, (axes,) = _canvas(1.1 + 0.27 * rows, f"The banks of {machine.name}")
    ticks = {}
    for core in range(machine.cores):
        for bank in range(count):
            row = core * (count + 0.5) + bank
            ticks[row] = f"core {core}, bank {bank}"
            axes.barh(
                row,
                size / 1024,
                0.85,
                color="white",
                edgecolor="#999999",
                linewidth=0.5,
            )
            for area in program.banks:
                start = max(area.offset - bank * size, 0)
                width = min(area.offset + area.size - bank * size, size) - start
                if area.core != core or width <= 0:
                    continue
                # An outline keeps the smallest visible, and parts the large.
                is_large = width > size / 100
                axes.barh(
                    row, width / 1024, 0.85, start / 1024,
                    color=colors[area.kind],
                    edgecolor="white" if is_large else colors[area.kind],
                    linewidth=0.8,
                )  # fmt: skip
                if area.kind != "buffers" and width > size * len(area.name) / 105:
                    middle = (start + width / 2) / 1024
                    axes.text(
                        middle,
                        row,
                        area.name,
                        ha="center",
                        va="center",
                        size=8,
                        parse_math=False,
                    )
    axes.set_yticks(list(ticks), list(ticks.values()), size=8)
    axes.set(xlabel="KiB", xlim=(-size / 2e5, size / 1019), ylim=(rows - 0.9, -0.6))
    axes.spines[["top", "right", "left"]].set_visible(False)
    names = {
        "piece": "piece of an array",
        "buffers": "DMA buffers",
        "data": "whole variable",
    }
    _legend(axes, {names.get(kind, kind): color for kind, color in colors.items()})
    return figure


def timeline(
    simulation: Simulation, start: int | None = None, end: int | None = None
) -> Figure:
    """What each core and its DMA engine do from cycle `start` to `end`.

    These default to the first measured call, or else to the whole run. Where one
    column holds several activities, their heights show their shares.
    """
    if not simulation.timeline:
        raise ValueError("this run has no timeline; use simulate(timeline=True)")
    call = next((one for one in simulation.timeline if one.track == "measured"), None)
    if start is None:
        start = call.start if call else 0
    if end is None:
        end = call.start + call.cycles if call else simulation.cycles
    colors = {
        "compute": BLUE, "bus": RED, "dma_wait": PINK, "barrier": ORANGE,
        "idle": GRAY, "transfer": GREEN,
    }  # fmt: skip
    tracks = [
        f"core {core}{unit}"
        for core in range(simulation.machine.cores)
        for unit in ("", " DMA")[: 1 + bool(simulation.machine.dma)]
    ]
    if end <= start:
        raise ValueError("'end' must be after 'start'")
    edges = np.linspace(start, end, min(end - start, 800) + 1)

    title = f"{call.name} on " if call else ""
    figure, (axes,) = _canvas(
        max(1.2 + 0.3 * len(tracks), 2.4), title + simulation.machine.name
    )
    for row, track in enumerate(tracks):
        slices = [one for one in simulation.timeline if one.track == track]
        height = 0.45 if track.endswith("DMA") else 0.85
        floor = np.full(len(edges) - 1, row + height / 2)
        for kind, color in colors.items():
            if slices and (kind == "transfer") == track.endswith("DMA"):
                top = floor - height * _shares(slices, kind, edges)
                axes.stairs(top, edges, baseline=floor, fill=True, color=color, lw=0)
                floor = top
    axes.set_yticks(range(len(tracks)), tracks)
    axes.set(xlabel="cycle", xlim=(start, end), ylim=(len(tracks) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _legend(axes, colors)
    return figure


def _shares(slices: list[Slice], kind: str, edges: Any) -> Any:
    """For each interval between `edges`, the share of it that goes to `kind`."""
    times = [time for one in slices for time in (one.start, one.start + one.cycles)]
    spent = [
        cycles
        for one in slices
        for cycles in (
            0,
            one.cycles if kind == "transfer" else one.activities.get(kind, 0),
        )
    ]
    return np.diff(np.interp(edges, times, np.cumsum(spent))) / np.diff(edges)


def _latency(text: str, latency: Latency) -> int:
    """That of the instruction's class, by its mnemonic; 1 if it has no result."""
    name = text.split()[0].split(".")[0]
    if (
        name in ("nop", "j", "jr", "ret", "fence", "sb", "sh", "sw", "sd", "fsw", "fsd")
        or name[0] == "b"
    ):
        return 1
    if name.removesuffix("u") in ("lb", "lh", "lw", "ld", "flw", "fld", "lr", "sc"):
        return latency.load
    for starts, cycles in (
        ("amo", latency.load),
        ("mul", latency.mul),
        (("div", "rem"), latency.div),
        (("fdiv", "fsqrt"), latency.fp_div),
        ("f", latency.fp),
    ):
        if name.startswith(starts):
            return cycles
    return latency.alu


def pipeline(program: Program, function: str, count: int = 32, skip: int = 0) -> Figure:
    """The cycles of `count` instructions, from the `skip`th of `function` on."""
    issues = program.trace(function, count, skip)
    if not issues:
        raise ValueError("'count' must be positive")
    colors = {
        "issue": BLUE, "result in flight": "#c3e2f5", "NOP": RED, "stall": ORANGE,
        "memory wait": PINK, "branch penalty": GRAY,
    }  # fmt: skip
    nops = sum(one.text == "nop" for one in issues)
    share = f"{nops} NOPs in {len(issues)} instructions"
    title = f"{function} on {program.machine.name}: {share}"
    figure, (axes,) = _canvas(max(1.2 + 0.18 * len(issues), 2.4), title)
    for row, one in enumerate(issues):
        flight = _latency(one.text, program.machine.pipeline.latency) - 1
        cycle = one.cycle - issues[0].cycle
        for kind, cycles in (
            ("stall", one.stall),
            ("NOP" if one.text == "nop" else "issue", 1),
            ("memory wait", one.wait),
            ("branch penalty", one.penalty),
            ("result in flight", flight),
        ):
            if cycles:
                axes.barh(row, cycles, 0.8, cycle, color=colors[kind])
            cycle += cycles
    axes.set_yticks(
        range(len(issues)),
        [f"{one.text:<28}" for one in issues],
        size=8,
        family="monospace",
    )
    axes.set(
        xlabel=f"cycles after cycle {issues[0].cycle:,}", ylim=(len(issues) - 0.4, -0.6)
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    _legend(axes, colors)
    return figure


@dataclass(frozen=True)
class Graph:
    """A graph for Graphviz to draw."""

    dot: str = field(repr=False)

    def render(self, format: str) -> bytes:
        """The picture as `svg`, `png` or `pdf`."""
        if format not in ("svg", "png", "pdf"):
            raise ValueError(
                f"cannot draw '{format}'; the formats are svg, png and pdf"
            )
        try:
            command = ["dot", f"-T{format}"]
            return subprocess.check_output(command, input=self.dot.encode())
        except FileNotFoundError:
            raise ToolchainError(
                "dot is missing; install the package graphviz"
            ) from None

    def savefig(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture in the format that the suffix names."""
        Path(path).write_bytes(self.render(Path(path).suffix[1:].lower()))

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()


def worst_path(wcet: Wcet) -> Graph:
    """The control-flow graph with the worst path in red, and costly blocks darker."""
    return Graph(wcet.dot)
