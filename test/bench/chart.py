#!/usr/bin/env python3
"""Draws the speed-ups over clang that run.py has saved with --json."""

import argparse
import json
import statistics
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

SERIES = {
    "dspc": (("dspc",), "#0b62a4"),
    "best of Polly and gcc": (("polly", "polly-stripmine", "gcc"), "#e08a1e"),
}
BAR = 0.4


def draw(results: Path) -> Figure:
    programs = json.loads(results.read_text())["programs"]
    figure = Figure(figsize=(7, 1.2 + 0.24 * len(programs)), layout="constrained")
    axes = figure.subplots()
    for number, (title, (compilers, color)) in enumerate(SERIES.items()):
        speedups = {
            row: max(found)
            for row, program in enumerate(programs)
            if (
                found := [
                    result["speedup"]["clang"]
                    for name, result in program["results"].items()
                    if name in compilers and result["speedup"]["clang"]
                ]
            )
        }
        if speedups:
            axes.barh(
                [row + BAR * (number - 0.5) for row in speedups],
                [speedup - 1 for speedup in speedups.values()],
                BAR,
                left=1,
                color=color,
                label=f"{title}, {statistics.geometric_mean(speedups.values()):.2f}x",
            )
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("Speed-up over clang")
    axes.set_yticks(range(len(programs)), [program["name"] for program in programs])
    axes.set_ylim(len(programs) - 0.4, -0.6)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.legend(title="Geometric mean", loc="lower right")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, metavar="RESULTS.json")
    parser.add_argument("chart", type=Path, metavar="CHART.svg")
    options = parser.parse_args()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "dspc"}):
        draw(options.results).savefig(options.chart, metadata={"Date": None})
