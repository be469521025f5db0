"""The arrays of edges.py: their elements, their layout, and where they lie.

An array is just as large as its subscripts need, and starts or ends at a protected
page, so that an access which the source does not make is likely to fault.
"""

import random
import re
from dataclasses import dataclass, field
from functools import reduce

PRELUDE = """\
#define _GNU_SOURCE
#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define BOOLS(count) _Bool __attribute__((ext_vector_type(count)))
typedef BOOLS(3) Bools3;
typedef BOOLS(8) Bools8;
typedef BOOLS(17) Bools17;
typedef BOOLS(64) Bools64;
typedef float Floats3 __attribute__((ext_vector_type(3)));
#ifdef __SIZEOF_INT128__
typedef __int128 Wide;
#else
typedef _BitInt(128) Wide;
#endif

static uint32_t state;
static uint64_t checksum;

__attribute__((noinline)) static uint32_t next(void) {
  return (state = state * 1664525u + 1013904223u) >> 8;
}

// Zeroed memory that has a protected page right behind it, or right before.
__attribute__((noinline)) static void *fenced(size_t size, int at_end) {
  size_t page = getpagesize(), room = (size / page + 1) * page;
  char *all = mmap(0, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED || mprotect(all + page, room, PROT_READ | PROT_WRITE))
    abort();
  return all + page + (at_end ? room - size : 0);
}

__attribute__((noinline)) static void absorb(uint64_t bits) {
  checksum = (checksum ^ bits ^ checksum >> 31) * 0x9e3779b97f4a7c15u;
}

// These two copy bytes, since the memory may hold another type.
#define FILL(cell, count, value)                                              \\
  for (int e = 0; e < (count); e++) {                                         \\
    __typeof__(cell) v = value;                                               \\
    memcpy((void *)&cell, &v, sizeof v);                                      \\
  }
#define ABSORB(cell, count)                                                   \\
  for (int e = 0; e < (count); e++) {                                         \\
    __typeof__(cell) v;                                                       \\
    uint64_t bits = 1;                                                        \\
    memcpy(&v, (void *)&cell, sizeof v);                                      \\
    if (v == v)                                                               \\
      memcpy(&bits, &v, sizeof v);                                            \\
    absorb(bits);                                                             \\
  }
"""

ODD_INTEGERS = ["Wide", "_BitInt(37)", "unsigned _BitInt(24)", "_BitInt(65)"]
ODD_MEMBERS = [
    *["long double {}"] * 3,
    *(f"{name} {{}}" for name in [*ODD_INTEGERS, "Floats3", "_Complex long double"]),
    *(f"Bools{count} {{}}" for count in (3, 8, 17, 64)),
    "Bools8 {}[3]",
    "char {}",
    "short {}[3]",
    "unsigned {} : 5",
    "_Alignas(32) char {}",
    "struct {{ char c; long double x; }} {}",
    "union {{ Wide w; char c[19]; }} {}",
]
ATTRIBUTES = ["", "", "", "packed", "aligned(64)", "packed, aligned(2)"]

# What an array may hold.
CONTENTS = {
    "reals": "INPUT({type}, next() / 9e6 - 0.9, run, {number})",
    "integers": "next() >> 4",
    "divisors": "next() % 100 + 1",
    "some zeros": "next() % 4",
    "signs": "(int)(next() % 5) - 2",
    "extremes": "next() % 3 ? (int)next() - 5000000 : INT_MIN",
}


def odd_structure(rng: random.Random, element: str) -> tuple[str, str]:
    """A structure's type, and the path to its member of type `element`."""
    members = [
        rng.choice(ODD_MEMBERS).format(f"odd{number}")
        for number in range(rng.randint(1, 3))
    ]
    own, path = rng.choice([("own", ".own")] * 3 + [("own[3]", ".own[1]")])
    members.insert(rng.randint(0, len(members)), f"{element} {own}")
    attribute = f"__attribute__(({rng.choice(ATTRIBUTES)}))"
    return f"struct {attribute} {{ {'; '.join(members)}; }}", path


