"""A finished blind read beside the read from which the report comes."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from app.widgets import theme
from app.widgets.controls import SPACER, ElidedLine, column, label, named, row
from app.widgets.dialogs import Question, tell
from app.widgets.fields import ChoiceBox
from app.workstation.frame_states import coverage
from app.workstation.readers.snapshot import Snapshot
from app.workstation.state.session import Session
from core.review import (
    Comparison,
    Finding,
    Landmark,
    Picture,
    Review,
    Verdict,
    Viewed,
    blind_readers,
    compare,
)
from core.review.stretches import StretchIndex
from core.words import counted, duration, joined


@dataclass(frozen=True)
class Said:
    """What one side said of a lesion or a landmark."""

    words: str
    picture: Picture | None = None


@dataclass(frozen=True)
class Pair:
    outcome: str
    colour: str
    blind: Said
    shared: Said


def show_comparison(parent: QWidget, session: Session) -> None:
    review = session.review
    if blind_readers(review):
        ComparisonDialog(parent, session)
    elif review.reader.role.blind:
        tell(parent, "Nothing to compare yet", "You see the others’ read once you finish your own.")
    else:
        tell(parent, "Nothing to compare yet", "No second reader or trainee has finished a read.")


class ComparisonDialog(Question):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "A blind read beside the report’s")
        self._session = session
        self.pairs: list[Pair] = []
        readers = blind_readers(session.review)
        self.reader = ChoiceBox("Blind read", [(each.caption, each) for each in readers])
        self.reader.setMinimumWidth(240)
        self.reader.show_value(session.reader)
        self.totals = label(role="section")
        self.caveat = label(role="warning", wrap=True)
        self.table = named(QTreeWidget(), "Comparison")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Outcome", "Blind read", "Report’s read"])
        self.table.setProperty("role", "lines")
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setFixedHeight(200)
        self.snapshots = [
            Snapshot(session.frames, name) for name in ("Blind read", "Report’s read")
        ]
        self.names, self.efforts = (
            [ElidedLine("section"), ElidedLine("section")],
            [ElidedLine("small"), ElidedLine("small")],
        )
        parts = zip(self.names, self.efforts, self.snapshots, strict=True)
        sides = row(*(column(*each, gap=3, grow=each[-1]) for each in parts), gap=12)
        for place, snapshot in enumerate(self.snapshots):
            snapshot.setMinimumSize(420, 250)
            sides.setStretch(place, 1)
        self.reader.activated.connect(self._compare)
        self.table.currentItemChanged.connect(self._show_pair)
        self.ask(
            row(self.totals, SPACER, self.reader),
            self.caveat,
            sides,
            self.table,
            answers={"Go to it": self._go, "Close": None},
        )
        self.reader.setVisible(len(readers) > 1)
        self._compare()
        self.table.setFocus()

    @property
    def pair(self) -> Pair | None:
        place = self.table.currentIndex().row()
        return self.pairs[place] if 0 <= place < len(self.pairs) else None

    def _compare(self) -> None:
        found = compare(self._session.review, self.reader.value())
        self.pairs = [*self._findings(found), *self._landmarks(found)]
        counts = {"agreed": found.agreed, "missed": found.missed, "extra": found.extra}
        self.totals.setText(joined(*(f"{len(each):,} {name}" for name, each in counts.items())))
        self.caveat.setText("The report’s read is not signed, so it may be incomplete.")
        self.caveat.setVisible(not found.shared.signature)
        others = ", ".join(each.reader.caption for each in found.shared.coverage)
        self.names[0].setText(found.blind.reader.caption)
        self.names[1].setText(others or "Nobody else has read it")
        for effort, review in zip(self.efforts, (found.blind, found.shared), strict=True):
            seconds = sum(each.seconds for each in review.coverage)
            seen = coverage(review.viewed(self._session.study.frame_count))
            effort.setText(joined(seen, f"read in {duration(seconds)}" if seconds else ""))
        self.table.clear()
        for pair in self.pairs:
            item = QTreeWidgetItem(self.table, [pair.outcome, pair.blind.words, pair.shared.words])
            item.setData(0, Qt.ItemDataRole.ForegroundRole, QColor(pair.colour))
        self.table.setCurrentIndex(self.table.model().index(0, 0))

    def _findings(self, found: Comparison) -> list[Pair]:
        """A row for each finding of either read, with the missed ones first."""
        pairs = [
            Pair("Missed", theme.ALARM, _passed_over(found.blind, each), _said(each))
            for each in found.missed
        ]
        pairs += [
            Pair("Extra", theme.WARNING, _said(each), _passed_over(found.shared, each))
            for each in found.extra
        ]
        for own, other in found.agreed:
            alike = own.type.casefold() == other.type.casefold()
            outcome = (
                ("Agreed", theme.FOUND) if alike else ("Agreed, named otherwise", theme.WARNING)
            )
            pairs.append(Pair(*outcome, _said(own), _said(other)))
        return pairs

    def _landmarks(self, found: Comparison) -> list[Pair]:
        pairs = []
        for landmark, (own, other) in found.landmarks.items():
            blind, shared = (_marked(each, landmark) for each in (found.blind, found.shared))
            gap = ""
            if own is not None and other is not None:
                seconds = self._session.clock.between(min(own, other), max(own, other))
                apart = duration(seconds) if seconds else counted(abs(own - other), "frame")
                gap = f"{apart} {'later' if own > other else 'earlier'}" if own != other else "same"
            colour = theme.TEXT if blind == shared else theme.WARNING
            pairs.append(Pair(joined(landmark.caption, gap), colour, blind, shared))
        return pairs

    def _show_pair(self) -> None:
        if pair := self.pair:
            for snapshot, said in zip(self.snapshots, (pair.blind, pair.shared), strict=True):
                if said.picture:
                    snapshot.show_picture(said.picture)
                else:
                    snapshot.show_view(None, blank=said.words)

    def _go(self) -> None:
        if (pair := self.pair) and (picture := pair.shared.picture or pair.blind.picture):
            self._session.go_to(picture.index, picture.camera)


def _said(finding: Finding) -> Said:
    return Said(joined(finding.type, f"frame {finding.picture + 1:,}"), finding.pictures[0])


def _passed_over(review: Review, finding: Finding) -> Said:
    """Why a read lacks a finding: its frames were rejected, seen, skimmed or never shown."""
    rejections = (each for each in review.decisions if each.verdict is Verdict.REJECTED)
    if StretchIndex((each, each.stretches) for each in rejections).touching(finding.stretches):
        return Said("Rejected")
    viewed = review.viewed(finding.stop)
    best = max(viewed[each.start : each.stop].max() for each in finding.stretches)
    words = {Viewed.SEEN: "Seen, not marked", Viewed.SKIMMED: "Only skimmed"}
    return Said(words.get(best, "Not looked at"))


def _marked(review: Review, landmark: Landmark) -> Said:
    if (index := review.landmarks.marked.get(landmark)) is not None:
        return Said(f"Frame {index + 1:,}", Picture(index))
    unreached = landmark is Landmark.CAECAL and review.landmarks.caecum_not_reached
    return Said("Not reached" if unreached else "Not marked")
