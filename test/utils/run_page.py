"""usage: run_page.py PAGE.md

Runs the examples of a page in the current folder. A fenced block that starts
with the comment `// NAME` is a file, and an `sh` block is run. Any other block
is what the last commands print, with a line `...` for those left out.
"""

import re
import sys
from pathlib import Path

from compare import CheckError, run

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def require_shown(shown: str, printed: str) -> None:
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r" *\n"
        for line in shown.splitlines()
    )
    if not re.fullmatch(pattern, printed.rstrip() + "\n"):
        raise CheckError(f"the page shows\n{shown}\nbut the commands print\n{printed}")


def main(page: Path) -> None:
    printed, compared = "", 0
    for language, text in BLOCK.findall(page.read_text()):
        if name := re.match(r"// (\w+\.\w+)\n", text):
            Path(name[1]).write_text(text)
        elif language == "sh":
            printed = run("bash", "-eo", "pipefail", "-c", text).decode()
        else:
            require_shown(text, printed)
            compared += 1
    if not compared:
        raise CheckError("the page shows no output, so there is nothing to compare")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]))
    except CheckError as error:
        sys.exit(str(error))
