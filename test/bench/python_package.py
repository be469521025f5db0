#!/usr/bin/env python3
"""Measures the Python package: import, compile, call, and memory over many compiles.

Run it with an interpreter that has dspc, such as build/python-venv/bin/python.
"""

import argparse
import os
import subprocess
import sys
import timeit
from pathlib import Path
from statistics import median

import numpy as np

import dspc

KERNEL = """
void smooth_and_mix(int n, float out[n][n], float tmp[n][n], const float a[n][n],
                    const float b[n][n]) {
  for (int i = 0; i < n; i++) {
    tmp[i][0] = a[i][0];
    tmp[i][n - 1] = a[i][n - 1];
    for (int j = 1; j < n - 1; j++) {
      float sides = a[i][j - 1] + a[i][j + 1];
      tmp[i][j] = 0.5f * a[i][j] + 0.25f * sides;
    }
  }
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += tmp[i][k] * b[k][j];
      out[i][j] = sum;
    }
  }
}
"""


def in_fresh_process(setup: str, statement: str, runs: int) -> str:
    script = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number=1))"
    seconds = [
        float(subprocess.check_output([sys.executable, "-c", script]))
        for _ in range(runs)
    ]
    return f"median {median(seconds):.3f} s, most {max(seconds):.3f} s"


def call_overhead() -> str:
    """With a size of 0 the kernel returns at once, after all checks of its arrays."""
    arrays = [np.zeros((1, 0), np.float32) for _ in range(4)]
    names = {"kernel": dspc.compile(KERNEL).smooth_and_mix, "arrays": arrays}
    calls = 100_000
    seconds = timeit.repeat("kernel(0, *arrays)", globals=names, number=calls, repeat=7)
    return f"median {1e6 * median(seconds) / calls:.2f} microseconds"


def resources() -> str:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    mappings = len(Path("/proc/self/maps").read_text().splitlines())
    return (
        f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.2f} MiB resident, "
        f"{mappings} mappings, {len(os.listdir('/proc/self/fd'))} open files"
    )


def compile_many(count: int) -> None:
    x = np.zeros(8, np.int32)
    for number in range(1, count + 1):
        source = f"void f(int n, int x[n]) {{ while (n--) x[n] = n + {number}; }}"
        dspc.compile(source).f(len(x), x)
        if x[0] != number:
            sys.exit(f"compile {number} has given another one's code")
        if number % max(count // 5, 1) == 0 or number == 10:
            print(f"after {number} compiles: {resources()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="fresh processes to time")
    parser.add_argument("--compiles", type=int, default=1000)
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be positive")
    print("import dspc:", in_fresh_process("", "import dspc", options.runs))
    first = f"dspc.compile({KERNEL!r}).smooth_and_mix"
    print("first compile:", in_fresh_process("import dspc, numpy", first, options.runs))
    print("call with four arrays:", call_overhead())
    compile_many(options.compiles)


if __name__ == "__main__":
    main()
