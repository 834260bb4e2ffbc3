"""Checks that the demo has one event for each worm and for its blood, and no other.

    python -m tests.installer.check_demo

Drawing and analysing it takes minutes, so this is no part of the tests. ``.ci/run`` runs it after
``villus demo``, whose study and analysis it finds with the records.
"""

from core.analysis import analyse, summarise
from core.home import home, private_folder
from core.labels import Label
from core.methods import load_method
from core.study import open_study
from core.synthetic.demo import demo_study
from core.synthetic.journey import BLOOD, WORMS

method = load_method()
*_, last = analyse(open_study(demo_study(private_folder(home() / "demo"))), method)
found = [(event.label, event.best) for event in summarise(last.analysis, method).events]
print(*(f"{label} at frame {best + 1}" for label, best in found), sep="\n")
drawn = [(Label.HOOKWORM, run) for run in WORMS] + [(Label.BLEEDING, run) for run in BLOOD]
drawn.sort(key=lambda one: one[1].start)
for (label, best), (drawn_label, run) in zip(found, drawn, strict=True):
    assert (label, best in run) == (drawn_label, True)
