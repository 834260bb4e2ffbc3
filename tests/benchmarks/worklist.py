"""How long the window's thread takes to search, filter and sort a large worklist.

    python -m tests.benchmarks.worklist [--studies 5000]

Each is shown beside one repaint of the page. Reading the rows from disk is in ``records``.
"""

import argparse
import os
import tempfile
import time
import timeit
from datetime import date, timedelta
from itertools import cycle

from PySide6.QtWidgets import QApplication, QMainWindow

from app.jobs import stop_all
from app.widgets.theme import apply_theme
from app.workstation.actions import Actions
from app.workstation.analysis.queue import AnalysisQueue
from app.workstation.worklist.worklist_page import WorklistPage
from app.workstation.worklist.worklist_table import Column
from core.records import State, StudyCard, WorklistRow, patients
from core.review import Patient


def milliseconds(work, repeats=9):
    """The mean, in this thread's own time, which other programs do not lengthen."""
    return 1000 * timeit.timeit(work, timer=time.thread_time, number=repeats) / repeats


def rows_of(count):
    for number in range(count):
        patient = Patient(f"Patient {number * 7 // 10}", f"H{number * 7 // 10}")
        state = State.IN_REVIEW if number % 10 == 0 else State.SIGNED
        day = date.today() - timedelta(number // 3)
        card = StudyCard(
            f"{number:032x}", "", False, f"{number}.mp4", 9, False, False, patient, day, state
        )
        yield WorklistRow(card, state, time.time(), listed=time.time())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=5000)
    rows = list(rows_of(parser.parse_args().studies))
    with tempfile.TemporaryDirectory() as os.environ["VILLUS_HOME"]:
        apply_theme(QApplication([]))
        window = QMainWindow()
        page = WorklistPage(Actions(window), AnalysisQueue(window))
        stop_all()
        page.resize(1366, 700)
        page.rows = rows
        page.model.set_patients(patients(rows))
        words, columns = cycle(("p", "patient 1", "h17", "dec", "")), cycle(Column)
        times = {
            "repaint": milliseconds(page.grab),
            "a key typed in the search": milliseconds(lambda: page.search.setText(next(words)), 10),
            "sort by a column": milliseconds(lambda: page.model.sort(next(columns)), 14),
        }
    for what, taken in times.items():
        print(f"{what:28}{taken:8.1f} ms{taken / times['repaint']:8.1f} repaints")


if __name__ == "__main__":
    main()
