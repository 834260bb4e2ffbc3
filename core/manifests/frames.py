"""Reading the frames that a manifest lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from core.errors import VillusError
from core.manifests.manifest import Sample
from core.progress import OnProgress, each
from core.study import Frame, open_study

_BATCH = 100


def read_frames(samples: Iterable[Sample]) -> Iterator[Frame]:
    """Each sample's frame, in order. Samples from one file are cheapest side by side."""
    for path, run in groupby(samples, key=lambda sample: sample.path):
        study = open_study(path)
        with study.reader() as reader:
            for sample in run:
                if study.frame_count > 1 and not sample.numbered:
                    raise VillusError(
                        f"{path} holds {study.frame_count:,} frames. Give each labelled one a row "
                        "of the manifest, with its number in a column named 'frame'."
                    )
                frame = reader.read(sample.index) if sample.index < study.frame_count else None
                if frame is None or frame.pixels is None:
                    raise VillusError(
                        f"Frame {sample.index + 1} of {path} is missing or unreadable. "
                        "Take it out of the manifest."
                    )
                yield frame


def over_frames[Answer](
    work: Callable[[Sample, Frame], Answer],
    samples: Sequence[Sample],
    task: str,
    on_progress: OnProgress,
) -> list[Answer]:
    """One answer for each sample, worked out on all cores."""

    def batch(start: int) -> list[Answer]:
        some = samples[start : start + _BATCH]
        return list(map(work, some, read_frames(some), strict=True))

    batches = each(batch, range(0, len(samples), _BATCH), task, on_progress)
    return [answer for answers in batches for answer in answers]
