"""Random sums of products, each in a random spelling of the same operations.

The kernel is `out[i][j] = sum over k of a[...] * b[...]`. A seed picks it, and
then how its loops, its sum and its accesses are written.
"""

import random
from dataclasses import dataclass

# The subscripts of `a` and of `b`.
SUBSCRIPTS = [
    ("i * p + K", "K * n + j"),
    ("i * p + K", "j * p + K"),
    ("K * m + i", "K * n + j"),
    ("K", "i * (n + p) + j + K"),
    ("K", "(i + K) * n + j"),
    ("i + K", "j + p - 1 - K"),
]
OUTER = [
    "plain",
    "count-down",
    "flat",
    "tiled",
    "chunked",
    "handle",
    "direction",
    "jammed",
    "scratch-row",
    "scatter",
]
SUMS = ["plain", "unrolled", "odd-first", "ifs", "switch", "tests", "helper", "tiled"]
READS = ["plain", "checked", "pointer", "reset", "scratch", "table", "rotating"]

HEAD = """#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
typedef {type} T;
#define MIN(x, y) ((x) < (y) ? (x) : (y))
enum {{ Size = {size} }};
typedef struct {{ T *at; int room, backwards; }} Handle;
static inline T get(const T *x, int at, int room) {{
  if (at < 0 || at >= room) {{
    printf("bad index %d\\n", at);
    exit(0);
  }}
  return x[at];
}}
"""
MAIN = """static T a[Size], b[Size], out[Size];
static void run(int m, int n, int p, int room, int shift) {{
  Handle handle = {{out, room, 0}};
  kernel(m, n, p, a, shift ? out + shift : b, out, &handle);
  double sum = 0;
  for (int i = 0; i < m * n + 9; i++)
    sum += (double)out[i] * (i % 11 + 1);
  printf("%a\\n", sum);
}}
int main(int argc, char **argv) {{
  for (int i = 0; i < Size; i++)
    a[i] = (T)(i * 7 % 19) / 3, b[i] = (T)(i * 5 % 23) / 4;
  if (argc > 1) {{
    double best = 1e9;
    for (int round = 0; round < 15; round++) {{
      Handle handle = {{out, Size, 0}};
      clock_t start = clock();
      for (int call = 0; call < 4; call++, handle.at = out)
        kernel(200 + argc, 250 + argc, 97 + argc, a, b, out, &handle);
      best = MIN(best, (double)(clock() - start) / CLOCKS_PER_SEC);
    }}
    fprintf(stderr, "seconds %f\\n", best);
    return 0;
  }}
{calls}
}}
"""


@dataclass(frozen=True)
class Spelling:
    outer: str = "plain"
    sum: str = "plain"
    reads: str = "plain"
    factor: int = 4
    tile: int = 16

    def __str__(self) -> str:
        return f"{self.outer} loops, {self.sum} sum, {self.reads} reads"


def draw_spelling(seed: int) -> Spelling:
    draw = random.Random(f"spelling/{seed}")
    return Spelling(
        draw.choice(OUTER),
        draw.choice(SUMS),
        draw.choice(READS),
        draw.choice([2, 4, 4, 8]),
        draw.choice([3, 8, 16, 32]),
    )


def write_sum(how: Spelling, term: str) -> str:
    """`term` adds the product for the iteration `K`."""

    def at(k: str) -> str:
        return term.replace("K", f"({k})")

    by = how.factor
    group = " ".join(at(f"k + {more}") for more in range(by))
    whole = f"int k = 0; for (; k + {by} <= p; k += {by}) {{ {group} }}\n"
    plain = f"for (int k = 0; k < p; k++) {{ {at('k')} }}\n"
    if how.sum == "unrolled":
        return f"{whole}for (; k < p; k++) {{ {at('k')} }}\n"
    if how.sum == "odd-first":
        return (
            f"for (int k = 0; k < p % {by}; k++) {{ {at('k')} }}\n"
            f"for (int k = p % {by}; k < p; k += {by}) {{ {group} }}\n"
        )
    if how.sum == "ifs":
        rest = (f"if (k + {i} < p) {{ {at(f'k + {i}')} }}\n" for i in range(by - 1))
        return whole + "".join(rest)
    if how.sum == "switch":
        cases = (f"case {i}: {at(f'p - {i}')}\n" for i in range(by - 1, 0, -1))
        return f"{whole}switch (p & {by - 1}) {{ {''.join(cases)} }}\n"
    if how.sum == "tests":
        return (
            "for (int t = 0; t < j + p; t++)\n"
            f"if (t - j >= 0 && t - j < p) {{ {at('t - j')} }}\n"
        )
    if how.sum == "tiled":
        return (
            f"for (int k0 = 0; k0 < p; k0 += {how.tile})\n"
            f"for (int k = k0; k < MIN(p, k0 + {how.tile}); k++) {{ {at('k')} }}\n"
        )
    return f"if (p > 0) {plain}" if how.sum == "helper" else plain


