"""Describes the machine, without which a time means little."""

import os
import platform
from pathlib import Path


def _fields(path: str) -> dict[str, str]:
    lines = (line.partition(":") for line in Path(path).read_text().splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def _caches() -> dict[str, str]:
    caches = {}
    for folder in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")):
        try:
            level, kind, size = (
                (folder / name).read_text().strip()
                for name in ("level", "type", "size")
            )
        except OSError:
            continue
        caches[f"L{level} {kind.lower()}"] = size
    return caches


def describe() -> dict[str, object]:
    cpu = _fields("/proc/cpuinfo")
    features = cpu.get("flags", cpu.get("Features", "")).split()
    vector = ("sse", "avx", "fma", "asimd", "sve")
    return {
        "processor": cpu.get("model name", platform.machine()),
        "cores": len(os.sched_getaffinity(0)),
        "vector_features": [name for name in features if name.startswith(vector)],
        "caches": _caches(),
        "memory_kib": int(_fields("/proc/meminfo")["MemTotal"].split()[0]),
        "system": platform.platform(),
    }
