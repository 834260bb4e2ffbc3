"""Works out a report's contents from a case."""

from dataclasses import replace
from importlib import metadata
from typing import Literal

import numpy as np

from core.analysis import Status, caveat
from core.methods.choice import Choice
from core.report.case import Case
from core.report.contents import (
    Contents,
    Model,
    ReportedCoverage,
    ReportedDecision,
    ReportedJourney,
    ReportedOverruling,
    ReportedSignature,
    ReportedStudy,
    Scoring,
    Text,
)
from core.report.earlier_study import follow_up
from core.report.moments import file_name, moment, picture
from core.report.reported_findings import reported_findings, route, suggestions
from core.report.wording import draft_conclusion
from core.review import Review, Role, Verdict, Viewed, overruled
from core.review.subjects import root_of


def gather(case: Case) -> Contents:
    """The report's contents, from the review and the analysis. No frame is decoded."""
    review, signature = case.review, case.review.signature
    state: Literal["pre_read", "draft", "signed"]
    state = "signed" if signature else "pre_read" if case.unread else "draft"
    version = signature.version if signature else review.next_version
    earlier = [each for each in review.signatures if each.version < version]
    typed = vars(review.details) | {
        "hospital": review.letterhead.hospital,
        "pre_reader": review.details.pre_reader or _pre_readers(review),
    }
    contents = Contents(
        villus_version=metadata.version("villus"),
        state=state,
        anonymous=False,
        version=version,
        signatures=tuple(
            ReportedSignature.model_validate(each, from_attributes=True)
            for each in filter(None, (*earlier, signature))
        ),
        patient=review.patient,
        study=_recording(case),
        text=Text(**{name: typed[name].strip() for name in Text.model_fields}),
        draft_conclusion="",
        journey=_journey(case),
        route=route(case),
        scores=_scoring(case),
        findings=reported_findings(case),
        suggestions=suggestions(case) if state == "pre_read" else (),
        decisions=_decisions(case),
        reading=_reading(case),
        model=_model(case),
        overruled=_overruled(case),
        follow_up=follow_up(review),
        blind_read=review.reader.role if review.reader.role.blind and not signature else None,
    )
    return contents.model_copy(update={"draft_conclusion": draft_conclusion(contents)})


def _pre_readers(review: Review) -> str:
    """The names of the pre-readers who judged anything, even if they never handed over."""
    judging = (
        entry.reader
        for entry in review.journal.entries.values()
        if entry.role is Role.PRE_READER and root_of(entry.subject) in ("findings", "decisions")
    )
    return ", ".join(sorted(reader.name for reader in set(judging)))


def _recording(case: Case) -> ReportedStudy:
    review, facts = case.review, case.record.facts
    return ReportedStudy(
        name=file_name(case.study.name) if case.study else facts.name,
        fingerprint=case.record.fingerprint,
        date=review.details.study_date,
        accession=review.details.accession.strip(),
        frames=case.frame_count,
        duration_s=case.clock.duration,
        time_source=case.clock.source,
        synthetic=facts.synthetic,
        excerpts=review.excerpts,
        cut_short=facts.cut_short,
        cameras=case.cameras,
        uid=case.study_uid,
    )


def _journey(case: Case) -> ReportedJourney:
    marks, transit = case.review.landmarks, case.transit
    said = marks.caecal is not None or marks.caecum_not_reached
    thirds = transit.tertiles
    return ReportedJourney(
        caecum_reached=marks.caecal is not None if said else None,
        landmarks={
            landmark: picture(case, index, 0, f"landmark-{landmark}", landmark.caption)
            for landmark, index in marks.marked.items()
        },
        gastric_s=transit.gastric_seconds,
        small_bowel_s=transit.small_bowel_seconds,
        approximate=case.clock.approximate and not {*marks.marked.values()} <= case.clock.exact,
        tertiles=None
        if thirds is None or any(start == stop for start, stop in thirds)
        else tuple((moment(case, start), moment(case, stop - 1)) for start, stop in thirds),
    )


def _scoring(case: Case) -> Scoring:
    scores = case.review.scores
    return Scoring(
        cleanliness=scores.cleanliness,
        adequately_clean=scores.adequately_clean,
        lewis=scores.lewis.score if scores.lewis else None,
        lewis_form=scores.lewis and replace(scores.lewis, basis=""),
        cecdai=scores.cecdai.score if scores.cecdai else None,
        cecdai_form=scores.cecdai and replace(scores.cecdai, basis=""),
        out_of_date=tuple(name for name, each in case.proposals.items() if each.out_of_date),
    )


def _decisions(case: Case) -> tuple[ReportedDecision, ...]:
    review = case.review
    confirmed = [(each, Verdict.CONFIRMED) for each in review.findings]
    verdicts = [*confirmed, *((each, each.verdict) for each in review.decisions)]
    return tuple(
        ReportedDecision(
            label=each.suggested,
            first_frame=each.start + 1,
            last_frame=each.stop,
            verdict=verdict,
            author=each.author,
            time=each.time,
        )
        for each, verdict in sorted(verdicts, key=lambda pair: pair[0].start)
        if each.suggested
    )


def _overruled(case: Case) -> tuple[ReportedOverruling, ...]:
    return tuple(
        ReportedOverruling(
            subject=each.caption,
            said=each.said,
            author=each.reader.caption,
            outcome=each.outcome,
            by=each.by.caption,
        )
        for each in overruled(case.review)
    )


def _reading(case: Case) -> ReportedCoverage:
    viewed = np.bincount(case.viewed, minlength=len(Viewed)).tolist()
    status = np.bincount(case.status, minlength=len(Status)).tolist()
    verdicts = [each.verdict for each in case.events]
    confirmed, rejected = verdicts.count(Verdict.CONFIRMED), verdicts.count(Verdict.REJECTED)
    bowel = case.transit.small_bowel
    return ReportedCoverage(
        mode=case.review.mode,
        seen=viewed[Viewed.SEEN],
        skimmed=viewed[Viewed.SKIMMED],
        unseen=viewed[Viewed.UNSEEN] - status[Status.UNREADABLE],
        unreadable=status[Status.UNREADABLE],
        unanalysed=status[Status.PENDING],
        not_assessable=status[Status.NOT_ASSESSABLE] + status[Status.OUTSIDE],
        small_bowel_seen=(case.viewed[slice(*bowel)] == Viewed.SEEN).mean() if bowel else None,
        events=len(verdicts),
        confirmed=confirmed,
        rejected=rejected,
        undecided=len(verdicts) - confirmed - rejected,
    )


def _model(case: Case) -> Model | None:
    if case.analysis is None or case.method is None:
        return None
    return Model(
        method=case.analysis.method,
        version=case.analysis.version,
        sensitivity=case.review.sensitivity,
        caveat=caveat(case.method),
        shipped=case.analysis.version == Choice(case.analysis.method).version,
    )
