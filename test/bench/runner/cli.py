"""The command line."""

import argparse
import json
import shutil
import sys
import threading
from pathlib import Path

from . import compilers, programs, report
from .measure import measure
from .process import GNU_TIME
from .programs import InputError, Program, split_words

DESCRIPTION = """\
Builds C programs with dspc, clang, Polly's two modes and gcc, runs the builds in
turn, checks their outputs against clang's, and reports the best run time, the
compile time and the peak memory of each.

Exits with 1 if dspc's or clang's build fails or dspc's output differs, and with
2 on bad input. Write options whose value starts with a dash as --flags="-O2 -g".
"""

MANIFEST_HELP = """\
A manifest is JSON. Each key of a program may also stand at the top, for all
programs; lists add to the command line's and the top's, other values replace
them. Programs are built and run in "directory", by default the manifest's.

  {"flags": ["-Icommon"], "sources": ["common/timer.c"],
   "programs": [{"name": "fir-long", "sources": ["fir.c"], "flags": ["-DTAPS=511"],
                 "args": ["input.wav"], "time_regex": "took (.*) s",
                 "time_stream": "stdout", "output_stream": "stderr"}]}
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=DESCRIPTION,
        epilog=MANIFEST_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("programs", nargs="*", metavar="PROGRAM", help="[NAME=]FILE.c[,FILE.c...]")
    add("--manifest", type=Path, action="append", default=[], help="see below")
    add("--only", metavar="NAME,...", help="run only these of the programs")
    add(
        "--flags",
        default="-O3 -march=native -ffp-contract=off",
        help="for every compiler (default: %(default)s)",
    )
    add("--extra-flags", default="", metavar="FLAGS", help="added to --flags")
    add("-I", action="append", default=[], metavar="DIR", help="added to --flags")
    add("-D", action="append", default=[], metavar="MACRO", help="added to --flags")
    add(
        "--compilers",
        default=",".join(compilers.ONE_THREAD),
        metavar="NAME,...",
        help="also polly-parallel; clang is always included (default: %(default)s)",
    )
    add("--dspc", default=compilers.default_dspc(), metavar="PATH", help="dspc to use")
    add("--dspc-flags", default="", metavar="FLAGS", help="for dspc alone")
    add("--runs", type=int, default=3, metavar="N", help="best of N (default: 3)")
    add(
        "--timeout",
        type=float,
        default=600,
        metavar="SECONDS",
        help="for each build and each run (default: %(default)s)",
    )
    add(
        "--time-regex",
        default=Program.time_regex,
        metavar="REGEX",
        help="group 1 of its last match in a line is the run time in seconds; "
        "without a match, wall time is used (default: %(default)s)",
    )
    add(
        "--time-stream",
        choices=programs.STREAMS,
        default=Program.time_stream,
        help="where the time is printed (default: %(default)s)",
    )
    add(
        "--output-stream",
        choices=programs.STREAMS,
        default=Program.output_stream,
        help="the output to compare (default: %(default)s)",
    )
    add("--json", type=Path, metavar="FILE", help="also write the results there")
    return parser


def _programs(options: argparse.Namespace) -> list[Program]:
    defaults = Program(
        flags=(
            *split_words(options.flags),
            *split_words(options.extra_flags),
            *(f"-I{Path(folder).absolute()}" for folder in options.I),
            *(f"-D{macro}" for macro in options.D),
        ),
        time_regex=options.time_regex,
        time_stream=options.time_stream,
        output_stream=options.output_stream,
    )
    found = [programs.from_argument(each, defaults) for each in options.programs]
    for manifest in options.manifest:
        found += programs.from_manifest(manifest, defaults)
    if options.only is not None:
        wanted = set(options.only.split(","))
        if unknown := wanted - {program.name for program in found}:
            raise InputError(f"--only: no program is called {min(unknown)!r}")
        found = [program for program in found if program.name in wanted]
    programs.validate(found)
    return found


def _validate(options: argparse.Namespace) -> None:
    if options.runs < 1:
        raise InputError("--runs must be at least 1")
    if not 0 < options.timeout < threading.TIMEOUT_MAX:
        raise InputError("--timeout must be a positive number of seconds")
    if not shutil.which(GNU_TIME):
        raise InputError(f"cannot find {GNU_TIME}; ./build.sh provides it")
    if options.json:
        try:
            options.json.open("a").close()
        except OSError as error:
            raise InputError(f"cannot write {options.json}: {error.strerror}") from None


def _benchmark(options: argparse.Namespace) -> bool:
    selected = _programs(options)
    dspc = (options.dspc, *split_words(options.dspc_flags))
    chosen = compilers.select(options.compilers.split(","), dspc)
    _validate(options)

    benchmarks = []
    for number, program in enumerate(selected, 1):
        print(f"[{number}/{len(selected)}] {program.name}", file=sys.stderr)
        results = measure(program, chosen, options.runs, options.timeout)
        benchmarks.append(report.Benchmark(program, results))

    if options.json:
        document = report.as_json(benchmarks, chosen, options.runs)
        options.json.write_text(json.dumps(document, indent=2) + "\n")
    print(report.as_table(benchmarks))
    return all(
        result.status == "ok"
        for each in benchmarks
        for name, result in each.results.items()
        if name in (compilers.SUBJECT, compilers.REFERENCE)
    )


def main() -> int:
    parser = _parser()
    try:
        return 0 if _benchmark(parser.parse_intermixed_args()) else 1
    except InputError as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
