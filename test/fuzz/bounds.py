"""Checks on random programs and machines that no call takes longer than the bound
of dspc-wcet, with and without unrolling and contexts.

`tasks` takes programs from tasks.py to shipped and random machines.
`regions` takes those of kernels.py to chips with several cores and DMA.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))

from kernels import program
from mapping import FORCE, random_chip
from tasks import ENTRIES, random_task

from compare import CheckError, run
from random_machine import random_machine

MACHINES = Path(__file__).resolve().parents[2] / "machines"
SHIPPED = sorted(path.stem for path in MACHINES.glob("*.yaml"))
LEVELS = ["-O2", "-O2", "-O3", f"-O3 {FORCE}", "-O2 -fno-dspc", "-Os", "-O1", "-O0"]
MODES = [[], ["--effort=0"], ["--no-contexts"]]

# The program, a machine's name or text, the flags and the entries.
Case = tuple[str, str, str, list[str]]


def task_case(seed: int) -> Case:
    draw = random.Random(seed)
    machine = random_machine(seed)
    if draw.random() < 0.5:
        machine = machine.replace("interlocks: false", "interlocks: true")
    if "cache" not in machine:
        for cache in draw.sample("id", draw.randrange(3)):
            ways, line = draw.choice([1, 2, 4, 8]), draw.choice([4, 16, 64])
            size = ways * line * draw.choice([1, 4, 32])
            machine += f"{cache}cache: {{size: {size}, ways: {ways}, line: {line}}}\n"
    chosen = draw.choice([*SHIPPED, *[machine] * 7])
    return random_task(seed), chosen, draw.choice(LEVELS), ENTRIES


def region_case(seed: int) -> Case:
    draw = random.Random(seed)
    text = program(seed, 1)
    chip = random_chip(draw, draw.choice([1, 2, 3, 4, 8]))
    # printf has no bound. Without it, some loops' results are never used.
    text = text.replace(" printf(", draw.choice([" kept = (0, ", " (0, "]))
    text = f"volatile unsigned kept;\n{text}"
    # The compiler does not know the sizes, but the analyser has to.
    text = re.sub(r"(run_\w+\(void\) \{)", r"\1 zero = 0;", text)
    flags = f"-O3 {FORCE} --map-until={draw.choice(['dma', 'dma', 'partition'])}"
    (entry,) = set(re.findall(r"\brun_\w+", text))
    return text, draw.choice(["quad-dsp", "octo-tile", chip, chip]), flags, [entry]


def is_bounded(machine: str, elf: Path, entry: str) -> bool:
    notes = f"--annotations={elf.with_suffix('.txt')}"
    stats = run("dspc-sim", machine, elf, f"--measure={entry}", "--stats=-")
    measured = json.loads(stats)["measure"]["max_cycles"]
    found = False
    for mode in MODES:
        command = ["dspc-wcet", machine, str(elf), f"--entry={entry}", notes, *mode]
        done = subprocess.run([*command, "--json=-"], capture_output=True, text=True)
        if done.returncode == 1 and re.search("has no bound|not known", done.stderr):
            continue
        bound = 0 if done.returncode else json.loads(done.stdout)["cycles"]
        if bound < measured:
            said = f"{' '.join(command)}: {bound} < {measured}"
            raise CheckError(f"{said}\n{done.stderr}")
        found = True
    return found


def check(case: Case, stem: Path) -> dict[str, bool]:
    """Says of each entry whether it has a bound."""
    text, machine, flags, entries = case
    source, elf = stem.with_suffix(".c"), stem.with_suffix(".elf")
    source.write_text(text)
    notes = re.findall(r"// annotation: (.*\n)", text)
    stem.with_suffix(".txt").write_text("".join(notes))
    if "\n" in machine:
        stem.with_suffix(".yaml").write_text(machine)
        machine = str(stem.with_suffix(".yaml"))
    machine = f"--machine={machine}"
    run("dspc", machine, *flags.split(), "-w", source, "-o", elf)
    return {f"{stem.name}:{name}": is_bounded(machine, elf, name) for name in entries}


def main() -> None:
    kinds = {"tasks": task_case, "regions": region_case}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--keep", type=Path, help="leave the files in this folder")
    options = parser.parse_args()
    failed = 0
    results: dict[str, bool] = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.first, options.first + options.count):
            try:
                results |= check(kinds[options.kind](seed), folder / str(seed))
            except CheckError as error:
                print(f"seed {seed}: {error}", flush=True)
                failed += 1
    without = [name for name, found in results.items() if not found]
    print(f"{len(results) - len(without)} bounded, {failed} failed")
    print("without a bound:", *without)
    # An analyser that bounds nothing is never wrong.
    sys.exit(failed != 0 or len(without) > len(results) // 3)


if __name__ == "__main__":
    main()
