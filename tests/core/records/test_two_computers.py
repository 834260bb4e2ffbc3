"""Two readers on two computers do anything, in any order, and pass files back and forth."""

import os
from dataclasses import replace
from itertools import count
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from core.records import PDF, back_up, import_review, open_record
from core.review import (
    Reader,
    Refused,
    Role,
    Verdict,
    conflicts,
    decide,
    judge,
    remove_findings,
)
from core.review.deriving import review_of
from core.review.journal import Journal
from tests.methods import event
from tests.reviews import CONFIRMED, PHYSICIAN, capturing, worm

# What the machine suggests as the slider moves, and after it has analysed again.
SUGGESTED = (
    [event(2, 12), worm(range(20, 24), 0), worm(range(20, 24), 40)],
    [event(2, 5), event(8, 12), worm(range(20, 22), 0)],
    [event(0, 16), worm(range(19, 26), 1), worm(range(20, 24), 40)],
    [event(9, 11)],
)
WHO, WHICH = st.integers(0, 1), st.integers(0, 5)


class Computer:
    def __init__(self, study, home, reader):
        self.study, self.home, self.reader = study, home, reader
        self.events, self.done = SUGGESTED[0], []
        self.record = self.opened()

    def opened(self):
        with patch.dict(os.environ, VILLUS_HOME=str(self.home)):
            return open_record(self.study, self.reader)

    def saved(self):
        back_up(self.record, path := self.home.with_suffix(".villus"))
        return path

    @property
    def review(self):
        return self.record.review

    @property
    def found(self):
        return {each.id for each in self.review.findings}


class TwoComputers(RuleBasedStateMachine):
    def __init__(self, study, folder):
        super().__init__()
        self.study, self.folder, self.computers = study, folder, []
        self.removed = set()
        """The findings that a person has removed or merged, by an edit or by undoing."""
        self.signed = {}

    @initialize(role=st.sampled_from([Role.PRE_READER, Role.PHYSICIAN]))
    def begin(self, role):
        readers = Reader("Ann", role), PHYSICIAN
        self.computers = [Computer(self.study, self.folder / r.name, r) for r in readers]

    def act(self, who, edit, may_remove=()):
        computer = self.computers[who]
        before, review = computer.found, computer.review
        try:
            computer.done.append(computer.record.edit(edit))
        except Refused:
            assert computer.review is review
        assert before - computer.found <= set(may_remove)
        self.removed |= before - computer.found

    @rule(
        who=WHO,
        which=WHICH,
        verdict=st.sampled_from([CONFIRMED, *Verdict, None]),
        relabel=st.sampled_from([None, "Polyp"]),
    )
    def decide_an_event(self, who, which, verdict, relabel):
        items = judge(self.computers[who].review, self.computers[who].events)
        item = items[which % len(items)]
        # Only a finding whose own picture the reader has just turned down can go.
        shown = [f.id for f in item.findings if f.picture in item.event.frames]
        refusing = verdict in (Verdict.REJECTED, None)
        self.act(who, lambda r: decide(r, [item], verdict, relabel=relabel), shown * refusing)

    @rule(who=WHO, index=st.integers(0, 29))
    def capture(self, who, index):
        self.act(who, capturing(index))

    @rule(who=WHO, which=WHICH, removing=st.booleans())
    def relabel_or_remove_a_finding(self, who, which, removing):
        if findings := self.computers[who].review.findings:
            one = findings[which % len(findings)]
            if removing:
                self.act(who, lambda review: remove_findings(review, [one]), [one.id])
            else:
                self.act(who, lambda review: review.with_finding(one.retyped("Scar")))

    @rule(who=WHO, which=WHICH)
    def slide_or_analyse_again(self, who, which):
        self.computers[who].events = SUGGESTED[which % len(SUGGESTED)]
        self.act(who, lambda review: replace(review, sensitivity=which / 5))

    @rule(who=WHO)
    def undo(self, who):
        computer = self.computers[who]
        if computer.done:
            before, action = computer.found, computer.done.pop()
            try:
                computer.record.undo(action)
            except Refused:
                return
            gone = before - computer.found
            assert {f"findings/{id}" for id in gone} <= {each.subject for each in action.entries}
            self.removed |= gone

    @rule(who=WHO)
    def import_the_others_file(self, who):
        own, other = self.computers[who], self.computers[1 - who]
        either, file = own.found | other.found, other.saved()
        import_review(own.record, file)
        assert either - own.found <= self.removed
        assert import_review(own.record, file) == 0

    @rule(who=WHO, side=WHO)
    def settle_a_conflict(self, who, side):
        for conflict in conflicts(self.computers[who].review)[:1]:
            self.act(who, conflict.sides[side].choose, self.computers[who].found)

    @rule(who=WHO)
    def sign_or_amend(self, who):
        record = self.computers[who].record
        if record.review.signature:
            self.act(who, lambda review: review.amended("Seen again"))
        elif record.reader.role is Role.PHYSICIAN and not conflicts(record.review):
            pdf = os.urandom(8)
            signature = record.sign(record.review.signed(record.reader.name), {PDF: pdf})
            assert record.review.signature == signature
            self.signed[signature.id] = self.contents(record.review), pdf

    @staticmethod
    def contents(review):
        return review.findings, review.decisions, review.details

    @invariant()
    def a_signed_version_never_changes(self):
        for record in (each.record for each in self.computers):
            for signature in record.review.signatures:
                contents, pdf = self.signed[signature.id]
                assert self.contents(record.signed_review(signature)) == contents
                assert record.signed_file(signature, PDF) == pdf
            if signature := record.review.signature:
                assert self.contents(record.review) == self.signed[signature.id][0]

    def teardown(self):
        """In whatever order the entries came, and from the disk too, all see the same."""
        for who in range(len(self.computers)):
            self.import_the_others_file(who)
        for computer in self.computers:
            computer.record.close()
            with computer.opened() as again:
                assert again.review == computer.review and not again.damage
            other = self.computers[computer is self.computers[0]]
            backwards = reversed(list(other.review.journal.entries.values()))
            assert review_of(Journal().adding(backwards), computer.reader) == computer.review


def test_no_finding_goes_unbidden_imports_agree_and_signed_versions_stay(study, tmp_path):
    folders = (tmp_path / str(number) for number in count())
    run_state_machine_as_test(
        lambda: TwoComputers(study, next(folders)),
        settings=settings(
            max_examples=int(os.environ.get("VILLUS_EXAMPLES", "20")), stateful_step_count=40
        ),
    )
