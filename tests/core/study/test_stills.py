import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from core.study import open_study
from tests.studies import MUCOSA, indices_in, make_pages, make_stills, numbered_picture

PICTURE = numbered_picture(11)[:, 4:-4]


def frames_in(path):
    with open_study(path).reader() as reader:
        return [frame.pixels for frame in reader.frames()]


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("grey.png", np.full((8, 8), 90, np.uint8), (90, 90, 90)),
        ("grey.jpg", np.full((8, 8), 90, np.uint8), (90, 90, 90)),
        ("deep.png", np.full((8, 8), 90 * 257, np.uint16), (90, 90, 90)),
        ("twelve.tif", np.full((8, 8), 90 * 16, np.uint16), (90, 90, 90)),
        ("float.tif", np.full((8, 8), 90 / 255, np.float32), (90, 90, 90)),
        ("opaque.png", np.full((8, 8, 4), (*MUCOSA, 255), np.uint8), MUCOSA),
        ("unused.png", np.full((8, 8, 4), (*MUCOSA, 0), np.uint8), MUCOSA),
        *[(f"a.{s}", np.full((8, 8, 3), MUCOSA, np.uint8), MUCOSA) for s in ("jp2", "ppm", "gif")],
    ],
)
def test_any_kind_of_still_becomes_eight_bit_rgb(name, stored, expected, tmp_path):
    Image.fromarray(stored).save(tmp_path / name)
    (pixels,) = frames_in(tmp_path / name)
    assert (pixels.dtype, pixels.shape) == (np.uint8, (8, 8, 3))
    assert (pixels == expected).all()


def test_a_transparent_margin_is_shown_as_black(tmp_path):
    stored = np.full((8, 8, 4), (*MUCOSA, 255), np.uint8)
    stored[0, :, 3] = 0
    Image.fromarray(stored).save(tmp_path / "a.png")
    assert frames_in(tmp_path)[0][:2, 0].tolist() == [[0, 0, 0], list(MUCOSA)]


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.png", lambda path, values: cv2.imwrite(path, values[..., ::-1])),
        ("lzw.tif", lambda path, values: cv2.imwrite(path, values[..., ::-1])),
        ("big-endian.tif", lambda path, values: tifffile.imwrite(path, values, byteorder=">")),
        (
            "apart.tif",
            lambda path, values: tifffile.imwrite(
                path, values.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
            ),
        ),
    ],
)
def test_deep_colour_is_scaled_by_the_bits_in_use(name, write, bits, tmp_path):
    write(tmp_path / name, PICTURE.astype(np.uint16) << bits - 8)
    assert np.array_equal(frames_in(tmp_path / name)[0], PICTURE)


@pytest.mark.parametrize("paged", [False, True])
def test_a_dark_picture_among_deep_ones_stays_dark(paged, tmp_path):
    pictures = [PICTURE, PICTURE // 32, PICTURE]
    for index, picture in enumerate(pictures):
        path = tmp_path / f"{0 if paged else index}.tif"
        tifffile.imwrite(path, picture.astype(np.uint16) << 4, append=True)
    assert np.array_equal(frames_in(tmp_path), pictures)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_honoured(orientation, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PICTURE).save(tmp_path / "a.jpg", exif=exif)
    with Image.open(tmp_path / "a.jpg") as image:
        assert np.array_equal(frames_in(tmp_path)[0], ImageOps.exif_transpose(image))


@pytest.mark.parametrize("suffix", ["tif", "png", "webp", "gif"])
def test_every_page_is_a_frame(suffix, tmp_path):
    study = open_study(make_pages(tmp_path / f"a.{suffix}", 6))
    assert indices_in(study) == list(range(6))
    assert indices_in(study, [5, 1, 4, 0]) == [5, 1, 4, 0]


def test_a_thumbnail_is_no_page(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(numbered_picture(9, 16), subfiletype=1)
        tiff.write(numbered_picture(0))
    Image.fromarray(numbered_picture(1)).save(
        tmp_path / "b.jpg", "mpo", save_all=True, append_images=[Image.new("RGB", (8, 8))]
    )
    assert indices_in(open_study(tmp_path)) == [0, 1]


@pytest.mark.parametrize("count", [3, 70])
def test_a_file_of_several_pages_takes_its_place_among_single_ones(count, tmp_path):
    make_stills(tmp_path, count, suffix=".tif")
    make_pages(tmp_path / "2.tif", map(numbered_picture, (1, 100, 101)))
    assert indices_in(open_study(tmp_path)) == [0, 1, 100, 101, *range(2, count)]


def test_pages_that_were_cut_off_are_reported(tmp_path):
    path = make_pages(tmp_path / "a.tif", 8)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 16])
    study = open_study(path)
    assert (indices_in(study), study.cut_short) == ([0, 1, 2, 3, None], True)


@pytest.mark.parametrize(
    ("change", "sound"),
    [
        (lambda data: data[:-400] + b"\xff\xd9", False),
        (lambda data: data[:-900] + bytes(512) + data[-388:], False),
        (lambda data: data[:-2] + bytes(40) + data[-2:], True),
        (lambda data: data + b"a vendor's own data", True),
        (lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2"), True),
    ],
    ids=["ends early", "blank sector", "padded", "trailer", "odd version"],
)
def test_a_jpeg_that_would_be_filled_with_grey_is_unreadable(change, sound, tmp_path):
    path = make_stills(tmp_path, 1, size=128, suffix=".jpg") / "1.jpg"
    path.write_bytes(change(path.read_bytes()))
    assert indices_in(open_study(path)) == [0 if sound else None]
