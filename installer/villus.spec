# What PyInstaller puts in the bundle. bundle.py runs it.

import sys
from importlib.metadata import distribution, version
from pathlib import Path

from PIL import ImageQt
from PyInstaller.utils.hooks import collect_submodules
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

sys.path.insert(0, SPECPATH)
from notices import packages_of, write_notices

ROOT = Path(SPECPATH).parent

# Training, evaluation and clusters are for an installation from source.
LEFT_OUT = [
    "core.training", "distributed", "imblearn", "matplotlib", "scipy", "skimage", "sklearn",
    "fontTools", "readline", "setuptools", "tkinter",
    *(f"PySide6.Qt{name}" for name in ("DBus", "Network", "Qml", "Quick", "Test", "UiTools")),
]
UNUSED_FILES = [
    # Parts of Qt that Villus never loads.
    "Qt6EglFS", "Qt6EglFs", "Qt6Network", "Qt6Qml", "Qt6Quick", "opengl32sw", "/translations/",
    "/egldeviceintegrations/", "/generic/", "/networkinformation/", "/tls/",
    "qeglfs", "qgtk3", "qlinuxfb", "qminimalegl", "qvkkhrdisplay", "qvnc",
    # ONNX Runtime's library for C programs; its Python module has a copy inside.
    "libonnxruntime.", "/onnxruntime.dll",
    # OpenCV's own video reader for Windows, and its face detectors. PyAV reads all video.
    "opencv_videoio_ffmpeg", "/cv2/data/",
    # It says where the bundle was built.
    "/direct_url.json",
]
# Not every Linux desktop has these. It has the rest, and its drivers and fonts need its own.
SYSTEM_LIBRARIES = [
    "libbz2*", "libcrypto*", "libexpat*", "libffi*", "liblzma*", "libsqlite3*", "libssl*",
    "libxcb-*", "libxkbcommon*",
]
# pydicom finds its decoders by name.
DECODERS = ["pylibjpeg", "libjpeg", "openjpeg"]
# Of the resources, what only training and evaluation use.
NOT_SHIPPED = [ROOT / "resources" / name for name in ("labels", "models/held-out")]


def used(files):
    return [
        file for file in files
        if not any(part in f"/{Path(file[0]).as_posix()}" for part in UNUSED_FILES)
    ]


def as_python_has_it(name, source, kind):
    """Qt may lead PyInstaller to the system's copy of a library, where Python needs its newer one."""
    own = Path(sys.base_prefix, "lib", name)
    return name, str(own) if kind == "BINARY" and own.is_file() and "/" not in name else source, kind


def draw_icon(path):
    reader = QImageReader(str(ROOT / "resources" / "icons" / "villus.svg"))
    reader.setScaledSize(QSize(1024, 1024))
    ImageQt.fromqimage(reader.read()).save(path)
    return str(path)


resources = [
    path for folder in ("resources", "docs") for path in (ROOT / folder).rglob("*")
    if path.is_file() and path.suffix not in (".py", ".pyc")
    and not any(map(path.is_relative_to, NOT_SHIPPED))
]
found = Analysis(
    [str(ROOT / "app" / "__main__.py")],
    datas=[(path, path.parent.relative_to(ROOT)) for path in resources],
    hiddenimports=[*DECODERS, *collect_submodules("pydicom.pixels.decoders")],
    excludes=LEFT_OUT,
)
found.exclude_system_libraries(SYSTEM_LIBRARIES)
binaries = [as_python_has_it(*each) for each in used(found.binaries)]
datas = used(found.datas)
sources = [source for _, source, _ in (*found.pure, *binaries)]
notices = write_notices(Path(workpath), sources)
datas.append((notices.name, str(notices), "DATA"))
# About lists each package from these, and pylibjpeg finds its plugins by their entry points.
datas += [
    (str(file), str(file.locate()), "DATA")
    for package in (distribution("villus"), *packages_of(sources))
    for file in package.files
    if file.parent.suffix == ".dist-info" and file.name in ("METADATA", "entry_points.txt")
]

icon = draw_icon(Path(workpath) / ("villus.icns" if sys.platform == "darwin" else "villus.ico"))
modules = PYZ(found.pure)


def program(name, *, console):
    own_icon = None if sys.platform == "linux" else icon
    # Otherwise a bundle that is started with no locale, as by cron, takes file names for ASCII.
    parts = modules, found.scripts, [("X utf8", None, "OPTION")]
    return EXE(*parts, exclude_binaries=True, name=name, console=console, icon=own_icon)


# A Windows or macOS program has a console or has none, so the menu entry needs its own.
programs = [program("villus", console=True)]
if sys.platform != "linux":
    programs.insert(0, program("villus-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="Villus")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Villus.app",
        icon=icon,
        version=version("villus"),
        info_plist={"LSBackgroundOnly": False},
    )
