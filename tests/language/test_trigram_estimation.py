from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.text.ngrams.interpolation import best_weight, interpolate
from crowdscribe.text.ngrams.kneser_ney import kneser_ney


def texts(words):
    return st.lists(st.lists(st.sampled_from(words), max_size=8), max_size=25)


def test_a_small_text_has_the_probabilities_worked_out_on_paper():
    model = kneser_ney([["a", "b"], ["a", "b"], ["b"]])
    # Discounts are 0.5 and 1. Different words before a, b and </s>: 1, 2 and 1.
    unigram = (2 - 1) / 4 + 2 / 4 * 1 / 3
    bigram = (1 - 0.5) / 1 + 0.5 * unigram
    trigram = (2 - 1) / 2 + 1 / 2 * bigram
    found = [exp(model.log_prob(history, "b")) for history in ([], ["a"], ["<s>", "a"])]
    assert found == pytest.approx([unigram, bigram, trigram])


def test_a_word_that_follows_only_one_other_is_unlikely_elsewhere():
    model = kneser_ney([["san", "diego"]] * 9 + [[w, "town"] for w in ("old", "new", "my")])
    assert model.log_prob([], "town") > model.log_prob([], "diego")


@given(text=texts("abcde"))
def test_every_distribution_sums_to_one(sums, text):
    assert sums(kneser_ney(text, ["unseen"])) == pytest.approx(1)


def test_distributions_sum_to_one_with_estimated_discounts(sums):
    generator = np.random.default_rng(0)
    model = kneser_ney([[str(n) for n in generator.zipf(1.5, 12)] for _ in range(400)])
    assert sums(model, [(a, b) for a in range(-1, 6) for b in range(6)]) == pytest.approx(1)


@given(ours=texts("abcd"), theirs=texts("cdef"), weight=st.sampled_from([0.01, 0.3, 0.8]))
def test_a_mixture_sums_to_one_and_is_exact_on_the_texts(sums, ours, theirs, weight):
    base, other = kneser_ney(ours), kneser_ney(theirs)
    mixed = interpolate(base, other, weight)
    old, new, found = (np.exp(m.text_log_probs(ours + theirs)) for m in (base, other, mixed))
    assert found == pytest.approx((1 - weight) * old + weight * new)
    assert sums(mixed) == pytest.approx(1)


def test_the_weight_that_made_the_words_is_recovered():
    ours, theirs = np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.1, 0.8])
    words = np.repeat([0, 1, 2], np.round(1000 * (0.7 * ours + 0.3 * theirs)).astype(int))
    assert best_weight(np.log(ours[words]), np.log(theirs[words])) == 0.3
