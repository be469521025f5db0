"""MLIR modules: parse them, run passes, walk them and compare them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from dspc._records import load
from dspc._tools import ask
from dspc.diagnostics import CompileError, Diagnostic, Location, Remark
from dspc.polyhedral import Nest, read_nest


@dataclass(eq=False)
class Value:
    """A result of an operation, or an argument of a block."""

    name: str = ""
    """As the module prints it."""
    type: str = ""
    owner: "Operation | Block | None" = field(default=None, repr=False)
    users: "list[Operation]" = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Block:
    """A list of operations."""

    arguments: tuple[Value, ...]
    operations: "tuple[Operation, ...]" = field(repr=False)


@dataclass(eq=False, repr=False)
class Operation:
    """An operation, such as `affine.for`. To change one, run a pass or edit text."""

    name: str
    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    attributes: dict[str, str]
    """Each as MLIR prints it; properties are among them."""
    location: Location
    parent: "Operation | None"
    text: str
    """With all that is inside it. Jupyter shows this highlighted."""
    regions: tuple[tuple[Block, ...], ...] = ()

    def walk(self, name: str | None = None) -> "Iterator[Operation]":
        """This operation and all inside it, in order; only those called `name`."""
        if name in (None, self.name):
            yield self
        for region in self.regions:
            for block in region:
                for operation in block.operations:
                    yield from operation.walk(name)

    def __repr__(self) -> str:
        operands = ", ".join(value.name for value in self.operands)
        return f"<{self.name}({operands}) at {str(self.location) or 'no place'}>"

    def _repr_html_(self) -> str:
        from dspc._highlight import mlir_html

        return mlir_html(self.text)


@dataclass(frozen=True, repr=False)
class Diff:
    """A unified diff of two modules, which is false if they are the same.

    One new operation renumbers the values behind it, so lines that differ only in
    such numbers are shown as context, unless nothing else differs.
    """

    text: str

    def __bool__(self) -> bool:
        return bool(self.text)

    def __repr__(self) -> str:
        return self.text or "(no change)"

    def _repr_html_(self) -> str:
        from dspc._highlight import diff_html

        return diff_html(repr(self))


@dataclass(frozen=True)
class Step:
    """What one pass has done."""

    name: str
    before: "Module" = field(repr=False)
    after: "Module" = field(repr=False)

    @property
    def diff(self) -> Diff:
        return self.before.diff(self.after)


class Module:
    """A verified MLIR module, from `Module.parse` or `Build.module`. It is immutable.

    `str` gives its text, and Jupyter shows that highlighted.
    """

    text: str
    """With source locations, for `dspc-opt`."""
    diagnostics: tuple[Diagnostic, ...]
    """What the passes that made it have said."""

    def __init__(
        self, forms: dict[str, str], diagnostics: tuple[Diagnostic, ...]
    ) -> None:
        self.text, self._plain = forms["located"], forms["text"]
        self.diagnostics = diagnostics

    @staticmethod
    def parse(text: str) -> "Module":
        """Reads MLIR in dspc's dialects, or raises `CompileError`."""
        answer, diagnostics = _run_passes(text, "", steps=False)
        return Module(answer["module"], diagnostics)

    def run(self, pipeline: str) -> "Module":
        """The module after `pipeline`, such as `"dspc-to-scheduled{force}, cse"`.

        The passes are those of `dspc-opt`. Raises `CompileError`.
        """
        answer, diagnostics = _run_passes(self.text, pipeline, steps=False)
        return Module(answer["module"], diagnostics)

    def steps(self, pipeline: str) -> list[Step]:
        """Like `run`, with the module before and after each pass."""
        answer, diagnostics = _run_passes(self.text, pipeline, steps=True)
        steps, before, said = [], self, 0
        for step in answer["steps"]:
            after = Module(step, diagnostics[said : step["diagnostics"]])
            steps.append(Step(step["pass"], before, after))
            before, said = after, step["diagnostics"]
        return steps

    def diff(self, after: "Module", context: int = 3) -> Diff:
        """What changes from this module to `after`, with lines of context."""
        old, new = str(self).splitlines(), str(after).splitlines()
        old_keys, new_keys = (
            [_NUMBERING.sub("", line) for line in lines] for lines in (old, new)
        )
        if old_keys == new_keys:
            old_keys, new_keys = old, new
        lines = []
        matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=False)
        for hunk in matcher.get_grouped_opcodes(context):
            (_, i, _, j, _), (_, _, i_end, _, j_end) = hunk[0], hunk[-1]
            lines.append(f"@@ -{i + 1},{i_end - i} +{j + 1},{j_end - j} @@")
            for tag, i, i_end, j, j_end in hunk:
                if tag != "equal":
                    lines += [f"-{line}" for line in old[i:i_end]]
                sign = " " if tag == "equal" else "+"
                lines += [sign + line for line in new[j:j_end]]
        return Diff("\n".join(lines))

    @property
    def remarks(self) -> tuple[Remark, ...]:
        """The decisions of the passes that made it."""
        return tuple(one for one in self.diagnostics if isinstance(one, Remark))

    @cached_property
    def root(self) -> Operation:
        """The `builtin.module` operation."""
        tree = ask("operations", CompileError, text=self.text)
        return _read_operation(tree, None, {})

    def walk(self, name: str | None = None) -> Iterator[Operation]:
        """All operations in order, or only those called `name`."""
        return self.root.walk(name)

    @cached_property
    def nests(self) -> tuple[Nest, ...]:
        """The model of each `spec.version` whose loops are still affine."""
        return tuple(map(read_nest, ask("nests", CompileError, text=self.text)))

    def __str__(self) -> str:
        return self._plain

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from dspc._highlight import mlir_html

        return mlir_html(self._plain)


