"""usage: chip_cycles.py ARG...

Runs dspc-sim with these arguments, and prints where the cycles went. It runs at
full speed, one instruction at a time and with a timeline, which all must agree.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ACTIVITIES = ("compute", "bus", "dma_wait", "barrier", "idle")


def simulate(folder: Path, *arguments: str) -> Json:
    path = folder / "stats.json"
    subprocess.run(["dspc-sim", f"--stats={path}", *arguments], check=True)
    stats: Json = json.loads(path.read_text())
    # A core that is still running at the end may have gone a little further.
    for core in stats["cores"]:
        del core["instructions"]
    return stats


def simulate_each_way(arguments: list[str]) -> tuple[Json, dict[str, list[Json]]]:
    """Returns the statistics, and the timeline's slices by track."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stats = simulate(folder, *arguments)
        for option in ("profile", "timeline"):
            other = simulate(folder, f"--{option}={folder / option}", *arguments)
            assert other == stats, (option, other, stats)
        events = json.loads((folder / "timeline").read_text())["traceEvents"]
    tracks = {
        track["args"]["name"]: [
            e for e in events if e["ph"] == "X" and e["tid"] == track["tid"]
        ]
        for track in events
        if track["name"] == "thread_name" and track["ph"] == "M"
    }
    for number, core in enumerate(stats["cores"]):
        assert sum(core.values()) == stats["cycles"], stats
        for activity in ACTIVITIES:
            drawn = sum(e["args"].get(activity, 0) for e in tracks[f"core {number}"])
            assert drawn == core[f"{activity}_cycles"], (number, activity, drawn)
    return stats, tracks


def print_span(title: str, span: Json) -> None:
    print(f"{title}: {span['cycles']} cycles, bus busy {span['bus_busy_cycles']};")
    for number, core in enumerate(span["cores"]):
        parts = [f"{a} {n}" for a in ACTIVITIES if (n := core[f"{a}_cycles"])]
        print(f"core {number}: {', '.join(parts)};")


def main() -> None:
    stats, tracks = simulate_each_way(sys.argv[1:])
    print_span("run", stats)
    if "measure" in stats:
        print_span("measured", stats["measure"])
    for name, slices in tracks.items():
        if name.endswith("DMA") and slices:
            ends = " ".join(str(e["ts"] + e["dur"]) for e in slices)
            print(f"{name} done in: {ends};")


if __name__ == "__main__":
    main()
