"""Tasks whose time rests on what others write, or on what the user says of them.

In an annotation, HERE stands for the file and the line of the comment.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

PRELUDE = """\
#include <stddef.h>
size_t dspc_port_dma_start(char *to, const char *from, size_t size);
void dspc_port_dma_wait(size_t token);
"""
# The outer counts at which a long task is run; its time grows by a fixed step.
SAMPLES = (3, 4, 5)


@dataclass(frozen=True)
class Task:
    entry: str
    text: str
    # What `main` does to run it.
    run: str
    # Whether the analyser has to reject what is written.
    is_disproved: bool = False
    # If set, the outer count for which the bound is meant.
    outer: int = 0


def tuned_constant(draw: random.Random, name: str) -> Task:
    kind, place = draw.choice(["uint8_t", "uint16_t", "uint32_t"]), draw.randrange(3)
    table = f"{name}_settings.table"
    use = draw.choice(
        [
            f"spend({table}[{place}] & 255);",
            f"struct {name} copy = {name}_settings; {name}_apply(&copy);",
        ]
    )
    text = f"""\
struct {name} {{ {kind} table[{draw.choice([3, 60])}]; }};
{draw.choice(["", "static"])} const volatile struct {name}
  {name}_settings = {{1, 2, 3}};
APART void {name}_apply(struct {name} *some) {{ spend(some->table[{place}] & 255); }}
APART void {name}(void) {{ {use} }}
"""
    # A rom cannot be written.
    run = f"{kind} *volatile p = ({kind} *)&{table}[{place}];"
    run += f"\n#if !HAS_ROM\n*p = {draw.randrange(100, 256)};\n#endif\n{name}();"
    return Task(name, text, run)


def changing_flag(draw: random.Random, name: str) -> Task:
    """A transfer clears the flag, and fills in a length, while the task waits."""
    flag, length = f"{name}_shared.flag", f"{name}_shared.length"
    qualifier = draw.choice(["volatile", "volatile", "_Atomic"])
    test = draw.choice([flag, f"{name}_is_busy()", f"{name}_by_assembly()"])
    work = draw.choice([f"if (!{test}) spend(9000);", f"spend({length} & 0x3fff);"])
    text = f"""\
struct {{ uint32_t length; {qualifier} uint32_t flag; }} {name}_shared;
APART static int {name}_is_busy(void) {{ return {flag}; }}
static int {name}_by_assembly(void) {{
  int value;
  __asm__ volatile("lw %0, (%1)" : "=r"(value) : "r"(&{flag}));
  return value;
}}
APART static void {name}_work(void) {{ {work} }}
APART void {name}(void) {{
  {flag} = 1, {length} = 2;
  for (int tries = 0; tries < 300 && {test}; tries++) continue;
  {name}_work();
}}
#if HAS_DMA
// annotation with DMA: pending 308
#endif
"""
    run = f"""
#if HAS_DMA
  static const uint32_t news[2] = {{9000, 0}};
  dspc_port_dma_start((char *)bytes[1], (char *)bytes[0], 300);
  size_t token = dspc_port_dma_start((char *)&{name}_shared, (char *)news, 8);
  {name}();
  dspc_port_dma_wait(token);
#else
  {name}();
#endif
"""
    return Task(name, text, run)


def annotated_lines(draw: random.Random, name: str) -> Task:
    """True bounds by line, for loops that the compiler copies, merges or reorders."""
    rows, columns = draw.choice([2, 9, 40]), draw.choice([1, 7, 40])
    outer, inner = (f"// annotation: loop HERE max {most}" for most in (rows, columns))
    n, m, grid = f"{name}_n", f"{name}_m", f"{name}_grid"
    body = draw.choice(
        [
            f"for (int i = 0; i < {n}; i++) {outer}\n {grid}[0][i] += 2;\n"
            f"for (int i = 0; i < {m}; i++) {inner}\n {grid}[1][i] *= 3;",
            f"for (int i = 0; i < {n}; i++) {outer}\n"
            f" for (int j = i; j < i + {m}; j++) {inner}\n {grid}[j][i] += j;",
            f"sink = 0; do {{\n do sink++;\n while (sink % {m}); {inner}\n"
            f"}} while (sink < {n} * {m}); {outer}",
            f"sink = {n} * 2; for (;;) {{ // annotation: loop HERE max {rows + 1}\n"
            " for (int k = 0; k < 2; k++) { if (!sink) return; sink--; }"
            " // annotation: loop HERE max 2\n}",
            # The line's annotation is true only while the inner loop needs none.
            f'for (int i = 0; i < {n}; i++) _Pragma("clang loop unroll(disable)")'
            f" for (int j = 0; j < bytes[1][319]; j++) sink = j; {outer}",
        ]
    )
    text = f"int {n}, {m}, {grid}[80][40];\nAPART void {name}(void) {{\n{body}\n}}\n"
    run = f"{n} = {rows}, {m} = {columns}, bytes[1][319] = 250; {name}();"
    return Task(name, text, run)


def low_bound(draw: random.Random, name: str) -> Task:
    """A bound that is false on one path, beside a short path on which it is not met."""
    most = draw.randrange(1, 6)
    loop = f"while (i < {most + 3} + {name}_more || table[i & 255] == 7) sink = i++;"
    text = f"""\
