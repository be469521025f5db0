#!/usr/bin/env python3
"""Compares dspc's build of a plain matrix product with OpenBLAS, on x86.

Needs Debian's libopenblas-dev. For each instruction set, OpenBLAS is timed with
every kernel that it has for it, and the best counts.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from runner.compilers import default_dspc

SOURCE = Path(__file__).parent / "Inputs/matrix-product.c"
# No name leaves the choice to OpenBLAS.
KERNELS = {"native": ["", "Zen", "Haswell"], "x86-64-v3": ["Zen", "Haswell"]}
if "avx512f" in Path("/proc/cpuinfo").read_text():
    KERNELS["native"].append("SkylakeX")


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    checksum: str
    kernel: str


def measure(program: Path, order: int, threads: int, kernel: str = "") -> Timing:
    settings = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    if kernel:
        settings["OPENBLAS_CORETYPE"] = kernel
    checksum, seconds, *name = subprocess.check_output(
        [program, str(order)], env=os.environ | settings, text=True
    ).split()
    return Timing(float(seconds), checksum, "".join(name))


def compare(folder: Path, arch: str, element: str, options: argparse.Namespace) -> None:
    def build(name: str, *flags: str) -> Path:
        common = ["-O3", f"-march={arch}", f"-DT={element}", "-o", str(folder / name)]
        subprocess.check_call([options.dspc, SOURCE, *common, *flags])
        return folder / name

    blas = build("blas", "-DBLAS", "-lopenblas")
    ours = {1: build("serial"), options.threads: build("threads", "-fparallelize")}
    for order in options.orders:
        own: dict[int, list[Timing]] = {threads: [] for threads in ours}
        peer: dict[int, list[Timing]] = {threads: [] for threads in ours}
        for _, threads in itertools.product(range(options.runs), ours):
            own[threads].append(measure(ours[threads], order, threads))
            kernels = KERNELS[arch] if threads == 1 else [min(peer[1]).kernel]
            peer[threads] += [measure(blas, order, threads, each) for each in kernels]
        timings = itertools.chain(*own.values(), *peer.values())
        if len({timing.checksum for timing in timings}) != 1:
            sys.exit(f"the products differ for {arch}, {element}, n = {order}")
        (one, many), (blas_one, blas_many) = (
            [2e-9 * order**3 / min(runs).seconds for runs in side.values()]
            for side in (own, peer)
        )
        print(
            f"| {arch} | {element} | {order} | {one:.1f} "
            f"| {blas_one:.1f}, {min(peer[1]).kernel} | {one / blas_one:.0%} "
            f"| {many / one:.2f}x | {blas_many / blas_one:.2f}x |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dspc", default=default_dspc(), metavar="PATH")
    parser.add_argument("--orders", type=int, nargs="+", default=[500, 1000, 2000])
    parser.add_argument("--threads", type=int, default=2, help="for the scaling")
    parser.add_argument("--runs", type=int, default=3, help="best of this many")
    options = parser.parse_args()
    if options.threads < 2:
        parser.error("--threads must be 2 or more")
    print("| -march | Type | n | dspc, GFLOP/s | OpenBLAS | Share ", end="")
    print("| Scaling, dspc | Scaling, OpenBLAS |\n" + "|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for arch, element in itertools.product(KERNELS, ["double", "float"]):
            compare(Path(folder), arch, element, options)


if __name__ == "__main__":
    main()
