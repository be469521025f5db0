"""usage: kernels.py SEED [COUNT]

Prints a C program of COUNT random kernels for mapping, free of undefined
behavior. Each works on globals of its own with constant sizes, or through
pointers that may overlap with sizes known at run time, and prints a checksum.
"""

import random
import sys
from collections.abc import Callable

from helpers import Helper

ELEMENTS = ["float", "float", "uint32_t", "uint32_t", "uint16_t", "uint8_t", "uint64_t"]
COUNTERS = ["int"] * 5 + ["long", "long long", "short"]

PRELUDE = """\
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static volatile int zero;
static uint32_t seed = 1;

static inline int clamp(int v, int low, int high) {
  return v < low ? low : v > high ? high : v;
}

static inline uint32_t mix(uint32_t hash, uint32_t bits) {
  hash = (hash ^ bits) * 16777619u;
  return hash ^ hash >> 15;
}

static inline uint32_t bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return value != value ? 1 : bits;
}

#define BITS(v) _Generic((v), float: bits_of(v), default: (uint32_t)(v))
#define FILL(x, count)                                                        \\
  for (int e = 0; e < (count); e++)                                           \\
    (x)[e] = (seed = seed * 1664525u + 1013904223u) >> 24
#define HASH(x, count)                                                        \\
  for (int e = 0; e < (count); e++)                                           \\
    hash = mix(hash, BITS((x)[e]))
"""


