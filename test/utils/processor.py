"""The vector widths that this processor can run."""

from pathlib import Path

# Each x86-64 level, as Linux names its features.
_V1 = {"sse2"}
_V3 = _V1 | {"avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe"}
_V4 = _V3 | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}

_WIDTHS = [
    ("sse2", _V1, ["-march=x86-64"]),
    ("avx2", _V3, ["-march=x86-64-v3"]),
    ("avx512", _V4, ["-march=x86-64-v4", "-mprefer-vector-width=512"]),
]


def vector_widths() -> dict[str, list[str]]:
    """Maps the name of each usable width to the flags that select it."""
    features = set(Path("/proc/cpuinfo").read_text().split())
    return {name: flags for name, needs, flags in _WIDTHS if needs <= features}


def flags_for_each_width() -> list[list[str]]:
    """Never empty: another architecture is tested on its default target."""
    return list(vector_widths().values()) or [[]]
