"""usage: recurrences.py SEED [COUNT]

Prints a C program of COUNT random kernels that update arrays in place:
factorizations, substitutions, sweeps, tables, filters along rows and narrow
sums. Each is a familiar shape with some bounds and subscripts changed, so that
the usual transformation is often illegal. Sizes lie around the edges of blocks.
"""

import random
import sys
from collections.abc import Callable

from nests import assemble

PRELUDE = """\
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MARGIN = 8, SIDE = 160, ROOM = SIDE * (SIDE + 2 * MARGIN) };
static volatile const int sizes[] = {0, 1, 2, 7, 8, 9, 17, 63, 64, 65, 77, 128, 139};
#define A(i, j) a[(i) * ld + (j)]
#define B(i, j) b[(i) * ld + (j)]
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define MIN(x, y) ((x) < (y) ? (x) : (y))

#define RUN(T, kernel)                                                        \\
  _Pragma("clang loop vectorize(disable) unroll(disable)")                    \\
  for (int run = 0; run < sizeof sizes / sizeof *sizes; run++) {              \\
    static T room[3][ROOM];                                                   \\
    static int16_t narrow[ROOM];                                              \\
    uint32_t state = 1;                                                       \\
    for (int i = 0; i < 3 * ROOM; i++) {                                      \\
      state = state * 1664525u + 1013904223u;                                 \\
      room[i / ROOM][i % ROOM] =                                              \\
          (T)0.5 ? INPUT(T, (state >> 8) / 9e7 - 0.09, run, i / ROOM)         \\
                 : (T)(state >> 7);                                           \\
      narrow[i % ROOM] = state % 9 ? state >> 16 : -32768;                    \\
    }                                                                         \\
    int n = sizes[run], first = MARGIN * SIDE;                                \\
    WATCH(room, kernel(room[0] + first, room[1] + first, room[2] + first,     \\
                       narrow + first, n, n + MARGIN + run % 3));             \\
    uint64_t sum = 0;                                                         \\
    ADD_CHECKSUM(T, room, sum)                                                \\
    printf(#kernel " %d %016llx\\n", n, (unsigned long long)sum);              \\
  }
"""


