#!/usr/bin/env python3
"""Compares dspc with clang on random programs, each in the mode of its seed.

host      a random nest, at some vector width: plain, with every legal
          transformation forced, with threads, under AddressSanitizer, with
          its own profile, or with -fdspc-verify
spellings a sum of products that is tiled, unrolled or wrapped by hand, on the host or
          on several cores
idioms    a kernel of a library's kind: an extreme, a callback, complex products
cross     a random nest with subnormal inputs, on another host under qemu-user; the
          seeds take the hosts in turn
csmith    a program of Csmith's, plain or forced
machines  a random kernel on a core without interlocks or on several cores, or a
          random task whose worst-case bound must hold in the simulator, or
          math calls on constants

dspc's tools must be on PATH.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from modes import CSMITH, KINDS, VoidError, passes_at_work

from compare import CLANG, CheckError

# dspc keeps the original loops in these cases, but each is a fault all the same.
ADMISSIONS = ["a fault in dspc", "proved right: an", "proved right: two"]


@dataclass
class Outcome:
    kind: str
    seed: int
    mode: str
    status: str = "passed"
    detail: str = ""
    seconds: float = 0
    passes: dict[str, bool] = field(default_factory=dict)


def attempt(kind: str, seed: int, keep: Path | None, source: Path | None) -> Outcome:
    """With `source`, that takes the place of the seed's own program."""
    case = KINDS[kind](seed)
    outcome, start = Outcome(kind, seed, case.mode), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "program.c")
        path.write_text(source.read_text() if source else case.text)
        try:
            remarks = case.check(path)
            outcome.passes = passes_at_work(case, remarks)
            for line in remarks.splitlines():
                if any(admission in line for admission in ADMISSIONS):
                    raise CheckError(line.partition("left to clang: ")[2])
        except VoidError:
            outcome.status = "void"
        except CheckError as error:
            outcome.status, outcome.detail = "failed", str(error)[:2000]
            if keep:
                shutil.copytree(folder, keep / f"{kind}-{seed}", dirs_exist_ok=True)
    outcome.seconds = round(time.monotonic() - start, 2)
    return outcome


def read_log(log: Path | None, kind: str) -> dict[int, Outcome]:
    """An interrupt may have cut the last line short."""
    lines = log.read_text().split("\n") if log and log.exists() else []
    outcomes = (Outcome(**json.loads(line)) for line in lines if line.endswith("}}"))
    return {each.seed: each for each in outcomes if each.kind == kind}


def summarize(outcomes: list[Outcome]) -> None:
    modes = Counter(each.mode for each in outcomes)
    print("modes:", ", ".join(f"{count} {mode}" for mode, count in modes.most_common()))
    for name in sorted({name for each in outcomes for name in each.passes}):
        tried = [each.passes[name] for each in outcomes if name in each.passes]
        print(f"{name} transforms {sum(tried) / len(tried):.0%} of {len(tried)}")
    slowest = max(outcomes, key=lambda each: each.seconds)
    print(f"slowest: seed {slowest.seed}, {slowest.seconds} s")
    counts = Counter(each.status for each in outcomes)
    print(", ".join(f"{counts[key]} {key}" for key in ("passed", "failed", "void")))


def compare(options: argparse.Namespace) -> int:
    seeds = range(options.first, options.first + options.count)
    known = read_log(options.log, options.kind)
    left = [seed for seed in seeds if seed not in known or known[seed].detail]
    pool = ThreadPoolExecutor(options.jobs)
    try:
        with Path(options.log or os.devnull).open("a") as log:
            for outcome in pool.map(
                lambda seed: attempt(options.kind, seed, options.keep, options.source),
                left,
            ):
                known[outcome.seed] = outcome
                print("\n" + json.dumps(asdict(outcome)), end="", file=log, flush=True)
                if outcome.detail:
                    print(f"seed {outcome.seed}: {outcome.detail}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    summarize([known[seed] for seed in seeds])
    return any(known[seed].detail for seed in seeds)


def reduce(options: argparse.Namespace) -> int:
    """A smaller program must be free of undefined behaviour, and fail alike."""
    failure = attempt(options.kind, options.first, None, None).detail
    if not failure:
        sys.exit(f"seed {options.first} does not fail")
    source = options.reduce.absolute()
    source.write_text(KINDS[options.kind](options.first).text)
    again = [sys.executable, str(Path(__file__).resolve()), options.kind]
    again += [str(options.first), "1", f"--source={source.name}"]
    cause = shlex.quote(failure.split("\n")[0].split(":")[0])
    test = (
        f"{CLANG} {CSMITH} -Werror=uninitialized -Werror=return-type -lm "
        "-fsanitize=address,undefined -fno-sanitize-recover=all "
        f"{shlex.quote(source.name)} && timeout 10 ./a.out "
        f"&& {shlex.join(again)} | grep -F {cause}"
    )
    return subprocess.call(
        ["cvise", "--commands", test, source.name], cwd=source.parent
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("kind", choices=KINDS)
    add("first", type=int, help="the first seed")
    add("count", type=int, nargs="?", default=1)
    add("--jobs", type=int, default=os.cpu_count(), metavar="N")
    add("--log", type=Path, metavar="FILE", help="resume: skip what passed in it")
    add("--keep", type=Path, metavar="FOLDER", help="for the files of each failure")
    add("--source", type=Path, metavar="FILE.c", help="in place of the seed's program")
    add("--reduce", type=Path, metavar="FILE.c", help="shrink a failure with cvise")
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("the count and the jobs must be 1 or more")
    return reduce(options) if options.reduce else compare(options)


if __name__ == "__main__":
    sys.exit(main())
