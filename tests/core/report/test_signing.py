from dataclasses import replace

import pytest

from core.errors import VillusError
from core.labels import Label
from core.records import CONTENTS, HTML, PDF, delete_records, open_record
from core.report.concerns import changes_since, concerns
from core.report.gather import gather
from core.report.signing import Consent, amendment, report_of, report_pdf, sign, versions
from core.report.text import plain_text
from core.review import (
    Cecdai,
    Landmarks,
    Lewis,
    LewisRow,
    Patient,
    Reader,
    Role,
    Verdict,
    remove_findings,
)
from tests.methods import analysis_of
from tests.records import file_study
from tests.reports import (
    FRAMES,
    READ,
    SIGNER,
    blank_pdf,
    decided,
    edited,
    finding,
    html_of,
    saved,
    signed,
    with_hookworm,
)

ULCER_IN_FIRST = Lewis(ulcer=(LewisRow(3, 5, 9), LewisRow(), LewisRow()))


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"details": {"conclusion": "NORMAL examination, but for an ulcer."}}, "says “normal”"),
        ({"details": {"conclusion": "No significant abnormality. Ulcer."}}, "no significant abn"),
        ({"details": {"conclusion": "Gastritis."}}, "does not mention: Ulcer"),
        ({"details": {"conclusion": "No blood, polyps or ulceration."}}, "no blood, polyps or ulc"),
        ({"details": {"conclusion": "Ulcer. Incomplete study."}}, "marked as reached"),
        (
            {"details": {"conclusion": "Ulcer. Good prep."}, "scores": {"cleanliness": (1, 3, 3)}},
            "graded as inadequate",
        ),
        ({"details": {"recommendation": "None", "conclusion_basis": "No finding."}}, "Now: Ulcer"),
        ({"scores": {"lewis": Lewis()}}, "Lewis score of 0 leaves out: Ulcer"),
        ({"scores": {"lewis": ULCER_IN_FIRST}}, "leaves out: Ulcer in the second"),
        ({"scores": {"lewis": ULCER_IN_FIRST}, "findings": ()}, "counts ulcers"),
        ({"scores": {"cecdai": Cecdai()}}, "CECDAI of 0 leaves out"),
        (
            {
                "details": {"conclusion": "A complete study, with an ulcer."},
                "landmarks": Landmarks(10, 20, caecum_not_reached=True),
            },
            "not reached",
        ),
    ],
)
def test_a_report_that_disagrees_with_itself_is_signed_only_once_that_is_accepted(
    case, changes, said
):
    case = edited(case, **{"findings": (finding(65),)} | changes)
    case = saved(decided(case, Verdict.REJECTED))
    (concern,) = concerns(gather(case), case.review)
    assert said in concern.words
    with pytest.raises(VillusError, match="Mend that or accept it"):
        sign(case, Consent("Dr Signer"), blank_pdf)
    assert sign(case, Consent("Dr Signer", accepted=[concern]), blank_pdf).version == 1


def test_a_report_that_agrees_with_itself_raises_no_concern(case):
    words = {"conclusion": "Abnormal: an AVM, a gastric ulcer, no jejunal ulcer. Otherwise normal."}
    findings = finding(12), finding(65, "Angioectasia"), finding(66, "Lymphangiectasia")
    case = edited(case, findings=findings, details=words, scores={"lewis": Lewis()})
    assert concerns(gather(case), case.review) == []


def test_a_proposed_score_raises_no_concern_until_its_findings_change(case):
    case = edited(case, findings=(finding(30, "Aphtha"), finding(65), finding(70, "stricture")))
    for proposal in case.proposals.values():
        case = case.with_review(proposal.accepted(case.review))
    assert concerns(gather(case), case.review) == [] and "out of date" not in html_of(case)
    case = case.with_review(case.review.with_finding(finding(66)))
    assert [each.words for each in concerns(gather(case), case.review)] == [
        "The findings have changed since the Lewis score was entered.",
        "The findings have changed since the CECDAI was entered.",
    ]
    assert html_of(case).count("(out of date)") == 2


@pytest.mark.parametrize("kind", ["Finding", " finding", ""])
def test_a_finding_with_no_type_is_never_signed(case, kind):
    with pytest.raises(VillusError, match="no type"):
        signed(edited(case, findings=(finding(65, kind),)), blank_pdf)


def test_signing_an_unfinished_read_takes_an_acknowledgement_which_is_printed(case):
    with pytest.raises(VillusError, match="acknowledged"):
        sign(saved(edited(case)), Consent("Dr Signer"), blank_pdf)
    assert "acknowledged 5 events left undecided" in html_of(signed(edited(case), blank_pdf))


