"""What the `best` method's search pays for each choice, in nats, and how it reckons time.

`python -m benchmarks.caption_tuning` found these values.
"""

from typing import NamedTuple


class Costs(NamedTuple):
    # A word of the captions
    language: float  # times the trigram's cost
    reward: float  # taken off for each word
    unconfirmed: float  # for each typist who has words waiting, and does not type this one
    # A typist's part in it
    leave_run: float  # typing the last word but not this one
    leave_to_wait: float  # the same, before a rest
    start_run: float
    differ: float  # typing another word in its place,
    differ_letters: float  # by the share of letters that differ,
    differ_rarity: float  # and by that word's unigram cost
    slip: float  # or instead, if it is one key from a much commoner word
    spurious: float  # typing a word that was not said,
    spurious_rarity: float  # and by its unigram cost
    trust: float  # on these, times the typist's log odds of agreeing less everyone's
    # The recogniser's part
    unheard: float
    misheard: float
    misheard_letters: float
    misheard_rarity: float
    imagined: float
    imagined_rarity: float
    sure: float  # on both, times its probability for its own word
    unsure: float  # when it is right after all, times the probability of its being wrong
    rival: float  # taken off `misheard`, times its support for the caption's word
    near_rival: float  # and off `unheard`
    # Time: each multiplies a function of the squared error over its variance
    too_early: float  # a word typed before it was said
    too_late: float  # a word after a pause
    apart: float  # two voices' times for one word
    # Variances, in seconds squared
    heard_variance: float
    duration_variance: float
    running_doubt: float  # multiplies a lag's within a run, where errors are not independent
    # What using up one word is worth, when the search guesses whether a voice joins in
    progress: float


WITHOUT_SOUND = Costs(
    language=0.47,
    reward=0.3,
    unconfirmed=0.36,
    leave_run=2.9,
    leave_to_wait=0.33,
    start_run=0.69,
    differ=0.27,
    differ_letters=6.6,
    differ_rarity=0.24,
    slip=3.8,
    spurious=10.0,
    spurious_rarity=0.15,
    trust=0.44,
    unheard=1.3,
    misheard=1.1,
    misheard_letters=0.91,
    misheard_rarity=0.21,
    imagined=1.9,
    imagined_rarity=0.79,
    sure=3.0,
    unsure=1.0,
    rival=2.5,
    near_rival=1.0,
    too_early=1.5,
    too_late=0.34,
    apart=0.7,
    heard_variance=0.028,
    duration_variance=0.016,
    running_doubt=6.3,
    progress=3.7,
)
WITH_SOUND = Costs(
    language=0.47,
    reward=0.3,
    unconfirmed=0.36,
    leave_run=2.9,
    leave_to_wait=0.33,
    start_run=0.69,
    differ=0.27,
    differ_letters=6.6,
    differ_rarity=0.24,
    slip=3.8,
    spurious=10.0,
    spurious_rarity=0.15,
    trust=0.44,
    unheard=2.0,
    misheard=1.5,
    misheard_letters=0.91,
    misheard_rarity=0.21,
    imagined=1.0,
    imagined_rarity=0.79,
    sure=2.0,
    unsure=1.5,
    rival=2.5,
    near_rival=1.0,
    too_early=1.5,
    too_late=0.34,
    apart=0.7,
    heard_variance=0.028,
    duration_variance=0.016,
    running_doubt=6.3,
    progress=3.7,
)
