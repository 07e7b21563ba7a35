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
    no_room: float = 0.0  # on `unheard`, where its words leave no time for another
    sure_beside: float = 0.0  # and times the lesser probability of the two around it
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
# From `python -m benchmarks.captions.neural --tune`, then one value at a time, on the first talk.
LED = Costs(
    language=0.4,
    reward=0.3,
    unconfirmed=0.25,
    leave_run=1.4,
    leave_to_wait=0.2,
    start_run=0.77,
    differ=0.39,
    differ_letters=4.5,
    differ_rarity=0.22,
    slip=6.0,
    spurious=8.1,
    spurious_rarity=0.18,
    trust=0.28,
    unheard=3.0,
    misheard=3.0,
    misheard_letters=1.2,
    misheard_rarity=0.2,
    imagined=0.62,
    imagined_rarity=0.25,
    sure=4.0,
    unsure=3.5,
    rival=2.4,
    near_rival=1.7,
    firm=12.0,
    firm_gap=20.0,
    firm_from=2.1,
    no_room=6.0,
    sure_beside=2.0,
    too_early=1.8,
    too_late=0.36,
    apart=0.5,
    heard_variance=0.026,
    duration_variance=0.022,
    running_doubt=6.9,
    progress=3.7,
)
