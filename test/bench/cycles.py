#!/usr/bin/env python3
"""Counts the simulated cycles of one function in several builds of C programs.

The counts are exact, so one run of each is enough. Every build has to print the
same as the first.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Build:
    name: str
    flags: tuple[str, ...] = ()
    # A key of the machine file, and the value that it gets for this build.
    setting: tuple[str, str] | None = None


@dataclass(frozen=True)
class Result:
    output: bytes
    cycles: int
    nops: int
    whole: int


# The first of each is the baseline.
COMPARISONS = {
    "delay": (
        Build("interlocked clang", ("-fno-dspc",), ("interlocks", "true")),
        Build("clang, padded", ("-fno-dspc", "-fsched-delay=pad")),
        Build("padded", ("-fsched-delay=pad",)),
        Build("scheduled"),
    ),
    "cores": (
        Build("sequential", ("-fno-dspc", "--cores=1")),
        Build("one core", ("--cores=1",)),
        Build("all cores"),
    ),
    "stages": (
        Build("sequential", ("-fno-dspc", "--cores=1")),
        Build("recovery", ("--map-until=recovery",)),
        Build("partitioning", ("--map-until=partition",)),
        Build("locality with DMA"),
    ),
    "bus": (
        Build("all cores"),
        Build("100 times the bus", (), ("bytes-per-cycle", "267")),
    ),
}


def run(*command: str | Path) -> bytes:
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        shown = shlex.join(map(str, command))
        sys.exit(f"failed: {shown}\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def describe(machine: str, build: Build) -> str:
    shipped = ROOT / "machines" / f"{machine}.yaml"
    text = (shipped if shipped.exists() else Path(machine)).read_text()
    if build.setting:
        key, value = build.setting
        text = re.sub(rf"\b{key}: *[\w.]+", f"{key}: {value}", text)
    return text


def measure(options: argparse.Namespace, source: Path, build: Build) -> Result:
    with tempfile.TemporaryDirectory() as name:
        description, program, stats = (Path(name, file) for file in "mps")
        description.write_text(describe(options.machine, build))
        machine = f"--machine={description}"
        flags = [*shlex.split(options.flags), *build.flags]
        run(options.tools / "dspc", machine, *flags, source, "-o", program)
        output = run(
            options.tools / "dspc-sim",
            machine,
            program,
            f"--measure={options.measure}",
            f"--stats={stats}",
        )
        counts = json.loads(stats.read_text())
    span = counts["measure"]
    return Result(output, span["cycles"], span["nops"], counts["cycles"])


def print_row(title: str, cells: list[str]) -> None:
    print(f"{title:24}" + "".join(f"{cell:>20}" for cell in cells))


def print_table(title: str, builds: list[str], rows: dict[str, list[int]]) -> None:
    print_row(title, builds)
    for name, counts in rows.items():
        print_row(name, [str(count) for count in counts])
    columns = zip(*rows.values(), strict=True)
    means = [geometric_mean(max(count, 1) for count in each) for each in columns]
    print_row("geometric mean", [f"{mean:.0f}" for mean in means])
    if means[0] > 1:
        print_row("speed-up", [f"{means[0] / mean:.2f}" for mean in means])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=COMPARISONS)
    parser.add_argument("machine")
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--measure", default="kernel", metavar="FUNCTION")
    parser.add_argument("--flags", default="-O3 -ffp-contract=off")
    parser.add_argument("--tools", type=Path, default=ROOT / "build" / "bin")
    options = parser.parse_args()

    builds = COMPARISONS[options.comparison]
    results: dict[str, list[Result]] = {}
    with ThreadPoolExecutor(2) as pool:
        for source in options.sources:
            row = list(pool.map(partial(measure, options, source), builds))
            if any(result.output != row[0].output for result in row):
                sys.exit(f"{source}: the builds print different things")
            results[source.stem] = row

    names = [build.name for build in builds]
    second = "nops" if options.comparison == "delay" else "whole"
    titles = {"cycles": "cycles", "nops": "NOPs run", "whole": "cycles of the run"}
    for field in ("cycles", second):
        print_table(
            titles[field],
            names,
            {name: [getattr(r, field) for r in row] for name, row in results.items()},
        )


if __name__ == "__main__":
    main()
