"""A lit format that adds a test for each page with an example to run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
import lit.TestRunner

from pages import ROOT, all_pages, blocks_in

# Its examples need the Python package, whose own tests run them.
ELSEWHERE = ROOT / "docs" / "python.md"
# lit takes a test's RUN lines from the file at its path.
SCRIPT = Path(__file__).with_name("page.lit")


class PageTest(lit.Test.Test):  # type: ignore[misc]
    page: Path

    def getSourcePath(self) -> str:  # noqa: N802
        return str(SCRIPT)


class PagesAndShTests(lit.formats.ShTest):  # type: ignore[misc]
    def getTestsInDirectory(  # noqa: N802
        self, suite: Any, folder: tuple[str, ...], lit_config: Any, config: Any
    ) -> Iterator[Any]:
        yield from super().getTestsInDirectory(suite, folder, lit_config, config)
        if folder != ("docs",):
            return
        for page in all_pages():
            if page != ELSEWHERE and any(block.runs for block in blocks_in(page)):
                name = "-".join(page.relative_to(ROOT).parts).removeprefix("docs-")
                test = PageTest(suite, (*folder, name), config)
                test.page = page
                yield test

    def execute(self, test: Any, lit_config: Any) -> Any:
        page = [("%{page}", str(test.page))] if isinstance(test, PageTest) else []
        return lit.TestRunner.executeShTest(test, lit_config, False, page)
