"""How well each worker transcribes, learned from agreement alone or with gold.

Expectation-maximisation after Dawid and Skene (1979), with one accuracy for each worker: slots are
voted on with the log-odds of the accuracies, which are then counted again against that vote.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Flags, Floats, Indices, sums
from crowdscribe.fusion.workers.gold import right_candidates

_ROUNDS = 4
USUAL_ERROR_RATE = 0.15
_PRIOR_ANSWERS = 1.5  # how many answers at the usual rate every worker starts with
_EMPTY_VOTE = 0.6  # leaving a word out is the commonest error, so it says less than typing one
_TEMPERATURE = 1.5  # workers' errors are far from independent


def error_rate(summed_rates: Floats, answers: Floats) -> Floats:
    """A worker's mean error rate, drawn toward the usual one while the answers are few."""
    return (summed_rates + _PRIOR_ANSWERS * USUAL_ERROR_RATE) / (answers + _PRIOR_ANSWERS)


def vote_weights(ballots: Ballots, answer_error_rates: Floats) -> Floats:
    log_odds = np.log(1 / np.clip(answer_error_rates, 0.01, 0.7) - 1) + 1
    weights: Floats = log_odds[ballots.vote_answer] * np.where(ballots.vote_word, 1, _EMPTY_VOTE)
    return weights


def beliefs(ballots: Ballots, answer_error_rates: Floats) -> Floats:
    """Each candidate's chance, going only by who voted for it."""
    tallies = ballots.tally(vote_weights(ballots, answer_error_rates)) / _TEMPERATURE
    return ballots.shares(np.exp(ballots.below_best(tallies)))


def answer_errors(ballots: Ballots, chances: Floats) -> Floats:
    """Each answer's expected error rate, at most 1."""
    wrong = ballots.per_answer((1 - chances)[ballots.vote_candidate])
    spoken = chances * (ballots.candidate_word > 0)
    words = sums(ballots.candidate_clip, spoken, len(ballots.clips))
    return np.minimum(1, wrong / np.maximum(words, 1)[ballots.answer_clip])


class Jury:
    """One block's part in learning: its answers' workers, and its gold."""

    def __init__(self, ballots: Ballots, workers: Indices, gold: Mapping[str, str]) -> None:
        self.ballots = ballots
        self.workers = workers
        has_gold = np.array([clip.name in gold for clip in ballots.clips])
        self._known: Flags = has_gold[ballots.candidate_clip]
        self._right = right_candidates(ballots, gold)
        # An answer that nothing can be compared with says nothing of its worker.
        self.counted: Flags = (has_gold | (ballots.answer_counts > 1))[ballots.answer_clip]

    def chances(self, worker_error_rates: Floats) -> Floats:
        believed = beliefs(self.ballots, worker_error_rates[self.workers])
        return np.where(self._known, self._right, believed)


def learn_error_rates(juries: Sequence[Jury], worker_count: int) -> Floats:
    rates = np.full(worker_count, USUAL_ERROR_RATE)
    answers = np.zeros(worker_count)
    for jury in juries:
        answers += sums(jury.workers, jury.counted, worker_count)
    for _ in range(_ROUNDS):
        summed = np.zeros(worker_count)
        for jury in juries:
            errors = answer_errors(jury.ballots, jury.chances(rates))
            summed += sums(jury.workers, errors * jury.counted, worker_count)
        rates = error_rate(summed, answers)
    return rates
