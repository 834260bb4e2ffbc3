"""Which labelled frames a model has met, so that it is never measured on them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.arrays import Array
from core.manifests.manifest import Sample
from core.methods.model_files import Seen
from core.study import open_study


def seen_frames(samples: Sequence[Sample]) -> Seen:
    return Seen(np.unique(_keys(samples)))


def unseen(samples: Sequence[Sample], seen: Seen) -> list[Sample]:
    """The samples of the groups in which the model has met no frame."""
    met = np.isin(_keys(samples), seen.keys)
    groups = seen.groups | {one.group for one, was in zip(samples, met, strict=True) if was}
    return [sample for sample in samples if sample.group not in groups]


def _keys(samples: Sequence[Sample]) -> Array:
    """A number for each frame, from its file's content and its place in the file."""
    digests = {}
    for path in {sample.path for sample in samples}:
        digests[path] = (
            int(open_study(path).fingerprint[:15], 16) if path.is_dir() else _digest(path)
        )
    return np.array([digests[sample.path] + sample.index for sample in samples], np.int64)


def _digest(path: Path) -> int:
    with path.open("rb") as file:
        return int(hashlib.file_digest(file, "sha256").hexdigest()[:15], 16)