class Kernel:
    """A few nests over `i` < n and `j` < m, on the arrays a to d and `key`."""

    def __init__(self, draw: random.Random, number: int, seed: int) -> None:
        self.draw = draw
        # Flags have their own stream, so that they do not change a seed's loops.
        self.draw_flag = random.Random(f"flags/{seed}/{number}")
        self.name = f"k{number}"
        self.type = draw.choice(ELEMENTS)
        self.has_pointers = draw.random() < 0.45
        self.is_fixed = draw.random() < (0.25 if self.has_pointers else 0.85)
        self.n, self.m = draw.choice(
            [
                (draw.randint(0, 9), draw.randint(0, 9)),
                (draw.randint(10, 70), draw.randint(1, 40)),
                (draw.choice([16, 32, 64]), draw.choice([4, 8, 16])),
                (draw.randint(200, 1500), draw.randint(1, 5)),
                (draw.randint(2, 9), draw.randint(200, 1200)),
            ]
        )
        self.pad = draw.choice([0, 0, 0, 1, 3])
        self.sizes = dict.fromkeys("abcd", 1)
        self.target = "a"
        self.is_tangled = False
        self.nests = [self.nest() for _ in range(draw.randint(1, 3))]

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def at(self, array: str, subscript: str, end: int) -> str:
        """`subscript` lies below `end`."""
        self.sizes[array] = max(self.sizes[array], end)
        return f"{array}[{subscript}]"

    def source(self) -> str:
        others = [x for x in "abcd" if x != self.target or self.is_tangled]
        return self.draw.choice(others)

    def own_subscript(self, is_inner: bool) -> tuple[str, int]:
        """One that differs between iterations, or nearly so."""
        n, m, ld = self.n, self.m, self.m + self.pad
        if is_inner:
            return self.draw.choice(
                [
                    ("i * M + j", n * m),
                    ("i * M + j", n * m),
                    ("i * LD + j", n * ld),
                    ("j * N + i", n * m),
                    ("j * (N + 2) + i + 1", (n + 2) * m),
                    ("(N - 1 - i) * M + j", n * m),
                    ("i * M + M - 1 - j", n * m),
                    ("j * N + N - 1 - i", n * m),
                    ("2 * (i * M + j)", 2 * n * m),
                ]
            )
        return self.draw.choice(
            [
                ("i", n),
                ("i", n),
                ("i + 3", n + 3),
                ("N - 1 - i", n),
                ("2 * i + 1", 2 * n),
                ("i * (LD + 1)", n * (ld + 1)),
                ("(i + M) % (N + 3)", n + 3),
                ("(i + M) & 63", 64),
            ]
        )

    def any_subscript(self, is_inner: bool) -> tuple[str, int]:
        n, m, ld = self.n, self.m, self.m + self.pad
        if self.chance(0.5):
            text, end = self.own_subscript(is_inner and self.chance(0.8))
            halo = self.draw.choice([0, 0, 0, 1, 2, 40])
            return f"({text}) + {halo}", end + halo
        outer = [
            ("3", 4),
            ("i / 2", n),
            ("(unsigned)i >> 2", n),
            ("clamp(i - 2, 0, N - 1)", n),
            ("key[i]", 256),
            ("key[i] & 7", 8),
            ("(uint8_t)(i + 250)", 256),
            ("(i * i) & 31", 32),
        ]
        inner = [
            ("j", m),
            ("M - 1 - j", m),
            ("i + j", n + m),
            ("i + M - j", n + m + 1),
            ("(i + 1) * LD + j", (n + 1) * ld),
            ("(j + 1) * N + i", n * (m + 1)),
            ("(i + j) % M", m),
            ("i * M + (j ^ 1)", n * m + 1),
            ("i * M + (unsigned)j / 4", n * m),
            ("i * M + clamp(j + 1, 0, M - 1)", n * m),
        ]
        return self.draw.choice(inner if is_inner and self.chance(0.8) else outer)

    def load(self, is_inner: bool) -> str:
        return self.at(self.source(), *self.any_subscript(is_inner))

    def value(self, is_inner: bool) -> str:
        x, y = self.load(is_inner), self.load(is_inner)
        if self.type == "float":
            forms = [f"{x} * 0.5f + {y}", f"{x} - {y}", f"sqrtf(fabsf({x}))"]
        else:
            forms = [f"{x} * 3u + {y}", f"({x} ^ {y}) + (unsigned)i"]
        return self.draw.choice([*forms, x, f"({x} > 99 ? {y} : 1)"])

    def store(self, is_inner: bool, value: str = "") -> str:
        pick = self.any_subscript if self.chance(0.12) else self.own_subscript
        place = self.at(self.target, *pick(is_inner))
        test = self.draw.choice([""] * 8 + ["if (key[i] & 1) ", "if (i != 1) "])
        sign = self.draw.choice(["=", "=", "+="])
        return f"{test}{place} {sign} {value or self.value(is_inner)};"

    def with_flag(self, body: str, share: float) -> str:
        """May set a variable in a loop's body, that only the caller reads."""
        draw = self.draw_flag
        if draw.random() >= share:
            return body
        place = draw.choice(["flag", "flag", "marks[1]", "narrow", "wide"])
        value = draw.choice(["1", "1", "M + 1", "total", "i"])
        test = draw.choice([""] * 4 + ["if (key[i] > 250) ", "if (i == M) "])
        flag = f"{test}{place} {draw.choice(['=', '=', '=', '|='])} {value};"
        return draw.choice([f"{flag} {body}", f"{body} {flag}"])

    def inner(self, body: str) -> str:
        head = self.draw.choice(
            ["int j = 0; j < M; j++"] * 8
            + [
                "int j = M - 1; j >= 0; j--",
                "int j = 1; j < M - 1; j++",
                "int j = 0; j < M; j += 2",
                "int j = i; j < M; j++",
                "int j = 0; j < M && j < i; j++",
                "int j = 0; (j < M) & (j != key[i]); j++",
                "int j = 0; j < (M - 5 > 0 ? M - 5 : 0) % 4u; j++",
                "int j = 1; j < M; j *= 2",
            ]
        )
        return f"for ({head}) {{ {self.with_flag(body, 0.06)} }}"

    def line(self) -> str:
        return " ".join(self.store(False) for _ in range(self.draw.randint(1, 2)))

    def plane(self) -> str:
        return self.inner(self.store(True))

    def filter(self) -> str:
        taps = self.inner(f"sum += {self.value(True)};")
        return f"{self.type} sum = 0; {taps} {self.store(False, 'sum')}"

    def private(self) -> str:
        place = self.draw.choice(["row", "row", "static", "array"])
        array = self.source() if place == "array" else "row"
        if place == "array":
            self.at(array, "", self.m)
        storage = "static " * (place == "static")
        head = f"{storage}{self.type} row[{self.m + 1}];" * (place != "array")
        fill = f"{array}[j] = {self.value(True)};"
        if place == "row":
            fill = f"for (int j = 0; j < M; j++) {fill}"
        else:
            fill = self.inner(fill)
        return f"{head} {fill} {self.inner(self.store(True, f'{array}[M - 1 - j]'))}"

    def combine(self, place: str, is_inner: bool) -> str:
        value = f"BITS({self.load(is_inner)})"
        return self.draw.choice(
            [f"{place} {sign}= {value};" for sign in "++-^|&"]
            + [
                f"{place} *= {value} | 1;",
                f"{place} = {value} - {place};",
                f"if ({value} & 2) {place}++;",
                f"if ({value} & 2) {place} = 0; else {place}++;",
                f"{place} = {value};",
                f"{{ uint32_t v = {value}; {place} = v < {place} ? v : {place}; }}",
                f"{{ int v = {value}; if (v > (int){place}) {place} = v; }}",
            ]
        )

    def reduction(self) -> str:
        scalars = ["total", "total", "narrow", "wide"]
        bins = ["bins[key[i] & 15]", "bins[i & 7]", "bins[2]"]
        place = self.draw.choice(scalars + bins)
        if self.chance(0.3):
            return self.inner(self.combine(place, True))
        extra = self.draw.choice(
            ["", "", "", self.store(False), self.combine(place, False)]
        )
        return f"{self.combine(place, False)} {extra}"

    def histogram(self) -> str:
        before = self.draw.choice(["", "", "", "bins[i & 3] = 1;"])
        after = self.draw.choice(["", "", self.store(False, "bins[key[i] >> 4]")])
        return f"{before} bins[key[i] & 15] += i; {after}"

    def library(self) -> str:
        ld = self.m + self.pad
        step = self.draw.choice(["M", "LD"])
        to = "&" + self.at(self.target, f"i * {step}", self.n * ld + 1)
        start = "&" + self.at(self.source(), "i * LD + 1", self.n * ld + 2)
        size = f"M * sizeof({self.type})"
        return self.draw.choice(
            [f"memmove({to}, {start}, {size});", f"memset({to}, i & 31, {size});"]
        ) + self.draw.choice(["", self.plane()])

    def walk(self) -> str:
        self.at(self.target, "", self.n * (self.m + self.pad) + 1)
        skip = self.draw.choice(["", "out += LD - M;"])
        return f"{self.inner(f'*out++ = {self.value(True)};')} {skip}"

    def recurrence(self) -> str:
        step = f"state = state / 2 + {self.load(False)};"
        return f"{step} {self.store(False, 'state')}"

    def channels(self) -> str:
        """The iterations depend on each other, but mostly within a column."""
        n, m = self.n, self.m
        kept = self.draw.choice(["j"] * 4 + ["2 * j", "j / 2", "1", "(i + j) % M"])
        state = self.at("d", kept, 2 * m + 2)
        sample = self.at(self.source(), "i * M + j", n * m)
        before = self.draw.choice(["", "", f"{self.type} gain = {self.load(False)};"])
        update = self.draw.choice([f"{state} / 2 + {sample}"] * 3 + [sample])
        update += " + gain" * bool(before)
        self.at(self.target, "", n * m + 1)
        result = self.draw.choice([f"*out++ = {state};", self.store(True, state), ""])
        return f"{before} {self.inner(f'{state} = {update}; {result}')}"

    def nest(self) -> str:
        self.target = self.draw.choice("abc")
        self.is_tangled = self.chance(0.2)
        shapes: list[Callable[[], str]] = [self.line, self.plane, self.reduction] * 2
        shapes += [self.channels] * 2
        shapes += [self.filter, self.private, self.histogram]
        shapes += [self.library, self.walk, self.recurrence]
        body = self.with_flag(self.draw.choice(shapes)(), 0.2)
        counter = self.draw.choice(COUNTERS)
        head = self.draw.choice(
            ["i = 0; i < N; i++"] * 6
            + [
                "i = N - 1; i >= 0; i--",
                "i = 1; i < N - 1; i++",
                "i = 0; i < N; i += 3",
            ]
        )
        loop = f"out = {self.target};\n    for ({counter} {head}) {{ {body} }}"
        if self.chance(0.08):
            loop = (
                f"out = {self.target};\n    {counter} i = 0;"
                f" if (N > 0) do {{ {body} }} while (++i < N);"
            )
        rounds = "for (int round = 0; round < 2; round++) " * self.chance(0.15)
        return f"  {rounds}{{\n    {loop}\n  }}"

    def arrays(self) -> tuple[list[str], dict[str, int], dict[str, str]]:
        """The declarations, each object's size, and where a to d point."""
        sizes = {f"{self.name}{x}": size for x, size in self.sizes.items()}
        places = {x: f"{self.name}{x}" for x in self.sizes}
        if self.has_pointers and self.chance(0.4):
            one, other = self.draw.sample("abcd", 2)
            shift = self.draw.choice([0, 1, self.m, self.sizes[other]])
            places[one] = f"{places[other]} + {shift}"
            sizes[places[other]] = max(self.sizes[other], self.sizes[one] + shift)
        lines = []
        for name, size in sizes.items():
            first = ", ".join(str(x * 7 % 90 + 1) for x in range(min(size, 60)))
            image = f" = {{{first}}}" * self.chance(0.3)
            lines.append(
                f"{'static ' * self.chance(0.5)}{self.type} {name}[{size}]{image};"
            )
        return lines, sizes, places

    def text(self) -> str:
        name, element = self.name, self.type
        lines, sizes, places = self.arrays()
        fills = [x for x, line in zip(sizes, lines, strict=True) if "=" not in line]
        keys = max(self.n, 1)
        lines.append(f"uint8_t {name}key[{keys}]; uint32_t {name}bins[16];")
        lines.append(f"int {name}flag; uint8_t {name}marks[2];")
        shape = {"N": self.n, "M": self.m, "LD": self.m + self.pad}
        macros = {x: f"{name}{x}" for x in ("key", "bins", "flag", "marks")}
        parameters, arguments = ["uint32_t total"], ["7"]
        if self.is_fixed:
            macros |= {x: str(value) for x, value in shape.items()}
        else:
            parameters += [f"int {x}" for x in shape]
            arguments += [f"zero + {value}" for value in shape.values()]
        if self.has_pointers:
            parameters += [f"{element} *{x}" for x in places]
            arguments += [f"{place} + zero" for place in places.values()]
        else:
            macros |= places
        keeps = "__attribute__((noinline)) " * self.chance(0.7)
        return "\n".join(
            [
                *lines,
                *(f"#define {x} {value}" for x, value in macros.items()),
                f"{keeps}static uint32_t {name}({', '.join(parameters)}) {{",
                f"  uint16_t narrow = 5; uint64_t wide = 9; {element} state = 1, *out;",
                *self.nests,
                "  return mix(mix(total, narrow), BITS(state) + (wide ^ wide >> 32));",
                "}",
                *(f"#undef {x}" for x in macros),
                f"__attribute__((noinline)) static void run_{name}(void) {{",
                *(f"  FILL({x}, {sizes[x]});" for x in fills),
                f"  FILL({name}key, {keys}); FILL({name}bins, 16);",
                f"  uint32_t hash = {name}({', '.join(arguments)});",
                *(f"  HASH({x}, {size});" for x, size in sizes.items()),
                f"  HASH({name}bins, 16); HASH(&{name}flag, 1); HASH({name}marks, 2);",
                f'  printf("{name} %08x\\n", (unsigned)hash);',
                "}\n",
            ]
        )


