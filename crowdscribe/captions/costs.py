"""What the `best` method's search pays for each choice, in nats, and how it reckons time.

`python -m benchmarks.caption_tuning` found these values.
"""

from typing import NamedTuple


class Costs(NamedTuple):
    # A word of the captions
    language: float = 0.7  # times the trigram's cost
    reward: float = 1.5  # taken off for each word
    unconfirmed: float = 0.2  # for each typist who has words waiting, and does not type this one
    # A typist's part in it
    leave_run: float = 4.0  # typing the last word but not this one
    leave_to_wait: float = 1.5  # the same, before a rest
    start_run: float = 0.7
    differ: float = 2.0  # typing another word in its place,
    differ_letters: float = 6.0  # by the share of letters that differ,
    differ_rarity: float = 0.2  # and by that word's unigram cost
    spurious: float = 5.0  # typing a word that was not said,
    spurious_rarity: float = 0.7  # and by its unigram cost
    trust: float = 1.0  # on both, times the typist's log odds of agreeing less everyone's
    # The recogniser's part
    unheard: float = 3.0
    misheard: float = 1.5
    misheard_letters: float = 4.0
    misheard_rarity: float = 0.3
    imagined: float = 3.0
    imagined_rarity: float = 0.7
    # Time: each multiplies a function of the squared error over its variance
    too_early: float = 0.5  # a word typed before it was said
    too_late: float = 0.6  # a word after a pause
    apart: float = 1.5  # two voices' times for one word
    # Variances, in seconds squared
    heard_variance: float = 0.02
    duration_variance: float = 0.03
    running_doubt: float = 4.0  # multiplies a lag's within a run, where errors are not independent
    # What using up one word is worth, when the search guesses whether a voice joins in
    progress: float = 6.0


TUNED = Costs()
