"""Pads a program that needs no library, then deletes one NOP at a time.
dspc-hazards has to catch each, so this also shows that none is superfluous."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import CLANG, DSPC, run
from random_machine import random_machine

SHIPPED = Path(__file__).resolve().parents[2] / "machines"


def is_caught(lines: list[str], machine: Path, folder: Path) -> bool:
    keys = dict(re.findall(r"^(isa|abi): (\w+)", machine.read_text(), re.MULTILINE))
    text, elf = folder / "variant.s", folder / "variant.elf"
    text.write_text("".join(lines))
    run(
        CLANG,
        f"--target=riscv{keys['isa'][2:4]}",
        f"-march={keys['isa']}",
        f"-mabi={keys['abi']}",
        "-nostdlib",
        "-fuse-ld=lld",
        "-Wl,--emit-relocs,--no-relax",
        text,
        "-o",
        elf,
    )
    command = ["dspc-hazards", f"--machine={machine}", str(elf)]
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        sys.exit(f"dspc-hazards ended with status {status}")
    return status == 1


def check(source: Path, machine: Path, folder: Path) -> None:
    chosen, plain = f"--machine={machine}", folder / "plain.s"
    run(DSPC, chosen, "-O2", "-fno-sched-delay", "-S", source, "-o", plain)
    padded = run("dspc-opt", chosen, "--dspc-pad", "--dspc-whole-program", plain)
    lines = padded.decode().splitlines(keepends=True)
    if is_caught(lines, machine, folder):
        sys.exit(f"{machine.stem}: the padded program has a hazard")
    # Of several in a row, it does not matter which one goes.
    runs = [
        number
        for number, line in enumerate(lines)
        if line.startswith("\tnop") and line != lines[number - 1]
    ]
    for number in runs:
        if not is_caught(lines[:number] + lines[number + 1 :], machine, folder):
            shown = "".join(lines[max(number - 8, 0) : number + 8])
            sys.exit(f"{machine.stem}: the NOP amid these lines can go:\n{shown}")
    print(f"{machine.stem}: {len(runs)} deletions caught")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("machines", nargs="*", help="the names of shipped ones")
    parser.add_argument("--random", type=int, default=0, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        machines = [SHIPPED / f"{machine}.yaml" for machine in options.machines]
        for seed in range(options.random):
            machines.append(Path(name, f"random-{seed}.yaml"))
            machines[-1].write_text(random_machine(seed))
        for machine in machines:
            check(options.source, machine, Path(name))


if __name__ == "__main__":
    main()
