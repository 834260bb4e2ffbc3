"""Patient, capsule and study time, asked beside an uncropped frame and its burnt-in lettering."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from app.hospital.patient_form import PatientForm
from app.widgets.controls import SPACER, choice, column, disable_because, label, row
from app.widgets.dialogs import Question, ask_text
from app.widgets.fields import TypedLine, changed, value_at
from app.widgets.typed import parse_rate, typed_text
from app.workstation.actions import Act
from app.workstation.reading.still import Still
from app.workstation.state.session import Session
from core.review import Review
from core.review.checks import check_edit
from core.study import CAPSULES, ClockReading, Timing, study_clock
from core.study.time import parse_time
from core.words import counted

OTHER_CAPSULES = ("PillCam SB 3", "NaviCam", "OMOM")
UNKNOWN, MODEL, RATE, STAMPS, READINGS = SOURCES = (
    "The burnt-in clock or DICOM",
    "The capsule model’s rate",
    "A rate that I give",
    "The file’s timestamps",
    "Clock readings that I type",
)


class DetailsQuestion(Question):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, Act.DETAILS.caption)
        self._session = session
        self._opened_on = review = session.review
        timing = review.timing
        self.patient = PatientForm()
        self.patient.show_review(review)
        self.capsule = choice("Capsule", (*CAPSULES, *OTHER_CAPSULES))
        self.capsule.setEditable(True)
        self.capsule.setCurrentIndex(-1)
        self.capsule.setEditText(review.details.capsule or timing.capsule or "")
        self.source = choice("Study time", SOURCES)
        self.source.setCurrentText(_source_of(timing))
        self.rate = TypedLine("Capture rate", parse_rate, "{:g} frames a second".format)
        self.rate.show_value(timing.rate or 2)
        self.hint = label(role="small", wrap=True)
        self.hint.setMinimumHeight(52)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.excerpts = QCheckBox("Excerpts, not a whole recording")
        self.excerpts.setChecked(review.excerpts)
        for field in (self.capsule, self.source):
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.patient.add_row(field.accessibleName(), field)
        self.patient.add_row("Capture rate", self.rate)
        self.patient.rows.addRow("", self.hint)
        self.patient.rows.addRow("", self.excerpts)
        self.patient.setFixedWidth(400)

        self.still = Still(session, QSize(440, 440))
        self.capsule.currentTextChanged.connect(self._capsule_changed)
        self.source.currentTextChanged.connect(self._explain)
        self._explain()
        body = row(column(self.still, self.still.browser), column(self.patient, SPACER), gap=20)
        self.ask(body, answers={"Later": None, "Save": self._save})
        self.patient.findChildren(QLineEdit)[0].setFocus()

    def _capsule_changed(self, capsule: str) -> None:
        untimed = self.source.currentText() == UNKNOWN and not self._session.clock.known
        if capsule in CAPSULES and untimed:
            self.source.setCurrentText(MODEL)
        elif capsule not in CAPSULES and self.source.currentText() == MODEL:
            self.source.setCurrentText(UNKNOWN)
        self._explain()

    def _explain(self) -> None:
        rate = CAPSULES.get(self.capsule.currentText())
        readings = counted(len(self._session.review.timing.readings), "reading")
        hints = {
            UNKNOWN: "A clock in the picture is read during analysis. Without one, or DICOM’s "
            "times, there are frame numbers and no transit times.",
            MODEL: f"{rate:g} frames a second."
            if rate
            else "Only for a capsule with a fixed rate.",
            RATE: "The rate at which the capsule filmed, not that of the export.",
            STAMPS: "Only if the export plays in real time. Most play much faster.",
            READINGS: f"At a few frames, press {Act.CLOCK_READING.key} and type the time burnt "
            f"into the picture. {readings} so far.",
        }
        self.hint.setText(hints[self.source.currentText()])
        disable_because(self.rate, f"Choose “{RATE}” first." * (self.source.currentText() != RATE))

    def _save(self) -> None:
        self.patient.check()
        capsule = typed_text(self.capsule.currentText())
        fields = self.patient.values() | {"details.capsule": capsule}
        # What was not touched here is left alone, since another reader may have entered it since.
        before = self._opened_on
        typed = {key: value for key, value in fields.items() if value != value_at(before, key)}
        check_edit(self._session.review, changed(self._session.review, typed))
        source, excerpts = self.source.currentText(), self.excerpts.isChecked()
        if source == RATE:
            self.rate.check()
        timing = Timing(
            self._session.review.timing.readings if source == READINGS else (),
            self.rate.value if source == RATE else None,
            (capsule or "an unnamed capsule") if source == MODEL else None,
            source == STAMPS,
        )

        study = self._session.study
        whole: dict[str, Any] = {"timing": timing, "excerpts": excerpts}
        whole = {name: value for name, value in whole.items() if value != getattr(before, name)}

        def edit(review: Review) -> Review:
            study_clock(study, timing)  # a file's timestamps are slow to read the first time
            return replace(changed(review, typed), **whole)

        self._session.editor.edit("Patient and capsule", edit)


def ask_clock_reading(parent: QWidget, session: Session) -> None:
    if not (picture := session.hold()):
        return
    index, timing = picture.index, session.review.timing
    others = tuple(each for each in timing.readings if each.index != index)

    def enter(text: str) -> None:
        new = replace(
            timing, readings=(*others, ClockReading(index, parse_time(text))) if text else others
        )
        session.editor.edit("Clock reading", lambda review: replace(review, timing=new))

    ask_text(
        parent,
        f"The clock at frame {index + 1:,}",
        "Type the time burnt into this frame, as 01:12:08. Times between two readings are "
        "approximate. Leave it empty to remove this frame’s reading.",
        enter,
        session.clock.describe(index) if others != timing.readings else "",
    )


def _source_of(timing: Timing) -> str:
    given = (timing.readings, timing.rate, timing.capsule, timing.file_timestamps, True)
    sources = (READINGS, RATE, MODEL, STAMPS, UNKNOWN)
    return next(source for source, is_set in zip(sources, given, strict=True) if is_set)
