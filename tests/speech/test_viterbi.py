"""The compiled search against every path spelled out."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.engines.sphinx.acoustic.phones import BEGIN, END, INTERNAL, SINGLE
from crowdscribe.engines.sphinx.acoustic.senones import SenoneScores
from crowdscribe.engines.sphinx.alignment.transcript_graph import build_graph
from crowdscribe.engines.sphinx.alignment.viterbi import PAUSE_LOG_PROBABILITY, best_path

SIL = 2
SPELLINGS = st.lists(
    st.lists(st.integers(0, 1), min_size=1, max_size=3).map(tuple), min_size=1, max_size=2
)


def unit_sequences(phones, transcript):
    """Each choice of pronunciations and pauses, as its units and its cost."""
    for spellings in itertools.product(*transcript):
        for pauses in itertools.product([0, 1], repeat=len(transcript) + 1):
            said = [(INTERNAL, SIL)] * pauses[0]
            for spelling, pause in zip(spellings, pauses[1:], strict=True):
                places = [BEGIN, *[INTERNAL] * (len(spelling) - 2), END]
                said += zip(places if len(spelling) > 1 else [SINGLE], spelling, strict=True)
                said += [(INTERNAL, SIL)] * pause
            around = [SIL, *(phone for _, phone in said), SIL]
            units = [
                phones.unit_in_context[place, phone, around[n], around[n + 2]]
                for n, (place, phone) in enumerate(said)
            ]
            if units:
                yield units, PAUSE_LOG_PROBABILITY * sum(pauses[1:-1])


def chain_score(model, units, table):
    size = 3 * len(units)
    steps = np.zeros((size, size + 1))
    for n, unit in enumerate(units):
        matrix = model.transition_probabilities[model.phones.transition_matrix[unit]]
        steps[3 * n : 3 * n + 3, 3 * n : 3 * n + 4] = matrix
    with np.errstate(divide="ignore"):
        steps, scores = np.log(steps), np.log(np.eye(size + 1)[0])
    for frame in table[model.phones.senones[units].ravel()].T:
        scores = ((scores[:-1] + frame)[:, None] + steps).max(axis=0)
    return scores[-1]


@given(st.lists(SPELLINGS, max_size=3), st.integers(1, 40), st.integers(0, 99), st.booleans())
def test_the_search_finds_the_best_of_all_paths(toy_model, transcript, frames, seed, skips):
    model = toy_model(seed=seed, skips=skips).acoustic
    table = np.random.default_rng(seed).normal(0, 4, (15, frames)).astype(np.float32)
    expected = max(
        chain_score(model, units, table) + cost
        for units, cost in unit_sequences(model.phones, transcript)
    )
    path = best_path(model, build_graph(model.phones, transcript), table)
    assert (-np.inf if path is None else path.scores.sum()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("tied", [True, False])
def test_senone_scores_are_the_mixtures_log_densities(toy_model, tied):
    model = toy_model(tied).acoustic
    features = np.random.default_rng(1).normal(0, 3, (20, *model.means.shape[1::2]))
    scores = SenoneScores(model, features.astype(np.float32))
    scores.compute(np.array([3, 9]))
    scores.compute(np.arange(15))
    means, variances = (x[model.codebook_of_senone] for x in (model.means, model.variances))
    for frame, x in enumerate(features):
        densities = np.exp(-((x[:, None] - means) ** 2) / variances / 2) / np.sqrt(
            2 * np.pi * variances
        )
        expected = np.log((model.mixtures * densities.prod(axis=3)).sum(axis=2)).sum(axis=1)
        assert scores.table[:, frame] == pytest.approx(expected, abs=1e-3)
