"""usage: nests.py SEED [COUNT]

Prints a C program of COUNT random loop nests, free of undefined behavior. It
runs each nest at several sizes, on separate and on overlapping arrays, and
prints a checksum for each run.
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

ELEMENTS = ["float", "double", "float", "double", "uint32_t", "uint16_t", "uint8_t"]
COUNTERS = ["int"] * 5 + ["long", "unsigned", "size_t", "short"]
LAYOUTS = ["flat"] * 4 + ["rows", "rows", "line", "line", "table", "strided"]
ARRAYS = "abc"
SIZES = "nmp"

# What the RUN of each prelude builds on.
COMMON = """\
#ifndef WATCH
#define WATCH(room, call) call
#endif

// Some vector units flush subnormal numbers. Each run has them in other arrays,
// since a normal number would hide them in a sum.
#ifdef SUBNORMAL
#define INPUT(T, value, run, array)                                           \\
  (T)((value) * ((run * 5 + 3) >> (array) % 3 & 1                             \\
                     ? (sizeof(T) == 4 ? 0x1p-130 : 0x1p-1030)                \\
                     : 1))
#else
#define INPUT(T, value, run, array) (T)(value)
#endif

#define ADD_CHECKSUM(T, room, sum)                                            \\
  for (int i = 0; i < 3 * ROOM; i++) {                                        \\
    T value = room[i / ROOM][i % ROOM];                                       \\
    uint64_t bits = 1;                                                        \\
    if (value == value)                                                       \\
      memcpy(&bits, &value, sizeof value);                                    \\
    sum = (sum ^ bits ^ sum >> 31) * 0x9e3779b97f4a7c15u;                     \\
  }
"""

PRELUDE = """\
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Arrays start in the middle of their room, so that every subscript is valid.
enum { ROOM = 1 << 16, MIDDLE = ROOM / 2, ROWS = 512 };
typedef struct { int n, m, p, ld, step; } Shape;
static volatile const Shape shapes[] = {
    {1, 1, 1, 9, 1},     {3, 0, 2, 9, 2},    {7, 5, 9, 31, 1},   {19, 37, 6, 83, 1},
    {70, 41, 23, 75, 2}, {9, 70, 35, 77, 1}, {33, 34, 18, 20, 3}, {17, 20, 4, 41, -1}};

static inline int clamp(int v, int low, int high) {
  return v < low ? low : v > high ? high : v;
}

#define ADD_ROW(T)                                                            \\
  __attribute__((noinline, overloadable))                                     \\
  static void add_row(T *to, const T *from, int count) {                      \\
    while (count-- > 0)                                                       \\
      *to++ += *from++;                                                       \\
  }
ADD_ROW(float) ADD_ROW(double) ADD_ROW(uint32_t) ADD_ROW(uint16_t) ADD_ROW(uint8_t)

