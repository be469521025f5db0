"""Writes random kernels of the kinds that libraries have.

Each takes sizes `m`, `n` and `p`, and arrays `a`, `b` and `c` of its type `T`.
The calls give them numbers with many ties and zeros, sometimes NaNs and
infinities, and sometimes one array inside another.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HARNESS = Path(__file__).parent / "Inputs/idioms.h"
FLOATS = ["float", "float", "double"]
NARROW = ["int8_t", "uint8_t", "int16_t", "int16_t", "uint16_t"]


@dataclass(frozen=True)
class Kernel:
    element: str
    body: str
    helpers: str = ""


def extremes(draw: random.Random) -> Kernel:
    element = draw.choice([*FLOATS, "int32_t", "int16_t", "uint8_t"])
    value = draw.choice(
        ["a[i]", "a[i]", "a[2 * i]", "a[i] / 2 - b[i] / 2", "a[n * m - i]"]
    )
    less = draw.choice(["<", ">", "<=", ">="])
    test = draw.choice([*[f"v {less} best", f"best {less} v"] * 2, f"!(v {less} best)"])
    also = draw.sample(["at = i", "other = w", "row = j"], draw.randint(0, 3))
    update = draw.choice(
        [
            *[f"if ({test}) {', '.join(['best = v', *also])};"] * 5,
            f"best = {test} ? best : v;",
            f"if ({test} && b[i] > 0) best = v, at = i;",
        ]
    )
    extras = [
        "count += b[i] > 1;",
        "if (b[i] > 2) count ^= i;",
        "if (b[i] == 1) last = i;",
        "if (b[i] < 0) { c[i] = v; if (v > 1) last = i * 3; }",
        "if (v < least) least = v;",
        "c[i] = v;",
        "c[i] = best;",
        "count = count < i % 7 ? i % 7 : count;",
    ]
    steps = [update, *draw.sample(extras, draw.randint(0, 2))]
    draw.shuffle(steps)
    rows = draw.choice(["int j = 1;", "for (int j = 0; j < p % 4; j++, a += 3)"])
    return Kernel(
        element,
        "T best = a[5], least = b[1], other = 0; int at = -1, row = -1, last = -1;"
        f"unsigned count = 3; {rows} for (int i = {draw.randint(0, 2)}; i < m * n; i++)"
        f"{{ T v = {value}, w = b[i]; {' '.join(steps)} }}\n"
        "c[0] = best, c[1] = other, c[2] = least;"
        "note(at), note(row), note(last), note(count);",
    )


def row_sums(draw: random.Random) -> Kernel:
    trips = draw.choice(["n", "n", "32", "24", "8", "64"])
    pitch = draw.choice(["p", "n", "(p % 5)", "70"])
    left = f"a[i * {pitch} + {draw.choice(['k', 'k', f'{trips} - k'])}]"
    right = draw.choice(["b[k]", "b[k]", f"b[i * {pitch} + k + 1]", "b[i]", "k", "3"])
    term = draw.choice([f"{left} * {right}", f"abs({left} - {right})", left])
    total = draw.choice(["uint32_t", "uint32_t", "uint64_t"])
    second = draw.choice(["", "", f"other += {left};"])
    cast = "(uint32_t)" if draw.random() < 0.2 else ""
    element = draw.choice(NARROW)
    if element == "uint16_t":
        cast = "(uint32_t)"
    return Kernel(
        element,
        f"for (int i = 0; i < m; i++) {{ {total} sum = {draw.choice(['0', 'i', '7'])},"
        f"other = 0; for (int k = 0; k < {trips}; k++) {{ sum += {cast}{term};"
        f"{second} }} c[i] = (T)(sum ^ sum >> 11 ^ other); }}",
    )


def groups(draw: random.Random) -> Kernel:
    size = draw.choice([8, 16, 32])
    width = draw.choice([f"n / {size} * {size}", "n"])
    return Kernel(
        draw.choice(["int8_t", "int16_t"]),
        f"int w = {width}; for (int i = 0; i < m; i++) {{ float total = 0;"
        f"for (int j = 0; j + {size} <= w; j += {size}) {{ uint32_t sum = 0;"
        f"for (int k = 0; k < {size}; k++) sum += a[i * w + j + k] * b[j + k];"
        f"total += (int)sum * scales[(i * w + j) / {size}]; }} totals[i] = total; }}"
        "for (int i = 0; i < m; i++) note(totals[i]);",
        "float scales[9999] = {1, 2, 0.5f, 3, 4, 5, 6, 0, 7, 1, 1, 9}, totals[999];",
    )


def single_loop(draw: random.Random) -> Kernel:
    stride = draw.choice(["", "", "", "2 * "])
    targets = iter(draw.sample("abc", 3) * 2)

    def place(array: str = "") -> str:
        offset = draw.choice([0, 1, 1, 1, 2, 20])
        return f"{array or draw.choice('abc')}[{stride}i + {offset}]"

    def statement() -> str:
        store = f"{place(next(targets))} = {place()} {draw.choice('+-')} {place()};"
        if draw.random() < 0.7:
            return store
        other = draw.choice(["", f"else {place()} = {place()};"])
        return f"if ({place()} > {draw.choice([0, 3, 99])}) {store} {other}"

    body = " ".join(statement() for _ in range(draw.randint(1, 3)))
    return Kernel(draw.choice(FLOATS), f"for (int i = 0; i < m * n; i++) {{ {body} }}")


def complex_products(draw: random.Random) -> Kernel:
    element = draw.choice(FLOATS)
    product = draw.choice(
        ["h[k] * x[i + k]", "times(h[k], x[i + k])", "x[k * 2] * h[i]"]
    )
    loops = draw.choice(
        [
            f"C s = 0; for (int k = 0; k < n; k++) s += {product}; y[i] = s;",
            f"int k = p; y[i] = {product};",
            f"int k = p; if (a[i] > 0) y[i] += {product};",
        ]
    )
    return Kernel(
        element,
        "const C *h = (C *)a, *x = (C *)b; C *y = (C *)c;"
        f"for (int i = 0; i < m; i++) {{ {loops} }}",
        f"typedef {element} _Complex C; static C times(C l, C r) {{ return l * r; }}",
    )


def math_calls(draw: random.Random) -> Kernel:
    element = draw.choice(FLOATS)
    f = "f" * (element == "float")
    fixed = [f"pow{f}(x, p)", f"exp{f}(x * p)", f"log{f}(x)", f"pow{f}(0.01f, p * 3)"]
    moving = [f"sqrt{f}(a[i])", f"sqrt{f}(b[i] + 4)", f"exp{f}(a[i] * 200)", "b[i]"]
    moving += [f"{name}{f}(a[i] * x)" for name in ("lrint", "lround", "llrint")]
    parts = [*draw.sample(fixed, draw.randint(0, 2)), *draw.sample(moving, 2)]
    draw.shuffle(parts)
    steps = " ".join(
        f"{draw.choice(['', '', '', 'if (b[i] > 0)'])} v += {part};" for part in parts
    )
    steps += draw.choice(["", "", "", "v += errno;", "bytes[i] = v > 0;"])
    return Kernel(
        element,
        "char *bytes = room + zero; T x = a[3] * (p % 9 ? 0.5f : 1e9f);"
        "for (int i = 0; i < m * n; i++)"
        f"{{ T v = 0; {steps} c[i] = v; }} note(bytes[m]);",
        "char room[30000]; int zero;",
    )


def callbacks(draw: random.Random) -> Kernel:
    call = draw.choice(
        ["f(s)", "layer.f(s)", "f(s) + layer.f(a[i])", "table[i % 2](s)"]
    )
    return Kernel(
        draw.choice(FLOATS),
        "T (*f)(T) = table[p % 5]; layer.f = table[m % 5];"
        "for (int i = 0; i < m; i++) { T s = 0;"
        f"for (int k = 0; k < n; k++) s += a[i * n + k] * b[k]; c[i] = {call}; }}",
        "struct { T (*f)(T); } layer; static T half(T x) { return x / 2; }\n"
        "static T clip(T x) { return x > 0 ? x : 0; }\n"
        "static T loud(T x) { note(x > 1); return x; }\n"
        "static T meddle(T x) { layer.f = half; return -x; }\n"
        "static T grow(T x) { return exp(x); }\n"
        "T (*table[])(T) = {half, clip, loud, meddle, grow};",
    )


def skipped_rows(draw: random.Random) -> Kernel:
    loops = ["for (int k = 0; k < p; k++)", "for (int i = 0; i < m; i++)"]
    draw.shuffle(loops)
    test = draw.choice(["f != 0", "f > 0", "!(f < 1)", "f > 3"])
    update = draw.choice(
        ["+= f * b[k * n + j]", "-= b[j * p + k] * f", "= b[k + j] + f"]
    )
    inner = f"for (int j = 0; j < n; j++) c[i * n + j] {update};"
    guarded = draw.choice([f"if ({test}) {inner}", f"if (!({test})) continue; {inner}"])
    return Kernel(
        draw.choice(FLOATS),
        f"{' '.join(loops)} {{ T f = 2 * a[i * p + k]; {guarded} }}",
    )


def views(draw: random.Random) -> Kernel:
    step = draw.choice(["", "", "2 * ", "3 * "])
    pitch = draw.choice(["w", "w", "-w", "(w + 1)"])
    return Kernel(
        draw.choice([*FLOATS, "uint32_t"]),
        f"int w = {step}2 * n + p % 3; T *base = c + (m + 2) * (w + 1);"
        "update(m, n, w, base, base + p % 2 * w + (p % 4 ? n + p % 3 - 1 : p % 5));",
        "KERNEL void update(int m, int n, int w, const T *x, T *y) {"
        "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { T s = 0;"
        f"for (int k = 0; k < n; k++) s += x[i * w + {step}k];"
        f"y[i * {pitch} + {step}j] = s - x[{step}j]; }} }}",
    )


def pooling(draw: random.Random) -> Kernel:
    return Kernel(
        draw.choice(FLOATS),
        "int s = 1 + p % 3, w = 1 + p % 4;"
        "for (int y = 0; y < m / s; y++) for (int x = 0; x < n / s; x++) { T top = -9;"
        "for (int dy = 0; dy < w; dy++) for (int dx = 0; dx < w; dx++) {"
        "int row = y * s + dy, col = x * s + dx;"
        f"T v = row < m && col < n ? a[row * n + col] : {draw.choice(['-9', '0'])};"
        "if (v > top) top = v; } c[y * n + x] = top; }",
    )


def lookups(draw: random.Random) -> Kernel:
    entry = draw.choice(
        ["curve[(uint8_t)a[i + k]]", "pairs[a[i] & 15].y", "curve[s & 255]"]
    )
    step = draw.choice([f"s += {entry};", f"if (b[i] > 0) s += {entry} * b[k];"])
    return Kernel(
        draw.choice(NARROW),
        "for (int i = 0; i < m; i++) { uint32_t s = 1;"
        f"for (int k = 0; k < n; k++) {{ {step} }} c[i] = (T)s; }}",
        "static const uint32_t curve[256] = {3, 1, 4, 1, 5, [254] = 9, 2};"
        "static const struct { short x, y; } pairs[16] = {{1, 2}, {3, 4}, {5, 6}};",
    )


def resampler(draw: random.Random) -> Kernel:
    index = draw.choice(["int", "unsigned", "size_t"])
    sums = draw.choice([1, 1, 2, 3, 4])
    taps = draw.choice(["n", "n", "32", "(n + phase % 2)"])
    place = draw.choice(["phase * 3 + k", "4 + k * (p % 5) - phase / 4", "200 - k"])
    steps = " ".join(f"s[{i}] += a[at + k] * b[{place} + {i}];" for i in range(sums))
    goes_on = draw.choice(["at < m * 2 && made < m", "!(at >= m * 3 || made >= m)"])
    store = draw.choice(["c[made++]", "c[2 * made++]", "a[40 + made++]"])
    echo = draw.choice(["", "", "", "s[0] += (c - 2)[made];"])
    return Kernel(
        draw.choice(FLOATS),
        f"{index} phase = 0; int at = 0, made = 0; while ({goes_on}) {{"
        f"{draw.choice(['T', 'double'])} s[4] = {{0}};"
        f"for ({index} k = 0; k < {taps}; k++) {{ {steps} }}"
        f"{echo} {store} = s[0] - s[1] + s[2] * s[3]; at += p % 3; phase += p % 7;"
        "if (phase >= 9) phase -= 9, at++; } note(at), note(made), note(phase);",
    )


KINDS: list[Callable[[random.Random], Kernel]] = [
    extremes,
    row_sums,
    groups,
    single_loop,
    single_loop,
    complex_products,
    math_calls,
    callbacks,
    skipped_rows,
    views,
    pooling,
    lookups,
    resampler,
]


def program(seed: int) -> str:
    draw = random.Random(f"idiom/{seed}")
    kernel = KINDS[seed % len(KINDS)](draw)
    calls = []
    for number in range(16):
        m, n, p = (
            draw.choice([draw.randint(0, 9), *[draw.randint(10, 150)] * 3])
            for _ in "mnp"
        )
        shift = draw.randint(-3, 3) * 2 if number > 12 else "Apart"
        calls.append(f"  run({m}, {n}, {p}, {number % 4 == 3:d}, {shift});")
    return (
        f"#define ELEMENT {kernel.element}\n{HARNESS.read_text()}\n{kernel.helpers}\n"
        "KERNEL void kernel(int m, int n, int p, T *a, T *b, T *c) {\n"
        f"{kernel.body}\n}}\n"
        "int main(void) {\n" + "\n".join(calls) + "\n}\n"
    )
