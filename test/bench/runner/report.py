"""Turns results into speed-ups, a table and JSON."""

import dataclasses
import statistics
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import hardware
from .compilers import POLLY_MODES, REFERENCE, Compiler
from .measure import EMPTY_SHA256, Result
from .programs import Program

BASELINES = {
    "clang": (REFERENCE,),
    "polly": POLLY_MODES,
    "peers": (*POLLY_MODES, "gcc"),
}


@dataclass(frozen=True)
class Benchmark:
    program: Program
    results: dict[str, Result]

    def _time(self, compiler: str) -> float | None:
        """A wrong answer has no time worth comparing, however fast it came."""
        result = self.results.get(compiler)
        return result.best_seconds if result and result.status == "ok" else None

    def speedup(self, compiler: str, baseline: str) -> float | None:
        own = self._time(compiler)
        others = [time for name in BASELINES[baseline] if (time := self._time(name))]
        return min(others) / own if own and others else None


@dataclass(frozen=True)
class Mean:
    value: float | None
    programs: int


def geometric_mean(
    benchmarks: Sequence[Benchmark], compiler: str, baseline: str
) -> Mean:
    values = [x for each in benchmarks if (x := each.speedup(compiler, baseline))]
    return Mean(statistics.geometric_mean(values) if values else None, len(values))


def _number(value: float | None, template: str, unit: float = 1) -> str:
    return "-" if value is None else template.format(value / unit)


def _rows(benchmarks: Sequence[Benchmark]) -> Iterator[list[str]]:
    yield [
        *("program", "compiler", "output", "run s"),
        *(f"vs {baseline}" for baseline in BASELINES),
        *("run MiB", "compile s", "compile MiB"),
    ]
    for each in benchmarks:
        for name, result in each.results.items():
            yield [
                each.program.name,
                name,
                result.status,
                _number(result.best_seconds, "{:.4f}"),
                *(_number(each.speedup(name, b), "{:.2f}x") for b in BASELINES),
                _number(result.run_peak_kib, "{:.1f}", 1024),
                _number(result.compile_seconds, "{:.2f}"),
                _number(result.compile_peak_kib, "{:.0f}", 1024),
            ]
    if len(benchmarks) > 1:
        for name in benchmarks[0].results:
            cells = []
            for baseline in BASELINES:
                mean = geometric_mean(benchmarks, name, baseline)
                partial = 0 < mean.programs < len(benchmarks)
                count = f"({mean.programs} of {len(benchmarks)}) " if partial else ""
                cells.append(count + _number(mean.value, "{:.2f}x"))
            yield ["geometric mean", name, "", "", *cells, "", "", ""]


def _notes(benchmark: Benchmark) -> Iterator[str]:
    program = benchmark.program
    for name, result in benchmark.results.items():
        if result.status != "ok":
            detail = textwrap.indent(result.detail, "    ").lstrip()
            yield f"{program.name}, {name}: {result.status}: {detail}"
    reference = benchmark.results[REFERENCE]
    if reference.output_sha256 == [EMPTY_SHA256]:
        yield (
            f"{program.name}: nothing on {program.output_stream}, "
            "so only the exit status was checked"
        )
    if reference.clock == "wall":
        yield f"{program.name}: no time on {program.time_stream}, so this is wall time"


def as_table(benchmarks: Sequence[Benchmark]) -> str:
    rows = list(_rows(benchmarks))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    text_columns = 3
    lines = []
    for index, row in enumerate(rows):
        if index > 1 and row[0] != rows[index - 1][0]:
            lines.append("")
        cells = (
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        lines.append("  ".join(cells).rstrip())
    lines += ["", '"polly" is the better correct Polly mode; "peers" adds gcc.']
    lines += [note for each in benchmarks for note in _notes(each)]
    if all(r.status == "ok" for each in benchmarks for r in each.results.values()):
        lines.append("All outputs agree with clang's.")
    return "\n".join(lines)


def as_json(
    benchmarks: Sequence[Benchmark], compilers: Sequence[Compiler], runs: int
) -> dict[str, object]:
    return {
        "hardware": hardware.describe(),
        "compilers": {
            c.name: {"command": c.command, "version": c.version()} for c in compilers
        },
        "runs": runs,
        "programs": [
            {
                **dataclasses.asdict(each.program),
                "directory": str(each.program.directory),
                "results": {
                    name: {
                        **dataclasses.asdict(result),
                        "best_seconds": result.best_seconds,
                        "speedup": {b: each.speedup(name, b) for b in BASELINES},
                    }
                    for name, result in each.results.items()
                },
            }
            for each in benchmarks
        ],
        "geometric_means": {
            c.name: {
                b: dataclasses.asdict(geometric_mean(benchmarks, c.name, b))
                for b in BASELINES
            }
            for c in compilers
        },
    }
