"""Checks on random programs and machines that no call of `task` takes longer than
the bound of dspc-wcet, with and without unrolling and contexts."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tasks import random_task

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "utils"))

from compare import CheckError, run
from random_machine import random_machine

SHIPPED = sorted(path.stem for path in Path(__file__).parents[2].glob("machines/*.yaml"))
LEVELS = ["-O2", "-O2", "-O3", "-O3 -fdspc-force", "-O2 -fno-dspc", "-Os", "-O1", "-O0"]
MODES = [[], ["--effort=0"], ["--no-contexts"]]


def check(seed: int, folder: Path) -> int:
    """Returns in how many of the modes there is a bound."""
    choose = random.Random(seed).choice
    source, elf, stats, described = (folder / f"{seed}.{end}" for end in ("c", "elf", "json", "yaml"))
    source.write_text(random_task(seed))
    described.write_text(random_machine(seed))
    machine = f"--machine={choose([*SHIPPED, *[described] * 4])}"
    flags = choose(LEVELS)
    run("dspc", machine, *flags.split(), "-w", source, "-o", elf)
    run("dspc-sim", machine, elf, "--measure=task", f"--stats={stats}")
    measured = json.loads(stats.read_text())["measure"]["max_cycles"]
    bounded = 0
    for mode in MODES:
        command = ["dspc-wcet", machine, str(elf), "--entry=task", "--json=-", *mode]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 1 and "has no bound" in done.stderr:
            continue
        bound = 0 if done.returncode else json.loads(done.stdout)["cycles"]
        if bound < measured:
            said = f"{flags}: {' '.join(command)}: {bound} < {measured}\n{done.stderr}"
            raise CheckError(said)
        bounded += 1
    return bounded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0, metavar="SEED")
    parser.add_argument("--seeds", type=int, default=20, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave files there")
    options = parser.parse_args()
    failed, without = 0, []
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            try:
                if check(seed, folder) < len(MODES):
                    without.append(seed)
            except CheckError as error:
                print(f"seed {seed}: {error}", flush=True)
                failed += 1
    print(f"{options.seeds - failed - len(without)} bounded, {failed} failed")
    print("without a bound:", *without)
    # An analyser that bounds nothing is never wrong.
    sys.exit(failed != 0 or len(without) > options.seeds // 5)


if __name__ == "__main__":
    main()
