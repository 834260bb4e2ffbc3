"""Makers of small studies whose frames carry their own numbers."""

import io
from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image

BITS = 16
MUCOSA = (190, 110, 70)


def numbered_picture(index, size=64):
    """A round, mucosa-coloured picture with its index in 4×4 light and dark squares."""
    picture = np.zeros((size, size, 3), np.uint8)
    cv2.circle(picture, (size // 2, size // 2), round(size * 0.56), MUCOSA, -1)
    bits = (index >> np.arange(BITS) & 1).reshape(4, 4, 1)
    squares = np.where(bits, (250, 200, 160), (110, 50, 30)).astype(np.uint8)
    start, side = size // 4, size // 2
    picture[start : start + side, start : start + side] = cv2.resize(
        squares, (side, side), interpolation=cv2.INTER_NEAREST
    )
    return picture


def index_in(pixels):
    """The index that a numbered picture carries, at whatever size it has been scaled to."""
    grey = cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2GRAY)
    centres = cv2.resize(grey, (64, 64), interpolation=cv2.INTER_AREA)[20:48:8, 20:48:8]
    return int(((centres.ravel() > 138) << np.arange(BITS)).sum())


def pictures_of(frames, size=64, first=0):
    """``frames`` is a count of numbered pictures, or the pictures themselves."""
    if isinstance(frames, int):
        return (numbered_picture(first + index, size) for index in range(frames))
    return frames


def make_video(
    path,
    frames=30,
    *,
    size=64,
    first=0,
    codec="libx264",
    options=None,
    pixel_format="yuv420p",
    rate=30,
    times=None,
    container_format=None,
    container_options=None,
    prepare=None,
):
    """Writes a video. ``times`` are in frames; ``prepare(stream)`` may tag the stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if options is None:
        options = {"g": "10", "preset": "veryfast"} if codec == "libx264" else {"g": "10"}
    with av.open(
        f"file:{path}", "w", format=container_format, container_options=container_options or {}
    ) as container:
        stream = container.add_stream(codec, rate=rate, options=options)
        stream.cctx.pix_fmt = pixel_format
        stream.cctx.thread_count = 1
        for index, picture in enumerate(pictures_of(frames, size, first)):
            if index == 0:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame = frame.reformat(format=pixel_format, threads=1)
            frame.pts = times[index] if times else index
            frame.time_base = Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def make_streams(path, *streams):
    """Writes a video of several streams. Each is a dict of frames and any of first, size, rate."""
    with av.open(path, "w") as container:
        added = []
        for wanted in streams:
            size, rate = wanted.get("size", 64), wanted.get("rate", 30)
            added.append(container.add_stream("mpeg4", rate=rate, width=size, height=size))
            added[-1].cctx.bit_rate = 3 * size * size * rate
        for stream, wanted in zip(added, streams, strict=True):
            for picture in pictures_of(wanted["frames"], stream.cctx.width, wanted.get("first", 0)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
            container.mux(stream.encode())
    return path


def make_stills(folder, frames=10, *, size=64, first=0, suffix=".png"):
    """Writes a folder of stills named 1.png, 2.png and so on, from ``first`` + 1."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, picture in enumerate(pictures_of(frames, size, first), first):
        Image.fromarray(picture).save(folder / f"{index + 1}{suffix}")
    return folder


def packet_spans(path):
    """Where each packet of an MP4, MOV or AVI lies in the file, as (start, size)."""
    with av.open(f"file:{path}") as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def damage_packet(path, position):
    """Overwrites one packet of an MP4, MOV or AVI, counted in the order of decoding."""
    start, size = packet_spans(path)[position]
    data = bytearray(path.read_bytes())
    data[start : start + size] = b"\xff" * size
    path.write_bytes(data)
    return path


def make_dicom(path, frames=1, *, size=64, first=0, encoding="raw", fragments=1, **attributes):
    """Writes a DICOM file. Encodings: raw, implicit, deflate, rle, jpeg, jpeg2000, h264, mpeg2."""
    from pydicom import Dataset, encaps, uid

    pictures = np.array(list(pictures_of(frames, size, first)))
    dataset = Dataset()
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.SOPClassUID = uid.VLEndoscopicImageStorage
    dataset.StudyInstanceUID = "1.2.3.4"
    dataset.InstanceNumber = first + 1
    colours = "RGB" if pictures.ndim == 4 else "MONOCHROME2"
    stored = pictures if len(pictures) > 1 else pictures[0]
    dataset.set_pixel_data(stored, colours, 8 * pictures.itemsize)
    if encoding == "implicit":
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    elif encoding == "deflate":
        dataset.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    elif encoding == "rle":
        dataset.compress(uid.RLELossless)
    elif encoding != "raw":
        syntax, colours = {
            "jpeg": (uid.JPEGBaseline8Bit, "YBR_FULL_422"),
            "jpeg2000": (uid.JPEG2000Lossless, "RGB"),
            "h264": (uid.MPEG4HP41, "YBR_PARTIAL_420"),
            "mpeg2": (uid.MPEG2MPML, "YBR_PARTIAL_420"),
        }[encoding]
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.PhotometricInterpretation = colours
        dataset.PixelData = encaps.encapsulate(_encoded(path, pictures, encoding), fragments)
        dataset["PixelData"].VR = "OB"
    dataset.update(attributes)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def make_directory(folder, names):
    """Writes a DICOMDIR that lists some files as pictures."""
    from pydicom import Dataset, FileMetaDataset, uid

    directory = Dataset()
    directory.file_meta = FileMetaDataset()
    directory.file_meta.MediaStorageSOPClassUID = uid.MediaStorageDirectoryStorage
    directory.file_meta.MediaStorageSOPInstanceUID = "1.2"
    directory.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    directory.DirectoryRecordSequence = [Dataset() for _ in names]
    for record, name in zip(directory.DirectoryRecordSequence, names, strict=True):
        record.DirectoryRecordType, record.ReferencedFileID = "IMAGE", name.split("/")
    directory.save_as(folder / "DICOMDIR", enforce_file_format=True)
    return folder


def make_pages(path, frames=5, **options):
    """Writes one picture file of several pages."""
    first, *rest = map(Image.fromarray, pictures_of(frames))
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def _encoded(path, pictures, encoding):
    if encoding in ("h264", "mpeg2"):
        codec, kind = ("libx264", "mp4") if encoding == "h264" else ("mpeg2video", "mpeg2video")
        return [make_video(path, pictures, codec=codec, container_format=kind).read_bytes()]
    files = [io.BytesIO() for _ in pictures]
    for picture, file in zip(pictures, files, strict=True):
        Image.fromarray(picture).save(file, encoding, no_jp2=True)
    return [file.getvalue() for file in files]


def indices_in(study, order=None):
    """The index that each frame of a study carries, or None where it is unreadable."""
    with study.reader() as reader:
        frames = reader.frames() if order is None else (next(reader.frames(i)) for i in order)
        return [None if frame.pixels is None else index_in(frame.pixels) for frame in frames]
