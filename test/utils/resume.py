"""Checks that each stage of `dspc --emit` goes on in dspc-opt to the compile's code.

usage: resume.py FILE... -- FLAG...
"""

import re
import sys
import tempfile
from pathlib import Path

from compare import run

STAGES = ["mapped", "imported", "specialized", "affine", "scheduled", "lowered"]
FUNCTION = re.compile(
    r"^  llvm\.func [^@\n]*@([\w.]+\.fast[\w.]*)(\(.*?^  \})", re.M | re.S
)


def output(*command: object) -> str:
    return run(*map(str, command)).decode()


def optimized(path: Path, stages: list[str]) -> dict[str, str]:
    """By name, the optimized functions that `stages` make of the file."""
    passes = [f"--dspc-to-{stage}" for stage in stages]
    text = output("dspc-opt", path, *passes, "--mlir-print-local-scope")
    return {name: renumber(body) for name, body in FUNCTION.findall(text)}


def renumber(body: str) -> str:
    """Each module counts its alias scopes from its own start."""
    seen: dict[str, int] = {}
    return re.sub(
        r"distinct\[\d+\]",
        lambda found: str(seen.setdefault(found[0], len(seen))),
        body,
    )


def check(source: str, flags: list[str], folder: Path) -> int:
    """Returns the number of optimized functions."""
    for stage in STAGES:
        output("dspc", *flags, f"--emit={stage}", source, "-o", folder / stage)
    expected = optimized(folder / "lowered", [])
    for done, stage in enumerate(STAGES[:-1], 1):
        if optimized(folder / stage, STAGES[done:]) != expected:
            sys.exit(f"{source}: '{stage}' resumes to other code")
    if optimized(folder / "mapped", ["lowered"]) != expected:
        sys.exit(f"{source}: 'mapped' is lowered to other code")

    links = any(flag.startswith("--machine") for flag in flags)
    built = folder / "built"
    output("dspc", *flags, *(["-lm"] if links else ["-c"]), source, "-o", built)
    names = set(re.findall(r"\S+\.fast\S*", output("llvm-nm-22", built)))
    if not names <= expected.keys():
        sys.exit(f"{source}: the compile also has {sorted(names - expected.keys())}")
    if names != expected.keys():
        print(f"{source}: LLVM drops {sorted(expected.keys() - names)}")
    return len(expected)


def main() -> None:
    split = sys.argv.index("--")
    sources, flags = sys.argv[1:split], sys.argv[split + 1 :]
    with tempfile.TemporaryDirectory() as folder:
        total = sum(check(source, flags, Path(folder)) for source in sources)
    print(f"{len(sources)} programs resume to their {total} optimized functions")


if __name__ == "__main__":
    main()
