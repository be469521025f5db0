"""usage: same_output.py [--each-width] FILE.c FLAGS...

Builds FILE.c with clang and with dspc and runs both. Fails unless both exit
with 0 and print the same, non-empty stdout. dspc's own flags go to
dspc alone. --each-width repeats this for each vector width of the processor.
"""

import shlex
import sys
import tempfile
from pathlib import Path

from compare import CLANG, DSPC, CheckError, clang_flags, require_same_output, run
from processor import flags_for_each_width


def build_and_run(compiler: str, arguments: list[str]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder, f"built-by-{compiler}")
        run(compiler, *arguments, "-lm", "-o", executable)
        return run(executable)


def main(arguments: list[str]) -> None:
    widths: list[list[str]] = [[]]
    if arguments[:1] == ["--each-width"]:
        widths, arguments = flags_for_each_width(), arguments[1:]
    if not arguments:
        sys.exit(__doc__)
    for width in widths:
        flags = arguments + width
        try:
            expected = build_and_run(CLANG, clang_flags(flags))
            require_same_output(expected, build_and_run(DSPC, flags))
        except CheckError as error:
            sys.exit(f"{shlex.join(flags)}: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
