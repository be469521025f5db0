"""Checks that mapped programs print the host's output, with no race.

`random` takes programs from kernels.py to random chips with random flags.
`matrix` takes the given programs to each number of cores, plain and forced.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))

from kernels import program

from compare import DSPC, CheckError, require_same_output, run
from on_machine import BOARD, host_output

ISAS = (
    [("rv32imf", "ilp32f")] * 3 + [("rv64imafd", "lp64d")] * 2 + [("rv32im", "ilp32")]
)
FORCE = "-fdspc-force"
QEMU = "--board=qemu-virt"

Build = tuple[str, list[str]]
Cases = Iterator[tuple[Path, list[Build]]]


def random_chip(draw: random.Random, cores: int) -> str:
    isa, abi = draw.choice(ISAS)
    lines = [
        f"isa: {isa}",
        f"abi: {abi}",
        f"cores: {cores}",
        f"external: {{base: 0x80000000, size: 128M, wait: {draw.randint(0, 20)}}}",
    ]
    if draw.random() < 0.9:
        banks, size = draw.choice(
            [(1, "8K"), (4, "2K"), (2, "4K"), (1, "64K"), (3, "16K"), (4, "128K")]
        )
        lines.append(
            f"local: {{base: 0x90000000, stride: 1M, banks: {banks}, "
            f"bank-size: {size}, remote-wait: {draw.randint(1, 9)}}}"
        )
        if draw.random() < 0.8:
            lines.append(
                f"dma: {{setup: {draw.randint(0, 60)}, channels: {draw.randint(1, 4)}, "
                f"bytes-per-cycle: {draw.choice([0.5, 2.67, 16])}}}"
            )
    return "\n".join(lines) + "\n"


def random_cases(options: argparse.Namespace, folder: Path) -> Cases:
    for seed in range(options.first, options.first + options.count):
        draw = random.Random(seed)
        source = folder / f"{seed}.c"
        source.write_text(program(seed, draw.randint(3, 8)))
        cores = draw.choice([1, 2, 3, 4, 4, 8])
        machine = "quad-dsp" if cores <= 4 and draw.random() < 0.5 else "octo-tile"
        if draw.random() < 0.6:
            machine = str(folder / f"{seed}.yaml")
            Path(machine).write_text(random_chip(draw, draw.choice([cores, 8])))
        step = draw.choice(["dma"] * 14 + ["partition"] * 5 + ["recovery"])
        flags = [f"--cores={cores}", f"--map-until={step}"]
        yield source, [(machine, flags + [FORCE] * (draw.random() < 0.7))]


def matrix_cases(options: argparse.Namespace, _: Path) -> Cases:
    builds = [
        ("quad-dsp" if int(cores) <= 4 else "octo-tile", [f"--cores={cores}", *force])
        for cores in options.cores.split(",")
        for force in ([], [FORCE])
    ]
    if options.qemu:
        builds += [("quad-dsp", [QEMU]), ("quad-dsp", [QEMU, FORCE])]
    return ((source, builds) for source in options.sources)


def output_of(source: Path, build: Build, elf: Path) -> bytes:
    machine, flags = f"--machine={build[0]}", build[1]
    run(DSPC, "-O3", "-ffp-contract=off", "-w", machine, *flags, source, "-o", elf)
    if QEMU in flags:
        return run("qemu-system-riscv32", "-smp", "4", *BOARD.split(), elf)
    return run("dspc-sim", machine, elf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="leave the files in this folder")
    modes = parser.add_subparsers(required=True)
    mode = modes.add_parser("random")
    mode.add_argument("first", type=int, help="the first seed")
    mode.add_argument("count", type=int)
    mode.set_defaults(cases=random_cases)
    mode = modes.add_parser("matrix")
    mode.add_argument("sources", nargs="+", type=Path, metavar="FILE.c")
    mode.add_argument("--cores", default="1,2,3,4,8", metavar="N,...")
    mode.add_argument("--qemu", action="store_true", help="on four harts too")
    mode.set_defaults(cases=matrix_cases)
    options = parser.parse_args()

    passed = failed = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for source, builds in options.cases(options, folder):
            expected = host_output(source, folder)
            for build in builds:
                try:
                    actual = output_of(source, build, folder / "program.elf")
                    require_same_output(expected, actual)
                    passed += 1
                except CheckError as error:
                    print(f"{source} --machine={build[0]}", *build[1], flush=True)
                    print(error, flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    sys.exit(failed != 0)


if __name__ == "__main__":
    main()
