"""The loop nests of edges.py. They are easy to optimize, but hold things that must not
be moved, run in idle lanes or folded."""

import random
from dataclasses import dataclass

from edge_arrays import ODD_INTEGERS, Array, odd_structure
from helpers import Helper, constant

FEATURES = [
    # By data, by counters, and by `d`, which is 0 in some runs.
    "divisions",
    # Under conditions, accesses that are the same in all lanes.
    "uniform accesses",
    # Under conditions, accesses that would else lie outside their array.
    "borders",
    "odd structures",
    # The nest writes pointers and sizes that it reads under other names.
    "written pointers",
    # The results replace an input of another type.
    "reused memory",
    "constant tables",
    "helpers",
    # The inner loops are in a helper with a large array, and its caller recurses.
    "local arrays",
    # A run-time step, which floating-point expressions use too.
    "steps",
    # Constants that come through a test, one arm of a choice, or a store.
    "hidden constants",
]
# These need a shared library, and a processor that can trap.
NATIVE_FEATURES = ["replaced helpers", "traps"]

# A type of the same size.
OTHER_TYPE = {
    "float": "int32_t",
    "double": "int64_t",
    "uint32_t": "float",
    "uint64_t": "double",
}
TABLE_LENGTH = 8


@dataclass(frozen=True)
class Counter:
    """It stays between 0 and `size` - 1."""

    name: str
    size: str

    @property
    def subscript(self) -> tuple[str, str]:
        return self.name, self.size


Scope = list[Counter]


