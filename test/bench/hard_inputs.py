#!/usr/bin/env python3
"""Compiles C that is hard on an optimizer, at one size and at ten times that, and
prints dspc's time and peak memory beside those of -fno-dspc."""

import argparse
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from runner.compilers import default_dspc
from runner.process import ProcessError, execute


def product(body: str) -> str:
    return (
        "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
        f" for (int k = 0; k < n; k++) {{ {body} }}\n"
    )


def function(body: str, name: str = "f", more: str = "") -> str:
    return f"void {name}(int n, float *a, float *b, float *c{more}) {{\n{body}}}\n"


def deep_nests(count: int) -> str:
    loops = "".join(f"for (int i{d} = 0; i{d} < n; i{d}++) " for d in range(12))
    row, column = (" + ".join(f"i{d}" for d in range(s, 12, 2)) for s in (0, 1))
    body = f"{loops} a[({row}) * n + {column}] += b[{row}] * c[{column}];\n"
    return "".join(function(body, f"f{number}") for number in range(count))


def statements(count: int) -> str:
    body = "".join(
        f"a[i * n + j + {s}] += b[i * n + k + {s % 7}] * c[k * n + j];\n"
        for s in range(count)
    )
    return function(product(body))


def loops(count: int) -> str:
    body = "a[i * n + j] += b[i * n + k] * c[k * n + j + {}];"
    return function("".join(product(body.format(s)) for s in range(count // 3)))


def arrays(count: int) -> str:
    body = "".join(
        f"p{s}[i * n + j] += p{(s + 1) % count}[i * n + k] * c[k * n + j];\n"
        for s in range(count)
    )
    return function(product(body), more="".join(f", float *p{s}" for s in range(count)))


def calls(count: int) -> str:
    def link(name: str, body: str) -> str:
        return f"static void {name}(int n, int step, float *a) {{ {body} }}\n"

    text = link("f0", "for (int i = 0; i < n; i++) a[i * step] += 1;")
    for s in range(1, count):
        text += link(f"f{s}", f"a[{s}] *= 2; f{s - 1}(n, step, a);")
    call = f"f{count - 1}(n, 2, a + j); f{count - 1}(n, 3, b + j);"
    return text + function(f"for (int j = 0; j < n; j++) {{ {call} }}\n")


INPUTS: dict[str, tuple[Callable[[int], str], int]] = {
    "nests 12 deep": (deep_nests, 10),
    "statements in a loop": (statements, 500),
    "loops in a function": (loops, 2000),
    "arrays that may overlap": (arrays, 50),
    "calls in a chain": (calls, 1000),
}


def measure(command: list[str], text: str, folder: Path, timeout: float) -> str:
    (folder / "input.c").write_text(text)
    try:
        done = execute([*command, "-c", "input.c"], folder, folder, timeout)
    except ProcessError as error:
        return str(error).partition("\n")[0]
    return f"{done.wall_seconds:.2f} s, {done.peak_kib // 1024} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dspc", default=default_dspc(), metavar="PATH")
    parser.add_argument("--flags", default="-O3 -march=native")
    parser.add_argument("--timeout", type=float, default=600, metavar="SECONDS")
    options = parser.parse_args()
    command = [options.dspc, *shlex.split(options.flags)]
    print("| Input | Count | dspc | `-fno-dspc` |\n|---|--:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (generate, most) in INPUTS.items():
            for count in (most // 10, most):
                cells = [
                    measure(each, generate(count), Path(folder), options.timeout)
                    for each in (command, [*command, "-fno-dspc"])
                ]
                print(f"| {name} | {count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
