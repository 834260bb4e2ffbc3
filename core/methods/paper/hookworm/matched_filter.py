"""Tubular regions, by the multi-scale dual matched filter (Wu 2016, section IV)."""

from functools import lru_cache

import cv2
import numpy as np

from core.arrays import Array, Mask

LENGTH = 9
"""L in equation 1."""
ORIENTATIONS = 12
SCALES = (1.2, 1.6, 2.0)
"""The values of σ."""
RADIUS = 8
"""Every kernel fits in a square of 17."""
_TRANSFORM_STEP = 32
"""Pictures are padded to a multiple of this, which transforms quickly and shares few spectra."""


def matched_kernel(sigma: float, angle: float) -> Array:
    """The zero-mean kernel of a bright tube (equations 1 and 2), cut off at 3σ."""
    y, x = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    across = x * np.cos(angle) + y * np.sin(angle)
    along = y * np.cos(angle) - x * np.sin(angle)
    # Pixels that the kernel's border cuts count in part, or some angles would get larger kernels.
    support = np.clip(3 * sigma + 0.5 - abs(across), 0, 1) * np.clip(
        LENGTH / 2 + 0.5 - abs(along), 0, 1
    )
    profile = np.exp(-(across**2) / (2 * sigma**2))
    kernel = support * (profile - np.average(profile, weights=support))
    return (kernel / kernel[kernel > 0].sum()).astype(np.float32)


def filter_bank() -> Array:
    """All 36 kernels, as (scales, orientations, 17, 17)."""
    angles = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    return np.array([[matched_kernel(sigma, angle) for angle in angles] for sigma in SCALES])


def tubular_response(grey: Array) -> Array:
    """How much each pixel looks like a bright tube and a dark one, as (2, height, width).

    This is the cube root of the product of scales (equation 4), so it is in units of intensity.
    The picture is transformed once for all 36 filters, and a dark tube's kernel is a bright one's
    negative, so one convolution serves both. ``grey`` is float32, of any size.
    """
    height, width = grey.shape
    rows, columns = (
        side + 2 * RADIUS + -(side + 2 * RADIUS) % _TRANSFORM_STEP for side in grey.shape
    )
    below, right = rows - height - RADIUS, columns - width - RADIUS
    spectrum = cv2.dft(
        cv2.copyMakeBorder(grey, RADIUS, below, RADIUS, right, cv2.BORDER_REFLECT_101)
    )
    product = np.ones((2, rows, columns), np.float32)
    matched, response = np.empty_like(product)
    for scale in _spectra(rows, columns):
        # Starting from zero clips each scale: two negative responses must not make a positive one.
        brightest, darkest = extremes = np.zeros_like(product)
        for kernel in scale:
            cv2.mulSpectrums(spectrum, kernel, 0, matched, conjB=True)
            cv2.idft(matched, response, cv2.DFT_REAL_OUTPUT)
            np.maximum(brightest, response, out=brightest)
            np.minimum(darkest, response, out=darkest)
        product *= extremes
    return np.cbrt(np.abs(product[:, :height, :width]))


def tubular_regions(response: Array, inside: Mask) -> Mask:
    """Where each polarity's response passes Otsu's threshold, as (2, height, width).

    Otsu's method on the bare product would part the few glints from everything else.
    """
    levels = np.array([cv2.convertScaleAbs(plane, alpha=512) for plane in response])
    regions = np.zeros(response.shape, bool)
    if inside.any():
        for level, region in zip(levels, regions, strict=True):
            threshold, _ = cv2.threshold(level[inside], 0, 1, cv2.THRESH_OTSU)
            region[:] = (level > int(threshold)) & inside
    return regions


@lru_cache(maxsize=12)
def _spectra(rows: int, columns: int) -> Array:
    bank = filter_bank() / (rows * columns)
    padded = np.zeros((*bank.shape[:2], rows, columns), np.float32)
    padded[..., : bank.shape[2], : bank.shape[3]] = bank
    return np.array([[cv2.dft(kernel) for kernel in scale] for scale in padded])
