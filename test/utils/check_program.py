"""usage: check_program.py FILE.c

Checks that dspc's build of a program prints what clang's does under many sets
of flags, and that -g leaves the optimized code alone.
"""

import functools
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from compare import CLANG, DSPC, CheckError, clang_flags, require_same_output, run
from processor import flags_for_each_width

NO_CONTRACTION = "-ffp-contract=off"


def flag_sets() -> Iterator[list[str]]:
    for level in ("-O0", "-O1", "-O2", "-O3"):
        yield [level, NO_CONTRACTION]
        yield [level]
        yield [level, "-g"]
    yield ["-O3", "-march=native", NO_CONTRACTION]
    yield ["-O3", "-march=native"]
    # Most of the programs are too small for the cost model to touch them.
    for width in flags_for_each_width():
        yield ["-O3", "-fdspc-force", *width]


class Program:
    """Builds and runs one program. Objects and executables are passed around as
    bytes, so that equal ones, however they came about, share the work."""

    def __init__(self, source: str, folder: Path) -> None:
        self.source = source
        self.folder = folder
        self.compile = functools.cache(self._compile)
        self.link = functools.cache(self._link)
        self.outputs: dict[bytes, bytes] = {}

    def _compile(self, compiler: str, *flags: str) -> bytes:
        return run(compiler, *flags, "-c", self.source, "-o", "-")

    def _link(self, code: bytes) -> bytes:
        # Plain cc, because dspc's objects must need nothing of ours. Without
        # symbols and a build id, -g leaves no trace in the executable.
        path, executable = self.folder / "program.o", self.folder / "linked"
        path.write_bytes(code)
        run("cc", path, "-lm", "-s", "-Wl,--build-id=none", "-o", executable)
        return executable.read_bytes()

    def output(self, executable: bytes, builder: str) -> bytes:
        if executable not in self.outputs:
            path = self.folder / f"built-by-{builder}"
            path.write_bytes(executable)
            path.chmod(0o700)
            self.outputs[executable] = run(path)
        return self.outputs[executable]

    def text_section(self, code: bytes) -> bytes:
        path = self.folder / "program.o"
        path.write_bytes(code)
        return run("llvm-objcopy", "-O", "binary", "--only-section=.text", path, "-")

    def check_output(self, flags: list[str]) -> None:
        ours = self.compile(DSPC, *flags)
        theirs = self.compile(CLANG, *clang_flags(flags))
        if ours == theirs or self.link(ours) == self.link(theirs):
            return
        require_same_output(
            self.output(self.link(theirs), "clang"),
            self.output(self.link(ours), "dspc"),
        )

    def check_debug_info_is_neutral(self) -> None:
        def differs(compiler: str) -> bool:
            plain = self.text_section(self.compile(compiler, "-O3"))
            return plain != self.text_section(self.compile(compiler, "-O3", "-g"))

        # LLVM's own back end is not neutral on every program.
        if differs(DSPC) and not differs(CLANG):
            raise CheckError("-g changes .text")


def main(arguments: list[str]) -> None:
    if len(arguments) != 1:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        program = Program(arguments[0], Path(folder))
        try:
            for flags in flag_sets():
                program.check_output(flags)
            flags = ["-O3"]
            program.check_debug_info_is_neutral()
        except CheckError as error:
            sys.exit(f"{program.source} {shlex.join(flags)}: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
