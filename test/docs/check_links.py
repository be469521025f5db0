"""usage: check_links.py [PAGE.md...]

Fails if a link leads to no file, or to no heading in it. Without arguments it
checks every page, and that the README leads to each.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pages import ROOT, all_pages, prose_of


def links_in(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Each local link as it is written, with its file and its anchor."""
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r"\]\(([^):]+)\)", prose):
        name, _, anchor = link.partition("#")
        yield link, (page.parent / name).resolve() if name else page, anchor


def anchors_in(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


def broken_links(pages: list[Path]) -> Iterator[str]:
    for page in pages:
        for link, path, anchor in links_in(page):
            if not path.exists() or (anchor and anchor not in anchors_in(path)):
                yield f"{page}: '{link}' leads nowhere"


def unlisted_pages() -> Iterator[str]:
    listed = {path for _, path, _ in links_in(ROOT / "README.md")}
    for page in all_pages():
        if page.parent != ROOT and page not in listed:
            yield f"{page}: the README does not link to it"


if __name__ == "__main__":
    given = [Path(name) for name in sys.argv[1:]]
    problems = [
        *broken_links(given or all_pages()),
        *([] if given else unlisted_pages()),
    ]
    sys.exit("\n".join(problems) or None)
