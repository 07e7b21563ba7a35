"""Statistics and estimates, on frames generated from a known model."""

from dataclasses import replace

import numpy as np
import pytest

from crowdscribe.engines.sphinx.acoustic.parameters import quantised_weights
from crowdscribe.engines.sphinx.adaptation import posterior
from crowdscribe.engines.sphinx.adaptation.estimation import Prior, estimate
from crowdscribe.engines.sphinx.adaptation.recipes import (
    GLOBAL_MLLR,
    MAP,
    PHONE_MLLR,
    STRUCTURED_MAP,
)
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics, _add_gaussians
from crowdscribe.errors import InputError


def generated(model, count, senones=None):
    """Frames drawn from the model, and their senones."""
    random = np.random.default_rng(0)
    senones = random.integers(len(model.weights), size=count) if senones is None else senones
    streams = np.arange(model.means.shape[1])
    draws = random.random((count, len(streams), 1))
    gaussians = (model.mixtures[senones].cumsum(axis=2)[..., :-1] < draws).sum(axis=2)
    chosen = model.codebook_of_senone[senones][:, None], streams, gaussians
    frames = random.normal(model.means[chosen], np.sqrt(np.abs(model.variances[chosen])))
    return frames.astype(np.float32), senones


def statistics_of(model, frames, senones, weight=1.0):
    counts = np.zeros(model.weights.shape, np.float32)
    moments = np.zeros(model.density_terms.shape)
    weights = np.full(len(frames), weight, np.float32)
    _add_gaussians(model, frames, senones, weights, counts, moments)
    return Statistics(1, 0, len(frames), 0.0, counts, moments.astype(np.float32))


def transformed(means, seed):
    random = np.random.default_rng(seed)
    _, streams, _, length = means.shape
    matrices = np.eye(length) + random.normal(0, 0.05, (streams, length, length))
    return (means @ matrices + random.normal(0, 1, (streams, 1, length))).astype(np.float32)


def distance(means, truth, proper=True):
    return np.sqrt((proper * (means - truth) ** 2).mean())


def test_global_mllr_recovers_a_known_transform(english):
    base = english.acoustic
    truth = replace(base, means=transformed(base.means, seed=1))
    frames, senones = generated(truth, 40_000)
    current = english
    for _ in range(4):
        statistics = statistics_of(current.acoustic, frames, senones)
        current = estimate(english, statistics, GLOBAL_MLLR)
    # What sampling alone leaves in a regression with 14 coefficients.
    noise = np.sqrt(base.variances.mean() * 14 / len(frames))
    assert distance(base.means, truth.means, base.is_proper) > 6 * noise
    assert distance(current.acoustic.means, truth.means, base.is_proper) < 1.5 * noise


def test_per_phone_mllr_follows_one_phone_that_global_mllr_cannot(english):
    base, phone = english.acoustic, english.acoustic.phones.index["AE"]
    means = base.means.copy()
    means[phone] += 4
    truth = replace(base, means=means)
    own = np.resize(np.flatnonzero(base.codebook_of_senone == phone), 4000)
    senones = np.concatenate([own, np.arange(8000) % len(base.weights)])
    statistics = statistics_of(truth, *generated(truth, len(senones), senones=senones))
    by_phone, whole = (
        estimate(english, statistics, step).acoustic.means for step in (PHONE_MLLR, GLOBAL_MLLR)
    )
    assert (by_phone[phone] - base.means[phone]).mean() == pytest.approx(4, abs=0.4)
    assert distance(by_phone[phone], means[phone]) < distance(whole[phone], means[phone]) / 2


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("step", [MAP, STRUCTURED_MAP])
def test_with_much_speech_map_finds_the_model_that_made_it(toy_model, tied, step):
    base, truth = toy_model(tied, seed=0), toy_model(tied, seed=1).acoustic
    statistics = statistics_of(truth, *generated(truth, 200_000))
    found = estimate(base, statistics, step).acoustic
    assert distance(found.means, truth.means) < 0.06
    assert distance(found.variances, truth.variances) < 0.2
    assert np.abs(found.mixtures - truth.mixtures).max() < 0.05


def test_a_senone_that_was_never_heard_learns_from_its_phone(toy_model):
    base = toy_model().acoustic
    skewed = replace(base, weights=quantised_weights(base.mixtures * np.float32([9, 1, 1, 1])))
    heard, unheard = 0, 9  # the first states of the phone A, alone and in a context
    frames = generated(skewed, 3000, senones=np.full(3000, heard))
    weights = posterior.shared_weights(base, statistics_of(base, *frames), prior_frames=5)
    assert weights[unheard] == pytest.approx(skewed.mixtures[unheard], abs=0.07)
    assert weights[3] == pytest.approx(base.mixtures[3], abs=1e-4)  # of the phone B


@pytest.mark.parametrize(("others", "volume"), [(0.5, 1), (1, 4 ** (1 / 13))])
def test_a_noisy_dimension_widens_and_the_volume_never_shrinks(toy_model, others, volume):
    base = toy_model().acoustic
    noisy = replace(base, variances=base.variances * np.float32([4] + [1] * 12) * others)
    statistics = statistics_of(noisy, *generated(noisy, 30_000))
    ratios = posterior.rebalanced_variances(base, statistics, base.means) / base.variances
    assert ratios[..., 0].mean() / ratios[..., 1:].mean() == pytest.approx(4, rel=0.05)
    assert np.exp(np.log(ratios).mean()) == pytest.approx(volume, rel=0.02)


def test_a_prior_may_keep_half_of_the_means_movement(toy_model):
    base, truth = toy_model(seed=0), toy_model(seed=1).acoustic
    statistics = statistics_of(truth, *generated(truth, 100_000))
    found = estimate(base, statistics, STRUCTURED_MAP, Prior(share=0.5)).acoustic
    assert distance(found.means, (base.acoustic.means + truth.means) / 2) < 0.05


@pytest.mark.parametrize("step", [GLOBAL_MLLR, PHONE_MLLR, MAP, STRUCTURED_MAP])
def test_speech_of_no_confidence_is_nothing_to_adapt_on(toy_model, step):
    base = toy_model()
    statistics = statistics_of(base.acoustic, *generated(base.acoustic, 50), weight=0)
    with pytest.raises(InputError, match="nothing to adapt on"):
        estimate(base, statistics, step)
