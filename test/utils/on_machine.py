"""Builds C programs for machines, and checks that dspc-hazards finds nothing, that
they print the host's output under dspc-sim and under QEMU, and that the loop bounds
that dspc has proved hold."""

import argparse
import random
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from compare import CLANG, DSPC, CheckError, require_same_output, run
from random_machine import random_machine

EXPOSED = "exposed-rv32,exposed-rv32e,exposed-rv64"
# For QEMU; the console goes to stdout.
BOARD = (
    "-M virt -m 512M -bios none -nic none -display none -chardev stdio,id=console"
    " -semihosting-config enable=on,target=native,chardev=console -kernel"
)


def qemu(program: Path) -> list[str | Path]:
    xlen = 32 * program.read_bytes()[4]
    return [f"qemu-system-riscv{xlen}", *BOARD.split(), program]


def host_output(source: Path, folder: Path) -> bytes:
    executable = folder / "host"
    run(CLANG, "-O2", "-ffp-contract=off", "-w", source, "-lm", "-o", executable)
    return run(executable)


def check(source: Path, machine: str, flags: str, expected: bytes, elf: Path) -> None:
    # The bounds that dspc proves must hold; those of pragmas may be wrong.
    checks = [] if "loopbound" in source.read_text() else ["--check-flow-facts"]
    chosen = f"--machine={machine}"
    run(DSPC, chosen, "-ffp-contract=off", *shlex.split(flags), source, "-o", elf)
    run("dspc-hazards", chosen, elf)
    for name, command in (
        ("dspc-sim", ["dspc-sim", chosen, *checks, elf]),
        ("QEMU", qemu(elf)),
    ):
        try:
            require_same_output(expected, run(*command))
        except CheckError as error:
            raise CheckError(f"under {name}, {error}") from None


def cases(options: argparse.Namespace, folder: Path) -> Iterator[tuple[Path, str]]:
    if not options.random:
        for source in options.sources:
            yield from ((source, name) for name in options.machines.split(","))
    for seed in range(options.first_seed, options.first_seed + options.random):
        machine = folder / f"random-{seed}.yaml"
        machine.write_text(random_machine(seed))
        count = min(options.sample, len(options.sources))
        for source in random.Random(seed).sample(sorted(options.sources), count):
            yield source, str(machine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="FILE.c")
    add("--machines", default=EXPOSED, metavar="M,...", help=f"default: {EXPOSED}")
    add("--random", type=int, default=0, metavar="N", help="N random machines instead")
    add("--first-seed", type=int, default=0, metavar="SEED")
    add("--sample", type=int, default=1, metavar="N", help="programs on each of those")
    add("--flags", action="append", help="one build's flags; may be repeated")
    add("--keep", type=Path, metavar="FOLDER", help="leave the programs there")
    options = parser.parse_args()

    passed = failed = 0
    expected: dict[Path, bytes] = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for source, machine in cases(options, folder):
            for number, flags in enumerate(options.flags or ["-O3"]):
                elf = folder / f"{source.stem}.{Path(machine).stem}.{number}.elf"
                try:
                    if source not in expected:
                        expected[source] = host_output(source, folder)
                    check(source, machine, flags, expected[source], elf)
                    passed += 1
                except CheckError as error:
                    print(f"{source} on {Path(machine).stem}, {flags}: {error}")
                    sys.stdout.flush()
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    sys.exit(failed != 0)


if __name__ == "__main__":
    main()
