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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))

from kernels import program
from mapping import FORCE, random_chip
from tasks import ENTRIES, random_task
from written_tasks import SAMPLES, Task, written_tasks

from compare import CheckError, run
from random_machine import random_machine

MACHINES = Path(__file__).resolve().parents[2] / "machines"
SHIPPED = sorted(path.stem for path in MACHINES.glob("*.yaml"))
LEVELS = ["-O2", "-O2", "-O3", f"-O3 {FORCE}", "-O2 -fno-dspc", "-Os", "-O1", "-O0"]
MODES = [[], ["--effort=0"], ["--no-contexts"]]

# The program, a machine's name or text, the flags and the entries.
Case = tuple[str, str, str, list[Task]]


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
    chosen = draw.choice([*SHIPPED, "quad-dsp", "octo-tile", *[machine] * 7])
    numbers = chosen if "\n" in chosen else (MACHINES / f"{chosen}.yaml").read_text()
    written = written_tasks(seed)
    text = random_task(seed, written)
    if "dma:" in numbers:
        text = text.replace("annotation with DMA:", "annotation:")
    flags = draw.choice(LEVELS)
    flags += f" -DHAS_ROM={'rom:' in numbers:d} -DHAS_DMA={'dma:' in numbers:d}"
    return text, chosen, flags, [*(Task(name, "", "") for name in ENTRIES), *written]


def region_case(seed: int) -> Case:
    draw = random.Random(seed)
    text = program(seed, 1)
    chip = random_chip(draw, draw.choice([1, 2, 3, 4, 8]))
    # printf has no bound. Without it, some loops' results are never used.
    text = text.replace(" printf(", draw.choice([" kept = (0, ", " (0, "]))
    text = f"// annotation: stable zero\nvolatile unsigned kept;\n{text}"
    # The compiler does not know the sizes, but the analyser has to.
    text = re.sub(r"(run_\w+\(void\) \{)", r"\1 zero = 0;", text)
    flags = f"-O3 {FORCE} --map-until={draw.choice(['dma', 'dma', 'partition'])}"
    (entry,) = set(re.findall(r"\brun_\w+", text))
    machine = draw.choice(["quad-dsp", "octo-tile", chip, chip])
    return text, machine, flags, [Task(entry, "", "")]


def measure(machine: str, elf: Path, task: Task) -> int:
    def cycles(*arguments: str) -> int:
        # Transfers change flags under the tasks on purpose.
        racing = ["--no-race-check"] if "HAS_DMA" in source else []
        options = [f"--measure={task.entry}", "--stats=-", *racing, "--", *arguments]
        stats = run("dspc-sim", machine, elf, *options)
        return int(json.loads(stats)["measure"]["max_cycles"])

    source = elf.with_suffix(".c").read_text()
    if not task.outer:
        return cycles("1") if task.run else cycles()
    first, second, third = (cycles(str(count)) for count in SAMPLES)
    step = min(second - first, third - second)
    return third + step * (task.outer - SAMPLES[-1])


def is_bounded(machine: str, elf: Path, task: Task) -> bool:
    notes = f"--annotations={elf.with_suffix('.txt')}"
    measured = measure(machine, elf, task)
    refusals = "has no bound|not known" + ("|is too low" if task.is_disproved else "")
    found = False
    for mode in MODES:
        entry = f"--entry={task.entry}"
        command = ["dspc-wcet", machine, str(elf), entry, notes, *mode]
        done = subprocess.run([*command, "--json=-"], capture_output=True, text=True)
        if done.returncode == 1 and re.search(refusals, done.stderr):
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
    notes = [
        f"{note}\n".replace("HERE", f"{source.name}:{number}")
        for number, line in enumerate(text.splitlines(), 1)
        for note in re.findall("// annotation: (.*)", line)
    ]
    stem.with_suffix(".txt").write_text("".join(notes))
    if "\n" in machine:
        stem.with_suffix(".yaml").write_text(machine)
        machine = str(stem.with_suffix(".yaml"))
    machine = f"--machine={machine}"
    run("dspc", machine, *flags.split(), "-w", source, "-o", elf)
    return {
        f"{stem.name}:{task.entry}": is_bounded(machine, elf, task) or task.is_disproved
        for task in entries
    }


def main() -> None:
    kinds = {"tasks": task_case, "regions": region_case}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--keep", type=Path, help="leave the files in this folder")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    failures: list[int] = []
    results: dict[str, bool] = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)

        def attempt(seed: int) -> None:
            try:
                results.update(check(kinds[options.kind](seed), folder / str(seed)))
            except CheckError as error:
                print(f"seed {seed}: {error}", flush=True)
                failures.append(seed)

        seeds = range(options.first, options.first + options.count)
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(attempt, seeds))
    failed = len(failures)
    without = [name for name, found in results.items() if not found]
    print(f"{len(results) - len(without)} bounded, {failed} failed")
    print("without a bound:", *without)
    # An analyser that bounds nothing is never wrong.
    sys.exit(failed != 0 or len(without) > len(results) // 3)


if __name__ == "__main__":
    main()
