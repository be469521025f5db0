"""usage: run_ahead.py LINK-COMMAND...

Runs random traffic on random machines, in each way that chip_cycles.py knows.
What a core loads decides its branches, so a wrong order shows in the cycles.
"""

import random
import subprocess
import sys
from pathlib import Path

from chip_cycles import simulate_each_way

MACHINE = """\
isa: rv32ima
abi: ilp32
cores: 3
pipeline:
  latency: {{load: 2, mul: 9}}
  taken-branch-penalty: {penalty}
external: {{base: 0x80000000, size: 1M, wait: {wait}}}
local: {{base: 0x90000000, stride: 1M, banks: 2, bank-size: 4K, remote-wait: {remote}}}
dma: {{setup: {setup}, bytes-per-cycle: {rate}, channels: 2}}
"""


def instructions(rng: random.Random) -> str:
    """s4 points to the core's own banks."""
    base = rng.choice(["s0", "s1", "s2", "s3"] + ["s4"] * 12)
    place = f"{4 * rng.randrange(4)}({base})"
    target, source = rng.sample(["s0", "s1", "s2", "s3", "s4"], 2)
    choices = {
        f"lw t2, {place}; add a2, a2, t2": 8,
        f"addi a2, a2, 1; sw a2, {place}": 8,
        f"mul a3, a2, a2; sw a3, {place}": 2,
        "andi t2, a2, 1; beqz t2, 1f; nop; 1:": 4,
        f"amoadd.w a2, a2, ({base})": 1,
        f"copy {target}, {source}, {rng.randrange(100)}": 1,
        "lw t2, DONE(zero); add a2, a2, t2": 1,
        "wake 1": 0.2,
    }
    return rng.choices(list(choices), list(choices.values()))[0]


def program(rng: random.Random) -> str:
    lines = ['.include "chip.inc"', "case _start, core1, core2"]
    for core in range(3):
        lines += [f"core{core}:", f"li s4, {0x90000000 + core * 0x100000}"]
        # Core 0 is likely to outlast core 2, and to run alone in between.
        lines += [f"li s5, {(40, 1, 20)[core]}", "2:"]
        lines += [instructions(rng) for _ in range(40)]
        lines += ["addi s5, s5, -1", "bgtz s5, 2b"]
        lines += ["wfi; j 2b" if core == 1 else "j park" if core else "finish"]
    return "\n".join(lines) + "\n"


for seed in range(24):
    print("seed", seed, flush=True)
    rng = random.Random(seed)
    Path("m.yaml").write_text(
        MACHINE.format(
            penalty=rng.choice([0, 2]),
            wait=rng.choice([0, 1, 10]),
            remote=rng.choice([0, 1, 5, 20]),
            setup=rng.choice([0, 3, 30]),
            rate=rng.choice([2.67, 8, 267]),
        )
    )
    Path("p.s").write_text(program(rng))
    subprocess.run([*sys.argv[1:], "p.s", "-o", "p.elf"], check=True)
    simulate_each_way(["--machine=m.yaml", "--no-race-check", "p.elf"])
