"""Random operands that favour the corners of integer and IEEE arithmetic."""

import math
import struct
from dataclasses import dataclass
from random import Random


def bit_pattern(rng: Random, width: int) -> int:
    """An unsigned number, often with long runs of equal bits, as ties need."""
    a, b = (1 << rng.randrange(width + 1) for _ in range(2))
    noise = rng.getrandbits(width)
    value = rng.choice([0, 1, a, a - 1, a + 1, a + b, a - b, noise % a, noise, noise])
    return (-value if rng.random() < 0.3 else value) % (1 << width)


def integer(rng: Random, width: int) -> int:
    if rng.random() < 0.2:
        return rng.choice([0, -1, 1 << 31, -(1 << 31), 1 << width - 1]) % (1 << width)
    return bit_pattern(rng, width)


@dataclass(frozen=True)
class Format:
    suffix: str
    exponent_bits: int
    fraction_bits: int

    @property
    def width(self) -> int:
        return 1 + self.exponent_bits + self.fraction_bits

    @property
    def top(self) -> int:
        """The exponent field of infinities and NaNs."""
        return (1 << self.exponent_bits) - 1

    def decode(self, bits: int) -> float:
        raw = bits.to_bytes(self.width // 8, "little")
        return float(struct.unpack("<f" if self.width == 32 else "<d", raw)[0])

    def encode(self, value: float) -> int:
        try:
            raw = struct.pack("<f" if self.width == 32 else "<d", value)
        except OverflowError:
            return self.encode(math.copysign(math.inf, value))
        return int.from_bytes(raw, "little")

    def any(self, rng: Random) -> int:
        bias = self.top // 2
        exponent = rng.choice(
            [
                rng.choice([0, self.top]),
                rng.choice([0, 1, 2, self.top - 2, self.top - 1]),
                rng.randrange(self.top),
                rng.randrange(3 * self.fraction_bits),
                # The ends of the integer types and of single precision.
                bias + rng.choice([-1, 0, 30, 31, 32, 62, 63, 64]),
                (bias + rng.choice([-150, -149, -127, -126, 127])) % self.top,
                bias + rng.randint(-3, 3),
                bias + rng.randint(-self.fraction_bits, self.fraction_bits),
            ]
        )
        sign = rng.getrandbits(1) << self.width - 1
        fraction = bit_pattern(rng, self.fraction_bits)
        return sign | exponent << self.fraction_bits | fraction

    def near(self, rng: Random, value: float) -> int:
        """Within a few units in the last place of plus or minus `value`."""
        bits = self.encode(rng.choice([value, -value]))
        return (bits + rng.choice([0, 0, 1, -1, 2, -2])) % (1 << self.width)

    def triple(self, rng: Random) -> tuple[int, int, int]:
        """Operands whose result often cancels, or barely over- or underflows."""
        first, second, third = (self.any(rng) for _ in range(3))
        a = self.decode(first)
        smallest_normal = 1 << self.fraction_bits
        largest = (self.top << self.fraction_bits) - 1
        edge = self.decode(rng.choice([1, smallest_normal, largest]))
        if a and rng.random() < 0.4:
            second = self.near(rng, rng.choice([a, edge / a, a / edge, edge - a]))
        if rng.random() < 0.3:
            third = self.near(rng, a * self.decode(second))
        return first, second, third


SINGLE = Format("s", 8, 23)
DOUBLE = Format("d", 11, 52)
