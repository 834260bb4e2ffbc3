"""Counts the keys, clicks and pictures of a whole read, by a scripted reader who knows the truth.

    python -m tests.benchmarks.whole_read [--frames 50000] [--model DIR] [--folder DIR]

The study is made of the Kvasir recordings that the held-out model was not trained on: their normal
frames over and over, and once each a few lesions. Each part is analysed once. The landmarks are
three fixed frames. The same window reads it twice, from opening to signature: by the guided steps,
and by the timeline and one event at a time. It needs the real frames.
"""

import argparse
import csv
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from app.jobs import stop_all
from app.report.sign_dialog import SignDialog
from app.workstation.actions import Act
from app.workstation.application import prepare
from app.workstation.panels.card import badge_area
from app.workstation.state.steps import GuideStep
from core.analysis import analyse
from core.analysis.results import Batch
from core.analysis.store import Store
from core.methods.choice import Choice, choose
from core.records import open_record
from core.review import Patient
from core.study import Timing, open_study
from resources import MODELS
from tests.benchmarks.analysis import MANIFEST, end_to_end
from tests.reviews import NURSE, PHYSICIAN
from tests.studies import make_video
from tests.workstation import Reader, until

NORMAL_FRAMES, LESIONS, LESION_FRAMES, GAP = 4950, 10, 20, 30
LANDMARKS = {Act.GASTRIC: 0.003, Act.DUODENAL: 0.093, Act.CAECAL: 0.871}
"""As shares of the study."""
SECONDS = {"keys and clicks": 2, "pictures": 1}


def pictures(rows):
    for path, own in groupby(rows, key=itemgetter("path")):
        with open_study(MANIFEST.parent / path).reader() as reader:
            yield from (reader.read(int(row["frame"]) - 1).pixels for row in own)


