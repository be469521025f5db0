#!/usr/bin/env python3
"""Compares the cost model's estimates with the gains that the sweep measures.

The nests do not time themselves here, so each gain is that of the plan. For
each kernel it prints by what factor the estimates are too high. It fails unless
nine estimates in ten are within a factor of two.
"""

import argparse
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from sweep import INPUTS, LEVELS, Kernel, Shape, Timing, measure, read_options

FACTOR, SHARE_CLOSE = 2, 0.9
BEFORE_SCHEDULE = [
    "-dspc-reroll-loops",
    "-dspc-split-borders",
    "-dspc-unroll-short-loops",
    "-dspc-expand-scalars",
    "-dspc-split-sums",
]


def source_of(kernel: Kernel) -> str:
    head, *kernels = re.split(
        r"^(?=KERNEL\()", (INPUTS / "kernels.c").read_text(), flags=re.M
    )
    return head + next(
        text for text in kernels if text.startswith(f"KERNEL({kernel.name},")
    )


def trips_of(shape: Shape) -> str:
    return "/".join(
        f"{name}:{size}" for name, size in zip("ijk", shape.sizes, strict=False)
    )


def estimate(
    level: str, shapes: list[Shape], dspc: str
) -> dict[str, tuple[float, float]]:
    """The gain and the original's cycles, for those that pass a size test."""
    module = subprocess.check_output(
        [dspc, *shlex.split(level), "--emit=affine", "-g", "-xc", "-", "-o", "-"],
        input=source_of(shapes[0].kernel),
        text=True,
    )
    sizes = ",".join(map(trips_of, shapes))
    printed = subprocess.run(
        [f"{dspc}-opt", *BEFORE_SCHEDULE, f"-dspc-schedule=gains-at={sizes}"],
        input=module,
        text=True,
        capture_output=True,
        check=True,
    ).stderr
    found = re.findall(
        r"^gain at (\S+): ([\d.]+), from (\d+) cycles(?: when .* is short)?$",
        printed,
        re.M,
    )
    # A plan for a thin shape is both printed and tried first.
    return {
        trips: (float(gain), float(cycles)) for trips, gain, cycles in reversed(found)
    }


def report(level: str, timings: list[Timing], dspc: str, shows_all: bool) -> bool:
    errors: list[float] = []
    for kernel, group in groupby(timings, lambda each: each.shape.kernel):
        own = list(group)
        gains = estimate(level, [each.shape for each in own], dspc)
        ratios = []
        for each in own:
            if trips_of(each.shape) not in gains:
                continue
            gain, cycles = gains[trips_of(each.shape)]
            ratios.append(gain / each.speed)
            if shows_all:
                print(
                    f"    {gain:7.2f} for {each.speed:6.2f}; estimated cycles in a "
                    f"nanosecond: {cycles / each.clang:5.1f} and "
                    f"{cycles / gain / each.dspc:5.1f}  {each.shape}"
                )
        if ratios:
            print(
                f"  {statistics.geometric_mean(ratios):5.2f}, from {min(ratios):5.2f} "
                f"to {max(ratios):6.2f}  {kernel.name}"
            )
        errors += [max(ratio, 1 / ratio) for ratio in ratios]
    close = sum(error <= FACTOR for error in errors)
    print(
        f"{level}: {close / max(len(errors), 1):.1%} of {len(errors)} estimates "
        f"are within a factor of {FACTOR}; "
        f"{len(timings) - len(errors)} shapes are left to clang"
    )
    return bool(errors) and close >= SHARE_CLOSE * len(errors)


def main() -> None:
    options, shapes = read_options(argparse.ArgumentParser(description=__doc__))
    holds = True
    for level in options.level or LEVELS:
        with tempfile.TemporaryDirectory() as folder:
            dspc = [options.dspc, "-fno-dspc-race"]
            timings = measure(level, shapes, dspc, Path(folder))
        holds &= report(level, timings, options.dspc, options.all)
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
