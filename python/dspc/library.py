"""C that is compiled for this computer, and its functions."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dspc import _call
from dspc._tools import PACKAGE
from dspc.build import Build, Source

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Parameter:
    """A parameter of a C function."""

    name: str
    declaration: str
    pointer: bool
    dtype: "np.dtype[Any] | None"
    """Of the value, or of the elements pointed to. None if NumPy has no such type."""
    shape: tuple[int | str | None, ...]
    """For each declared axis its length, the parameter that gives it, or None."""
    writable: bool


class Function(_call.Caller):
    """A compiled function. A call checks its arguments and releases the GIL.

    Arrays are passed without copying. The wrong type or dtype is a `TypeError`, the
    wrong rank, shape or layout or a read-only array a `ValueError`, and a number
    that does not fit an `OverflowError`. The C code itself runs unprotected.
    """

    name: str
    declaration: str
    parameters: tuple[Parameter, ...]

    def __init__(self, loaded: _call.SharedObject, entry: dict[str, Any]) -> None:
        self.name = entry["name"]
        if entry["obstacle"]:
            raise TypeError(f"{self.name}() cannot be called: {entry['obstacle']}")
        self.parameters = tuple(
            Parameter(
                one["name"],
                one["declaration"],
                one["pointer"],
                _dtype(one["dtype"]),
                tuple(one["shape"]),
                one["writable"],
            )
            for one in entry["parameters"]
        )
        result = entry["result"]["declaration"]
        listed = ", ".join(one.declaration for one in self.parameters) or "void"
        gap = "" if result.endswith("*") else " "
        self.__doc__ = self.declaration = f"{result}{gap}{self.name}({listed})"
        super().__init__(
            loaded,
            entry["symbol"],
            [self._checker(one) for one in entry["parameters"]],
            self._checker(entry["result"]),
        )

    def _checker(self, entry: dict[str, Any]) -> _call.Parameter:
        code = entry["dtype"] if isinstance(entry["dtype"], str) else ""
        return _call.Parameter(
            entry["name"],
            f"{self.name}(): '{entry['declaration']}'",
            "pointer" if entry["pointer"] else "void" if entry["void"] else code,
            _dtype(entry["dtype"]),
            entry["shape"],
            entry["writable"],
            entry["alignment"],
        )

    def __repr__(self) -> str:
        return f"<Function {self.declaration}>"


class Library(Build):
    """Compiled C, whose functions and variables are attributes.

    `library["name"]` also reaches one that is called like an attribute of this
    class. A variable is a NumPy array on the C object itself. The code is loaded,
    and its constructors run, when the first of them is asked for.
    """

    functions: tuple[str, ...]
    """The names of the functions that are not `static`."""
    variables: tuple[str, ...]

    def __init__(self, source: Source, flags: str | Sequence[str] = ()) -> None:
        super().__init__(source, flags)
        self._flags[:0] = ["-march=native", "-fPIC", "-fno-semantic-interposition"]
        exports = self._folder / "exports.json"
        exports.touch()
        self._compile(
            "library.so",
            "-shared",
            # Its own `step` or `index` is meant, not the C library's.
            "-Wl,-Bsymbolic,--no-undefined",
            "-lm",
            f"-fplugin={PACKAGE / 'libdspcSignatures.so'}",
            f"-fplugin-arg-signatures-{exports}",
        )
        parts = [json.loads(line) for line in exports.read_bytes().splitlines()]
        self._functions, self._variables = (
            {entry["name"]: entry for part in parts for entry in part[kind]}
            for kind in ("functions", "variables")
        )
        self.functions, self.variables = tuple(self._functions), tuple(self._variables)

    @cached_property
    def _loaded(self) -> _call.SharedObject:
        return _call.SharedObject(os.fsencode(self.path))

    def __getitem__(self, name: str) -> Any:
        if name in self._functions:
            return Function(self._loaded, self._functions[name])
        entry = self._variables[name]
        dtype = _dtype(entry["dtype"])
        if dtype is None:
            raise TypeError(f"NumPy has no type for the variable '{name}'")
        view = self._loaded.view(entry["symbol"], dtype.itemsize)
        array = view.view(dtype.base).reshape(dtype.shape)
        array.flags.writeable = entry["writable"]
        return array

    def __getattr__(self, name: str) -> Any:
        exported = (*vars(self).get("functions", ()), *vars(self).get("variables", ()))
        if name not in exported:
            names = ", ".join(exported) or "nothing"
            raise AttributeError(f"the library exports no '{name}'; it has: {names}")
        # The next look-up is that of a plain attribute.
        return vars(self).setdefault(name, self[name])

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self).get("variables", ()) and not hasattr(Library, name):
            raise AttributeError(f"to set the C variable, write {name}[...] = value")
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.functions, *self.variables})

    def __repr__(self) -> str:
        return f"<Library of {', '.join(self.functions) or 'no functions'}>"


def _dtype(description: Any) -> "np.dtype[Any] | None":
    # NumPy takes longer to import than all the rest.
    import numpy as np

    if description is None:
        return None
    if isinstance(description, list):
        element: Any = _dtype(description[0])
        return np.dtype((element.base, (description[1], *element.shape)))
    if isinstance(description, dict):
        fields = description["fields"]
        description = {
            "names": [field["name"] for field in fields],
            "formats": [_dtype(field["dtype"]) for field in fields],
            "offsets": [field["offset"] for field in fields],
            "itemsize": description["size"],
        }
    result: np.dtype[Any] = np.dtype(description)
    return result
