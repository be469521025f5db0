"""Random C programs for the WCET analyser, free of undefined behaviour.

Loops and branches follow from a few inputs, so the worst of many runs is close to
the true worst case. The first task mixes them. Each other one is a single
statement, so that no slack elsewhere hides a bound that is too low.
"""

import random
from collections.abc import Callable

import written_tasks

PRELUDE = """\
#include <stdint.h>
#include <string.h>
#define APART __attribute__((noinline))
volatile uint32_t zero;
uint32_t in[3], seen, table[256], *somewhere;
volatile uint32_t sink;
unsigned char bytes[2][320], *anywhere;
double real = 3;
uint64_t wide;
static const unsigned char lengths[8] = {3, 17, 0, 9, 40, 1, 22, 5};
APART static void spend(uint32_t n) { while (n--) sink = n; }
APART static uint32_t cheap(uint32_t x) { return x + 1; }
APART static uint32_t costly(uint32_t x) { spend(30); return x ^ 5; }
APART static uint32_t varied(uint32_t x) { spend(x & 15); return x >> 1; }
static uint32_t (*const choices[4])(uint32_t) = {cheap, costly, varied, cheap};
APART static _Bool tries(uint32_t x) { if (x & 4) return 0; spend(20); return 1; }
APART static void put(uint32_t *to, uint32_t x) { *to = x; }
APART static uint32_t tree(int n) {
  sink = 0;
  return n < 2 ? 1 : tree(n - 1) * 3 ^ tree(n - 2);
}
// annotation: loop drain max 7
APART void drain(uint32_t n) { while (n != zero) sink = n--; }
// annotation: call dispatch targets cheap, costly, varied
APART uint32_t dispatch(uint32_t x) {
  static uint32_t (*volatile chosen)(uint32_t);
  chosen = choices[x & 3];
  x = chosen(x);
  return sink = x;
}
// annotation: recursion ping depth 4
// annotation: recursion pong depth 4
APART uint32_t ping(uint32_t), pong(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                    uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);
"""

# What an annotation promises holds for arguments from 0 to 7.
RECURSIONS = """\
APART uint32_t ping(uint32_t n) {{
  uint32_t a = n, b = seen, c = in[0], local[8] = {{n}};
  {ping_before}
  if (n != zero) b ^= pong(n - 1, a, b, c, 4, 5, 6, 7, local[c & 7], {passed});
  {ping_after}
  return sink = a ^ b ^ c;
}}
APART uint32_t pong(uint32_t n, uint32_t a, uint32_t b, uint32_t d, uint32_t e,
    uint32_t f, uint32_t g, uint32_t h, uint32_t i, uint32_t c) {{
  uint32_t local[8] = {{d, e, f, g, h, i}};
  {pong_before}
  for (uint32_t call = 0; call < {calls} && n != zero; call++) a += ping(n - 1);
  {pong_after}
  return sink = a ^ b ^ c;
}}
"""

MAIN = """\
int main(int argc, char **argv) {
  // With an argument, only the written tasks run, and the long one that often.
  written(argc > 1 ? argv[1][0] - '0' : 1);
  if (argc > 1) return 0;
  static const uint32_t edges[8] = {0, -1u, 1u << 31, ~(1u << 31), 1, 255, 128, 127};
  uint32_t state = 1;
  for (int run = 0; run < 150; run++) {
    for (int i = 0; i < 3 + 256; i++) {
      state = state * 1664525u + 1013904223u;
      uint32_t value = state ^ state >> 15;
      if (run < 8 || value % 4 == 0) value = edges[run < 8 ? run : value >> 29];
      if (i < 3) in[i] = value; else if (run % 16 < 2) table[i - 3] = value;
    }
    somewhere = run & 1 ? &seen : table + run;
    anywhere = bytes[0] + run % 8;
    all();
  }
  return 0;
}
"""