def make_clips(folder, fold):
    """Gives the normal clip, the one with lesions, and the latter's lesion on each frame or -1."""
    sequences = defaultdict(list)
    with MANIFEST.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if (row["source"], row["fold"]) == ("kvasir", str(fold)):
                labels = set(row["labels"].split(";"))
                kind = "normal" if "normal" in labels else "lesion"
                if "foreign_body" not in labels:
                    sequences[kind, row["sequence"]].append(row)
    normal, diseased = (
        [rows for (kind, _), rows in sequences.items() if kind == wanted]
        for wanted in ("normal", "lesion")
    )
    share = NORMAL_FRAMES / sum(map(len, normal))
    plain = [each for rows in normal for each in rows[: round(share * len(rows)) or 1]]
    frames, truth = [], []
    for number, rows in enumerate(diseased[:: max(len(diseased) // LESIONS, 1)][:LESIONS]):
        shown = rows[:LESION_FRAMES]
        frames += [*shown, *plain[number * GAP : (number + 1) * GAP]]
        truth += [number] * len(shown) + [-1] * GAP
    options = {"g": "30", "preset": "veryfast", "crf": "18"}
    clips = {folder / f"normal-{fold}.mp4": plain, folder / f"lesions-{fold}.mp4": frames}
    for path, rows in clips.items():
        if not path.exists():
            make_video(path, pictures(rows), options=options)
    return *clips, truth


def build(folder, frames, fold, method):
    """Gives the analysed study, and the lesion on each of its frames or -1."""
    normal, lesions, shown = make_clips(folder, fold)
    analyses = {
        clip: [*analyse(open_study(clip), method)][-1].analysis for clip in (normal, lesions)
    }
    turns = round((frames - len(shown)) / len(analyses[normal].rows))
    clips = [normal] * (turns // 2) + [lesions] + [normal] * (turns - turns // 2)
    study, truth = open_study(end_to_end(clips, folder / "study.mp4")), []
    with closing(Store(study, method, False)) as store:
        store.discard()
        for clip in clips:
            analysis, start = analyses[clip], len(truth)
            packed = {start + at: each for at, each in analysis.packed_candidates.items()}
            store.add([Batch(start, np.stack(analysis.camera_rows, axis=1), packed)])
            truth += shown if clip == lesions else [-1] * len(analysis.rows)
    return study, np.array(truth)


class CountingReader(Reader):
    """A picture counts each time that it is shown: every card of a sheet, every frame of twelve."""

    def __init__(self, truth):
        super().__init__()
        self.truth, self.counts, self.step = truth, defaultdict(Counter), GuideStep.LANDMARKS
        self.marks = {act: round(share * len(truth)) for act, share in LANDMARKS.items()}

    def hurry(self, *keys):
        self.act(len(keys))
        super().hurry(*keys)

    def click(self, widget, point):
        self.act()
        if self.guide.choosing:
            self.look(len(self.panels.landmark_sheet.cards.items))
        return super().click(widget, point)

    def act(self, count=1):
        self.counts[self.step]["keys and clicks"] += count

    def look(self, count=1):
        self.counts[self.step]["pictures"] += count

    def is_real(self, item):
        return bool((self.truth[item.event.frames] >= 0).any())

    def read_by_steps(self):
        self.press(Act.NEXT_STEP).find_landmarks(*self.marks.values())
        self.step, cards = GuideStep.EVENTS, self.panels.sheet.cards
        self.press(Act.NEXT_STEP)
        while self.guide.next is GuideStep.EVENTS:
            until(lambda: cards.looked_at)
            self.look(len(cards.items))
            for row, item in enumerate(cards.items):
                if self.is_real(item):
                    ring = badge_area(cards.visualRect(cards.model().index(row)))
                    self.click(cards.viewport(), ring.center())
            self.press(Act.REJECT_REST)
        self.step = GuideStep.HIDDEN
        while self.guide.next is GuideStep.HIDDEN:
            self.press(Act.NEXT_STEP).look(len(self.playback.screen))
            until(lambda: self.steps.looked_at(self.panels.hidden.cards.current))
        self.step = GuideStep.CLEANLINESS
        self.press(Act.NEXT_STEP)
        for _ in range(3):
            self.look(len(self.playback.screen))
            self.press(Act.CONFIRM)

    def read_one_at_a_time(self):
        """Landmarks by halving the timeline down to one of its pixels, then going by number."""
        bar = self.timeline.viewport()
        for act, truth in self.marks.items():
            low, high = max([-1, *self.review.landmarks.marked.values()]), len(self.truth) - 1
            while high - low > 1:
                middle = (low + high) // 2
                if high - low > 4 * len(self.truth) / bar.width():
                    self.click(bar, self.on_timeline(middle)).look()
                    middle = self.index
                else:
                    self.act()  # taken as one click on the zoomed timeline
                    self.playback.go_to(middle)
                    self.settle().look()
                low, high = (low, middle) if middle >= truth else (middle, high)
            self.press(*[Act.STEP] * (high - self.index), act)
        self.step = GuideStep.EVENTS
        self.press(Act.NEXT_UNDECIDED)
        while self.steps.standings[GuideStep.EVENTS].left:
            self.look()
            self.press(
                Act.CONFIRM if self.is_real(self.panels.events.cards.current) else Act.REJECT
            )

    def sign(self):
        self.step = GuideStep.REPORT
        self.hurry(Act.REPORT)
        editor = until(QApplication.activeModalWidget)
        until(editor.sign.isEnabled)
        editor.sign.click()
        dialog = until(lambda: editor.findChild(SignDialog))
        for tick in dialog.ticks:
            tick.click()
        dialog.sign.click()
        self.act(2 + len(dialog.ticks))
        until(lambda: self.review.signature)
        editor.close()


def read(study, truth, how):
    with open_record(study, NURSE) as record:
        given = {"timing": Timing(rate=2), "patient": Patient("A patient")}
        record.edit(lambda review: replace(review.with_viewed([0]), **given))
    reader = CountingReader(truth)
    reader.window.reader = PHYSICIAN
    reader.open(study.path).analysed()
    how(reader)
    reader.sign()
    frames = [
        at for f in reader.review.findings for s in f.stretches for at in range(s.start, s.stop)
    ]
    found = len(set(truth[frames]) - {-1})
    total = sum(reader.counts.values(), Counter())
    seconds = sum(SECONDS[name] * count for name, count in total.items())
    print(f"\n{how.__name__}: {len(reader.suggestions.events)} events")
    for step, counts in (*reader.counts.items(), ("All", total)):
        print(f"  {step:<12}", *(f"{counts[name]:>5} {name}" for name in SECONDS))
    print(f"  {seconds // 60} min {seconds % 60} s; {found} of {truth.max() + 1} lesions found")
    reader.window.close()
    until(reader.window.isHidden)
    stop_all()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=50_000)
    parser.add_argument("--fold", type=int, default=2, help="the one that the model never saw")
    parser.add_argument("--model", type=Path, default=MODELS / "held-out")
    parser.add_argument("--folder", type=Path, help="keep the analyses here, for the next run")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        os.environ["VILLUS_HOME"] = str(folder / "home")
        choose(choice := Choice(model=options.model), remember=False)
        study, truth = build(folder, options.frames, options.fold, choice.load())
        print(f"{study.frame_count:,} frames, at", *(f"{s} s for {n}," for n, s in SECONDS.items()))
        prepare(QApplication([]))
        for how in (CountingReader.read_by_steps, CountingReader.read_one_at_a_time):
            os.environ["VILLUS_HOME"] = str(
                shutil.copytree(folder / "home", Path(scratch, how.__name__))
            )
            read(study, truth, how)


if __name__ == "__main__":
    main()