def program(seed: int, count: int) -> str:
    draw = random.Random(seed)
    kernels = [Kernel(draw, number, seed) for number in range(count)]
    calls = "".join(f"  run_{kernel.name}();\n" for kernel in kernels)
    texts = "\n".join(kernel.text() for kernel in kernels)
    return f"{PRELUDE}\n{texts}\nint main(void) {{\n{calls}}}\n"


def math_program(seed: int) -> tuple[str, str]:
    """A program that passes constants to helpers with math calls, and the helpers.
    A machine's library rounds otherwise than the host's, and than LLVM's folding."""
    draw = random.Random(f"math/{seed}")
    helpers = [
        Helper(draw, f"helper{x}", "float", 0.85, draw.choice(["", "port", "port"]))
        for x in range(draw.randint(1, 3))
    ]
    size = draw.choice([4, 16, 50])
    lines = [f"FILL(in, {size});"]
    for _ in range(draw.randint(6, 16)):
        helper = draw.choice(helpers)
        if draw.random() < 0.3:
            call = helper.call("in[i] / 256")
            lines.append(f"for (int i = 0; i < {size}; i++) out[i] = {call};")
        else:
            value = draw.choice(["1", "in[1] / 256"])
            lines.append(f"out[{draw.randrange(size)}] = {helper.call(value)};")
        lines.append("show();")
    heads = "".join(f"{helper.head};\n" for helper in helpers)
    body = "\n  ".join(lines)
    main = f"""{PRELUDE}
{heads}float in[{size}], out[{size}];

__attribute__((noinline)) static void show(void) {{
  uint32_t hash = 0;
  HASH(out, {size});
  printf("%08x\\n", (unsigned)hash);
}}

int main(void) {{
  {body}
}}
"""
    definitions = "\n".join(helper.define() for helper in helpers)
    return main, f"#include <math.h>\nvolatile int port;\n{definitions}\n"


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not all(map(str.isdigit, sys.argv[1:])):
        sys.exit(__doc__)
    print(program(int(sys.argv[1]), int([*sys.argv, "6"][2])), end="")
