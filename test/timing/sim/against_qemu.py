"""Run random instruction sequences under dspc-sim and QEMU, and compare the logs."""

import argparse
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from sequences import LOG_NAME, Sequence

# For each extension under test, the machine's.
ISAS = {"i": "i", "e": "e", "m": "im", "a": "ia", "f": "if", "d": "ifd", "c": "ifdc"}


def log_of(command: str, folder: Path) -> list[int]:
    subprocess.run(
        command.split(), cwd=folder, check=True, stdin=subprocess.DEVNULL, timeout=60
    )
    log = folder / LOG_NAME
    words = [word for (word,) in struct.iter_unpack("<Q", log.read_bytes())]
    log.unlink()
    return words


def compare(seed: int, xlen: int, focus: str, cases: int, folder: Path) -> int:
    """Return how many results agree; exit at the first that does not."""
    isa = f"rv{xlen}{ISAS[focus]}"
    abi = ("ilp32" if xlen == 32 else "lp64") + "e" * (focus == "e")
    sequence = Sequence(seed, xlen, ISAS[focus])
    (folder / "p.s").write_text(sequence.generate(focus, cases))
    (folder / "m.yaml").write_text(
        f"isa: {isa}\nabi: {abi}\nexternal: {{base: 0x80000000, size: 64M}}\n"
    )
    build = (
        f"clang-22 --target=riscv{xlen}-unknown-elf -march={isa} -mabi={abi}"
        " -mno-relax -nostdlib -fuse-ld=lld -Wl,-N,-Ttext=0x80000000 p.s -o p.elf"
    )
    subprocess.run(build.split(), cwd=folder, check=True)
    expected = log_of(
        f"qemu-system-riscv{xlen} -M virt -bios none -nic none -nographic"
        " -semihosting-config enable=on,target=native -kernel p.elf",
        folder,
    )
    actual = log_of("dspc-sim --machine=m.yaml p.elf", folder)
    for index, (want, got) in enumerate(zip(expected, actual, strict=True)):
        if want == got:
            continue
        where = "in memory at the end"
        if index < len(sequence.entries):
            lines = (sequence.lines[line] for line in sequence.entries[index])
            where = "\n  ".join(["after", *lines])
        sys.exit(f"{isa}, seed {seed}: QEMU has {want:#x}, dspc-sim {got:#x} {where}")
    return len(sequence.entries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--cases", type=int, default=2000, help="in each program")
    parser.add_argument("--extensions", default="".join(ISAS), help="letters")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    with tempfile.TemporaryDirectory() as folder:
        for focus in args.extensions:
            for xlen in (32, 64):
                results = sum(
                    compare(seed, xlen, focus, args.cases, Path(folder))
                    for seed in seeds
                )
                print(f"RV{xlen} {focus.upper()}: {results} results agree", flush=True)


if __name__ == "__main__":
    main()
