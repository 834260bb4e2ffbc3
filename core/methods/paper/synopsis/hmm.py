"""The two-state hidden Markov model of one class (Zhao 2014, section 3.2)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Mask

# Stand-ins for a chance of 0 and for infinite evidence, which keep every sum finite.
_NEVER = 1e-300
_CERTAIN = 1e4


@dataclass(frozen=True, eq=False)
class Hmm:
    """State 0 is negative and state 1 positive."""

    transitions: Array
    """A, as (2, 2)."""
    emissions: Array
    """B, as (2, symbols)."""

    def __post_init__(self) -> None:
        if self.transitions.shape != (2, 2) or len(self.emissions) != 2:
            raise ValueError("the model must have two states")

    @property
    def start(self) -> Array:
        """π: a study may begin anywhere, so each state is as likely as it is in the long run."""
        entering = np.array([self.transitions[1, 0], self.transitions[0, 1]])
        return entering / entering.sum()

    def evidence(self, symbols: Array) -> Array:
        """For each symbol, the log of how much likelier it is in the positive state."""
        return np.log(self.emissions[1] / self.emissions[0])[symbols]

    def decode(self, symbols: Array, further: Array | float = 0.0) -> Mask:
        """The likeliest states (equation 4). ``further`` is added to each frame's `evidence`."""
        return viterbi(self.evidence(symbols) + further, self.transitions, self.start)

    def classify(self, symbols: Array) -> bool:
        """Whether a short sequence is positive as a whole: whether most of its states are.

        Someone chose the sequence, so it starts at even odds, and not at those of a whole study.
        """
        states = viterbi(self.evidence(symbols), self.transitions, np.full(2, 0.5))
        return bool(states.any() and 2 * states.sum() >= len(states))


def encode(answers: Mask) -> Array:
    """Each row of yes-or-no answers as one symbol, the first in its highest bit (figure 8)."""
    return (answers @ (1 << np.arange(answers.shape[1])[::-1])).astype(np.uint8)


def answers_in(symbol: int, count: int) -> list[bool]:
    """The answers that ``encode`` made a symbol of."""
    return [bit == "1" for bit in f"{symbol:0{count}b}"]


def viterbi(evidence: Array, transitions: Array, start: Array) -> Mask:
    """The likeliest path of two states, given each frame's log likelihood ratio."""
    if not len(evidence):
        return np.zeros(0, bool)
    (stay_0, enter), (leave, stay_1) = np.log(np.maximum(transitions, _NEVER)).tolist()
    leave = leave if transitions[1, 0] else -np.inf  # so that no evidence turns such a path back
    start_0, start_1 = np.log(np.maximum(start, _NEVER)).tolist()
    # Against a path that stays negative, each positive frame has a gain and each change a cost.
    gains = np.clip(evidence, -_CERTAIN, _CERTAIN, dtype=np.float64)
    gains[0] += start_1 - start_0
    gains[1:] += stay_1 - stay_0
    # Where states tend to last, a path gains nothing by changing among frames that all lean the
    # same way. Each such run is therefore one step, and a whole study has few.
    begins = np.ones(len(gains), bool)
    if stay_1 > enter:
        leaning = gains > 0
        begins[2:] = leaning[2:] != leaning[1:-1]
    firsts = begins.nonzero()[0]
    states = _best_states(np.add.reduceat(gains, firsts).tolist(), stay_1 - enter, stay_0 - leave)
    return np.array(states)[begins.cumsum() - 1]


def _best_states(gains: list[float], entering: float, leaving: float) -> list[bool]:
    """Which steps to make positive, for the most gain after the costs of entering and leaving."""
    # How far the best path that is positive at a step leads the best one that is negative there.
    leads = [lead := gains[0]]
    for gain in gains[1:]:
        lead = gain + max(lead, -entering) - max(lead - leaving, 0.0)
        leads.append(lead)
    states = [positive := leads.pop() > 0]
    for lead in reversed(leads):
        positive = lead > (-entering if positive else leaving)
        states.append(positive)
    return states[::-1]
