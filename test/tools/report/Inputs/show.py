"""usage: show.py REPORT.json

Prints one line for each loop of a SCoP report, and its summary.
"""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
for loop in report["loops"]:
    print(
        f"{ascii(Path(loop['file']).name)[1:-1]}:{loop['line']}:{loop['column']}",
        loop["function"],
        loop["status"],
        f"versioned={loop['versioned']}",
        f"polly={loop['polly']}",
        ascii(list(zip(loop["blockers"], loop["reasons"], strict=True))),
    )
print("summary", json.dumps(report["summary"]))
