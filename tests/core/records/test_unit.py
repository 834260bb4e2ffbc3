import os
import shutil
import threading

import pytest

from core.errors import VillusError
from core.records import (
    PDF,
    State,
    UnitAway,
    choose_unit,
    current_unit,
    delete_records,
    move_into_unit,
    open_by_id,
    open_record,
    presence,
    reviews_to_move,
    worklist,
)
from core.records.shelf import Shelf
from core.review import Review
from tests.records import DOCUMENTS, contents_of, enter, file_holding, only_row, stored
from tests.reviews import NURSE, PHYSICIAN, capturing, fill, setting
from tests.studies import index_in


def test_two_computers_read_one_study_at_once_and_see_each_other(study, unit, sit_at):
    sit_at("nurse")
    nurse = open_record(study, NURSE)
    nurse.edit(setting(landmarks={"gastric": 2}))
    nurse.sync()
    sit_at("physician")
    assert (only_row().open_by, only_row().card.path) == ((NURSE,), "")
    with open_record(study, PHYSICIAN) as physician:
        physician.edit(setting(landmarks={"caecal": 20}))
        physician.sync()
        assert physician.others == (NURSE,)
    sit_at("nurse")
    with nurse:
        assert nurse.sync()
        assert (nurse.review.landmarks.marked, nurse.others) == ({"gastric": 2, "caecal": 20}, ())
    assert only_row().open_by == ()


def test_a_computer_that_never_had_the_study_gets_its_signed_report(study, unit, sit_at, home):
    review = enter(study, fill, signing=True)
    assert not [path for path in contents_of(home) if path.parent.name in ("journal", "blobs")]
    sit_at("office")
    with open_by_id(only_row().card.id) as record:
        assert record.signed_file(review.signature, PDF) == DOCUMENTS[PDF]
        assert index_in(record.picture(6)) == 6


@pytest.mark.parametrize("leaves_empty_folder", [False, True])
@pytest.mark.parametrize("closed_meanwhile", [False, True])
def test_when_the_folder_goes_away_the_reader_is_told_and_loses_nothing(
    study, unit, sit_at, leaves_empty_folder, closed_meanwhile
):
    with open_record(study, NURSE) as record:
        record.edit(capturing(3))
        record.sync()
        away = unit.rename(unit.with_name("away"))
        if leaves_empty_folder:
            unit.mkdir()
        record.edit(capturing(5))
        list(record.keep_pictures())
        for work in (record.sync, worklist, lambda: open_record(study)):
            with pytest.raises(UnitAway, match="Check the network"):
                work()
        assert len(record.review.findings) == 2 and not record.damage
        if closed_meanwhile:
            record.close()
        assert not list(unit.glob("*"))
        shutil.rmtree(unit, ignore_errors=True)
        away.rename(unit)
        worklist()
        sit_at("another")
        with open_by_id(study.fingerprint) as there:
            assert [index_in(there.picture(f.picture)) for f in there.review.findings] == [3, 5]


def test_an_edit_does_not_wait_for_a_folder_that_hangs(study, unit, monkeypatch):
    hanging, released = threading.Event(), threading.Event()
    deliver = Shelf.deliver

    def slowly(shelf):
        hanging.set()
        assert released.wait(20), "The edit waited for the folder"
        deliver(shelf)

    with open_record(study, NURSE) as record:
        monkeypatch.setattr(Shelf, "deliver", slowly)
        (syncing := threading.Thread(target=record.sync)).start()
        hanging.wait()
        record.undo(record.undo(record.edit(capturing(3))))
        assert syncing.is_alive()
        released.set()
        syncing.join()
    assert len(stored(study).findings) == 1


def test_a_delivery_that_was_cut_off_is_finished(study, unit):
    with open_record(study, NURSE) as record:
        record.edit(capturing(3))
        record.edit(capturing(5, "Polyp"))
        record.sync()
        file = file_holding(study, "Polyp", unit / "studies" / study.fingerprint)
        file.write_bytes(file.read_bytes()[:-30])
    assert (len(stored(study).findings), only_row().card.damage) == (2, "")


def test_a_window_that_crashed_stops_being_shown_as_open(study, unit):
    with open_record(study, NURSE) as record:
        record.sync()
        (file,) = (unit / "open").iterdir()
        os.utime(file, (0, file.stat().st_mtime - presence.GONE_AFTER - 5))
        assert only_row().open_by == ()


def test_reviews_of_two_computers_are_moved_into_the_unit_and_merged(study, sit_at, tmp_path):
    (folder := tmp_path / "shared").mkdir()
    for name, index in (("one", 3), ("other", 5)):
        sit_at(name)
        enter(study, capturing(index))
        choose_unit(folder)
        assert reviews_to_move() == list(move_into_unit()) == [study.fingerprint]
        assert reviews_to_move() == []
    assert [each.picture for each in stored(study).findings] == [3, 5]
    choose_unit(None)
    assert current_unit() is None
    with pytest.raises(VillusError, match="in a unit’s folder"):
        open_record(study)
    with pytest.raises(UnitAway, match="no folder"):
        choose_unit(tmp_path / "mistyped")


def test_deleting_reaches_every_computer_and_the_study_can_be_read_afresh(
    study, unit, sit_at, tmp_path
):
    sit_at("nurse")
    with open_record(study, NURSE) as record:
        record.edit(setting(patient={"name": "Zoë"}))
        record.sync()
        worklist()
        sit_at("office")
        with pytest.raises(VillusError, match="has this study open"):
            delete_records(study.fingerprint)
        sit_at("nurse")
    sit_at("office")
    delete_records(study.fingerprint)
    sit_at("nurse")
    assert worklist() == []
    assert not [data for data in contents_of(tmp_path).values() if b"Zo" in data]
    assert stored(study) == Review()
    enter(study, capturing(3))
    assert only_row().state is State.IN_REVIEW
