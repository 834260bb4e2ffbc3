"""What videos, multi-frame DICOM files and pictures of several pages have in common."""

from functools import cached_property
from pathlib import Path

import numpy as np

from core.arrays import Array
from core.study.source import Clip
from core.study.stored import StoredFile


class FileClip(Clip):
    """A clip that is known by its file's bytes, however they are decoded."""

    def __init__(self, stored: StoredFile) -> None:
        self.stored = stored

    @cached_property
    def digest(self) -> str:
        return self.stored.digest

    def file(self, index: int) -> Path:
        return self.stored.path

    def released_indices(self) -> Array:
        """For each frame that the first release found in the file, its index today."""
        return np.arange(self.frame_count)
