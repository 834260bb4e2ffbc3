import pytest
from PySide6.QtCore import QByteArray

from app.settings import settings

STORED = {
    "geometry": QByteArray(bytes(range(0, 256, 16))),
    "reader": "Okafor, Zoë",
    "layout/lists": "0.375",
    "pacs/host": "pacs.example",
    "pacs/port": "11112",
}


@pytest.mark.parametrize("zeros", [0, 64], ids=["cut", "cut and filled with zeros"])
def test_a_file_cut_anywhere_costs_only_the_settings_that_it_lost(home, monkeypatch, zeros):
    saved = settings()
    for name, value in STORED.items():
        saved.setValue(name, value)
    saved.sync()
    whole = (home / "settings.ini").read_bytes()

    for length in range(len(whole) + 1):
        folder = home / str(length)
        folder.mkdir()
        (folder / "settings.ini").write_bytes(whole[:length] + bytes(zeros))
        monkeypatch.setenv("VILLUS_HOME", str(folder))
        lines = whole[:length].splitlines(keepends=True)
        left = sum(b"=" in line and line.endswith((b"\n", b"\r")) for line in lines)
        read = settings()
        assert {name: read.value(name) for name in read.allKeys()} == dict(
            list(STORED.items())[:left]
        )


def test_settings_are_stored_again_after_a_cut(home):
    (home / "settings.ini").write_bytes(b"[General]\nreader=Ada\n\n[pa")
    saved = settings()
    saved.setValue("pacs/port", 104)
    saved.sync()
    assert (home / "settings.ini").read_text() == "[General]\nreader=Ada\n\n[pacs]\nport=104\n"


def test_a_damaged_number_gives_way_to_the_default(home):
    (home / "settings.ini").write_text("[layout]\nlists=\ngallery=0.4\nPANEL=false\n")
    read = settings()
    assert (read.value("layout/lists", 0), read.value("layout/gallery", 0)) == (0, "0.4")
    assert read.value("layout/PANEL", True, bool) is False