#define RUN(T, kernel)                                                        \\
  _Pragma("clang loop vectorize(disable) unroll(disable)")                    \\
  for (int run = 0; run < 10; run++) {                                        \\
    static T room[3][ROOM], *rows[ROWS];                                      \\
    static uint8_t picks[ROWS];                                               \\
    Shape s = shapes[run < 8 ? run : run - 5];                                \\
    uint32_t state = 1;                                                       \\
    for (int i = 0; i < 3 * ROOM; i++) {                                      \\
      state = state * 1664525u + 1013904223u;                                 \\
      room[i / ROOM][i % ROOM] =                                              \\
          (T)0.5 ? INPUT(T, (state >> 8) / 9e6 - 0.9, run, i / ROOM)          \\
                 : (T)(state >> 12);                                          \\
      picks[i % ROWS] = state >> 27;                                          \\
    }                                                                         \\
    for (int i = 0; i < ROWS; i++)                                            \\
      rows[i] = room[run == 9 ? 0 : 2] + MIDDLE +                             \\
                (i * (run % 3 ? 1 : 7) % ROWS - 256) * 90;                    \\
    T *b = run == 8 ? room[0] + MIDDLE + 3 : room[1] + MIDDLE;                \\
    errno = 0;                                                                \\
    T *a = room[0] + MIDDLE, *c = room[2] + MIDDLE, result;                   \\
    WATCH(room, result = kernel(a, b, c, rows + ROWS / 2, picks + ROWS / 2,   \\
                                &s, s.n, s.m, s.p, s.ld, s.step));            \\
    room[0][0] = result;                                                      \\
    uint64_t sum = errno;                                                     \\
    ADD_CHECKSUM(T, room, sum)                                                \\
    printf(#kernel " %d %016llx\\n", run, (unsigned long long)sum);            \\
  }
"""


@dataclass
class Scope:
    """What a statement can name. Counters stay between -8 and 80."""

    counters: list[str] = field(default_factory=list)
    scalars: list[str] = field(default_factory=list)

    def copy(self) -> "Scope":
        return Scope(list(self.counters), list(self.scalars))


class Kernel:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.element = rng.choice(ELEMENTS)
        self.is_float = self.element in ("float", "double")
        # Plain nests reach the scheduler; irregular ones try the way there.
        self.oddness = rng.choice([0.0, 0.0, 0.04, 0.08, 0.15])
        self.layouts = {name: rng.choice(LAYOUTS) for name in ARRAYS}
        self.names = 0
        # Most random writes leave no loop parallel. A tidy nest writes one
        # element for each iteration of its outer loops, and reads it nearby.
        self.tidiness = rng.choice([0.0, 0.9, 1.0, 1.0, 1.0])
        self.written_levels = rng.choice(
            [(0, 1), (0, 1), (1, 0), (0, 2), (1, 2), (2, 1)]
        )
        self.feedback = rng.choice([0.0, 0.0, 0.15, 0.5])

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def odd(self) -> bool:
        return self.chance(self.oddness)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def size(self) -> str:
        name = self.rng.choice(SIZES)
        return f"s->{name}" if self.odd() else name

    def subscript(self, counter: str, scope: Scope) -> str:
        other = self.rng.choice(scope.counters)
        if self.odd():
            return self.rng.choice(
                [
                    f"{counter} / 2",
                    f"({counter} + {other}) % 8",
                    f"({counter} & 15)",
                    f"clamp({counter} + {other} - 3, 0, {self.size()})",
                    f"picks[{counter}]",
                    f"{counter} * step",
                    f"({counter} < 5 ? 5 : {counter})",
                    f"({counter} + {other} + 16) % (n + 1)",
                ]
            )
        if self.chance(0.8):
            return counter
        return self.rng.choice(
            [
                f"{counter} + 1",
                f"{counter} - 1",
                f"{counter} - 2",
                f"{counter} + {other}",
                f"n - {counter}",
                f"2 * {counter}",
                "0",
            ]
        )

    def access(self, scope: Scope, array: str) -> str:
        if not scope.counters:
            return f"{array}[0]"
        counters = scope.counters[-3:]
        picked = self.rng.sample(counters, 2) if len(counters) > 1 else counters * 2
        if self.chance(0.6):
            picked.sort(key=counters.index)
        row, column = (self.subscript(counter, scope) for counter in picked)
        if self.odd() or self.layouts[array] == "table":
            return f"rows[{row}][{column}]"
        if self.layouts[array] == "strided":
            return f"{array}[({row}) * ld + ({column}) * step]"
        if self.layouts[array] == "line" or len(counters) == 1:
            return f"{array}[{column}]"
        if self.layouts[array] == "rows":
            return f"*({array} + ({row}) * 96 + ({column}))"
        return f"{array}[({row}) * ld + {column}]"

    def own_element(self, scope: Scope, array: str, reach: int = 0) -> str:
        levels = [level for level in self.written_levels if level < len(scope.counters)]
        parts = [
            f"{scope.counters[level]} + {self.rng.randint(-reach, reach)}"
            for level in levels
        ]
        row, column = (["0", "0", *parts])[-2:]
        if self.layouts[array] == "table":
            return f"rows[{row} + 100][{column}]"
        length = "96" if self.layouts[array] == "rows" else "ld"
        return f"{array}[({row}) * {length} + {column}]"

    def written(self, scope: Scope) -> str:
        if self.chance(self.tidiness):
            return self.own_element(scope, "c" if self.chance(self.feedback) else "a")
        return self.access(scope, self.rng.choice("aaaabc"))

    def read(self, scope: Scope) -> str:
        if self.chance(self.feedback):
            return self.own_element(
                scope, self.rng.choice("ac"), self.rng.randint(0, 1)
            )
        if self.chance(self.tidiness):
            return self.access(scope, "b" if self.feedback else self.rng.choice("bc"))
        return self.access(scope, self.rng.choice("abbcc"))

    def value(self, scope: Scope, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.2):
            if scope.scalars and self.chance(0.25):
                return self.rng.choice(scope.scalars)
            if scope.counters and self.chance(0.06):
                return f"({self.element})({self.rng.choice(scope.counters)} & 63)"
            return self.read(scope)
        lhs, rhs = self.value(scope, depth - 1), self.value(scope, depth - 1)
        forms = [f"({lhs} + {rhs})", f"({lhs} - {rhs})"]
        if self.is_float:
            forms += [f"{lhs} * {rhs}"] * 2 + [f"{lhs} * 0.375f"]
            rare = [f"{lhs} / ({rhs} + 3)", f"sqrt({lhs} + 1)", f"fabs({lhs})"]
        else:
            forms += [f"(1u * {lhs} * {rhs})"] * 2 + [f"({lhs} ^ {rhs})"]
            rare = [f"({rhs} ? 1u * {lhs} / {rhs} : 7u)", f"(1u * {lhs} >> 3)"]
        rare.append(f"({lhs} < {rhs} ? {lhs} : {self.value(scope, 0)})")
        form = self.rng.choice(rare if self.chance(0.12) else forms)
        return form if self.is_float else f"(uint32_t){form}"

    def condition(self, scope: Scope) -> str:
        if not scope.counters or self.chance(0.4):
            return f"{self.value(scope, 0)} < {self.value(scope, 0)}"
        lhs, rhs = (
            self.rng.choice(scope.counters),
            self.rng.choice([*scope.counters, "p", "3"]),
        )
        return self.rng.choice(
            [f"{lhs} < {rhs}", f"{lhs} != {rhs}", f"{lhs} % 3 == 0", "step == 1"]
        )

    def assignment(self, scope: Scope) -> str:
        if scope.scalars and self.chance(0.5):
            target = self.rng.choice(scope.scalars)
        else:
            target = self.written(scope)
        return (
            f"{target} {self.rng.choice(['=', '+=', '+=', '-='])} {self.value(scope)};"
        )

    def odd_statement(self, scope: Scope) -> str:
        counter = self.rng.choice(scope.counters)
        count = f"{self.rng.choice(['4', 'm'])} * sizeof *a"
        return self.rng.choice(
            [
                f"if ({self.condition(scope)}) continue;",
                f"if ({self.condition(scope)}) break;",
                f"switch ({counter} & 3) {{ case 0: {self.assignment(scope)} "
                f"case 1: {self.assignment(scope)} break; "
                f"default: {self.assignment(scope)} }}",
                f"memset(a + {counter} * ld, 0, {count});",
                f"memmove(a + {counter} * ld, b + {counter} * ld, {count});",
                f"*walk++ = {self.value(scope, 1)}; walk -= (walk - a) / 2000 * 2000;",
                f"result += {self.value(scope, 1)};",
                f"if ({self.condition(scope)}) return {self.value(scope, 0)};",
                f"{self.written(scope)} = a[at]; if (++at >= m) at = 0;",
                f"{self.written(scope)} = b[at]; at = (at + 1) % (n + 1);",
                f"{self.written(scope)} = *walk; walk += s->step;"
                if len(scope.counters) < 3
                else ";",
                f"add_row(a + {counter} * ld, b, p);",
            ]
        )

    def stepping(self, kind: str, name: str, start: str, end: str) -> str:
        step = self.rng.choice(["2", "3", "step < 1 ? 1 : step", None, None])
        test = f"{name} < {end}"
        if not step:
            # Where this is 0, the loop is not entered.
            step = f"({self.rng.choice(['uint8_t', 'unsigned', 'size_t'])})(step & 6)"
            test = f"{name} < (step & 6 ? {end} : {start})"
            if start.isdigit() and self.chance(0.5):
                test = f"{name} != {start} + 9 * {step}"
        return f"for ({kind} {name} = {start}; {test}; {name} += {step})"

    def loop(self, scope: Scope, depth: int) -> list[str]:
        name, kind = self.fresh("i"), self.rng.choice(COUNTERS) if self.odd() else "int"
        start, end = self.rng.choice(["0", "0", "0", "1", "2"]), self.size()
        if scope.counters and self.chance(0.25):
            outer = self.rng.choice(scope.counters)
            start, end = self.rng.choice(
                [(start, outer), (outer, end), (f"{outer} + 1", end)]
            )
        elif self.chance(0.1):
            end = self.rng.choice(["3", "8", "21"])
        header = f"for ({kind} {name} = {start}; {name} < {end}; {name}++)"
        if self.chance(0.12):
            header = f"for (int {name} = {end} - 1; {name} >= {start}; {name}--)"
        elif self.odd():
            header = self.stepping(kind, name, start, end)
        inner = scope.copy()
        inner.counters.append(name if kind == "int" else f"(int){name}")
        return [
            header + " {",
            *(f"  {line}" for line in self.block(inner, depth - 1)),
            "}",
        ]

    def block(self, scope: Scope, depth: int) -> list[str]:
        lines = []
        if depth > 0 and self.chance(0.3):
            name = self.fresh("t")
            lines.append(f"{self.element} {name} = {self.value(scope, 0)};")
            scope.scalars.append(name)
            lines += self.loop(scope, depth)
            scope.scalars.pop()
            return [*lines, f"{self.written(scope)} = {name};"]
        count = self.rng.choice([1, 1, 1, 2, 2, 3])
        loop_at = self.rng.randrange(count)
        for position in range(count):
            if depth > 0 and (position == loop_at or self.chance(0.4)):
                lines += self.loop(
                    scope, depth if position == loop_at else self.rng.randint(1, depth)
                )
            elif scope.counters and self.odd():
                lines.append(self.odd_statement(scope))
            elif self.chance(0.15):
                lines.append(f"if ({self.condition(scope)}) {self.assignment(scope)}")
            else:
                lines.append(self.assignment(scope))
        return lines

    def define(self, name: str) -> str:
        t = self.element
        body = "\n  ".join(self.block(Scope(), self.rng.choice([1, 2, 2, 2, 3, 3, 3])))
        return (
            f"__attribute__((noinline)) {t} {name}({t} *a, {t} *b, {t} *c,\n"
            f"    {t} **rows, const uint8_t *picks, const Shape *s,\n"
            "    int n, int m, int p, int ld, int step) {\n"
            f"  {t} result = 0, *walk = a;\n  int at = 0;\n  {body}\n"
            "  return result + (walk - a + at) % 64 * (walk >= a);\n}\n"
        )


def assemble(
    prelude: str, kind: Callable[[random.Random], Any], seed: int, count: int
) -> str:
    """A program that runs `count` kernels of `kind` through the prelude's RUN."""
    kernels = {
        f"nest_{seed}_{number}": kind(random.Random(f"{seed}/{number}"))
        for number in range(count)
    }
    definitions = "\n".join(kernel.define(name) for name, kernel in kernels.items())
    runs = "".join(
        f"  RUN({kernel.element}, {name})\n" for name, kernel in kernels.items()
    )
    return f"{COMMON}\n{prelude}\n{definitions}\nint main(void) {{\n{runs}}}\n"


def program(seed: int, count: int = 12) -> str:
    return assemble(PRELUDE, Kernel, seed, count)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    print(program(*map(int, sys.argv[1:])), end="")
