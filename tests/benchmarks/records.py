"""Editing, opening and listing reviews, small and very large.

    python -m tests.benchmarks.records [--entries 20000] [--studies 5000] [--kills 50]

Each time is shown beside the least that the same work costs on the same disk.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from core.records import Facts, audit, growing_worklist, open_by_id, patients, worklist, write_table
from core.records.facts import STUDY, stated
from core.records.journal_files import header, line_of
from core.review import Patient, decide, judge
from core.study import open_study
from tests.core.records.busy_reader import run, until_killed, whole_edits
from tests.methods import event
from tests.records import file_study
from tests.reviews import CONFIRMED, PHYSICIAN, REJECTED, Desk, fill, setting
from tests.studies import make_stills

FRAMES = 100_000


def milliseconds(work, repeats=9):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def flush(path):
    with path.open("ab") as file:
        file.write(bytes(400))
        file.flush()
        os.fsync(file.fileno())


def review_times(folder, entries):
    """A quarter of the entries decide events, and the rest are frames seen, a line each."""
    os.environ["VILLUS_HOME"] = str(folder)
    fingerprint = file_study(1, signing=False, frames=FRAMES)
    events = [event(start, start + 2) for start in range(0, FRAMES, 4 * FRAMES // entries)]
    desk = Desk(PHYSICIAN)
    items = judge(desk.review, events)
    made = desk.edit(lambda review: decide(review, items[::5], CONFIRMED)).entries
    others = [item for number, item in enumerate(items) if number % 5]
    made += desk.edit(lambda review: decide(review, others, REJECTED)).entries
    (seen,) = desk.edit(lambda review: review.with_viewed([0], seconds=1)).entries
    made += tuple(
        replace(seen, id=f"{at:024x}", value={"seen": [[5 * at, 5 * at + 5]], "seconds": 1})
        for at in range(entries - len(made))
    )
    file = folder / "studies" / fingerprint / "journal" / "read.jsonl"
    file.write_bytes(header(fingerprint) + b"".join(line_of([entry]) for entry in made))
    turn = count()

    def confirm():
        item = others[next(turn)]
        record.edit(lambda review: decide(review, [item], CONFIRMED))

    def step():
        at = FRAMES - 1 - 2 * next(turn)
        record.edit(lambda review: replace(review.with_viewed([at], seconds=1), position=at))

    with open_by_id(fingerprint, PHYSICIAN, read_only=False) as record:
        return {
            "confirm an event, to the disk": milliseconds(confirm, 15),
            "step a frame, to the disk": milliseconds(step, 15),
            "  one flushed write": milliseconds(lambda: flush(folder / "flushed"), 15),
            "open the review": milliseconds(lambda: open_by_id(fingerprint).close(), 5),
            "  parse its JSON": milliseconds(
                lambda: list(map(json.loads, file.read_bytes().splitlines())), 5
            ),
            "the state of every event": milliseconds(lambda: judge(record.review, events), 3),
        }


def unit_times(folder, studies):
    """Every study is signed, in the unit's folder, and was read on this computer."""
    os.environ |= {"VILLUS_HOME": str(folder / "home"), "VILLUS_UNIT": str(folder / "unit")}
    desk = Desk(PHYSICIAN)
    desk.edit(lambda review: setting(patient=Patient())(fill(review)))
    desk.sign()
    facts = asdict(Facts("study.mp4", 50_000))
    lines = line_of([stated(STUDY, facts), *desk.review.journal.entries.values()])
    for number in range(studies):
        name = f"{number:032x}"
        for path, data in {
            f"unit/studies/{name}/journal/a.jsonl": header(name),
            f"unit/studies/{name}/journal/b.jsonl": header(name) + lines,
            f"home/studies/{name}/card.json": json.dumps(facts).encode(),
            f"home/studies/{name}/journal-files.json": b"{}",
            f"home/studies/{name}/in-unit": b"",
        }.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        for emptied in ("journal", "blobs"):
            (folder / "home" / "studies" / name / emptied).mkdir()

    def look_at_files():
        for place, _, names in os.walk(folder):
            for name in names:
                os.lstat(f"{place}/{name}")

    times = {
        "the first rows, the first time": milliseconds(lambda: next(growing_worklist()), 1),
        "the worklist, the first time": milliseconds(worklist, 1),
    }
    rows = worklist()
    return times | {
        "the worklist": milliseconds(worklist, 5),
        "  look at every file": milliseconds(look_at_files, 3),
        "group by patient": milliseconds(lambda: patients(rows), 3),
        "the audit": milliseconds(lambda: audit(rows).measures, 3),
        "the table": milliseconds(lambda: write_table(folder / "table.csv", rows), 1),
    }


def kills(folder, number):
    """Kills a reader who edits and delivers to a unit, and counts the edits that were lost."""
    study, chance = open_study(make_stills(folder / "study", 30)), random.Random(number)
    lost = edits = before = 0
    for kill in range(number):
        if kill % 10 == 0:
            place, before = folder / str(kill), 0
            place.mkdir()
            os.environ |= {"VILLUS_HOME": f"{place}/home", "VILLUS_UNIT": f"{place}/unit"}
        acknowledged = run(until_killed, study, kill_after=chance.uniform(0, 0.03))["edited"]
        kept = whole_edits(study)
        lost, edits, before = (
            lost + max(0, acknowledged - kept),
            edits + acknowledged - before,
            kept,
        )
    return f"{number:,} kills, {edits:,} edits acknowledged, {lost} lost"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"entries": 20_000, "studies": 5_000, "kills": 50}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help="0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.pop("VILLUS_UNIT", None)
        if options.entries:
            small = review_times(folder / "small", 400)
            large = review_times(folder / "large", options.entries)
            print(f"{'milliseconds':32}{'400 entries':>16}{f'{options.entries:,} entries':>16}")
            for what in small:
                print(f"{what:32}{small[what]:16.1f}{large[what]:16.1f}")
        if options.studies:
            print(f"{'milliseconds':32}{f'{options.studies:,} studies':>16}")
            for what, took in unit_times(folder / "listed", options.studies).items():
                print(f"{what:32}{took:16.1f}")
        if options.kills:
            print(kills(folder / "killed", options.kills))


if __name__ == "__main__":
    main()