ENTRIES = [f"task{number}" for number in range(8)]
CASTS = ["uint8_t", "int8_t", "uint16_t", "int16_t", "int32_t"]
CONSTANTS = [0, 1, 2, 3, 4, 7, 8, 15, 31, 100, 255, 256, 0x7FFFFFFF, 0xFFFFFFF0]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.readable = ["a", "b", "c"]
        self.callable: list[str] = []
        self.names = 0
        self.is_bare = False

    def fresh(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def value(self, depth: int = 2) -> str:
        pick = self.random.choice
        if depth == 0 or self.random.random() < 0.25:
            others = [f"{pick(CONSTANTS)}u", "seen", f"local[{pick(range(8))}]"]
            return f"(uint32_t){pick([*self.readable, self.readable[-1], *others])}"
        x, y = self.value(depth - 1), self.value(depth - 1)
        return pick(
            [
                f"({x} {pick('+-*&|^')} {y})",
                f"({x} {pick('+-*&|^')} {pick(CONSTANTS)}u)",
                f"({x} {pick(['<<', '>>'])} {pick([1, 2, 8, 24, 31, f'({y} & 31)'])})",
                f"(uint32_t)((int32_t){x} >> {pick([1, 16, 28])})",
                f"(uint32_t)({pick(CASTS)}){x}",
                f"({x} {pick('/%')} {pick([3, 10, 16, f'({y} | 1)'])})",
                f"(uint32_t)((int32_t){x} {pick('/%')} {pick([3, 8, -7])})",
                f"({self.test(depth - 1)} ? {x} : {y})",
                f"(uint32_t){pick(['table', 'local', 'lengths'])}[{x} & 7]",
            ]
        )

    def test(self, depth: int = 1) -> str:
        pick = self.random.choice
        cast = pick([*CASTS, "uint32_t"])
        relation = pick(["<", "<=", ">", ">=", "==", "!="])
        one = f"(({cast}){self.value(depth)} {relation} ({cast}){self.value(0)})"
        if depth and self.random.random() < 0.3:
            return f"({one} {pick(['&&', '||', '&', '|'])} {self.test(0)})"
        return one

    def count(self) -> str:
        x, most = self.value(), self.random.choice([3, 7, 15])
        return self.random.choice(
            [
                f"{self.random.randrange(20)}",
                f"({x} & {most})",
                f"({x} % {most + 2})",
                f"({x} >> 28)",
                f"({x} < {most} ? {x} : {most})",
                f"(uint32_t)((int8_t){x} / 16 + 8)",
            ]
        )

    def body(self, depth: int, counter: str) -> str:
        self.readable.append(counter)
        text = f"spend({counter} & 3);" if self.is_bare else self.block(depth - 1)
        if self.random.random() < 0.25:
            text += f" if {self.test()} break; spend(2);"
        self.readable.pop()
        return f"{{ sink = 1; {text} }}"

    def loop(self, depth: int) -> str:
        pick = self.random.choice
        i, n = self.fresh(), self.fresh()
        kind = pick([*CASTS, "int32_t", "uint32_t", "int64_t"])
        step, start = pick([1, 1, 2, 3, 5]), pick([0, 0, 1, 9])
        most = pick([2, 5, 12])
        bound = f'_Pragma("loopbound min 0 max {most}")'
        bound += f' _Pragma("clang loop unroll_count({1 + most % 3})")'
        opening = f"{{ const uint32_t {n} = {self.count()};"
        head = pick(
            [
                f"for ({kind} {i} = {start}; {i} < ({kind}){n}; {i} += {step})",
                f"for ({kind} {i} = {start}; {i} <= ({kind}){n}; {i} += {step})",
                f"for ({kind} {i} = 0; {i} != ({kind})({n} * {step}); {i} += {step})",
                f"for (int {i} = {n}; {i} {pick(['>', '>='])} {start}; {i} -= {step})",
                f"for (int {i} = {self.count()}; {i} < (int){n}; {i}++)",
                f"for (uint32_t {i} = {n}; {i}--;)",
                f"for (uint32_t {i} = -{n}; {i} != {start}; {i}++)",
                f"for (uint32_t {i} = 0; {i} < {n}; {i} += 1 + {self.test()})",
                f"for (uint32_t {i} = {self.value()}; {i}; {i} >>= {pick([3, 7])})",
                f"for (uint32_t {i} = 1; {i} < {n} * 9; {i} *= 2)",
                f"for (uint32_t {i} = 0; {i} != {n} - 2 && {i} < 9; {i}++)",
                f"{bound} for (uint32_t {i} = 0;"
                f" {i} < {n} && {i} != {most} + zero; {i}++)",
                f"for (uint32_t *p{i} = table, {i} = 0;"
                f" p{i} {pick(['<', '!='])} table + {n}; {i} = *p{i}++)",
            ]
        )
        if self.random.random() < 0.08:
            head = f"uint32_t {i} = 0; if {self.test()} goto in{i};"
            head += f" for (; {i} < {n}; {i}++)"
            return f"{opening} {head} {{ sink = 2; in{i}: {self.body(depth, i)} }} }}"
        return f"{opening} {head} {self.body(depth, i)} }}"

    def sweep(self) -> str:
        """A nest that dspc may restructure, and that the caches feel."""
        pick = self.random.choice
        stride, rows, columns = (
            pick([1, 8, 16]),
            pick([4, 15]),
            pick([16, "i", self.count()]),
        )
        store = pick(["a +=", "table[j + 16 * i] ^=", "bytes[1][j + i] +="])
        return (
            f"for (uint32_t i = 0, n = {columns}; i < {rows}; i++, n = {pick('ni')})"
            f" for (uint32_t j = 0; j < n; j++)"
            f" {store} table[(j * {stride} + i) & 255];"
        )

    def plain(self) -> str:
        pick = self.random.choice
        target, x, count = pick("abc"), self.value(), self.count()
        test = self.test()
        return pick(
            [
                f"{target} = {x};",
                f"{target} += {pick([1, 2, count])};",
                f"{pick(['seen', '*somewhere', f'local[{count} & 7]'])} = {x};",
                f"table[{x} & 255] = {count};",
                f"put({pick(['&seen', 'somewhere', f'local + ({count} & 7)'])}, {x});",
                f"spend({count});",
                f"spend({count} * 3);",
                f"if {test} spend(9); sink = 3;"
                f" if ({pick(['', '!'])}{test}) spend(14);",
                f"if ({pick(['', '!'])}tries({x})) spend(25);",
                f"{target} = choices[{x} & 3]({count});",
                f"{target} ^= tree({pick([1, 4, 6])});",
                pick([f"drain({x} & 7);", f"{target} = dispatch({x});"]),
                *(f"{target} += ping({x} & 7);" for _ in self.callable[:1]),
                f"memset(anywhere, 1, {count} * {pick([1, 5])});",
                f"memcpy(bytes[1] + ({x} & 3), anywhere, {count} * {pick([1, 7])});",
                pick(["wide = wide / (a | 1) + b;", "real = real / 3 + a;"]),
                self.sweep(),
                *(f"{target} = {name}({x}, {count}, c);" for name in self.callable),
            ]
        )

    def switch(self, depth: int) -> str:
        cases = "".join(
            f" case {case}: spend({self.random.randrange(9)}); {self.plain()}"
            + self.random.choice([" break;", " break;", ""])
            for case in range(self.random.choice([3, 6]))
        )
        return f"switch ({self.count()}) {{{cases} }}"

    def branch(self, depth: int) -> str:
        first, second = self.block(depth - 1), self.block(depth - 1)
        return f"if {self.test()} {{ {first} }} else {{ {second} }}"

    def block(self, depth: int) -> str:
        kinds: list[Callable[[int], str]] = [self.branch, self.switch]
        kinds += [self.loop] * 4
        return "\n  ".join(
            self.random.choice(kinds)(depth)
            if depth and self.random.random() < 0.6
            else self.plain()
            for _ in range(self.random.choice([1, 1, 2, 3]))
        )

    def function(self, head: str, body: str) -> str:
        local = "uint32_t local[8] = {1, 2, 3};"
        return f"{head} {local}\n  {body}\n  sink = a ^ b ^ c;"

    def program(self, written: list[written_tasks.Task]) -> str:
        places = ["ping_before", "ping_after", "pong_before", "pong_after"]
        recursions = RECURSIONS.format(
            **{place: self.block(self.random.randrange(2)) for place in places},
            passed=self.count(),
            calls=self.random.choice([1, 2, "(c & 1) + 1"]),
        )
        head = f"{self.random.choice(['APART', ''])} static uint32_t helper"
        head += "(uint32_t a, uint32_t b, uint32_t c) {"
        helper = self.function(head, self.block(1))
        self.callable = ["helper"] * 2
        start = "(void) { uint32_t a = in[0], b = in[1], c = in[2];"
        tasks = [self.function(f"APART void {ENTRIES[0]}{start}", self.block(2))]
        self.is_bare = True
        for name in ENTRIES[1:]:
            statement = self.loop(1) if self.random.random() < 0.7 else self.plain()
            tasks.append(self.function(f"APART void {name}{start}", statement))
        calls = "".join(f" {name}();" for name in ENTRIES)
        body = " }\n".join([f"{helper} return b;", *tasks, f"void all(void) {{{calls}"])
        more = written_tasks.PRELUDE + "".join(task.text for task in written)
        runs = "".join(f"  {{ {task.run} }}\n" for task in written)
        more += f"APART void written(uint32_t outer) {{\n{runs}}}\n"
        return f"{PRELUDE}{recursions}{body} }}\n{more}{MAIN}"


def random_task(seed: int, written: list[written_tasks.Task]) -> str:
    return Generator(seed).program(written)
