"""Shows one page of the manual, and follows its links to others. It never leaves the manual."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from app.widgets import theme
from app.workstation.help.pages import read_page

_WIDEST_PICTURE = 720
_STYLE = f"""
    h1, h2, h3 {{ font-weight: 600; }}
    h2, h3 {{ margin-top: 22px; }}
    p, li {{ line-height: 120%; }}
    a {{ color: {theme.ACCENT}; text-decoration: none; }}
    pre, code {{ font-family: Consolas, Menlo, 'DejaVu Sans Mono', monospace; font-size: 13px; }}
    pre {{ background-color: {theme.RAISED}; white-space: pre-wrap; }}
    table {{ border-collapse: collapse; margin: 6px 0; }}
    th, td {{ border: 1px solid {theme.EDGE}; padding: 5px 9px; }}
    th {{ background-color: {theme.RAISED}; text-align: left; }}
"""


class PageView(QTextBrowser):
    said = Signal(str)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("The manual’s page")
        self.setFont(theme.font(14))
        self.document().setDefaultStyleSheet(_STYLE)
        self.document().setDocumentMargin(20)
        self.anchorClicked.connect(self._follow)

    def go_to(self, place: QUrl) -> None:
        self.setSource(place, QTextDocument.ResourceType.HtmlResource)

    def mark(self, words: list[str]) -> None:
        """Highlight these words wherever the page has them."""
        marks = []
        for word in words:
            found = QTextCursor(self.document())
            while not (found := self.document().find(word, found)).isNull():
                mark = QTextEdit.ExtraSelection()
                mark.cursor = found
                mark.format.setBackground(QColor(theme.ACCENT_GROUND))
                marks.append(mark)
        self.setExtraSelections(marks)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        path = self._path(QUrl(name))
        if path.suffix == ".md":
            # Qt would draw a code block's last line end, and space a picture as a line of text.
            html = read_page(path).html.replace("\n</code></pre>", "</code></pre>")
            return html.replace("<p><img", '<p style="line-height: 100%"><img')
        picture = QImage(str(path))
        if picture.width() > _WIDEST_PICTURE:  # Qt's own scaling would leave it jagged
            width = round(_WIDEST_PICTURE * self.devicePixelRatio())
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture

    def _follow(self, link: QUrl) -> None:
        place = self.source().resolved(link)
        if not place.isLocalFile():
            self.said.emit(f"That is on the internet: {place.toString()}")
        elif (path := self._path(place)).suffix == ".md" and path.is_file():
            self.go_to(place)
        elif path.is_file():
            self.said.emit(f"That is the file {path}")
        else:
            self.said.emit(f"That is in Villus’s source: {link.path().removeprefix('../')}")

    def _path(self, link: QUrl) -> Path:
        return Path(self.source().resolved(link).toLocalFile())