uint8_t {name}_more;
APART void {name}(void) {{
  if (!in[0]) return;
  uint32_t i = 0;
  _Pragma("loopbound min 0 max {most}")
  _Pragma("clang loop unroll(disable)")
  {loop}
  spend(500);
}}
"""
    return Task(name, text, f"in[0] = 1; {name}();", is_disproved=True)


def amortized(draw: random.Random, name: str) -> Task:
    """A restriction that holds over many calls says nothing of one."""
    batch = draw.choice([2, 5, 16])
    text = f"""\
uint32_t {name}_left;
APART void {name}(void) {{
  if ({name}_left == 0) {{
    _Pragma("marker {name}_refill")
    spend({40 * batch});
    {name}_left = {batch};
  }}
  {name}_left--;
}}
APART void {name}_all(void) {{
  {name}_left = 0;
  for (int i = 0; i < {4 * batch}; i++) {name}();
  _Pragma("flowrestriction {batch}*{name}_refill <= 1*{name}")
}}
"""
    return Task(draw.choice([name, f"{name}_all"]), text, f"{name}_all();")


def restricted_recursion(draw: random.Random, name: str) -> Task:
    depth = draw.randrange(2, 7)
    second = draw.choice(["", f" + {name}_down(n - 1)"])
    calls = 2 ** (depth + 1) - 1 if second else depth + 1
    text = f"""\
uint32_t {name}_depth;
{draw.choice(["APART", "static", ""])} uint32_t {name}_down(uint32_t n) {{
  sink = n;
  return n ? ({name}_down(n - 1) ^ sink){second} : 1;
}}
APART void {name}(void) {{
  _Pragma("marker {name}_top")
  sink = {name}_down({name}_depth);
  _Pragma("flowrestriction 1*{name}_down <= {calls}*{name}_top")
}}
"""
    return Task(name, text, f"{name}_depth = {depth}; {name}();")


def long_nest(draw: random.Random, name: str) -> Task:
    """Some 10^10 cycles. It is run with a few outer iterations, which are all alike."""
    middle, inner = draw.randrange(50, 400), draw.randrange(2, 30)
    outer = 10**9 // (middle * inner) + draw.randrange(1000)
    step = draw.choice(
        ["sink = mask / k;", "if (k & mask) sink = mask / k;", "sink++;"]
    )
    text = f"""\
uint32_t {name}_counts[3];
APART void {name}(void) {{
  uint32_t mask = in[0];
  _Pragma("clang loop unroll(disable)")
  for (uint32_t i = {name}_counts[0]; i; i--) // annotation: loop HERE max {outer}
    _Pragma("clang loop unroll(disable)")
    for (uint32_t j = {name}_counts[1]; j; j--) // annotation: loop HERE max {middle}
      _Pragma("clang loop unroll(disable)")
      for (uint32_t k = {name}_counts[2]; k; k--) // annotation: loop HERE max {inner}
        {step}
}}
"""
    run = f"in[0] = -1; uint32_t *counts = {name}_counts;"
    run += f" counts[0] = outer, counts[1] = {middle}, counts[2] = {inner}; {name}();"
    return Task(name, text, run, outer=outer)


KINDS: list[Callable[[random.Random, str], Task]] = [
    tuned_constant,
    changing_flag,
    annotated_lines,
    low_bound,
    amortized,
    restricted_recursion,
    long_nest,
]


def written_tasks(seed: int) -> list[Task]:
    draw = random.Random(seed)
    return [kind(draw, kind.__name__) for kind in draw.sample(KINDS, 4)]