class Kernel:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.element = rng.choice(["uint32_t", "uint64_t", "float", "double"])
        self.oddness = rng.choice([0.0, 0.0, 0.05, 0.15])

    def near(self, text: str) -> str:
        """`text`, or now and then one of its neighbours."""
        if self.rng.random() >= self.oddness:
            return text
        return f"{text} {self.rng.choice('+-')} {self.rng.choice([1, 1, 2])}"

    def at(self, row: str, column: str, array: str = "A") -> str:
        if self.rng.random() < self.oddness / 2:
            row, column = column, row
        return f"{array}({self.near(row)}, {self.near(column)})"

    def loop(self, name: str, start: str, end: str, down: bool = False) -> str:
        start, end = self.near(start), self.near(end)
        if down != (self.rng.random() < self.oddness / 2):
            return f"for (int {name} = {end} - 1; {name} >= {start}; {name}--)"
        return f"for (int {name} = {start}; {name} < {end}; {name}++)"

    def reduce(self, target: str, start: str, end: str, term: str) -> str:
        loop = self.loop("k", start, end)
        if self.rng.random() < 0.5:
            return f"{loop} {target} -= {term};"
        return f"{{ T t = {target}; {loop} t -= {term}; {target} = t; }}"

    def factorization(self) -> str:
        at, loop = self.at, self.loop
        other = at("j", "k") if self.rng.random() < 0.4 else at("k", "j")
        term = f"{at('i', 'k')} * {other}"
        left = self.reduce("A(i, j)", "0", "j", term)
        right = self.reduce("A(i, j)", "0", "i", f"{at('i', 'k')} * {at('k', 'j')}")
        rest = f"{loop('j', 'i', 'n')} {{ {right} }}" if self.rng.random() < 0.7 else ""
        return (
            f"{loop('i', '0', 'n')} {{ {loop('j', '0', 'i')} "
            f"{{ {left} A(i, j) *= 1 + {at('j', 'j')}; }} {rest} }}"
        )

    def elimination(self) -> str:
        at, loop = self.at, self.loop
        return (
            f"{loop('k', '0', 'n')} {loop('i', 'k + 1', 'n')} {{ "
            f"T m = A(i, k) * (1 + {at('k', 'k')}); {at('i', 'k')} = m; "
            f"{loop('j', 'k + 1', 'n')} A(i, j) -= m * {at('k', 'j')}; }}"
        )

    def substitution(self) -> str:
        start, end = self.rng.choice([("0", "i"), ("i + 1", "n")])
        outer = self.loop("i", "0", "n", down=self.rng.random() < 0.4)
        factor = self.at("i", "k", "B")
        if self.rng.random() < 0.5:
            step = self.reduce("c[i]", start, end, f"{factor} * c[{self.near('k')}]")
            return f"{outer} {{ {step} c[i] *= 1 + B(i, i); }}"
        step = self.reduce("A(i, j)", start, end, f"{factor} * {self.at('k', 'j')}")
        return f"{outer} {self.loop('j', '0', 'n')} {{ {step} A(i, j) += B(i, i); }}"

    def closure(self) -> str:
        loops = " ".join(self.loop(name, "0", "n") for name in "kij")
        via = f"{self.at('i', 'k')} + {self.at('k', 'j')}"
        return f"{loops} A(i, j) = MIN(A(i, j), {via});"

    def table(self) -> str:
        def update(value: str) -> str:
            form = self.rng.choice(forms) if self.rng.random() < 0.15 else usual
            return form.format(value)

        forms = [
            "A(i, j) = MAX(A(i, j), {});",
            "A(i, j) = MIN({}, A(i, j));",
            "A(i, j) += {};",
        ]
        usual, at = self.rng.choice(forms), self.at
        return (
            f"{self.loop('i', '0', 'n', down=True)} {self.loop('j', 'i + 1', 'n')} {{ "
            f"{update(at('i', 'j - 1'))} {update(at('i + 1', 'j') + ' + B(i, j)')} "
            f"{self.loop('k', 'i + 1', 'j')} "
            f"{update(at('i', 'k') + ' + ' + at('k + 1', 'j'))} }}"
        )

    def neighbours(self, array: str) -> str:
        offsets = [(i, j) for i in (-1, 0, 1) for j in (-2, -1, 0, 1, 2)]
        picked = self.rng.sample(offsets, self.rng.randint(2, 7))
        total = " + ".join(f"{array}(i + {i}, j + {j})" for i, j in [(0, -1), *picked])
        return f"({total}) / {len(picked) + 1}"

    def sweeps(self) -> str:
        rows = f"{self.loop('i', '1', 'n - 1')} {self.loop('j', '2', 'n - 2')}"
        pairs = self.rng.choice([["A=A"], ["B=A", "A=B"], ["A=B", "B=B"]])
        body = " ".join(
            f"{rows} {pair[0]}(i, j) = {self.neighbours(pair[2])};" for pair in pairs
        )
        return f"for (int t = 0; t < n / 4; t++) {{ {body} }}"

    def filters(self) -> str:
        down = self.rng.random() < 0.3
        sign = "+" if down else "-"
        terms = [
            self.at("i", f"j {sign} {delay}", array)
            for array, delays in (("A", (0, 1, 2)), ("B", (0, 1, 2, 3)))
            for delay in delays
            if self.rng.random() < 0.6
        ]
        steps = [f"A(i, j) = ({' + '.join(['c[j]', *terms])}) / 3;"]
        if self.rng.random() < 0.4:
            steps.insert(
                self.rng.randrange(2),
                f"{self.at('i', 'j', self.rng.choice('ABB'))} = "
                f"B(i, j {sign} 1) / 2 + {self.at('i', 'j')};",
            )
        inner = self.loop("j", "3", "n - 3", down)
        return f"{self.loop('i', '0', 'n')} {inner} {{ {' '.join(steps)} }}"

    def products(self) -> str:
        first = f"{self.loop('j', '0', 'n')} c[i] += {self.at('i', 'j')} * b[j];"
        factor = self.rng.choice(["c[i]", "b[i]", "c[j]"])
        second = f"c[SIDE + j] += {self.at('i', 'j')} * {factor};"
        rows, columns = self.loop("i", "0", "n"), self.loop("j", "0", "n")
        if self.rng.random() < 0.5:
            return f"{rows} {{ {first} {columns} {second} }}"
        return f"{rows} {first} {columns} {rows} {second}"

    def narrow_sums(self) -> str:
        kinds = ["int16_t", "int16_t", "int8_t", "uint8_t", "uint16_t"]
        lhs, rhs = (f"((const {self.rng.choice(kinds)} *)h)" for _ in range(2))
        place = self.rng.choice(["j + k", "k * ld + j", "j * ld + k"])
        parts = self.rng.randint(1, 4)
        offsets = self.rng.sample(range(parts), parts)
        stores = " ".join(
            f"a[i * 4 * ld + {parts} * j + {self.near(str(offset))}] "
            f"{self.rng.choice(['=', '=', '=', '+='])} t >> {offset};"
            for offset in offsets
        )
        return (
            f"{self.loop('i', '0', 'n / 4')} {self.loop('j', '0', 'n')} {{ "
            f"uint32_t t = 0; {self.loop('k', '0', 'n')} "
            f"t += 1u * {lhs}[i * ld + k] * {rhs}[{place}]; {stores} }}"
        )

    def define(self, name: str) -> str:
        shapes: list[Callable[[], str]] = [
            self.factorization,
            self.elimination,
            self.substitution,
            self.closure,
            self.table,
            self.sweeps,
            self.filters,
            self.filters,
            self.products,
            self.narrow_sums,
        ]
        t = self.element
        return (
            f"__attribute__((noinline)) void {name}({t} *a, {t} *b, {t} *c,\n"
            f"    const int16_t *h, int n, int ld) {{\n"
            f"  typedef {t} T;\n  {self.rng.choice(shapes)()}\n}}\n"
        )


def program(seed: int, count: int = 8) -> str:
    return assemble(PRELUDE, Kernel, seed, count)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    print(program(*map(int, sys.argv[1:])), end="")
