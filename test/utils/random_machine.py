"""usage: random_machine.py SEED

Prints a machine file without interlocks whose memories QEMU's `virt` board has.
"""

import random
import sys

ISAS = (
    ("rv32i", "ilp32"),
    ("rv32e", "ilp32e"),
    ("rv64gc", "lp64d"),
    ("rv32imac", "ilp32"),
    ("rv32imafc", "ilp32f"),
    ("rv64im", "lp64"),
    ("rv32emc", "ilp32e"),
    ("rv32imfd", "ilp32d"),
    ("rv64imafd", "lp64d"),
    ("rv32im_zicsr", "ilp32"),
    ("rv32imf", "ilp32f"),
    ("rv64imac", "lp64"),
    ("rv32em", "ilp32e"),
    ("rv32gc", "ilp32d"),
    ("rv32ic", "ilp32"),
    ("rv64i", "lp64"),
    ("rv32imfd", "ilp32"),
)
LONGEST = {"alu": 4, "load": 8, "mul": 12, "div": 40, "fp": 12, "fp-div": 40}


def random_machine(seed: int) -> str:
    """Consecutive seeds go through every instruction set."""
    draw = random.Random(seed)
    isa, abi = ISAS[seed % len(ISAS)]
    latencies = {name: draw.randint(1, most) for name, most in LONGEST.items()}
    if draw.random() < 0.5:
        latencies["alu"] = 1
    if draw.random() < 0.2:
        latencies[draw.choice(["load", "mul", "fp"])] = draw.randint(20, 40)
    listed = ", ".join(f"{name}: {cycles}" for name, cycles in latencies.items())
    lines = [
        f"isa: {isa}",
        f"abi: {abi}",
        "pipeline:",
        "  interlocks: false",
        f"  latency: {{{listed}}}",
        f"  branch-operand-delay: {draw.choice([0, 0, 1, 2, 3])}",
        f"  branch-delay-slots: {draw.randint(0, 3)}",
        f"  taken-branch-penalty: {draw.randint(0, 3)}",
    ]
    has_rom = draw.random() < 0.4
    if has_rom:
        lines.append("rom: {base: 0x80000000, size: 1M}")
    base = "0x84000000" if has_rom else "0x80000000"
    size = draw.choice(["512K" if has_rom else "1M", "4M", "128M"])
    wait = draw.randint(0, 4)
    lines.append(f"external: {{base: {base}, size: {size}, wait: {wait}}}")
    if draw.random() < 0.3:
        lines.append("stack-size: 64K")
    if draw.random() < 0.2:
        lines += [f"{c}cache: {{size: 1K, ways: 2, line: 16}}" for c in "id"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    print(random_machine(int(sys.argv[1])), end="")