class Kernel:
    """Loops over `i` < n and `j` < m, mostly around a sum over `k` < p."""

    def __init__(self, rng: random.Random, features: set[str]) -> None:
        self.rng = rng
        self.features = features
        self.type = rng.choice(["float"] * 4 + ["double"] * 2 + [*OTHER_TYPE][2:])
        if features & {"constant tables", "hidden constants", "steps", "traps"}:
            self.type = rng.choice(["float", "double"])
        self.is_float = self.type in ("float", "double")
        self.layouts = ["global", "pointer", "restrict", "variable", "table"]
        if self.chance(0.7):
            self.layouts = [rng.choice(self.layouts[:3] + ["table"] * 2)]
        if "borders" in features and self.chance(0.7):
            self.layouts = ["table"]
        self.arrays: list[Array] = []
        self.reused: Array | None = None
        self.helpers: list[Helper] = []
        self.tables: list[str] = []
        self.parts: list[str] = []
        self.written_pointer = rng.choice(["leader", "leader", "limit", "line"])
        # The element of `slots`, `lengths` or `lines` that is written first.
        self.first_slot = ""
        count = 1 if "reused memory" in features else rng.choice([1, 1, 1, 2])
        self.nests = [self.nest() for _ in range(count)]

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def uses(self, feature: str, share: float) -> bool:
        return feature in self.features and self.chance(share)

    def new_array(self, rank: int, element: str, content: str = "") -> Array:
        layout = self.rng.choice(self.layouts)
        if rank == 1 and layout in ("variable", "table"):
            layout = "pointer"
        cell = (element, "")
        if self.uses("odd structures", 0.5):
            cell = odd_structure(self.rng, element)
        is_real = element in ("float", "double", "long double")
        content = content or ("reals" if is_real else "integers")
        ends: list[set[str]] = [set() for _ in range(rank)]
        self.arrays.append(
            Array(len(self.arrays), element, content, layout, ends, cell)
        )
        return self.arrays[-1]

    def input(self, rank: int) -> Array:
        known = [
            each
            for each in self.arrays
            if len(each.ends) == rank
            and each.content in ("reals", "integers")
            and not each.is_written
        ]
        if known and self.chance(0.25):
            return self.rng.choice(known)
        if self.uses("odd structures", 0.1):
            odd = ODD_INTEGERS + ["long double"] * 2 * self.is_float
            return self.new_array(rank, self.rng.choice(odd))
        return self.new_array(rank, self.type)

    def output(self, rank: int) -> Array:
        array = self.new_array(rank, self.type)
        array.is_written = True
        return array

    def subscript(self, counter: Counter, scope: Scope) -> tuple[str, str]:
        name, size = counter.subscript
        if self.uses("divisions", 0.1):
            return self.rng.choice(
                [
                    (f"{name} + (d ? p % d : 0)", f"{size} + p"),
                    (f"{name} + p % step", f"{size} + step"),
                    (f"{name} / step", size),
                    (f"({name} + p) % {size}", size),
                ]
            )
        if self.uses("steps", 0.12):
            return f"{name} * step", f"{size} * step - step + 1"
        if counter.name == "k" and self.chance(0.3):
            other = self.rng.choice(scope[:-1])
            return f"{other.name} + k", f"{other.size} + {size} - 1"
        return (f"{size} - 1 - {name}" if self.chance(0.05) else name), size

    def subscripts(self, scope: Scope) -> list[tuple[str, str]]:
        """Mostly, they move with the innermost loop."""
        last = scope[-1] if self.chance(0.85) else self.rng.choice(scope)
        others = [each for each in scope if each != last]
        picked = [last]
        if others and self.chance(0.7):
            picked.append(self.rng.choice(others))
        if self.chance(0.9):
            # Vectors go along the last loop around the sum, and so should rows.
            along = [each for each in scope if each.name != "k"][-1]
            picked.sort(key=lambda each: (each == along, scope.index(each)))
        return [self.subscript(each, scope) for each in picked]

    def load(self, scope: Scope, element: str = "", content: str = "") -> str:
        where = self.subscripts(scope)
        if content:
            return self.new_array(len(where), element, content).at(*where)
        return f"(T){self.input(len(where)).at(*where)}"

    def load_reused(self, scope: Scope, reused: Array) -> str:
        """No earlier iteration of `i` has overwritten it."""
        last = scope[-1]
        if len(reused.ends) == 2:
            return f"(T){reused.at(('i', 'n'), last.subscript)}"
        return f"(T){reused.at((f'i + {last.name}', f'n + {last.size}'))}"

    def division(self, scope: Scope) -> tuple[str, str]:
        """A condition, which may be empty, and a division that needs it."""
        element = self.rng.choice(["int", "int", "unsigned", "int64_t", "uint16_t"])
        sign = self.rng.choice("%%/")
        name, size = self.rng.choice(scope).subscript
        kind = self.rng.choice(["divisors", "some zeros"] * 2 + ["signs", "", ""])
        test = ""
        if kind == "signs":
            left = self.load(scope, "int", "extremes")
            right = self.load(scope, "int", kind)
            return f"{right} > 0", f"(T)({left} {sign} {right})"
        if kind:
            right = self.load(scope, element, kind)
            test = f"{right} != 0" * (kind == "some zeros")
        else:
            test, right = self.rng.choice(
                [
                    ("d", "d"),
                    (f"{name} < d", "d"),
                    (f"{name} > 0", name),
                    ("", f"({size} - {name})"),
                    (f"{name} != place", f"({name} - place)"),
                ]
            )
        left = self.rng.choice(["p", name, *["load"] * 3])
        if left == "load":
            left = self.load(scope, element, "integers")
        return test, f"(T)({left} {sign} {right})"

    def table_entry(self, scope: Scope) -> str:
        entries = ", ".join(constant(self.rng, self.type) for _ in range(TABLE_LENGTH))
        name = f"table{len(self.tables)}"
        self.tables.append(f"static const T {name}[] = {{{entries}}};")
        short = [each.name for each in scope if each.size.isdigit()]
        if short and self.chance(0.9):
            return f"{name}[{self.rng.choice(short)}]"
        return f"{name}[{self.rng.choice(scope).name} % {TABLE_LENGTH}]"

    def call(self, value: str) -> str:
        if not self.helpers or self.chance(0.3):
            name = f"helper{len(self.helpers)}"
            self.helpers.append(Helper(self.rng, name, self.type, 0.15))
        return self.rng.choice(self.helpers).call(value)

    def hidden_product(self, scope: Scope, value: str) -> str:
        x, y, z = (constant(self.rng, self.type) for _ in range(3))
        name = self.rng.choice(scope).name
        tests = ["d", name, f"{self.load(scope)} > 0"]
        factor = self.rng.choice(
            [
                *(f"({test} ? {self.load(scope)} : {x})" for test in tests),
                f"(({tests[-1]}) + 2)",
                "(d + 3)",
                "step",
                "gain",
            ]
        )
        return self.rng.choice(
            [f"({factor} * {y} + {value})", f"{value} * ({factor} * {y} - {z})"]
        )

    def reveal_constants(self, lines: list[str]) -> list[str]:
        """Puts a test or a store around a nest."""
        x, y, z = (constant(self.rng, self.type) for _ in range(3))
        if self.chance(0.4):
            return [f"gain = {x};", *lines, f"last += gain * {y} - {z};"]
        tests = ["d == 0", "3 == step", "step == 3 && n > 1", "step > 2 && step < 4"]
        tests += ["step - 3 == 0", "(step == 3) & (n > 1)"]
        return braced(f"if ({self.rng.choice([*tests, '1', '1'])})", lines)

    def refine(self, scope: Scope, value: str, share: float) -> str:
        """Each feature has the chance `share` to put its operation around `value`."""
        rng, sign = self.rng, self.rng.choice("+-")
        if self.uses("divisions", share):
            test, result = self.division(scope)
            result = f"({test} ? {result} : 1)" if test else result
            value = f"({value} {sign} {result})"
        if self.is_float and (self.uses("traps", share) or self.chance(share / 10)):
            right = self.load(scope, self.type, "divisors")
            value = rng.choice(
                [f"{value} / {right}"] * 3 + [f"{value} * (T)sqrt({right} - 1)"]
            )
        if self.uses("constant tables", share):
            left, right = self.table_entry(scope), self.table_entry(scope)
            value = f"({left} * {right} {sign} {value})"
        if self.uses("steps", share):
            x, y = constant(rng, self.type), constant(rng, self.type)
            forms = [f"{value} * ({x} {sign} {y} * step)", f"(step * {x} + {value})"]
            value = rng.choice(forms)
        if self.uses("hidden constants", share):
            value = self.hidden_product(scope, value)
        if self.uses("helpers", share) or self.uses("replaced helpers", share):
            value = self.call(value)
        if self.uses("written pointers", share / 2):
            value = {
                "leader": f"{value} * (*leader)->gain",
                "limit": f"({value} + (T)(n % *limit))",
                "line": f"({value} - **line)",
            }[self.written_pointer]
        return value

    def term(self, scope: Scope) -> str:
        left = self.load_reused(scope, self.reused) if self.reused else self.load(scope)
        if scope[-1].size == "p" and self.uses("written pointers", 0.6):
            rows = {"leader": "(*leader)->data", "line": "(*line)"}
            if self.written_pointer in rows:
                return f"{left} * {rows[self.written_pointer]}[k]"
        sign = self.rng.choice("***+-")
        return self.refine(scope, f"({left} {sign} {self.load(scope)})", 0.12)

    def condition(self, scope: Scope) -> str:
        name, other = (self.rng.choice(scope).name for _ in range(2))
        kind = self.rng.choice(["counters"] * 3 + ["data"])
        if kind == "data":
            return f"{self.load(scope, 'int', 'some zeros')} == d + 1"
        forms = [f"{name} {sign} place" for sign in ["==", "==", "==", ">", "<"]]
        forms += [f"{name} + {other} == place", f"{name} % 8 == place"]
        return self.rng.choice([*forms, "d", f"{name} > {other} + d"])

    def uniform_access(self, scope: Scope) -> str:
        outer = self.rng.choice(scope)
        place = self.rng.choice(["flag", "flag", "*mark", "last", "element"])
        if place == "element":
            place = self.output(1).at(self.rng.choice([outer.subscript, ("0", "1")]))
        value = self.rng.choice(["1", "1", "p", outer.name])
        store = f"{place} {self.rng.choice(['=', '=', '=', '+='])} {value};"
        change = self.rng.choice(["", "s = 0;", "s += s;"])
        return f"if ({self.condition(scope)}) {{ {change} {store} }}"

    def border_access(self, scope: Scope) -> str:
        own = scope[0] if self.chance(0.6) else self.rng.choice(scope)
        name, size = own.subscript
        other = self.rng.choice([each for each in scope if each != own] or [None])
        # It is never negative.
        more = other.name if other else "d"
        test, subscript = self.rng.choice(
            [
                (f"{more} < {name}", f"{name} - 1"),
                (f"{more} < {name}", f"{name} - 1"),
                (f"{name} + {more} + 1 < {size}", f"{name} + 1"),
                (f"{name} > 0", f"{name} - 1"),
                (f"{name} == place", "place"),
            ]
        )
        where = [(subscript, size)]
        if other and self.chance(0.8):
            where.append(other.subscript)
        if self.chance(0.2):
            return f"if ({test}) {self.output(len(where)).at(*where)} = s;"
        return f"if ({test}) s -= (T){self.input(len(where)).at(*where)};"

    def statements(self, scope: Scope, share: float) -> list[str]:
        """They may change `s`. Each feature has the chance `share` to add one."""
        lines = []
        if self.uses("divisions", share / 2):
            test, result = self.division(scope)
            lines.append(f"if ({test or 1}) s += {result};")
        if self.uses("uniform accesses", share) or self.chance(share / 20):
            lines.append(self.uniform_access(scope))
        if self.uses("borders", share) or self.chance(share / 20):
            lines.append(self.border_access(scope))
        self.rng.shuffle(lines)
        return lines

    def head(self, counter: Counter, scope: Scope) -> str:
        name, end = counter.subscript
        start, step = "0", "++"
        if name == "i" and self.features & {"written pointers", "reused memory"}:
            goes_down = not self.reused and self.chance(0.2)
            self.first_slot = self.first_slot or ("n - 1" if goes_down else "0")
        else:
            goes_down = self.chance(0.08)
            if end == "p" and self.uses("written pointers", 0.7):
                bounds = {"leader": "(*leader)->size", "limit": "*limit"}
                end = bounds.get(self.written_pointer, end)
            elif self.uses("divisions", 0.15):
                end = self.rng.choice(
                    [
                        f"{end} - {end} % step",
                        f"{end} / step",
                        f"(d ? {end} / d : {end})",
                    ]
                )
            elif scope and self.chance(0.1):
                start = self.rng.choice(["1", scope[-1].name])
            if self.uses("steps", 0.6 if name == "i" else 0.1):
                step = " += step"
        if goes_down:
            return f"for (int {name} = {end} - 1; {name} >= {start}; {name}--)"
        return f"for (int {name} = {start}; {name} < {end}; {name}{step})"

    def result(self, scope: Scope) -> tuple[list[str], str]:
        """The statements that compute one result, and its value."""
        if self.chance(0.12):
            lines = [f"T s = {self.term(scope)};"]
        else:
            fixed = self.uses("constant tables", 0.2) or self.chance(0.05)
            taps = Counter(
                "k", str(self.rng.randint(3, TABLE_LENGTH)) if fixed else "p"
            )
            inner = [*scope, taps]
            body = [f"s += {self.term(inner)};", *self.statements(inner, 0.1)]
            loop = braced(self.head(taps, scope), body)
            if self.uses("divisions", 0.1):
                loop = braced(
                    "if (d)", braced("for (int r = 0; r <= 4 % d; r++)", loop)
                )
            lines = [f"T s = {self.load(scope) if self.chance(0.2) else 0};", *loop]
        return lines + self.statements(scope, 0.85), self.refine(scope, "s", 0.8)

    def through_local_array(self, scope: Scope, target: str) -> list[str]:
        """Calls a helper that computes the results along the last counter."""
        *outer, counter = scope
        name, size = counter.subscript
        lines, value = self.result(scope)
        every = f"for (int {name} = 0; {name} < {size}; {name}++)"
        kept = self.rng.choice([name, f"{size} - 1 - {name}"])
        body = [
            f"T local[{self.rng.choice([256, 2048, 4096, 6000])}];",
            *braced(every, [*lines, f"local[{name}] = {value};"]),
            *braced(every, [f"{target} = local[{kept}];"]),
        ]
        part = f"part{len(self.parts)}"
        head = f"{self.rng.choice(['', '', 'static '])}void {part}(PARAMETERS"
        head += "".join(f", int {each.name}" for each in outer) + ")"
        self.parts.append("\n".join(braced(head, body)))
        return [f"{part}({', '.join(['ARGUMENTS', *(each.name for each in outer)])});"]

    def pointer_write(self) -> str:
        source = self.rng.choice(["i", "n - 1 - i", "i / 2"])
        return {
            "leader": f"slots[i] = &pool[{source}];",
            "limit": f"lengths[i] = pool[{source}].size;",
            "line": f"lines[i] = pool[{source}].data;",
        }[self.written_pointer]

    def nest(self) -> list[str]:
        scope = [Counter("i", "n")]
        needs_rows = self.features & {"local arrays", "written pointers", "borders"}
        if self.chance(0.9 if needs_rows else 0.5):
            scope.append(Counter("j", "m"))
        output = self.output(len(scope))
        where = [each.subscript for each in scope]
        sign = self.rng.choice(["=", "=", "=", "+="])
        if "reused memory" in self.features:
            sign = "="
            self.reuse(output)
        elif self.uses("constant tables", 0.85) or self.chance(0.05):
            channels = Counter("c", str(self.rng.randint(2, 4)))
            where[0] = (f"c * n + {where[0][0]}", f"{channels.size} * n")
            if len(scope) == 1:
                output.ends.append(set())
                where = [channels.subscript, scope[0].subscript]
            scope.insert(0, channels)
        target = output.at(*where)
        loops = len(scope)
        if scope[-1].name == "j" and self.uses("local arrays", 0.9):
            lines, loops = self.through_local_array(scope, target), loops - 1
        else:
            lines, value = self.result(scope)
            lines.append(f"{target} {sign} {value};")
        for depth in reversed(range(loops)):
            if scope[depth].name == "i" and "written pointers" in self.features:
                lines.insert(0, self.pointer_write())
            lines = braced(self.head(scope[depth], scope[:depth]), lines)
        if "hidden constants" in self.features:
            return self.reveal_constants(lines)
        return lines

    def reuse(self, output: Array) -> None:
        """Lays `output` over an input, which has to be allocated before it."""
        reused = self.new_array(len(output.ends), OTHER_TYPE[self.type], "divisors")
        reused.ends, output.overlaid, self.reused = output.ends, reused, reused
        for each in (output, reused):
            each.layout, each.cell = "pointer", (each.element, "")


def braced(head: str, body: list[str]) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in body), "}"]
