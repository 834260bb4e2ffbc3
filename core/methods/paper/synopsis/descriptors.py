"""The three MPEG-7 descriptors of a frame (Zhao 2014, section 3.1)."""

from functools import cache

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels
from core.methods.paper.synopsis.lloyd import cluster_colours
from core.study import Frame
from core.study.inpainting import without_rim

SIZE = 128
DESCRIPTORS = {"colour": slice(0, 24), "edge": slice(24, 104), "texture": slice(104, 118)}
"""Where each descriptor lies among the values that `describe` gives."""

EDGE_THRESHOLD = 11
"""MPEG-7's least edge strength, in grey levels."""
_GRID = 4
_EDGE_FILTERS = np.array(
    [
        [1, -1, 1, -1],  # upright
        [1, 1, -1, -1],  # level
        [2**0.5, 0, 0, -(2**0.5)],  # 45°
        [0, 2**0.5, -(2**0.5), 0],  # 135°
        [2, -2, -2, 2],  # of no direction
    ],
    np.float32,
)

GABOR_FREQUENCIES = (0.28, 0.09)
"""In cycles a pixel: about the size of villi, and of bubbles and small lesions."""
GABOR_ORIENTATIONS = 3


def describe(frame: Frame) -> Array:
    """A frame's colour, edge and texture descriptors, end to end: 118 float32 values."""
    view, inside = without_rim(frame.view(SIZE), frame.field.mask(SIZE))
    if not inside[::2, ::2].any():
        inside = np.ones_like(inside)
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.concatenate(
        [
            dominant_colours(view, inside),
            edge_histogram(grey, inside),
            homogeneous_texture(grey, inside),
        ],
        dtype=np.float32,
    )


def dominant_colours(view: Pixels, inside: Mask) -> Array:
    """Six colours in CIELUV, each followed by its share of the view, darkest first."""
    luv = cv2.cvtColor(view[::2, ::2].astype(np.float32) / 255, cv2.COLOR_RGB2Luv)
    colours = cluster_colours(np.ascontiguousarray(luv[inside[::2, ::2]].T))
    return colours[np.argsort(colours[:, 0], kind="stable")].ravel()


def edge_histogram(grey: Array, inside: Mask) -> Array:
    """In each of 4×4 parts of the view, the share of 2×2 blocks with each of five kinds of edge."""
    blocks = np.array([grey[y::2, x::2] for y in (0, 1) for x in (0, 1)])
    strengths = np.abs(np.tensordot(_EDGE_FILTERS, blocks, 1))
    strongest, seen = strengths.max(axis=0), inside[::2, ::2]
    rows, columns = (np.arange(side) * _GRID // side for side in seen.shape)
    part = rows[:, None] * _GRID + columns
    edged = seen & (strongest >= EDGE_THRESHOLD)
    kinds = len(_EDGE_FILTERS)
    counts = np.bincount(
        part[edged] * kinds + strengths[:, edged].argmax(axis=0), minlength=_GRID**2 * kinds
    )
    return counts / np.maximum(np.bincount(part[seen], minlength=_GRID**2), 1).repeat(kinds)


def homogeneous_texture(grey: Array, inside: Mask) -> Array:
    """The mean and deviation of the view, then the logarithms of those of six Gabor responses."""
    mask = inside.view(np.uint8)
    moments = np.array(
        [cv2.meanStdDev(plane, mask=mask) for plane in (grey, *gabor_responses(grey))]
    ).ravel()
    moments[2:] = np.log(moments[2:] + 0.05)
    return moments


def gabor_responses(grey: Array) -> list[Array]:
    """The magnitude of the response to each of three directions at each of two frequencies."""
    spectrum = cv2.dft(grey, flags=cv2.DFT_COMPLEX_OUTPUT)
    return [
        np.abs(cv2.idft(spectrum * channel).view(np.complex64)[..., 0])
        for channel in _gabor_channels(*grey.shape)
    ]


@cache
def _gabor_channels(height: int, width: int) -> Array:
    """Gaussians in polar frequency, as MPEG-7 defines its filters, scaled for the inverse DFT."""
    waves = np.fft.fftfreq(width) + 1j * np.fft.fftfreq(height)[:, None]
    step = np.pi / GABOR_ORIENTATIONS
    channels = np.array(
        [
            np.exp(-0.5 * ((abs(waves) - frequency) / (0.3 * frequency)) ** 2)
            * np.exp(-0.5 * (np.angle(waves * np.exp(-1j * step * turn)) / (0.42 * step)) ** 2)
            for frequency in GABOR_FREQUENCIES
            for turn in range(GABOR_ORIENTATIONS)
        ]
    )
    channels[:, 0, 0] = 0
    channels[channels < 1e-6] = 0  # Denormal numbers would slow every transform.
    return (channels[..., None].repeat(2, axis=-1) / (height * width)).astype(np.float32)
