"""Wu's matched filter as the paper states it: 36 plain convolutions. The measure of our speed."""

import cv2
import numpy as np

from core.methods.paper.hookworm.matched_filter import filter_bank

BANK = filter_bank()


def plain_filters(grey):
    """The 36 responses to a float32 picture, by scale and then orientation."""
    return [[cv2.filter2D(grey, cv2.CV_32F, kernel) for kernel in scale] for scale in BANK]


def plain_product(grey):
    """The product of scales, for bright tubes and for dark ones."""
    responses = np.array(plain_filters(grey))
    return np.array([(sign * responses).max(axis=1).clip(0).prod(axis=0) for sign in (1, -1)])
