"""MLIR and its diffs as HTML, with inline styles that any notebook keeps."""

from html import escape
from typing import Any, ClassVar

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, String, Text

_BOX = (
    "margin:0;padding:6px;max-height:36em;overflow:auto;white-space:pre;"
    "font-size:12px;line-height:1.4;background:#f8f8f8;color:#1f2328"
)
_SIGNS = {"+": "#d2f4da", "-": "#ffdcd7", "@": "#ddf4ff"}


class MlirLexer(RegexLexer):
    name = "MLIR"
    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            (r"//.*", Comment),
            (r'"(?:[^"\\\n]|\\.)*"', String),
            (r"%[\w.$-]+", Name.Variable),
            (r"\^[\w.$-]+", Name.Label),
            (r"@[\w.$]+", Name.Function),
            (r"#[\w.$]+", Name.Decorator),
            (
                r"![\w.]+|(?:[su]?i|b?f)\d+\b|(?:index|memref|vector)\b(?!\.)",
                Keyword.Type,
            ),
            (r"[a-z_]\w*(?:\.\w+)+|module\b", Keyword),
            (r"(?<=[<x])[\d?]*x|\d+(?:\.\d*(?:e[-+]\d+)?)?", Number),
            (r"[a-zA-Z_]\w*|\s+|.", Text),
        ]
    }


def _spans(text: str) -> str:
    return highlight(text, MlirLexer(), HtmlFormatter(noclasses=True, nowrap=True))


def mlir_html(text: str) -> str:
    return f'<pre style="{_BOX}">{_spans(text)}</pre>'


def diff_html(text: str) -> str:
    rows = []
    for line, spans in zip(text.split("\n"), _spans(text).split("\n"), strict=False):
        color = _SIGNS.get(line[:1], "none")
        body = escape(line) if line.startswith("@") else spans
        rows.append(
            f'<div style="background:{color};min-width:max-content">{body}</div>'
        )
    return f'<div style="{_BOX};font-family:monospace">{"".join(rows)}</div>'
