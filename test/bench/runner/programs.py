"""What to benchmark, from the command line or a manifest."""

import dataclasses
import json
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

STREAMS = ("stdout", "stderr")


class InputError(Exception):
    """A mistake in the options or the manifest."""


@dataclass(frozen=True)
class Program:
    name: str = ""
    sources: tuple[str, ...] = ()
    # Where the program is built and run, and where relative paths start.
    directory: Path = Path()
    flags: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    time_regex: str = r"^seconds (\S+)$"
    time_stream: str = "stderr"
    output_stream: str = "stdout"


def split_words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise InputError(f"cannot split {text!r} into words: {error}") from None


def from_argument(argument: str, defaults: Program) -> Program:
    """Parses `[NAME=]FILE[,FILE...]`."""
    if Path(argument).is_file():
        name, sources = "", [argument]
    else:
        name, _, files = argument.rpartition("=")
        sources = files.split(",")
    return dataclasses.replace(
        defaults, name=name or Path(sources[0]).stem, sources=tuple(sources)
    )


def from_manifest(path: Path, defaults: Program) -> list[Program]:
    try:
        manifest = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: invalid JSON: {error}") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("programs"), list):
        raise InputError(f'{path}: expected an object with a list "programs"')

    entries = manifest.pop("programs")
    defaults = dataclasses.replace(defaults, directory=path.parent)
    defaults = _extend(defaults, manifest, str(path))
    programs = []
    for index, entry in enumerate(entries):
        where = f"{path}: programs[{index}]"
        program = _extend(defaults, entry, where)
        own_sources = program.sources[len(defaults.sources) :] or program.sources
        if not own_sources:
            raise InputError(f'{where}: "sources" is missing or empty')
        name = program.name or Path(own_sources[0]).stem
        programs.append(dataclasses.replace(program, name=name))
    return programs


def _extend(base: Program, entry: object, where: str) -> Program:
    """Lists add to those of `base`; other values replace its own."""
    if not isinstance(entry, dict):
        raise InputError(f"{where}: expected an object")
    fields = dataclasses.asdict(base)
    for key, value in entry.items():
        if key not in fields:
            known = ", ".join(fields)
            raise InputError(f'{where}: unknown key "{key}"; the keys are {known}')
        if isinstance(fields[key], tuple):
            if not (isinstance(value, list) and all(isinstance(v, str) for v in value)):
                raise InputError(f'{where}: "{key}" must be a list of strings')
            fields[key] += tuple(value)
        elif not isinstance(value, str):
            raise InputError(f'{where}: "{key}" must be a string')
        else:
            fields[key] = base.directory / value if key == "directory" else value
    return Program(**fields)


def validate(programs: Sequence[Program]) -> None:
    """Finds mistakes before a long run starts."""
    if not programs:
        raise InputError("no programs: name C files or a --manifest")
    for name, count in Counter(program.name for program in programs).items():
        if count > 1:
            raise InputError(f"{count} programs are called {name}: give them names")
    for program in programs:
        if not program.directory.is_dir():
            raise InputError(f"{program.name}: no such directory: {program.directory}")
        for source in program.sources:
            if not (path := program.directory / source).is_file():
                raise InputError(f"{program.name}: no such file: {path}")
        for stream in (program.time_stream, program.output_stream):
            if stream not in STREAMS:
                raise InputError(f"{program.name}: {stream!r} is not stdout or stderr")
        try:
            groups = re.compile(program.time_regex.encode()).groups
        except re.error as error:
            raise InputError(f"{program.name}: invalid time regex: {error}") from None
        if groups < 1:
            raise InputError(f"{program.name}: the time regex needs a group")
