"""The manual's pages, read from the same Markdown files that ``docs/`` holds."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from resources import MANUAL

_FIRST = (
    "reading",
    "reports",
    "scores",
    "hospital",
    "unit",
    "learning",
    "records",
    "studies",
    "installing",
    "command-line",
    "archives",
    "accuracy",
    "performance",
    "methods",
    "training",
    "review-format",
)
"""In the order of a reader's day. The other pages follow by name."""


@dataclass(frozen=True)
class Section:
    title: str
    anchor: str
    text: str
    """All its words, in lower case, for searching."""


@dataclass(frozen=True)
class ManualPage:
    path: Path
    html: str
    sections: tuple[Section, ...]
    """The first is the page's title, with the text before any other heading."""


def manual_pages() -> list[ManualPage]:
    def place(path: Path) -> tuple[int, str]:
        return (*_FIRST, path.stem).index(path.stem), path.stem

    return [read_page(path) for path in sorted(MANUAL.glob("*.md"), key=place)]


@cache
def read_page(path: Path) -> ManualPage:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(path.read_text(encoding="utf-8"))
    headings = [place for place, token in enumerate(tokens) if token.type == "heading_open"]
    sections = []
    for start, stop in pairwise([*headings, len(tokens)]):
        title = "".join(part.content for part in tokens[start + 1].children or ())
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")  # as GitHub makes it
        tokens[start].attrSet("id", anchor)
        text = " ".join(" ".join(token.content for token in tokens[start:stop]).lower().split())
        sections.append(Section(title, anchor, text))
    return ManualPage(path, markdown.renderer.render(tokens, markdown.options, {}), tuple(sections))
