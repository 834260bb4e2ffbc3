"""Installs what installer/bundle.py built, and uses it where no Python can be found.

It needs that build, so pytest runs it only when it is named. On Windows it installs for the present
user, and removes the installation again.
"""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import pydicom
import pypdf
import pytest

from core.pictures import decode_png
from core.synthetic.demo import write_demo
from core.synthetic.journey import BLOOD, WORMS, Journey
from tests.offline import run_offline
from tests.studies import index_in, make_stills, make_video

ROOT = Path(__file__).parents[2]
FRAMES = [*range(100, 110), *WORMS[0][5:15]]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="tries what only Linux has")


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / 'a $strange "home" 100%' if sys.platform == "linux" else folder
        self.records = self.home / ".local" / "share" / "Villus"
        self.environment = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "PATH"), str(self.home)),
            "VILLUS_HOME": str(self.records),
        }
        if sys.platform == "linux":
            subprocess.run(["tar", "xf", built("*.tar.gz")], cwd=folder, check=True)
            self.script(folder / "Villus" / "install.sh")
            self.program = self.home / ".local" / "bin" / "villus"
        elif sys.platform == "win32":
            subprocess.run([built("*-setup.exe"), "/S"], check=True)
            self.program = Path(os.environ["LOCALAPPDATA"], "Programs", "Villus", "villus.exe")
        else:
            app = shutil.copytree(ROOT / "dist" / "Villus.app", folder / "Villus.app", True)
            self.program = app / "Contents" / "MacOS" / "villus"

    def script(self, path):
        subprocess.run([path], env={"HOME": str(self.home), "PATH": os.defpath}, check=True)

    def run(self, *words, status=0):
        ran = subprocess.run(
            [self.program, *words], cwd=self.folder, env=self.environment, capture_output=True
        )
        assert ran.returncode == status, ran.stderr
        return (ran.stdout + ran.stderr).decode()


def built(pattern):
    return max((ROOT / "dist").glob(f"Villus-{pattern}"), key=os.path.getmtime)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("away"))
    yield installation
    if sys.platform == "win32":
        subprocess.run([installation.program.with_name("uninstall.exe"), "/S"], check=True)
    shutil.rmtree(installation.folder)


@pytest.fixture(scope="module")
def study(installed):
    write_demo(installed.folder / "Müller 内镜.mp4", FRAMES)
    return installed.folder / "Müller 内镜.mp4"


@contextmanager
def display():
    if sys.platform != "linux":
        yield {}
        return
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_it_analyses_a_study(installed, study, tmp_path, method):
    installed.run("analyze", study, "--method", method, "--csv", tmp_path / "frames.csv")
    with (tmp_path / "frames.csv").open(encoding="utf-8") as file:
        scores = [float(row["hookworm"]) for row in csv.DictReader(file)]
    assert len(scores) == len(FRAMES)
    assert sum(scores[10:]) > sum(scores[:10])


def test_it_writes_a_pdf_and_every_export(installed, study, tmp_path):
    installed.run("report", study, "-o", tmp_path / "report.pdf")
    assert "Müller" in "".join(
        p.extract_text() for p in pypdf.PdfReader(tmp_path / "report.pdf").pages
    )
    installed.run("report", study, "-o", tmp_path / "anonymous.pdf", "--anonymous")
    kinds = ("json", "csv", "pictures", "clips", "dicom")
    installed.run("export", study, *(f"--{kind}={tmp_path / kind}" for kind in kinds))
    assert all(any((tmp_path / kind).iterdir()) for kind in kinds[2:])
    assert "ES" in {pydicom.dcmread(file).Modality for file in (tmp_path / "dicom").iterdir()}
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        pacs = f"--pacs=ARCHIVE@127.0.0.1:{ours.getsockname()[1]}"
        assert "Nothing answers" in installed.run("export", study, pacs, "--tls", status=1)

    stills = make_stills(tmp_path / "stills", 2, suffix=".jpg")
    for source in (tmp_path / "dicom", stills):
        installed.run("frame", source, "1", "-o", tmp_path / "frame.png")
        assert cv2.imread(str(tmp_path / "frame.png")).any()


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [("libx265", "mp4"), ("libsvtav1", "mkv"), ("libvpx-vp9", "webm"), ("wmv1", "wmv")],
)
def test_it_reads_video_of_other_codecs_than_it_writes(installed, tmp_path, codec, suffix):
    video = make_video(tmp_path / f"study.{suffix}", 4, codec=codec)
    installed.run("frame", video, "3", "-o", tmp_path / "frame.png")
    assert index_in(decode_png((tmp_path / "frame.png").read_bytes())) == 2


