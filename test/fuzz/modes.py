"""The ways in which a random program is built and checked. A seed picks one."""

import random
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))

import bounds
import edges
import idioms
import kernels
import nests
import recurrences
import respell
from mapping import FORCE, random_chip

import cross
from compare import (
    CLANG,
    DSPC,
    CheckError,
    clang_flags,
    finish,
    require_same_output,
    run,
)
from on_machine import host_output
from processor import flags_for_each_width
from random_machine import random_machine

CSMITH = "-I/usr/include/csmith"
WATCH = Path(__file__).parent / "Inputs/watch.h"
REMARKS = ["-Rpass=dspc", "-Rpass-missed=dspc", "-fno-caret-diagnostics"]
# Csmith does not promise that its programs end.
PATIENCE_SECONDS = 1
# The shares of the seeds that take their program from edges.py, that check
# themselves with -fdspc-verify, and that test a machine's math calls.
EDGES_SHARE = 0.4
VERIFIED_SHARE = 0.1
MATH_SHARE = 0.1

# What the remarks say once a pass has done its work. Only a nest that has been
# widened reaches the scheduler, and gets any of its verdicts.
_SCHEDULED = r"remark: (vectorized|unrolled|(skewed and )?tiled|interchanged|fused|cut)"
SIGNS = {
    "widening": rf"{_SCHEDULED}|remark: rebuilt|must keep its order|cannot run in"
    "|no other order|too short to gain",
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


def link_replacements(library: Path, replacements: str) -> None:
    """Puts a program in the library's place, that replaces some of its functions.
    The library has `main`."""
    if replacements:
        source = library.with_name("replacements.c")
        source.write_text(replacements)
        moved = library.rename(library.with_suffix(".so"))
        run(CLANG, source, moved, "-o", library)


def reference_output(
    source: Path, flags: list[str], may_be_void: bool, replacements: str = ""
) -> bytes:
    program = source.with_name("by-clang")
    # C lets a compiler drop an endless loop without effects, but dspc need not.
    keep_endless = ["-fno-finite-loops"] * may_be_void
    run(CLANG, "-w", source, *clang_flags(flags), *keep_endless, "-o", program)
    link_replacements(program, replacements)
    if may_be_void:
        try:
            return subprocess.check_output([program], timeout=PATIENCE_SECONDS)
        except subprocess.SubprocessError:
            raise VoidError from None
    return run(program)


def on_host(
    flags: list[str], threads: int = 1, replacements: str = ""
) -> Callable[[Path], str]:
    flags = [*flags, "-lm", *["-fPIC", "-shared"] * bool(replacements)]

    def check(source: Path) -> str:
        expected = reference_output(source, flags, CSMITH in flags, replacements)
        program, remarks = build(source, *flags)
        link_replacements(program, replacements)
        settings = [f"OMP_NUM_THREADS={threads}", "KMP_BLOCKTIME=0"]
        output = run("env", *settings, program)
        # A function that has grown keeps the calls that clang would inline.
        if replacements and output != expected:
            every_call = [*flags, "-fsemantic-interposition"]
            if output == reference_output(source, every_call, False, replacements):
                return remarks
        require_same_output(expected, output)
        return remarks

    return check


def with_profile(flags: list[str]) -> Callable[[Path], str]:
    def check(source: Path) -> str:
        profile = source.with_name("profile")
        on_host([*flags, f"-fdspc-profile-generate={profile}"])(source)
        return on_host([*flags, f"-fdspc-profile-use={profile}"])(source)

    return check


def with_traps(check: Callable[[Path], str]) -> Callable[[Path], str]:
    """Clang may compute what the source does not, and so trap by itself."""

    def check_unless_void(source: Path) -> str:
        try:
            return check(source)
        except CheckError as error:
            trap = f"{signal.strsignal(signal.SIGFPE)}: {source.with_name('by-clang')}"
            if str(error).startswith(trap):
                raise VoidError from None
            raise

    return check_unless_void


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
    draw, extra = random.Random(f"host/{seed}"), random.Random(f"host extra/{seed}")
    text = draw.choice([nests, nests, recurrences]).program(seed, 1)
    mode = draw.choice([*["plain", "forced"] * 2, "threads", "sanitizer", "starved"])
    flags = [draw.choice(["-O2", "-O3"]), *draw.choice(flags_for_each_width())]
    replacements, has_traps = "", False
    if extra.random() < EDGES_SHARE:
        program = edges.program(seed)
        text, replacements = program.text, program.replacements
        has_traps = "traps" in program.features
        flags += extra.choice([[], [], ["-fno-math-errno"]])
        # Protected pages watch these arrays.
        mode = "plain" if mode == "sanitizer" else mode
    if extra.random() < VERIFIED_SHARE:
        mode = "verified"
        flags.append("-fdspc-verify")
    if mode == "forced" or (mode != "plain" and draw.random() < 0.7):
        flags.append(FORCE)
    passes: tuple[str, ...] = ("widening", "scheduling")
    if mode == "sanitizer":
        # The trace is taken without optimization, which would fuse nothing.
        return Case(mode, text, under_sanitizer([*flags, "-ffp-contract=off"]), passes)
    if not any(flag.startswith("-m") for flag in flags):
        flags += extra.choice([[], ["-fdspc-levels=sse2,avx2,avx512"]])
    if mode == "plain" and not has_traps and not replacements and seed % 2:
        return Case("profiled", text, with_profile(flags))
    threads = 1
    if mode == "threads":
        flags.append("-fparallelize")
        threads, passes = draw.randint(2, 5), (*passes, "threads")
    if mode == "starved":
        flags += [f"-mllvm=-dspc-starve={seed + 1}", "-fparallelize"]
        threads, passes = 2, ()
    check = on_host(flags, threads, replacements)
    return Case(mode, text, with_traps(check) if has_traps else check, passes)


def spelling_case(seed: int) -> Case:
    draw = random.Random(f"spellings/{seed}")
    text = respell.program(seed, respell.draw_spelling(seed))
    force = [FORCE] * draw.randint(0, 1)
    if seed % 20 == 19:
        check = on_machine(draw.choice(["quad-dsp", "octo-tile"]), force)
        small = respell.program(seed, respell.draw_spelling(seed), longest=24)
        return Case("cores", small, check, ("mapping",))
    flags = ["-O3", "-fno-dspc-race", *draw.choice(flags_for_each_width()), *force]
    mode = "forced" if force else "plain"
    return Case(mode, text, on_host(flags), ("widening", "scheduling"))


def idiom_case(seed: int) -> Case:
    draw = random.Random(f"idioms/{seed}")
    force = [FORCE] * draw.randint(0, 1)
    flags = ["-O3", "-fwrapv"] if draw.random() < 0.1 else ["-O3"]
    flags += ["-fno-dspc-race", *draw.choice(flags_for_each_width()), *force]
    mode = "forced" if force else "plain"
    return Case(mode, idioms.program(seed), on_host(flags), ("widening", "scheduling"))


def cross_case(seed: int) -> Case:
    draw = random.Random(f"cross/{seed}")
    name = list(cross.TARGETS)[seed % len(cross.TARGETS)]
    if draw.random() < 0.6:
        text = edges.program(seed, is_native=False).text
    else:
        text = draw.choice([nests, recurrences]).program(seed, 1)
    flags = [draw.choice(["-O2", "-O3"]), cross.NO_CONTRACTION, "-DSUBNORMAL", *REMARKS]
    flags += [FORCE] * draw.randint(0, 1)

    def check(source: Path) -> str:
        return cross.check(cross.TARGETS[name], source, flags, source.parent)[1]

    return Case(name, text, check, ("widening", "scheduling"))


def csmith_case(seed: int) -> Case:
    draw = random.Random(f"csmith/{seed}")
    # It would leave a file about the platform in the current folder.
    text = run("sh", "-c", f'cd "$(mktemp -d)" && csmith -s {seed}; rm -r "$PWD"')
    force = [FORCE] * draw.randint(0, 1)
    flags = [CSMITH, "-O3", *draw.choice(flags_for_each_width()), *force]
    return Case("forced" if force else "plain", text.decode(), on_host(flags))


def math_case(seed: int) -> Case:
    """The host's library rounds otherwise, so the reference runs on the machine."""
    draw = random.Random(f"math case/{seed}")
    text, helpers = kernels.math_program(seed)
    is_split = draw.random() < 0.4
    machine = f"--machine={draw.choice(['quad-dsp', 'quad-dsp', 'octo-tile'])}"
    flags = [machine, draw.choice(["-O2", "-O3"])]
    flags += ["-fno-math-errno"] * (draw.random() < 0.7)
    force = [FORCE] * draw.randint(0, 1)

    def check(source: Path) -> str:
        second = source.with_name("helpers.c")
        second.write_text(helpers * is_split)
        reference, _ = build(source, *flags, str(second), "-fno-dspc")
        expected = run("dspc-sim", machine, reference)
        program, remarks = build(source, *flags, str(second), *force)
        require_same_output(expected, run("dspc-sim", machine, program))
        return remarks

    return Case("math", text + helpers * (not is_split), check)


def machine_case(seed: int) -> Case:
    if random.Random(f"machine program/{seed}").random() < MATH_SHARE:
        return math_case(seed)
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


KINDS = {
    "host": host_case,
    "spellings": spelling_case,
    "idioms": idiom_case,
    "cross": cross_case,
    "csmith": csmith_case,
    "machines": machine_case,
}


def passes_at_work(case: Case, remarks: str) -> dict[str, bool]:
    return {name: bool(re.search(SIGNS[name], remarks)) for name in case.passes}
