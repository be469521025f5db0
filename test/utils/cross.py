"""Builds C programs for another host with clang and with dspc, runs both under
qemu-user, and checks that they print the same. dspc's own flags go to dspc alone."""

import argparse
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from compare import CLANG, DSPC, CheckError, clang_flags, finish, require_same_output


@dataclass(frozen=True)
class Target:
    # What selects the target and its vectors.
    flags: tuple[str, ...]
    emulator: tuple[str, ...]


TARGETS = {
    "aarch64": Target(("--target=aarch64-linux-gnu",), ("qemu-aarch64",)),
    "armv7": Target(("--target=armv7a-linux-gnueabihf", "-mfpu=neon"), ("qemu-arm",)),
    "riscv64": Target(
        ("--target=riscv64-linux-gnu", "-march=rv64gcv"),
        ("qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0"),
    ),
}
# Whether clang fuses a sum on these hosts depends on whether it vectorizes it.
NO_CONTRACTION = "-ffp-contract=off"
DEFAULT_FLAGS = f"-O3 {NO_CONTRACTION}"
# A static program needs none of the target's files when it runs.
LINK_FLAGS = ("-static", "-fuse-ld=lld")


def output_of(target: Target, compiler: str, code: Path) -> bytes:
    program = code.with_suffix("")
    finish(compiler, *target.flags, *LINK_FLAGS, code, "-lm", "-o", program)
    return finish(*target.emulator, program).stdout


def check(
    target: Target, source: Path, flags: list[str], folder: Path
) -> tuple[bool, str]:
    """Returns whether the objects differ, so that they were run, and what dspc said."""
    theirs, ours = folder / "by-clang.o", folder / "by-dspc.o"
    common = [*target.flags, "-w", "-c", str(source)]
    finish(CLANG, *common, *clang_flags(flags), "-o", theirs)
    said = finish(DSPC, *common, *flags, "-o", ours).stderr.decode(errors="replace")
    differ = ours.read_bytes() != theirs.read_bytes()
    if differ:
        expected = output_of(target, CLANG, theirs)
        require_same_output(expected, output_of(target, DSPC, ours))
    return differ, said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("target", choices=TARGETS)
    add("sources", nargs="+", type=Path, metavar="FILE.c")
    add(
        "--flags",
        action="append",
        help=f"one build's flags; may be repeated (default: {DEFAULT_FLAGS})",
    )
    options = parser.parse_args()

    target = TARGETS[options.target]
    passed = failed = same = 0
    with tempfile.TemporaryDirectory() as folder:
        for source in options.sources:
            for flags in options.flags or [DEFAULT_FLAGS]:
                try:
                    differ, _ = check(target, source, shlex.split(flags), Path(folder))
                    passed += 1
                    same += not differ
                except CheckError as error:
                    print(f"{source} on {options.target}, {flags}: {error}", flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed; {same} were clang's very object")
    sys.exit(failed != 0)


if __name__ == "__main__":
    main()
