#!/usr/bin/env python3
"""Times kernels beside clang's at many awkward shapes, to show where dspc loses.

It fails if fewer than 98% of the shapes run at 0.95 times clang's speed, or if
one is below 0.8. A call may take 2 ns more than that.
"""

import argparse
import math
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from runner.compilers import default_dspc

INPUTS = Path(__file__).parent / "Inputs/sweep"
LEVELS = ["-O2", "-O3 -march=x86-64-v3", "-O3 -march=native"]
SIZES = [*range(1, 13), 15, 16, 17, 24, 31, 32, 33, 48, 64, 100, 128, 250, 256]
LONG_SIZES = [64, 200, 256, 500, 512, 1000, 1024, 4096, 10000]
SHARES = [0, 0.001, 0.01, 0.03, 0.1, 0.5, 1]
MAX_POINTS, MAX_ELEMENTS = 1 << 24, 1 << 21
ALLOWANCE, EVEN, FLOOR, SHARE_EVEN = 2, 0.95, 0.8, 0.98


@dataclass(frozen=True)
class Kernel:
    name: str
    types: str
    sizes: int
    trait: str


@dataclass(frozen=True)
class Shape:
    kernel: Kernel
    sizes: tuple[int, ...]
    share: float
    shuffles: int

    def line(self) -> str:
        sizes = " ".join(map(str, (*self.sizes, 1)[:3]))
        kernel = self.kernel
        return f"{kernel.name} {kernel.types} {sizes} {self.share} {self.shuffles}\n"

    def __str__(self) -> str:
        text = f"{self.kernel.name} {' x '.join(map(str, self.sizes))}"
        if self.kernel.trait == "rows":
            return f"{text}, {self.shuffles} swaps"
        return f"{text}, {self.share:.1%} on" if self.kernel.trait else text


@dataclass(frozen=True)
class Timing:
    shape: Shape
    clang: float
    dspc: float

    @property
    def speed(self) -> float:
        """As a multiple of clang's, after the allowance."""
        excess = max(self.dspc - self.clang, 0)
        return self.clang / (self.dspc - min(excess, ALLOWANCE))


def read_kernels() -> list[Kernel]:
    lines = re.findall(r"^KERNEL\((.*)\)", (INPUTS / "kernels.c").read_text(), re.M)
    return [
        Kernel(name, f"{out} {given}", len(sizes), "".join(trait))
        for name, out, given, sizes, *trait in (line.split(", ") for line in lines)
    ]


def draw_shape(kernel: Kernel, draw: random.Random) -> Shape:
    """At least one size is long, so that most shapes have enough work."""
    while True:
        sizes = [draw.choice(SIZES + LONG_SIZES) for _ in range(kernel.sizes)]
        sizes[draw.randrange(kernel.sizes)] = draw.choice(LONG_SIZES)
        if math.prod(sizes) <= MAX_POINTS and (
            math.prod(sorted(sizes)[-2:]) <= MAX_ELEMENTS
        ):
            shuffles = draw.choice([0, 0, 1, sizes[0]]) if kernel.trait == "rows" else 0
            return Shape(kernel, tuple(sizes), draw.choice(SHARES), shuffles)


def time_shapes(command: list[Path], shapes: list[Shape]) -> list[Timing]:
    given = "".join(shape.line() for shape in shapes)
    printed = subprocess.check_output(command, input=given, text=True)
    return [
        Timing(shape, *map(float, line.split()))
        for shape, line in zip(shapes, printed.splitlines(), strict=True)
    ]


def measure(
    level: str, shapes: list[Shape], dspc: list[str], folder: Path
) -> list[Timing]:
    command = [folder / "timer", folder / "clang.so", folder / "dspc.so"]
    timer: list[str | Path] = [
        INPUTS / "timer.c",
        "-O2",
        "-lm",
        "-ldl",
        "-o",
        command[0],
    ]
    subprocess.check_call(["clang-22", *timer])
    # Where a loop lies in a line of code can change its speed by half.
    flags = [*shlex.split(level), "-shared", "-fPIC", "-falign-loops=64"]
    for compiler, library in zip([["clang-22"], dspc], command[1:], strict=True):
        subprocess.check_call([*compiler, *flags, INPUTS / "kernels.c", "-o", library])

    timings = {each.shape: each for each in time_shapes(command, shapes)}
    # A shape that seems to lose is timed again, and each side keeps its best.
    for _ in range(3):
        losing = [each.shape for each in timings.values() if each.speed < EVEN]
        for again in time_shapes(command, losing):
            old = timings[again.shape]
            timings[again.shape] = Timing(
                again.shape, min(old.clang, again.clang), min(old.dspc, again.dspc)
            )
    return list(timings.values())


def report(level: str, timings: list[Timing], shows_all: bool) -> bool:
    losing = [each for each in timings if each.speed < EVEN]
    for each in timings if shows_all else losing:
        print(f"  {each.speed:6.2f}  {each.clang:11.1f} ns  {each.shape}")
    speeds = [each.speed for each in timings]
    even = 1 - len(losing) / len(timings)
    print(
        f"{level}: {even:.1%} of {len(timings)} shapes at {EVEN} or more, "
        f"{sum(speed < FLOOR for speed in speeds)} below {FLOOR}, "
        f"the worst {min(speeds):.2f}, "
        f"geometric mean {statistics.geometric_mean(speeds):.2f}"
    )
    return even >= SHARE_EVEN and min(speeds) >= FLOOR


def read_options(
    parser: argparse.ArgumentParser,
) -> tuple[argparse.Namespace, list[Shape]]:
    parser.add_argument("--dspc", default=default_dspc())
    parser.add_argument("--level", action="append", help="flags, as in --level=-O2")
    parser.add_argument("--kernels", default="", help="a regular expression")
    parser.add_argument("--shapes", type=int, default=20, help="for each kernel")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--all", action="store_true", help="list every shape")
    options = parser.parse_args()

    shapes = [
        draw_shape(kernel, random.Random(f"{options.seed}/{kernel.name}/{number}"))
        for kernel in read_kernels()
        if re.search(options.kernels, kernel.name)
        for number in range(options.shapes)
    ]
    if not shapes:
        parser.error("no kernel has such a name")
    return options, shapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flags", default="", help="for dspc alone")
    options, shapes = read_options(parser)
    dspc = [options.dspc, *shlex.split(options.flags)]
    holds = True
    for level in options.level or LEVELS:
        with tempfile.TemporaryDirectory() as folder:
            timings = measure(level, shapes, dspc, Path(folder))
        holds &= report(level, timings, options.all)
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
