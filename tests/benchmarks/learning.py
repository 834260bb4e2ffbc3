"""Finding what looks alike, and learning from labels, on frames that the model never saw.

    python -m tests.benchmarks.learning [--model DIR] [--cache build/learning] [--rounds 5]

It needs the real frames in ../shared/capsule. The first run examines about 13,000 of them, and
keeps their evidence in the cache. A model that was trained without polyps is also taught them.
"""

import argparse
import time
from dataclasses import replace
from itertools import compress
from pathlib import Path

import cv2
import numpy as np

from core.analysis import Analysis, summarise
from core.analysis.examine import examine_camera
from core.analysis.features import FEATURES, packed_features
from core.analysis.likeness import LIKENESS
from core.analysis.similar import alike_events, look_alikes, similar_places
from core.labels import DISEASES, LESION_KINDS, Label, columns
from core.learning.from_manifests import studies_of_evidence
from core.learning.learn import learn_from
from core.learning.models import current_model
from core.manifests.frames import over_frames, read_frames
from core.manifests.manifest import read_manifests, sequences
from core.manifests.seen import unseen
from core.progress import quietly
from core.roc import auc
from core.study import Frame
from core.training.network.split import SplitPart, assign_roles
from resources import MODELS
from tests.learning import result_of

CAPSULE = Path(__file__).parents[3] / "shared" / "capsule"
LABELS = 300


def other_camera(frame):
    """Softer, paler, darker and redder, as a stand-in for another make of capsule."""
    pixels = cv2.GaussianBlur(frame.pixels, (0, 0), 1).astype(np.float32) / 255
    grey = pixels.mean(axis=2, keepdims=True)
    pixels = (grey + 0.75 * (pixels - grey)).clip(0, 1) ** 1.2 * [1.1, 0.92, 0.95]
    return replace(frame, pixels=(255 * pixels.clip(0, 1)).astype(np.uint8))


def examined(method, samples, cache, change=lambda frame: frame):
    """Each sample's evidence, and its colour histogram."""

    def examine(_, frame):
        hsv = cv2.cvtColor(frame.view(224), cv2.COLOR_RGB2HSV)
        mask = frame.field.mask(224).astype(np.uint8)
        counts = cv2.calcHist([hsv], [0, 1, 2], mask, [30, 6, 4], [0, 180, 0, 256, 0, 256])
        rows = examine_camera(method, [Frame(0, None), change(frame)]).rows
        return rows[0], np.sqrt(counts.ravel() / counts.sum())

    if not cache.exists():
        rows, colours = zip(*over_frames(examine, samples, "", quietly), strict=True)
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, rows=np.array(rows), colours=np.array(colours))
    with np.load(cache) as kept:
        return kept["rows"], kept["colours"]


