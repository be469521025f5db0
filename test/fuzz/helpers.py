"""Random helper functions whose callers pass constants.

LLVM rounds what it folds otherwise than the code that it would have run, so the bits
show whether a helper was inlined. Their lengths lie around clang's limit for that.
"""

import random

MATH = ["sin", "cos", "tan", "exp", "log", "log10", "atan", "tanh", "sqrt", "exp2"]


def constant(rng: random.Random, element: str) -> str:
    """A positive one. As a float, it has so many digits that products are inexact."""
    if element in ("float", "double"):
        return f"{rng.uniform(0.1, 5.9):.6f}" + "f" * (element == "float")
    return f"{rng.randint(1, 99)}u"


class Helper:
    """A function of a value `t` and the constants a to c. With a `port`, it is made
    long by writes to that volatile variable, and not by arithmetic."""

    def __init__(
        self,
        rng: random.Random,
        name: str,
        element: str,
        math_share: float,
        port: str = "",
    ) -> None:
        self.rng = rng
        self.name = name
        self.element = element
        self.is_float = element in ("float", "double")
        self.math_share = math_share
        self.head = f"{element} {name}({', '.join(f'{element} {x}' for x in 'tabc')})"
        length = rng.choice([0, 3, *[rng.randint(12, 30)] * 4])
        lines = [f"{element} v = t;"]
        for _ in range(length):
            lines.append(f"{port} = 1; {port} = 2; " * 3 if port else self.step())
        if rng.random() < 0.5:
            lines.append("v = v > 4 * c ? c : v;")
        if rng.random() < 0.15:
            lines.append(self.through_array())
        self.body = "\n  ".join([*lines, f"return {self.result()};"])

    def step(self) -> str:
        """It reads `v` once, since clang's vectorizer may follow every path through
        the steps. A float stays near `t`, however many there are."""
        x, y = (constant(self.rng, self.element) for _ in range(2))
        if self.is_float:
            first = self.rng.choice([f"v * {x} + t", f"(t - v) * {x}", f"v + t + {x}"])
            return f"v = {first}; v = (v - {y}) * 0.125f - t;"
        first = self.rng.choice([f"v * {x} + t", f"(v >> 1) + {x}", f"(t - v) * {x}"])
        return f"v = {first}; v = (v ^ {y}) - t;"

    def through_array(self) -> str:
        size = self.rng.choice([3, 8, 20])
        return (
            f"{self.element} kept[{size}]; "
            f"for (int q = 0; q < {size}; q++) kept[q] = v + q * a; "
            f"v = kept[t > 0 ? {size - 1} : 1];"
        )

    def foldable(self) -> str:
        x, y, z = self.rng.sample("abc", 3)
        if self.is_float and self.rng.random() < self.math_share:
            suffix = "f" * (self.element == "float")
            calls = [f"{name}{suffix}({x})" for name in MATH]
            return self.rng.choice([*calls, f"pow{suffix}({x}, {y} / 4)"])
        return self.rng.choice(
            [f"({x} * {y} + {z})", f"({x} * {y} - {z})", f"({z} - {x} * {y})"]
        )

    def result(self) -> str:
        factors = [self.foldable() for _ in range(self.rng.randint(1, 3))]
        return " * ".join([*factors, "v"])

    def call(self, value: str) -> str:
        constants = ", ".join(constant(self.rng, self.element) for _ in "abc")
        return f"{self.name}({value}, {constants})"

    def define(self) -> str:
        return f"{self.head} {{\n  {self.body}\n}}"
