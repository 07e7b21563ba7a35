import doctest
import random
from dataclasses import replace
from functools import cache
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from crowdscribe.errors import InputError
from crowdscribe.fusion.astar import alignment as astar
from crowdscribe.fusion.astar.alignment import (
    PARTIAL_CAPTIONS,
    WHOLE_TRANSCRIPTS,
    AstarSettings,
    align,
)

sequences = st.lists(
    st.lists(st.sampled_from(["a", "an", "and", "hand", "of", "off"]), max_size=4),
    min_size=1,
    max_size=4,
)
presets = st.sampled_from([PARTIAL_CAPTIONS, WHOLE_TRANSCRIPTS, AstarSettings(gap_open=0.6)])


def column_cost(words, previous, settings):
    cost = 0
    for i, j in combinations(range(len(words)), 2):
        present = (bool(words[i]), bool(words[j]))
        if all(present):
            cost += Levenshtein.normalized_distance(words[i], words[j])
        elif any(present):
            extended = (previous[i], previous[j]) == present
            cost += settings.gap_extend if extended else settings.gap_open
    return cost


def least_cost(typed, settings):
    """Tries every column at every point."""

    @cache
    def rest(left, previous):
        costs = []
        for moves in product(*([False, True] if words else [False] for words in left)):
            if any(moves):
                column = [w[0] if move else None for w, move in zip(left, moves, strict=True)]
                after = tuple(w[move:] for w, move in zip(left, moves, strict=True))
                costs.append(column_cost(column, previous, settings) + rest(after, moves))
        return min(costs, default=0)

    return rest(tuple(map(tuple, typed)), (False,) * len(typed))


def assert_is_an_alignment(alignment, typed, settings):
    for i, words in enumerate(typed):
        assert [c[i] for c in alignment.columns if c[i] is not None] == list(range(len(words)))
    cost, previous = 0, [False] * len(typed)
    for column in alignment.columns:
        words = [None if i is None else w[i] for w, i in zip(typed, column, strict=True)]
        assert any(words)
        cost, previous = cost + column_cost(words, previous, settings), list(map(bool, words))
    assert alignment.cost == pytest.approx(cost, abs=2e-3)


@given(typed=sequences, preset=presets)
def test_a_weight_of_one_equals_brute_force(typed, preset):
    alignment = align(typed, replace(preset, heuristic_weight=1))
    assert_is_an_alignment(alignment, typed, preset)
    assert alignment.bounded
    assert alignment.cost == pytest.approx(least_cost(typed, preset), abs=2e-3)


@given(typed=sequences, preset=presets, weight=st.sampled_from([1.1, 1.5, 2.5, 8]))
def test_the_cost_is_within_the_weight_times_the_least(typed, preset, weight):
    alignment = align(typed, replace(preset, heuristic_weight=weight))
    assert_is_an_alignment(alignment, typed, preset)
    assert alignment.cost <= weight * least_cost(typed, preset) + 2e-3


@given(typed=sequences, preset=presets)
def test_with_no_budget_the_fallback_still_aligns(typed, preset):
    alignment = align([*typed, ["of"]], replace(preset, node_budget=0))
    assert_is_an_alignment(alignment, [*typed, ["of"]], preset)
    assert not alignment.bounded


@pytest.mark.parametrize("node_budget", [0, 5_000])
def test_the_beam_keeps_words_typed_far_apart_separate_and_in_order(node_budget):
    typed, times = [["yes", "no"], ["yes"]], [[0, 1], [30]]
    settings = AstarSettings(node_budget=node_budget)
    assert align(typed, settings, times).columns == [(0, None), (1, None), (None, 0)]
    assert align(typed, replace(settings, beam_seconds=40), times).columns == [(0, 0), (1, None)]


@given(typed=sequences, seed=st.integers(0, 999), node_budget=st.sampled_from([0, 5_000]))
def test_times_in_any_order_never_leave_the_search_stuck(typed, seed, node_budget):
    generator = random.Random(seed)
    times = [[generator.uniform(0, 60) for _ in words] for words in typed]
    settings = AstarSettings(node_budget=node_budget)
    alignment = align(typed, settings, times)
    assert_is_an_alignment(alignment, typed, settings)
    for column in alignment.columns:
        moments = [t[i] for t, i in zip(times, column, strict=True) if i is not None]
        assert max(moments) - min(moments) <= settings.beam_seconds


@pytest.mark.parametrize(
    "setting", [{"heuristic_weight": 0.5}, {"gap_extend": 1}, {"beam_seconds": float("nan")}]
)
def test_a_setting_out_of_range_is_refused(setting):
    with pytest.raises(InputError):
        AstarSettings(**setting)


def test_the_modules_example_runs():
    assert doctest.testmod(astar) == (0, 1)
