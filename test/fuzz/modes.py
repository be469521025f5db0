"""The ways in which a random program is built and checked. A seed picks one."""

import random
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))

import bounds
import kernels
import nests
import recurrences
from mapping import FORCE, random_chip

from compare import CLANG, DSPC, clang_flags, finish, require_same_output, run
from on_machine import host_output
from processor import flags_for_each_width
from random_machine import random_machine

CSMITH = "-I/usr/include/csmith"
WATCH = Path(__file__).parent / "Inputs/watch.h"
REMARKS = ["-Rpass=dspc", "-Rpass-missed=dspc", "-fno-caret-diagnostics"]
# Csmith does not promise that its programs end.
PATIENCE_SECONDS = 1

# What the remarks say once a pass has done its work. Only a nest that has been
# widened reaches the scheduler, and gets any of its verdicts.
_SCHEDULED = r"remark: (vectorized|unrolled|(skewed and )?tiled|interchanged|fused|cut)"
SIGNS = {
    "widening": rf"{_SCHEDULED}|remark: rebuilt|must keep its order|no other order"
    "|too short to gain",
    "scheduling": _SCHEDULED,
    "threads": "among threads, where",
    "mapping": "remark: shared the loop|remark: partitioned|by DMA",
}


class VoidError(Exception):
    """Clang's build crashes or does not end, so the program shows nothing."""


@dataclass(frozen=True)
class Case:
    mode: str
    text: str
    # Takes the source's path, in a folder of its own, and returns the remarks.
    check: Callable[[Path], str]
    # The keys of SIGNS that could apply.
    passes: tuple[str, ...] = ()


def build(source: Path, *flags: str) -> tuple[Path, str]:
    program = source.with_name("by-dspc")
    done = finish(DSPC, "-w", source, *flags, *REMARKS, "-o", program)
    return program, done.stderr.decode(errors="replace")


def reference_output(source: Path, flags: list[str], may_be_void: bool) -> bytes:
    program = source.with_name("by-clang")
    # C lets a compiler drop an endless loop without effects, but dspc need not.
    keep_endless = ["-fno-finite-loops"] * may_be_void
    run(CLANG, "-w", source, *clang_flags(flags), *keep_endless, "-o", program)
    if may_be_void:
        try:
            return subprocess.check_output([program], timeout=PATIENCE_SECONDS)
        except subprocess.SubprocessError:
            raise VoidError from None
    return run(program)


def on_host(flags: list[str], threads: int = 1) -> Callable[[Path], str]:
    def check(source: Path) -> str:
        expected = reference_output(source, [*flags, "-lm"], CSMITH in flags)
        program, remarks = build(source, *flags, "-lm")
        settings = [f"OMP_NUM_THREADS={threads}", "KMP_BLOCKTIME=0"]
        require_same_output(expected, run("env", *settings, program))
        return remarks

    return check


def under_sanitizer(flags: list[str]) -> Callable[[Path], str]:
    def check(source: Path) -> str:
        watch = ["-include", str(WATCH), f'-DWATCH_FILE="{source.parent}/touched"']
        trace = ["-DTRACE", "-fsanitize-coverage=func,trace-loads,trace-stores"]
        trace += ["-fno-sanitize-link-runtime", "-O0", "-lm"]
        expected = reference_output(source, [*flags, *watch, *trace], False)
        program, remarks = build(source, *flags, *watch, "-fsanitize=address", "-lm")
        require_same_output(expected, run(program))
        return remarks

    return check


def on_machine(machine: str, flags: list[str]) -> Callable[[Path], str]:
    def check(source: Path) -> str:
        chosen = f"--machine={machine}"
        if "\n" in machine:
            source.with_suffix(".yaml").write_text(machine)
            chosen = f"--machine={source.with_suffix('.yaml')}"
        expected = host_output(source, source.parent)
        program, remarks = build(source, chosen, "-O3", "-ffp-contract=off", *flags)
        run("dspc-hazards", chosen, program)
        require_same_output(expected, run("dspc-sim", chosen, program))
        return remarks

    return check


def host_case(seed: int) -> Case:
    draw = random.Random(f"host/{seed}")
    text = draw.choice([nests, nests, recurrences]).program(seed, 1)
    mode = draw.choice([*["plain", "forced"] * 2, "threads", "sanitizer", "starved"])
    flags = [draw.choice(["-O2", "-O3"]), *draw.choice(flags_for_each_width())]
    if mode == "forced" or (mode != "plain" and draw.random() < 0.7):
        flags.append(FORCE)
    passes = ("widening", "scheduling")
    if mode == "threads":
        check = on_host([*flags, "-fparallelize"], draw.randint(2, 5))
        return Case(mode, text, check, (*passes, "threads"))
    if mode == "starved":
        flags += [f"-mllvm=-dspc-starve={seed + 1}", "-fparallelize"]
        return Case(mode, text, on_host(flags, 2))
    if mode == "sanitizer":
        # The trace is taken without optimization, which would fuse nothing.
        return Case(mode, text, under_sanitizer([*flags, "-ffp-contract=off"]), passes)
    return Case(mode, text, on_host(flags), passes)


def csmith_case(seed: int) -> Case:
    draw = random.Random(f"csmith/{seed}")
    # It would leave a file about the platform in the current folder.
    text = run("sh", "-c", f'cd "$(mktemp -d)" && csmith -s {seed}; rm -r "$PWD"')
    force = [FORCE] * draw.randint(0, 1)
    flags = [CSMITH, "-O3", *draw.choice(flags_for_each_width()), *force]
    return Case("forced" if force else "plain", text.decode(), on_host(flags))


def machine_case(seed: int) -> Case:
    draw = random.Random(f"machine/{seed}")
    mode = draw.choice(["exposed", "exposed", "cores", "cores", "bound"])
    force = [FORCE] * (draw.random() < 0.7)
    if mode == "exposed":
        shipped = ["exposed-rv32", "exposed-rv32e", "exposed-rv64"]
        machine = draw.choice([*shipped, *[random_machine(seed)] * 3])
        return Case(mode, kernels.program(seed, 1), on_machine(machine, force))
    if mode == "cores":
        chip = random_chip(draw, draw.choice([2, 3, 4, 8]))
        check = on_machine(draw.choice(["quad-dsp", "octo-tile", chip, chip]), force)
        return Case(mode, kernels.program(seed, 1), check, ("mapping",))
    task = draw.choice([bounds.task_case] * 3 + [bounds.region_case])(seed)

    def check_bound(source: Path) -> str:
        bounds.check((source.read_text(), *task[1:]), source.with_suffix(""))
        return ""

    return Case(mode, task[0], check_bound)


KINDS = {"host": host_case, "csmith": csmith_case, "machines": machine_case}


def passes_at_work(case: Case, remarks: str) -> dict[str, bool]:
    return {name: bool(re.search(SIGNS[name], remarks)) for name in case.passes}
