#!/usr/bin/env python3
"""Sets the bound of dspc-wcet beside the longest call that dspc-sim measures.

A program is a C file, or a folder of them. The exit status is 1 if a program
gets no bound, or one that is too low.
"""

import argparse
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from cycles import ROOT, run


@dataclass(frozen=True)
class Bound:
    entry: str
    cycles: int
    seconds: float
    megabytes: int


class NoBoundError(Exception):
    pass


@dataclass(frozen=True)
class Program:
    options: argparse.Namespace
    elf: Path

    def command(self, tool: str) -> list[str | Path]:
        return [self.options.tools / tool, f"--machine={self.options.machine}"]

    def build(self, source: Path, *flags: str) -> None:
        files = sorted(source.rglob("*.c")) if source.is_dir() else [source]
        given = shlex.split(self.options.flags)
        run(*self.command("dspc"), *given, *flags, *files, "-o", self.elf)

    def bound(self, entry: str, *flags: str) -> Bound:
        report, log = self.elf.with_suffix(".json"), self.elf.with_suffix(".log")
        given = [*shlex.split(self.options.wcet_flags), *flags, f"--json={report}"]
        command = [*self.command("dspc-wcet"), f"--entry={entry}", *given]
        start = time.monotonic()
        with log.open("wb") as errors:
            child = subprocess.Popen(
                [*command, self.elf], stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - start
        if child.returncode:
            raise NoBoundError(log.read_text(errors="replace"))
        found = json.loads(report.read_text())
        return Bound(found["entry"], found["cycles"], seconds, usage.ru_maxrss >> 10)

    def measure(self, entry: str) -> int:
        stats = self.elf.with_suffix(".stats")
        command = [*self.command("dspc-sim"), f"--measure={entry}", f"--stats={stats}"]
        run(*command, self.elf)
        return int(json.loads(stats.read_text())["measure"]["max_cycles"])

    def code_size(self) -> int:
        rows = map(bytes.split, run("llvm-size-22", "-A", self.elf).splitlines())
        return sum(int(row[1]) for row in rows if row and row[0].startswith(b".text"))


def print_row(title: str, *cells: object) -> None:
    print(f"{title:24}" + "".join(f"{cell!s:>14}" for cell in cells), flush=True)


def compare_with_runs(program: Program, sources: list[Path]) -> bool:
    print_row("", "bound", "measured", "ratio", "seconds", "MB")
    entries = program.options.entry.split(",")
    ratios = []
    for source in sources:
        program.build(source)
        for entry in entries:
            title = entry if len(entries) > 1 else source.stem
            try:
                bound = program.bound(entry)
            except NoBoundError as error:
                print_row(title, "none")
                print(error, end="", file=sys.stderr)
                continue
            measured = program.measure(bound.entry)
            ratios.append(bound.cycles / measured)
            figures = f"{ratios[-1]:.3f}", f"{bound.seconds:.1f}", bound.megabytes
            print_row(title, bound.cycles, measured, *figures)
    if ratios:
        print_row("geometric mean", "", "", f"{geometric_mean(ratios):.3f}")
    safe, count = sum(ratio >= 1 for ratio in ratios), len(sources) * len(entries)
    print(f"{safe} of {count} have a bound of at least their measured cycles")
    return safe == count and bool(max(ratios) <= program.options.at_most)


def compare_clones(program: Program, sources: list[Path]) -> bool:
    print_row("", "bound", "context-free", "measured", "code bytes")
    is_safe = True
    for source in sources:
        rows = []
        for title, flags in ((source.stem, ["-fno-specialize"]), ("  specialized", [])):
            program.build(source, *flags)
            entry = program.options.entry
            bound, flat = program.bound(entry), program.bound(entry, "--no-contexts")
            measured = program.measure(bound.entry)
            is_safe &= min(bound.cycles, flat.cycles) >= measured
            rows.append((bound.cycles, flat.cycles, measured, program.code_size()))
            print_row(title, *rows[-1])
        changes = (
            f"{after / before - 1:+.1%}" for before, after in zip(*rows, strict=True)
        )
        print_row("  change", *changes)
    return is_safe


def main() -> None:
    comparisons = {"runs": compare_with_runs, "cloning": compare_clones}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("comparison", choices=comparisons)
    add("machine")
    add("sources", nargs="+", type=Path)
    add("--entry", default="", metavar="F,...", help="default: the one with a pragma")
    add("--at-most", type=float, default=math.inf, metavar="RATIO", help="or fail")
    add("--wcet-flags", default="", metavar="FLAGS", help="for dspc-wcet")
    add("--flags", default="-O2 -ffp-contract=off")
    add("--tools", type=Path, default=ROOT / "build" / "bin")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Program(options, Path(folder, "program.elf"))
        try:
            sys.exit(not comparisons[options.comparison](program, options.sources))
        except NoBoundError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