def write_loops(how: Spelling, start: str, body: str) -> str:
    """`start` comes first for each `i`, and `body` leaves the result in `sum`."""
    tile, rows = how.tile, "for (int i = 0; i < m; i++)"
    cell = f"{{ {body} out[i * n + j] = sum; }}"
    columns = "for (int j = 0; j < n; j++)"
    if how.outer == "count-down":
        return (
            "if (m < 1 || n < 1) return; uint16_t rows = m, width = n; int i = 0;\n"
            f"do {{ {start} uint16_t left = width; do {{ int j = width - left;\n"
            f"{body} *out++ = sum; }} while (--left); i++; }} while (--rows);"
        )
    if how.outer == "flat":
        return (
            "for (int at = 0; at < m * n; at++) { int i = at / n, j = at % n;\n"
            f"{start} {body} out[at] = sum; }}"
        )
    inner = f"for (int j = j0; j < MIN(n, j0 + {tile}); j++)"
    tiles = f"for (int j0 = 0; j0 < n; j0 += {tile})"
    if how.outer == "tiled":
        return (
            f"for (int i0 = 0; i0 < m; i0 += {tile}) {tiles}\n"
            f"for (int i = i0; i < MIN(m, i0 + {tile}); i++)"
            f" {{ {start} {inner} {cell} }}"
        )
    if how.outer == "chunked":
        return f"{tiles} {rows} {{ {start} {inner} {cell} }}"
    if how.outer == "jammed":
        cells = "".join(f"{{ int j = j0 + {more}; {cell} }}\n" for more in range(2))
        return (
            f"{rows} {{ {start} int j0 = 0; for (; j0 < n - 1; j0 += 2) {{ {cells} }}\n"
            f"for (int j = j0; j < n; j++) {cell} }}"
        )
    if how.outer == "scratch-row":
        return (
            f"static T sums[{1 << 9}]; {rows} {{ {start}\n"
            f"{columns} {{ {body} sums[j] = sum; }}\n"
            f"{columns} out[i * n + j] = sums[j]; }}"
        )
    if how.outer == "scatter":
        return (
            f"int place[n + 1]; {columns} place[j] = j; {rows} {{ {start}\n"
            f"{columns} {{ {body} out[i * n + place[j]] = sum; }} }}"
        )
    if how.outer == "handle":
        return f"{rows} {{ {start} {columns} {{ {body} *handle->at++ = sum; }} }}"
    if how.outer == "direction":
        return (
            f"int back = handle->backwards; {rows} {{ {start}\n"
            f"T *to = out + i * n + (back ? n - 1 : 0); {columns}\n"
            f"{{ {body} if (back) *to-- = sum; else *to++ = sum; }} }}"
        )
    return f"{rows} {{ {start} {columns} {cell} }}"


def write_kernel(how: Spelling, left: str, right: str) -> str:
    before = start = first = last = ""
    term = f"sum += a[{left}] * b[{right}];"
    origin = left.replace("K", "0")
    step = "m" if left.startswith("K * m") else "1"
    if how.reads == "checked":
        term = f"get(b, j + K, handle->room); sum += a[{left}] * b[{right}];"
    if how.reads in ("pointer", "reset"):
        term = f"sum += *x * b[{right}]; x += {step};"
        first = f"const T *x = a + {origin};"
    if how.reads == "reset":
        start, first, last = first, "", f"x = a + {origin};"
    if how.reads == "scratch":
        before = "T row[p + 1];"
        start = f"for (int k = 0; k < p; k++) row[k] = a[{left.replace('K', 'k')}];"
        term = f"sum += row[K] * b[{right}];"
    if how.reads == "table":
        before = f"int gap[p + 1]; for (int k = 0; k < p; k++) gap[k] = k * {step};"
        term = f"sum += a[{origin} + gap[K]] * b[{right}];"
    if how.reads == "rotating":
        first = f"T now = a[{origin}];"
        ahead = left.replace("K", "(K + 1)")
        term = f"{{ T next = a[{ahead}]; sum += now * b[{right}]; now = next; }}"
    body = f"T sum = 0; {first} {{ {write_sum(how, term)} }} {last}"
    return (
        "__attribute__((noinline, weak)) void kernel(int m, int n, int p, const T *a,"
        " const T *b, T *out, Handle *handle) {\n"
        f"{before} {write_loops(how, start, body)}\n}}\n"
    )


def program(seed: int, how: Spelling, longest: int = 150) -> str:
    """With an argument it prints the time of one large call, and no results."""
    draw = random.Random(f"spelled kernel/{seed}")
    element = draw.choice(["float", "float", "double", "uint32_t"])
    head = HEAD.format(type=element, size=1 << (2 * longest.bit_length() + 2))
    kernel = write_kernel(how, *draw.choice(SUBSCRIPTS))
    calls = []
    for number in range(14):
        m, n, p = (
            draw.choice([draw.randint(0, 9), draw.randint(10, longest)]) for _ in "mnp"
        )
        # The last calls have arrays that overlap, and an index that is refused.
        room = "Size" if number < 13 else n + p - draw.randint(1, 3)
        calls.append(f"  run({m}, {n}, {min(p, 3) if number == 12 else p}, {room}, ")
        calls[-1] += f"{5 * (number == 12)});"
    return head + kernel + MAIN.format(calls="\n".join(calls))
