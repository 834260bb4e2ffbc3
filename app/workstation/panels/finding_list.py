"""What people have confirmed or captured, and what of that was overruled."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from app.widgets import theme
from app.widgets.controls import ElidedLine, beside, column, row, styled_box
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import Card
from app.workstation.panels.card_list import CardList
from app.workstation.panels.deciding import DecidingPanel
from app.workstation.panels.finding_form import FindingForm
from app.workstation.state import marking
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session
from app.workstation.state.steps import finding_waits
from core.review import (
    Edit,
    Finding,
    Mark,
    Overruled,
    Picture,
    Review,
    Verdict,
    decide_findings,
    is_unnamed,
    merge_findings,
    overruled,
    split_finding,
)
from core.words import counted, joined

FindingsRow = Finding | Overruled
_KEYS = {Act.CONFIRM: "Confirm", Act.REJECT: "Reject", Act.REFER: "", Act.MERGE: "", Act.SPLIT: ""}


class FindingsPanel(DecidingPanel[FindingsRow]):
    noun = "finding"

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self._awaited: Finding | None = None
        """Captured a moment ago; it is selected once it is saved."""
        self.cards = CardList("Findings", session.thumbnails, describe=self._card, key=_key)
        self.cards.empty_text = (
            f"No findings yet.\nConfirm an event, or press {Act.CAPTURE.key} to capture any frame."
        )
        self.form = FindingForm(session, actions)
        self.count = ElidedLine()
        buttons = (actions.button(act, words, keyed=bool(words)) for act, words in _KEYS.items())
        foot = styled_box(
            "bar", column(self.count, row(*buttons, gap=3), gap=4, margins=(8, 4, 6, 5))
        )
        self.setLayout(beside(self.form, column(4, self.cards, foot, gap=0)))
        form = self.form
        for pair in pairwise((self.cards, form.type, form.potential, *form.facts, form.note)):
            self.setTabOrder(*pair)

        self.cards.chosen.connect(self.visit)
        self.cards.changed.connect(self._show)
        self.form.finished.connect(self.cards.setFocus)
        session.editor.saved.connect(self._review_changed)
        session.editor.history_changed.connect(self._stop_awaiting)
        session.places_changed.connect(self.cards.viewport().update)
        self._refresh()

    def waits(self, item: FindingsRow) -> bool:
        return isinstance(item, Finding) and finding_waits(self._session.reader, item)

    def place_of(self, item: FindingsRow) -> tuple[int, int]:
        if finding := _finding_of(item):
            return finding.picture, finding.camera
        assert isinstance(item, Overruled)
        return self._session.index if item.index is None else item.index, 0

    def type_of(self, item: FindingsRow) -> str:
        return item.type if isinstance(item, Finding) else item.said

    def shows(self, item: FindingsRow, index: int) -> bool:
        finding = _finding_of(item)
        return bool(finding and any(one.start <= index < one.stop for one in finding.stretches))

    def edit_for(
        self, items: Sequence[FindingsRow], verdict: Verdict, relabel: str | None = None
    ) -> Edit:
        """The edit that gives a verdict. Confirming an overruled finding brings it back."""
        findings = [each for each in items if isinstance(each, Finding)]
        back = [each.finding for each in items if isinstance(each, Overruled) and each.finding]
        back = back if verdict is Verdict.CONFIRMED else []

        def edit(review: Review) -> Review:
            for finding in back:
                now = next((each for each in review.findings if each.id == finding.id), finding)
                review = review.with_finding(now.retyped(finding.type))
            return decide_findings(review, [*findings, *back], verdict, relabel=relabel)

        return edit

    def next_undecided(self) -> None:
        super().next_undecided()
        if isinstance(item := self.cards.current, Finding) and is_unnamed(item.type):
            self.form.begin_typing()

    def merge(self) -> None:
        findings = [each for each in self.cards.selected if isinstance(each, Finding)]
        if len(findings) < 2:
            self._session.said.emit("To merge, select two or more findings with Shift or Ctrl.")
        else:
            self._session.editor.edit("Merge findings", partial(merge_findings, findings=findings))

    def split(self) -> None:
        """Split the run of frames on screen off its finding. A lone run is cut at the frame."""
        index = self._session.index
        shown = (each for each in self.on_screen() if self.shows(each, index))
        if finding := next((each for each in shown if isinstance(each, Finding)), None):
            away = [one for one in finding.stretches if one.start <= index < one.stop]
            at = index if len(away) == len(finding.stretches) else None
            edit = partial(split_finding, finding=finding, away=away, at=at)
            self._session.editor.edit("Split finding", edit)

    def capture(self) -> None:
        if picture := self._session.hold():
            own = Picture(picture.index, self._session.viewing.camera)
            if held := self._session.review.findings_holding(own):
                self._session.said.emit(
                    f"“{held[0].type}” holds this frame already. This is a second finding; "
                    f"{Act.UNDO.key} takes it back."
                )
            self._await(marking.capture(self._session, own))

    def add_mark(self, index: int, mark: Mark) -> None:
        """Add a mark to the finding that holds this frame, or else to a new finding."""
        session, camera = self._session, self._session.viewing.camera
        session.set_viewing(tool=None)

        def marked(finding: Finding) -> Finding:
            own = marking.picture_in(finding, index, camera) or Picture(index, camera)
            return finding.with_picture(replace(own, marks=(*own.marks, mark)))

        listed = self._awaited, self.cards.current, *self.cards.items
        picture = Picture(index, camera, (mark,))
        holding = [f for f in listed if isinstance(f, Finding) and picture.lies_in(f.stretches)]
        holding.sort(key=lambda each: marking.picture_in(each, index, camera) is None)
        if holding:
            marking.change_finding(session, holding[0], "Draw mark", marked)
            self.turn_to(holding[0])
        else:
            self._await(marking.capture(session, picture))

    def delete(self) -> None:
        if items := [each for each in self.on_screen() if isinstance(each, Finding)]:
            self.enter("Delete", items, self.edit_for(items, Verdict.REJECTED))

    def _await(self, finding: Finding | None) -> None:
        if finding:
            # The type can be typed at once, without waiting for the disk.
            self.cards.clearSelection()
            self._awaited = finding
            self.form.show_finding(finding)
            self.form.begin_typing()

    def _stop_awaiting(self) -> None:
        """Stop waiting for a capture that was refused, or undone at once."""
        editor = self._session.editor
        if self._awaited and not editor.waiting and editor.review is editor.record.review:
            self._awaited = None
            self._show()

    def _review_changed(self, before: Review) -> None:
        review = self._session.review
        same = review.findings is before.findings and review.landmarks is before.landmarks
        if not same or review.locked != before.locked:
            self._refresh()

    def _refresh(self) -> None:
        review = self._session.review
        changed = overruled(review)
        self.cards.set_items([*review.findings, *changed])
        if self._awaited and self.turn_to(self._awaited):
            self._awaited = None
            self._show()
        waiting = sum(map(self.waits, review.findings))
        self.count.setText(
            joined(
                counted(len(review.findings), "finding"),
                f"{waiting:,} to check" if waiting and not review.locked else "",
                f"{len(changed):,} overruled" if changed else "",
            )
        )

    def _show(self) -> None:
        item = self._awaited or self.cards.current
        if isinstance(item, Overruled):
            self.form.show_finding(item.finding, overruled=item)
        else:
            self.form.show_finding(item)

    def _card(self, item: FindingsRow) -> Card:
        session, (index, camera) = self._session, self.place_of(item)
        if isinstance(item, Overruled):
            return Card(
                None if item.index is None else Request(index, camera),
                item.said if item.finding else f"{item.caption}: {item.said.lower()}",
                f"{item.by.name}: {item.outcome.lower()}",
                "overruled",
                verdict=Verdict.REJECTED,
            )
        waits = self.waits(item) and not session.review.locked
        where = session.name_camera(camera), session.transit.position(index)
        return Card(
            Request(index, camera),
            item.type,
            joined(session.clock.describe(index), *where),
            joined(item.bleeding_potential, "to check" if waits else ""),
            item.label.colour if item.label else theme.FOUND,
            Verdict.DEFERRED if item.referred else None,
        )


def _key(item: FindingsRow) -> object:
    return item.id if isinstance(item, Finding) else (item.caption, item.time)


def _finding_of(item: FindingsRow) -> Finding | None:
    return item if isinstance(item, Finding) else item.finding
