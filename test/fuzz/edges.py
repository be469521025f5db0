"""usage: edges.py SEED

Prints a C program that runs a random kernel of edge_nests.py at several sizes, and
prints a checksum for each run. It has a few of that module's features, and is free
of undefined behavior.
"""

import random
import sys
from dataclasses import dataclass

from edge_arrays import PRELUDE
from edge_nests import FEATURES, NATIVE_FEATURES, Kernel, braced
from nests import COMMON

RUNS = 8
# The largest value of each size. Only `d` may be 0.
LARGEST = {"n": 140, "m": 70, "p": 48, "step": 7}
SCALARS = [*LARGEST, "d", "place"]
# With a helper's array in each frame, so many calls overflow a stack of 8 MiB.
DEPTH = 3000

# For "written pointers". In most runs, the pointer that the kernel reads through
# aims at an element that it writes first, and that is zero until then.
POINTERS = {
    "leader": ("Node *", "slots", "pool"),
    "limit": ("int ", "lengths", "p"),
    "line": ("T *", "lines", "pool->data"),
}
POOL = [
    "Node *pool = fenced(n * sizeof *pool, run % 2);",
    "T *data = fenced((n + p) * sizeof *data, 1);",
    "FILL(data[e], n + p, next() % 64 / (T)7)",
    "FILL(pool[e], n, ((Node){p - e % 3 % p, data[e], data + e + 1}))",
]


@dataclass(frozen=True)
class Program:
    text: str
    features: set[str]
    # If it is not empty, `text` is a library, and this the program that uses it.
    replacements: str


def shape(rng: random.Random, run: int) -> str:
    """The values of SCALARS. Most sizes are large enough for the optimized code."""
    sizes = [
        rng.randint(1, 9) if run == 0 else rng.randint(most // 3, most)
        for most in list(LARGEST.values())[:3]
    ]
    step, d = rng.choice([1, 1, 2, 3, 4, 7]), run % 3 and rng.randint(1, 5)
    place = [-1, sizes[0], rng.randrange(min(sizes)), 1000][run % 4]
    return f"{{{', '.join(map(str, [*sizes, step, d, place]))}}}"


def written_pointers(kernel: Kernel) -> tuple[dict[str, str], list[str]]:
    """The parameters, and the statements that set them."""
    if "written pointers" not in kernel.features:
        return {}, []
    reader = kernel.written_pointer
    element, table, valid = POINTERS[reader]
    parameters = {name: f"{element}*{name}" for name in (table, reader)}
    return {"pool": "Node *pool"} | parameters, [
        *POOL,
        f"{parameters[table]} = fenced(n * sizeof *{table}, run % 2);",
        f"{element}spare = {valid};",
        f"{parameters[reader]} = run % 3 ? {table} + {kernel.first_slot} : &spare;",
    ]


def define_kernel(kernel: Kernel, recurses: bool) -> list[str]:
    body = [line for nest in kernel.nests for line in nest]
    if recurses:
        body = [
            *braced("if (depth == d)", body),
            "uint32_t below = depth ? kernel(ARGUMENTS, depth - 1) : 0;",
            "return (below ^ below >> 5) * 9 + depth;",
        ]
    else:
        body.append("return depth;")
    keeps = "__attribute__((noinline)) " * kernel.chance(0.85)
    return braced(f"{keeps}uint32_t kernel(PARAMETERS, int depth)", body)


def define_run(kernel: Kernel, setup: list[str], depth: int) -> list[str]:
    rng = kernel.rng
    lines = [f"int {name} = shapes[run][{x}];" for x, name in enumerate(SCALARS)]
    if "steps" in kernel.features:
        # dspc makes versions for the values that it sees a caller pass.
        one, other = rng.sample([1, 2, 3, 3, 5, 6, 7], 2)
        lines.append(f"step = run % 2 ? {one} : {rng.choice([other, 'step'])};")
    lines += ["state = run, checksum = flag = last = 0;", *setup]
    lines.append("int *mark = fenced(sizeof *mark, 1);")
    # An overlaid array gets its memory first, and its contents last.
    arrays = sorted(kernel.arrays, key=lambda each: each.is_written)
    lines += [line for each in arrays for line in each.allocate(rng)]
    lines += [each.fill() for each in reversed(arrays)]
    call = [f"uint32_t result = kernel(ARGUMENTS, {depth});"]
    if "traps" in kernel.features:
        call.insert(0, "feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);")
        call.append("fedisableexcept(FE_ALL_EXCEPT);")
    lines += [*call, *(each.absorb() for each in arrays if each.is_written)]
    lines.append(
        'printf("%d %016llx %u %d %d %a\\n", run, (unsigned long long)checksum, '
        "result, flag, *mark, (double)last);"
    )
    return braced("__attribute__((noinline)) static void run_once(int run)", lines)


def program(seed: int, is_native: bool = True) -> Program:
    rng = random.Random(f"edges/{seed}")
    choices = FEATURES + NATIVE_FEATURES * is_native
    features = set(rng.sample(choices, rng.choice([1, 1, 2, 2, 3])))
    kernel = Kernel(rng, features)
    recurses = kernel.chance(0.8 if "local arrays" in features else 0.03)

    pointers, setup = written_pointers(kernel)
    parameters = {name: f"int {name}" for name in SCALARS} | {"mark": "int *mark"}
    for each in kernel.arrays:
        parameters |= each.parameters()
    parameters |= pointers
    replaced = kernel.helpers if "replaced helpers" in features else []
    largest = ", ".join(f"{name.upper()} = {x}" for name, x in LARGEST.items())
    shapes = ", ".join(shape(rng, run) for run in range(RUNS))
    lines = [
        f"// With {', '.join(sorted(features))}.",
        COMMON,
        PRELUDE,
        f"typedef {kernel.type} T;",
        "typedef struct { int size; T gain, *data; } Node;",
        f"enum {{ {largest} }};",
        f"static volatile const int shapes[][{len(SCALARS)}] = {{{shapes}}};",
        "int flag;\nT last, gain;",
        *kernel.tables,
        *(line for each in kernel.arrays for line in each.declare()),
        f"#define PARAMETERS {', '.join(parameters.values())}",
        f"#define ARGUMENTS {', '.join(parameters)}",
        *(
            "static " * (not replaced and kernel.chance(0.3)) + each.define()
            for each in kernel.helpers
        ),
        *kernel.parts,
        *define_kernel(kernel, recurses),
        *define_run(kernel, setup, DEPTH * recurses),
        *braced("int main(void)", [f"for (int r = 0; r < {RUNS}; r++) run_once(r);"]),
    ]
    # Clang need not pass the arguments that the library's own helper ignores.
    replacements = "".join(f"{each.head} {{ return t + 3; }}\n" for each in replaced)
    if replacements:
        replacements = f"#include <stdint.h>\n{replacements}"
    return Program("\n".join(lines) + "\n", features, replacements)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    print(program(int(sys.argv[1])).text, end="")
