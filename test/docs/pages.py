"""The pages of the manual, and the fenced blocks in them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

FENCED = re.compile(
    r"^ *(?P<fence>`{3,}|~{3,})(?P<info>.*)\n(?P<text>(?:.*\n)*?) *(?P=fence) *$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    runs: bool
    text: str


def all_pages() -> list[Path]:
    return sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks_in(page: Path) -> list[Block]:
    text = page.read_text()
    blocks = []
    for found in FENCED.finditer(text):
        words = found["info"].split() or [""]
        is_indented = found[0].startswith(" ")
        blocks.append(
            Block(
                line=text.count("\n", 0, found.start()) + 1,
                language=words[0],
                runs="norun" not in words,
                text=textwrap.dedent(found["text"]) if is_indented else found["text"],
            )
        )
    return blocks


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text())