def test_a_signed_version_never_changes(case):
    first = signed(with_hookworm(edited(case)), blank_pdf)
    signature, report = first.review.signature, report_of(first)
    case.record.edit(lambda review: review.amended("An ulcer was missed"))
    case.record.edit(lambda review: replace(review, sensitivity=1.0).with_finding(finding(65)))
    other = analysis_of(FRAMES, {Label.POLYP: {50: 0.9}})
    second = signed(replace(case, review=case.record.review, analysis=other), blank_pdf)
    assert "It replaces version 1: An ulcer was missed." in html_of(second)
    again = report_of(replace(second, study=None), signature)
    assert (again.contents, again.extras) == (report.contents, report.extras)
    assert report_pdf(again, None) == report_pdf(report, None)


@pytest.mark.parametrize("lost", [(PDF,), (PDF, HTML), (PDF, HTML, CONTENTS)])
def test_damaged_documents_are_made_again_from_what_is_left(case, home, lost):
    case = signed(edited(case, findings=(finding(65),)), blank_pdf)
    whole = report_pdf(report_of(case), None)
    for name in lost:
        next(home.rglob(dict(case.review.signature.files)[name])).write_bytes(b"damaged")
    assert report_pdf(report_of(case), blank_pdf) == whole


def test_two_first_versions_are_told_apart(case):
    case = saved(edited(case))
    with open_record(case.study, Reader("Dr Other")) as other:
        signed(replace(case, record=other, review=other.review), blank_pdf)
    signed(case, blank_pdf)
    case.record.sync()
    case = case.with_review(case.record.review)
    both = versions(case.review)
    assert list(both) == ["1a", "1b"]
    signers = {report_of(case, each).contents.signatures[-1].signer for each in both.values()}
    assert signers == {"Dr Signer", "Dr Other"}


def test_the_report_names_both_readers_and_shows_what_was_overruled(case):
    with open_record(case.study, Reader("Nurse", Role.PRE_READER)) as record:
        record.edit(lambda review: review.with_finding(finding(30)).with_finding(finding(65)))
        record.edit(lambda review: review.handed_over())
    case.record.sync()
    case.record.edit(lambda review: remove_findings(review, review.findings[:1]))
    case = case.with_review(case.record.review)
    assert "only a pre-reader confirmed" in concerns(gather(case), case.review)[0].words
    case = signed(case, blank_pdf)
    (overruled,) = report_of(case).contents.overruled
    assert (overruled.author, overruled.outcome) == ("Nurse (pre-reader)", "Rejected")
    assert all(words in html_of(case) for words in (SIGNER.name, "Pre-read by Nurse", "Overruled"))


def test_a_pre_reader_who_never_handed_over_is_named_too(case):
    with open_record(case.study, Reader("Nurse", Role.PRE_READER)) as record:
        record.edit(lambda review: review.with_finding(finding(30)))
    case.record.sync()
    assert "Pre-read by Nurse" in html_of(case.with_review(case.record.review))


def test_a_trainees_read_does_not_pass_for_a_report(case):
    practice = edited(case, reader=Reader("Student", Role.TRAINEE))
    assert html_of(practice).count("Trainee’s read, not a report") == 2


def test_the_change_since_an_earlier_study_is_signed_with_the_report(case):
    def filed(patient):
        read = {"patient": patient, "details": READ.details, "findings": (finding(3), finding(9))}
        return file_study(len(patient.id), lambda review: replace(review, **read))

    stranger = edited(case, details={"compared_with": filed(Patient(id="other"))})
    assert "another patient ID" in concerns(gather(stranger), stranger.review)[0].words
    assert "Since the" not in html_of(stranger)
    earlier = filed(READ.patient)
    case = edited(case, findings=(finding(65),), details={"compared_with": earlier})
    case = signed(case, blank_pdf)
    delete_records(earlier)
    text = plain_text(report_of(case).contents)
    assert "SINCE THE STUDY OF 2 NOV 2026\nChanged: Ulcer (from 2 to 1)." in text
    assert "from 2 to 1" in html_of(case)


def test_only_what_changes_after_an_amendment_puts_the_conclusion_in_doubt(case) -> None:
    # The conclusion was written before the ulcer was found, and the signer accepted that.
    words = {"conclusion": "An ulcer.", "conclusion_basis": "No finding."}
    case = signed(edited(case, findings=(finding(65),), details=words), blank_pdf)
    assert "Now: Ulcer" in changes_since(gather(case), case.review)

    case.record.edit(amendment(case, "A second look"))
    case = case.with_review(case.record.review)
    assert case.review.amending == "A second look"
    assert changes_since(gather(case), case.review) == ""

    case = case.with_review(case.review.with_finding(finding(90, "Polyp")))
    assert changes_since(gather(case), case.review).startswith("Now: Polyp")
