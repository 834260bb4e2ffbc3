"""Reviews on disk, for the tests of records."""

from dataclasses import asdict

from core.home import study_folder
from core.records import HTML, PDF, Facts, open_by_id, open_record, worklist
from core.records.facts import STUDY, stated
from core.records.folders import JOURNAL
from core.records.shelf import Shelf
from tests.reviews import PHYSICIAN

DOCUMENTS = {PDF: b"%PDF first", HTML: b"<p>first"}


def enter(study, *edits, reader=PHYSICIAN, signing=False):
    """Open a study, make some edits and close it. It gives the review that results."""
    with open_record(study, reader) as record:
        return _entered(record, edits, signing)


def file_study(number, *edits, signing=True, synthetic=False, frames=1000):
    """Make the record of a study that has no files, and give its fingerprint."""
    fingerprint = f"{number:012x}".ljust(32, "a")
    facts = Facts(f"study {number}.mp4", frames, synthetic=synthetic)
    Shelf(fingerprint, None).write_file([stated(STUDY, asdict(facts))])
    with open_by_id(fingerprint, PHYSICIAN, read_only=False) as record:
        _entered(record, edits, signing)
    return fingerprint


def sign(record, documents=DOCUMENTS):
    return record.sign(record.review.signed(record.reader.name), documents)


def stored(study, reader=PHYSICIAN):
    with open_record(study, reader, read_only=True) as record:
        return record.review


def only_row():
    (row,) = worklist()
    return row


def file_holding(study, text, folder=None):
    """The one journal file that holds some text."""
    files = ((folder or study_folder(study.fingerprint)) / JOURNAL).glob("*.jsonl")
    (file,) = (each for each in files if text.encode() in each.read_bytes())
    return file


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _entered(record, edits, signing):
    for edit in edits:
        record.edit(edit)
    list(record.keep_pictures())
    if signing:
        sign(record)
    return record.review
