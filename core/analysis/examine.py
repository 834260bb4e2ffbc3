"""The work of the pass: a study is cut into chunks, and each is examined batch by batch.

The cuts depend on the study alone. So every frame is scored in the same batch whatever the number
of workers and wherever an earlier run stopped, and the results are equal to the last bit.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from math import isnan

import numpy as np

from core.analysis.appearance import SIZE, Appearance
from core.analysis.camera_marks import camera_marks
from core.analysis.evidence import Examined, Status, blank_evidence
from core.analysis.method import FindMarks, Method
from core.analysis.results import Batch, pack_candidates
from core.arrays import Mask
from core.spans import Span, spans_of
from core.study import Frame, FrameReader, Study, read_clocks, repeats

BATCH = 16
BATCH_BYTES = 32 << 20
"""A batch of very large frames is cut short once it holds this much."""
SHORTEST_CHUNK = 64
LONGEST_CHUNK = 1024
"""Where key frames are further apart than this, sharing the work is worth decoding twice."""
_MOST_PARTS, _FEWEST_IN_A_PART = 4, 5
"""A study too short for two chunks is cut into parts all the same, to use more than one core."""
LIKELY_OUTSIDE = 0.7
"""A frame is set aside as outside the body from this chance on, since nothing on it is flagged."""


def plan(study: Study, pending: Mask) -> list[Span]:
    """Cut the pending frames into chunks that workers can take in any order."""
    return [
        (first + start, first + stop)
        for first, end in pairwise([*_cuts(study), study.frame_count])
        for start, stop in spans_of(pending[first:end])
    ]


def _cuts(study: Study) -> list[int]:
    """Where chunks begin: one past a key frame, since each also reads the frame before it."""
    if study.frame_count <= SHORTEST_CHUNK:
        parts = min(max(study.frame_count // _FEWEST_IN_A_PART, 1), _MOST_PARTS)
        return [part * study.frame_count // parts for part in range(parts)]
    cuts = [0]
    for target in range(SHORTEST_CHUNK, study.frame_count, SHORTEST_CHUNK):
        key = study.key_frame_before(target)
        if key > cuts[-1]:
            cuts.append(key + 1)
        elif target - cuts[-1] >= LONGEST_CHUNK:
            cuts.append(target)
    return cuts


def examine_chunk(
    study: Study, reader: FrameReader, method: Method, chunk: Span, *, stills: bool
) -> Iterator[Batch]:
    start, stop = chunk
    frames = iter(reader.frames(max(start - 1, 0), stop))
    before = next(frames) if start else study.frame_of(0, None)
    while batch := _take_batch(frames):
        yield _examine_batch(study, method, before, batch, stills=stills)
        before = batch[-1]
        batch.clear()  # or its pixels would be held while the next is decoded


def _examine_batch(
    study: Study, method: Method, before: Frame, batch: Sequence[Frame], *, stills: bool
) -> Batch:
    on_screen = study.is_screen_recording and not stills
    rows, candidates = blank_evidence(len(batch), study.cameras), defaultdict[int, bytes](bytes)
    for camera, own in enumerate(zip(*map(Frame.cameras, (before, *batch)), strict=True)):
        marks = None if stills else partial(camera_marks, study, camera)
        examined = examine_camera(method, own, marks, on_screen=on_screen)
        rows[:, camera] = examined.rows
        for frame, found in zip(batch, examined.candidates, strict=True):
            if found:
                candidates[frame.index] += pack_candidates(found, camera)
    rows["clock"] = read_clocks(study, batch, stills=stills)[:, None]
    return Batch(batch[0].index, rows, dict(candidates))


def _take_batch(frames: Iterator[Frame]) -> list[Frame]:
    batch, held = [], 0
    for frame in islice(frames, BATCH):
        batch.append(frame)
        held += 0 if frame.pixels is None else frame.pixels.nbytes
        if held >= BATCH_BYTES:
            break
    return batch


def examine_camera(
    method: Method,
    frames: Sequence[Frame],
    marks: FindMarks | None = None,
    *,
    on_screen: bool = False,
) -> Examined:
    """One camera's evidence from all but the first frame, which is the one before the batch."""
    same = _looks_repeated if on_screen else _is_repeated
    examined = _score(method, frames[1:], same, marks)
    appearances = [None if one.pixels is None else Appearance.of(one) for one in frames]
    for at, row in enumerate(examined.rows):
        before, appearance = appearances[at : at + 2]
        row["status"] = _status(appearance, float(row["outside"]))
        if appearance:
            row["colour"] = appearance.colour
            row["change"] = appearance.change_from(before) if before else 1.0
    if appearances[0] and appearances[1]:
        examined.rows["repeat"][0] = same(frames[1], frames[0])
    return examined


def _status(appearance: Appearance | None, outside: float) -> Status:
    if appearance is None:
        return Status.UNREADABLE
    if appearance.blank or (isnan(outside) and appearance.unlike_the_gut):
        return Status.NOT_ASSESSABLE
    return Status.OUTSIDE if outside >= LIKELY_OUTSIDE else Status.OK


def _score(
    method: Method,
    frames: Sequence[Frame],
    same: Callable[[Frame, Frame], bool],
    marks: FindMarks | None,
) -> Examined:
    """The method's evidence for each frame. A repeated frame gets a copy of the last one's."""
    rows = blank_evidence(len(frames))
    distinct: list[Frame] = []
    answers = {}
    for place, frame in enumerate(frames):
        if frame.pixels is not None:
            if not (place - 1 in answers and same(frame, distinct[-1])):
                distinct.append(frame)
            answers[place] = len(distinct) - 1
    if not distinct:
        return Examined(rows, ((),) * len(frames))
    examined = method.examine(distinct, marks)
    rows[list(answers)] = examined.rows[list(answers.values())]
    rows["repeat"][[place for place, at in answers.items() if answers.get(place - 1) == at]] = True
    found = (examined.candidates[answers[at]] if at in answers else () for at in range(len(frames)))
    return Examined(rows, tuple(found))


def _is_repeated(frame: Frame, before: Frame) -> bool:
    """Whether a frame has exactly the picture of the one before.

    The clock in the margin is left out, since it may run on while the picture stands.
    """
    return frame.field == before.field and np.array_equal(frame.view(SIZE), before.view(SIZE))


def _looks_repeated(frame: Frame, before: Frame) -> bool:
    return repeats(frame.view(SIZE), before.view(SIZE))