def diseased(samples):
    return np.array([not sample.truth(Label.NORMAL) for sample in samples])


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def costs(method, samples, rows):
    frames = list(read_frames(samples[:: len(samples) // 100]))
    features = method.network.read(frames[0].view(224)).features
    whole = seconds(lambda: examine_camera(method, [Frame(0, None), *frames]))
    keeping = seconds(lambda: [packed_features(features) for _ in frames])
    size = 50_000 * (FEATURES.itemsize + LIKENESS.itemsize) / 2**20
    print(f"Features and likeness: {size:.1f} MiB for 50,000 frames")
    print(f"Packing the features: {keeping / whole:.2%} of the time of examining a frame")
    long = Analysis(method.name, method.version, False, np.resize(rows, 50_000))
    times = [seconds(lambda at=at: similar_places(long, at, 0)) for at in range(0, 50_000, 2_500)]
    print(f"Find similar in 50,000 frames: {1000 * np.median(times):.0f} ms", end=", ")
    print(f"and {1000 * max(times):.0f} ms at most")


def finding_similar(method, samples, rows, colours):
    """All the recordings make one study. A lesion is a recording's sequences of one label."""
    analysis = Analysis(method.name, method.version, False, rows)
    lesion = np.array([f"{one.group} {sorted(one.labels)}" for one in samples])
    sick, first, offers = diseased(samples), {}, []
    for run in (np.compress(sick[run], run) for run in sequences(samples)):
        if len(run) and (lesion == lesion[at := int(run[len(run) // 2])]).sum() > len(run):
            own = [(int(run.min()), int(run.max()) + 1)]
            by_colour = colours @ colours[at]
            by_colour[max(own[0][0] - 5, 0) : own[0][1] + 5] = -1
            apart = [(max(own[0][0] - 5, 0), own[0][1] + 5)]
            best = similar_places(analysis, at, 0, most=1, apart_from=apart)[0].index
            hits = lesion[[best, by_colour.argmax()]] == lesion[at]
            first.setdefault(lesion[at], []).append(hits)
            offers += [sick[place.index] for place in look_alikes(analysis, at, 0, own)]
    hits = np.concatenate([*first.values()])
    means = np.mean([np.mean(each, axis=0) for each in first.values()], axis=0)
    print(f"Another sequence of the same lesion comes first, for {len(hits)} sequences")
    for name, count, mean in zip(("likeness", "colour"), hits.sum(axis=0), means, strict=True):
        print(f"  by {name}: {count}; {mean:.0%} with each of {len(first)} lesions counting alike")
    print(f"Look-alikes offered after a capture: {len(offers)}, {np.mean(offers):.0%} diseased")


def decisions_saved(method, samples, rows):
    """A reader takes the events by rank. A sheet costs one decision, and one for each true one."""
    groups, sick = np.array([one.group for one in samples]), diseased(samples)
    for sensitivity in (0, 1):
        false = spent = true_offered = true_events = 0
        for own in (groups == group for group in np.unique(groups)):
            analysis = Analysis(method.name, method.version, False, rows[own])
            events = summarise(analysis, method, sensitivity=sensitivity).events
            true = {event for event in events if sick[own][event.frames].any()}
            left = sorted(events, key=lambda event: event.rank)
            false, true_events = false + len(events) - len(true), true_events + len(true)
            while left:
                if (event := left.pop(0)) not in true:
                    offered = alike_events(analysis, event, left)
                    true_offered += (kept := len(true.intersection(offered)))
                    spent += 1 + bool(offered) + kept
                    left = [each for each in left if each in true or each not in offered]
        print(
            f"Sensitivity {sensitivity}: {false} false events rejected in {spent} decisions; "
            f"true events were offered {true_offered} times, of {true_events}"
        )


def taught(method, samples, rows, chosen):
    studies = studies_of_evidence(list(compress(samples, chosen)), rows[chosen], method)
    return result_of(learn_from(studies, method))


def drawn(among, seed, count=LABELS):
    chosen = np.random.default_rng(seed).permutation(np.flatnonzero(among))[:count]
    return np.isin(np.arange(len(among)), chosen)


def errors(method, name, samples, rows, rounds):
    sick, groups = diseased(samples), np.array([one.group for one in samples])
    names = np.unique(groups)
    for split in ("other frames", "other groups"):
        pairs, advised = [], 0
        for seed in range(rounds):
            half = np.isin(groups, np.random.default_rng(seed).permutation(names)[::2])
            chosen = drawn(half | (split == "other frames"), seed)
            test = ~chosen if split == "other frames" else ~half
            learnt, outcome = taught(method, samples, rows, chosen)
            scores = (
                one["scores"][test, Label.NORMAL.column] for one in (rows, learnt.applied(rows))
            )
            pairs.append([1 - auc(sick[test], -one) for one in scores])
            advised += outcome.recommended
        old, new = np.nanmean(pairs, axis=0)
        print(
            f"{name}, {split}: error {old:.3f} to {new:.3f} ({new / old - 1:+.0%}); "
            f"adopting advised in {advised} of {rounds}"
        )


def forgetting(method, samples, rows, rounds):
    for label in (Label.BLEEDING, Label.POLYP, *LESION_KINDS, Label.HOOKWORM):
        shows = np.array([label in one.labels for one in samples])
        if shows.any():
            among = ~shows & [one.source == "see-ai" for one in samples]
            models = (
                taught(method, samples, rows, drawn(among, seed))[0] for seed in range(rounds)
            )
            lane = [Label.HOOKWORM.column] if label is Label.HOOKWORM else columns(DISEASES)
            old, *new = (
                method.track(one, ordered=False)[:, lane].any(axis=1).mean()
                for one in (rows[shows], *(each.applied(rows[shows]) for each in models))
            )
            print(
                f"Without {label}: {old:.1%} of its {shows.sum()} frames flagged before, "
                f"{np.mean(new):.1%} after, and {min(new):.1%} at worst"
            )


def new_type(method, samples, cache, rounds):
    """Polyps, learnt from labels of one fold and looked for in the model's tuning groups."""
    roles = assign_roles(samples)
    stills = [one for one in samples if one.source == "see-ai"]
    taught_by = [one for one in stills if one.fold == 0][::4]
    stills = [*taught_by, *(one for one in stills if roles[one.group] is SplitPart.TUNING)]
    rows, _ = examined(method, stills, cache / "polyps.npz")
    test = np.arange(len(stills)) >= len(taught_by)
    polyp = np.array([Label.POLYP in one.labels for one in stills])[test]
    sides = {"polyps": polyp, "normal": ~diseased(stills)[test]}
    sides["other lesions"] = ~polyp & ~sides["normal"]
    for seed in range(rounds):
        learnt, _ = taught(method, stills, rows, drawn(~test, seed))
        after = learnt.applied(rows[test])
        named = (after["type"] == Label.POLYP.caption.encode()) & (after["disease"] >= 0.5)
        counts = (f"{named[side].sum()} of {side.sum()} {name}" for name, side in sides.items())
        print(f"Switched on: {bool(learnt.types)}. Named a polyp: {', '.join(counts)}")


def whole_studies(method, samples, rows):
    """The recordings, played over and over, stand for each of ten signed studies."""
    (study,) = studies_of_evidence([replace(one, group="all") for one in samples], rows, method)
    long = Analysis(method.name, method.version, False, np.resize(rows, 50_000))
    clear = np.resize(study.clear, (1, 50_000))
    study = replace(study, analysis=lambda: long, clear=clear, dismissed=np.zeros_like(clear))
    studies = [replace(study, patient=str(n), lesions=study.lesions[n::10]) for n in range(10)]
    taking = seconds(lambda: result_of(learn_from(studies, method)))
    print(f"Learning from ten studies of 50,000 frames, with the self-test: {taking:.1f} s")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", type=Path, default=MODELS / "held-out")
    parser.add_argument("--cache", type=Path, default=Path("build/learning"))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not CAPSULE.is_dir():
        return print("Skipped: it needs the real frames in ../shared/capsule.")
    method = current_model(options.model)
    samples = read_manifests([CAPSULE / "frames.csv"])
    new = unseen(samples, method.seen)
    video = [one for one in new if one.source == "kvasir"]
    stills = [one for one in new if one.source == "see-ai"][::2]
    stills += (one for one in new if Label.HOOKWORM in one.labels)
    cache = options.cache / method.version
    rows, colours = examined(method, video, cache / "kvasir.npz")
    costs(method, video, rows)
    finding_similar(method, video, rows, colours)
    decisions_saved(method, video, rows)
    errors(method, "Kvasir", video, rows, options.rounds)
    whole_studies(method, video, rows)
    if Label.POLYP not in method.thresholds:
        new_type(method, samples, cache, options.rounds)
    if not stills:
        return None

    rows, _ = examined(method, stills, cache / "stills.npz")
    forgetting(method, stills, rows, options.rounds)
    own = np.array([one.source == "see-ai" for one in stills])
    stills, rows = list(compress(stills, own)), rows[own]
    errors(method, "SEE-AI", stills, rows, options.rounds)
    taking = seconds(lambda: taught(method, stills, rows, drawn(np.ones(len(rows)), 0, 1000)))
    print(f"Learning from 1,000 labels, with the self-test: {taking:.1f} s")
    rows, _ = examined(method, stills, cache / "recoloured.npz", other_camera)
    return errors(method, "SEE-AI recoloured", stills, rows, options.rounds)


if __name__ == "__main__":
    main()
