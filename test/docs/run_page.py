"""usage: run_page.py PAGE.md

Runs the examples of a page in the current folder, from top to bottom. Each
fenced block is the first of these that fits:

  ```LANGUAGE norun    not run
  // NAME.EXT          or `# NAME.EXT` as the first line: a file
  ```sh                commands, which must succeed
  ```console           commands behind `$ `, each with what it prints; one that
                       prints something may fail
  any other            what the last `sh` block has printed

Output includes stderr. In it, `...` stands for any text within a line, and alone
on a line for any lines.

The folder gets the files in Inputs/ and Inputs/PAGE/, and links to the folders
of the checkout that pages name.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from pages import ROOT, Block, blocks_in

INPUTS = Path(__file__).resolve().parent / "Inputs"
LINKED = ("examples", "machines", "runtime", "test")
FILE_NAME = re.compile(r"(?://|#) ([\w-]+\.\w+)\n")
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


class PageError(Exception):
    pass


def run(commands: str, may_fail: bool = False) -> str:
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", commands],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode != 0 and not may_fail:
        raise PageError(f"exit status {done.returncode}:\n{commands}\n{done.stdout}")
    return done.stdout


def require_shown(shown: str, printed: str) -> None:
    def pattern(line: str) -> str:
        if line.strip() == "...":
            return r"(?:.*\n)*?"
        return ".*".join(map(re.escape, line.split("..."))) + r" *\n"

    lines = shown.rstrip().splitlines()
    whole = printed.rstrip() + "\n" if printed.strip() else ""
    if not re.fullmatch("".join(map(pattern, lines)), whole):
        raise PageError(f"the page shows\n{shown}\nbut the commands print\n{printed}")


def run_session(text: str) -> None:
    before, *rest = PROMPT.split(text)
    if before:
        raise PageError("a console block starts with '$ '")
    for command, shown in zip(rest[::2], rest[1::2], strict=True):
        require_shown(shown, run(command, may_fail=bool(shown.strip())))


def run_block(block: Block, printed: str | None) -> str | None:
    """Takes and returns the output of the last `sh` block."""
    if name := FILE_NAME.match(block.text):
        Path(name[1]).write_text(block.text)
    elif block.language == "sh":
        return run(block.text)
    elif block.language == "console":
        run_session(block.text)
    elif printed is None:
        raise PageError("neither a file, commands nor their output; mark it 'norun'")
    else:
        require_shown(block.text, printed)
    return printed


def prepare_folder(page: Path) -> None:
    for path in [*INPUTS.glob("*"), *INPUTS.glob(f"{page.stem}/*")]:
        if path.is_file():
            shutil.copy(path, ".")
    for name in LINKED:
        if not Path(name).exists():
            Path(name).symlink_to(ROOT / name)


def main(page: Path) -> None:
    if Path.cwd() == ROOT:
        sys.exit("the examples write files; run them in an empty folder")
    prepare_folder(page)
    printed = None
    for block in blocks_in(page):
        try:
            printed = run_block(block, printed) if block.runs else printed
        except PageError as error:
            sys.exit(f"{page}:{block.line}: {error}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
