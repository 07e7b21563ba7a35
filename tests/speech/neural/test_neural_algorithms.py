"""The parts that need no trained model, each against a slow and plain answer."""

import math
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import median_filter

from crowdscribe.engines.neural import transducer
from crowdscribe.engines.neural.attention_times import token_frames
from crowdscribe.engines.neural.loops import looping_tail
from crowdscribe.engines.threads import map_in_threads

DURATIONS = (0, 1, 2)
SEEDS = st.integers(0, 10**6)


def every_path(cells, frame=0, row=0, probability=1.0, emissions=()):
    if frame >= len(cells[0]):
        if row == len(cells) - 1:
            yield probability, emissions
        return
    cell = cells[row][frame]
    for duration, share in zip(DURATIONS, cell.durations, strict=True):
        step = probability * share
        yield from every_path(cells, frame + max(duration, 1), row, step * cell.blank, emissions)
        if row < len(cells) - 1:
            more = (*emissions, (frame, duration))
            yield from every_path(cells, frame + duration, row + 1, step * cell.token, more)


@given(SEEDS, st.integers(1, 4), st.integers(0, 3))
def test_the_transducer_sums_every_path_and_finds_the_best(seed, frames, tokens):
    def three():
        return random.dirichlet([1, 1, 1]).tolist()

    random = np.random.default_rng(seed)
    cells = [
        [transducer.Cell(*three()[:2], three()) for _ in range(frames)] for _ in range(tokens + 1)
    ]
    log_probs, best = transducer.forward([(range(frames), row) for row in cells], DURATIONS, frames)
    paths = list(every_path(cells))
    assert len(log_probs) == tokens + 1
    assert sum(log_probs) == pytest.approx(math.log(sum(chance for chance, _ in paths)))
    assert best.emissions == max(paths)[1]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 299)), max_size=12))
def test_the_bands_hold_every_anchor_and_leave_a_way_through(marks):
    frames = sorted(frame for _, frame in marks)
    anchors = [frame if known else None for (known, _), frame in zip(marks, frames, strict=True)]
    bands = transducer.bands(anchors, 300)
    assert (len(bands), bands[0].start, bands[-1].stop) == (len(anchors) + 1, 0, 300)
    assert all(one is None or one in band for one, band in zip(anchors, bands, strict=False))
    assert all(later.start < band.stop for band, later in pairwise(bands))


@given(SEEDS, st.integers(2, 4), st.integers(7, 10))
def test_tokens_share_out_the_frames_as_well_as_can_be(seed, tokens, frames):
    attention = np.random.default_rng(seed).random((2, tokens, frames))
    shares = attention / attention.sum(2, keepdims=True)
    standard = (shares - shares.mean(1, keepdims=True)) / shares.std(1, keepdims=True)
    scores = median_filter(standard.mean(0), (1, 7), mode="mirror")

    def worth(starts):
        return sum(scores[at, a:b].sum() for at, (a, b) in enumerate(pairwise([*starts, frames])))

    found = token_frames(attention)
    every = combinations_with_replacement(range(frames + 1), tokens - 1)
    assert (len(found), found) == (tokens, sorted(found))
    assert worth(found) == pytest.approx(max(worth([0, *starts]) for starts in every))


@pytest.mark.parametrize("period", [1, 2, 5, 13, 40])
def test_a_loop_is_cut_back_to_its_first_turn(period):
    opening, phrase = [900, 901], list(range(period))
    endless = opening + phrase * 100
    noticed = next(endless[:n] for n in range(len(endless)) if looping_tail(endless[:n]))
    assert noticed[: -looping_tail(noticed)] == opening + phrase


def test_what_people_do_repeat_is_no_loop():
    assert not looping_tail([1, 2] * 6)
    assert not looping_tail(list(range(20)) * 3)


@pytest.mark.parametrize("has_bias", [True, False])
def test_eight_bits_stay_near_floats_in_loud_quiet_and_empty_rows(has_bias):
    import torch

    from crowdscribe.engines.neural.int8 import Int8Linear, linear

    torch.manual_seed(0)
    weight = torch.randn(1000, 600) * torch.logspace(-2, 1, 1000)[:, None]
    bias = torch.randn(1000) / 1000 if has_bias else None
    rows = torch.randn(1, 4, 600) * torch.tensor([1e3, 1, 1e-3, 0])[:, None]
    layer, exact = linear(weight, bias), torch.nn.functional.linear(rows, weight, bias)
    assert isinstance(layer, Int8Linear)
    for outputs in (slice(100), slice(-100, None)):  # of small weights, and of large ones
        error = (layer(rows) - exact)[..., outputs].norm(dim=-1)
        assert (error <= 0.03 * exact[..., outputs].norm(dim=-1)).all()


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_keep_the_order_read_little_ahead_and_fail_in_turn(threads):
    read = []

    def numbers():
        for number in range(50):
            read.append(number)
            yield number
        raise OSError("cut short")

    results = map_in_threads(lambda number: -number, numbers(), threads)
    for number in range(50):
        assert next(results) == -number
        assert len(read) <= number + 10
    with pytest.raises(OSError, match="cut short"):
        next(results)


def test_a_layer_on_two_threads_gives_the_very_sums_of_one():
    import torch

    from crowdscribe.engines.neural.int8 import linear, on_two_threads

    torch.manual_seed(0)
    weight, rows = torch.randn(1024, 1024), torch.randn(63, 1024)
    with on_two_threads():
        two = linear(weight, None)
    one = linear(weight, None)
    threads = [layer._session.get_session_options().intra_op_num_threads for layer in (one, two)]
    assert threads == [1, 2]
    assert torch.equal(one(rows), two(rows))
