import pytest

from core.errors import VillusError
from core.home import home, study_folder
from core.records import (
    PDF,
    DamagedBlob,
    State,
    back_up,
    import_review,
    open_by_id,
    open_record,
    worklist,
)
from core.review import Refused
from tests.records import (
    DOCUMENTS,
    contents_of,
    enter,
    file_holding,
    file_study,
    only_row,
    sign,
    stored,
)
from tests.reviews import PHYSICIAN, capturing, setting
from tests.studies import index_in

HARM = {
    "emptied": lambda data: b"",
    "cut in a line": lambda data: data[: data.index(b"Polyp")],
    "cut at a line": lambda data: b"".join(data.splitlines(keepends=True)[:2]),
    "one letter changed": lambda data: data.replace(b"Polyp", b"Polip"),
    "zeroed": lambda data: bytes(len(data)),
    "another study's": lambda data: data.replace(b'"study": "', b'"study": "0', 1),
    "deleted": None,
}


@pytest.fixture
def signed(study):
    enter(study, setting(patient={"name": "Zoë"}))
    return enter(study, capturing(3), capturing(5, "Polyp"), capturing(7, "Scar"), signing=True)


def harmed(study, harm):
    file = file_holding(study, "Polyp")
    file.write_bytes(HARM[harm](file.read_bytes())) if HARM[harm] else file.unlink()
    return file


@pytest.mark.parametrize("harm", HARM)
def test_damage_is_named_never_written_over_and_mended_by_a_backup(study, signed, tmp_path, harm):
    with open_by_id(study.fingerprint) as record:
        back_up(record, tmp_path / "a.villus")
    assert only_row().state is State.SIGNED
    file = harmed(study, harm)
    before = contents_of(file.parent)
    assert only_row().state is State.DAMAGED
    assert str(file) in only_row().card.damage and "Import a backup" in only_row().card.damage
    with open_record(study, PHYSICIAN) as record:
        assert record.review.patient.name == "Zoë"
        with pytest.raises(Refused):
            sign(record)
    assert before.items() <= contents_of(file.parent).items()
    with open_record(study, PHYSICIAN) as record:
        import_review(record, tmp_path / "a.villus")
        assert not record.damage
    assert (stored(study), only_row().state) == (signed, State.SIGNED)
    assert set(before.values()) <= set(contents_of(file.parents[1]).values())


def test_a_damaged_line_costs_only_itself_and_the_review_can_go_on_without_it(study):
    enter(study, capturing(3), capturing(5, "Polyp"), capturing(7, "Scar"))
    harmed(study, "one letter changed")
    with open_record(study, PHYSICIAN) as record:
        assert "cannot be read" in record.damage
        record.set_aside(record.damaged_files)
        sign(record)
    assert [each.type for each in stored(study).findings] == ["Ulcer", "Scar"]
    assert only_row().state is State.SIGNED


def test_a_torn_last_line_or_windows_line_ends_are_no_damage(study, signed):
    file = file_holding(study, "Polyp")
    data = file.read_bytes()
    for changed in (data + data.splitlines()[-1][:40], data.replace(b"\n", b"\r\n")):
        file.write_bytes(changed)
        assert (stored(study), only_row().state) == (signed, State.SIGNED)


def test_a_computer_that_never_saw_the_lost_file_still_misses_what_was_signed(study, signed):
    file_holding(study, "Zoë").unlink()
    (study_folder(study.fingerprint) / "journal-files.json").unlink()
    assert "signed in version 1 are missing" in only_row().card.damage


def test_a_damaged_blob_is_caught_by_its_checksum_and_a_backup_says_so(study, signed, tmp_path):
    for blob in (study_folder(study.fingerprint) / "blobs").iterdir():
        blob.write_bytes(blob.read_bytes() + b" ")
    with open_record(study, PHYSICIAN) as record:
        with pytest.raises(DamagedBlob):
            record.signed_file(signed.signature, PDF)
        assert index_in(record.picture(3)) == 3
        assert len(back_up(record, tmp_path / "a.villus")) > len(DOCUMENTS)


def test_a_newer_review_is_refused_untouched_and_hides_no_other_study(study, signed):
    file_study(1)
    file = file_holding(study, "Polyp")
    file.write_bytes(file.read_bytes().replace(b'"format": 2', b'"format": 3'))
    before = contents_of(file.parents[1])
    with pytest.raises(VillusError, match="newer version"):
        open_record(study)
    assert contents_of(file.parents[1]) == before
    assert {row.state for row in worklist()} == {State.SIGNED, State.DAMAGED}


def test_a_file_that_cannot_be_opened_hides_no_other_study_of_the_unit(unit):
    folder = unit / "studies" / file_study(1) / "journal" / "a.jsonl"
    file_study(2)
    folder.mkdir()
    assert {row.state for row in worklist()} == {State.SIGNED, State.DAMAGED}
    folder.rmdir()
    assert {row.state for row in worklist()} == {State.SIGNED}


@pytest.mark.parametrize("name", ["worklist-2.json", "card.json", "journal-files.json"])
@pytest.mark.parametrize("data", [b"", b"[1]", b'{"a": "\xff'])
def test_damage_to_this_computers_own_notes_costs_nothing(study, name, data):
    review = enter(study, capturing(3), signing=True)
    worklist()
    (file,) = home().rglob(name)
    file.write_bytes(data)
    assert (only_row().state, stored(study)) == (State.SIGNED, review)