@on_linux
def test_it_is_under_450_mebibytes(installed):
    files = (file for file in installed.program.resolve().parent.rglob("*") if file.is_file())
    assert sum(file.lstat().st_size for file in files) < 450 << 20


def test_it_keeps_to_itself(installed, study, tmp_path):
    records, pdf = tmp_path / "records", tmp_path / "out" / "report.pdf"
    command = [installed.program, "report", study, "-o", pdf]
    trace = run_offline(command, tmp_path, VILLUS_HOME=records)
    assert (trace.addresses, trace.written_outside(records, pdf.parent)) == (set(), set())


def test_it_holds_the_manual(installed):
    held = next(installed.program.resolve().parents[1].rglob("reading.md")).parent
    for pattern in ("*.md", "images/*", "../resources/models/README.md"):
        names = [{path.name for path in each.glob(pattern)} for each in (held, ROOT / "docs")]
        assert names[0] == names[1] != set()


def test_it_learns_a_model_that_it_can_use(installed, study, tmp_path):
    journey, rows = Journey(), ["path,group,labels"]
    for label, frames in {"normal": range(100, 400, 25), "bleeding": BLOOD[0][4:40:3]}.items():
        for place, index in enumerate(frames):
            cv2.imwrite(str(tmp_path / f"{index}.png"), journey.picture(index)[..., ::-1])
            rows.append(f"{index}.png,{place % 4},{label}")
    (tmp_path / "frames.csv").write_text("\n".join(rows))
    installed.run("learn", tmp_path / "frames.csv", "-o", tmp_path / "model")
    assert "default method" in installed.run("analyze", study, "--model", tmp_path / "model")


def test_it_says_that_it_cannot_train(installed):
    assert "Install Villus with pip" in installed.run("train", "a.csv", "-o", "b", status=1)


def test_its_window_opens_a_study_and_analyses_it(installed):
    video = make_video(installed.folder / "unseen.mp4", 5)
    with display() as screen:
        environment = installed.environment | screen
        with subprocess.Popen([installed.program, video], env=environment) as window:
            try:
                deadline = time.monotonic() + 400
                while not re.search(r"ready.*unseen\.mp4", installed.run("records", "list")):
                    assert window.poll() is None and time.monotonic() < deadline
                    time.sleep(4)  # asking more often would starve the low-priority analysis
                if screen:
                    search = [
                        shutil.which("xdotool"),
                        "search",
                        "--onlyvisible",
                        "--name",
                        "Villus",
                    ]
                    assert subprocess.run(search, env=screen, capture_output=True).stdout
            finally:
                window.terminate()
    # Only the PACS that another test left unanswered may have been logged.
    log = installed.records / "villus.log"
    logged = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    assert not [line for line in logged if "pynetdicom.transport" not in line]


def test_it_holds_the_licence_of_each_pinned_library(installed):
    notices = next(installed.program.resolve().parents[1].rglob("LICENCES.txt"))
    text = notices.read_text(encoding="utf-8")
    held = set(re.findall(r"^==== (\S+) (\d\S*) ====\n\n\S", text, re.MULTILINE))
    held = {f"{name}=={version}" for name, version in held if name not in ("Python", "villus")}
    assert held <= set((ROOT / "installer" / "versions.txt").read_text(encoding="utf-8").split())
    assert {"av", "numpy", "onnxruntime", "PySide6_Essentials"} <= {h.split("=")[0] for h in held}
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text


@on_linux
def test_the_windows_installer_compiles(tmp_path):
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle" / "villus.exe").touch()
    icon, setup = ROOT / "build" / "villus" / "villus.ico", tmp_path / "Villus-setup.exe"
    given = [
        "-DVERSION=1",
        f"-DBUNDLE={tmp_path / 'bundle'}",
        f"-DICON={icon}",
        f"-DOUTPUT={setup}",
    ]
    subprocess.run(["makensis", "-WX", *given, ROOT / "installer/windows/villus.nsi"], check=True)
    assert b'level="asInvoker"' in setup.read_bytes()


@on_linux
def test_it_is_in_the_menu_until_it_is_removed_which_leaves_reviews(installed, study):
    entry = installed.home / ".local" / "share" / "applications" / "villus.desktop"
    subprocess.run(["desktop-file-validate", entry], check=True)
    installed.run("analyze", study, "--fps", "2")
    kept = {file: file.read_bytes() for file in installed.records.rglob("*") if file.is_file()}
    assert any(file.suffix == ".jsonl" for file in kept)

    installed.script(installed.program.resolve().with_name("uninstall.sh"))
    left = [file for file in (installed.home / ".local").rglob("*") if not file.is_dir()]
    assert {file: file.read_bytes() for file in left} == kept
