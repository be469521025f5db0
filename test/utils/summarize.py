"""Prints `N passed, N failed[, N skipped]` from the JSON results of lit."""

import json
import sys
from collections import Counter
from pathlib import Path


def main(results: Path) -> None:
    codes = Counter(test["code"] for test in json.loads(results.read_text())["tests"])
    passed = codes["PASS"] + codes["FLAKYPASS"]
    skipped = codes["UNSUPPORTED"] + codes["XFAIL"]
    failed = codes.total() - passed - skipped
    suffix = f", {skipped} skipped" if skipped else ""
    print(f"{passed} passed, {failed} failed{suffix}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
