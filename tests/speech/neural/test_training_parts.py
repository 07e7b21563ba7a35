"""The loss, the gradients and the held-out clips of fine-tuning, against independent answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.engines.held_out import choose_dev, is_better

DURATIONS = [0, 1, 2, 3, 4]


def ours(logits, tokens, bands):
    import torch

    from crowdscribe.engines.neural.training.lattice import token_log_probs

    cells = torch.cat([logits[band.start : band.stop, row] for row, band in enumerate(bands)])
    wanted = [token for token, band in zip([*tokens, 0], bands, strict=True) for _ in band]
    chances = cells[:, :6].softmax(1)
    of_token = chances[range(len(cells)), wanted]
    return token_log_probs(bands, of_token, chances[:, 0], cells[:, 6:].softmax(1), DURATIONS)


@pytest.mark.parametrize(("frames", "count"), [(1, 1), (4, 6), (17, 5)])
def test_the_whole_lattice_gives_transformers_own_loss_and_gradient(frames, count):
    import torch
    from transformers.loss.loss_tdt import tdt_loss

    torch.manual_seed(frames)
    logits = torch.randn(frames, count + 1, 11, requires_grad=True)
    tokens = torch.randint(1, 6, (count,))
    sizes = torch.tensor([frames]), torch.tensor([count])
    parts = logits[None, ..., :6], logits[None, ..., 6:]
    stock = tdt_loss(*parts, tokens[None], *sizes, 0, DURATIONS, reduction="sum")
    loss = -ours(logits, tokens.tolist(), [range(frames)] * (count + 1)).sum()
    assert loss.item() == pytest.approx(stock.item(), rel=1e-4)
    expected, found = (torch.autograd.grad(one, logits)[0] for one in (stock, loss))
    known = expected.isfinite()  # The stock loss has none for cells that no path reaches.
    assert torch.allclose(found[known], expected[known], atol=1e-4) and found.isfinite().all()


def test_bands_around_the_likely_path_lose_almost_nothing():
    import torch

    from crowdscribe.engines.neural.training.lattice import bands_around

    tokens, frames, logits = [1, 2, 3, 4], [5, 6, 20, 31], torch.zeros(40, 5, 11)
    logits[..., [0, 7]] = 9
    for row, (token, frame) in enumerate(zip(tokens, frames, strict=True)):
        logits[frame, row, token] = 18
    bands = bands_around([5, None, 20, 31], 40)
    assert sum(map(len, bands)) < 0.5 * 40 * 5
    whole = ours(logits, tokens, [range(40)] * 5).sum()
    assert whole - 0.01 < ours(logits, tokens, bands).sum() <= whole + 1e-6


def test_a_gradient_passes_through_eight_bits_as_through_thirty_two(parakeet_folder):
    import torch

    from crowdscribe.engines.neural.training.frozen import LearningWeights

    torch.manual_seed(0)
    weight, rows = torch.randn(768, 1024), torch.randn(9, 1024, requires_grad=True)
    towards = torch.randn(9, 768)
    for name, tolerance in [("inner", 0.03), ("head", 1e-5)]:
        weights = LearningWeights(parakeet_folder, "inner".__eq__, "head")
        (found,) = torch.autograd.grad(weights.linear(name, weight, None)(rows), rows, towards)
        assert (found - towards @ weight).norm() < tolerance * found.norm()


@given(
    st.lists(st.tuples(st.floats(1, 30), st.sampled_from(["", "a", "b", "c", "d"])), max_size=60)
)
def test_held_out_clips_are_few_and_leave_most_to_train_on(clips):
    seconds = {str(at): length for at, (length, _) in enumerate(clips)}
    dev = choose_dev(seconds, {str(at): speaker for at, (_, speaker) in enumerate(clips)})
    assert sum(map(seconds.get, dev)) <= 0.4 * sum(seconds.values()) + 1e-6
    assert dev or len(clips) < 4 or sum(seconds.values()) < 3 * 30


def test_whole_speakers_are_held_out_where_there_are_enough():
    seconds = dict.fromkeys(map(str, range(600)), 5.0)
    for count, whole in [(12, True), (1, False)]:
        speakers = {clip: f"reader {int(clip) % count}" for clip in seconds}
        dev = choose_dev(seconds, speakers)
        trained = {speakers[clip] for clip in seconds.keys() - dev}
        assert 80 <= len(dev) <= 150
        assert trained.isdisjoint(map(speakers.get, dev)) == whole


def test_luck_seldom_passes_for_a_gain_and_a_real_one_does():
    random, passed = np.random.default_rng(0), []
    for kept in [1.0] * 30 + [0.6] * 10:
        shared = random.poisson(0.5, 80)
        errors = shared + random.poisson(kept * 1.5 - 0.5, 80), shared + random.poisson(1, 80)
        passed.append(is_better(*(one.tolist() for one in errors), [10] * 80))
    assert sum(passed[:30]) <= 6 and all(passed[30:])
