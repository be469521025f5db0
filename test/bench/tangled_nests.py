#!/usr/bin/env python3
"""Compiles random nests that are hard on isl, with divisions, large factors,
minima and conditions in their bounds and subscripts. Prints how long dspc takes
to raise or to schedule one nest at most, and how long for a whole file."""

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path

from runner.compilers import default_dspc
from runner.process import execute

HEAD = """#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
float A[9000][9000], B[9000][9000], C[9000][9000];
"""
STYLES = ["divisions", "factors", "minima", "conditions"]


class Nest:
    def __init__(self, seed: int) -> None:
        self.draw = random.Random(seed)
        self.styles = self.draw.choice([*([style] for style in STYLES), STYLES])
        self.sizes = list("nmpqrs")[: self.draw.randint(1, 6)]

    def sum(self, names: list[str], factors: tuple[int, ...] = (1, 1, 1, 2)) -> str:
        some = self.draw.sample(names, self.draw.randint(1, min(3, len(names))))
        terms = [f"{self.draw.choice(factors)} * {name}" for name in some]
        return " + ".join([*terms, str(self.draw.randint(0, 9))])

    def formula(self, names: list[str]) -> str:
        pick, style = self.draw.choice, self.draw.choice(self.styles)
        if style == "factors":
            return self.sum(names, (3, 7, 11, 13, 37, 101))
        if style == "conditions" or self.draw.random() < 0.4:
            return self.sum(names)
        if style == "divisions":
            return f"({self.sum(names)}) {pick('//%')} {pick([2, 3, 4, 5, 7, 16])}"
        return f"{pick(['MIN', 'MAX'])}({self.sum(names)}, {self.sum(names)})"

    def statement(self, counters: list[str]) -> str:
        pick = self.draw.choice
        to, left, right = (
            f"{pick('ABC')}[{self.formula(counters)}]"
            f"[{pick([self.formula(counters), counters[-1]])}]"
            for _ in range(3)
        )
        a, b, c, d = (self.sum(counters + self.sizes) for _ in range(4))
        test = f"if ({a} < {b} {pick(['||', '&&'])} {c} != {d}) "
        is_tested = "conditions" in self.styles and self.draw.random() < 0.7
        return f"{test * is_tested}{to} += {left} * {right};\n"

    def text(self) -> str:
        text = f"{HEAD}void f(int {', int '.join(self.sizes)}) {{\n"
        counters: list[str] = []
        for i in "ijkluv"[: self.draw.randint(2, 6)]:
            first, end = (self.formula(self.sizes + counters) for _ in range(2))
            first = first if self.draw.random() < 0.4 else "0"
            step = self.draw.choice([1, 1, 1, 2, 3])
            text += f"for (int {i} = {first}; {i} < {end}; {i} += {step}) {{\n"
            counters.append(i)
            text += self.statement(counters) * (self.draw.random() < 0.3)
        for _ in range(self.draw.randint(1, 6)):
            text += self.statement(counters)
        return text + "}" * (len(counters) + 1) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dspc", default=default_dspc(), metavar="PATH")
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    command = [options.dspc, "-w", "-O3", "-march=native", "-ftime-trace", "-c"]
    times: dict[str, list[float]] = {"one nest": [], "whole file": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed in range(options.count):
            (folder / "nest.c").write_text(Nest(seed).text())
            done = execute([*command, "nest.c"], folder, folder, 600)
            events = json.loads((folder / "nest.json").read_text())["traceEvents"]
            ours = [e["dur"] / 1e6 for e in events if e["name"].startswith("dspc ")]
            times["one nest"].append(max(ours, default=0))
            times["whole file"].append(done.wall_seconds)
    for what, seconds in times.items():
        print(
            f"{what}: median {statistics.median(seconds):.2f} s,",
            f"{sum(each > 2 for each in seconds)} of {len(seconds)} over 2 s,",
            f"most {max(seconds):.2f} s (seed {seconds.index(max(seconds))})",
        )


if __name__ == "__main__":
    main()
