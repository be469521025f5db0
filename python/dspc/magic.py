"""The cell magic `%%dspc`."""

import shlex
from argparse import ArgumentParser
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class

from dspc.build import Build
from dspc.front import compile
from dspc.library import Library


class _Parser(ArgumentParser):
    def error(self, message: str) -> Any:
        raise UsageError(message)


@magics_class
class DspcMagics(Magics):
    @cell_magic  # type: ignore[untyped-decorator]
    def dspc(self, line: str, cell: str) -> Build | None:
        """Compiles the cell as C, and shows it with each loop's verdict.

            %%dspc [--name NAME] [--machine MACHINE] [--quiet] [FLAG...]

        Its functions become variables of the notebook, and the `Library` or
        `Program` becomes NAME. MACHINE is a variable that holds a `Machine`, a
        shipped machine or a file. All other flags go to dspc.
        """
        parser = _Parser(add_help=False, allow_abbrev=False)
        parser.add_argument("--name")
        parser.add_argument("--machine")
        parser.add_argument("--quiet", action="store_true")
        options, flags = parser.parse_known_args(shlex.split(line))
        if options.name is not None and not options.name.isidentifier():
            raise UsageError(f"--name needs a Python name, not {options.name!r}")

        assert self.shell
        variables = self.shell.user_ns
        machine = variables.get(options.machine, options.machine)
        # The first line stands for the magic's, so that line numbers are the cell's.
        build: Build = compile(f"// %%dspc\n{cell}", flags, machine=machine)
        for diagnostic in build.diagnostics:
            if diagnostic.severity == "warning":
                print(diagnostic)
        if isinstance(build, Library):
            for name in build.functions:
                try:
                    variables[name] = build[name]
                except TypeError as problem:
                    print(problem)
        if options.name:
            variables[options.name] = build
        return None if options.quiet else build