# The numbers in %12, %arg3, %c0_i32_4, ^bb2, #map1 and #set1.
_NUMBERING = re.compile(r"(?:(?<=%)|(?<=%arg)|(?<=\^bb)|(?<=#map)|(?<=#set))\d+|_\d+\b")


def _run_passes(
    text: str, pipeline: str, steps: bool
) -> tuple[Any, tuple[Diagnostic, ...]]:
    try:
        answer = ask(
            "run_passes", CompileError, text=text, pipeline=pipeline, steps=steps
        )
    except CompileError as problem:
        problem.diagnostics = problem.diagnostics or (
            Diagnostic("error", str(problem)),
        )
        raise
    diagnostics = tuple(
        load(Remark if entry["severity"] == "remark" else Diagnostic, entry)
        for entry in answer["diagnostics"]
    )
    if "module" not in answer:
        raise CompileError("\n".join(map(str, diagnostics)), diagnostics)
    return answer, diagnostics


def _read_operation(
    entry: dict[str, Any], parent: Operation | None, values: dict[int, Value]
) -> Operation:
    # A use may come before its definition in the text.
    def define(entries: list[Any], owner: Operation | Block) -> tuple[Value, ...]:
        defined = tuple(values.setdefault(one["number"], Value()) for one in entries)
        for value, one in zip(defined, entries, strict=True):
            value.name, value.type, value.owner = one["name"], one["type"], owner
        return defined

    def read_block(listed: dict[str, Any]) -> Block:
        inner = (
            _read_operation(one, operation, values) for one in listed["operations"]
        )
        block = Block((), tuple(inner))
        block.arguments = define(listed["arguments"], block)
        return block

    operands = tuple(values.setdefault(number, Value()) for number in entry["operands"])
    place = Location(**entry["location"])
    operation = Operation(
        entry["name"], operands, (), entry["attributes"], place, parent, entry["text"]
    )
    for operand in dict.fromkeys(operands):
        operand.users.append(operation)
    operation.results = define(entry["results"], operation)
    operation.regions = tuple(tuple(map(read_block, one)) for one in entry["regions"])
    return operation