@dataclass
class Array:
    """Its subscripts count from 0. The layout is "global", "pointer", "restrict",
    or for two dimensions "variable" or a "table" of row pointers."""

    number: int
    element: str
    content: str
    layout: str
    # For each dimension, the expressions that its subscripts stay below.
    ends: list[set[str]]
    # The type of a whole cell, and the path to the element in it.
    cell: tuple[str, str]
    is_written: bool = False
    # In some runs this array starts one row before that one, in the same memory.
    overlaid: "Array | None" = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return f"a{self.number}"

    @property
    def type(self) -> str:
        return f"Cell{self.number}"

    def at(self, *subscripts: tuple[str, str]) -> str:
        """Each subscript comes with what it stays below."""
        for ends, (_, end) in zip(self.ends, subscripts, strict=True):
            ends.add(end)
        return f"A{self.number}({', '.join(text for text, _ in subscripts)})"

    def extents(self) -> list[str]:
        found = [
            reduce(lambda x, y: f"MAX({x}, {y})", sorted(ends) or ["1"])
            for ends in self.ends
        ]
        if self.layout == "global":
            # In capitals, a size is the largest of all runs.
            return [re.sub("[a-z]+", lambda size: size[0].upper(), x) for x in found]
        return found

    def count(self) -> str:
        return " * ".join(f"({extent})" for extent in self.extents())

    def row_length(self) -> str:
        """A size itself, or the name of a variable."""
        length = self.extents()[-1]
        return length if length.isalnum() else f"{self.name}_ld"

    def declare(self) -> list[str]:
        name, (whole, path) = self.name, self.cell
        if len(self.ends) == 1:
            access = f"(i) {name}[i]"
        elif self.layout in ("pointer", "restrict"):
            access = f"(i, j) {name}[(i) * {self.row_length()} + (j)]"
        else:
            access = f"(i, j) {name}[i][j]"
        lines = [f"typedef {whole} {self.type};"]
        if self.layout == "global":
            shape = "".join(f"[{extent}]" for extent in self.extents())
            lines.append(f"{self.type} {name}{shape};")
        return [*lines, f"#define A{self.number}{access}{path}"]

    def parameters(self) -> dict[str, str]:
        """Maps each name to its declaration."""
        if self.layout == "global":
            return {}
        name, length = self.name, self.row_length()
        declarator = {
            "pointer": f"*{name}",
            "restrict": f"*restrict {name}",
            "variable": f"(*{name})[{length}]",
            "table": f"**{name}",
        }[self.layout]
        needs_length = len(self.ends) == 2 and length.startswith(name)
        lengths = {length: f"int {length}"} if needs_length else {}
        return lengths | {name: f"{self.type} {declarator}"}

    def first(self) -> str:
        return f"{self.name}_cells[e]{self.cell[1]}"

    def allocate(self, rng: random.Random) -> list[str]:
        name, cells, extents = self.name, f"{self.name}_cells", self.extents()
        if self.layout == "global":
            return [f"{self.type} *{cells} = (void *)&{name};"]

        def fenced(size: str) -> str:
            return f"fenced({size}, (run + {rng.randint(0, 1)}) % 2)"

        row = f"({extents[1]})" if len(extents) == 2 else "1"
        size = f"({self.count()}{f' + {row}' * bool(self.overlaid)})"
        lines = [f"{self.type} *{cells} = {fenced(f'{size} * sizeof *{cells}')};"]
        if self.overlaid:
            other = f"{self.overlaid.name}_cells"
            lines.append(f"if (run % 4) {other} = (void *)({cells} + {row});")
            lines.append(f"{self.overlaid.name} = (void *){other};")
        for key, declaration in self.parameters().items():
            if key != name:
                lines.append(f"{declaration} = {row};")
            elif self.layout == "table":
                table = fenced(f"({extents[0]}) * sizeof *{name}")
                place = rng.choice(["e"] * 3 + [f"({extents[0]} - 1 - e)"])
                lines.append(f"{declaration} = {table};")
                lines.append(
                    f"FILL({name}[e], {extents[0]}, {cells} + {place} * {row})"
                )
            else:
                plain = declaration.replace("restrict ", "")
                lines.append(f"{plain} = (void *){cells};")
        return lines

    def fill(self) -> str:
        value = CONTENTS[self.content].format(type=self.element, number=self.number)
        return f"FILL({self.first()}, {self.count()}, {value})"

    def absorb(self) -> str:
        return f"ABSORB({self.first()}, {self.count()})"
