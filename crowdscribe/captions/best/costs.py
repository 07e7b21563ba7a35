"""What the `best` method's search pays for each choice, in nats, and how it reckons time.

`python -m benchmarks.captions.tuning` found most of these values. `slip` and the recogniser's part
were chosen by changing one value at a time, on the same two talks.
"""

from typing import NamedTuple


class Costs(NamedTuple):
    # A word of the captions
    language: float = 0.47  # times the trigram's cost
    reward: float = 0.3  # taken off for each word
    unconfirmed: float = 0.36  # for each typist who has words waiting, and does not type this one
    # A typist's part in it
    leave_run: float = 2.9  # typing the last word but not this one
    leave_to_wait: float = 0.33  # the same, before a rest
    start_run: float = 0.69
    differ: float = 0.27  # typing another word in its place,
    differ_letters: float = 6.6  # by the share of letters that differ,
    differ_rarity: float = 0.24  # and by that word's unigram cost
    slip: float = 3.8  # or instead, if it is one key from a much commoner word
    spurious: float = 10.0  # typing a word that was not said,
    spurious_rarity: float = 0.15  # and by its unigram cost
    trust: float = 0.44  # on these, times the typist's log odds of agreeing less everyone's
    # The recogniser's part
    unheard: float = 3.2
    misheard: float = 2.4
    misheard_letters: float = 0.91
    misheard_rarity: float = 0.13
    imagined: float = 1.0
    imagined_rarity: float = 0.49
    sure: float = 3.2  # on both, times its probability for its own word
    unsure: float = 1.5  # when it is right after all, times the probability of its being wrong
    rival: float = 2.5  # taken off `misheard`, times its support for the caption's word
    near_rival: float = 1.0  # and off `unheard`
    # A recogniser that leads, and is firm in a word by the log odds of its being right
    firm: float = 0.0  # on `misheard` and `imagined`
    firm_gap: float = 0.0  # on `unheard`, by its recent words
    firm_from: float = 1.5  # the log odds at which that begins
    # Time: each multiplies a function of the squared error over its variance
    too_early: float = 1.5  # a word typed before it was said
    too_late: float = 0.34  # a word after a pause
    apart: float = 0.7  # two voices' times for one word
    # Variances, in seconds squared
    heard_variance: float = 0.045
    duration_variance: float = 0.016
    running_doubt: float = 6.3  # multiplies a lag's within a run, where errors are not independent
    # What using up one word is worth, when the search guesses whether a voice joins in
    progress: float = 3.7


TUNED = Costs()
LED = Costs(firm=8.0, firm_gap=8.0)
