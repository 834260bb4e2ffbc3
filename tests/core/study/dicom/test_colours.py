"""A frame has the right colours however it was encoded, or else is unreadable."""

import io

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import encaps, uid
from pydicom.pixels import convert_color_space

from core.study import open_study
from core.study.dicom import storage
from tests.studies import MUCOSA, indices_in, make_dicom, numbered_picture

FLAT = np.full((16, 16, 3), MUCOSA, np.uint8)
ADOBE_YCC = b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0\1"


def jpeg(picture=FLAT, **options):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "jpeg", quality=95, **options)
    return file.getvalue()


def with_marker(data, marker):
    """Puts a marker in place of a JPEG's first, which says how its colours are stored."""
    return data[:2] + marker + data[4 + int.from_bytes(data[4:6]) :]


def first_frame(path):
    with open_study(path).reader() as reader:
        return reader.read(0).pixels


def wrapped(path, data, **attributes):
    pixel_data = encaps.encapsulate([data])
    return make_dicom(path, [FLAT], encoding="jpeg", PixelData=pixel_data, **attributes)


@pytest.mark.parametrize("planar", [0, 1])
@pytest.mark.parametrize("stated", ["RGB", "YBR_FULL", "YBR_FULL_422"])
@pytest.mark.parametrize(
    "data",
    [
        jpeg(),
        with_marker(jpeg(), ADOBE_YCC),
        jpeg(keep_rgb=True),
        with_marker(jpeg(keep_rgb=True), b""),
    ],
    ids=["JFIF", "Adobe YCC", "Adobe RGB", "RGB components"],
)
def test_a_jpegs_own_markers_outweigh_the_header(data, stated, planar, tmp_path):
    attributes = {"PhotometricInterpretation": stated, "PlanarConfiguration": planar}
    pixels = first_frame(wrapped(tmp_path / "a.dcm", data, **attributes))
    assert np.abs(pixels - FLAT.astype(int)).max() <= 2


@pytest.mark.parametrize(
    ("data", "attributes"),
    [
        (convert_color_space(FLAT, "RGB", "YBR_FULL"), {"PhotometricInterpretation": "YBR_FULL"}),
        (FLAT.transpose(2, 0, 1), {"PlanarConfiguration": 1}),
        (FLAT.astype("<u2") * 16, {"BitsAllocated": 16, "BitsStored": 12, "HighBit": 11}),
        (FLAT, {"PlanarConfiguration": None, "PixelRepresentation": None}),
    ],
)
def test_uncompressed_colours(data, attributes, tmp_path):
    path = make_dicom(tmp_path / "a.dcm", [FLAT], PixelData=data.tobytes(), **attributes)
    assert np.abs(first_frame(path) - FLAT.astype(int)).max() <= 1


@pytest.mark.parametrize("scale", [1, 257])
def test_a_palette_is_applied_whether_or_not_its_entries_are_scaled(scale, tmp_path):
    palette = {"PhotometricInterpretation": "PALETTE COLOR"}
    for name, value in zip(("Red", "Green", "Blue"), MUCOSA, strict=True):
        palette[f"{name}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        entries = np.where(np.arange(256) == 7, value * scale, 0).astype("<u2")
        palette[f"{name}PaletteColorLookupTableData"] = entries.tobytes()
    path = make_dicom(tmp_path / "a.dcm", [np.full((16, 16), 7, np.uint8)], **palette)
    assert np.array_equal(first_frame(path), FLAT)


@pytest.mark.parametrize("stated", ["YBR_PARTIAL_420", "HSV", "MONOCHROME2"])
def test_colours_that_cannot_be_converted_are_unreadable(stated, tmp_path):
    path = make_dicom(tmp_path / "a.dcm", [FLAT], PhotometricInterpretation=stated)
    assert first_frame(path) is None


@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
@pytest.mark.parametrize("keep_rgb", [False, True])
def test_half_a_jpeg_is_unreadable(ending, keep_rgb, tmp_path):
    data = jpeg(numbered_picture(5), keep_rgb=keep_rgb)
    half = data[: len(data) * 3 // 4] + ending
    assert first_frame(wrapped(tmp_path / "a.dcm", half, Rows=64, Columns=64)) is None


def test_a_frame_of_another_size_than_the_header_says_is_unreadable(tmp_path):
    assert first_frame(wrapped(tmp_path / "a.dcm", jpeg(), Rows=8, Columns=32)) is None


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    path = make_dicom(tmp_path / "a.dcm", [FLAT[:, :12]], PixelAspectRatio=[3, 4])
    assert np.array_equal(first_frame(path), FLAT)


@pytest.mark.parametrize("implicit", [False, True])
@pytest.mark.parametrize("meta", ["as it is", "none"])
def test_a_file_without_a_preamble_is_read_however_it_is_encoded(implicit, meta, tmp_path):
    dataset = pydicom.dcmread(make_dicom(tmp_path / "a.dcm", 3))
    dataset.preamble = None
    if meta == "none":
        dataset.file_meta = pydicom.FileMetaDataset()
    encoding = {"implicit_vr": implicit, "little_endian": True, "force_encoding": True}
    pydicom.dcmwrite(tmp_path / "IM1", dataset, **encoding)
    assert indices_in(open_study(tmp_path / "IM1")) == [0, 1, 2]


def test_a_big_endian_file_is_read(tmp_path):
    dataset = pydicom.dcmread(make_dicom(tmp_path / "a.dcm", 3))
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRBigEndian
    encoding = {"implicit_vr": False, "little_endian": False, "force_encoding": True}
    pydicom.dcmwrite(tmp_path / "a.dcm", dataset, **encoding)
    assert indices_in(open_study(tmp_path / "a.dcm")) == [0, 1, 2]


def test_a_deflated_file_is_read_at_any_frame_as_far_as_it_goes(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_BOOKMARK_EVERY", 30_000)
    path = make_dicom(tmp_path / "a.dcm", 40, encoding="deflate")
    order = [39, 3, 20, 21, 0, 38]
    assert indices_in(open_study(path), order) == order
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    found = indices_in(open_study(path))
    sound = found.index(None)
    assert found == [*range(sound), *[None] * (40 - sound)] and sound > 15
