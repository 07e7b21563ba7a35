import itertools
import random
from functools import cache

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from crowdscribe.captions.astar.trigram_search import TrigramWeights, fuse_with_trigram
from crowdscribe.captions.methods import as_a_whole, as_fixed_live, live_captioner
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.word_costs import word_cost, word_costs
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.english import english_trigrams
from crowdscribe.fusion.astar.alignment import AstarSettings

FIGURE_3 = """so now what i want to do is introduce some of the
what i wanna do is introduce some of the aspects of the class
so now what i want to do is is introduce some of the aspects of the class
so now what i want to do is introduce
so now what i want to do is introduce some of the operational of the class
so i want to introduce some of the operational aspects of the clas"""
ITS_CAPTION = "so now what i want to do is introduce some of the operational aspects of the class"


def typed(lines, start=0):
    return [
        TypedWord(str(number), start + place / 2, word)
        for number, line in enumerate(lines.splitlines())
        for place, word in enumerate(line.split())
    ]


def text(words):
    return " ".join(word.word for word in words)


@pytest.mark.parametrize("method", [Method.ASTAR, Method.ASTAR_LM])
def test_the_papers_figure_3_comes_out(method):
    words = as_fixed_live(CaptionSettings(method), english_trigrams(), typed(FIGURE_3))
    assert text(words) == ITS_CAPTION


def test_a_chunk_is_shown_as_it_fills_and_fixed_when_it_ends():
    captioner = live_captioner(CaptionSettings(Method.ASTAR, chunk=10), None)
    for word in typed("good morning\ngood morning everyone"):
        captioner.add(word)
    assert tuple(map(text, captioner.update(9.9))) == ("", "good morning")
    assert tuple(map(text, captioner.update(10))) == ("good morning", "")


def test_as_a_whole_there_is_no_chunk_edge_to_lose_a_word_at():
    words = [TypedWord("a", 14.9, "edge"), TypedWord("b", 15.1, "edge")]
    settings = CaptionSettings(Method.ASTAR)
    assert text(as_fixed_live(settings, None, words)) == ""
    assert text(as_a_whole(settings, None, words)) == "edge"


@pytest.mark.parametrize("method", [Method.ASTAR, Method.ASTAR_LM])
def test_the_beam_keeps_apart_words_typed_far_apart(method):
    words = [TypedWord("a", 1, "echo"), TypedWord("b", 9, "echo")]
    for beam, caption in ((20, "echo"), (5, "")):
        settings = CaptionSettings(method, min_votes=2, beam_seconds=beam)
        assert text(as_fixed_live(settings, None, words)) == caption


def test_the_trigram_orders_words_that_no_alignment_can():
    words = typed("united\nunited\nstates\nstates\nthe\nthe")
    captions = as_fixed_live(CaptionSettings(Method.ASTAR_LM), english_trigrams(), words)
    assert text(captions) == "the united states"


def test_compiled_costs_are_the_trigram_models():
    model, generator = english_trigrams(), random.Random(0)
    words = [*ITS_CAPTION.split(), "zebra", "notaword"]
    triples = [words[at : at + 3] for at in range(len(words) - 3)]
    triples += [[*generator.sample(words, 2), generator.choice(words[:-1])] for _ in range(300)]
    ids = np.array([model.ids(triple) for triple in triples])
    costs = [word_cost(word_costs(model), *row) for row in ids.tolist()]
    assert costs == pytest.approx(-model.log_probs(*ids.T), abs=1e-4)


def test_with_w_of_1_no_caption_has_a_lower_objective():
    model, generator = english_trigrams(), random.Random(1)
    weights, settings = TrigramWeights(0.01, 0, 0.5), AstarSettings(1, 0.125, 0.125, min_votes=1)
    vocabulary = ["we", "are", "going", "home"]

    @cache
    def alignment(caption, own):
        if not (caption and own):
            return settings.gap_open * len(caption) + weights.spurious * len(own)
        return min(
            Levenshtein.normalized_distance(caption[0], own[0]) + alignment(caption[1:], own[1:]),
            settings.gap_open + alignment(caption[1:], own),
            weights.spurious + alignment(caption, own[1:]),
        )

    @cache
    def surprise(caption):
        return -sum(model.log_prob(caption[:at], word) for at, word in enumerate(caption))

    def objective(caption, rows):
        return sum(alignment(caption, own) for own in rows) + weights.language * surprise(caption)

    every = [c for size in range(6) for c in itertools.product(vocabulary, repeat=size)]
    for _ in range(15):
        rows = [tuple(generator.sample(vocabulary, size)) for size in (2, 2, 1)]
        columns = fuse_with_trigram(
            rows, [[0] * len(own) for own in rows], settings, model, weights
        )
        found = tuple(column.winner for column in columns if column.winner)
        least = min(objective(caption, rows) for caption in every)
        assert objective(found, rows) == pytest.approx(least, abs=1e-3)
