#!/usr/bin/env python3
"""Times random kernels in random spellings, each beside its plain form.

A spelling's share is the plain form's time over its own, and at most 1. This
fails if their geometric mean is below 0.7.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from runner.compilers import default_dspc

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fuzz"))

from respell import Spelling, draw_spelling, program

FLAGS = ["-O3", "-march=native", "-ffp-contract=off", "-w"]
LEAST_MEAN = 0.7


def seconds_of(text: str, dspc: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "program")
        command: list[str | Path] = [dspc, *FLAGS, "-xc", "-", "-o", built]
        subprocess.run(command, input=text, text=True, check=True)
        done = subprocess.run([built, "time"], capture_output=True, check=True)
    return float(done.stderr.split()[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dspc", default=default_dspc())
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=50)
    options = parser.parse_args()
    shares = []
    for seed in range(options.seed, options.seed + options.count):
        how = draw_spelling(seed)
        plain, spelled = (
            seconds_of(program(seed, each), options.dspc) for each in (Spelling(), how)
        )
        shares.append(min(plain / spelled, 1))
        print(f"{shares[-1]:5.2f}  seed {seed}: {how}", flush=True)
    mean = statistics.geometric_mean(shares)
    print(f"geometric mean {mean:.2f}")
    sys.exit(0 if mean >= LEAST_MEAN else 1)


if __name__ == "__main__":
    main()
